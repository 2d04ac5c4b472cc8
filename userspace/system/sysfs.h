/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading and writing sysfs and procfs files. Paths are relative to system_root. */
#ifndef MACCTL_SYSTEM_SYSFS_H
#define MACCTL_SYSTEM_SYSFS_H

#include <sched.h>

#include "util/strings.h"

#define CPU_DIR "/sys/devices/system/cpu"

/* These return null, NaN or an empty set if the file cannot be read. */
char *sysfs_read_text(const char *path_fmt, ...) PRINTF(1);
#define sysfs_read_number(...) sysfs_parse_and_free_number(sysfs_read_text(__VA_ARGS__))
#define sysfs_read_cpus(...) sysfs_parse_and_free_cpus(sysfs_read_text(__VA_ARGS__))
double sysfs_parse_and_free_number(char *text);
cpu_set_t sysfs_parse_and_free_cpus(char *text);

/* The paths that match a shell pattern. */
struct string_list sysfs_glob(const char *pattern);

int sysfs_write(const char *path, const char *value);

/* Polls until @path reads @value: many settings take effect asynchronously. */
int sysfs_wait_for_value(const char *path, const char *value, uint64_t timeout_ns);

#endif
