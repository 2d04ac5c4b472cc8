// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/parse.h"
#include "util/text.h"

#define MAX_KERNEL_FILE_BYTES (16 << 20)
#define CHUNK_BYTES (64 << 10)

static char *read_stream(FILE *in, const char *path, size_t limit_bytes)
{
	size_t length = 0, capacity = 0;
	char *text = nullptr;
	struct stat status;

	if (!fstat(fileno(in), &status) && S_ISREG(status.st_mode) &&
	    (uint64_t)status.st_size > limit_bytes)
		return error_set(nullptr, "%s is larger than the limit, %s", path,
				 format_bytes(limit_bytes).text);
	do {
		capacity = MIN(2 * capacity + CHUNK_BYTES, limit_bytes) + 1;
		text = xreallocarray(text, capacity + 1, 1);
		length += fread(text + length, 1, capacity - length, in);
	} while (!feof(in) && !ferror(in) && length <= limit_bytes);
	text[length] = '\0';

	if (ferror(in))
		error_record("cannot read %s: %m", path);
	else if (length > limit_bytes)
		error_record("%s is larger than the limit, %s", path,
			     format_bytes(limit_bytes).text);
	else if (strlen(text) != length)
		error_record("%s is not UTF-8 text: it contains NUL bytes, as UTF-16 does", path);
	else
		return text;
	free(text);
	return nullptr;
}

char *file_read(const char *path, size_t limit_bytes)
{
	FILE *in;
	char *text;

	if (streq(path, "-"))
		return read_stream(stdin, path, limit_bytes);
	in = fopen(path, "re");
	if (!in)
		return error_set(nullptr, "cannot read %s: %m", path);
	text = read_stream(in, path, limit_bytes);
	fclose(in);
	return text;
}

char *file_read_value(const char *path_fmt, ...)
{
	autofree char *path = xformat_varargs(path_fmt);
	autofree char *text = file_read(path, MAX_KERNEL_FILE_BYTES);

	return text ? xstrdup(text_trim(text)) : nullptr;
}

int file_read_cpus(const char *path, cpu_set_t *cpus)
{
	autofree char *text = file_read_value("%s", path);

	return text ? parse_cpus(text, cpus) : -ENOENT;
}

/* rename() would replace a symbolic link itself, so use its target. */
static char *resolve_symlinks(const char *path)
{
	char *real = realpath(path, nullptr);

	return real ? real : xstrdup(path);
}

bool file_is_ordinary(const char *path)
{
	struct stat status;

	return !streq(path, "-") && (stat(path, &status) || S_ISREG(status.st_mode));
}

/* The absolute path of a file that need not exist, if its directory does. */
static char *get_absolute_path(const char *path)
{
	const char *slash = strrchr(path, '/');
	autofree char *copy = xstrdup(path), *directory = resolve_symlinks(dirname(copy));

	return xasprintf("%s/%s", directory, slash ? slash + 1 : path);
}

bool file_is_same(const char *a, const char *b)
{
	autofree char *absolute_a = a ? get_absolute_path(a) : nullptr;
	autofree char *absolute_b = b ? get_absolute_path(b) : nullptr;
	struct stat status_a, status_b;

	if (a && b && !stat(a, &status_a) && !stat(b, &status_b))
		return status_a.st_dev == status_b.st_dev && status_a.st_ino == status_b.st_ino;
	return streq(absolute_a, absolute_b);
}

int file_check_writable(const char *path)
{
	autofree char *target = resolve_symlinks(path);
	struct stat status;

	if (streq(path, "-"))
		return 0;
	if (!*path)
		return error_set(-EINVAL, "the name of the output file is empty");
	if ((!stat(path, &status) && S_ISDIR(status.st_mode)) || path[strlen(path) - 1] == '/')
		return error_set(-EISDIR, "cannot write %s: it is a directory", path);
	if ((access(path, W_OK) && errno != ENOENT) ||
	    (file_is_ordinary(path) && access(dirname(target), W_OK | X_OK)))
		return error_set(-EACCES, "cannot write %s: %m", path);
	return 0;
}

static mode_t get_file_mode(const char *path)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	return stat(path, &status) ? 0666 & ~mask : status.st_mode & 0777;
}

static bool write_and_flush(FILE *out, int (*write_contents)(FILE *, const void *),
			    const void *data)
{
	return out && !write_contents(out, data) && !fflush(out) && !ferror(out);
}

int file_replace(const char *path, int (*write_contents)(FILE *out, const void *data),
		 const void *data)
{
	autofree char *target = resolve_symlinks(path);
	autofree char *temporary = xasprintf("%s.XXXXXX", target);
	bool is_direct = !file_is_ordinary(path), is_written;
	FILE *out;

	if (streq(path, "-"))
		return write_and_flush(stdout, write_contents, data) ?
			       0 :
			       error_set(-EIO, "cannot write to stdout: %m");

	if (is_direct) {
		out = fopen(path, "we");
	} else {
		int fd = mkostemp(temporary, O_CLOEXEC);

		out = fd < 0 ? nullptr : fdopen(fd, "w");
	}
	if (!out)
		return error_set(-EIO, "cannot write %s: %m", path);

	/* Some file systems have no modes; that is not an error. */
	if (!is_direct)
		(void)fchmod(fileno(out), get_file_mode(target));
	is_written = write_and_flush(out, write_contents, data) &&
		     (is_direct || (!fsync(fileno(out)) && !rename(temporary, target)));
	if (!is_written)
		error_record("cannot write %s: %m", path);
	if (!is_written && !is_direct)
		unlink(temporary);
	fclose(out);
	return is_written ? 0 : -EIO;
}
