// SPDX-License-Identifier: GPL-2.0-only
#include "engine/accounting.h"

#include <linux/perf_event.h>

#define COUNTER(name) MB_COUNTER(accounting, name)

void mb_stats_merge(struct mb_stats *total, const struct mb_stats *part)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(total->counters); i++) {
		if (mb_counter_is_maximum(i))
			total->counters[i] = max(total->counters[i], part->counters[i]);
		else
			total->counters[i] += part->counters[i];
	}
	for (i = 0; i < MACBENCH_SLICES; i++)
		total->slices[i] += part->slices[i];
}

#ifdef CONFIG_PERF_EVENTS
/* Returns NULL without a PMU, as in most virtual machines. */
static struct perf_event *open_cycle_counter(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);

	return IS_ERR(event) ? NULL : event;
}

/* A counter that was multiplexed, or that covers only one core type, has missed cycles. */
u64 mb_accounting_read_cycles(struct mb_accounting *accounting)
{
	u64 enabled_ns, running_ns, cycles;

	if (!accounting->cycle_counter)
		return 0;
	cycles = perf_event_read_value(accounting->cycle_counter, &enabled_ns, &running_ns);
	return running_ns == enabled_ns ? cycles : 0;
}
#else
#define open_cycle_counter() NULL

u64 mb_accounting_read_cycles(struct mb_accounting *accounting)
{
	return 0;
}
#endif

void mb_accounting_open(struct mb_accounting *accounting, const struct mb_params *params)
{
	accounting->params = params;
	accounting->slice_ns = div_u64(params->duration_ns, MACBENCH_SLICES);
	accounting->cycle_counter = open_cycle_counter();
}

void mb_accounting_close(struct mb_accounting *accounting)
{
	if (accounting->cycle_counter)
		perf_event_release_kernel(accounting->cycle_counter);
}

void mb_accounting_start(struct mb_accounting *accounting, u64 start_ns)
{
	accounting->start_ns = start_ns;
	accounting->phase_end_ns = start_ns + accounting->params->window_start_ns;
	accounting->slice_end_ns = start_ns + accounting->slice_ns;
	accounting->cpu = raw_smp_processor_id();
	mb_accounting_resume(accounting);
	accounting->cold_call_count = MACBENCH_COLD_CALLS;
	mb_accounting_skip_wait(accounting);
}

void mb_accounting_resume(struct mb_accounting *accounting)
{
	int cpu = raw_smp_processor_id();

	accounting->switch_count = mb_get_switch_count();
	accounting->now_ns = mb_now();
	accounting->migrated = cpu != accounting->cpu;
	accounting->cpu = cpu;
	accounting->cold_call_count = 0;
	mb_accounting_count(accounting, MIGRATED_RESUMES, accounting->migrated);
}

void mb_accounting_record_switch(struct mb_accounting *accounting, u64 cpu_ns)
{
	if (accounting->migrated) {
		mb_accounting_count(accounting, TIMED_MIGRATIONS, 1);
		mb_accounting_count(accounting, TIMED_MIGRATION_NS, cpu_ns);
	} else {
		mb_accounting_count(accounting, TIMED_SWITCHES, 1);
		mb_accounting_count(accounting, TIMED_SWITCH_NS, cpu_ns);
	}
	/* Timing these calls singly shows the cost of refilling the caches. */
	accounting->cold_call_count = MACBENCH_COLD_CALLS;
}

/* Called at both ends of the window: each counter holds the first reading, then the difference. */
static void read_thread_counters(struct mb_accounting *accounting)
{
	u64 cycles;

	COUNTER(VOLUNTARY_SWITCHES) = current->nvcsw - COUNTER(VOLUNTARY_SWITCHES);
	COUNTER(INVOLUNTARY_SWITCHES) = current->nivcsw - COUNTER(INVOLUNTARY_SWITCHES);
	COUNTER(MIGRATIONS) = current->se.nr_migrations - COUNTER(MIGRATIONS);
	COUNTER(CPU_NS) = mb_cpu_clock_read(&accounting->clock) - COUNTER(CPU_NS);
	cycles = mb_accounting_read_cycles(accounting);
	COUNTER(PMU_SESSIONS) = !!cycles;
	COUNTER(CYCLES) = cycles ? cycles - COUNTER(CYCLES) : 0;
}

/* Returns the share of the work of @ops, which finished at now_ns, done after @boundary_ns. */
static u64 get_work_after(const struct mb_accounting *accounting, u64 boundary_ns, u32 ops)
{
	u64 span_ns = accounting->now_ns - accounting->work_start_ns;

	if (!span_ns || !ops)
		return 0;
	return mul_u64_u64_div_u64((u64)ops * MACBENCH_WORK_PER_OP,
				   min(accounting->now_ns - boundary_ns, span_ns), span_ns);
}

static void end_window(struct mb_accounting *accounting, u64 trailing_work)
{
	accounting->in_window = false;
	COUNTER(WORK) =
		COUNTER(OPS) * MACBENCH_WORK_PER_OP + accounting->leading_work - trailing_work;
	COUNTER(END_NS) = min(accounting->now_ns, accounting->phase_end_ns) - accounting->start_ns;
	read_thread_counters(accounting);
}

static void cross_slice_boundary(struct mb_accounting *accounting, u32 ops)
{
	u64 later_work = get_work_after(accounting, accounting->slice_end_ns, ops);

	accounting->stats.slices[accounting->slice_index++] -= later_work;
	accounting->stats.slices[accounting->slice_index] += later_work;
	if (accounting->slice_index < MACBENCH_SLICES)
		accounting->slice_end_ns += accounting->slice_ns;
	else
		accounting->slice_end_ns = U64_MAX;
}

static void cross_phase_boundary(struct mb_accounting *accounting, u32 ops)
{
	u64 later_work = get_work_after(accounting, accounting->phase_end_ns, ops);
	const struct mb_params *params = accounting->params;

	if (accounting->phase == MB_PHASE_WARMUP) {
		accounting->leading_work = later_work;
		accounting->in_window = true;
		read_thread_counters(accounting);
		accounting->phase_end_ns = accounting->start_ns + params->window_end_ns;
	} else if (accounting->phase == MB_PHASE_WINDOW) {
		end_window(accounting, later_work);
		accounting->phase_end_ns = accounting->start_ns + params->duration_ns;
	}
	accounting->phase++;
}

void mb_accounting_cross_boundaries(struct mb_accounting *accounting, u32 ops)
{
	while (accounting->now_ns >= accounting->slice_end_ns)
		cross_slice_boundary(accounting, ops);
	while (accounting->phase < MB_PHASE_ENDED && accounting->now_ns >= accounting->phase_end_ns)
		cross_phase_boundary(accounting, ops);
}

void mb_accounting_finish(struct mb_accounting *accounting)
{
	if (accounting->in_window)
		end_window(accounting, 0);
	accounting->phase = MB_PHASE_ENDED;
}
