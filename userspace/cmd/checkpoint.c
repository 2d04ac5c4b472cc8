// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/checkpoint.h"

#include <sys/stat.h>

#include "util/file.h"

static bool is_replaceable(const char *path, const char *superseded_path)
{
	struct stat status;

	return stat(path, &status) || !status.st_size || file_is_same(path, superseded_path);
}

char *checkpoint_choose_path(const char *path, const char *resume_path)
{
	char *candidate;

	if (!path || !file_is_ordinary(path))
		return nullptr;
	candidate = xasprintf("%s" CHECKPOINT_SUFFIX, path);
	for (unsigned int i = 1; !is_replaceable(candidate, resume_path); i++) {
		free(candidate);
		candidate = xasprintf("%s" CHECKPOINT_SUFFIX ".%u", path, i);
	}
	return candidate;
}

static bool has_measurement(const struct result *result)
{
	row_list_for_each(row, &result->rows) {
		if (row->status == ROW_OK || row_has_driver_fault(row))
			return true;
	}
	return false;
}

bool result_is_complete(const struct result *result)
{
	row_list_for_each(row, &result->rows) {
		if (!row->workflow.finished)
			return false;
	}
	return has_measurement(result);
}

const char *checkpoint_choose_output(const struct result *result, const char *path,
				     const char *checkpoint_path, const char *superseded_path)
{
	bool is_empty = !has_measurement(result);

	if (!checkpoint_path || result_is_complete(result) ||
	    is_replaceable(path, is_empty ? nullptr : superseded_path))
		return path;
	if (is_empty)
		log_message("%s is unchanged: nothing was measured", path);
	else
		log_message("%s is unchanged: the incomplete result is in %s", path,
			    checkpoint_path);
	return is_empty ? nullptr : checkpoint_path;
}
