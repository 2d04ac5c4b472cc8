// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/iteration.h"

#include <sys/param.h>

#include "measure/core_probes.h"
#include "measure/probe_cpus.h"
#include "measure/runner.h"
#include "result/environment.h"

#define PROBE_WARMUP_NS NS_PER_MS

/* A probed run ends after MACBENCH_MAX_PROBE_SAMPLES batches, or at a time limit that allows: */
#define MIN_PROBE_BATCHES 100
#define MAX_BATCH_OVERHEAD_NS (0.2 * NS_PER_MS) /* repeated calls and probes, on a slow core */

/* Each has its own addresses. They run in turn, in one thread. */
#define PROBED_SESSIONS 4

/* The probes before and after a longer batch say too little about the core during it. */
#define MAX_PROBED_BATCH_NS (2.0 * NS_PER_MS)

struct run_request iteration_make_request(const struct cell *cell, struct target *target,
					  uint32_t sessions, struct timing timing)
{
	struct run_request request = {
		.workload_name = target->workload_name,
		.crypto_params = { target->driver.name, target->driver.api, cell->operation,
				   target->header_bytes, target->tag_bytes,
				   .layout = cell->layout },
		.reference = target->driver.reference,
		.keyed = target->keyed,
		.key_bytes = target->whole_key_bytes,
		.sizes = cell->sizes.bytes,
		.size_count = cell->sizes.count,
		.working_set_bytes = (cell->working_set_bytes + sessions - 1) / sessions,
		.sessions = sessions,
		.depth = cell->depth,
		.cpus = &cell->cpus,
		.attributes = &cell->attributes,
		.timing = timing,
		.interval_ns = cell->rate_hz ? llround(NS_PER_S / cell->rate_hz) : 0,
	};

	if (target->key_header_bytes)
		request.crypto_params.key =
			(struct bytes){ target->key_header, target->key_header_bytes };
	if (cell->volume_bytes) {
		request.timing = (struct timing){ MACBENCH_MAX_DURATION_S * NS_PER_S };
		request.op_limit = (uint64_t)ceil((double)cell->volume_bytes * cell->scale /
						  cell->sizes.mean_bytes);
	}
	return request;
}

/* Calls @run, and adds its duration to *@elapsed_ns. */
static int run_timed(struct measurement *m, typeof(*(struct runner_ops){}.run_iteration) run,
		     const struct run_request *request, struct run_result *result,
		     uint64_t *elapsed_ns)
{
	struct target *target = m->target;
	uint64_t start_ns = get_monotonic_ns(), duration_ns;
	int err = target->status ? error_set(target->status, "%s", target->failure) :
				   run(m, request, result);

	duration_ns = get_monotonic_ns() - start_ns;
	m->row->timing.spent_ns += duration_ns;
	*elapsed_ns += duration_ns;
	/* The driver's other cells would only time out as well. */
	if (err == MACBENCH_STATUS_HUNG)
		target_fail(target, err);
	return err;
}

int iteration_run(struct measurement *m, struct run_result *result)
{
	struct run_request request =
		iteration_make_request(&m->cell, m->target, m->sessions, m->timing);

	return run_timed(m, runner_find(&m->cell)->run_iteration, &request, result,
			 &m->convergence.elapsed_ns);
}

bool iteration_supports_probes(const struct measurement *m)
{
	const struct cell *cell = &m->cell;

	return runner_find(cell)->run_probed && !m->lacks_probes && m->sessions == 1 &&
	       !cell->unbound && !cell->rate_hz && !cell->state.background && !m->row->offload &&
	       !streq(environment_get_platform(), "emulated");
}

static struct probed_batch_list convert_probe_samples(const struct run_result *result)
{
	struct probed_batch_list batches = {};

	array_for_each(sample, &result->probe_samples) {
		double ghz = (double)result->clock_probe_cycles / sample->clock_ns;
		double contention = sample->contention_ns * ghz / MB_CONTENTION_PROBE_NOPS;

		array_append(&batches,
			     (struct probed_batch){ sample->ops, sample->batch_ns, ghz, contention,
						    .session = sample->session });
	}
	return batches;
}

int iteration_run_probes(struct measurement *m)
{
	struct run_request request = iteration_make_request(&m->cell, m->target, 1, m->timing);
	[[gnu::cleanup(run_result_free)]] struct run_result result = {};
	auto_array struct probed_batch_list batches = {};
	const struct number_list *samples = row_get_samples(m->row, METRIC_CPU_NS);
	/* A batch has at least one operation for each size of a mix. */
	double batch_ns = stats_get_median(samples->items, samples->count) *
			  (double)MAX(m->cell.sizes.count, 1);
	uint64_t warmup_ns = MAX(PROBE_WARMUP_NS, m->target->settle_ns);
	size_t sample_count = row_get_samples(m->row, METRIC_CORE_CYCLES)->count;
	int home_cpu = probe_cpus_get_home(&m->cell), err = 0;
	cpu_set_t cpus = {};

	CPU_SET(probe_cpus_select(&m->cell, home_cpu), &cpus);
	request.cpus = &cpus;
	/* Further working sets would evict each other. */
	request.sessions = request.working_set_bytes ? 1 : PROBED_SESSIONS;
	request.depth = 1;
	request.op_limit = 0;
	request.timing = (struct timing){ warmup_ns, 0, warmup_ns };
	request.probe_ns = (uint64_t)(MIN_PROBE_BATCHES * (fmin(batch_ns, MAX_PROBED_BATCH_NS) +
							   MAX_BATCH_OVERHEAD_NS));
	if (batch_ns <= MAX_PROBED_BATCH_NS || m->row->probes)
		err = run_timed(m, runner_find(&m->cell)->run_probed, &request, &result,
				&m->convergence.probe_elapsed_ns);
	if (err)
		return err;
	m->convergence.probed_runs++;
	batches = convert_probe_samples(&result);
	m->lacks_probes = !batches.count && !m->row->probes;
	if (!batches.count)
		return 0;
	core_probes_select_cpu(home_cpu);
	core_probes_add_run(m->row, &batches);
	if (row_get_samples(m->row, METRIC_CORE_CYCLES)->count == sample_count)
		probe_cpus_advance();
	return 0;
}
