// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/records.h"

#include <errno.h>

#include "config/jobs.h"
#include "measure/implementation.h"
#include "measure/sweep.h"
#include "stats/fit.h"
#include "util/parse.h"

/* A fit averages several cells, so each can be less precise than the default of "macctl run". */
#define CELL_PRECISION "2"
#define CELL_BUDGET "300ms"
/* A fit is valid up to this factor beyond the measured sizes. */
#define MAX_EXTRAPOLATION 4

#define auto_fit [[gnu::cleanup(free_fit)]] struct tls_record_fit

static void free_fit(struct tls_record_fit *fit)
{
	value_free(&tls_record_fit_type, fit);
}

static struct tls_record_fit create_fit(const struct tls_cipher *cipher,
					enum tls_direction direction, const char *source)
{
	return (struct tls_record_fit){ xstrdup(cipher->name),
					xstrdup(tls_direction_names[direction]), xstrdup(source),
					cipher->bits };
}

static int check_size_range(const struct tls_plan *plan, struct tls_record_fit *fit)
{
	double min_bytes = INFINITY, max_bytes = 0, record_bytes = (double)plan->record_bytes;

	array_for_each(bytes, &fit->size_bytes) {
		min_bytes = fmin(min_bytes, *bytes);
		max_bytes = fmax(max_bytes, *bytes);
	}
	fit->sizes =
		xasprintf("%s to %s", format_bytes(min_bytes).text, format_bytes(max_bytes).text);
	/* Below the smallest standard size, the fixed cost dominates. */
	if (record_bytes <= MAX_EXTRAPOLATION * max_bytes &&
	    min_bytes <= MAX_EXTRAPOLATION * fmax(record_bytes, (double)tls_record_sizes[0]))
		return 0;
	return error_set(-EINVAL,
			 "sizes of %s cannot be extrapolated to records of %s; "
			 "measure that size, or change --record-size",
			 fit->sizes, format_bytes(record_bytes).text);
}

/* Computes the coefficients from the points of @fit. */
static int solve_fit(const struct tls_plan *plan, struct tls_record_fit *fit)
{
	struct cost_fit line;

	if (fit_costs(fit->size_bytes.items, fit->cost.items, fit->cost.count, &line) ||
	    check_size_range(plan, fit))
		return error_context(-EINVAL, "%s, %s", fit->cipher, fit->operation);
	fit->fixed_cost = line.fixed;
	fit->cost_per_byte = line.per_byte;
	fit->worst_error = line.worst_error;
	return 0;
}

/* Whether @row is one session of @fit's cipher and direction, with the driver that kTLS gets. */
static bool row_matches_fit(const struct result_row *row, const struct tls_cipher *cipher,
			    const struct tls_record_fit *fit)
{
	return streq(row->algorithm, cipher->kernel_name) &&
	       streq(row->operation, fit->operation) && row->key_bytes * 8 == cipher->bits &&
	       row->sessions == 1 && row->size_bytes > 0 && !row_get_condition(row, "size") &&
	       (!row->default_driver || streq(row->driver, row->default_driver));
}

/* The depth and conditions of @row, as text. */
static char *format_conditions(const struct result_row *row)
{
	return row_format_identity(&(struct result_row){ .size_bytes = NAN,
							 .depth = row->depth,
							 .conditions = row->conditions },
				   nullptr, nullptr);
}

/* Describes what may distinguish a file's rows from ones measured on this machine. */
static char *format_origin(const char *path, const struct environment *environment,
			   const char *conditions)
{
	autofree char *debug_options = string_list_join(&environment->debug_options, " ");

	return xasprintf("%s (Linux %s, %s, platform %s%s%s%s%s)", path,
			 environment->kernel ?: "unknown", environment->cpu ?: "unknown CPU",
			 environment->platform ?: "unknown",
			 *debug_options ? ", inflated by the debug options " : "", debug_options,
			 *conditions ? "; " : "", conditions);
}

