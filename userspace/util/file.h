/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading and writing whole files. */
#ifndef MACCTL_UTIL_FILE_H
#define MACCTL_UTIL_FILE_H

#include <sched.h>
#include <stdio.h>

#include "util/base.h"

/* Appended to the name of an output, for its incomplete contents. */
#define CHECKPOINT_SUFFIX ".partial"

/* Reads a text file of at most @limit_bytes. "-" is stdin. Returns nullptr with the error set. */
char *file_read(const char *path, size_t limit_bytes);

/* The trimmed contents of a sysfs or procfs file, or nullptr. */
char *file_read_value(const char *path_fmt, ...) PRINTF(1);

int file_read_cpus(const char *path, cpu_set_t *cpus);

/* Whether @path is, or would be created as, a regular file: not "-", a device or a pipe. */
bool file_is_ordinary(const char *path);

/* Whether both paths name one file, which need not exist yet. Either may be nullptr. */
bool file_is_same(const char *a, const char *b);

/* Fails if file_replace() would be unable to write @path. */
int file_check_writable(const char *path);

/*
 * Replaces @path atomically with what @write_contents writes: it keeps its old contents after a
 * failure. "-" is stdout; a device or pipe is written directly.
 */
int file_replace(const char *path, int (*write_contents)(FILE *out, const void *data),
		 const void *data);

#endif
