// SPDX-License-Identifier: GPL-2.0-or-later
#include "advise/scenario.h"

#include <errno.h>

#include "result/ranking.h"

static constexpr double DEFAULT_TAG_BITS = 96; /* the shortest tag that IPsec allows */
static constexpr double DEFAULT_SECURITY_BITS = 112;

/* These conditions distinguish the candidates of a scenario. */
static const char *const variant_conditions[] = { "api", "key_size", "tag_size", "esn" };

struct scenario_input {
	const struct requirements *requirements;
	struct string_map faults; /* driver -> the status of a row that it failed */
	struct string_index names;
	struct ARRAY_OF(struct row_list) groups; /* the rows of each scenario, indexed by @names */
};

static char *format_candidate_name(const struct result_row *row)
{
	auto_string_list parts = {};

	string_list_add(&parts, row_get_driver_name(row));
	for (size_t i = 0; i < ARRAY_SIZE(variant_conditions); i++) {
		const char *value = row_get_condition(row, variant_conditions[i]);

		if (value)
			string_list_addf(&parts, "%s=%s", variant_conditions[i], value);
	}
	return string_list_join(&parts, " ");
}

static char *format_size_name(const struct result_row *row)
{
	const char *mix = row_get_condition(row, "size");

	return mix ? xstrdup(mix) : xasprintf("%.0f", row->size_bytes);
}

/* Free @cell as a row_identity_type. */
static void init_scenario_cell(struct result_row *cell, const struct result_row *row)
{
	value_copy(&row_identity_type, cell, row);
	string_assign(&cell->algorithm, nullptr);
	cell->size_bytes = NAN;
	string_map_set(&cell->conditions, "size", nullptr);
	for (size_t i = 0; i < ARRAY_SIZE(variant_conditions); i++)
		string_map_set(&cell->conditions, variant_conditions[i], nullptr);
}

/* Returns the name of the scenario of @row, or with @is_keying, of the one that sets its keys. */
static char *format_scenario_name(const struct result_row *row, bool is_keying)
{
	struct result_row cell;
	char *name;

	init_scenario_cell(&cell, row);
	if (is_keying) {
		string_assign(&cell.operation, "key");
		cell.depth = 1;
		requirements_remove_message_options(&cell.conditions);
	}
	name = row_format_identity(&cell, nullptr, nullptr);
	value_free(&row_identity_type, &cell);
	return name;
}

/* Fewer than 100 calls have no p99, so the maximum replaces it. */
static double get_tail_latency_ns(const struct result_row *row)
{
	if (!row || !row->latency)
		return NAN;
	return isnan(row->latency->p99_ns) ? row->latency->max_ns : row->latency->p99_ns;
}

static struct estimate divide_estimate(struct estimate value, double divisor)
{
	return (struct estimate){ value.median / divisor, value.low / divisor,
				  value.high / divisor };
}

/* All rows of a scenario share one @frequency_khz, so that a varying clock favors none. */
static struct estimate get_goal_cost(const struct result_row *row, enum goal goal,
				     double frequency_khz)
{
	if (!row || row->status != ROW_OK)
		return (struct estimate){ NAN, NAN, NAN };
	if (goal == GOAL_LATENCY)
		return (struct estimate){ get_tail_latency_ns(row), NAN, NAN };
	if (row_get_median(row, METRIC_CORE_CYCLES) > 0 && frequency_khz > 0)
		return divide_estimate(row_get_cost(row, METRIC_CORE_CYCLES), frequency_khz / 1e6);
	return row_get_cost(row,
			    goal == GOAL_THROUGHPUT ? METRIC_WALL_NS : row_get_cpu_metric(row));
}

static double get_median_frequency_khz(const struct row_list *rows)
{
	auto_array struct number_list frequencies = {};

	row_list_for_each(row, rows) {
		if (row->probes)
			array_append(&frequencies, row->probes->frequency_khz);
	}
	return stats_get_median(frequencies.items, frequencies.count);
}

/* Returns what keying adds to each message of @row, or NaN if that was not measured. */
static struct estimate get_keying_cost(const struct scenario_input *input,
				       const struct result_row *row, const char *candidate_name,
				       double frequency_khz)
{
	double message_count = (double)input->requirements->rekey_every;
	autofree char *scenario_name = format_scenario_name(row, true);
	ptrdiff_t index = string_index_find(&input->names, scenario_name);
	struct estimate cost = { NAN, NAN, NAN };

	if (!message_count || input->requirements->goal == GOAL_LATENCY)
		return (struct estimate){};
	if (index < 0)
		return cost;
	row_list_for_each(keying_row, &input->groups.items[index]) {
		autofree char *name = format_candidate_name(keying_row);

		if (isnan(cost.median) && streq(name, candidate_name))
			cost = get_goal_cost(keying_row, input->requirements->goal, frequency_khz);
	}
	return divide_estimate(cost, message_count);
}