static int add_row_point(struct tls_record_fit *fit, const struct result_row *row)
{
	enum metric metric = row_get_cpu_metric(row);

	if (isnan(row_get_median(row, metric)))
		return error_set(-EINVAL, "%s has no %s at %s", fit->cipher,
				 metric_defs[metric].name, format_bytes(row->size_bytes).text);
	array_append(&fit->size_bytes, row->size_bytes);
	array_append(&fit->cost, row_get_median(row, metric));
	if (row->offload)
		string_list_add_unique(&fit->notes,
				       "it offloads, so its cost is the whole system's CPU time");
	if (streq(row->implementation, IMPLEMENTATION_PORTABLE))
		string_list_add_unique(
			&fit->notes,
			"the kernel runs portable code; an accelerated driver would raise the break-even");
	array_for_each(problem, &row->workflow.problems) {
		if (problem->text)
			string_list_add_unique(&fit->notes, problem->text);
	}
	return 0;
}

/* The source of a fit's points: one of the two is null. */
struct point_source {
	const struct result *result;
	const struct tls_series_list *series_list;
};

static int add_row_points(const struct tls_plan *plan, const struct result *result,
			  const struct tls_cipher *cipher, struct tls_record_fit *fit)
{
	autofree char *first_conditions = nullptr;

	row_list_for_each(row, &result->rows) {
		autofree char *conditions = nullptr;

		if (!row_matches_fit(row, cipher, fit))
			continue;
		if (row_has_driver_fault(row))
			return error_set(-EINVAL, "%s: %s failed (%s)", cipher->name,
					 row->driver ?: "its driver",
					 row_status_names[row->status]);
		if (row->status != ROW_OK)
			continue;
		conditions = format_conditions(row);
		if (!first_conditions) {
			first_conditions = xstrdup(conditions);
			string_assign(&fit->driver, row->driver);
		}
		if (!streq(conditions, first_conditions) ||
		    !streq(row->driver ?: "", fit->driver ?: ""))
			return error_set(-EINVAL, "the rows of %s differ in more than their size",
					 cipher->name);
		if (add_row_point(fit, row))
			return -EINVAL;
	}
	if (first_conditions && plan->records == TLS_FILE_RECORDS)
		fit->origin =
			format_origin(plan->records_option, &result->environment, first_conditions);
	return 0;
}

static int add_series_points(const struct tls_plan *plan, const struct tls_series_list *list,
			     const struct tls_cipher *cipher, enum tls_direction direction,
			     struct tls_record_fit *fit)
{
	for (size_t i = 0; i < TLS_RECORD_SIZES; i++) {
		const struct tls_series *series = tls_find_series(
			list, &(struct tls_task){ TLS_RECORD_TASK, .cipher = cipher,
						  .size_bytes = tls_record_sizes[i] });

		if (*series->last_sample.error)
			return error_set(-EIO, "%s", series->last_sample.error);
		array_append(&fit->size_bytes, (double)tls_record_sizes[i]);
		array_append(
			&fit->cost,
			tls_series_estimate(series, direction, tls_get_cost_quantity(plan)).median);
	}
	return 0;
}

/* A cipher that fails in one direction gets a fit in neither. */
static int fit_cipher(const struct tls_plan *plan, struct point_source source,
		      const struct tls_cipher *cipher, struct tls_record_fit_list *fits)
{
	const char *name = tls_record_source_names[plan->records] ?: "file";
	auto_fit encrypt = create_fit(cipher, TLS_ENCRYPT, name);
	auto_fit decrypt = create_fit(cipher, TLS_DECRYPT, name);
	struct tls_record_fit *pair[] = { &encrypt, &decrypt };

	for (enum tls_direction i = 0; i < TLS_DIRECTIONS; i++) {
		int err = source.result ?
				  add_row_points(plan, source.result, cipher, pair[i]) :
				  add_series_points(plan, source.series_list, cipher, i, pair[i]);

		if (err || (pair[i]->cost.count && solve_fit(plan, pair[i])))
			return -EINVAL;
	}
	if (!encrypt.cost.count && !decrypt.cost.count)
		return error_set(
			-EINVAL,
			"no rows of %s with a %u-byte key, one session and its default driver",
			cipher->kernel_name, cipher->bits / 8);
	for (size_t i = 0; i < TLS_DIRECTIONS; i++) {
		if (pair[i]->cost.count)
			value_copy(&tls_record_fit_type, array_add(fits), pair[i]);
	}
	return 0;
}

