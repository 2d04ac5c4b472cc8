// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/run_hooks.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <sys/param.h>

#include "measure/sweep_progress.h"
#include "util/file.h"

/* A held run starts this long after it is released. The delay grows after each late start. */
#define INITIAL_START_DELAY_NS NS_PER_MS
#define MAX_START_DELAY_NS NS_PER_S
#define MAX_LATE_FRACTION 0.002 /* of the window */

static const struct run_hook_ops *hooks[MAX_RUN_HOOKS];
static size_t hook_count;

#define for_each_hook_with(i, callback)             \
	for (size_t i = 0; (i) < hook_count; (i)++) \
		if (hooks[i]->callback)

void run_hooks_register(const struct run_hook_ops *hook)
{
	assert(hook_count < MAX_RUN_HOOKS);
	hooks[hook_count++] = hook;
}

void run_hooks_start_sweep(size_t cell_count, const char *timeline_path)
{
	for_each_hook_with(i, start_sweep)
		hooks[i]->start_sweep(cell_count, timeline_path);
}

int run_hooks_check_cell(const struct cell *cell)
{
	int err = 0;

	for_each_hook_with(i, check_cell)
		err = err ?: hooks[i]->check_cell(cell);
	return err;
}

int run_hooks_enter_cell(const struct cell *cell)
{
	int err = 0;

	for_each_hook_with(i, enter_cell)
		err = err ?: hooks[i]->enter_cell(cell);
	return err;
}

uint64_t run_hooks_get_min_warmup_ns(const struct cell *cell)
{
	uint64_t max_ns = 0;

	for_each_hook_with(i, get_min_warmup_ns) {
		uint64_t warmup_ns = hooks[i]->get_min_warmup_ns(cell);

		max_ns = MAX(max_ns, warmup_ns);
	}
	return max_ns;
}

double run_hooks_get_nominal_ghz(const struct cell *cell, const struct hook_states *states)
{
	for_each_hook_with(i, get_nominal_ghz)
		return hooks[i]->get_nominal_ghz(cell, states->states[i]);
	return NAN;
}

void run_hooks_describe_row(const struct hook_states *states, struct result_row *row)
{
	for_each_hook_with(i, describe_row) {
		if (states->states[i])
			hooks[i]->describe_row(states->states[i], row);
	}
}

void run_hooks_clear_states(struct hook_states *states)
{
	for (size_t i = 0; i < hook_count; i++) {
		if (states->states[i] && hooks[i]->clear_state)
			hooks[i]->clear_state(states->states[i]);
		free(states->states[i]);
	}
	*states = (struct hook_states){};
}

int run_hooks_finish_sweep(const struct hook_states *cells, size_t cell_count)
{
	autofree void **states = xcalloc(cell_count, sizeof(*states));
	int err = 0;

	for_each_hook_with(i, finish_sweep) {
		size_t state_count = 0;

		for (size_t j = 0; j < cell_count; j++) {
			if (cells[j].states[i])
				states[state_count++] = cells[j].states[i];
		}
		if (hooks[i]->finish_sweep(states, state_count)) {
			log_message("%s", error_get_message());
			err = -EIO;
		}
	}
	return err;
}

/* With an operation limit, the window ends at the last operation. */
static double get_window_ns(const struct run_request *request, const struct run_result *result)
{
	if (request->op_limit)
		return COUNTER(result->counters, END_NS);
	return (double)(request->timing.window_end_ns - request->timing.window_start_ns);
}

/* Bound sessions are assigned round-robin, so fewer sessions than CPUs leave the last CPUs idle. */
static cpu_set_t get_used_cpus(const struct cell *cell, const struct run_request *request)
{
	cpu_set_t cpus = *request->cpus;
	uint32_t cpu_count = 0;

	if (!CPU_COUNT(&cpus) && file_read_cpus("/sys/devices/system/cpu/online", &cpus))
		sched_getaffinity(0, sizeof(cpus), &cpus);
	for (int cpu = 0; !cell->unbound && cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &cpus) && ++cpu_count > request->sessions)
			CPU_CLR(cpu, &cpus);
	}
	return cpus;
}

/* Tells the hooks the window of a held run, and releases it. */
static int release_run(struct run_context *run, const enum window_requirement *requirements,
		       const struct run_result *held, uint64_t start_delay_ns)
{
	const struct timing *timing = &run->request->timing;
	int err = 0;

	for_each_hook_with(i, prepare_run)
		err = err || !requirements[i] ? err : hooks[i]->prepare_run(run, held);
	if (err)
		return err;
	run->start_ns = get_monotonic_ns() + start_delay_ns;
	run->window_start_ns = run->start_ns + timing->window_start_ns;
	run->window_end_ns = run->start_ns + (timing->window_end_ns ?: timing->duration_ns);
	for_each_hook_with(i, schedule_run) {
		if (requirements[i])
			hooks[i]->schedule_run(run);
	}
	return run_go(run->start_ns);
}

/* Fails with -ETIME if a hook needs the exact window and the run started late. */
static int run_once(const struct cell *cell, struct hook_states *states, struct run_request request,
		    struct run_result *result, uint64_t start_delay_ns)
{
	struct run_context run = { cell, &request, get_used_cpus(cell, &request) };
	enum window_requirement requirements[MAX_RUN_HOOKS] = {}, strictest = WINDOW_NOT_NEEDED;
	int err, hook_err = 0;

	for_each_hook_with(i, get_window_requirement) {
		requirements[i] = hooks[i]->get_window_requirement(&run);
		strictest = MAX(strictest, requirements[i]);
	}
	request.hold = strictest != WINDOW_NOT_NEEDED;
	err = run_start(&request, result);
	if (!err && request.hold)
		err = release_run(&run, requirements, result, start_delay_ns);
	if (err && request.hold)
		run_abandon();
	err = err ?: run_finish(result, sweep_progress_draw);
	run.window_ns = get_window_ns(&request, result);
	if (!err && strictest == WINDOW_EXACT &&
	    (double)result->late_ns > MAX_LATE_FRACTION * run.window_ns)
		err = error_set(-ETIME, "the machine is too busy: the run started %.0f us late",
				(double)result->late_ns / NS_PER_US);
	for_each_hook_with(i, finish_run) {
		if (!states->states[i])
			states->states[i] = xcalloc(1, hooks[i]->state_size);
		hook_err = hooks[i]->finish_run(&run, err ? nullptr : result, states->states[i]) ?:
				   hook_err;
	}
	return err ?: hook_err;
}

int run_with_hooks(const struct cell *cell, struct hook_states *states,
		   const struct run_request *request, struct run_result *result)
{
	static uint64_t start_delay_ns = INITIAL_START_DELAY_NS;
	[[gnu::cleanup(run_hooks_clear_states)]] struct hook_states temporary = {};

	for (;;) {
		int err = run_once(cell, states ?: &temporary, *request, result, start_delay_ns);

		if (err != -ETIME || start_delay_ns == MAX_START_DELAY_NS)
			return err;
		start_delay_ns = MIN(2 * (start_delay_ns + result->late_ns), MAX_START_DELAY_NS);
		run_result_free(result);
	}
}
