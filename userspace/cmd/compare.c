// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <pthread.h>

#include "cmd/compare_print.h"
#include "cmd/output.h"
#include "compare/boots.h"
#include "util/file.h"
#include "util/parse.h"
#include "util/serialize.h"

/* clang-format off */
static const struct option_group compare_options = {
	"Options",
	(const struct option_def[]){
		{ "threshold", "PERCENT", "the smallest change that is reported; default 3" },
		{ "metric", "LIST", "judge these metrics, such as system_ns, instead of the defaults",
		  .list = true },
		FORMAT_OPTION,
		{ "json", "FILE", "write the verdicts as JSON; - is stdout, instead of the table",
		  .file_role = FILE_OUTPUT },
		{ "ktap", nullptr, "print a kselftest case for each cell, instead of the table" },
		{ "benchstat", nullptr, "print one result, or both, for benchstat instead of comparing" },
		{},
	},
};
/* clang-format on */

static int check_usage(const struct arguments *arguments)
{
	const struct string_list *operands = &arguments->positional;
	bool is_benchstat = arguments_get(arguments, "benchstat");
	int stdout_count = !!arguments_get(arguments, "ktap") +
			   !!arguments_get(arguments, "format") +
			   streq(arguments_get(arguments, "json"), "-");

	if (operands->count != 2 && !(is_benchstat && operands->count == 1))
		return error_set(-EINVAL,
				 "expected two result files, old and new, but got %zu; for several "
				 "boots a side, name two directories or quoted patterns",
				 operands->count);
	if (operands->count == 2 && streq(operands->items[0], "-") &&
	    streq(operands->items[1], "-"))
		return error_set(-EINVAL, "only one result can come from stdin");
	if (is_benchstat && arguments->values.count > 1)
		return error_set(-EINVAL, "--benchstat takes no other option");
	if (stdout_count > 1)
		return error_set(-EINVAL,
				 "--ktap, --format and --json - all need stdout: give only one");
	return 0;
}

static int parse_criteria(struct comparison *comparison, const struct arguments *arguments)
{
	const char *threshold = arguments_get(arguments, "threshold");
	const char *metrics = arguments_get(arguments, "metric");
	auto_string_list names = string_list_split(metrics ?: "", ",");

	if (threshold && parse_percent(threshold, 0, 1000, &comparison->threshold_percent))
		return error_context(-EINVAL, "threshold");
	if (metrics && !names.count)
		return error_set(-EINVAL, "metric: the list is empty");
	string_list_for_each(name, &names) {
		int metric = metric_find(name);

		if (metric < 0)
			return error_context(metric, "metric");
		array_append(&comparison->metrics, metric);
	}
	return 0;
}

struct side_loader {
	struct comparison_side *side;
	struct string_list paths;
	int err;
	char *error_message; /* a copy, because the recorded error is thread-local */
};

static int find_side_files(struct side_loader *loader, const char *json_path)
{
	int err = loader->side->file ? boots_find_files(loader->side->file, &loader->paths) : 0;

	string_list_for_each(path, &loader->paths) {
		if (file_is_same(path, json_path))
			err = error_set(-EINVAL, "--json %s would overwrite the input %s",
					json_path, path);
	}
	return err;
}

static void *load_side(void *argument)
{
	struct side_loader *loader = argument;
	struct comparison_side *side = loader->side;

	if (side->boot_count)
		loader->err = boots_merge_files(&loader->paths, &side->result);
	else if (loader->paths.count)
		loader->err = result_load(&side->result, loader->paths.items[0]);
	if (loader->err)
		loader->error_message = xstrdup(error_get_message());
	return nullptr;
}

/* Reports the loader's error, if any, and frees its members. */
static void finish_loader(struct side_loader *loader)
{
	if (loader->error_message) {
		error_record("%s", loader->error_message);
		error_log();
	}
	free(loader->error_message);
	string_list_free(&loader->paths);
}

/* Parsing takes most of the time, so each side has a thread. Reports its own errors. */
static int load_sides(struct comparison *comparison, const char *json_path)
{
	struct side_loader old = { &comparison->old }, new = { &comparison->new };
	pthread_t thread;

	if (find_side_files(&old, json_path) || find_side_files(&new, json_path))
		old.err = error_report(EXIT_USAGE);
	if (old.paths.count > 1 || new.paths.count > 1) {
		comparison->old.boot_count = old.paths.count;
		comparison->new.boot_count = new.paths.count;
	}
	if (!old.err) {
		bool has_thread = !pthread_create(&thread, nullptr, load_side, &new);

		load_side(&old);
		if (has_thread)
			pthread_join(thread, nullptr);
		else
			load_side(&new);
	}
	finish_loader(&old);
	finish_loader(&new);
	return old.err ?: new.err;
}

static int write_comparison(struct comparison *comparison, const struct arguments *arguments,
			    struct output_paths paths)
{
	int err;

	if (!arguments_get(arguments, "ktap"))
		return output_write_to(paths, &comparison_type, comparison,
				       paths.is_commit_format ? print_comparison_commit :
								print_comparison_table);
	err = paths.json ? value_save_json(&comparison_type, comparison, paths.json) : 0;
	if (err)
		error_log();
	print_comparison_ktap(comparison);
	return err;
}

static int run_compare(const struct arguments *arguments)
{
	[[gnu::cleanup(comparison_free)]] struct comparison comparison = {
		.threshold_percent = COMPARE_THRESHOLD_PERCENT
	};
	const struct string_list *operands = &arguments->positional;
	struct output_paths paths = { arguments_get(arguments, "json") };

	if (output_parse_format(&paths, arguments) || check_usage(arguments) ||
	    parse_criteria(&comparison, arguments))
		return error_report(EXIT_USAGE);
	comparison.old.file = operands->items[0];
	comparison.new.file = operands->count > 1 ? operands->items[1] : nullptr;
	if (load_sides(&comparison, paths.json))
		return EXIT_USAGE;
	if (arguments_get(arguments, "benchstat")) {
		print_benchstat(&comparison.old.result, comparison.new.file ? "old" : nullptr);
		if (comparison.new.file)
			print_benchstat(&comparison.new.result, "new");
		return EXIT_DONE;
	}
	if (comparison_judge(&comparison))
		return error_report(EXIT_USAGE);
	if (write_comparison(&comparison, arguments, paths))
		return EXIT_FAILED;
	return comparison.regression ? EXIT_FAILED : EXIT_DONE;
}

const struct command compare_command = {
	.name = "compare",
	.operands = "OLD.json NEW.json",
	.summary = "Report which cells changed between two results; exit 1 on a regression",
	.examples = "macctl compare before.json after.json\n"
		    "macctl compare 'old-*.json' 'new-*.json' --format commit\n"
		    "macctl compare baseline.json today.json --threshold 10 --ktap\n"
		    "macctl compare --benchstat before.json after.json | benchstat -col result -",
	.groups = (const struct option_group *[]){ &compare_options, nullptr },
	.run = run_compare,
};
