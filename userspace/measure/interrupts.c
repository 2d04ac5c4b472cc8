// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/interrupts.h"

#include <ctype.h>
#include <unistd.h>

#include "util/file.h"
#include "util/text.h"

#define IDLE_SAMPLE_US 20000
#define MIN_INTERRUPTS_PER_BURST 0.5 /* 1, with a margin for polling */

static bool is_device(const char *source)
{
	static const char *const excluded[] = { "timer", "hpet",    "rtc", "tty",
						"uart",	 "console", "IPI" };

	for (size_t i = 0; i < ARRAY_SIZE(excluded); i++) {
		if (strcasestr(source, excluded[i]))
			return false;
	}
	return true;
}

struct interrupt_snapshot interrupts_parse(const char *text, uint64_t time_ns)
{
	struct interrupt_snapshot snapshot = { .time_ns = time_ns };
	autofree char *copy = xstrdup(text);
	char *rest = copy, *line = strsep(&rest, "\n");
	auto_string_list cpus = string_list_split(line, " ");

	while ((line = strsep(&rest, "\n"))) {
		const char *irq = text_trim(strsep(&line, ":")), *source;
		double count = 0;

		/* Lines with a name instead of an IRQ number are per-CPU interrupts. */
		if (!line || !isdigit((unsigned char)*irq))
			continue;
		for (size_t cpu = 0; cpu < cpus.count; cpu++)
			count += (double)strtoull(line, &line, 10);
		source = strrchr(text_trim(line), ' ');
		source = source ? source + 1 : irq;
		if (is_device(source))
			*named_number_get(&snapshot.counts, source) += count;
	}
	return snapshot;
}

struct interrupt_snapshot interrupts_read(void)
{
	autofree char *text = file_read_value("/proc/interrupts");

	return text ? interrupts_parse(text, get_monotonic_ns()) : (struct interrupt_snapshot){};
}

void interrupts_free(struct interrupt_snapshot *snapshot)
{
	value_free(&named_number_list_type, &snapshot->counts);
}

double interrupts_attribute(struct named_number_list *per_op, struct interrupt_snapshot *start,
			    struct interrupt_snapshot *end, struct interrupt_snapshot *idle_end,
			    double ops, double max_in_flight)
{
	double run_to_idle_ratio = (double)(end->time_ns - start->time_ns) /
				   (double)(idle_end->time_ns - end->time_ns);
	double total = 0;

	array_for_each(source, &end->counts) {
		double run_count = source->value - *named_number_get(&start->counts, source->name);
		double idle_count =
			fmax(*named_number_get(&idle_end->counts, source->name) - source->value, 0);
		double excess = run_count - idle_count * run_to_idle_ratio;
		/* Three standard deviations of the background, taken as a Poisson process. */
		double noise = 3 * sqrt(idle_count * run_to_idle_ratio * (1 + run_to_idle_ratio));

		if (excess > noise) {
			*named_number_get(per_op, source->name) = excess / ops;
			total += excess / ops;
		}
	}
	/* Tested on the sum, since a device can have one source for each queue. */
	if (total * max_in_flight >= MIN_INTERRUPTS_PER_BURST)
		return total;
	value_free(&named_number_list_type, per_op);
	return 0;
}

void interrupts_add_sample(struct result_row *row, struct interrupt_snapshot *start, double ops)
{
	auto_interrupt_snapshot end = interrupts_read();
	auto_interrupt_snapshot idle_end = {};

	usleep(IDLE_SAMPLE_US);
	idle_end = interrupts_read();
	if (!start->time_ns || !end.time_ns || !idle_end.time_ns)
		return;
	value_delete(&named_number_list_type, row->interrupts);
	row->interrupts = value_new(&named_number_list_type);
	row_add_sample(row, METRIC_INTERRUPTS_PER_OP,
		       interrupts_attribute(row->interrupts, start, &end, &idle_end, ops,
					    (double)row->depth * row->sessions));
}
