// SPDX-License-Identifier: GPL-2.0-or-later
#include "advise/advice.h"

#include <stdio.h>

#include "advise/crossover.h"
#include "stats/cost.h"

/* Indexed by enum goal. */
static const char *const cost_units[] = { "wall ns/op", "p99 latency in ns", "total CPU ns/op" };

/* clang-format off */
static const struct type_def fit_type = STRUCT_TYPE(struct cost_fit,
	NAMED_FIELD("fixed_ns", struct cost_fit, fixed, &double_type),
	NAMED_FIELD("ns_per_byte", struct cost_fit, per_byte, &double_type),
	FIELD(struct cost_fit, worst_error));

static const struct type_def candidate_type = STRUCT_TYPE(struct candidate,
	FIELD(struct candidate, name),
	FIELD(struct candidate, algorithm),
	FIELD(struct candidate, driver),
	FIELD(struct candidate, priority),
	NAMED_FIELD("default", struct candidate, is_default, &bool_type),
	FIELD(struct candidate, tag_bits),
	FIELD(struct candidate, security_bits),
	FIELD(struct candidate, warning),
	NAMED_FIELD("excluded", struct candidate, exclusion, &string_type),
	FIELD_OF(struct candidate, fit, POINTER_TYPE(&fit_type), .flags = FIELD_NULLABLE));

static const struct type_def entry_type = STRUCT_TYPE(struct ranking_entry,
	NAMED_FIELD("choice", struct ranking_entry, name, &string_type),
	FIELD_OF(struct ranking_entry, cost, &estimate_type),
	NAMED_FIELD("relative", struct ranking_entry, relative_cost, &double_type),
	NAMED_FIELD("tied", struct ranking_entry, is_tied, &bool_type),
	NAMED_FIELD("best_software", struct ranking_entry, software_name, &string_type),
	FIELD(struct ranking_entry, relative_to_software, .flags = FIELD_OMIT_EMPTY),
	NAMED_FIELD("excluded", struct ranking_entry, exclusion, &string_type));

static const struct type_def ranking_type = STRUCT_TYPE(struct size_ranking,
	FIELD(struct size_ranking, size),
	FIELD(struct size_ranking, size_bytes),
	NAMED_FIELD("contended", struct size_ranking, is_contended, &bool_type),
	NAMED_FIELD("needed", struct size_ranking, is_required, &bool_type),
	NAMED_FIELD("recommended", struct size_ranking, recommended_name, &string_type,
		    .flags = FIELD_NULLABLE),
	FIELD_OF(struct size_ranking, entries, ARRAY_TYPE(&entry_type)));

static const struct type_def crossover_type = STRUCT_TYPE(struct crossover,
	NAMED_FIELD("choices", struct crossover, candidates, &string_list_type),
	FIELD_OF(struct crossover, size_bytes, &estimate_type),
	NAMED_FIELD("below", struct crossover, cheaper_below, &string_type, .flags = FIELD_NULLABLE),
	NAMED_FIELD("above", struct crossover, cheaper_above, &string_type, .flags = FIELD_NULLABLE),
	FIELD(struct crossover, text));

static const struct type_def scenario_type = STRUCT_TYPE(struct scenario,
	FIELD(struct scenario, name),
	FIELD(struct scenario, frequency_khz, .flags = FIELD_OMIT_EMPTY),
	FIELD_OF(struct scenario, cell, &row_identity_type),
	NAMED_FIELD("choices", struct scenario, candidates, ARRAY_TYPE(&candidate_type)),
	FIELD_OF(struct scenario, rankings, ARRAY_TYPE(&ranking_type)),
	FIELD_OF(struct scenario, crossovers, ARRAY_TYPE(&crossover_type)));

static const struct type_def priority_change_type = STRUCT_TYPE(struct priority_change,
	FIELD(struct priority_change, algorithm),
	FIELD(struct priority_change, driver),
	FIELD(struct priority_change, priority),
	FIELD(struct priority_change, default_driver),
	FIELD(struct priority_change, default_priority),
	FIELD(struct priority_change, new_priority),
	FIELD(struct priority_change, text));

