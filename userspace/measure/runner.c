// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/runner.h"

#include <assert.h>

#define MAX_RUNNERS 4

static const struct runner_ops *runners[MAX_RUNNERS];
static size_t runner_count;

void runner_register(const struct runner_ops *runner)
{
	assert(runner_count < MAX_RUNNERS);
	runners[runner_count++] = runner;
}

const struct runner_ops *runner_find(const struct cell *cell)
{
	for (size_t i = 0; i < runner_count; i++) {
		if (runners[i]->accepts_cell(cell))
			return runners[i];
	}
	abort();
}

int runners_validate_cell(struct cell *cell)
{
	int err = 0;

	for (size_t i = 0; i < runner_count && !err; i++)
		err = runners[i]->validate_cell ? runners[i]->validate_cell(cell) : 0;
	return err;
}

void runners_finish_sweep(void)
{
	for (size_t i = 0; i < runner_count; i++) {
		if (runners[i]->finish_sweep)
			runners[i]->finish_sweep();
	}
}
