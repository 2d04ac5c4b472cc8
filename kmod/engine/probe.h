/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The probe phase: short batches of calls, each followed by the probes of core_probes.h. macctl
 * converts the batches that had the core to themselves into core cycles.
 */
#ifndef MACBENCH_PROBE_H
#define MACBENCH_PROBE_H

#include "engine/queue.h"
#include "uapi/core_probes.h"

struct mb_probe_results {
	u32 clock_probe_cycles; /* 0 if there was no probe phase */
	u32 sample_count;
	struct mb_probe_sample *samples; /* the run frees them with kvfree() */
};

/* Runs in the thread of the run's @sessions, which have no request in flight. */
int mb_probe_sessions(struct mb_session *const *sessions, u32 timer_overhead_ps,
		      struct mb_probe_results *results);

#endif
