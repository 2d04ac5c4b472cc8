// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/observer.h"

#include <errno.h>
#include <semaphore.h>
#include <unistd.h>

#include "system/cpus.h"
#include "system/frequency.h"
#include "system/sensors.h"
#include "system/sysfs.h"
#include "system/thread.h"
#include "util/parse.h"

/* Each sample takes CPU time from a session, so the interval is long. */
#define MAX_SAMPLE_INTERVAL_NS NS_PER_S

struct observer {
	struct state_request request;
	const struct string_list *policies;
	uint64_t start_ns, end_ns;
	pthread_t thread;
	bool thread_started;
	sem_t run_finished;

	struct sensor_totals totals;
	bool frequency_matched;
};

struct topology {
	cpu_set_t online, cpus; /* the key of the cache */
	bool smt;
	struct string_list policies;
	char *core_type;
};

/* The result is cached, because reading every CPU's files is slow on a large machine. */
static const struct topology *get_topology(const cpu_set_t *cpus)
{
	static struct topology cache;
	cpu_set_t online = cpus_get_online();

	if (CPU_EQUAL(&online, &cache.online) && CPU_EQUAL(cpus, &cache.cpus))
		return &cache;
	if (!CPU_EQUAL(&online, &cache.online)) {
		cache.smt = cpus_have_siblings();
		sensors_discover();
	}
	string_list_free(&cache.policies);
	free(cache.core_type);
	cache = (struct topology){ online, *cpus, cache.smt, frequency_find_policies(cpus),
				   cpus_format_core_types(cpus) };
	return &cache;
}

bool observer_has_sensors(const cpu_set_t *cpus)
{
	return get_topology(cpus)->policies.count || sensors_are_present();
}

void observer_read_state(struct row_observed *observed, const cpu_set_t *cpus)
{
	const struct topology *topology = get_topology(cpus);
	enum toggle boost = frequency_get_boost();

	value_free(&row_observed_type, observed);
	observed->cpus_online = format_cpus(&topology->online);
	observed->cpus_used = format_cpus(cpus);
	string_assign(&observed->core_type, topology->core_type);
	observed->smt = topology->smt;
	if (boost) {
		observed->boost = value_new(&bool_type);
		*observed->boost = boost == TOGGLE_ON;
	}
	string_assign(&observed->power_source, sensors_get_power_source());
	observed->frequency_driver = frequency_read_distinct(&topology->policies, "scaling_driver");
	observed->governor = frequency_read_distinct(&topology->policies, "scaling_governor");
}

static double divide_or_nan(double dividend, double divisor)
{
	return dividend > 0 && divisor > 0 ? dividend / divisor : NAN;
}

void observer_summarize(struct row_observed *observed, const struct sensor_totals *totals,
			double ops_per_s, double bytes_per_s)
{
	if (totals->khz_count) {
		observed->frequency_khz = totals->khz_sum / totals->khz_count;
		observed->frequency_low_khz = totals->min_khz;
		observed->frequency_high_khz = totals->max_khz;
	}
	if (totals->max_temperature_c > 0)
		observed->temperature_c = totals->max_temperature_c;
	/* An energy counter that does not increment, as in many guests, gives NaN. */
	observed->power_w = divide_or_nan(totals->joules * 1e9, totals->metered_ns);
	observed->energy_nj_per_op = divide_or_nan(observed->power_w * 1e9, ops_per_s);
	observed->energy_nj_per_byte = divide_or_nan(observed->power_w * 1e9, bytes_per_s);
}

static void add_totals(struct sensor_totals *sum, const struct sensor_totals *addend)
{
	if (addend->khz_count)
		sum->min_khz =
			sum->khz_count ? fmin(sum->min_khz, addend->min_khz) : addend->min_khz;
	sum->max_khz = fmax(sum->max_khz, addend->max_khz);
	sum->khz_sum += addend->khz_sum;
	sum->khz_count += addend->khz_count;
	sum->joules += addend->joules;
	sum->metered_ns += addend->metered_ns;
	sum->max_temperature_c = fmax(sum->max_temperature_c, addend->max_temperature_c);
}

static void sample_sensors(struct observer *observer)
{
	struct sensor_totals *totals = &observer->totals;

	string_list_for_each(policy, observer->policies) {
		double khz = frequency_read_khz(policy);

		/* With many sessions, this thread may be scheduled only after the window. */
		if (isnan(khz) || get_monotonic_ns() > observer->end_ns)
			continue;
		add_totals(totals, &(struct sensor_totals){ khz, 1, khz, khz });
		if (observer->request.level && !observer->frequency_matched)
			observer->frequency_matched =
				frequency_matches_request(&observer->request, policy, khz);
	}
	totals->max_temperature_c = fmax(totals->max_temperature_c, sensors_read_temperature_c());
}

/* Returns false if the run ended before @time_ns. */
static bool sleep_until(struct observer *observer, uint64_t time_ns)
{
	const struct timespec deadline = ns_to_timespec(time_ns);

	if (TEMP_FAILURE_RETRY(sem_clockwait(&observer->run_finished, CLOCK_MONOTONIC, &deadline)))
		return true;
	return get_monotonic_ns() >= time_ns;
}

static void *run_sampler(void *data)
{
	struct observer *observer = data;
	uint64_t window_ns = observer->end_ns - observer->start_ns;
	uint64_t step_count = window_ns / MAX_SAMPLE_INTERVAL_NS + 2;
	struct energy_reading before, after;

	if (!sleep_until(observer, observer->start_ns))
		return nullptr;
	sensors_read_energy(&before);
	for (uint64_t step = 1; step <= step_count; step++) {
		if (!sleep_until(observer, observer->start_ns + window_ns / step_count * step))
			break;
		sensors_read_energy(&after);
		/* A late reading would include the idle time after the run. */
		if (after.time_ns <= observer->end_ns + window_ns / 20) {
			observer->totals.joules += sensors_compute_joules(&before, &after);
			observer->totals.metered_ns += (double)(after.time_ns - before.time_ns);
		}
		before = after;
		if (step < step_count)
			sample_sensors(observer);
	}
	return nullptr;
}

struct observer *observer_start(const struct state_request *request, const cpu_set_t *cpus,
				uint64_t start_ns, uint64_t end_ns)
{
	struct observer *observer = xcalloc(1, sizeof(*observer));
	bool has_sensors = observer_has_sensors(cpus);

	*observer = (struct observer){ *request, &get_topology(cpus)->policies, start_ns, end_ns };
	sem_init(&observer->run_finished, 0, 0);
	observer->thread_started =
		has_sensors &&
		!thread_start(&observer->thread, "macbench-sample", run_sampler, observer);
	return observer;
}

int observer_stop(struct observer *observer, struct sensor_totals *totals)
{
	const struct sensor_totals *samples = &observer->totals;
	int err = 0;

	sem_post(&observer->run_finished);
	if (observer->thread_started)
		pthread_join(observer->thread, nullptr);
	if (totals)
		add_totals(totals, samples);
	if (totals && observer->request.level && samples->khz_count && !observer->frequency_matched)
		err = error_set(-ESTALE, "--freq was applied, but the CPUs ran at %.0f kHz",
				samples->khz_sum / samples->khz_count);
	sem_destroy(&observer->run_finished);
	free(observer);
	return err;
}
