// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/model.h"

#include "stats/cost.h"

static const struct tls_series *get_handshake_series(const struct tls_measurements *measurements,
						     const struct tls_suite *suite)
{
	return tls_find_series(&measurements->series,
			       &(struct tls_task){ TLS_HANDSHAKE_TASK, *suite });
}

double tls_compute_records_cost(const struct tls_record_fit *fit, double bytes, double record_bytes)
{
	return ceil(bytes / record_bytes) * fit->fixed_cost + bytes * fit->cost_per_byte;
}

double tls_compute_break_even(const struct tls_record_fit *fit, double cost, double record_bytes)
{
	double record_cost = tls_compute_records_cost(fit, record_bytes, record_bytes);
	double full_record_count = ceil(cost / record_cost) - 1;
	double remainder = cost - full_record_count * record_cost - fit->fixed_cost;
	double last_bytes = remainder > 0 ? ceil(remainder / fit->cost_per_byte) : 1;

	return full_record_count * record_bytes + fmin(last_bytes, record_bytes);
}

/* Uses the cheapest cipher whose key is long enough for @level. Null if none has a fit. */
static struct tls_transfer *compute_transfer(const struct tls_plan *plan,
					     const struct tls_level *level, double handshake_cost,
					     const struct tls_record_fit_list *fits,
					     enum tls_direction direction)
{
	double record_bytes = (double)plan->record_bytes, min_cost = INFINITY;
	const struct tls_record_fit *best = nullptr;
	struct tls_transfer *transfer;

	array_for_each(fit, fits) {
		double cost =
			tls_compute_records_cost(fit, (double)plan->connection_bytes, record_bytes);
		bool key_fits = plan->ciphers_explicit ? fit->key_bits >= level->cipher_bits :
							 fit->key_bits == level->cipher_bits;

		if (streq(fit->operation, tls_direction_names[direction]) && key_fits &&
		    cost < min_cost) {
			min_cost = cost;
			best = fit;
		}
	}
	if (!best)
		return nullptr;
	transfer = xcalloc(1, sizeof(*transfer));
	*transfer = (struct tls_transfer){
		.cipher = xstrdup(best->cipher),
		.break_even_bytes = tls_compute_break_even(best, handshake_cost, record_bytes),
		.records_cost = min_cost,
		.total_cost = handshake_cost + min_cost,
		.handshake_share = handshake_cost / (handshake_cost + min_cost),
	};
	return transfer;
}

static void add_connection(const struct tls_plan *plan, const struct tls_level *level,
			   const struct tls_summary *summary, struct result_row *row)
{
	double cost = row_get_median(row, summary->cost_metric);
	const struct tls_connection_costs connection = {
		compute_transfer(plan, level, cost, &summary->records, TLS_ENCRYPT),
		compute_transfer(plan, level, cost, &summary->records, TLS_DECRYPT),
	};

	if (!connection.send && !connection.receive)
		return;
	row->tls.connection = xcalloc(1, sizeof(connection));
	*row->tls.connection = connection;
}

/* A row has metrics only if its handshake and each of its parts were measured. */
static void set_status(const struct tls_series_list *list, const struct tls_suite *suite,
		       struct result_row *row)
{
	struct tls_term terms[1 + TLS_MAX_TERMS] = { { .task = { TLS_HANDSHAKE_TASK, *suite } } };
	size_t term_count = 1 + tls_get_terms(suite, TLS_CLIENT, terms + 1);

	for (size_t i = 0; i < term_count && row->status == ROW_OK; i++) {
		const struct tls_series *series = tls_find_series(list, &terms[i].task);

		if (*series->last_sample.error) {
			row->status = ROW_ERROR;
			row->error = xstrdup(series->last_sample.error);
		} else if (!series->sample_count) {
			row->status = ROW_INTERRUPTED;
			row->error = xstrdup("the run ended before this handshake was measured");
		}
	}
}

