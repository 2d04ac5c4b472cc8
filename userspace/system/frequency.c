// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/frequency.h"

#include <errno.h>
#include <math.h>

#include "system/cpus.h"
#include "system/setting.h"
#include "system/sysfs.h"
#include "util/parse.h"

#define NO_TURBO CPU_DIR "/intel_pstate/no_turbo"
#define MIN_PERF_PERCENT CPU_DIR "/intel_pstate/min_perf_pct"
#define BOOST CPU_DIR "/cpufreq/boost"
#define DEFAULT_STEP_KHZ 100e3
#define PROBE_TIMEOUT_NS (50 * NS_PER_MS)
#define FREQUENCY_TOLERANCE 0.1

enum toggle frequency_get_boost(void)
{
	double no_turbo = sysfs_read_number(NO_TURBO);
	double on = isnan(no_turbo) ? sysfs_read_number(BOOST) : 1 - no_turbo;

	return isnan(on) ? TOGGLE_UNSET : on ? TOGGLE_ON : TOGGLE_OFF;
}

/*
 * Except on x86, where it is computed from APERF and MPERF, scaling_cur_freq is only the last
 * frequency that the governor requested. cpuinfo_avg_freq comes from hardware counters, and
 * cpuinfo_cur_freq (readable only by root) from the driver's hardware or firmware.
 */
double frequency_read_khz(const char *policy)
{
	static const char *const files[] = {
		"cpuinfo_avg_freq",
#if !defined(__x86_64__) && !defined(__i386__)
		"cpuinfo_cur_freq",
#endif
		"scaling_cur_freq",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		double khz = sysfs_read_number("%s/%s", policy, files[i]);

		if (khz > 0)
			return khz;
	}
	return NAN;
}

double frequency_read_cpu_ghz(int cpu)
{
	autofree char *policy = xasprintf(CPU_DIR "/cpu%d/cpufreq", cpu);

	return frequency_read_khz(policy) / 1e6;
}

struct string_list frequency_find_policies(const cpu_set_t *cpus)
{
	auto_string_list all_policies = sysfs_glob(CPU_DIR "/cpufreq/policy*");
	struct string_list policies = {};

	string_list_for_each(policy, &all_policies) {
		cpu_set_t policy_cpus = sysfs_read_cpus("%s/affected_cpus", policy);

		CPU_AND(&policy_cpus, &policy_cpus, cpus);
		if (CPU_COUNT(&policy_cpus))
			string_list_add(&policies, policy);
	}
	return policies;
}

char *frequency_read_distinct(const struct string_list *policies, const char *name)
{
	auto_string_list values = {};

	string_list_for_each(policy, policies) {
		autofree char *value = sysfs_read_text("%s/%s", policy, name);

		if (value)
			string_list_add_unique(&values, value);
	}
	return values.count ? string_list_join(&values, ", ") : nullptr;
}

double frequency_get_common_limit_ghz(const cpu_set_t *cpus)
{
	auto_string_list policies = frequency_find_policies(cpus);
	autofree char *limits = frequency_read_distinct(&policies, "scaling_max_freq");

	return limits && !strchr(limits, ',') ? strtod(limits, nullptr) / 1e6 : NAN;
}

bool frequency_follows_load(const cpu_set_t *cpus)
{
	auto_string_list policies = frequency_find_policies(cpus);

	string_list_for_each(policy, &policies) {
		autofree char *governor = sysfs_read_text("%s/scaling_governor", policy);

		if ((streq(governor, "schedutil") || streq(governor, "ondemand") ||
		     streq(governor, "conservative")) &&
		    sysfs_read_number("%s/scaling_min_freq", policy) <
			    sysfs_read_number("%s/scaling_max_freq", policy))
			return true;
	}
	return false;
}

/* Journals the file @name of each policy that has it, and writes @value unless that is null. */
static int write_each_policy(const struct string_list *policies, const char *name,
			     const char *value)
{
	string_list_for_each(policy, policies) {
		autofree char *path = xasprintf("%s/%s", policy, name);
		int err = value ? setting_write(path, value) : setting_save(path);

		if (err && err != -ENOENT)
			return err;
	}
	return 0;
}

/*
 * Switching boost changes the limits that sysfs shows, so they are journaled first. The exception
 * is enabling intel_pstate's turbo: until then sysfs shows the base frequency instead of the
 * user's upper limit, which the switch preserves.
 */
static int set_boost(const struct string_list *policies, bool on)
{
	static const char *const affected_files[] = { "scaling_min_freq", "scaling_max_freq",
						      "boost" };
	bool intel_pstate = !isnan(sysfs_read_number(NO_TURBO));
	int err = 0;

	if (frequency_get_boost() == TOGGLE_UNSET)
		return error_set(-ENODEV, "this machine has no control for boost");
	if (intel_pstate && (on || frequency_get_boost() == TOGGLE_OFF))
		return setting_write(NO_TURBO, on ? "0" : "1");
	for (size_t i = 0; i < ARRAY_SIZE(affected_files); i++)
		err = err ?: write_each_policy(policies, affected_files[i], nullptr);
	if (intel_pstate) {
		/* Disabling turbo also lowers this global minimum. */
		err = err ?: setting_save(MIN_PERF_PERCENT);
		return err && err != -ENOENT ? err : setting_write(NO_TURBO, "1");
	}
	err = err ?: setting_write(BOOST, on ? "1" : "0");
	return err || !on ? err : write_each_policy(policies, "boost", "1");
}

