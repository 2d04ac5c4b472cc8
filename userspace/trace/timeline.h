/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tasks that ran on each CPU over time, in the Trace Event format that Perfetto opens. */
#ifndef MACCTL_TRACE_TIMELINE_H
#define MACCTL_TRACE_TIMELINE_H

#include "trace/probes.h"

/* The number of slices that each cell may keep, which bounds the file's size. */
size_t timeline_get_slice_limit(size_t cell_count);

struct timeline_cell {
	const char *title;
	const struct probe_totals *probes;
};

/* @cells ends with an empty entry. */
int timeline_save(const struct timeline_cell *cells, const char *path);

#endif
