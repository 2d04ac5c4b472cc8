// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/hook.h"

#include <errno.h>
#include <math.h>

#include "system/background.h"
#include "system/cpus.h"
#include "system/frequency.h"
#include "system/observer.h"
#include "system/state.h"

/* The time that a load-following governor takes to reach a busy CPU's full frequency. */
#define GOVERNOR_RAMP_NS (250 * NS_PER_MS)

/* A cell's accumulated observations. */
struct observation {
	struct row_observed *last_state;
	cpu_set_t used_cpus;
	struct sensor_totals sensors;
	double background_ns, window_ns;
};

/* These belong to the run in progress. */
static struct background *load;
static struct observer *observer;

static int enter_cell(const struct cell *cell)
{
	int err = state_apply(&cell->state, &cell->cpus);
	cpu_set_t online;

	if (err || !(cell->state.parking || cell->state.smt))
		return err;
	online = cpus_get_online();
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &cell->cpus) && !CPU_ISSET(cpu, &online))
			return error_set(-ENODEV,
					 "--cpus names CPU %d, which --park or --smt takes offline",
					 cpu);
	}
	return 0;
}

static uint64_t get_min_warmup_ns(const struct cell *cell)
{
	cpu_set_t cpus = CPU_COUNT(&cell->cpus) ? cell->cpus : cpus_get_online();

	return frequency_follows_load(&cpus) ? GOVERNOR_RAMP_NS : 0;
}

static enum window_requirement get_window_requirement(const struct run_context *run)
{
	if (run->cell->state.background)
		return WINDOW_EXACT;
	return observer_has_sensors(&run->cpus) ? WINDOW_APPROXIMATE : WINDOW_NOT_NEEDED;
}

static int prepare_run(const struct run_context *run, const struct run_result *held)
{
	if (!run->cell->state.background)
		return 0;
	load = background_start(&run->cell->state, (pid_t)held->sessions[0].pid);
	return load ? 0 : -ENOMEM;
}

static void schedule_run(const struct run_context *run)
{
	if (load)
		background_schedule(load, run->start_ns, run->window_start_ns, run->window_end_ns);
	observer = observer_start(&run->cell->state, &run->cpus, run->window_start_ns,
				  run->window_end_ns);
}

static int finish_run(const struct run_context *run, struct run_result *result, void *state)
{
	struct observation *observation = state;
	uint64_t load_ns = load ? background_stop(load) : 0;
	int err = observer ? observer_stop(observer, result ? &observation->sensors : nullptr) : 0;

	if (result && load) {
		observation->background_ns += load_ns;
		observation->window_ns += run->window_ns;
		/* The system cost excludes user time, which the kernel only samples. */
		result->system[MACBENCH_A_SYSTEM_USER_NS] =
			SYSTEM_TIME(result, SPAN) * load_ns / run->window_ns;
	}
	load = nullptr;
	observer = nullptr;
	if (err || !result)
		return err;
	observation->last_state = observation->last_state ?: value_new(&row_observed_type);
	for (size_t i = 0; i < result->session_count; i++)
		CPU_SET(result->sessions[i].cpu, &observation->used_cpus);
	observer_read_state(observation->last_state, &observation->used_cpus);
	return state_verify();
}

static double get_nominal_ghz(const struct cell *cell, const void *state)
{
	const struct observation *observation = state;
	const struct sensor_totals *sensors = &observation->sensors;

	/* Samples for unbound sessions include idle CPUs, whose frequency differs unless pinned. */
	if (sensors->khz_count && (cell->state.level || !cell->unbound))
		return sensors->khz_sum / sensors->khz_count / 1e6;
	return frequency_get_common_limit_ghz(&observation->used_cpus);
}

static void describe_row(const void *state, struct result_row *row)
{
	const struct observation *observation = state;

	if (!observation->last_state)
		return;
	value_delete(&row_observed_type, row->observed);
	row->observed = value_new(&row_observed_type);
	value_copy(&row_observed_type, row->observed, observation->last_state);
	observer_summarize(row->observed, &observation->sensors,
			   row_get_median(row, METRIC_OPS_PER_S),
			   row_get_median(row, METRIC_BYTES_PER_S));
	row->observed->background_cpus = observation->background_ns / observation->window_ns;
}

static void clear_state(void *state)
{
	value_delete(&row_observed_type, ((struct observation *)state)->last_state);
}

static int finish_sweep(void *const *states, size_t state_count)
{
	return state_release();
}

const struct run_hook_ops system_hook = {
	.state_size = sizeof(struct observation),
	.enter_cell = enter_cell,
	.get_min_warmup_ns = get_min_warmup_ns,
	.get_window_requirement = get_window_requirement,
	.prepare_run = prepare_run,
	.schedule_run = schedule_run,
	.finish_run = finish_run,
	.get_nominal_ghz = get_nominal_ghz,
	.describe_row = describe_row,
	.clear_state = clear_state,
	.finish_sweep = finish_sweep,
};
