// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * fail_allocations WORKLOADS: starts a query and a run of each workload repeatedly, with
 * the first allocation failing, then the second, and so on to the last.
 *
 * A job allocates in the sender, in a workqueue and in new threads, and fail-nth follows only one
 * task. So the machine-wide injectors are used, filtered to those tasks. An injector counts the
 * allocations that it sees, and fires when the count is a multiple of its interval. Each sweep
 * ends just after a failure, which leaves the count equal to the interval for the next.
 */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>

#include "family.h"

#define RUN_OPS 6

static int open_setting(const char *injector, const char *setting)
{
	char path[128];
	int fd;

	snprintf(path, sizeof(path), "/sys/kernel/debug/%s/%s", injector, setting);
	fd = open(path, O_RDWR);
	REQUIRE(fd >= 0, "%s: %m", path);
	return fd;
}

static long read_setting(int fd)
{
	char text[32] = "";

	REQUIRE(read(fd, text, sizeof(text) - 1) > 0, "reading a setting: %m");
	close(fd);
	return strtol(text, nullptr, 10);
}

static void write_setting(int fd, long value)
{
	char text[32];

	REQUIRE(write(fd, text, snprintf(text, sizeof(text), "%ld", value)) > 0, "setting: %m");
}

static void write_and_close_setting(int fd, long value)
{
	write_setting(fd, value);
	close(fd);
}

/* Sets make-it-fail in the tasks whose names start with @prefix. */
static void mark_tasks(const char *prefix, bool failing)
{
	glob_t tasks;

	glob("/proc/[0-9]*", 0, nullptr, &tasks);
	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		int task = open(tasks.gl_pathv[i], O_PATH), comm;
		char name[64] = "";

		if (task < 0)
			continue;
		comm = openat(task, "comm", O_RDONLY);
		if (comm >= 0 && read(comm, name, sizeof(name) - 1) > 0 &&
		    !strncmp(name, prefix, strlen(prefix))) {
			int flag = openat(task, "make-it-fail", O_WRONLY);

			/* The task may have exited. */
			if (flag >= 0 && write(flag, failing ? "1" : "0", 1) < 0)
				REQUIRE(errno == ESRCH, "make-it-fail: %m");
			if (flag >= 0)
				close(flag);
		}
		if (comm >= 0)
			close(comm);
		close(task);
	}
	globfree(&tasks);
}

static void unmark_all_tasks(void)
{
	mark_tasks("", false);
}

static struct nl_msg *create_small_run(const struct workload *workload)
{
	struct nl_msg *message = create_run_request(workload, NS_PER_HOUR);

	nla_put_u32(message, MACBENCH_A_JOB_SESSIONS, 2);
	nla_put_u32(message, MACBENCH_A_JOB_DEPTH, 2);
	nla_put_u32(message, MACBENCH_A_JOB_SIZE, 8192);
	nla_put_u64(message, MACBENCH_A_JOB_OP_LIMIT, RUN_OPS);
	return message;
}

/* A run's operation count, or the first 8 bytes of a query's output. */
static uint64_t get_result_value(void)
{
	struct nlattr *counters = response.attrs[MACBENCH_A_RESULT_COUNTERS];
	struct nlattr *output = response.attrs[MACBENCH_A_RESULT_OUTPUT];

	if (!counters)
		return nla_get_u64(output);
	return nla_get_u64(
		nla_find(nla_data(counters), nla_len(counters), MACBENCH_A_COUNTERS_RUN_OPS));
}

