// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/sweep_progress.h"

#include <math.h>
#include <stdio.h>

#include "util/progress.h"

static struct progress_state {
	char label[160];
	uint64_t start_ns, end_ns;
} state;

void sweep_progress_update(const char *algorithm, const char *operation, uint64_t start_ns,
			   uint64_t remaining_ns)
{
	state = (struct progress_state){ "", start_ns, get_monotonic_ns() + remaining_ns };
	snprintf(state.label, sizeof(state.label), "%s %s", algorithm, operation);
	sweep_progress_draw();
}

void sweep_progress_draw(void)
{
	double fraction = (double)(get_monotonic_ns() - state.start_ns) /
			  (double)(state.end_ns - state.start_ns);

	progress_show(fmin(fraction, 0.99), "%s", state.label);
}
