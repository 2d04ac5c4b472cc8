/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The scheduler probes in bpf/: macctl's one use of libbpf. */
#ifndef MACCTL_TRACE_PROBES_H
#define MACCTL_TRACE_PROBES_H

#include <sched.h>

#include "bpf/sched.h"
#include "result/sched.h"
#include "util/text.h"

/* A cell's probe data, accumulated over its iterations. Zero-initialized when empty. */
struct probe_totals {
	size_t thread_count;
	struct probe_thread *threads; /* their counters and waits */
	struct sched_migration_list migrations;
	struct sched_task_list other_tasks;
	uint64_t window_ns, dropped;

	/* From the last iteration alone */
	struct probe_slice *slices;
	size_t slice_count;
	uint64_t slices_dropped;
};

struct probe_run {
	const uint32_t *pids; /* of the worker threads, which must be asleep */
	size_t thread_count;
	const cpu_set_t *cpus;
	size_t max_slices; /* 0 for no timeline */
};

static inline void probe_thread_add(struct probe_thread *total, const struct probe_thread *part)
{
	for (size_t i = 0; i < PROBE_COUNTERS; i++)
		total->counters[i] += part->counters[i];
	for (size_t i = 0; i < WAIT_BUCKETS; i++)
		total->waits[i] += part->waits[i];
	if (part->longest_wait_ns > total->longest_wait_ns)
		total->longest_wait_ns = part->longest_wait_ns;
}

/* A task chooses its own name, which may contain any bytes. The caller frees the result. */
static inline char *probe_format_name(const struct probe_name *name)
{
	return text_replace_controls(xasprintf("%.*s", PROBE_NAME_BYTES, name->text));
}

/* Loads the probes for up to @thread_count threads. They stay loaded. */
int probes_load(size_t thread_count);

/* Starts tracing a run's threads, and attaches the probes if necessary. */
int probes_begin(const struct probe_run *run);

/* The window, in CLOCK_MONOTONIC. It must not have begun. */
void probes_set_window(uint64_t from_ns, uint64_t to_ns);

/* Adds to @totals unless it is nullptr. @window_ns is less than planned with an operation limit. */
void probes_end(struct probe_totals *totals, uint64_t window_ns);

/* Detached probes have no overhead. */
void probes_detach(void);

#endif
