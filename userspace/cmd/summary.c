// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/summary.h"

#include "cmd/summary_tables.h"
#include "util/text.h"

/* A member of an optional struct, or NaN. */
#define OPTIONAL(pointer, member) ((pointer) ? (double)(pointer)->member : NAN)

static void set_metric(struct table *table, const char *heading, const struct result_row *row,
		       enum metric metric)
{
	double median = row_get_median(row, metric);

	if (metric_defs[metric].unit == UNIT_SHARE)
		table_set_percent(table, heading, median);
	else
		table_set_number(table, heading,
				 metric_defs[metric].unit == UNIT_BYTES_PER_S ? median / 1e6 :
										median);
}

static void set_metric_if(bool is_shown, struct table *table, const char *heading,
			  const struct result_row *row, enum metric metric)
{
	table_set_number(table, heading, NAN); /* reserves the column's position */
	if (is_shown)
		set_metric(table, heading, row, metric);
}

static bool is_net_row(const struct result_row *row)
{
	return row_get_condition(row, "protocol");
}

static void set_nonzero_count(struct table *table, const char *heading, double count)
{
	table_set_finite(table, heading, "%.0f", count ?: NAN);
}

static void set_net_costs(struct table *table, const struct result_row *row)
{
	set_metric(table, "added\nCPU ns", row, METRIC_ADDED_CPU_NS);
	set_metric(table, "crypto", row, METRIC_CRYPTO_SHARE);
	set_metric(table, "proto-\ncol", row, METRIC_PROTOCOL_SHARE);
	set_metric(table, "plain\nCPU ns", row, METRIC_PLAIN_CPU_NS);
	set_metric(table, "a core\nMB/s", row, METRIC_CORE_BYTES_PER_S);
	set_metric(table, "MB/s", row, METRIC_BYTES_PER_S);
	set_metric(table, "plain\nMB/s", row, METRIC_PLAIN_BYTES_PER_S);
	table_set_time(table, "latency", row_get_median(row, METRIC_LATENCY_NS));
	table_set_time(table, "jitter", row_get_median(row, METRIC_JITTER_NS));
	table_set_time(table, "p99", OPTIONAL(row->latency, p99_ns));
	set_nonzero_count(table, "lost", OPTIONAL(row->net, lost));
	set_nonzero_count(table, "rejected", OPTIONAL(row->net, rejected));
}

static void set_crypto_costs(struct table *table, const struct result_row *row)
{
	bool has_payload = row->size_bytes > 0,
	     is_paced = isnan(row_get_median(row, METRIC_WALL_NS));

	set_metric(table, "CPU\nns/op", row, METRIC_CPU_NS);
	set_metric(table,
		   streq(row->cycle_source, "instructions") ? "instr\n/byte" : "cycles\n/byte", row,
		   METRIC_CYCLES_PER_BYTE);
	set_metric_if(isnan(row_get_median(row, METRIC_CYCLES_PER_BYTE)), table, "CPU\nns/B", row,
		      METRIC_CPU_NS_PER_BYTE);
	set_metric(table, "wall\nns/op", row, METRIC_WALL_NS);
	table_set_percent(table, "over full\nmachine",
			  OPTIONAL(row->degradation, apparent_percent) / 100);
	set_metric_if(has_payload, table, "MB/s", row, METRIC_BYTES_PER_S);
	set_metric_if(row->offload || !has_payload || is_paced, table, "ops/s", row,
		      METRIC_OPS_PER_S);
	set_metric(table, "time\ns", row, METRIC_TIME_S);
	set_metric_if(row->offload, table, "system\nns/op", row, METRIC_SYSTEM_NS);
	set_metric(table, "irqs\n/op", row, METRIC_INTERRUPTS_PER_OP);
	table_set_number(table, "nJ/B", OPTIONAL(row->observed, energy_nj_per_byte));
	set_metric(table, "drops", row, METRIC_DROPPED_SHARE);
	table_set_time(table, "p99", OPTIONAL(row->latency, p99_ns));
}

/* Only core_cycles has an interval that holds across commands, so no other interval is printed. */
static void set_core_costs(struct table *table, const struct result_row *row)
{
	struct estimate cycles = row_get_estimate(row, METRIC_CORE_CYCLES);
	double ns = isfinite(cycles.median) ? row_get_core_ns(row) : NAN;
	bool counts_instructions = streq(row->cycle_source, "instructions");

	table_set_number(table, counts_instructions ? "core\ninstr" : "core\ncycles",
			 cycles.median);
	table_set_percent(table, "95%\n+-",
			  isfinite(cycles.median) ? stats_get_relative_error(cycles) : NAN);
	table_set_number(table, "core\nns", ns);
	table_set_number(table, "core\nGbit/s",
			 row->size_bytes > 0 ? 8 * row->size_bytes / ns : NAN);
}

static void set_costs(struct table *table, const struct result_row *row)
{
	if (row->capacity) {
		table_set(table, "max\nsessions", "%u", row->capacity->sessions);
		table_set(table, "<limited\nby", "%s", row->capacity->limited_by ?: "");
	}
	set_core_costs(table, row);
	(is_net_row(row) ? set_net_costs : set_crypto_costs)(table, row);
	columns_set_note(table, row);
}