static void add_parts(const struct tls_series_list *list, const struct tls_suite *suite,
		      enum tls_role role, enum tls_quantity quantity, struct result_row *row)
{
	enum metric metric = tls_quantity_metrics[quantity];
	double total = row_get_median(row, metric), costs[TLS_PARTS] = {}, sum = 0;
	struct tls_term terms[TLS_MAX_TERMS];
	size_t term_count = tls_get_terms(suite, role, terms);

	for (const struct tls_term *term = terms; term < terms + term_count; term++) {
		const struct tls_series *series = tls_find_series(list, &term->task);
		double cost = tls_series_estimate(series, term->side, quantity).median;

		costs[term->part] += cost;
		sum += cost;
	}
	if (!tls_measures_overhead(suite) && total > sum) {
		costs[TLS_OVERHEAD] = total - sum;
		sum = total;
	}
	if (isfinite(sum + total))
		array_append(
			&row->tls.parts,
			(struct tls_metric_parts){ metric,
						   { costs[TLS_OVERHEAD], costs[TLS_AUTHENTICATION],
						     costs[TLS_SECRECY], costs[TLS_ADDITIONAL], sum,
						     (total - sum) / total } });
}

static void add_metrics(const struct tls_measurements *measurements, const struct tls_suite *suite,
			enum tls_role role, struct result_row *row)
{
	const struct tls_series *series = get_handshake_series(measurements, suite);
	const struct tls_meter_ops *meter = tls_get_meter(measurements->plan);

	/* Every row has cpu_ns, which is null with callgrind. */
	row_set_estimate(row, METRIC_CPU_NS, (struct estimate){ NAN, NAN, NAN });
	for (enum tls_quantity i = meter->first_quantity; i <= meter->last_quantity; i++)
		row_set_estimate(row, tls_quantity_metrics[i],
				 tls_series_estimate(series, role, i));
	add_parts(&measurements->series, suite, role, meter->first_quantity, row);
	if (measurements->plan->meter != TLS_TIME_METER)
		return;
	add_parts(&measurements->series, suite, role, TLS_CYCLES, row);
	string_assign(&row->cycle_source, measurements->clocks.cycle_source);
	for (size_t i = 0; i < series->sample_count; i++) {
		row_add_sample(row, METRIC_CPU_NS, series->values[role][TLS_CPU_NS].items[i]);
		row_add_sample(row, METRIC_WALL_NS, series->values[role][TLS_WALL_NS].items[i]);
	}
}

/* The handshake has been checked against @suite. */
static void describe_handshake(const struct tls_suite *suite, const struct tls_sample *sample,
			       struct row_tls *tls)
{
	const struct tls_key_exchange *exchange = suite->exchange;
	unsigned int services = tls_get_services(exchange);
	struct tls_negotiated *negotiated = tls->negotiated = value_new(&tls_negotiated_type);

	tls->services = xcalloc(1, sizeof(*tls->services));
	*tls->services = (struct tls_services){ services & TLS_FORWARD_SECRECY,
						services & TLS_CERTIFICATE, services & TLS_PSK };
	negotiated->version = xasprintf("TLSv%s", tls_version_names[suite->version]);
	negotiated->suite = xstrdup(sample->suite_name);
	if (exchange->agreement) {
		negotiated->group = xstrdup(tls_get_group(suite)->name);
		negotiated->group_bits = tls_get_group(suite)->bits;
	}
	if (exchange->key) {
		negotiated->key = xstrdup(tls_key_names[exchange->key]);
		negotiated->key_bits = tls_get_key_bits(suite->level, exchange->key);
		negotiated->issuer =
			xasprintf("%s-%u", tls_key_names[exchange->issuer],
				  tls_get_key_bits(&tls_issuer_level, exchange->issuer));
	}
}

/* Returns a copy of the name of the group that --group selected for @suite, or null. */
static char *copy_group_name(const struct tls_suite *suite)
{
	return suite->group ? xstrdup(suite->group->name) : nullptr;
}