/* Only the request is sent as a failing task. Returns whether the job failed for it. */
static bool run_with_injection(struct nl_msg *message, uint64_t expected)
{
	int fd = open_socket(), self = open("/proc/self/make-it-fail", O_WRONLY), err;
	enum macbench_status status = MACBENCH_STATUS_ERROR;

	write_setting(self, 1);
	err = send_request(fd, message);
	write_and_close_setting(self, 0);
	REQUIRE(!err || err == -ENOMEM || err == -ENOBUFS, "it was refused with %s",
		strerror(-err));
	/* The allocation may have been that of the acknowledgement. */
	if (send_request(fd, create_request(MACBENCH_CMD_RESULT_GET, 0)) != -ESRCH)
		status = wait_for_status(fd);
	/* The crypto API says "no such algorithm" when it could not build one. */
	REQUIRE(status == MACBENCH_STATUS_ERROR || status == MACBENCH_STATUS_NOT_FOUND ||
			(!status && get_result_value() == expected),
		"status %d: %s", status, get_text(response.attrs[MACBENCH_A_RESULT_MESSAGE]));
	close(fd);
	return status;
}

static void fail_each_allocation(const char *injector, const struct workload *workload,
				 struct nl_msg *(*create_job)(const struct workload *),
				 uint64_t expected)
{
	long count = read_setting(open_setting(injector, "interval")), nth = 0, failed = 0,
	     misses = 0;

	count -= count == 1; /* it has never counted */
	write_and_close_setting(open_setting(injector, "task-filter"), 1);
	write_and_close_setting(open_setting(injector, "ignore-gfp-wait"), 0);
	write_and_close_setting(open_setting(injector, "verbose"), 0);
	/* The number of allocations varies a little, so go on past the first job that has too few.
	 */
	while (misses < 2) {
		nth++;
		count += nth + (count + nth == 1); /* nor would it with an interval of 1 */
		write_and_close_setting(open_setting(injector, "interval"), count);
		write_and_close_setting(open_setting(injector, "times"), 1);
		write_and_close_setting(open_setting(injector, "probability"), 100);
		failed += run_with_injection(create_job(workload), expected);
		misses = read_setting(open_setting(injector, "times")) ? misses + 1 : 0;
		for (int tries = 0; read_setting(open_setting(injector, "times")); tries++) {
			REQUIRE(tries < 1000, "%s never fires", injector);
			mark_tasks("kworker/u", true);
			run_with_injection(create_job(workload), expected);
		}
	}
	write_and_close_setting(open_setting(injector, "probability"), 0);
	printf("%s of %s: %s failed %ld allocations in turn, and %ld jobs with them\n",
	       create_job == create_small_run ? "run" : "query", workload->algorithm, injector,
	       nth - misses, failed);
	REQUIRE(failed, "no failure reached the job");
}

static uint64_t run_without_injection(int fd, struct nl_msg *message)
{
	require_accepted(fd, message);
	require_status(fd, MACBENCH_STATUS_OK);
	return get_result_value();
}

static void test_workload(const struct workload *workload)
{
	int second_client = open_socket();
	uint64_t output = run_without_injection(second_client, create_query_request(workload));

	/* With no other client, each query has its template instances to build. */
	close(second_client);
	mark_tasks("kworker/u", true);
	fail_each_allocation("failslab", workload, create_query_request, output);
	unmark_all_tasks();

	/*
	 * New threads inherit the mark from kthreadd. Those that build instances must not, as the
	 * kernel warns when it cannot test one, so a second client keeps the instances.
	 */
	second_client = open_socket();
	run_without_injection(second_client, create_query_request(workload));
	mark_tasks("kworker/u", true);
	mark_tasks("kthreadd", true);
	fail_each_allocation("failslab", workload, create_small_run, RUN_OPS);
	fail_each_allocation("fail_page_alloc", workload, create_small_run, RUN_OPS);
	unmark_all_tasks();
	run_without_injection(second_client, create_small_run(workload));
	close(second_client);
}

int main(int argc, char **argv)
{
	size_t count = argc > 1 ? strtoul(argv[1], nullptr, 10) : ARRAY_SIZE(workloads);

	find_family();
	atexit(unmark_all_tasks);
	for (size_t i = 0; i < count && i < ARRAY_SIZE(workloads); i++)
		test_workload(&workloads[i]);
	return 0;
}
