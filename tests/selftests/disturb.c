// SPDX-License-Identifier: GPL-2.0-or-later
/* disturb ROUNDS SEED: starts one-hour runs, and disturbs each at a random time. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "family.h"

#define HOTPLUG_FILE "/sys/devices/system/cpu/cpu1/online"

static struct nl_msg *create_random_run(const struct workload *workload)
{
	static const int flags[] = { MACBENCH_A_JOB_UNBOUND, MACBENCH_A_JOB_HOLD,
				     MACBENCH_A_JOB_IN_PLACE, MACBENCH_A_JOB_SHARED,
				     MACBENCH_A_JOB_SOFTIRQ };
	struct nl_msg *message = create_run_request(workload, NS_PER_HOUR);

	nla_put_u32(message, MACBENCH_A_JOB_SESSIONS, 1 + random() % 6);
	nla_put_u32(message, MACBENCH_A_JOB_DEPTH, 1 + random() % 8);
	nla_put_u32(message, MACBENCH_A_JOB_SIZE, 16 * (random() % 512));
	/* MACBENCH_OP_KEY does not support the last two flags. */
	for (size_t i = 0; i < ARRAY_SIZE(flags) - (workload->operation == MACBENCH_OP_KEY ? 2 : 0);
	     i++) {
		if (is_drawn_one_in(4))
			nla_put_flag(message, flags[i]);
	}
	if (is_drawn_one_in(4))
		nla_put_u64(message, MACBENCH_A_JOB_INTERVAL_NS, NS_PER_MS << random() % 16);
	return message;
}

/* The previous round's process may not have closed its socket yet. */
static void start_run(int fd, struct nl_msg *message)
{
	time_t deadline = time(nullptr) + TIMEOUT_S;

	while (nlmsg_get(message), send_request(fd, message) == -EBUSY && time(nullptr) < deadline)
		usleep(1000);
	REQUIRE(!response.err, "cannot start: %s: %s", strerror(-response.err),
		get_text(response.text));
	nlmsg_free(message);
}

/* Up to a quarter of a second and most often far less, to suit guests of any speed. */
static void sleep_randomly(void)
{
	useconds_t max_us = 64 << random() % 13;

	usleep(random() % max_us);
}

static void start_random_run(int fd, const struct workload *workload)
{
	start_run(fd, create_random_run(workload));
	sleep_randomly();
}

static void stop_job(int fd)
{
	require_accepted(fd, create_request(MACBENCH_CMD_JOB_STOP, 0));
}

static void test_stop(int fd)
{
	start_random_run(fd, &PICK_RANDOM(workloads));
	if (!send_request(fd, create_request(MACBENCH_CMD_RUN_GO, 0)))
		sleep_randomly();
	stop_job(fd);
	require_status(fd, MACBENCH_STATUS_STOPPED);
}

static void test_killed_owner(int fd)
{
	struct nl_msg *message = create_random_run(&PICK_RANDOM(workloads));
	pid_t child = fork();
	int status;

	if (!child) {
		start_run(open_socket(), message);
		pause();
	}
	nlmsg_free(message);
	sleep_randomly();
	kill(child, SIGKILL);
	REQUIRE(waitpid(child, &status, 0) == child && WIFSIGNALED(status), "the owner failed");
	start_run(fd, create_run_request(&PICK_RANDOM(workloads), NS_PER_MS));
	require_status(fd, MACBENCH_STATUS_OK);
}

static bool try_unload_module(const char *module)
{
	bool unloaded = !syscall(SYS_delete_module, module, O_NONBLOCK);

	REQUIRE(unloaded || errno == EWOULDBLOCK, "unloading %s: %m", module);
	return unloaded;
}

static void unload_module_when_unused(const char *module)
{
	time_t deadline = time(nullptr) + TIMEOUT_S;

	while (!try_unload_module(module)) {
		REQUIRE(time(nullptr) < deadline, "%s stayed in use", module);
		usleep(100);
	}
}

static void load_module(const char *module)
{
	char *argv[] = { "modprobe", (char *)module, nullptr };
	pid_t child;
	int status;

	REQUIRE(!posix_spawnp(&child, argv[0], nullptr, nullptr, argv, environ) &&
			waitpid(child, &status, 0) == child && !status,
		"cannot load %s", module);
}

/* The socket stays open, so the module has a client and its job to free. */
static void test_module_unload(int fd)
{
	start_random_run(fd, &PICK_RANDOM(workloads));
	REQUIRE(!try_unload_module("macbench"), "macbench was unloaded under a run");
	stop_job(fd);
	unload_module_when_unused("macbench");
	load_module("macbench");
	find_family();
}

static void test_driver_unload(int fd)
{
	const struct workload *workload;
	bool early;

	do
		workload = &PICK_RANDOM(workloads);
	while (!workload->module);
	start_random_run(fd, workload);
	/* This works only if the run has not yet found the driver. It may then fail, or load it. */
	early = try_unload_module(workload->module);
	stop_job(fd);
	if (early) {
		REQUIRE(wait_for_status(fd), "a stopped run succeeded");
	} else {
		unload_module_when_unused(workload->module);
		require_status(fd, MACBENCH_STATUS_STOPPED);
	}
	load_module(workload->module);
}

static void set_online(const char *value)
{
	int file = open(HOTPLUG_FILE, O_WRONLY);

	REQUIRE(file >= 0 && write(file, value, 1) == 1, HOTPLUG_FILE ": %m");
	close(file);
}

static void test_cpu_hotplug(int fd)
{
	if (access(HOTPLUG_FILE, W_OK)) {
		test_stop(fd);
		return;
	}
	start_random_run(fd, &PICK_RANDOM(workloads));
	set_online("0");
	sleep_randomly();
	set_online("1");
	require_status(fd, MACBENCH_STATUS_CPU_OFFLINE);
}

static void test_second_client(int fd)
{
	int other = open_socket();

	start_random_run(fd, &PICK_RANDOM(workloads));
	REQUIRE(send_request(other, create_random_run(&PICK_RANDOM(workloads))) == -EBUSY,
		"two runs at once");
	REQUIRE(send_request(other, create_request(MACBENCH_CMD_JOB_STOP, 0)) == -ESRCH,
		"it reached another's run");
	require_accepted(other, create_query_request(&PICK_RANDOM(workloads)));
	if (is_drawn_one_in(2))
		require_status(other, MACBENCH_STATUS_OK);
	close(other);
	REQUIRE(get_state(fd) != MACBENCH_STATE_DONE, "the second client ended the run: %s",
		get_text(response.attrs[MACBENCH_A_RESULT_MESSAGE]));
}

int main(int argc, char **argv)
{
	static void (*const scenarios[])(int fd) = { test_stop,		 test_killed_owner,
						     test_module_unload, test_cpu_hotplug,
						     test_driver_unload, test_second_client };
	long rounds = parse_count_and_seed(argc, argv);
	int fd;

	find_family();
	for (long round = 0; round < rounds; round++) {
		fd = open_socket();
		scenarios[round < (long)ARRAY_SIZE(scenarios) ? (size_t)round :
								random() % ARRAY_SIZE(scenarios)](
			fd);
		close(fd);
	}
	fd = open_socket();
	start_run(fd, create_run_request(&workloads[0], NS_PER_MS));
	require_status(fd, MACBENCH_STATUS_OK);
	printf("%ld rounds\n", rounds);
	return 0;
}
