// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/output.h"

#include <errno.h>

#include "cmd/commit_format.h"
#include "result/ranking.h"
#include "result/simd.h"
#include "util/parse.h"
#include "util/progress.h"
#include "util/serialize.h"
#include "util/text.h"

const struct option_group output_options = {
	"Output",
	(const struct option_def[]){
		{ "json", "FILE", "write the results as JSON; - is stdout, instead of the table",
		  .file_role = FILE_OUTPUT },
		{ "csv", "FILE", "write them as CSV, likewise", .file_role = FILE_OUTPUT },
		{},
	},
};

int output_parse_format(struct output_paths *paths, const struct arguments *arguments)
{
	const char *name = arguments_get(arguments, "format");
	int format = name ? parse_choice(name, (const char *[]){ "table", "commit", nullptr }) : 0;

	if (format < 0)
		return error_context(format, "format");
	if (name && (streq(paths->json, "-") || streq(paths->csv, "-")))
		return error_set(-EINVAL, "--format %s and the output file - both need stdout",
				 name);
	paths->is_commit_format = format;
	return 0;
}

static void print_environment(const struct environment *environment, bool is_commit_format)
{
	auto print_line = is_commit_format ? commit_print_line : text_print_line;
	const char *caveat = platform_get_caveat(environment->platform);
	autofree char *debug_options = string_list_join(&environment->debug_options, " ");

	print_line("Linux %s, %s, %u CPUs, platform %s", environment->kernel ?: "unknown",
		   environment->cpu ?: "unknown CPU", environment->cpus_online,
		   environment->platform ?: "unknown");
	if (caveat)
		print_line("%s", caveat);
	/* Only the module reports uml_simd. A CPU called "UML" is from before SIMD support. */
	if (streq(environment->platform, "uml") && !environment->uml_simd &&
	    (environment->hz || streq(environment->cpu, "UML")))
		print_line(
			"Real timings, but of portable code alone: this UML kernel has no SIMD drivers.");
	if (*debug_options)
		print_line("Debug options inflate these figures: %s.", debug_options);
	putchar('\n');
}

static int report_failure(int err)
{
	if (err)
		error_log();
	return err;
}

int output_write_to(struct output_paths paths, const struct type_def *type, void *document,
		    void (*print)(const struct result *result))
{
	bool is_json_on_stdout = streq(paths.json, "-"), is_csv_on_stdout = streq(paths.csv, "-");
	struct result *result = document;
	bool has_failed = false;

	simd_update_gains(&result->rows);
	result_rank_rows(result);
	progress_clear();
	/* Files come first, because a write to stdout can block or end the process. */
	if (paths.json && !is_json_on_stdout && value_save_json(type, document, paths.json)) {
		log_message("%s%s", error_get_message(),
			    is_csv_on_stdout ? "" : "; the JSON follows on stdout");
		is_json_on_stdout = !is_csv_on_stdout;
		has_failed = true;
	}
	if (paths.csv && report_failure(result_save_csv(type, result, paths.csv)))
		has_failed = true;
	if (is_json_on_stdout && report_failure(value_save_json(type, document, "-")))
		has_failed = true;
	if (!is_json_on_stdout && !is_csv_on_stdout) {
		print_environment(&result->environment, paths.is_commit_format);
		print(result);
	}
	return has_failed ? -EIO : 0;
}

int output_write(const struct arguments *arguments, const struct type_def *type, void *document,
		 void (*print)(const struct result *result))
{
	struct output_paths paths = { arguments_get(arguments, "json"),
				      arguments_get(arguments, "csv") };

	return output_write_to(paths, type, document, print);
}
