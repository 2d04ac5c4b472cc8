/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses a cell's window, and validates it after each iteration. No I/O and no state. */
#ifndef MACCTL_MEASURE_WINDOW_H
#define MACCTL_MEASURE_WINDOW_H

#include "config/cell.h"
#include "kernel/run.h"
#include "result/row.h"

enum action {
	ACTION_CONTINUE, /* keep the iteration and run another */
	ACTION_RESTART,	 /* discard all iterations, and use @window_ns and @sessions */
	ACTION_FINISH,
	ACTION_FAIL, /* with @status; the error is set */
};

struct decision {
	enum action action;
	uint64_t window_ns; /* 0 to keep the timing */
	uint32_t sessions;  /* 0 to keep the session count */
	enum row_status status;
};

/* What the checks need to know about one iteration. */
struct iteration_counts {
	uint64_t window_ns;
	uint32_t sessions;
	uint32_t active_sessions; /* those that completed an operation */
	double ops, dropped_ops, overdue_ops;
	bool is_first, is_offloaded;
};

/* The first window: whole ticks, and long enough for each session to get its CPU twice. */
uint64_t window_choose_initial(const struct cell *cell, uint32_t sessions, int cpu_count,
			       double tick_ns);

/* The timing of an iteration with a warm-up of at least @min_warmup_ns. */
struct timing window_make_timing(uint64_t window_ns, uint64_t min_warmup_ns);

/*
 * Returns ACTION_RESTART with @window_ns times @factor, and records the adjustment in @workflow.
 * Returns ACTION_CONTINUE if the user chose the timing or the window is at its maximum.
 */
struct decision window_extend(const struct cell *cell, uint64_t window_ns, double factor,
			      struct row_workflow *workflow, const char *code, const char *reason);

/* Records adjustments and problems in @workflow. Never returns ACTION_FINISH. */
struct decision window_validate(const struct cell *cell, const struct iteration_counts *counts,
				struct row_workflow *workflow);

#endif
