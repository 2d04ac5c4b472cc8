// SPDX-License-Identifier: GPL-2.0-or-later
/* Resource control and observation, on a mock machine made of plain files. */
#include <assert.h>
#include <errno.h>
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "system/cpus.h"
#include "system/frequency.h"
#include "system/hook.h"
#include "system/observer.h"
#include "system/sensors.h"
#include "system/setting.h"
#include "system/sysfs.h"
#include "util/journal.h"
#include "util/parse.h"

#define CPUS 8
#define POLICY CPU_DIR "/cpufreq/policy"
#define RAPL "/sys/class/powercap/intel-rapl"

/* Unlike cmocka's own comparison, this fails on NaN. */
#define assert_near(actual, expected) assert_true(fabs((actual) - (expected)) < 1e-6)

static char root[] = "/tmp/macctl-state-XXXXXX";

PRINTF(2) static void write_file(const char *value, const char *path_fmt, ...)
{
	char path[256];
	va_list args;
	FILE *file;

	va_start(args, path_fmt);
	vsnprintf(path + sprintf(path, "%s", root), sizeof(path) - sizeof(root), path_fmt, args);
	va_end(args);
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "we");
	assert(file); /* unlike cmocka, assert() is known not to return */
	fprintf(file, "%s\n", value);
	fclose(file);
}

static void write_policy(int first, const char *cpus, const char *steps, const char *max_khz)
{
	write_file(cpus, POLICY "%d/affected_cpus", first);
	write_file("400000", POLICY "%d/cpuinfo_min_freq", first);
	write_file(max_khz, POLICY "%d/cpuinfo_max_freq", first);
	write_file("600000", POLICY "%d/scaling_min_freq", first);
	write_file("1000000", POLICY "%d/scaling_max_freq", first);
	write_file("1000000", POLICY "%d/scaling_cur_freq", first);
	if (steps)
		write_file(steps, POLICY "%d/scaling_available_frequencies", first);
}

static void write_rapl_zone(const char *zone, const char *name, const char *microjoules)
{
	write_file(name, RAPL "%s/name", zone);
	write_file(microjoules, RAPL "%s/energy_uj", zone);
	write_file("100000000", RAPL "%s/max_energy_range_uj", zone);
}

/* Four cores of two threads, numbered as x86 does: two small ones with steps, two large without. */
static int create_mock_machine(void **unused)
{
	write_file("", JOURNAL_PATH);
	write_file("", "/proc/self/mounts");
	write_file("this-boot", "/proc/sys/kernel/random/boot_id");
	write_file("0-7", CPU_DIR "/online");
	write_file("0-7", CPU_DIR "/present");
	write_file("on", CPU_DIR "/smt/control");
	for (int cpu = 0; cpu < CPUS; cpu++) {
		autofree char *threads = xasprintf("%d,%d", cpu % 4, cpu % 4 + 4);

		write_file(threads, CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu);
		if (cpu)
			write_file("1", CPU_DIR "/cpu%d/online", cpu);
	}
	write_policy(0, "0 1 4 5", "1800000 1000000 600000 400000 ", "1800000");
	write_policy(2, "2 3 6 7", nullptr, "4700000");

	write_rapl_zone(":0", "package-0", "99000000");
	write_rapl_zone(":1", "package-1", "5000000");
	write_rapl_zone(":0:0", "core", "0");
	write_rapl_zone(":2", "psys", "0");
	write_file("x86_pkg_temp", "/sys/class/thermal/thermal_zone0/type");
	write_file("61000", "/sys/class/thermal/thermal_zone0/temp");
	write_file("iwlwifi_1", "/sys/class/thermal/thermal_zone1/type");
	write_file("90000", "/sys/class/thermal/thermal_zone1/temp");
	write_file("Mains", "/sys/class/power_supply/AC/type");
	write_file("1", "/sys/class/power_supply/AC/online");
	write_file("Battery", "/sys/class/power_supply/BAT0/type");
	write_file("1", "/sys/class/power_supply/BAT0/present");
	return journal_open(&state_journal, false);
}

static int close_journal(void **unused)
{
	journal_close(&state_journal);
	return 0;
}

static int create_root(void **unused)
{
	system_root = root;
	return !mkdtemp(root);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	return remove(path);
}

