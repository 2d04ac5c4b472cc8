// SPDX-License-Identifier: GPL-2.0-or-later
#include "trace/timeline.h"

#include "util/file.h"
#include "util/serialize.h"

#define MAX_SLICES 400000     /* about 40 MB */
#define MAX_CELL_SLICES 80000 /* the capacity of the probes' ring buffer */

/* The member names are the format's. */
struct trace_event {
	char *ph, *cat, *name;
	int pid, tid;
	double ts, dur;
	struct string_map args;
};

#define EVENT_FIELD(member) FIELD(struct trace_event, member, .flags = FIELD_OMIT_EMPTY)
static const struct type_def trace_event_type = STRUCT_TYPE(
	struct trace_event, EVENT_FIELD(ph), EVENT_FIELD(cat), EVENT_FIELD(name), EVENT_FIELD(pid),
	EVENT_FIELD(tid), EVENT_FIELD(ts), EVENT_FIELD(dur), EVENT_FIELD(args));

size_t timeline_get_slice_limit(size_t cell_count)
{
	return cell_count > MAX_SLICES / MAX_CELL_SLICES ? MAX_SLICES / cell_count :
							   MAX_CELL_SLICES;
}

static void write_name_event(FILE *out, char *event_name, int pid, int tid, char *name)
{
	const struct trace_event event = {
		"M", nullptr, event_name, pid,
		tid, NAN,     NAN,	  { &(struct string_pair){ "name", name }, 1 }
	};

	value_write_json(&trace_event_type, &event, out);
}

/* A cell is shown as a process, and each CPU as one of its threads. */
static void write_cell(FILE *out, const struct timeline_cell *cell, int number)
{
	const struct probe_totals *probes = cell->probes;
	int pid = number * 10000; /* Perfetto needs unique, nonzero thread IDs */
	autofree char *title =
		xasprintf("%s%s", cell->title, probes->slices_dropped ? " (truncated)" : "");
	cpu_set_t named_cpus = {};

	write_name_event(out, "process_name", pid, pid, title);
	for (size_t i = 0; i < probes->slice_count; i++) {
		const struct probe_slice *slice = &probes->slices[i];
		autofree char *name = probe_format_name(&slice->name);
		const struct trace_event event = {
			"X",
			slice->thread ? "session" : "other",
			name,
			pid,
			.tid = pid + 1 + (int)slice->cpu,
			.ts = (double)slice->from_ns / 1e3,
			.dur = (double)(slice->to_ns - slice->from_ns) / 1e3,
		};

		if (!CPU_ISSET(slice->cpu, &named_cpus)) {
			autofree char *cpu_name = xasprintf("CPU %u", slice->cpu);

			fputs(",\n", out);
			write_name_event(out, "thread_name", pid, event.tid, cpu_name);
			CPU_SET(slice->cpu, &named_cpus);
		}
		fputs(",\n", out);
		value_write_json(&trace_event_type, &event, out);
	}
}

static int write_timeline(FILE *out, const void *data)
{
	const struct timeline_cell *cells = data;

	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
	for (int i = 0; cells[i].title; i++) {
		fputs(i ? ",\n" : "\n", out);
		write_cell(out, &cells[i], i + 1);
	}
	fputs("\n]}\n", out);
	return 0;
}

int timeline_save(const struct timeline_cell *cells, const char *path)
{
	return file_replace(path, write_timeline, cells);
}
