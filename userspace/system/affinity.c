// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/affinity.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "system/sysfs.h"
#include "util/journal.h"
#include "util/parse.h"

/* The value of a task's entry is "SAVE_TIME CPU_LIST", with the time in ticks since boot. */
#define TASK_KEY_PREFIX "task-affinity:"
#define IRQ_DIR "/proc/irq/"
#define PF_NO_SETAFFINITY 0x04000000UL

/* Field numbers of /proc/PID/stat, as in proc(5). */
enum stat_field {
	STAT_NAME = 2,
	STAT_FLAGS = 9,
	STAT_START_TIME = 22,
};

/* NaN if the task has exited. */
static double read_stat_field(pid_t tid, enum stat_field field)
{
	autofree char *text = sysfs_read_text("/proc/%d/task/%d/stat", tid, tid);
	const char *cursor = text ? strrchr(text, ')') : nullptr;

	for (unsigned int index = STAT_NAME; cursor && index < field; index++)
		cursor = strchr(cursor + 1, ' ');
	return cursor ? strtod(cursor, nullptr) : NAN;
}

static bool is_subset(const cpu_set_t *subset, const cpu_set_t *superset)
{
	cpu_set_t intersection;

	CPU_AND(&intersection, subset, superset);
	return CPU_EQUAL(&intersection, subset);
}

static bool is_proper_subset(const cpu_set_t *subset, const cpu_set_t *superset)
{
	return is_subset(subset, superset) && !CPU_EQUAL(subset, superset);
}

static double get_ticks_since_boot(void)
{
	return floor((double)get_clock_ns(CLOCK_BOOTTIME) / NS_PER_S *
		     (double)sysconf(_SC_CLK_TCK));
}

/* Before Linux 6.2, hotplug resets the affinity of every task in a cpuset other than the root. */
static bool is_in_child_cpuset(pid_t tid)
{
	autofree char *cpuset = sysfs_read_text("/proc/%d/task/%d/cpuset", tid, tid);

	return cpuset && !streq(cpuset, "/");
}

static int save_task(pid_t tid, const cpu_set_t *online, const cpu_set_t *to_offline)
{
	autofree char *key = nullptr, *cpu_list = nullptr, *value = nullptr;
	cpu_set_t cpus;
	double flags;

	if (sched_getaffinity(tid, sizeof(cpus), &cpus) || !is_proper_subset(&cpus, online) ||
	    !(is_subset(&cpus, to_offline) || is_in_child_cpuset(tid)))
		return 0;
	/* The kernel rebinds its per-CPU threads itself. */
	flags = read_stat_field(tid, STAT_FLAGS);
	if (isnan(flags) || (unsigned long)flags & PF_NO_SETAFFINITY)
		return 0;
	key = xasprintf(TASK_KEY_PREFIX "%d", tid);
	cpu_list = format_cpus(&cpus);
	value = xasprintf("%.0f %s", get_ticks_since_boot(), cpu_list);
	return journal_append(&state_journal, key, value);
}

static int save_irq(const char *path, const cpu_set_t *to_offline)
{
	cpu_set_t cpus = sysfs_read_cpus("%s", path);
	autofree char *cpu_list = format_cpus(&cpus);

	if (!CPU_COUNT(&cpus) || !is_subset(&cpus, to_offline))
		return 0;
	return journal_append(&state_journal, path, cpu_list);
}

int affinity_save_all(const cpu_set_t *online, const cpu_set_t *to_offline)
{
	auto_string_list tasks = sysfs_glob("/proc/[0-9]*/task/*");
	auto_string_list irqs = sysfs_glob(IRQ_DIR "*/smp_affinity_list");
	int err = 0;

	string_list_for_each(path, &tasks)
		err = err   ?:
			      save_task((pid_t)strtol(basename(path), nullptr, 10), online,
					to_offline);
	string_list_for_each(path, &irqs)
		err = err ?: save_irq(path, to_offline);
	return err;
}

/*
 * Sets the affinity of @tid, and of the descendants that it has forked since @save_ticks, which
 * inherited the widened one. An affinity that is not a superset of @cpus was set by its owner in
 * the meantime, and stays.
 */
// NOLINTNEXTLINE(misc-no-recursion): the depth is that of the process tree
static void restore_task_tree(pid_t tid, const cpu_set_t *cpus, double save_ticks)
{
	autofree char *children = nullptr;
	cpu_set_t current;
	pid_t child;

	if (sched_getaffinity(tid, sizeof(current), &current) || !is_proper_subset(cpus, &current))
		return;
	if (sched_setaffinity(tid, sizeof(*cpus), cpus) && errno != ESRCH)
		log_message("cannot restore the CPU affinity of task %d: %m", tid);
	children = sysfs_read_text("/proc/%d/task/%d/children", tid, tid);
	for (char *cursor = children; cursor && (child = (pid_t)strtol(cursor, &cursor, 10));) {
		if (read_stat_field(child, STAT_START_TIME) > save_ticks)
			restore_task_tree(child, cpus, save_ticks);
	}
}

static int restore_task_affinity(const char *key, const char *value)
{
	pid_t tid = (pid_t)strtol(key + strlen(TASK_KEY_PREFIX), nullptr, 10);
	char *cpu_list;
	double save_ticks = strtod(value, &cpu_list);
	cpu_set_t cpus;

	/* A task that started later has reused the ID. */
	if (read_stat_field(tid, STAT_START_TIME) <= save_ticks && *cpu_list &&
	    !parse_cpus(cpu_list + 1, &cpus))
		restore_task_tree(tid, &cpus, save_ticks);
	return 0;
}

/* The kernel sets the CPUs that were online at the time, which need not include the old ones. */
static int restore_irq_affinity(const char *path, const char *value)
{
	cpu_set_t current = sysfs_read_cpus("%s", path), cpus;

	if (CPU_COUNT(&current) && !parse_cpus(value, &cpus) && !CPU_EQUAL(&cpus, &current) &&
	    sysfs_write(path, value))
		error_log();
	return 0;
}

DEFINE_UNDO_HANDLER(TASK_KEY_PREFIX, restore_task_affinity)
DEFINE_UNDO_HANDLER(IRQ_DIR, restore_irq_affinity)