static void set_paper_metrics(struct table *table, const struct result_row *row)
{
	static const struct {
		const char *heading;
		enum metric cycles, ns;
	} columns[] = {
		{ "absolute\ntask", METRIC_ABSOLUTE_TASK_CYCLES, METRIC_ABSOLUTE_TASK_NS },
		{ "absolute\neffective", METRIC_ABSOLUTE_EFFECTIVE_CYCLES, METRIC_CPU_NS },
		{ "apparent\ntask", METRIC_APPARENT_TASK_CYCLES, METRIC_APPARENT_TASK_NS },
		{ "apparent\neffective", METRIC_APPARENT_EFFECTIVE_CYCLES, METRIC_WALL_NS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		set_metric(table, columns[i].heading, row,
			   row->cycle_source ? columns[i].cycles : columns[i].ns);
	table_set(table, "<per op\nin", "%s",
		  row->status == ROW_OK ? row->cycle_source ?: "ns" : "");
	set_metric(table, "parallel-\nism", row, METRIC_PARALLELISM);
	set_metric(table, "fair-\nness", row, METRIC_FAIRNESS);
}

static void set_system_costs(struct table *table, const struct result_row *row)
{
	set_metric(table, "system\nns/op", row, METRIC_SYSTEM_NS);
	set_metric(table, "task", row, METRIC_CPU_NS);
	set_metric(table, "hardirq", row, METRIC_HARDIRQ_NS);
	set_metric(table, "softirq", row, METRIC_SOFTIRQ_NS);
	set_metric(table, "helpers", row, METRIC_HELPER_NS);
}

static void set_latencies(struct table *table, const struct result_row *row)
{
	table_set_time(table, "latency\np50", OPTIONAL(row->latency, p50_ns));
	table_set_time(table, "p99", OPTIONAL(row->latency, p99_ns));
	table_set_time(table, "p99.9", OPTIONAL(row->latency, p999_ns));
	table_set_time(table, "max", OPTIONAL(row->latency, max_ns));
	table_set_time(table, "jitter", OPTIONAL(row->latency, jitter_ns));
}

static void print_table(const struct row_list *rows, const struct string_list *varying,
			void (*set_cells)(struct table *, const struct result_row *))
{
	struct table *table = table_new();

	row_list_for_each(row, rows) {
		columns_start_row(varying, table, row);
		set_cells(table, row);
	}
	table_finish(table, stdout);
}

static void print_once(struct string_index *printed, const char *prefix, const char *text)
{
	autofree char *line = xasprintf("%s: %s.", prefix ?: "Note", text);

	if (string_index_find(printed, line) >= 0)
		return;
	if (!string_index_add(printed, line))
		putchar('\n');
	text_print_line("%s", line);
}

static void print_row_problems(struct string_index *printed, const struct result_row *row,
			       bool has_deep_queue)
{
	array_for_each(problem, &row->workflow.problems) {
		bool is_general = streq(problem->code, "imprecise") ||
				  streq(problem->code, "interrupted") ||
				  streq(problem->code, "disturbed");

		print_once(printed, is_general ? "Some cells" : row->driver, problem->text);
	}
	if (row->may_fall_back && !(row_get_median(row, METRIC_INTERRUPTS_PER_OP) > 0))
		print_once(printed, row->driver,
			   "it may have run on the CPU, as it has a software fallback");
	if (row->net && streq(row->net->cpu_scope, "machine"))
		print_once(
			printed, row->driver,
			"other threads processed its packets, so CPU time is the whole machine's");
	if (row->net && row_get_condition(row, "line_rate") &&
	    isnan(row_get_median(row, METRIC_TX_CORES)))
		print_once(
			printed, row->driver,
			"its CPU time cannot be divided between the directions, so it has no tx_cores or rx_cores");
	if (!has_deep_queue && row->offload && !streq(row->operation, "ktls") && row->depth == 1 &&
	    row->sessions == 1)
		print_once(printed, row->driver,
			   "one request in flight underuses an accelerator; try --depth 16");
	if (streq(row->cycle_source, "tsc") && !is_net_row(row))
		print_once(printed, "Cycles",
			   "from the TSC, whose rate does not follow the core's");
	if (streq(row->cycle_source, "nominal"))
		print_once(printed, "Cycles", "time multiplied by the nominal frequency");
}

void print_problems(const struct row_list *rows)
{
	auto_string_index printed = {};
	bool has_deep_queue = false;

	row_list_for_each(row, rows)
		has_deep_queue |= row->offload && row->depth > 1;
	row_list_for_each(row, rows)
		print_row_problems(&printed, row, has_deep_queue);
}

static void print_tables(const struct row_list *rows, bool is_detailed)
{
	static void (*const details[])(struct table *, const struct result_row *) = {
		set_paper_metrics, set_system_costs, set_latencies
	};
	auto_string_list varying = columns_find_varying(rows);

	if (rows->count)
		columns_print_constant(&varying, rows->items[0]);
	if (is_detailed || !(have_line_rates(rows) || print_simd_tables(rows)))
		print_table(rows, &varying, set_costs);
	print_direction_table(rows, &varying);
	for (size_t i = 0; is_detailed && i < ARRAY_SIZE(details); i++) {
		putchar('\n');
		print_table(rows, &varying, details[i]);
	}
	print_trace_tables(rows, &varying);
	print_volume_medians(rows);
	print_problems(rows);
}

void print_summary(const struct result *result)
{
	print_tables(&result->rows, false);
}

void print_detailed_summary(const struct result *result)
{
	print_tables(&result->rows, true);
}
