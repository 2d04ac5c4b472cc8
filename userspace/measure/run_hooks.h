/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Callbacks around each run of the module: resource state, background load, sensors and probes. */
#ifndef MACCTL_MEASURE_RUN_HOOKS_H
#define MACCTL_MEASURE_RUN_HOOKS_H

#include "config/cell.h"
#include "kernel/run.h"
#include "result/row.h"

#define MAX_RUN_HOOKS 4

/* One run of the module, as a hook sees it. */
struct run_context {
	const struct cell *cell;
	const struct run_request *request;
	cpu_set_t cpus; /* those that the sessions can run on */
	/* On CLOCK_MONOTONIC; valid from schedule_run() on. */
	uint64_t start_ns, window_start_ns, window_end_ns;
	/* The measured length, valid in finish_run(). Less than planned with an operation limit. */
	double window_ns;
};

/* When a hook needs to know a run's window. The run is held if any hook needs it at all. */
enum window_requirement {
	WINDOW_NOT_NEEDED,
	WINDOW_APPROXIMATE,
	WINDOW_EXACT, /* the run is repeated if it starts late */
};

/*
 * Every callback is optional. One that returns int returns 0, or a negative errno with the error
 * set. @state is the hook's data for one cell: @state_size zeroed bytes that accumulate over the
 * cell's iterations. A baseline run gets a temporary state.
 */
struct run_hook_ops {
	size_t state_size;

	/* Called once, first. @timeline_path may be NULL. */
	void (*start_sweep)(size_t cell_count, const char *timeline_path);
	/* Called for each cell before any is measured. A failure ends the sweep with status 4. */
	int (*check_cell)(const struct cell *cell);
	/* Before each iteration. -EBUSY and -EACCES end the sweep; other errors fail the cell. */
	int (*enter_cell)(const struct cell *cell);
	/* After enter_cell(): how long a new thread needs to reach full speed. */
	uint64_t (*get_min_warmup_ns)(const struct cell *cell);

	/* Called before each run. The next two are called only if it needs the window. */
	enum window_requirement (*get_window_requirement)(const struct run_context *run);
	/* The run is held, and @held has its thread IDs. */
	int (*prepare_run)(const struct run_context *run, const struct run_result *held);
	/* The window is now known and starts in about 1 ms, so this must be fast. */
	void (*schedule_run)(const struct run_context *run);
	/*
	 * Called after every run, held or not, even if prepare_run() failed or was not reached.
	 * @result is NULL if the run failed. -ESTALE means that the resource state changed.
	 */
	int (*finish_run)(const struct run_context *run, struct run_result *result, void *state);

	/* The frequency for "nominal" cycles, or NaN. */
	double (*get_nominal_ghz)(const struct cell *cell, const void *state);
	/* Sets, or replaces, the hook's members in a row that has its metrics. */
	void (*describe_row)(const void *state, struct result_row *row);
	/* Frees what @state points to, but not @state. */
	void (*clear_state)(void *state);
	/* Called once, last. @states has the state of each cell that has iterations. */
	int (*finish_sweep)(void *const *states, size_t state_count);
};

/* A cell's state for each registered hook. It starts as all zeros. */
struct hook_states {
	void *states[MAX_RUN_HOOKS];
};

/* Hooks are called in the order of registration. */
void run_hooks_register(const struct run_hook_ops *hook);

/* Each of these calls the callback of the same name in every hook. */
void run_hooks_start_sweep(size_t cell_count, const char *timeline_path);
int run_hooks_check_cell(const struct cell *cell);
int run_hooks_enter_cell(const struct cell *cell);
uint64_t run_hooks_get_min_warmup_ns(const struct cell *cell);
double run_hooks_get_nominal_ghz(const struct cell *cell, const struct hook_states *states);
void run_hooks_describe_row(const struct hook_states *states, struct result_row *row);
void run_hooks_clear_states(struct hook_states *states);
/* Reports its own errors. @cells has each cell's states. */
int run_hooks_finish_sweep(const struct hook_states *cells, size_t cell_count);

/*
 * As run_start() and run_finish(), inside the hooks. @states is NULL for a baseline run, which has
 * the cell's conditions but adds nothing to its row.
 */
int run_with_hooks(const struct cell *cell, struct hook_states *states,
		   const struct run_request *request, struct run_result *result);

#endif
