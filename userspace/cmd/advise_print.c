// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/advise_print.h"

#include "cmd/summary.h"
#include "stats/cost.h"
#include "util/table.h"
#include "util/text.h"

static void print_candidates(const struct scenario *scenario)
{
	struct table *table = table_new();

	array_for_each(candidate, &scenario->candidates) {
		const struct cost_fit *fit = candidate->fit;

		table_add_row(table);
		table_set(table, "<driver", "%s", candidate->name);
		table_set(table, "<default", "%s", candidate->is_default ? "yes" : "");
		table_set(table, "priority", "%d", candidate->priority);
		if (fit) {
			const char *mark = fit->worst_error > MAX_FIT_ERROR ? "~" : "";

			table_set(table, "fixed ns", "%s%s", mark, format_number(fit->fixed).text);
			table_set(table, "ns/byte", "%s%s", mark,
				  format_number(fit->per_byte).text);
		}
		if (candidate->exclusion)
			table_set(table, "<note", "excluded: %s", candidate->exclusion);
		else
			table_set(table, "<note", "%s", candidate->warning ?: "");
	}
	table_finish(table, stdout);
}

/* Shows the cost of @entry relative to @best. "?" marks a tie that is due to wide intervals. */
static void set_relative_cost(struct table *table, const char *heading,
			      const struct ranking_entry *entry, const struct ranking_entry *best)
{
	if (!entry || entry == best)
		table_set(table, heading, "%s", entry ? "the same" : "");
	else if (entry->is_tied && cost_is_equivalent(entry->cost, best->cost))
		table_set(table, heading, "tied  %s", entry->name);
	else
		table_set(table, heading, "%sx%s %s", format_number(entry->relative_cost).text,
			  entry->is_tied ? "?" : "", entry->name);
}

static void add_ranking_row(struct table *table, const struct scenario *scenario, size_t index)
{
	const struct size_ranking *ranking = &scenario->rankings.items[index];
	const struct ranking_entry *best = ranking->best, *next = nullptr, *default_entry = nullptr;

	table_add_row(table);
	table_set(table, "size", "%s", advice_format_size(ranking).text);
	table_set(table, "<cheapest", "%s", best ? best->name : "(all excluded)");
	table_set_number(
		table, "core cycles",
		best && !ranking->is_contended ?
			row_get_median(best->candidate->points[index].row, METRIC_CORE_CYCLES) :
			NAN);
	table_set(table, "cost", "%s", format_number(best ? best->cost.median : NAN).text);
	if (!best)
		return;
	array_for_each(entry, &ranking->entries) {
		if (!next && entry != best && !entry->exclusion)
			next = entry;
		if (!default_entry && entry->candidate->is_default &&
		    streq(entry->candidate->algorithm, best->candidate->algorithm))
			default_entry = entry;
	}
	set_relative_cost(table, "<kernel's default", default_entry, best);
	set_relative_cost(table, "<next", next, best);
	table_set(table, "<note", "%s", ranking->is_contended ? "contended: measured times" : "");
}

static void print_device(const struct scenario *scenario, const struct candidate *device)
{
	struct table *table = table_new();

	text_print_line("%s beside the best software:", device->name);
	for (size_t i = 0; i < scenario->rankings.count; i++) {
		const struct cost_point *point = &device->points[i];
		struct estimate software_cost = candidate_get_software_cost(device, i);
		int order = cost_compare(point->cost, software_cost);

		table_add_row(table);
		table_set(table, "size", "%s",
			  advice_format_size(&scenario->rankings.items[i]).text);
		table_set(table, "device", "%s", format_number(point->cost.median).text);
		table_set(table, "software", "%s", format_number(software_cost.median).text);
		table_set_number(table, "ratio", point->cost.median / software_cost.median);
		if (!isnan(point->cost.median + software_cost.median))
			table_set(table, "<cheaper", "%s",
				  (const char *[]){ "device", "tied", "software" }[order + 1]);
		table_set(table, "<software driver", "%s",
			  point->software ? point->software->name : "");
	}
	table_finish(table, stdout);
	putchar('\n');
}

static void print_scenario(const struct scenario *scenario, const struct advice *advice)
{
	struct table *table = table_new();

	text_print_line("%s, by %s: the cost is %s%s", scenario->name, goal_names[advice->goal],
			advice->cost_unit, advice->applies_to_hardware ? "" : ", emulated");
	if (scenario->frequency_khz > 0)
		printf("Core cycles are converted to costs at %.2f GHz.\n",
		       scenario->frequency_khz / 1e6);
	for (size_t i = 0; i < scenario->rankings.count; i++)
		add_ranking_row(table, scenario, i);
	table_finish(table, stdout);
	putchar('\n');
	array_for_each(candidate, &scenario->candidates) {
		if (candidate->is_offload)
			print_device(scenario, candidate);
	}
	print_candidates(scenario);
	if (scenario->crossovers.count)
		puts("\nCrossovers:");
	array_for_each(crossover, &scenario->crossovers)
		text_print_line("  %s", crossover->text);
	putchar('\n');
}

void print_advice(const struct result *result)
{
	const struct advice *advice = &((const struct advice_result *)result)->advice;

	array_for_each(scenario, &advice->scenarios)
		print_scenario(scenario, advice);
	string_list_for_each(finding, &advice->findings)
		text_print_line("%s", finding);
	print_problems(&result->rows);
}