static const struct type_def advice_type = STRUCT_TYPE(struct advice,
	NAMED_FIELD("by", struct advice, goal, ENUM_TYPE(goal_names)),
	NAMED_FIELD("cost", struct advice, cost_unit, &string_type),
	NAMED_FIELD("need", struct advice, options, &string_map_type),
	NAMED_FIELD("hardware_advice", struct advice, applies_to_hardware, &bool_type),
	FIELD(struct advice, caveat),
	FIELD(struct advice, findings),
	FIELD_OF(struct advice, priorities, ARRAY_TYPE(&priority_change_type)),
	FIELD_OF(struct advice, scenarios, ARRAY_TYPE(&scenario_type)));

const struct type_def advice_result_type = STRUCT_TYPE(struct advice_result,
	FIELD_OF(struct advice_result, result, &result_type, .flags = FIELD_INLINE),
	FIELD_OF(struct advice_result, advice, &advice_type));
/* clang-format on */

static int compare_entries(const void *left, const void *right)
{
	const struct ranking_entry *a = left, *b = right;

	return COMPARE(a->cost.median, b->cost.median);
}

/* Among tied candidates, prefers a default, which needs no change, and then the lower mean cost. */
static bool is_preferred(const struct candidate *candidate, const struct candidate *other)
{
	if (!other || candidate->is_default == other->is_default)
		return !other || candidate->mean_cost < other->mean_cost;
	return candidate->is_default;
}

static void rank_candidates(const struct scenario *scenario, size_t size_index)
{
	struct size_ranking *ranking = &scenario->rankings.items[size_index];

	array_for_each(candidate, &scenario->candidates) {
		const struct cost_point *point = &candidate->points[size_index];
		struct ranking_entry entry = { candidate, .cost = point->cost,
					       .relative_cost = NAN };

		if (!(point->cost.median > 0))
			continue;
		string_assign(&entry.name, candidate->name);
		string_assign(&entry.exclusion, candidate->exclusion);
		string_assign(&entry.software_name,
			      point->software ? point->software->name : nullptr);
		entry.relative_to_software =
			point->cost.median /
			candidate_get_software_cost(candidate, size_index).median;
		if (point->exceeds_budget && !entry.exclusion)
			entry.exclusion = xstrdup("over the latency budget");
		array_append(&ranking->entries, entry);
	}
	array_sort(&ranking->entries, compare_entries);
	array_for_each(entry, &ranking->entries) {
		if (!ranking->best && !entry->exclusion)
			ranking->best = entry;
	}
	if (!ranking->best)
		return;
	array_for_each(entry, &ranking->entries) {
		entry->relative_cost = entry->cost.median / ranking->best->cost.median;
		entry->is_tied =
			!entry->exclusion && !cost_compare(entry->cost, ranking->best->cost);
		if (entry->is_tied && is_preferred(entry->candidate, ranking->recommended))
			ranking->recommended = entry->candidate;
	}
}

static void fit_candidate(const struct scenario *scenario, struct candidate *candidate)
{
	auto_array struct number_list sizes = {}, costs = {};
	struct cost_fit fit;

	for (size_t i = 0; i < scenario->rankings.count; i++) {
		const struct size_ranking *ranking = &scenario->rankings.items[i];

		if (!ranking->is_mix && !ranking->is_contended &&
		    candidate->points[i].cost.median > 0) {
			array_append(&sizes, ranking->size_bytes);
			array_append(&costs, candidate->points[i].cost.median);
		}
	}
	if (!fit_costs(sizes.items, costs.items, sizes.count, &fit)) {
		candidate->fit = value_new(&fit_type);
		*candidate->fit = fit;
	}
}

/* @order is that of cost_compare() above @size_bytes, or at all sizes if that is NaN. */
static struct crossover *add_crossover(struct scenario *scenario, const char *const names[2],
				       int order, struct estimate size_bytes)
{
	struct crossover *crossover = array_add(&scenario->crossovers);

	string_list_add(&crossover->candidates, names[0]);
	string_list_add(&crossover->candidates, names[1]);
	crossover->size_bytes = size_bytes;
	if (order) {
		crossover->cheaper_above = xstrdup(names[order > 0]);
		crossover->cheaper_below = xstrdup(names[isnan(size_bytes.median) == (order > 0)]);
	}
	return crossover;
}

