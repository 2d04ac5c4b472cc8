// SPDX-License-Identifier: GPL-2.0-or-later
/* bad_requests privilege|limits: what the module must reject, whatever the client. */
#include <sched.h>
#include <sys/wait.h>

#include "family.h"

#define NOBODY 65534

static void require_commands_denied(int fd, const char *user)
{
	for (int command = 1; command <= MACBENCH_CMD_MAX; command++) {
		int denials = 0;

		for (int dump = 0; dump < 2; dump++) {
			int err = send_request(fd, create_request(command, dump ? NLM_F_DUMP : 0));

			REQUIRE((err == -EPERM || err == -EOPNOTSUPP) && !response.replies,
				"%s: command %d gave %s", user, command, strerror(-err));
			denials += err == -EPERM;
		}
		REQUIRE(denials || command == MACBENCH_CMD_STATE_NTF,
			"%s: command %d is not there to deny", user, command);
	}
	REQUIRE(send_request(fd, create_run_request(&workloads[0], NS_PER_MS)) == -EPERM,
		"%s started a run", user);
	REQUIRE(send_request(fd, create_query_request(&workloads[0])) == -EPERM,
		"%s started a query", user);
}

/* Tries a socket of its own, and the one that owns the job. */
static void require_denied_as(const char *user, int namespaces, int owner)
{
	pid_t child = fork();
	int status;

	if (!child) {
		REQUIRE(namespaces ? !unshare(namespaces) : !setuid(NOBODY), "becoming %s: %m",
			user);
		require_commands_denied(open_socket(), user);
		require_commands_denied(owner, user);
		exit(0);
	}
	REQUIRE(waitpid(child, &status, 0) == child && !status, "%s was not denied access", user);
}

static void require_unprivileged_denied(int owner)
{
	require_denied_as("nobody", 0, owner);
	require_denied_as("root in a user namespace", CLONE_NEWUSER, owner);
	require_denied_as("root in a user and a network namespace", CLONE_NEWUSER | CLONE_NEWNET,
			  owner);
}

static void test_privilege(void)
{
	struct nl_msg *held = create_run_request(&workloads[0], NS_PER_MS);
	int owner = open_socket();

	nla_put_flag(held, MACBENCH_A_JOB_HOLD);
	require_accepted(owner, held);
	REQUIRE(wait_until_not_busy(owner) == MACBENCH_STATE_READY, "the run did not become ready");
	require_unprivileged_denied(owner);
	require_accepted(owner, create_request(MACBENCH_CMD_RUN_GO, 0));
	require_status(owner, MACBENCH_STATUS_OK);
	require_unprivileged_denied(owner);
}

/* In the message, or in the policy that netlink returns when validation fails. */
static bool response_names_limit(uint64_t limit)
{
	char digits[32];
	struct nlattr *constraint;
	int remaining;

	snprintf(digits, sizeof(digits), " %llu ", (unsigned long long)limit);
	if (!response.policy)
		return strstr(get_text(response.text), digits);
	nla_for_each_nested(constraint, response.policy, remaining) {
		if (nla_type(constraint) == NL_POLICY_TYPE_ATTR_MAX_VALUE_U)
			return nla_get_u64(constraint) == limit;
	}
	return false;
}

static struct nl_msg *add_number(struct nl_msg *message, int attribute, uint64_t value)
{
	if (attribute == MACBENCH_A_JOB_DURATION_NS || attribute == MACBENCH_A_JOB_WORKING_SET)
		nla_put_u64(message, attribute, value);
	else
		nla_put_u32(message, attribute, value);
	return message;
}

static struct nl_msg *create_run_with(int attribute, uint64_t value)
{
	return add_number(create_run_request(&workloads[0], NS_PER_MS), attribute, value);
}

static void check_limit(int fd, int attribute, uint64_t limit, uint64_t unit)
{
	struct nl_msg *largest = create_run_with(attribute, limit * unit);

	nla_put_flag(largest, MACBENCH_A_JOB_DRY_RUN);
	REQUIRE(!send_request(fd, largest) || response.err == -E2BIG,
		"attribute %d is refused at its limit", attribute);
	REQUIRE(send_request(fd, create_run_with(attribute, limit * unit + 1)) &&
			response_names_limit(limit),
		"attribute %d past its limit gave %d: %s", attribute, response.err,
		get_text(response.text));
}

static void check_too_large(int fd, struct nl_msg *message)
{
	REQUIRE(send_request(fd, message) == -E2BIG &&
			strstr(get_text(response.text), "half of the available"),
		"a run too large for the memory gave %d: %s", response.err,
		get_text(response.text));
}

static void test_limits(void)
{
	uint64_t memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	int fd = open_socket();

	check_limit(fd, MACBENCH_A_JOB_SESSIONS, MACBENCH_MAX_SESSIONS, 1);
	check_limit(fd, MACBENCH_A_JOB_DEPTH, MACBENCH_MAX_DEPTH, 1);
	check_limit(fd, MACBENCH_A_JOB_SIZE, MACBENCH_MAX_SIZE, 1);
	check_limit(fd, MACBENCH_A_JOB_DURATION_NS, MACBENCH_MAX_DURATION_S, 1000 * NS_PER_MS);
	check_limit(fd, MACBENCH_A_JOB_HEADER_SIZE, MACBENCH_MAX_HEADER_SIZE, 1);
	check_limit(fd, MACBENCH_A_JOB_KEY_SIZE, MACBENCH_MAX_KEY_SIZE, 1);
	check_limit(fd, MACBENCH_A_JOB_SEGMENTS, MACBENCH_MAX_SEGMENTS, 1);

	check_too_large(fd, create_run_with(MACBENCH_A_JOB_WORKING_SET, memory_bytes / 2));
	check_too_large(fd, create_run_with(MACBENCH_A_JOB_WORKING_SET, UINT64_MAX));
	/* Each is allowed alone. Their product is a multiple of 2^32, to catch 32-bit arithmetic.
	 */
	check_too_large(fd, add_number(add_number(create_run_with(MACBENCH_A_JOB_SESSIONS, 4096),
						  MACBENCH_A_JOB_DEPTH, MACBENCH_MAX_DEPTH),
				       MACBENCH_A_JOB_SIZE, MACBENCH_MAX_SIZE));
	REQUIRE(send_request(fd, create_request(MACBENCH_CMD_RESULT_GET, 0)) == -ESRCH,
		"a refused run was started");
}

int main(int argc, char **argv)
{
	find_family();
	if (argc == 2 && !strcmp(argv[1], "privilege"))
		test_privilege();
	else if (argc == 2 && !strcmp(argv[1], "limits"))
		test_limits();
	else
		errx(2, "usage: bad_requests privilege|limits");
	return 0;
}
