// SPDX-License-Identifier: GPL-2.0-or-later
/* Replaces probes.c if its build dependencies are missing. */
#include <errno.h>

#include "trace/probes.h"

#ifndef TRACE_MISSING
#define TRACE_MISSING "the probes"
#endif

int probes_load(size_t thread_count)
{
	return error_set(-EOPNOTSUPP, "this macctl was built without " TRACE_MISSING);
}

int probes_begin(const struct probe_run *run)
{
	return probes_load(run->thread_count);
}

void probes_set_window(uint64_t from_ns, uint64_t to_ns)
{
}

void probes_end(struct probe_totals *totals, uint64_t window_ns)
{
}

void probes_detach(void)
{
}