static void add_absent_crossover(struct scenario *scenario, const char *const names[2],
				 const struct cost_pair *pairs, size_t count)
{
	autofree char *range = xasprintf("%s to %s", format_bytes(pairs[0].size_bytes).text,
					 format_bytes(pairs[count - 1].size_bytes).text);
	size_t first_tied = count;
	bool is_equivalent = true;
	int order = 0;
	char *text;

	while (first_tied &&
	       !(order = cost_compare(pairs[first_tied - 1].a, pairs[first_tied - 1].b))) {
		first_tied--;
		is_equivalent &= cost_is_equivalent(pairs[first_tied].a, pairs[first_tied].b);
	}
	if (order && first_tied < count)
		text = xasprintf("%s overtaking %s: never in this range (%s), but %s from %s",
				 names[order < 0], names[order > 0], range,
				 is_equivalent ? "tied" : "their intervals overlap",
				 format_bytes(pairs[first_tied].size_bytes).text);
	else if (order)
		text = xasprintf("%s overtaking %s: never in this range (%s)", names[order < 0],
				 names[order > 0], range);
	else if (is_equivalent)
		text = xasprintf("%s and %s are within 3%% of each other (%s)", names[0], names[1],
				 range);
	else
		text = xasprintf("%s and %s have overlapping intervals (%s); increase --iterations",
				 names[0], names[1], range);
	add_crossover(scenario, names, order, (struct estimate){ NAN, NAN, NAN })->text = text;
}

static void add_crossovers(struct scenario *scenario, const struct candidate *a,
			   const struct candidate *b)
{
	auto_array struct ARRAY_OF(struct cost_pair) pairs = {};
	const char *const names[] = { a->name, b->name };
	struct estimate size_bytes;
	size_t index = 0;

	for (size_t i = 0; i < scenario->rankings.count; i++) {
		struct cost_pair pair = { scenario->rankings.items[i].size_bytes, a->points[i].cost,
					  b->points[i].cost };

		if (!scenario->rankings.items[i].is_mix && pair.a.median > 0 && pair.b.median > 0)
			array_append(&pairs, pair);
	}
	while (crossover_find_next(pairs.items, pairs.count, &index, &size_bytes)) {
		/* NOLINTNEXTLINE(*NullDereference): a crossover implies pairs */
		int order = cost_compare(pairs.items[index].a, pairs.items[index].b);

		add_crossover(scenario, names, order, size_bytes)->text = xasprintf(
			"%s overtakes %s at %.0f B (%.0f to %.0f B)", names[order > 0],
			names[order < 0], size_bytes.median, size_bytes.low, size_bytes.high);
	}
	if (!index && pairs.count > 1)
		add_absent_crossover(scenario, names, pairs.items, pairs.count);
}

/* If one software driver is the best at every size, its own crossovers are listed already. */
static void add_software_crossovers(struct scenario *scenario, const struct candidate *device)
{
	autofree struct cost_point *points = xcalloc(scenario->rankings.count, sizeof(*points));
	const struct candidate envelope = { "the best software", .points = points };
	const struct candidate *previous = nullptr;
	bool has_several = false;

	for (size_t i = 0; i < scenario->rankings.count; i++) {
		const struct candidate *software = device->points[i].software;

		points[i].cost = candidate_get_software_cost(device, i);
		has_several |= software && previous && software != previous;
		previous = software ?: previous;
	}
	if (has_several && !device->has_failed)
		add_crossovers(scenario, device, &envelope);
}

static bool is_ever_best(const struct scenario *scenario, const struct candidate *candidate)
{
	array_for_each(ranking, &scenario->rankings) {
		if (ranking->best && ranking->best->candidate == candidate)
			return true;
	}
	return false;
}

