// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * bad_messages COUNT SEED: sends the family boundary and malformed messages. The commands, their
 * attributes and the bounds are the spec's: they come from the policies that were generated from
 * it, as the kernel lists them. What breaks a policy must be refused.
 */
#include "family.h"

#define COMMANDS (MACBENCH_CMD_MAX + 2)
#define MAX_RULES 128
#define MESSAGES_PER_JOB 100
#define MAX_VALUE_BYTES (MACBENCH_MAX_QUERY_SIZE + 1)

struct rule {
	int attribute, type;
	uint64_t min, max; /* of the value, or of the length for a string or bytes */
};

static struct policy {
	struct rule rules[MAX_RULES];
	int count;
} policies[COMMANDS];

static struct command {
	const struct policy *policy;
	bool dumps;
} commands[COMMANDS];

static unsigned long accepted, succeeded, forbidden;

static uint64_t get_bound(struct nlattr **constraints, int value, int length,
			  uint64_t default_value)
{
	if (constraints[value])
		return nla_get_u64(constraints[value]);
	return constraints[length] ? nla_get_u32(constraints[length]) : default_value;
}

static void parse_rule(struct nlattr *policy_nest)
{
	struct nlattr *rule = nla_data(policy_nest), *constraints[NL_POLICY_TYPE_ATTR_MAX + 1];
	struct policy *policy = &policies[nla_type(policy_nest) % COMMANDS];

	nla_parse_nested(constraints, NL_POLICY_TYPE_ATTR_MAX, rule, nullptr);
	REQUIRE(policy->count < MAX_RULES, "too many attributes");
	policy->rules[policy->count++] = (struct rule){
		nla_type(rule),
		nla_get_u32(constraints[NL_POLICY_TYPE_ATTR_TYPE]),
		get_bound(constraints, NL_POLICY_TYPE_ATTR_MIN_VALUE_U,
			  NL_POLICY_TYPE_ATTR_MIN_LENGTH, 0),
		get_bound(constraints, NL_POLICY_TYPE_ATTR_MAX_VALUE_U,
			  NL_POLICY_TYPE_ATTR_MAX_LENGTH, UINT64_MAX),
	};
}

static void parse_command(struct nlattr *nest)
{
	struct command *command = &commands[nla_type(nest) % COMMANDS];
	struct nlattr *mode = nla_data(nest);

	command->policy = &policies[nla_get_u32(mode) % COMMANDS];
	command->dumps = nla_type(mode) == CTRL_ATTR_POLICY_DUMP;
}

static int parse_policy_reply(struct nl_msg *message, void *unused __attribute__((unused)))
{
	struct nlattr *attrs[CTRL_ATTR_MAX + 1];

	nlmsg_parse(nlmsg_hdr(message), GENL_HDRLEN, attrs, CTRL_ATTR_MAX, nullptr);
	if (attrs[CTRL_ATTR_POLICY])
		parse_rule(nla_data(attrs[CTRL_ATTR_POLICY]));
	if (attrs[CTRL_ATTR_OP_POLICY])
		parse_command(nla_data(attrs[CTRL_ATTR_OP_POLICY]));
	return NL_OK;
}

static void load_policies(void)
{
	struct nl_sock *control = nl_socket_alloc();
	struct nl_msg *message = nlmsg_alloc();

	genl_connect(control);
	genlmsg_put(message, 0, 0, GENL_ID_CTRL, 0, NLM_F_DUMP, CTRL_CMD_GETPOLICY, 1);
	nla_put_u16(message, CTRL_ATTR_FAMILY_ID, family);
	nl_socket_modify_cb(control, NL_CB_VALID, NL_CB_CUSTOM, parse_policy_reply, nullptr);
	REQUIRE(nl_send_auto(control, message) > 0 && !nl_recvmsgs_default(control) &&
			commands[MACBENCH_CMD_RUN_START].policy,
		"the kernel lists no policies");
	/* These have no policy that would mark them as dumps. */
	commands[MACBENCH_CMD_SESSION_GET].dumps = true;
	commands[MACBENCH_CMD_PROBE_GET].dumps = true;
	nlmsg_free(message);
	nl_socket_free(control);
}

