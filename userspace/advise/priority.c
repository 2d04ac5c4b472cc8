// SPDX-License-Identifier: GPL-2.0-or-later
#include "advise/priority.h"

#include <limits.h>
#include <sys/param.h>

#include "stats/cost.h"

/* A lower cost at one size, among many ties, does not justify a change. */
static constexpr double MIN_MEAN_SPEEDUP = 1.03;

/* A driver against the default driver of its algorithm, over all scenarios and required sizes. */
struct driver_comparison {
	const struct candidate *candidate, *default_candidate;
	bool is_ever_cheaper, is_ever_worse;
	double log_speedup_sum, size_count;
};
struct driver_comparison_list ARRAY_OF(struct driver_comparison);

static void accumulate_costs(struct driver_comparison *comparison, const struct scenario *scenario,
			     const struct candidate *candidate,
			     const struct candidate *default_candidate)
{
	for (size_t i = 0; i < scenario->rankings.count; i++) {
		struct cost_point point = candidate->points[i], base = default_candidate->points[i];
		/* Without a working default, a constant serves to order the other drivers. */
		double base_cost = default_candidate->has_failed ? 1 : base.cost.median;
		int order = cost_compare(point.cost, base.cost);

		if (!scenario->rankings.items[i].is_required ||
		    isnan(point.cost.median + base_cost))
			continue;
		/* NOLINTNEXTLINE(*NullDereference): an array element is not null */
		comparison->is_ever_cheaper |= order < 0;
		comparison->is_ever_worse |=
			order > 0 || (point.exceeds_budget && !base.exceeds_budget);
		comparison->log_speedup_sum += log(base_cost / point.cost.median);
		comparison->size_count++;
	}
}

static struct driver_comparison_list compare_drivers(const struct scenario_list *scenarios)
{
	struct driver_comparison_list comparisons = {};
	auto_string_index drivers = {};

	array_for_each(scenario, scenarios) {
		array_for_each(candidate, &scenario->candidates) {
			const struct candidate *base = scenario_find_default(scenario, candidate);
			struct driver_comparison *comparison;

			if (!base || candidate == base || candidate->has_failed)
				continue;
			comparison =
				string_index_get_item(&drivers, &comparisons, candidate->driver);
			if (!comparison->candidate)
				*comparison = (struct driver_comparison){ candidate, base };
			accumulate_costs(comparison, scenario, candidate, base);
		}
	}
	return comparisons;
}

static double get_mean_speedup(const struct driver_comparison *comparison)
{
	return exp(comparison->log_speedup_sum / comparison->size_count);
}

static bool can_replace_default(const struct driver_comparison *comparison)
{
	if (comparison->default_candidate->has_failed)
		return comparison->size_count;
	return comparison->is_ever_cheaper && !comparison->is_ever_worse &&
	       get_mean_speedup(comparison) > MIN_MEAN_SPEEDUP;
}

static const struct driver_comparison *
find_replacement(const struct driver_comparison_list *comparisons, const char *algorithm)
{
	const struct driver_comparison *best = nullptr;

	array_for_each(comparison, comparisons) {
		if (streq(comparison->candidate->algorithm, algorithm) &&
		    can_replace_default(comparison) &&
		    (!best || get_mean_speedup(comparison) > get_mean_speedup(best)))
			best = comparison;
	}
	return best;
}

static struct priority_change describe_change(const struct driver_comparison *comparison)
{
	const struct candidate *candidate = comparison->candidate;
	const struct candidate *base = comparison->default_candidate;
	int min_priority = base->priority + (base->priority < INT_MAX);
	bool is_sufficient = candidate->priority > base->priority;
	autofree char *reason = base->has_failed ? xstrdup("failed") :
						   xasprintf("costs %.2f times as much",
							     get_mean_speedup(comparison));
	/* The kernel prefers any existing instance of a template to instantiating a better one. */
	autofree char *action =
		is_sufficient ? xasprintf("request %s by name once: its priority, %d, is enough",
					  candidate->driver, candidate->priority) :
				xasprintf("raise the priority of %s from %d to %d",
					  candidate->driver, candidate->priority, min_priority);

	return (struct priority_change){
		.algorithm = xstrdup(base->algorithm),
		.driver = xstrdup(candidate->driver),
		.default_driver = xstrdup(base->driver),
		.text = xasprintf("The default for %s, %s, %s. To replace it, %s. "
				  "Nothing has been changed.",
				  base->algorithm, base->driver, reason, action),
		.priority = candidate->priority,
		.default_priority = base->priority,
		.new_priority = is_sufficient ? candidate->priority : min_priority,
	};
}