/* Whether a user might choose between @a and @b. @overall_best may be nullptr. */
static bool are_alternatives(const struct scenario *scenario, const struct candidate *a,
			     const struct candidate *b, const struct candidate *overall_best)
{
	if (a->has_failed || b->has_failed)
		return false;
	if ((a->is_named && b->is_named) ||
	    (is_ever_best(scenario, a) && is_ever_best(scenario, b)))
		return true;
	if (streq(a->algorithm, b->algorithm))
		return a->is_default || b->is_default || a->is_offload || b->is_offload;
	return (a->is_offload && b->is_default) || (b->is_offload && a->is_default) ||
	       (a == overall_best && b->is_default && !b->exclusion);
}

static void analyze_scenario(struct scenario *scenario)
{
	const struct candidate *overall_best = nullptr;

	for (size_t i = 0; i < scenario->rankings.count; i++)
		rank_candidates(scenario, i);
	array_for_each(a, &scenario->candidates) {
		fit_candidate(scenario, a);
		add_software_crossovers(scenario, a);
		if (!overall_best && !a->exclusion)
			overall_best = a;
		array_for_each(b, &scenario->candidates) {
			if (a < b && are_alternatives(scenario, a, b, overall_best))
				add_crossovers(scenario, a, b);
		}
	}
}

struct short_text advice_format_size(const struct size_ranking *ranking)
{
	struct short_text size = format_bytes(ranking->size_bytes);

	if (ranking->is_mix)
		snprintf(size.text, sizeof(size.text), "%s", ranking->size);
	return size;
}

static char *format_recommendation(const struct scenario *scenario,
				   const struct size_ranking *first,
				   const struct size_ranking *last)
{
	const struct candidate *candidate = first->recommended;
	autofree char *sizes = first == last ?
				       xasprintf("at %s", advice_format_size(first).text) :
				       xasprintf("from %s to %s", advice_format_size(first).text,
						 advice_format_size(last).text);

	if (!candidate)
		return xasprintf("For %s %s, no measured driver meets the requirements.",
				 scenario->name, sizes);
	return xasprintf("For %s %s, use %s with %s%s.%s%s%s", scenario->name, sizes,
			 candidate->algorithm, candidate->is_default ? "its default driver, " : "",
			 candidate->name, candidate->warning ? " Warning: " : "",
			 candidate->warning ?: "", candidate->warning ? "." : "");
}

/* Adds one sentence for each range of required sizes that has the same recommendation. */
static void add_recommendations(struct string_list *findings, const struct scenario *scenario)
{
	const struct size_ranking *first = nullptr;
	const struct size_ranking *end = scenario->rankings.items + scenario->rankings.count;

	array_for_each(ranking, &scenario->rankings) {
		const struct size_ranking *next = ranking + 1;

		if (ranking->recommended)
			ranking->recommended_name = xstrdup(ranking->recommended->name);
		if (!ranking->is_required)
			continue;
		first = first ?: ranking;
		if (next == end || !next->is_required || ranking->is_mix || next->is_mix ||
		    next->recommended != ranking->recommended) {
			array_append(findings, format_recommendation(scenario, first, ranking));
			first = nullptr;
		}
	}
}

int advice_create(struct advice_result *output, const struct requirements *requirements)
{
	struct advice *advice = &output->advice;
	int err = scenarios_create(&advice->scenarios, &output->result.rows, requirements);

	if (err)
		return err;
	advice->goal = requirements->goal;
	advice->cost_unit = xstrdup(cost_units[advice->goal]);
	string_map_update(&advice->options, &requirements->options);
	string_assign(&advice->caveat, platform_get_caveat(output->result.environment.platform));
	advice->applies_to_hardware = !advice->caveat;
	array_for_each(scenario, &advice->scenarios) {
		analyze_scenario(scenario);
		if (advice->applies_to_hardware)
			add_recommendations(&advice->findings, scenario);
	}
	if (advice->applies_to_hardware)
		priority_propose_changes(&advice->scenarios, &advice->priorities,
					 &advice->findings);
	else
		string_list_add(&advice->findings, "No hardware advice: the ranking and crossovers "
						   "are those of an emulated CPU.");
	return 0;
}

void advice_result_free(struct advice_result *output)
{
	array_for_each(scenario, &output->advice.scenarios) {
		array_for_each(candidate, &scenario->candidates)
			free(candidate->points);
	}
	value_free(&advice_result_type, output);
}