static void compute_costs(struct candidate *candidate, const struct scenario *scenario,
			  const struct requirements *requirements, struct estimate keying)
{
	double budget_ns = (double)requirements->latency_budget_ns, log_sum = 0, count = 0;

	for (size_t i = 0; i < scenario->rankings.count; i++) {
		struct cost_point *point = &candidate->points[i];
		double frequency_khz =
			scenario->rankings.items[i].is_contended ? NAN : scenario->frequency_khz;
		struct estimate cost = get_goal_cost(point->row, requirements->goal, frequency_khz);

		point->cost =
			(struct estimate){ cost.median > 0 ? cost.median + keying.median : NAN,
					   cost.low + keying.low, cost.high + keying.high };
		point->exceeds_budget =
			budget_ns && !(get_tail_latency_ns(point->row) <= budget_ns);
		candidate->is_offload |= point->row && point->row->offload;
		if (scenario->rankings.items[i].is_required && point->cost.median > 0) {
			log_sum += log(point->cost.median);
			count++;
		}
	}
	candidate->mean_cost = count ? exp(log_sum / count) : INFINITY;
}

static char *find_size_warning(const struct candidate *candidate,
			       const struct requirements *requirements)
{
	if (candidate->security_bits == 0)
		return xstrdup("it has no key, so it is not a MAC");
	if (candidate->tag_bits == 0)
		return xstrdup("it does not authenticate");
	if (candidate->tag_bits < DEFAULT_TAG_BITS && !requirements->tag_bits)
		return xasprintf("its tag has only %.0f bits", candidate->tag_bits);
	if (candidate->security_bits < DEFAULT_SECURITY_BITS && !requirements->security_bits)
		return xasprintf("its key has only %.0f bits", candidate->security_bits);
	return nullptr;
}

static char *find_exclusion(const struct candidate *candidate,
			    const struct requirements *requirements, const char *fault)
{
	if (fault)
		return xasprintf("it failed (%s)", fault);
	if (!profile_supports_algorithm(requirements->protocol, candidate->algorithm))
		return xasprintf("%s cannot use it", requirements->protocol->name);
	if (candidate->tag_bits < (double)requirements->tag_bits)
		return xasprintf("its tag has %.0f bits", candidate->tag_bits);
	if (candidate->security_bits < (double)requirements->security_bits)
		return xasprintf("its strength is %.0f bits", candidate->security_bits);
	return nullptr;
}

/* Completes a candidate that has its name and rows. */
static void evaluate_candidate(struct candidate *candidate, const struct scenario *scenario,
			       const struct scenario_input *input)
{
	const struct requirements *requirements = input->requirements;
	const struct result_row *row = nullptr;
	struct estimate keying;
	const char *fault;

	for (size_t i = 0; i < scenario->rankings.count && (!row || row->status != ROW_OK); i++)
		row = candidate->points[i].row ?: row;
	/* NOLINTNEXTLINE(*NullDereference): a candidate has at least one row */
	candidate->algorithm = xstrdup(row->algorithm);
	candidate->driver = xstrdup(row_get_driver_name(row));
	candidate->variant = candidate->name + strlen(candidate->driver);
	candidate->priority = row->priority;
	candidate->is_default = streq(candidate->driver, row->default_driver);
	candidate->is_named = string_list_contains(&requirements->algorithms, candidate->driver);
	fault = string_map_get(&input->faults, candidate->driver);
	candidate->has_failed = fault;
	candidate->tag_bits =
		profile_get_tag_bits(requirements->protocol, row->algorithm, 8.0 * row->tag_bytes);
	candidate->security_bits = security_get_bits(row->algorithm, 8.0 * row->key_bytes);
	candidate->warning = security_find_weakness(row->algorithm);
	if (!candidate->warning && row->status == ROW_OK)
		candidate->warning = find_size_warning(candidate, requirements);
	candidate->exclusion = find_exclusion(candidate, requirements, fault);
	keying = get_keying_cost(input, row, candidate->name, scenario->frequency_khz);
	if (isnan(keying.median) && !candidate->exclusion)
		candidate->exclusion = xstrdup("its keying was not measured (--op key)");
	compute_costs(candidate, scenario, requirements, keying);
}

/* Weak candidates stay eligible with --allow-weak, or if only weak algorithms were named. */
static void exclude_weak_candidates(struct scenario *scenario,
				    const struct requirements *requirements)
{
	bool only_weak_named = requirements->algorithms.count;

	array_for_each(candidate, &scenario->candidates)
		only_weak_named &= candidate->warning != nullptr;
	if (only_weak_named || requirements->allow_weak)
		return;
	array_for_each(candidate, &scenario->candidates) {
		if (!candidate->exclusion)
			string_assign(&candidate->exclusion, candidate->warning);
	}
}

static bool can_replace(const struct candidate *a, const struct candidate *b)
{
	return streq(a->algorithm, b->algorithm) && streq(a->variant, b->variant);
}