/* An accelerator against the best software, over all scenarios and required sizes. */
struct device_summary {
	const struct candidate *device;
	unsigned int case_count, cheaper_count, costlier_count;
	int software_priority; /* the highest of any software driver */
	/* Likewise without template instances, which are registered only on request. */
	int registered_priority;
};

static void count_device_cases(struct device_summary *summary, const struct scenario *scenario,
			       const struct candidate *device)
{
	for (size_t i = 0; i < scenario->rankings.count; i++) {
		struct estimate cost = device->points[i].cost;
		struct estimate software_cost = candidate_get_software_cost(device, i);

		if (!scenario->rankings.items[i].is_required ||
		    isnan(cost.median + software_cost.median))
			continue;
		/* NOLINTNEXTLINE(*NullDereference): an array element is not null */
		summary->case_count++;
		summary->cheaper_count += cost_compare(cost, software_cost) < 0;
		summary->costlier_count += cost_compare(cost, software_cost) > 0;
	}
	array_for_each(other, &scenario->candidates) {
		if (other->is_offload || !streq(other->algorithm, device->algorithm))
			continue;
		/* NOLINTNEXTLINE(*NullDereference): an array element is not null */
		summary->software_priority = MAX(summary->software_priority, other->priority);
		if (!strchr(other->driver, '('))
			summary->registered_priority =
				MAX(summary->registered_priority, other->priority);
	}
}

static char *describe_device(const struct device_summary *summary,
			     const struct priority_change_list *changes)
{
	const struct candidate *device = summary->device;
	int priority = device->priority;
	autofree char *action = nullptr, *alternative = nullptr;
	const char *replacement = nullptr;

	array_for_each(change, changes) {
		if (streq(change->driver, device->driver))
			priority = change->new_priority;
		if (streq(change->default_driver, device->driver))
			replacement = change->driver;
	}
	if (device->is_default && summary->costlier_count && !summary->cheaper_count)
		priority = MIN(priority,
			       (summary->registered_priority ?: summary->software_priority) - 1);
	if (replacement && priority < device->priority)
		alternative = xasprintf(", as an alternative to the change for %s", replacement);
	action = priority == device->priority ?
			 xasprintf("Keep its priority at %d", priority) :
			 xasprintf("Change its priority from %d to %d", device->priority, priority);
	return xasprintf(
		"Of %u cases of size and conditions, %s is cheaper than the best software in "
		"%u and costlier in %u. %s%s; software has up to %d.",
		summary->case_count, device->driver, summary->cheaper_count,
		summary->costlier_count, action, alternative ?: "", summary->software_priority);
}

static void add_device_findings(const struct scenario_list *scenarios,
				const struct priority_change_list *changes,
				struct string_list *findings)
{
	auto_array struct ARRAY_OF(struct device_summary) summaries = {};
	auto_string_index drivers = {};

	array_for_each(scenario, scenarios) {
		array_for_each(device, &scenario->candidates) {
			struct device_summary *summary;

			if (!device->is_offload || device->has_failed)
				continue;
			summary = string_index_get_item(&drivers, &summaries, device->driver);
			summary->device = summary->device ?: device;
			count_device_cases(summary, scenario, device);
		}
	}
	array_for_each(summary, &summaries) {
		if (summary->case_count)
			array_append(findings, describe_device(summary, changes));
	}
}

void priority_propose_changes(const struct scenario_list *scenarios,
			      struct priority_change_list *changes, struct string_list *findings)
{
	auto_array struct driver_comparison_list comparisons = compare_drivers(scenarios);

	array_for_each(comparison, &comparisons) {
		auto best = find_replacement(&comparisons, comparison->candidate->algorithm);

		if (comparison == best)
			string_list_add(findings,
					array_append(changes, describe_change(best)).text);
		else if (!best && comparison->is_ever_cheaper && comparison->is_ever_worse)
			string_list_addf(findings,
					 "%s is cheaper than the default, %s, only under some "
					 "conditions. Keep the priorities, and request it by name "
					 "where it is cheaper.",
					 comparison->candidate->driver,
					 comparison->default_candidate->driver);
	}
	add_device_findings(scenarios, changes, findings);
}