/* At or next to a boundary: of the rule, of a type, or of a limit that the kernel does not list. */
static uint64_t pick_boundary_value(const struct rule *rule)
{
	/* clang-format off */
	const uint64_t boundaries[] = {
		rule->min, rule->min, rule->max, rule->max, 1, 2, 16, 4096, NS_PER_MS,
		1ULL << 31, 1ULL << 32, 1ULL << 40, 1ULL << 63,
		MACBENCH_MAX_SIZE, MACBENCH_MAX_KEY_SIZE, MACBENCH_MAX_IV_SIZE,
		MACBENCH_MAX_QUERY_SIZE, MACBENCH_MAX_DURATION_S * 1000 * NS_PER_MS,
	};
	/* clang-format on */

	return PICK_RANDOM(boundaries) + random() % 3 - 1;
}

static const char *generate_bytes(size_t length, bool text)
{
	static char bytes[MAX_VALUE_BYTES + 1];
	const char *name = PICK_RANDOM(workloads).algorithm;

	for (size_t i = 0; i < length; i++)
		bytes[i] = text ? name[i % strlen(name)] : (char)(i * 151 + length);
	bytes[length] = '\0';
	return bytes;
}

/* The put_*() functions return whether the added attribute violates the policy. */

static bool put_value(struct nl_msg *message, const struct rule *rule)
{
	bool text = rule->type == NL_ATTR_TYPE_NUL_STRING;
	uint64_t value = pick_boundary_value(rule);
	int err;

	if (rule->type == NL_ATTR_TYPE_FLAG) {
		nla_put_flag(message, rule->attribute);
		return false;
	}
	if (rule->type == NL_ATTR_TYPE_U64) {
		err = nla_put_u64(message, rule->attribute, value);
	} else if (rule->type == NL_ATTR_TYPE_U32) {
		value = (uint32_t)value;
		err = nla_put_u32(message, rule->attribute, value);
	} else {
		value = value > MAX_VALUE_BYTES ? strlen(PICK_RANDOM(workloads).algorithm) : value;
		err = nla_put(message, rule->attribute, value + text, generate_bytes(value, text));
	}
	return !err && (value < rule->min || value > rule->max);
}

static bool put_wrong_length(struct nl_msg *message, const struct rule *rule)
{
	int length = 1 + 2 * (random() % 5);

	/* Only plain bytes may have an odd length and no NUL. */
	return !nla_put(message, rule->attribute, length, generate_bytes(length, true)) &&
	       rule->type != NL_ATTR_TYPE_BINARY;
}

static bool put_unknown_attribute(struct nl_msg *message, const struct policy *policy)
{
	int attribute =
		is_drawn_one_in(2) ? random() % MAX_RULES : random() & NLA_TYPE_MASK & 0xffff;

	for (int i = 0; policy && i < policy->count; i++) {
		if (policy->rules[i].attribute == attribute)
			return false;
	}
	return !nla_put_u32(message, attribute, random());
}

static bool put_random_attribute(struct nl_msg *message, const struct policy *policy)
{
	const struct rule *rule;

	if (!policy || !policy->count || is_drawn_one_in(30))
		return put_unknown_attribute(message, policy);
	rule = &policy->rules[random() % policy->count];
	if (is_drawn_one_in(20))
		return put_wrong_length(message, rule);
	if (!is_drawn_one_in(200))
		return put_value(message, rule);
	/* In total, MACBENCH_MAX_SIZES sizes or one more. */
	for (int i = random() % 2; i < MACBENCH_MAX_SIZES; i++)
		nla_put_u32(message, MACBENCH_A_JOB_SIZE, i);
	return false;
}

/* Leaves the netlink header valid, so that the message reaches the family and is answered. */
static void corrupt_message(struct nlmsghdr *header)
{
	uint8_t *payload = nlmsg_data(header);

	if (is_drawn_one_in(3))
		header->nlmsg_len = NLMSG_HDRLEN + random() % nlmsg_datalen(header);
	else if (is_drawn_one_in(2))
		payload[random() % nlmsg_datalen(header)] ^= 1 << random() % 8;
	else
		header->nlmsg_flags ^= (random() & ~(NLM_F_REQUEST | NLM_F_ACK)) & 0xfff;
}

static struct nl_msg *create_valid_message(int command)
{
	if (command == MACBENCH_CMD_RUN_START && !is_drawn_one_in(20))
		return create_run_request(&PICK_RANDOM(workloads), NS_PER_MS);
	if (command == MACBENCH_CMD_QUERY_START && !is_drawn_one_in(20))
		return create_query_request(&PICK_RANDOM(workloads));
	return create_request(command, commands[command].dumps ? NLM_F_DUMP : 0);
}

