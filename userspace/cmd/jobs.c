// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/jobs.h"

#include <errno.h>

#include "config/cell.h"
#include "config/jobs.h"
#include "config/tcrypt.h"
#include "util/file.h"

#define MAX_JOB_FILE_BYTES (1 << 20)

const struct option_group source_options = {
	"Jobs (other options override theirs)",
	(const struct option_def[]){
		{ "job", "FILE", "read an INI job file" },
		{ "preset", "NAME", "use a built-in one; an unknown name lists them" },
		{},
	},
};

static int read_jobs(struct job_list *jobs, const struct arguments *arguments, bool names_algorithm)
{
	const char *tcrypt_modes = arguments_get(arguments, "tcrypt-mode");
	const char *path = arguments_get(arguments, "job");
	const char *preset = arguments_get(arguments, "preset");
	autofree char *contents = nullptr;
	const char *text;

	if (path && preset)
		return error_set(-EINVAL, "give --job or --preset, not both");
	if (tcrypt_modes && (path || preset))
		return error_set(-EINVAL, "--tcrypt-mode excludes --job and --preset");
	if (tcrypt_modes)
		return tcrypt_add_jobs(jobs, tcrypt_modes, names_algorithm);
	if (!path && !preset) {
		array_add(jobs);
		return 0;
	}
	text = preset ? preset_get_text(preset) : (contents = file_read(path, MAX_JOB_FILE_BYTES));
	return text ? job_list_parse(jobs, text, preset ?: path) : -EINVAL;
}

int job_list_from_arguments(struct job_list *jobs, const struct arguments *arguments)
{
	autofree char *operands = string_list_join(&arguments->positional, ",");
	const char *algorithms = arguments_get(arguments, "algorithm");
	auto_string_map overrides = {};

	array_for_each(pair, &arguments->values) {
		if (cell_find_option(pair->key))
			string_map_set(&overrides, pair->key, pair->value);
	}
	if (arguments->positional.count)
		string_map_setf(&overrides, "algorithm", "%s,%s", operands, algorithms ?: "");
	if (read_jobs(jobs, arguments, string_map_get(&overrides, "algorithm")))
		return -EINVAL;
	job_list_override(jobs, &overrides);
	return 0;
}
