// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/output.h"
#include "cmd/tls_print.h"
#include "kernel/link.h"
#include "system/frequency.h"
#include "tls/core_cycles.h"
#include "tls/model.h"
#include "tls/records.h"
#include "tls/sampling.h"
#include "util/interrupt.h"

static const struct option_group handshake_options = {
	"Handshakes",
	(const struct option_def[]){
		{ "key-exchange", "LIST", "PSK, RSA, ECDHE-RSA, ..., resumed; default all", true },
		{ "level", "LIST", "low, normal (default), high, very-high or all", true },
		{ "tls", "LIST", "1.2 (default), 1.3 or all", true },
		{ "group", "LIST",
		  "TLS 1.3: X25519, X25519MLKEM768, secp256r1, ...; default the level's", true },
		{ "library", "NAME", "openssl (default with --tls 1.3) or mbedtls" },
		{ "need", "LIST", "name the cheapest with these: forward-secrecy, certificate, psk",
		  true },
		{},
	},
};

static const struct option_group meter_options = {
	"Meter",
	(const struct option_def[]){
		{ "meter", "NAME", "time (default), or callgrind for an estimate by simulation" },
		{ "iterations", "K", "samples of each cost, with the time meter; default 10" },
		{ "weights", "IR,BM,L1M,L2M", "of callgrind's estimate; default 1,10,10,100" },
		{},
	},
};

static const struct option_group record_options = {
	"Records",
	(const struct option_def[]){
		{ "records", "SOURCE|FILE",
		  "kernel (default if usable), library, none, or a result of macctl run" },
		{ "cipher", "LIST",
		  "those of kTLS to choose from, or all; default the level's AES-GCM", true },
		{ "bytes", "SIZE", "the data that a connection carries; default 1M" },
		{ "record-size", "SIZE", "the data in each record; default 16K" },
		{},
	},
};

/* Reports an error that does not prevent the output. Returns whether there was one. */
static bool report_nonfatal_error(int err)
{
	if (err && !is_interrupted())
		error_log();
	return err;
}

/* Reports each distinct error once. Returns whether any row failed. */
static bool report_row_errors(const struct row_list *rows)
{
	auto_string_list errors = {};

	row_list_for_each(row, rows) {
		if (row->status != ROW_OK && string_list_add_unique(&errors, row->error))
			log_message("%s", row->error);
	}
	return errors.count;
}

static int measure_connections(const struct arguments *arguments, const struct tls_plan *plan,
			       const struct tls_library_ops *library,
			       struct tls_measurements *measurements)
{
	const struct tls_series *first_series = measurements->series.items;
	auto_result result = {};
	bool failed = false;
	int err;

	result_init(&result, arguments->command_line);
	result.tls = value_new(&tls_summary_type);
	result.tls->library = xstrdup(library->get_name());
	if (plan->exclusion_reason)
		log_message("some key exchanges are omitted: %s", plan->exclusion_reason);
	interrupt_catch();
	if (plan->records == TLS_FILE_RECORDS && tls_fit_saved_records(plan, &result))
		return error_report(EXIT_USAGE);
	if (plan->records == TLS_KERNEL_RECORDS) {
		failed = report_nonfatal_error(tls_fit_kernel_records(plan, &result));
		link_close();
	}
	if (plan->meter == TLS_TIME_METER)
		measurements->clocks = tls_time_meter_open(frequency_read_cpu_ghz);
	err = tls_collect_samples(plan, library, &measurements->series);
	/* Without any sample, an existing output file is not replaced. */
	if (!first_series->sample_count && !*first_series->last_sample.error)
		return is_interrupted() ? EXIT_FAILED : error_report(EXIT_CANNOT_RUN);
	if (!err && plan->records == TLS_LIBRARY_RECORDS)
		err = tls_fit_series(plan, &measurements->series, &result.tls->records);
	failed |= report_nonfatal_error(err);

	tls_compute_result(measurements, &result);
	tls_measure_core_cycles(plan, library, &result.rows);
	failed |= output_write(arguments, &result_type, &result, print_tls_result) != 0;
	failed |= report_row_errors(&result.rows);
	return failed ? EXIT_FAILED : EXIT_DONE;
}

/* Falls back to the library's ciphers if the module is unusable and --records was not given. */
static int select_record_source(struct tls_plan *plan)
{
	int err = plan->records == TLS_KERNEL_RECORDS ? link_open() : 0;

	if (!err || plan->records_option)
		return err;
	log_message("measuring the TLS library's record ciphers instead of the kernel's: %s",
		    error_get_message());
	plan->records = TLS_LIBRARY_RECORDS;
	return 0;
}

static int run_tls(const struct arguments *arguments)
{
	struct tls_plan plan;
	struct tls_measurements measurements = { &plan };
	const struct tls_library_ops *library;
	int status = EXIT_DONE;

	if (tls_plan_parse(&arguments->values, &plan))
		return error_report(EXIT_USAGE);
	library = tls_library_open(&plan);
	if (!library || select_record_source(&plan))
		return error_report(EXIT_CANNOT_RUN);
	measurements.series = tls_series_list_new(&plan);
	if (tls_callgrind_init_worker(plan.weights))
		tls_write_samples(library, &measurements.series);
	else
		status = measure_connections(arguments, &plan, library, &measurements);
	tls_series_list_free(&measurements.series);
	library->close();
	return status;
}

const struct command tls_command = {
	.name = "tls",
	.operands = "",
	.summary = "Measure what a TLS connection costs, from its handshake to its records",
	.examples = "macctl tls --tls 1.3 --group X25519,X25519MLKEM768,secp256r1\n"
		    "macctl tls\n"
		    "macctl tls --level all --json tls.json\n"
		    "macctl tls --need certificate,forward-secrecy --level high --bytes 64K\n"
		    "macctl tls --key-exchange ECDHE-RSA,ECDHE-ECDSA --meter callgrind",
	.groups = (const struct option_group *const[]){ &handshake_options, &meter_options,
							&record_options, &output_options, nullptr },
	.run = run_tls,
};
