// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * fuzz READER COUNT SEED SAMPLE...: gives one of macctl's readers mutated copies of the samples.
 * Each is first written to the file "input", which remains after a crash. The sanitizers detect
 * most faults. In addition, a rejection must have a message, and accepted values must be within
 * limits.
 */
#include <assert.h>

#include "cmd/command.h"
#include "cmd/summary.h"
#include "config/jobs.h"
#include "measure/degradation.h"
#include "measure/interrupts.h"
#include "measure/resume.h"
#include "measure/vector.h"
#include "mutate.h"
#include "util/file.h"
#include "util/parse.h"

#define INPUT "input"
#define CELLS_TO_PARSE 4
#define MAX_SAMPLE_BYTES (64 << 20)

extern const struct command advise_command, compare_command;

/* The file of the sample that was mutated into INPUT. */
static char *sample_path;

static void check_cell(const struct cell *cell)
{
	const struct timing *timing = &cell->timing;
	autofree char *canonical = format_cpus(&cell->cpus);
	cpu_set_t cpus;

	assert(cell->sessions >= 1 && cell->sessions <= MACBENCH_MAX_SESSIONS);
	assert(cell->depth >= 1 && cell->depth <= MACBENCH_MAX_DEPTH);
	assert(cell->sizes.count >= 1 && cell->sizes.count <= MACBENCH_MAX_SIZES);
	for (size_t i = 0; i < cell->sizes.count; i++)
		assert(cell->sizes.bytes[i] <= MACBENCH_MAX_SIZE);
	assert(timing->duration_ns <= MACBENCH_MAX_DURATION_S * NS_PER_S);
	assert(!timing->duration_ns || (timing->window_start_ns < timing->window_end_ns &&
					timing->window_end_ns <= timing->duration_ns));
	assert(!parse_cpus(canonical, &cpus) && CPU_EQUAL(&cpus, &cell->cpus));
}

static bool read_cells(const struct job_list *jobs)
{
	auto_job_list combinations = {};

	if (job_list_expand(jobs, &combinations))
		return false;
	for (int i = 0; i < CELLS_TO_PARSE; i++) {
		auto_cell cell = {};

		if (cell_init(&cell, &combinations.items[random() % combinations.count]))
			return false;
		check_cell(&cell);
	}
	return true;
}

/* Each reader returns whether it accepted @text, which is a mutated copy of @sample. */

static bool read_job(const char *text, const char *sample)
{
	auto_job_list jobs = {};

	return !job_list_parse(&jobs, text, INPUT) && read_cells(&jobs);
}

/* NAME=VALUE from the command line, where a value may contain characters that a job file cannot. */
static bool read_option(const char *text, const char *sample)
{
	autofree char *name = xasprintf("%.*s", (int)strcspn(sample, "="), sample);
	auto_job_list jobs = {};

	string_map_set(array_add(&jobs), "algorithm", "md5");
	string_map_set(jobs.items, name, strchr(text, '=') ? strchr(text, '=') + 1 : text);
	return read_cells(&jobs);
}

static bool read_vectors(const char *text, const char *sample)
{
	auto_vector_list vectors = {};

	return !vectors_parse(&vectors, text, INPUT);
}

static bool read_interrupts(const char *text, const char *sample)
{
	auto_interrupt_snapshot snapshot = interrupts_parse(text, 1);

	return true;
}

static void resume_row(struct result_row *row)
{
	auto_string_map values = {};
	struct target target = {};
	struct measurement m;
	struct cell cell;

	string_map_set(&values, "algorithm", "md5");
	string_map_set(&values, "sessions", "auto");
	cell_init(&cell, &values);
	cell.operation = MACBENCH_OP_TAG;
	snprintf(target.driver.name, NAME_BYTES, "%s", row->driver ?: "");
	measurement_init(&m, &cell, &target, "md5");
	resume_measurement(&m, row);
	assert(m.sessions <= MACBENCH_MAX_SESSIONS);
	if (!measurement_is_finished(&m))
		measurement_suspend(&m);
	value_free(&result_row_type, row);
	value_copy(&result_row_type, row, m.row);
	measurement_free(&m);
}

/* Resumed rows pass through all the code that prints a result. */
static bool read_for_resume(const char *text, const char *sample)
{
	auto_result result = {};

	if (result_load(&result, INPUT))
		return false;
	row_list_for_each(row, &result.rows)
		resume_row(row);
	degradation_update_rows(&result.rows);
	print_detailed_summary(&result);
	return !result_save_csv(&result_type, &result, "-") && !result_save(&result, "-");
}

/* Returns whether the command accepted its input. */
static bool run_command(const struct command *command, char *first, char *second, char *third)
{
	char *argv[] = { "macctl", (char *)command->name, first, second, third, nullptr };
	struct arguments arguments;
	int status = arguments_parse(command, ARRAY_SIZE(argv) - 1, argv, &arguments) ?:
			     command->run(&arguments);

	arguments_free(&arguments);
	return status == EXIT_DONE || status == EXIT_FAILED;
}

static bool read_for_compare(const char *text, const char *sample)
{
	static char *const options[] = { "--ktap", "--json=-", "--metric=cpu_ns",
					 "--metric=dropped_share" };

	if (random() % 8 == 0)
		return run_command(&compare_command, INPUT, "--benchstat", "--");
	return run_command(&compare_command, random() % 2 ? INPUT : sample_path,
			   random() % 2 ? INPUT : sample_path, PICK(options));
}

static bool read_for_advise(const char *text, const char *sample)
{
	static char *const options[] = { "--csv=/dev/null", "--size=imix", "--rekey-every=10",
					 "--latency-budget=50us", "--by=cpu" };

	return run_command(&advise_command, "--from", INPUT, PICK(options));
}

static const struct reader {
	const char *name;
	bool (*read)(const char *text, const char *sample);
	bool is_json;
} readers[] = {
	{ "job", read_job },
	{ "option", read_option },
	{ "vectors", read_vectors, true },
	{ "interrupts", read_interrupts },
	{ "resume", read_for_resume, true },
	{ "compare", read_for_compare, true },
	{ "advise", read_for_advise, true },
};

static char *mutate_sample(const struct reader *reader, const char *sample)
{
	json_auto_t *value =
		reader->is_json && random() % 8 ? json_loads(sample, 0, nullptr) : nullptr;

	if (!value)
		return mutate_text(sample);
	do
		mutate_json(value);
	while (random() % 8);
	return json_dumps(value, JSON_COMPACT);
}

static bool run_trial(const struct reader *reader)
{
	autofree char *sample = file_read(sample_path, MAX_SAMPLE_BYTES),
		      *text = mutate_sample(reader, sample);
	bool accepted;
	FILE *input;

	remove(INPUT); /* truncating it would make ext4 write it to the disk */
	input = fopen(INPUT, "w");
	assert(input);
	fputs(text, input);
	fclose(input);
	error_record("%s", "");
	accepted = reader->read(text, sample);
	assert(accepted || *error_get_message());
	return accepted;
}

int main(int argc, char **argv)
{
	const struct reader *reader = readers;
	long accepted = 0, count;

	assert(argc > 4);
	while (!streq(reader->name, argv[1]))
		reader++;
	count = strtol(argv[2], nullptr, 10);
	srandom(strtoul(argv[3], nullptr, 10));
	json_object_seed(1);
	for (long i = 0; i < count; i++) {
		sample_path = argv[4 + random() % (argc - 4)];
		accepted += run_trial(reader);
	}
	fprintf(stderr, "accepted %ld\n", accepted);
	return 0;
}
