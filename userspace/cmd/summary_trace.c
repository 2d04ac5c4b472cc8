// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables of rows that were measured with --trace. */
#include "cmd/summary_tables.h"
#include "util/parse.h"

#define MAX_NAMED_TASKS 3

static void set_share(struct table *table, const char *heading, double share)
{
	table_set_finite(table, heading, "%.3f%%", 100 * share);
}

static void set_overhead(struct table *table, const struct result_row *row)
{
	double switch_share = row_get_median(row, METRIC_SWITCH_SHARE);
	double migration_share = row_get_median(row, METRIC_MIGRATION_SHARE);
	double cold_cache_share = row_get_median(row, METRIC_COLD_CACHE_SHARE);
	double cpu_ns = row_get_median(row, METRIC_CPU_NS);

	set_share(table, "switches\nof CPU", switch_share);
	table_set_number(table, "switches\nns/op", switch_share * cpu_ns);
	set_share(table, "migrations\nof CPU", migration_share);
	table_set_number(table, "migrations\nns/op", migration_share * cpu_ns);
	set_share(table, "cold cache\nof CPU", cold_cache_share);
	table_set_number(table, "cold cache\nns/op", cold_cache_share * cpu_ns);
}

static void set_event_costs(struct table *table, const struct result_row *row)
{
	double ops_per_s = row_get_median(row, METRIC_OPS_PER_S);

	table_set_number(table, "switches\n/s",
			 ops_per_s * row_get_median(row, METRIC_SWITCHES_PER_OP));
	table_set_time(table, "each\nswitch", row_get_median(row, METRIC_SWITCH_NS));
	table_set_time(table, "its\ncold cache", row_get_median(row, METRIC_SWITCH_COLD_NS));
	table_set_number(table, "migrations\n/s",
			 ops_per_s * row_get_median(row, METRIC_MIGRATIONS_PER_OP));
	table_set_time(table, "each\nmigration", row_get_median(row, METRIC_MIGRATION_NS));
	table_set_time(table, "and its\ncold cache", row_get_median(row, METRIC_MIGRATION_COLD_NS));
}

static void set_counts(struct table *table, const struct result_row *row)
{
	const struct row_sched *sched = row->sched;

	table_set(table, "voluntary\nswitches", "%.0f", (double)sched->voluntary);
	table_set(table, "involuntary\nswitches", "%.0f", (double)sched->involuntary);
	table_set(table, "migrations", "%.0f", (double)sched->migrations);
	table_set(table, "wait\np50", "%s", format_time(sched->wait.p50_ns).text);
	table_set(table, "wait\np99", "%s", format_time(sched->wait.p99_ns).text);
	if (sched->dropped)
		table_set(table, "events\ndropped", "%.0f", (double)sched->dropped);
}

static void set_breakdown(struct table *table, const struct result_row *row)
{
	const struct row_sched *sched = row->sched;
	const struct sched_breakdown *breakdown = &sched->breakdown;
	const struct {
		const char *heading;
		double ns;
	} parts[] = {
		{ "crypto", breakdown->crypto_ns },
		{ "switching", breakdown->switching_ns },
		{ "migration", breakdown->migration_ns },
		{ "other\nsessions", breakdown->other_sessions_ns },
		{ "other\ntasks", breakdown->background_ns },
		{ "interrupts", breakdown->interrupts_ns },
		{ "asleep", breakdown->asleep_ns },
		{ "loop", breakdown->loop_ns },
		{ "unac-\ncounted", breakdown->unaccounted_ns },
	};
	autofree char *task_names = nullptr;
	auto_string_list names = {};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		table_set(table, parts[i].heading, "%.2f",
			  100 * parts[i].ns / (double)sched->wall_ns);
	for (size_t i = 0; i < sched->other_tasks.count && i < MAX_NAMED_TASKS; i++)
		string_list_add(&names, sched->other_tasks.items[i].name ?: "?");
	task_names = string_list_join(&names, ", ");
	table_set(table, "<top other\ntasks", "%s", task_names);
}

static bool has_switch_costs(const struct result_row *row)
{
	return isfinite(row_get_median(row, METRIC_SWITCHES_PER_OP));
}

static bool has_probe_results(const struct result_row *row)
{
	return row->sched;
}

static void print_table(const struct row_list *rows, const struct string_list *varying,
			const char *title, bool (*is_shown)(const struct result_row *),
			void (*set_cells)(struct table *, const struct result_row *))
{
	struct table *table = nullptr;

	row_list_for_each(row, rows) {
		if (!is_shown(row))
			continue;
		table = table ?: table_new();
		columns_start_row(varying, table, row);
		set_cells(table, row);
	}
	if (!table)
		return;
	printf("\n%s\n", title);
	table_finish(table, stdout);
}

void print_trace_tables(const struct row_list *rows, const struct string_list *varying)
{
	print_table(rows, varying, "Scheduling overhead:", has_switch_costs, set_overhead);
	print_table(rows, varying, "The cost of each event:", has_switch_costs, set_event_costs);
	print_table(rows, varying, "Scheduling, over all iterations:", has_probe_results,
		    set_counts);
	print_table(rows, varying,
		    "Where the sessions' wall time went, in percent:", has_probe_results,
		    set_breakdown);
}