static void add_row(const struct tls_measurements *measurements, const struct tls_suite *suite,
		    enum tls_role role, struct result *result)
{
	const struct tls_sample *sample = &get_handshake_series(measurements, suite)->last_sample;
	const struct tls_plan *plan = measurements->plan;
	struct result_row *row = result_add_row(result);

	row->tls.key_exchange = xstrdup(suite->exchange->name);
	row->tls.level = xstrdup(suite->level->name);
	row->tls.role = xstrdup(tls_role_names[role]);
	string_map_set(&row->conditions, "tls", tls_version_names[suite->version]);
	string_map_set(&row->conditions, "group", suite->group ? suite->group->name : nullptr);
	string_map_set(&row->conditions, "meter", tls_meter_names[plan->meter]);
	if (plan->meter == TLS_CALLGRIND_METER)
		string_map_setf(&row->conditions, "weights", "%.10g,%.10g,%.10g,%.10g",
				plan->weights[0], plan->weights[1], plan->weights[2],
				plan->weights[3]);
	set_status(&measurements->series, suite, row);
	if (row->status != ROW_OK)
		return;
	describe_handshake(suite, sample, &row->tls);
	row->tls.sent_bytes = sample->sent_bytes[role];
	add_metrics(measurements, suite, role, row);
	add_connection(plan, suite->level, result->tls, row);
}

/* The operation "total" is the sum of the two sides before @side. */
static double get_operation_cost(const struct tls_series *series, const char *name,
				 unsigned int side, enum tls_quantity quantity)
{
	if (!streq(name, "total"))
		return tls_series_estimate(series, side, quantity).median;
	return tls_series_estimate(series, side - 2, quantity).median +
	       tls_series_estimate(series, side - 1, quantity).median;
}

/* Adds the cost of each side of a signature or key agreement. */
static void add_operations(const struct tls_series *series, enum tls_quantity quantity,
			   struct tls_summary *summary)
{
	static const char *const signature_names[] = { "verify", "sign", "total" };
	static const char *const dh_names[] = { "generate", "derive", "total" };
	static const char *const kem_names[] = { "generate", "decapsulate", "encapsulate" };
	const struct tls_suite *suite = &series->task.suite;
	const struct tls_group *group = tls_get_group(suite);
	bool is_signature = series->task.kind == TLS_SIGNATURE_TASK;
	const char *const *names = group->family == TLS_KEM ? kem_names : dh_names;
	const char *algorithm = tls_group_family_names[group->family];
	unsigned int bits = group->bits;

	if (is_signature) {
		names = signature_names;
		algorithm = suite->exchange->key == TLS_RSA_KEY ? "RSA" : "ECDSA";
		bits = tls_get_key_bits(suite->level, suite->exchange->key);
	}
	for (size_t side = 0; side < TLS_MAX_OPERATIONS && series->sample_count; side++) {
		*array_add(&summary->operations) = (struct tls_operation_cost){
			.tls = xstrdup(tls_version_names[suite->version]),
			.level = xstrdup(suite->level->name),
			.algorithm = xstrdup(algorithm),
			.group = is_signature ? nullptr : copy_group_name(suite),
			.bits = bits,
			.operation = xstrdup(names[side]),
			.cost = get_operation_cost(series, names[side], side, quantity),
			.bare_cost =
				get_operation_cost(series, names[side], TLS_BARE_SIDE(side), quantity) ?:
					NAN,
		};
	}
}

struct candidate {
	const struct tls_suite *suite;
	struct estimate cost;
};

static int compare_costs(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(a->cost.median, b->cost.median);
}

static void add_cheapest(const struct tls_measurements *measurements, unsigned int needs,
			 const struct tls_level *level, enum tls_role role,
			 struct tls_summary *summary)
{
	struct candidate ranking[TLS_MAX_SUITES];
	struct tls_cheapest_suite *cheapest;
	uint32_t count = 0;

