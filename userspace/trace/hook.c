// SPDX-License-Identifier: GPL-2.0-or-later
#include "trace/hook.h"

#include <errno.h>
#include <unistd.h>

#include "result/row.h"
#include "trace/timeline.h"
#include "trace/trace.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/parse.h"

struct trace_state {
	struct trace trace;
	char *title; /* in the timeline */
};

static const char *timeline_path;
static size_t max_slices_per_cell;
static bool lacks_probes;
/* The threads of the run being traced. Above 128 sessions per CPU, sessions share threads. */
static struct ARRAY_OF(uint32_t) traced_pids;

static void start_sweep(size_t cell_count, const char *path)
{
	timeline_path = path;
	max_slices_per_cell = path ? timeline_get_slice_limit(cell_count) : 0;
}

static int check_cell(const struct cell *cell)
{
	if (!cell->trace || lacks_probes || !probes_load(cell->sessions))
		return 0;
	if (timeline_path)
		return error_context(-EOPNOTSUPP, "--timeline");
	/* The module measures the cost of switches and migrations by itself. */
	log_message("--trace leaves out the breakdown of wall time: %s", error_get_message());
	lacks_probes = true;
	return 0;
}

static enum window_requirement get_window_requirement(const struct run_context *run)
{
	if (run->cell->trace && !lacks_probes)
		return WINDOW_EXACT;
	probes_detach();
	return WINDOW_NOT_NEEDED;
}

/* The index of the thread @pid in traced_pids, or traced_pids.count if it is not there. */
static size_t find_thread(uint32_t pid)
{
	size_t index = 0;

	while (index < traced_pids.count && traced_pids.items[index] != pid)
		index++;
	return index;
}

static int prepare_run(const struct run_context *run, const struct run_result *held)
{
	int err;

	for (size_t i = 0; i < held->session_count; i++) {
		if (find_thread(held->sessions[i].pid) == traced_pids.count)
			array_append(&traced_pids, held->sessions[i].pid);
	}
	err = probes_begin(&(struct probe_run){ traced_pids.items, traced_pids.count, &run->cpus,
						max_slices_per_cell });
	if (err)
		array_free(&traced_pids);
	return err;
}

static void schedule_run(const struct run_context *run)
{
	probes_set_window(run->window_start_ns, run->window_end_ns);
}

static char *format_title(const struct run_context *run)
{
	const struct cell *cell = run->cell;
	auto_string_list parts = {};

	string_list_addf(&parts, "%s %s", run->request->crypto_params.algorithm,
			 operation_names[cell->operation]);
	if (cell->operation != MACBENCH_OP_KEY)
		string_list_add(&parts, format_bytes(cell->sizes.mean_bytes).text);
	string_list_addf(&parts, "sessions %u, depth %u", run->request->sessions, cell->depth);
	array_for_each(condition, &cell->row_conditions) {
		if (!streq(condition->key, "trace"))
			string_list_addf(&parts, "%s %s", condition->key, condition->value);
	}
	return string_list_join(&parts, ", ");
}

static void add_module_counters(struct trace *trace, const struct run_result *result)
{
	trace->module = trace->module ?: xcalloc(traced_pids.count, sizeof(*trace->module));
	for (size_t i = 0; i < result->session_count; i++) {
		size_t index = find_thread(result->sessions[i].pid);

		for (size_t j = 0; index < traced_pids.count && j < MACBENCH_A_COUNTERS_PAD; j++)
			trace->module[index].counters[j] += result->sessions[i].counters[j];
	}
	trace->timer_overhead_ns = result->timer_overhead_ns;
}

static int finish_run(const struct run_context *run, struct run_result *result, void *data)
{
	struct trace_state *state = data;

	if (!traced_pids.count)
		return 0;
	probes_end(result ? &state->trace.probes : nullptr, run->window_ns);
	if (result) {
		add_module_counters(&state->trace, result);
		state->trace.works_in_softirq = run->cell->softirq || *run->cell->net.protocol_name;
		state->title = state->title ?: format_title(run);
	}
	array_free(&traced_pids);
	return 0;
}

static void describe_row(const void *data, struct result_row *row)
{
	const struct trace_state *state = data;

	if (!state->trace.module)
		return;
	value_delete(&row_sched_type, row->sched);
	row->sched = trace_summarize(&state->trace);
}

static void clear_state(void *data)
{
	struct trace_state *state = data;

	trace_clear(&state->trace);
	free(state->title);
}

/* An interrupted sweep does not replace the timeline of a finished one. */
static int save_timeline(const struct timeline_cell *cells)
{
	autofree char *partial_path = xasprintf("%s" CHECKPOINT_SUFFIX, timeline_path);

	if (!is_interrupted() || !file_is_ordinary(timeline_path) || access(timeline_path, F_OK))
		return timeline_save(cells, timeline_path);
	log_message("%s is unchanged: the incomplete timeline is in %s", timeline_path,
		    partial_path);
	return timeline_save(cells, partial_path);
}

static int finish_sweep(void *const *states, size_t state_count)
{
	autofree struct timeline_cell *cells = xcalloc(state_count + 1, sizeof(*cells));
	size_t cell_count = 0;

	for (size_t i = 0; i < state_count; i++) {
		const struct trace_state *state = states[i];

		if (state->trace.probes.slice_count)
			cells[cell_count++] =
				(struct timeline_cell){ state->title, &state->trace.probes };
	}
	return cell_count ? save_timeline(cells) : 0;
}

const struct run_hook_ops trace_hook = {
	.state_size = sizeof(struct trace_state),
	.start_sweep = start_sweep,
	.check_cell = check_cell,
	.get_window_requirement = get_window_requirement,
	.prepare_run = prepare_run,
	.schedule_run = schedule_run,
	.finish_run = finish_run,
	.describe_row = describe_row,
	.clear_state = clear_state,
	.finish_sweep = finish_sweep,
};
