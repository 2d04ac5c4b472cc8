// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/resume.h"

#include <errno.h>
#include <sys/param.h>

int resume_check_environment(const struct environment *saved, const struct environment *current)
{
	const struct {
		const char *name, *saved, *current;
	} members[] = {
		{ "platform", saved->platform, current->platform },
		{ "kernel", saved->kernel, current->kernel },
		{ "kernel_build", saved->kernel_build, current->kernel_build },
		{ "cpu", saved->cpu, current->cpu },
		{ "machine", saved->machine, current->machine },
	};

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		if (!streq(members[i].saved, members[i].current))
			return error_set(
				-EINVAL, "cannot resume: the result has another %s: '%s', not '%s'",
				members[i].name, members[i].saved ?: "", members[i].current);
	}
	return 0;
}

static struct timing get_timing(const struct result_row *row)
{
	return (struct timing){ row->timing.duration_ns, row->timing.window_start_ns,
				row->timing.window_end_ns };
}

/* Whether @cell, with its --precision and --budget, would also have stopped at this row. */
static bool meets_stopping_rule(const struct cell *cell, const struct result_row *row)
{
	return cell->iterations || convergence_is_precise(cell, row) ||
	       (row->workflow.precision <= cell->precision &&
		row->workflow.budget_ns >= cell->budget_ns);
}

static bool has_consistent_samples(const struct result_row *row)
{
	uint32_t probed_runs = row->probes ? row->probes->runs : 0;

	array_for_each(samples, &row->samples) {
		if (samples->values.count > MAX(row->timing.iterations, probed_runs))
			return false;
	}
	return row->timing.iterations &&
	       row_get_samples(row, METRIC_CPU_NS)->count == row->timing.iterations &&
	       row->latency &&
	       row->latency->histogram.ns.count == row->latency->histogram.count.count;
}

/* Further iterations take their session count and timing from @row. */
static bool has_valid_load(const struct cell *cell, const struct result_row *row)
{
	bool has_fixed_sessions =
		!cell->automatic_sessions && !cell->session_per_cpu && !cell->p99_budget_ns;
	struct timing timing = get_timing(row);

	if (!row->sessions || row->sessions > MACBENCH_MAX_SESSIONS ||
	    (has_fixed_sessions && row->sessions != cell->sessions) ||
	    (cell->p99_budget_ns && !row->capacity))
		return false;
	if (!cell_has_automatic_timing(cell))
		return !memcmp(&timing, &cell->timing, sizeof(timing));
	return timing.window_start_ns < timing.window_end_ns &&
	       timing.window_end_ns == timing.duration_ns &&
	       timing.duration_ns <= MACBENCH_MAX_DURATION_S * NS_PER_S;
}

static bool is_resumable(const struct measurement *m, const struct result_row *row)
{
	const struct cell *cell = &m->cell;

	if (row->status != ROW_OK || row->workflow.settle_ns < cell->settle_ns)
		return false;
	/* A protocol selects its own driver, and its runner rejects a change between iterations. */
	if (!*cell->net.protocol_name && !streq(row->driver, m->target->driver.name))
		return false;
	if (row->workflow.finished)
		return meets_stopping_rule(cell, row);
	return has_consistent_samples(row) && has_valid_load(cell, row);
}

void resume_measurement(struct measurement *m, const struct result_row *saved)
{
	struct result_row *row = m->row;

	if (!is_resumable(m, saved))
		return;
	value_free(&result_row_type, row);
	value_copy(&result_row_type, row, saved);
	if (row->workflow.finished) {
		row->workflow.converged &= convergence_is_precise(&m->cell, row);
		return;
	}
	row->workflow.precision = m->cell.precision;
	row->workflow.budget_ns = m->cell.budget_ns;
	m->timing = get_timing(row);
	m->sessions = row->sessions;
	m->convergence.elapsed_ns = row->timing.iterations * m->timing.duration_ns;
	/* Iterations from before warm-up detection are never kept. */
	m->is_warmed_up = row->offload || m->cell.settle_ns;
	if (row->capacity) {
		value_free(&row_capacity_type, &m->capacity_search.result);
		value_copy(&row_capacity_type, &m->capacity_search.result, row->capacity);
		m->capacity_search.is_complete = true;
	}
}