	tls_for_each_suite(suite, measurements->plan) {
		struct estimate cost =
			tls_series_estimate(get_handshake_series(measurements, suite), role,
					    tls_get_cost_quantity(measurements->plan));

		/* callgrind's counts are exact. */
		if (measurements->plan->meter == TLS_CALLGRIND_METER)
			cost.low = cost.high = cost.median;
		if (suite->level == level && tls_provides_services(suite->exchange, needs) &&
		    isfinite(cost.median))
			ranking[count++] = (struct candidate){ suite, cost };
	}
	if (!count)
		return;
	qsort(ranking, count, sizeof(*ranking), compare_costs);
	cheapest = array_add(&summary->cheapest);
	*cheapest = (struct tls_cheapest_suite){
		.level = xstrdup(level->name),
		.role = xstrdup(tls_role_names[role]),
		.key_exchange = xstrdup(ranking[0].suite->exchange->name),
		.tls = xstrdup(tls_version_names[ranking[0].suite->version]),
		.group = copy_group_name(ranking[0].suite),
		.cost = ranking[0].cost.median,
		.candidates = count,
	};
	for (int bit = 0; tls_service_names[bit]; bit++) {
		if (needs >> bit & 1)
			string_list_add(&cheapest->needs, tls_service_names[bit]);
	}
	for (size_t i = 1; i < count; i++) {
		const struct tls_suite *suite = ranking[i].suite;

		if (!cost_compare(ranking[i].cost, ranking[0].cost))
			string_list_addf(&cheapest->tied, "%s (%s%s)", suite->exchange->name,
					 suite->group ? "" : "TLS ",
					 suite->group ? suite->group->name :
							tls_version_names[suite->version]);
	}
}

static char *format_caveat(const struct tls_measurements *measurements)
{
	const double *weights = measurements->plan->weights;

	if (measurements->plan->meter == TLS_CALLGRIND_METER)
		return xasprintf("Costs are callgrind's estimate, %g Ir + %g Bm + %g L1m + %g L2m: "
				 "a simulation, not measured cycles or time.",
				 weights[0], weights[1], weights[2], weights[3]);
	/* OpenSSL calls getpid() per random number, and time() for sessions and certificates. */
	if (measurements->clocks.coarse_cpu_clock)
		return xasprintf(
			"Costs are wall time, which other work inflates: this kernel's CPU "
			"clock is too coarse.%s",
			measurements->plan->library == TLS_OPENSSL &&
					streq(environment_get_platform(), "uml") ?
				" UML's slow system calls can more than double a handshake." :
				"");
	return nullptr;
}

void tls_compute_result(const struct tls_measurements *measurements, struct result *result)
{
	const struct tls_plan *plan = measurements->plan;
	/* Without --need, every combination of forward secrecy and a certificate is ranked. */
	unsigned int last_needs = plan->needs ?: TLS_FORWARD_SECRECY | TLS_CERTIFICATE;
	struct tls_summary *summary = result->tls;

	summary->meter = xstrdup(tls_meter_names[plan->meter]);
	summary->cost_metric = tls_quantity_metrics[tls_get_cost_quantity(plan)];
	summary->caveat = format_caveat(measurements);
	summary->connection_bytes = plan->connection_bytes;
	summary->record_bytes = plan->record_bytes;
	tls_for_each_suite(suite, plan) {
		for (enum tls_role role = 0; role < TLS_ROLES; role++)
			add_row(measurements, suite, role, result);
	}
	array_for_each(series, &measurements->series) {
		if (series->task.kind == TLS_SIGNATURE_TASK ||
		    series->task.kind == TLS_AGREEMENT_TASK)
			add_operations(series, tls_get_cost_quantity(plan), summary);
	}
	for (unsigned int needs = plan->needs; needs <= last_needs; needs++) {
		/* Every handshake of OpenSSL has forward secrecy. */
		if (!plan->needs && plan->library == TLS_OPENSSL && !(needs & TLS_FORWARD_SECRECY))
			continue;
		for (size_t level = 0; level < TLS_LEVELS; level++) {
			for (enum tls_role role = 0; role < TLS_ROLES; role++)
				add_cheapest(measurements, needs, &tls_levels[level], role,
					     summary);
		}
	}
}