static void copy_output(char *output)
{
	const struct nlattr *attr = response.attrs[MACBENCH_A_RESULT_OUTPUT];

	memset(output, 0, MESSAGE_BYTES);
	if (attr)
		memcpy(output, nla_data(attr), nla_len(attr));
}

/* An output that contains uninitialized memory is unlikely to be identical twice. */
static void check_query_repeats(int fd, struct nl_msg *query)
{
	static char first[MESSAGE_BYTES], second[MESSAGE_BYTES];

	copy_output(first);
	nlmsg_get(query);
	require_accepted(fd, query);
	require_status(fd, MACBENCH_STATUS_OK);
	copy_output(second);
	REQUIRE(!memcmp(first, second, MESSAGE_BYTES), "a query gave two different outputs");
}

/* Lets a short job finish, and reads all its results. */
static void finish_job(int fd, struct nl_msg *start)
{
	for (int i = 0; i < 20 && get_state(fd) == MACBENCH_STATE_BUSY; i++)
		poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 10);
	require_accepted(fd, create_request(MACBENCH_CMD_JOB_STOP, 0));
	if (wait_for_status(fd))
		return;
	succeeded++;
	if (!response.attrs[MACBENCH_A_RESULT_COUNTERS]) {
		check_query_repeats(fd, start);
		return;
	}
	require_accepted(fd, create_request(MACBENCH_CMD_SESSION_GET, NLM_F_DUMP));
	require_accepted(fd, create_request(MACBENCH_CMD_LATENCY_GET, NLM_F_DUMP));
}

/* Returns the message if it started a job. */
static struct nl_msg *send_random_message(int fd, long number)
{
	int command = is_drawn_one_in(3) ? random() % COMMANDS :
		      is_drawn_one_in(3) ? MACBENCH_CMD_QUERY_START :
					   MACBENCH_CMD_RUN_START;
	struct nl_msg *message = create_valid_message(command);
	bool breaks_policy = false;

	for (int i = commands[command].policy ? 1 + random() % 4 : !is_drawn_one_in(4); i; i--)
		breaks_policy |= put_random_attribute(message, commands[command].policy);
	if (is_drawn_one_in(10)) {
		corrupt_message(nlmsg_hdr(message));
		breaks_policy = false;
	}
	nlmsg_get(message);
	send_request(fd, message);
	if (!response.err && breaks_policy)
		nl_msg_dump(message, stderr);
	REQUIRE(response.err || !breaks_policy, "message %ld was accepted against the spec",
		number);
	REQUIRE(response.err != -EMSGSIZE, "the reply to message %ld did not fit", number);
	forbidden += breaks_policy;
	accepted += !response.err;
	command = genlmsg_hdr(nlmsg_hdr(message))->cmd;
	if (!response.err &&
	    !nlmsg_find_attr(nlmsg_hdr(message), GENL_HDRLEN, MACBENCH_A_JOB_DRY_RUN) &&
	    (command == MACBENCH_CMD_RUN_START || command == MACBENCH_CMD_QUERY_START ||
	     command == MACBENCH_CMD_STRESS_START))
		return message;
	nlmsg_free(message);
	return nullptr;
}

int main(int argc, char **argv)
{
	long count = parse_count_and_seed(argc, argv), jobs = 0;
	struct nl_msg *start = nullptr;
	int fd = open_socket();

	find_family();
	load_policies();
	/* Most messages arrive during a job. A start request is then validated and rejected. */
	for (long number = 1; number <= count; number++) {
		struct nl_msg *started = send_random_message(fd, number);

		if (started) {
			nlmsg_free(start);
			start = started;
			jobs++;
		}
		if (start && (number % MESSAGES_PER_JOB == 0 || number == count))
			finish_job(fd, start);
	}
	require_accepted(fd, create_run_request(&workloads[0], NS_PER_MS));
	require_status(fd, MACBENCH_STATUS_OK);
	printf("%ld messages: %lu broke the spec, %lu were accepted, %ld started a job, %lu jobs were read in full\n",
	       count, forbidden, accepted, jobs, succeeded);
	return forbidden && jobs ? 0 : 1;
}
