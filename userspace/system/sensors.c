// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/sensors.h"

#include <fnmatch.h>
#include <math.h>

#include "system/sysfs.h"

static struct string_list temperature_files, energy_files, charger_files, battery_files;

/* Adds @file of each of @directories, a glob, whose @name_file matches one of @name_patterns. */
static void add_sensors(struct string_list *files, const char *directories, const char *name_file,
			const char *const *name_patterns, const char *file)
{
	auto_string_list matches = sysfs_glob(directories);

	string_list_for_each(directory, &matches) {
		autofree char *name = sysfs_read_text("%s/%s", directory, name_file);
		autofree char *scope = sysfs_read_text("%s/scope", directory);
		autofree char *path = xasprintf("%s/%s", directory, file);

		if (streq(scope, "Device")) /* such as the battery of a mouse */
			continue;
		for (const char *const *pattern = name_patterns; name && *pattern; pattern++) {
			if (!fnmatch(*pattern, name, FNM_CASEFOLD) &&
			    !isnan(sysfs_read_number("%s", path)))
				string_list_add_unique(files, path);
		}
	}
}

void sensors_discover(void)
{
	static const char supplies[] = "/sys/class/power_supply/*";

	string_list_free(&temperature_files);
	string_list_free(&energy_files);
	string_list_free(&charger_files);
	string_list_free(&battery_files);
	add_sensors(&temperature_files, "/sys/class/thermal/thermal_zone*", "type",
		    (const char *[]){ "x86_pkg_temp", "*cpu*", "soc*", nullptr }, "temp");
	add_sensors(&temperature_files, "/sys/class/hwmon/hwmon*", "name",
		    (const char *[]){ "coretemp", "k10temp", nullptr }, "temp1_input");
	/* The core, platform and MMIO zones overlap with the package zones. */
	add_sensors(&energy_files, "/sys/class/powercap/intel-rapl:*", "name",
		    (const char *[]){ "package-*", nullptr }, "energy_uj");
	add_sensors(&charger_files, supplies, "type",
		    (const char *[]){ "Mains", "USB*", "Wireless", nullptr }, "online");
	add_sensors(&battery_files, supplies, "type", (const char *[]){ "Battery", nullptr },
		    "present");
}

bool sensors_are_present(void)
{
	return temperature_files.count || energy_files.count;
}

static double read_maximum(const struct string_list *files)
{
	double maximum = NAN;

	string_list_for_each(file, files)
		maximum = fmax(maximum, sysfs_read_number("%s", file));
	return maximum;
}

double sensors_read_temperature_c(void)
{
	return read_maximum(&temperature_files) / 1000;
}

const char *sensors_get_power_source(void)
{
	double charging = read_maximum(&charger_files);

	if (charging > 0)
		return "mains";
	return charging == 0 && read_maximum(&battery_files) > 0 ? "battery" : nullptr;
}

void sensors_read_energy(struct energy_reading *reading)
{
	for (size_t i = 0; i < energy_files.count && i < MAX_PACKAGES; i++)
		reading->microjoules[i] = sysfs_read_number("%s", energy_files.items[i]);
	reading->time_ns = get_monotonic_ns();
}

double sensors_compute_joules(const struct energy_reading *from, const struct energy_reading *to)
{
	size_t count = energy_files.count;
	double total = 0;

	if (!count || count > MAX_PACKAGES)
		return NAN;
	for (size_t i = 0; i < count; i++) {
		const char *file = energy_files.items[i];
		double microjoules = to->microjoules[i] - from->microjoules[i];

		if (microjoules < 0)
			microjoules += sysfs_read_number("%.*smax_energy_range_uj",
							 (int)(basename(file) - file), file);
		total += microjoules;
	}
	return total / 1e6;
}