static int remove_root(void **unused)
{
	return nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void assert_text(char *actual, const char *expected)
{
	assert_non_null(actual);
	assert_string_equal(actual, expected);
	free(actual);
}

static void assert_error(int err, const char *expected_text)
{
	assert_true(err < 0);
	if (!strstr(error_get_message(), expected_text))
		fail_msg("'%s' lacks '%s'", error_get_message(), expected_text);
}

static char *format_offline_cpus(void)
{
	cpu_set_t offline = {};

	for (int cpu = 1; cpu < CPUS; cpu++) {
		if (sysfs_read_number(CPU_DIR "/cpu%d/online", cpu) == 0)
			CPU_SET(cpu, &offline);
	}
	return format_cpus(&offline);
}

static int apply_parking(const char *value, enum toggle smt)
{
	struct state_request request = { .smt = smt };

	assert_int_equal(journal_undo(&state_journal, 0), 0);
	free(request_parse_park(&request, value));
	return cpus_apply(&request);
}

static int apply_frequency(const char *value, const char *cpu_list)
{
	struct state_request request = {};
	cpu_set_t cpus;

	assert_int_equal(journal_undo(&state_journal, 0), 0);
	parse_cpus(cpu_list, &cpus);
	free(request_parse_freq(&request, value));
	return frequency_apply(&request, &cpus);
}

static void assert_limits(int policy, int lower, int upper)
{
	assert_int_equal(sysfs_read_number(POLICY "%d/scaling_min_freq", policy), lower);
	assert_int_equal(sysfs_read_number(POLICY "%d/scaling_max_freq", policy), upper);
}

static void values_are_normalized(void **unused)
{
	struct state_request request = {};

	assert_text(request_parse_freq(&request, "MID"), "mid");
	assert_text(request_parse_freq(&request, "1.8 GHz"), "1800000");
	assert_text(request_parse_freq(&request, "800mhz"), "800000");
	assert_text(request_parse_park(&request, "5 + 2+3"), "2-3+5");
	assert_text(request_parse_park(&request, "All-But-One"), "all-but-one");
	assert_text(request_parse_background(&request, "Memory : 3"), "memory:3");
	assert_text(request_parse_toggle(&request.smt, "No"), "off");

	assert_error(-!request_parse_freq(&request, "1800"), "in kHz");
	assert_error(-!request_parse_freq(&request, "fast"), "min, mid, max");
	assert_error(-!request_parse_park(&request, "3-1"), "not a CPU list");
	assert_error(-!request_parse_background(&request, "cpu:0"), "number of threads");
	assert_error(-!request_parse_toggle(&request.smt, "forceoff"), "neither on nor off");
}

static void parking_counts_whole_cores(void **unused)
{
	static const struct {
		const char *apply_parking, *offline;
		enum toggle smt;
	} cases[] = {
		{ "half", "2-3,6-7" },
		{ "all-but-one", "1-3,5-7", TOGGLE_ON },
		{ "none", "4-7", TOGGLE_OFF },
		{ "half", "2-7", TOGGLE_OFF },
		{ "1+6", "1,6" },
		{ "none", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(apply_parking(cases[i].apply_parking, cases[i].smt), 0);
		assert_text(format_offline_cpus(), cases[i].offline);
	}
	assert_error(apply_parking("0", TOGGLE_UNSET), "cannot take CPU 0 offline");
	assert_error(apply_parking("8", TOGGLE_UNSET), "no CPU 8");
	assert_error(apply_parking("0-7", TOGGLE_UNSET), "no CPU would stay online");
}

static void cpuset_v1_prevents_hotplug(void **unused)
{
	write_file("cgroup /cpuset cgroup rw,cpuset 0 0", "/proc/self/mounts");
	assert_int_equal(apply_parking("1", TOGGLE_UNSET), 0);
	write_file("", "/cpuset/containers/tasks");
	assert_error(apply_parking("1", TOGGLE_UNSET), "version 1 cpusets");
	assert_text(format_offline_cpus(), "");
}

static void each_policy_has_its_own_levels(void **unused)
{
	assert_int_equal(apply_frequency("mid", "0-7"), 0);
	assert_limits(0, 1000000, 1000000);
	assert_limits(2, 2500000, 2500000);
	assert_int_equal(apply_frequency("max", "0-7"), 0);
	assert_limits(0, 1800000, 1800000);
	assert_limits(2, 4700000, 4700000);

	assert_error(apply_frequency("3GHz", "0-7"),
		     "policy0 has no step of 3000000 kHz, only 1800000, ");
	assert_error(apply_frequency("5GHz", "2"), "policy2 runs at 400000 to 4700000 kHz");
	assert_int_equal(apply_frequency("3GHz", "2"), 0);
	assert_limits(0, 600000, 1000000);
	assert_limits(2, 3000000, 3000000);

	assert_int_equal(setting_verify_all(), 0);
	write_file("2000000", POLICY "2/scaling_max_freq");
	assert_error(setting_verify_all(), "was set to 3000000 but reads 2000000");
}

/* If a kill truncates the journal, even within a line, its complete entries are undone. */
static void truncated_journal_restores_settings(void **unused)
{
	autofree char *path = xasprintf("%s" JOURNAL_PATH, root);

	srandom(1);
	for (int round = 0; round < 50; round++) {
		FILE *log;

		for (long remaining = random() % 6; remaining; remaining--) {
			autofree char *file =
				xasprintf(POLICY "%ld/scaling_%s_freq", random() % 2 * 2,
					  random() % 2 ? "min" : "max");
			autofree char *value = xasprintf("%ld", random());

			assert_int_equal(setting_write(file, value), 0);
		}
		journal_close(&state_journal);
		log = fopen(path, "ae");
		assert(log); /* unlike cmocka, assert() is known not to return */
		fprintf(log, "%.*s", (int)(random() % 90),
			"this-boot " POLICY "0/scaling_max_freq 1000000");
		fclose(log);

		assert_int_equal(journal_open(&state_journal, false), 0);
		assert_int_equal(journal_undo(&state_journal, 0), 0);
		assert_limits(0, 600000, 1000000);
		assert_limits(2, 600000, 1000000);
	}
}

static void journal_from_another_boot_is_ignored(void **unused)
{
	journal_close(&state_journal);
	write_file("last-boot " CPU_DIR "/cpu1/online 0\nthis-boot /etc/passwd 0", JOURNAL_PATH);
	assert_int_equal(journal_open(&state_journal, false), 0);
	assert_int_equal(state_journal.entries.count, 0);
}

static void only_cpu_sensors_are_used(void **unused)
{
	struct energy_reading before, after;

	sensors_discover();
	assert_near(sensors_read_temperature_c(), 61);
	assert_string_equal(sensors_get_power_source(), "mains");
	write_file("0", "/sys/class/power_supply/AC/online");
	assert_string_equal(sensors_get_power_source(), "battery");

	sensors_read_energy(&before);
	write_rapl_zone(":0", "package-0", "2000000"); /* it wrapped */
	write_rapl_zone(":1", "package-1", "9000000");
	write_rapl_zone(":0:0", "core", "1000000");
	write_rapl_zone(":2", "psys", "20000000");
	sensors_read_energy(&after);
	assert_near(sensors_compute_joules(&before, &after), 3 + 4);
}

/* The kernel removes the RAPL zone of a package whose CPUs are all offline. */
static void rapl_zones_follow_cpu_hotplug(void **unused)
{
	autofree char *zone_name = xasprintf("%s" RAPL ":1/name", root);
	autofree char *zone_energy = xasprintf("%s" RAPL ":1/energy_uj", root);
	struct energy_reading before, after;

	write_file("0-1", CPU_DIR "/online");
	assert_int_equal(unlink(zone_name) | unlink(zone_energy), 0);
	assert_true(observer_has_sensors(&(cpu_set_t){}));
	sensors_read_energy(&before);
	write_rapl_zone(":0", "package-0", "99500000");
	sensors_read_energy(&after);
	assert_near(sensors_compute_joules(&before, &after), 0.5);

	write_file("0-7", CPU_DIR "/online");
	write_rapl_zone(":1", "package-1", "5000000");
	assert_true(observer_has_sensors(&(cpu_set_t){}));
	sensors_read_energy(&before);
	write_rapl_zone(":1", "package-1", "9000000");
	sensors_read_energy(&after);
	assert_near(sensors_compute_joules(&before, &after), 4);
}

/* With no_turbo set, intel_pstate shows the base frequency as the upper limit. */
static void intel_pstate_limits_are_saved_before_no_turbo(void **unused)
{
	autofree char *no_turbo = xasprintf("%s" CPU_DIR "/intel_pstate/no_turbo", root);
	cpu_set_t cpus = cpus_get_online();

	write_file("0", CPU_DIR "/intel_pstate/no_turbo");
	write_file("4700000", POLICY "2/scaling_max_freq");
	assert_int_equal(frequency_apply(&(struct state_request){ .boost = TOGGLE_OFF }, &cpus), 0);
	write_file("2100000", POLICY "2/scaling_max_freq");
	assert_int_equal(frequency_apply(&(struct state_request){ .level = LEVEL_MIN }, &cpus), 0);
	assert_limits(2, 400000, 400000);

	assert_int_equal(journal_undo(&state_journal, 0), 0);
	assert_int_equal(frequency_get_boost(), TOGGLE_ON);
	assert_int_equal(unlink(no_turbo), 0);
	assert_limits(2, 600000, 4700000);
}

static void measured_frequency_takes_precedence_over_requested(void **unused)
{
	assert_near(frequency_read_khz(POLICY "0"), 1000000);
	write_file("612000", POLICY "0/cpuinfo_avg_freq");
	assert_near(frequency_read_khz(POLICY "0"), 612000);
}

static void irq_affinity_is_restored_after_parking(void **unused)
{
	write_file("3", "/proc/irq/24/smp_affinity_list");
	write_file("1", "/proc/irq/25/smp_affinity_list");
	assert_int_equal(apply_parking("3", TOGGLE_UNSET), 0);
	write_file("0-2,4-7", "/proc/irq/24/smp_affinity_list");
	write_file("2", "/proc/irq/25/smp_affinity_list"); /* as irqbalance would */
	assert_int_equal(journal_undo(&state_journal, 0), 0);
	assert_text(sysfs_read_text("/proc/irq/24/smp_affinity_list"), "3");
	assert_text(sysfs_read_text("/proc/irq/25/smp_affinity_list"), "2");
}

static void observed_state_describes_the_used_cpus(void **unused)
{
	struct row_observed *observed = value_new(&row_observed_type);
	cpu_set_t large_cpus, all_cpus = cpus_get_online();

	write_file("0x00000000410fd034", CPU_DIR "/cpu0/regs/identification/midr_el1");
	write_file("0x00000000410fd083", CPU_DIR "/cpu2/regs/identification/midr_el1");
	write_file("performance", POLICY "0/scaling_governor");
	write_file("schedutil", POLICY "2/scaling_governor");
	write_file("2000000", POLICY "2/scaling_max_freq");
	parse_cpus("2", &large_cpus);
	observer_read_state(observed, &large_cpus);
	assert_string_equal(observed->cpus_used, "2");
	assert_string_equal(observed->core_type, "implementer 0x41 part 0xd08");
	assert_string_equal(observed->governor, "schedutil");
	assert_near(frequency_get_common_limit_ghz(&large_cpus), 2);

	observer_read_state(observed, &all_cpus);
	assert_string_equal(observed->core_type,
			    "implementer 0x41 part 0xd03, implementer 0x41 part 0xd08");
	assert_string_equal(observed->governor, "performance, schedutil");
	assert_true(isnan(frequency_get_common_limit_ghz(&all_cpus)));
	value_delete(&row_observed_type, observed);
}

static void load_following_governor_extends_the_warmup(void **unused)
{
	struct cell cell = {};

	write_file("performance", POLICY "0/scaling_governor");
	write_file("schedutil", POLICY "2/scaling_governor");
	assert_int_equal(system_hook.get_min_warmup_ns(&cell), 250 * NS_PER_MS);
	CPU_SET(0, &cell.cpus);
	assert_int_equal(system_hook.get_min_warmup_ns(&cell), 0);
	CPU_SET(2, &cell.cpus);
	assert_int_equal(apply_frequency("max", "0-7"), 0);
	assert_int_equal(system_hook.get_min_warmup_ns(&cell), 0);
}

static void energy_is_power_over_throughput(void **unused)
{
	struct sensor_totals totals = { .joules = 30, .metered_ns = 2e9 };
	struct row_observed observed = {};

	observer_summarize(&observed, &totals, 1e6, 2e9);
	assert_near(observed.power_w, 15);
	assert_near(observed.energy_nj_per_op, 15000);
	assert_near(observed.energy_nj_per_byte, 7.5);
	observer_summarize(&observed, &totals, 1e6, 0);
	assert_true(isnan(observed.energy_nj_per_byte));
	totals.joules = 0;
	observer_summarize(&observed, &totals, 1e6, 2e9);
	assert_true(isnan(observed.power_w) && isnan(observed.energy_nj_per_op));
}

#define MOCK_MACHINE_TEST(test) \
	cmocka_unit_test_setup_teardown(test, create_mock_machine, close_journal)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_are_normalized),
		MOCK_MACHINE_TEST(parking_counts_whole_cores),
		MOCK_MACHINE_TEST(cpuset_v1_prevents_hotplug),
		MOCK_MACHINE_TEST(each_policy_has_its_own_levels),
		MOCK_MACHINE_TEST(truncated_journal_restores_settings),
		MOCK_MACHINE_TEST(journal_from_another_boot_is_ignored),
		MOCK_MACHINE_TEST(only_cpu_sensors_are_used),
		MOCK_MACHINE_TEST(rapl_zones_follow_cpu_hotplug),
		MOCK_MACHINE_TEST(intel_pstate_limits_are_saved_before_no_turbo),
		MOCK_MACHINE_TEST(measured_frequency_takes_precedence_over_requested),
		MOCK_MACHINE_TEST(irq_affinity_is_restored_after_parking),
		MOCK_MACHINE_TEST(observed_state_describes_the_used_cpus),
		MOCK_MACHINE_TEST(load_following_governor_extends_the_warmup),
		cmocka_unit_test(energy_is_power_over_throughput),
	};

	return cmocka_run_group_tests(tests, create_root, remove_root);
}