struct estimate candidate_get_software_cost(const struct candidate *candidate, size_t index)
{
	const struct candidate *software = candidate->points[index].software;

	return software ? software->points[index].cost : (struct estimate){ NAN, NAN, NAN };
}

static void find_best_software(const struct scenario *scenario, struct candidate *device)
{
	array_for_each(other, &scenario->candidates) {
		if (other->is_offload || other->has_failed || !can_replace(other, device))
			continue;
		for (size_t i = 0; i < scenario->rankings.count; i++) {
			double cost = other->points[i].cost.median;

			if (cost > 0 && !(candidate_get_software_cost(device, i).median <= cost))
				device->points[i].software = other;
		}
	}
}

static int compare_row_sizes(const void *left, const void *right)
{
	const struct result_row *a = *(struct result_row *const *)left;
	const struct result_row *b = *(struct result_row *const *)right;

	return COMPARE(a->size_bytes, b->size_bytes);
}

static int compare_mean_costs(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(a->mean_cost, b->mean_cost) ?: strcmp(a->name, b->name);
}

static void init_scenario(struct scenario *scenario, struct row_list *rows,
			  const struct scenario_input *input)
{
	const struct string_list *required_sizes = &input->requirements->sizes;
	auto_string_index size_names = {}, candidate_names = {};

	scenario->name = format_scenario_name(rows->items[0], false);
	init_scenario_cell(&scenario->cell, rows->items[0]);
	scenario->frequency_khz =
		input->requirements->goal == GOAL_LATENCY ? NAN : get_median_frequency_khz(rows);
	array_sort(rows, compare_row_sizes);
	row_list_for_each(row, rows) {
		autofree char *size = format_size_name(row);
		bool is_required =
			!required_sizes->count || string_list_contains(required_sizes, size);

		if (string_index_add(&size_names, size) == scenario->rankings.count)
			array_append(&scenario->rankings,
				     (struct size_ranking){ xstrdup(size), row->size_bytes,
							    row_get_condition(row, "size"),
							    is_required });
	}
	row_list_for_each(row, rows) {
		autofree char *size = format_size_name(row), *name = format_candidate_name(row);
		struct candidate *candidate =
			string_index_get_item(&candidate_names, &scenario->candidates, name);
		size_t size_index = string_index_find(&size_names, size);
		struct cost_point *point;

		if (!candidate->name) {
			candidate->name = xstrdup(name);
			candidate->points = xcalloc(size_names.count, sizeof(*point));
		}
		if (scenario->frequency_khz > 0 && row->probes &&
		    isnan(row_get_median(row, METRIC_CORE_CYCLES)))
			scenario->rankings.items[size_index].is_contended = true;
		point = &candidate->points[size_index];
		if (!point->row || point->row->status != ROW_OK)
			point->row = row;
	}
	array_for_each(candidate, &scenario->candidates)
		evaluate_candidate(candidate, scenario, input);
	exclude_weak_candidates(scenario, input->requirements);
	array_sort(&scenario->candidates, compare_mean_costs);
	array_for_each(candidate, &scenario->candidates) {
		if (candidate->is_offload)
			find_best_software(scenario, candidate);
	}
}

static void group_row(struct scenario_input *input, struct result_row *row)
{
	autofree char *name = format_scenario_name(row, false);
	struct row_list *group = string_index_get_item(&input->names, &input->groups, name);

	array_append(group, row);
	if (row_has_driver_fault(row))
		string_map_set(&input->faults, row_get_driver_name(row),
			       row_status_names[row->status]);
}

static int check_sizes(const struct scenario_list *scenarios, const struct string_list *sizes)
{
	string_list_for_each(size, sizes) {
		bool is_measured = false;

		array_for_each(scenario, scenarios) {
			array_for_each(ranking, &scenario->rankings)
				is_measured |= streq(ranking->size, size);
		}
		if (!is_measured)
			return error_set(-EINVAL, "no row has the size %s", size);
	}
	return scenarios->count ? 0 :
				  error_set(-EINVAL, "no row measures an algorithm on messages");
}

int scenarios_create(struct scenario_list *scenarios, const struct row_list *rows,
		     const struct requirements *requirements)
{
	struct scenario_input input = { requirements };

	row_list_for_each(row, rows) {
		if (row->algorithm && row->size_bytes >= 0)
			group_row(&input, row);
	}
	array_for_each(group, &input.groups) {
		if (!requirements->rekey_every || !streq(group->items[0]->operation, "key"))
			init_scenario(array_add(scenarios), group, &input);
	}
	array_for_each(group, &input.groups)
		array_free(group);
	array_free(&input.groups);
	string_index_free(&input.names);
	string_map_free(&input.faults);
	return check_sizes(scenarios, &requirements->sizes);
}

const struct candidate *scenario_find_default(const struct scenario *scenario,
					      const struct candidate *candidate)
{
	array_for_each(other, &scenario->candidates) {
		if (other->is_default && can_replace(other, candidate))
			return other;
	}
	return nullptr;
}
