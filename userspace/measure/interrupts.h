/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Device interrupts, which show whether an accelerator executed the requests. */
#ifndef MACCTL_MEASURE_INTERRUPTS_H
#define MACCTL_MEASURE_INTERRUPTS_H

#include "result/row.h"

/* Interrupt counts by source, summed over CPUs. Timers, IPIs and the console are excluded. */
struct interrupt_snapshot {
	struct named_number_list counts;
	uint64_t time_ns; /* 0 if /proc/interrupts was not read */
};

#define auto_interrupt_snapshot [[gnu::cleanup(interrupts_free)]] struct interrupt_snapshot

/* @text is the contents of /proc/interrupts. */
struct interrupt_snapshot interrupts_parse(const char *text, uint64_t time_ns);
struct interrupt_snapshot interrupts_read(void);
void interrupts_free(struct interrupt_snapshot *snapshot);

/*
 * Fills @per_op with the interrupts that a run of @ops operations caused between @start and @end,
 * and returns their sum. The machine was idle from @end to @idle_end, which gives each source's
 * background rate. The result is 0 if the rest are too few to have completed the operations, of
 * which at most @max_in_flight are pending at one interrupt.
 */
double interrupts_attribute(struct named_number_list *per_op, struct interrupt_snapshot *start,
			    struct interrupt_snapshot *end, struct interrupt_snapshot *idle_end,
			    double ops, double max_in_flight);

/* Adds to @row the interrupts of a run that began at @start and has just ended. */
void interrupts_add_sample(struct result_row *row, struct interrupt_snapshot *start, double ops);

#endif
