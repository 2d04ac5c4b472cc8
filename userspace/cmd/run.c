// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/run.h"

#include <unistd.h>

#include "cmd/checkpoint.h"
#include "cmd/commit_format.h"
#include "cmd/jobs.h"
#include "cmd/output.h"
#include "cmd/summary.h"
#include "config/cell.h"
#include "kernel/link.h"
#include "measure/sweep.h"
#include "util/file.h"
#include "util/text.h"

const struct option_group run_options = {
	"Other",
	(const struct option_def[]){
		{ "detail", nullptr, "also print the four metrics, system cost and latencies" },
		FORMAT_OPTION,
		{ "timeline", "FILE", "--trace, and write the schedule for Perfetto",
		  .file_role = FILE_OUTPUT },
		{ "resume", "FILE", "continue the unfinished result of the same command",
		  .file_role = FILE_RESUMED },
		{},
	},
};

static const struct option_group sweep_options = {
	"Sweeps",
	(const struct option_def[]){
		{ "tcrypt-mode", "LIST", "the rows of tcrypt's speed modes, such as 211,304,500",
		  .list = true },
		{ "dry-run", nullptr, "print each cell's options, and measure nothing" },
		{},
	},
};

static void report_earlier_checkpoint(const char *json_path, const char *checkpoint_path)
{
	autofree char *first_path = xasprintf("%s" CHECKPOINT_SUFFIX, json_path);

	if (!streq(first_path, checkpoint_path))
		log_message(
			"keeping an earlier checkpoint; continue it with --resume %s, or delete it",
			first_path);
}

int run_jobs(const struct arguments *arguments, struct job_list *jobs)
{
	const char *resume_path = arguments_get(arguments, "resume"), *superseded_path = nullptr;
	const char *timeline_path = arguments_get(arguments, "timeline");
	struct output_paths paths = { arguments_get(arguments, "json"),
				      arguments_get(arguments, "csv") };
	autofree char *json_checkpoint = checkpoint_choose_path(paths.json, resume_path);
	autofree char *csv_checkpoint = checkpoint_choose_path(paths.csv, nullptr);
	auto print = arguments_get(arguments, "detail") ? print_detailed_summary : print_summary;
	auto_result resumed = {};
	auto_result result = {};
	int status;

	if (output_parse_format(&paths, arguments))
		return error_report(EXIT_USAGE);
	if (streq(timeline_path, "-")) {
		error_record("--timeline needs a file of its own, not stdout");
		return error_report(EXIT_USAGE);
	}
	if (timeline_path) {
		array_for_each(job, jobs)
			string_map_set(job, "trace", "yes");
	}
	if (resume_path && result_load(&resumed, resume_path))
		return error_report(EXIT_USAGE);
	if (resume_path && !result_is_complete(&resumed))
		superseded_path = resume_path;
	if (json_checkpoint)
		report_earlier_checkpoint(paths.json, json_checkpoint);
	result_init(&result, arguments->command_line);
	status = sweep_run(jobs, &result,
			   &(struct sweep_options){ resume_path ? &resumed : nullptr,
						    json_checkpoint, timeline_path });
	link_close();
	if (!result.rows.count)
		return status;

	paths.json =
		checkpoint_choose_output(&result, paths.json, json_checkpoint, superseded_path);
	paths.csv = checkpoint_choose_output(&result, paths.csv, csv_checkpoint, nullptr);
	if (output_write_to(paths, &result_type, &result,
			    paths.is_commit_format ? commit_print_result : print))
		return EXIT_FAILED;
	if (json_checkpoint && paths.json && paths.json != json_checkpoint &&
	    status != EXIT_CANNOT_RUN)
		unlink(json_checkpoint);
	return status;
}

static int print_cells(const struct job_list *jobs)
{
	auto_job_list combinations = {};

	if (job_list_expand(jobs, &combinations))
		return error_report(EXIT_USAGE);
	array_for_each(values, &combinations) {
		auto_string_list options = {};
		autofree char *line = nullptr;
		auto_cell cell = {};

		if (cell_init(&cell, values))
			return error_report(EXIT_USAGE);
		array_for_each(pair, values)
			string_list_addf(&options, "%s=%s", pair->key, pair->value);
		line = string_list_join(&options, " ");
		text_print_line("%s", line);
	}
	return EXIT_DONE;
}

static int run_sweep(const struct arguments *arguments)
{
	auto_job_list jobs = {};

	if (job_list_from_arguments(&jobs, arguments))
		return error_report(EXIT_USAGE);
	return arguments_get(arguments, "dry-run") ? print_cells(&jobs) :
						     run_jobs(arguments, &jobs);
}

const struct command run_command = {
	.name = "run",
	.operands = "[ALG]...",
	.summary = "Measure algorithms or drivers in kernel threads",
	.examples = "macctl run --preset survey\n"
		    "macctl run --tcrypt-mode 304\n"
		    "macctl run 'cmac(aes)' --drivers all --size 64,1420,16K\n"
		    "macctl run 'hmac(sha256)' --sessions 100 --detail --json result.json\n"
		    "macctl run 'rfc4106(gcm(aes))' --size imix --context softirq --in-place",
	.groups = (const struct option_group *[]){ &source_options, &sweep_options,
						   &workload_options, &placement_options,
						   &resource_options, &net_options, &timing_options,
						   &output_options, &run_options, nullptr },
	.run = run_sweep,
};
