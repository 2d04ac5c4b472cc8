// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <unistd.h>

#include "util/file.h"
#include "util/journal.h"
#include "util/parse.h"
#include "util/text.h"

#define POLL_US 200

char *sysfs_read_text(const char *path_fmt, ...)
{
	autofree char *path = xformat_varargs(path_fmt);

	return file_read_value("%s%s", system_root, path);
}

double sysfs_parse_and_free_number(char *text)
{
	char *end = text;
	double number = text ? strtod(text, &end) : NAN;

	number = end == text ? NAN : number;
	free(text);
	return number;
}

cpu_set_t sysfs_parse_and_free_cpus(char *text)
{
	cpu_set_t cpus;

	/* cpufreq separates with spaces, and everything else with commas. */
	if (!text || parse_cpus(text_replace_char(text, ' ', ','), &cpus))
		CPU_ZERO(&cpus);
	free(text);
	return cpus;
}

struct string_list sysfs_glob(const char *pattern)
{
	autofree char *full_path = xasprintf("%s%s", system_root, pattern);
	struct string_list paths = {};
	glob_t matches;

	if (glob(full_path, 0, nullptr, &matches))
		return paths;
	for (size_t i = 0; i < matches.gl_pathc; i++)
		string_list_add(&paths, matches.gl_pathv[i] + strlen(system_root));
	globfree(&matches);
	return paths;
}

int sysfs_write(const char *path, const char *value)
{
	autofree char *full_path = xasprintf("%s%s", system_root, path);
	int fd = open(full_path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	int err = fd < 0 || write(fd, value, strlen(value)) < 0 ? -errno : 0;

	if (fd >= 0)
		close(fd);
	return err ? error_set(err, "cannot write %s to %s: %s", value, path, strerror(-err)) : 0;
}

int sysfs_wait_for_value(const char *path, const char *value, uint64_t timeout_ns)
{
	uint64_t deadline_ns = get_monotonic_ns() + timeout_ns;

	for (;;) {
		bool expired = get_monotonic_ns() >= deadline_ns;
		autofree char *actual = sysfs_read_text("%s", path);

		if (!actual)
			return -EIO;
		if (streq(actual, value))
			return 0;
		if (expired)
			return error_set(-ETIMEDOUT, "%s was set to %s but reads %s", path, value,
					 actual);
		usleep(POLL_US);
	}
}
