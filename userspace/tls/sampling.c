// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/sampling.h"

#include <errno.h>
#include <math.h>

#include "tls/callgrind.h"
#include "util/interrupt.h"
#include "util/progress.h"

/* A timed sample is the mean of the runs in this period, of which there is at least one. */
#define SAMPLE_DURATION_NS (3 * NS_PER_MS)

/* Whether the task's keys are so large that an extra run takes noticeable time. */
static bool has_large_keys(const struct tls_task *task)
{
	return task->kind != TLS_RECORD_TASK && task->suite.level > TLS_NORMAL_LEVEL &&
	       task->suite.exchange != TLS_PLAIN_PSK;
}

/* The approximate running time of a sample in arbitrary units, for the progress line. */
static double estimate_duration(const struct tls_task *task)
{
	double scale;

	if (!has_large_keys(task) || task->kind == TLS_CERTIFICATE_TASK ||
	    task->kind == TLS_CHAIN_TASK)
		return 1;
	scale = task->suite.level->modulus_bits / 2048.0;
	if (task->suite.exchange->agreement == TLS_DHE)
		return pow(scale, 3) * (task->kind == TLS_HANDSHAKE_TASK ? 4 : 2);
	return task->suite.exchange->key == TLS_RSA_KEY ? pow(scale, 3) / 2 : 2 * scale;
}

static int run_trial(const struct tls_library_ops *library, struct tls_trial *trial)
{
	trial->sample.run_count++;
	return library->run_task[trial->task->kind](trial);
}

/* Loads the task's code into the caches, with smaller keys if its own are large. */
static int warm_up_task(const struct tls_library_ops *library, const struct tls_meter_ops *meter,
			struct tls_task task)
{
	if (has_large_keys(&task))
		task.suite.level = TLS_NORMAL_LEVEL;
	return run_trial(library, &(struct tls_trial){ &task, meter });
}

static int check_readings(const struct tls_trial *trial)
{
	const struct tls_reading *readings = trial->sample.readings;
	enum tls_quantity cost = trial->meter->first_quantity;

	if (!isfinite(readings[0].value[cost] + readings[1].value[cost]))
		return error_set(-EIO, "the meter gave no reading");
	if (trial->task->kind == TLS_HANDSHAKE_TASK && readings[0].value[cost] <= 0)
		return error_set(-EIO, "the clock's resolution is too low to time it");
	return 0;
}

static struct tls_sample take_sample(const struct tls_library_ops *library,
				     const struct tls_meter_ops *meter,
				     const struct tls_series *series, uint64_t duration_ns)
{
	struct tls_trial trial = { &series->task, meter };
	/* The other tasks have evicted its code, which matters unless one run fills a sample. */
	bool is_slow = series->last_sample.run_count == 1;
	int err = is_slow ? 0 : warm_up_task(library, meter, series->task);
	uint64_t deadline_ns = get_monotonic_ns() + duration_ns;

	while (!err && (!trial.sample.run_count || get_monotonic_ns() < deadline_ns))
		err = run_trial(library, &trial);
	if (err || check_readings(&trial))
		snprintf(trial.sample.error, sizeof(trial.sample.error), "%s: %s", series->name,
			 error_get_message());
	return trial.sample;
}

void tls_write_samples(const struct tls_library_ops *library, const struct tls_series_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		struct tls_sample sample =
			take_sample(library, &tls_callgrind_meter, &list->items[i], 0);

		if (fwrite(&sample, sizeof(sample), 1, stdout) != 1 || fflush(stdout))
			break;
	}
}

/* Samples the tasks round-robin, so that a drift in speed affects all of them equally. */
int tls_collect_samples(const struct tls_plan *plan, const struct tls_library_ops *library,
			struct tls_series_list *list)
{
	bool use_worker = plan->meter == TLS_CALLGRIND_METER;
	size_t total_count = list->count * (use_worker ? 1 : plan->iterations), index;
	double total_duration = 0, elapsed = 0;
	struct callgrind_worker worker = {};
	int err = use_worker ? tls_callgrind_start_worker(&worker) : 0;

	for (index = 0; index < total_count; index++)
		total_duration += estimate_duration(&list->items[index % list->count].task);
	for (index = 0; !err && index < total_count && !is_interrupted(); index++) {
		struct tls_series *series = &list->items[index % list->count];
		struct tls_sample sample;

		progress_show(elapsed / total_duration, "%s", series->name);
		elapsed += estimate_duration(&series->task);
		if (*series->last_sample.error)
			continue;
		if (!use_worker)
			sample = take_sample(library, &tls_time_meter, series, SAMPLE_DURATION_NS);
		else if (fread(&sample, sizeof(sample), 1, worker.output) != 1)
			break;
		tls_series_add_sample(series, &sample);
	}
	progress_clear();
	return use_worker && !err ? tls_callgrind_stop_worker(&worker, index == total_count) : err;
}
