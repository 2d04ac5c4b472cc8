/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cpufreq: boost, and pinning a frequency through equal limits, which every driver supports. */
#ifndef MACCTL_SYSTEM_FREQUENCY_H
#define MACCTL_SYSTEM_FREQUENCY_H

#include "config/resources.h"
#include "util/strings.h"

/* TOGGLE_UNSET where the machine has no such control. */
enum toggle frequency_get_boost(void);

/* The directories of the policies that govern any of @cpus. */
struct string_list frequency_find_policies(const cpu_set_t *cpus);

/* The distinct values of the file @name in @policies, separated by commas, or null. */
char *frequency_read_distinct(const struct string_list *policies, const char *name);

/* Whether a governor raises the frequency of one of @cpus gradually with its load. */
bool frequency_follows_load(const cpu_set_t *cpus);

/* The actual frequency of @policy, from the most direct source that it has, or NaN. */
double frequency_read_khz(const char *policy);
double frequency_read_cpu_ghz(int cpu);

/* The upper limit of @cpus, or NaN if they do not all have the same one. */
double frequency_get_common_limit_ghz(const cpu_set_t *cpus);

/* Requires state_journal to be open. Skips a policy outside @cpus that lacks the frequency. */
int frequency_apply(const struct state_request *request, const cpu_set_t *cpus);

/* Whether @khz is within the tolerance of the frequency to which @request pinned @policy. */
bool frequency_matches_request(const struct state_request *request, const char *policy, double khz);

#endif