/* The frequencies that @policy can run at now. Empty if it takes any value in its range. */
static struct string_list list_steps(const char *policy)
{
	autofree char *normal = sysfs_read_text("%s/scaling_available_frequencies", policy);
	bool boosting =
		frequency_get_boost() == TOGGLE_ON && sysfs_read_number("%s/boost", policy) != 0;
	autofree char *boosted =
		boosting ? sysfs_read_text("%s/scaling_boost_frequencies", policy) : nullptr;
	autofree char *combined = xasprintf("%s %s", boosted ? boosted : "", normal ? normal : "");

	return string_list_split(normal ? combined : "", " ");
}

static double find_nearest_step(const struct string_list *steps, double khz)
{
	double best = INFINITY;

	string_list_for_each(step, steps) {
		double candidate = strtod(step, nullptr);
		double improvement = fabs(best - khz) - fabs(candidate - khz);

		if (improvement > 0 || (improvement == 0 && candidate < best))
			best = candidate;
	}
	return best;
}

/* With turbo off, intel_pstate may report the turbo frequency. Writing it reveals the limit. */
static double probe_max_khz(const char *policy, double reported_khz)
{
	autofree char *path = xasprintf("%s/scaling_max_freq", policy);
	autofree char *value = xasprintf("%.0f", reported_khz);

	if (frequency_get_boost() != TOGGLE_OFF || setting_save(path) || sysfs_write(path, value))
		return reported_khz;
	(void)sysfs_wait_for_value(path, value, PROBE_TIMEOUT_NS);
	return sysfs_read_number("%s", path);
}

static int select_frequency(const struct state_request *request, const char *policy, double *khz)
{
	auto_string_list steps = list_steps(policy);
	autofree char *step_list = string_list_join(&steps, ", ");
	double low = sysfs_read_number("%s/cpuinfo_min_freq", policy);
	double high = sysfs_read_number("%s/cpuinfo_max_freq", policy);
	double middle;

	if (isnan(low) || isnan(high))
		return error_set(-EIO, "%s has no cpuinfo_min_freq or cpuinfo_max_freq", policy);
	if (*step_list) {
		low = find_nearest_step(&steps, low);
		high = find_nearest_step(&steps, high);
		middle = find_nearest_step(&steps, (low + high) / 2);
	} else {
		high = probe_max_khz(policy, high);
		middle = low + DEFAULT_STEP_KHZ * floor((high - low) / 2 / DEFAULT_STEP_KHZ);
	}
	*khz = (double[]){ [LEVEL_MIN] = low, middle, high, request->khz }[request->level];
	if (*step_list && find_nearest_step(&steps, *khz) != *khz)
		return error_set(-ERANGE, "%s has no step of %.0f kHz, only %s", basename(policy),
				 *khz, step_list);
	if (*khz < low || *khz > high)
		return error_set(-ERANGE, "%s runs at %.0f to %.0f kHz, not at %.0f",
				 basename(policy), low, high, *khz);
	return 0;
}

static int pin_policy(const char *policy, double khz)
{
	autofree char *lower = xasprintf("%s/scaling_min_freq", policy);
	autofree char *upper = xasprintf("%s/scaling_max_freq", policy);
	autofree char *value = xasprintf("%.0f", khz);
	/* The lower limit must never exceed the upper one. */
	bool rising = khz > sysfs_read_number("%s", upper);
	int err = setting_write(rising ? upper : lower, value);

	return err ? err : setting_write(rising ? lower : upper, value);
}

static int pin_policies(const struct state_request *request, const struct string_list *policies,
			const cpu_set_t *cpus)
{
	auto_string_list required = frequency_find_policies(cpus);
	cpu_set_t pinned_cpus = {};

	string_list_for_each(policy, policies) {
		cpu_set_t affected = sysfs_read_cpus("%s/affected_cpus", policy);
		double khz;
		int err = select_frequency(request, policy, &khz);

		if (err == -ERANGE && !string_list_contains(&required, policy))
			continue;
		if (!err)
			err = pin_policy(policy, khz);
		if (err)
			return err;
		CPU_OR(&pinned_cpus, &pinned_cpus, &affected);
	}
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, cpus) && !CPU_ISSET(cpu, &pinned_cpus))
			return error_set(-ENODEV, "no cpufreq driver controls CPU %d", cpu);
	}
	return 0;
}

int frequency_apply(const struct state_request *request, const cpu_set_t *cpus)
{
	cpu_set_t online = cpus_get_online();
	auto_string_list policies = frequency_find_policies(&online);
	int err = request->boost ? set_boost(&policies, request->boost == TOGGLE_ON) : 0;

	return err || !request->level ? err : pin_policies(request, &policies, cpus);
}

bool frequency_matches_request(const struct state_request *request, const char *policy, double khz)
{
	double pinned_khz = sysfs_read_number("%s/scaling_max_freq", policy);
	double min_khz = sysfs_read_number("%s/cpuinfo_min_freq", policy);

	/* Power and thermal limits may keep "max" well below the turbo frequency. */
	if (request->level == LEVEL_MAX && khz > min_khz * (1 + FREQUENCY_TOLERANCE))
		return true;
	return fabs(khz - pinned_khz) <= FREQUENCY_TOLERANCE * pinned_khz;
}