static int fit_ciphers(const struct tls_plan *plan, struct point_source source,
		       struct tls_record_fit_list *fits)
{
	auto_string_list errors = {};
	autofree char *text = nullptr;

	tls_for_each_cipher(cipher, plan) {
		if (fit_cipher(plan, source, cipher, fits))
			string_list_add_unique(&errors, error_get_message());
	}
	text = string_list_join(&errors, "; ");
	return errors.count ? error_set(-EINVAL, "%s", text) : 0;
}

int tls_fit_rows(const struct tls_plan *plan, const struct result *source,
		 struct tls_record_fit_list *fits)
{
	return fit_ciphers(plan, (struct point_source){ .result = source }, fits);
}

int tls_fit_series(const struct tls_plan *plan, const struct tls_series_list *list,
		   struct tls_record_fit_list *fits)
{
	return fit_ciphers(plan, (struct point_source){ .series_list = list }, fits);
}

int tls_fit_saved_records(const struct tls_plan *plan, struct result *result)
{
	const char *path = plan->records_option, *platform = result->environment.platform;
	auto_result saved = {};

	if (result_load(&saved, path))
		return error_context(-EINVAL, "--records is not kernel, library, none or a result");
	if (platform_get_caveat(platform) != platform_get_caveat(saved.environment.platform))
		return error_set(-EINVAL,
				 "%s is from platform %s: its times are not comparable with "
				 "handshakes on %s",
				 path, saved.environment.platform ?: "unknown", platform);
	if (!streq(saved.environment.cpu, result->environment.cpu))
		log_message("the records in %s were measured on another CPU than this one", path);
	if (tls_fit_rows(plan, &saved, &result->tls->records))
		return error_context(-EINVAL, "%s", path);
	return 0;
}

static void add_kernel_job(struct job_list *jobs, const struct tls_cipher *cipher)
{
	struct string_map *job = array_add(jobs);
	autofree char *size_list = nullptr;
	auto_string_list sizes = {};

	for (size_t i = 0; i < TLS_RECORD_SIZES; i++)
		string_list_addf(&sizes, "%zu", tls_record_sizes[i]);
	size_list = string_list_join(&sizes, ",");
	string_map_set(job, "algorithm", cipher->kernel_name);
	string_map_set(job, "op", "encrypt,decrypt");
	string_map_set(job, "size", size_list);
	string_map_setf(job, "key-size", "%u", cipher->bits / 8);
	string_map_setf(job, "assoc-size", "%d", TLS_RECORD_HEADER_BYTES);
	string_map_set(job, "budget", CELL_BUDGET);
	string_map_set(job, "precision", CELL_PRECISION);
	string_map_set(job, "optional", "yes");
}

int tls_fit_kernel_records(const struct tls_plan *plan, struct result *result)
{
	auto_result measured = {};
	auto_job_list jobs = {};
	enum exit_status status;

	tls_for_each_cipher(cipher, plan)
		add_kernel_job(&jobs, cipher);
	result_init(&measured, result->environment.command);
	status = sweep_run(&jobs, &measured, nullptr);
	value_free(&environment_type, &result->environment);
	value_copy(&environment_type, &result->environment, &measured.environment);
	if (tls_fit_rows(plan, &measured, &result->tls->records))
		return error_context(-EIO, "the kernel's records");
	return status ? error_set(-EIO, "some of the kernel's records were not measured") : 0;
}
