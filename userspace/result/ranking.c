// SPDX-License-Identifier: GPL-2.0-or-later
#include "result/ranking.h"

#include "stats/cost.h"

struct estimate row_get_cost(const struct result_row *row, enum metric metric)
{
	struct estimate cost = row_get_estimate(row, metric);
	double probed_ns = row->probes ? row->probes->low_ns : NAN;

	/*
	 * Student's interval of a few iterations is symmetric, so it often reaches 0 and overlaps
	 * every lower cost. The errors of a cost are multiplicative: reflect the upper bound,
	 * but keep the lowest time that the probes saw within the interval.
	 */
	if (metric != METRIC_CORE_CYCLES && row->timing.iterations < STATS_MIN_SAMPLES &&
	    cost.median > 0 && cost.high > cost.median)
		cost.low = fmax(cost.low, fmin(cost.median * cost.median / cost.high, probed_ns));
	return cost;
}

/* These are part of an IPsec proposal or a TLS suite, so they do not separate groups. */
static const char *const suite_conditions[] = { "key_size", "tag_size", "esn", nullptr };

/* Like row_format_identity(), but distinguishes a driver that prepares the key in every call. */
static char *format_group_key(const struct result_row *row, const char *const *ignored)
{
	autofree char *identity = row_format_identity(row, nullptr, ignored);
	bool includes_keying = row->driver && strstr(row->driver, "_usingrawkey");

	return xasprintf("%s%s", identity, includes_keying ? " with keying" : "");
}

static struct row_ranking *create_ranking(const struct result *result, const struct result_row *row,
					  struct string_index *groups)
{
	struct row_ranking *ranking = value_new(&row_ranking_type);
	bool is_net = row_get_condition(row, "protocol");
	bool is_suite = row->proposal || (is_net && !streq(row->operation, "udp"));
	struct result_row cell = *row;
	autofree char *identity = nullptr;

	cell.algorithm = cell.tls.key_exchange = nullptr;
	identity = format_group_key(&cell, is_suite ? suite_conditions : nullptr);
	ranking->group = string_index_add(groups, identity);
	if (result->tls)
		ranking->cpu_metric = result->tls->cost_metric;
	else
		ranking->cpu_metric = is_net ? METRIC_ADDED_CPU_NS : row_get_cpu_metric(row);
	/* The wall time of a paced row depends on the rate, not on the driver. */
	ranking->metric = result->tls || is_net || row_get_condition(row, "rate") ?
				  ranking->cpu_metric :
				  METRIC_WALL_NS;
	return ranking;
}

static int compare_costs(const void *left, const void *right)
{
	const struct result_row *a = *(struct result_row *const *)left;
	const struct result_row *b = *(struct result_row *const *)right;
	double a_cost = row_get_median(a, a->ranking->metric);
	double b_cost = row_get_median(b, b->ranking->metric);

	return COMPARE(a_cost, b_cost);
}

/* The rows that have been ranked so far, for each key. */
struct rank_counter {
	const struct result_row *best;
	uint32_t count;
};

/* Call this in ascending order of cost. Returns the cheapest row that has the same @key. */
static const struct result_row *assign_rank(struct row_rank *rank, const struct result_row *row,
					    const char *key, struct string_index *keys,
					    struct rank_counter *counters)
{
	struct rank_counter *counter = &counters[string_index_add(keys, key)];
	const struct result_row *best = counter->best = counter->best ?: row;
	struct estimate cost = row_get_cost(row, row->ranking->metric);
	struct estimate best_cost = row_get_cost(best, best->ranking->metric);

	*rank = (struct row_rank){ ++counter->count, cost.median / best_cost.median,
				   !cost_compare(cost, best_cost) };
	return best;
}

/* Makes @metric the metric of each group in which every row has it. */
static void prefer_metric(struct result *result, enum metric metric)
{
	autofree bool *group_lacks_metric = xcalloc(result->rows.count, sizeof(bool));

	row_list_for_each(row, &result->rows) {
		if (row->ranking && isnan(row_get_median(row, metric)))
			group_lacks_metric[row->ranking->group] = true;
	}
	row_list_for_each(row, &result->rows) {
		if (row->ranking && !group_lacks_metric[row->ranking->group])
			row->ranking->metric = metric;
	}
}

void result_rank_rows(struct result *result)
{
	autofree struct rank_counter *counters = xcalloc(2 * result->rows.count, sizeof(*counters));
	auto_string_index faulty_drivers = {}, groups = {}, keys = {};
	auto_array struct row_list ranked = {};

	row_list_for_each(row, &result->rows) {
		if (row_has_driver_fault(row) && row->driver)
			string_index_add(&faulty_drivers, row->driver);
	}
	row_list_for_each(row, &result->rows) {
		value_delete(&row_ranking_type, row->ranking);
		row->ranking =
			row->status == ROW_OK ? create_ranking(result, row, &groups) : nullptr;
	}
	prefer_metric(result, METRIC_TX_RX_CPU_NS);
	prefer_metric(result, METRIC_CORE_CYCLES);
	row_list_for_each(row, &result->rows) {
		if (row->ranking && row_get_median(row, row->ranking->metric) > 0 &&
		    !(row->driver && string_index_find(&faulty_drivers, row->driver) >= 0))
			array_append(&ranked, row);
	}
	array_sort(&ranked, compare_costs);
	row_list_for_each(row, &ranked) {
		struct row_ranking *ranking = row->ranking;
		autofree char *group = xasprintf("%u", ranking->group);
		autofree char *algorithm = format_group_key(row, nullptr);

		assign_rank(&ranking->overall, row, group, &keys, counters);
		string_assign(
			&ranking->algorithm_best,
			assign_rank(&ranking->algorithm, row, algorithm, &keys, counters)->driver);
	}
}
