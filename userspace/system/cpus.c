// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/cpus.h"

#include <errno.h>
#include <math.h>
#include <mntent.h>
#include <stdio.h>

#include "system/affinity.h"
#include "system/setting.h"
#include "system/sysfs.h"
#include "util/journal.h"

#define SMT_CONTROL CPU_DIR "/smt/control"

cpu_set_t cpus_get_online(void)
{
	return sysfs_read_cpus(CPU_DIR "/online");
}

/* The first online thread of @cpu's core. */
static int get_first_sibling(int cpu)
{
	cpu_set_t threads = sysfs_read_cpus(CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu);

	for (int first = 0; first < cpu; first++) {
		if (CPU_ISSET(first, &threads))
			return first;
	}
	return cpu;
}

bool cpus_have_siblings(void)
{
	cpu_set_t online = cpus_get_online();

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &online) && get_first_sibling(cpu) != cpu)
			return true;
	}
	return false;
}

/* Null if the machine does not distinguish core types. */
static char *format_core_type(int cpu)
{
	static const char *const intel_types[] = { "cpu_core", "cpu_atom", "cpu_lowpower" };
	double midr = sysfs_read_number(CPU_DIR "/cpu%d/regs/identification/midr_el1", cpu);

	if (isfinite(midr))
		return xasprintf("implementer 0x%02x part 0x%03x", (uint32_t)midr >> 24,
				 (uint32_t)midr >> 4 & 0xfff);
	for (size_t i = 0; i < ARRAY_SIZE(intel_types); i++) {
		cpu_set_t cpus = sysfs_read_cpus("/sys/devices/%s/cpus", intel_types[i]);

		if (CPU_ISSET(cpu, &cpus))
			return xstrdup(intel_types[i]);
	}
	return sysfs_read_text(CPU_DIR "/cpu%d/of_node/compatible", cpu);
}

char *cpus_format_core_types(const cpu_set_t *cpus)
{
	auto_string_list types = {};

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		autofree char *type = CPU_ISSET(cpu, cpus) ? format_core_type(cpu) : nullptr;

		if (type)
			string_list_add_unique(&types, type);
	}
	return types.count ? string_list_join(&types, ", ") : nullptr;
}

/* Version 1 of cpusets removes an offline CPU from every group, and never adds it again. */
static int check_cpusets(void)
{
	autofree char *mounts_path = xasprintf("%s/proc/self/mounts", system_root);
	FILE *mounts = setmntent(mounts_path, "re");
	const struct mntent *mount;
	int err = 0;

	while (mounts && !err && (mount = getmntent(mounts))) {
		autofree char *pattern = xasprintf("%s/*/tasks", mount->mnt_dir);
		auto_string_list groups = {};

		if (!streq(mount->mnt_type, "cgroup") || !hasmntopt(mount, "cpuset") ||
		    hasmntopt(mount, "cpuset_v2_mode"))
			continue;
		groups = sysfs_glob(pattern);
		if (groups.count)
			err = error_set(-EPERM,
					"the version 1 cpusets in %s would permanently lose an "
					"offline CPU; use --cpus instead",
					mount->mnt_dir);
	}
	if (mounts)
		endmntent(mounts);
	return err;
}

static int enable_smt(void)
{
	autofree char *control = sysfs_read_text(SMT_CONTROL);
	int err = streq(control, "off") ? setting_write(SMT_CONTROL, "on") : 0;

	if (err || cpus_have_siblings())
		return err;
	if (streq(control, "forceoff"))
		return error_set(-EPERM, "SMT is forced off until the next boot");
	return error_set(-ENODEV, "no core of this machine has a second thread online");
}

static int check_cpus_present(const cpu_set_t *listed)
{
	cpu_set_t present = sysfs_read_cpus(CPU_DIR "/present");

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, listed) && !CPU_ISSET(cpu, &present))
			return error_set(-ENODEV, "this machine has no CPU %d to park", cpu);
	}
	return 0;
}

/* Sets @to_offline to the @online CPUs that @request takes offline. */
static int select_offline_cpus(const struct state_request *request, const cpu_set_t *online,
			       cpu_set_t *to_offline)
{
	int core_index[CPU_SETSIZE] = {}, core_count = 0, kept_core_count;

	CPU_AND(to_offline, online, &request->parked);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		int first = CPU_ISSET(cpu, online) ? get_first_sibling(cpu) : -1;

		if (first < 0)
			continue;
		core_index[cpu] = first == cpu ? core_count++ : core_index[first];
		if (first != cpu && request->smt == TOGGLE_OFF)
			CPU_SET(cpu, to_offline);
	}
	if (request->parking != PARK_HALF && request->parking != PARK_ALL_BUT_ONE)
		return check_cpus_present(&request->parked);
	if (core_count < 2)
		return error_set(-ENODEV, "this machine has only one core online");
	kept_core_count = request->parking == PARK_HALF ? (core_count + 1) / 2 : 1;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (core_index[cpu] >= kept_core_count)
			CPU_SET(cpu, to_offline);
	}
	return 0;
}

static int take_offline(int cpu)
{
	autofree char *path = xasprintf(CPU_DIR "/cpu%d/online", cpu);
	int err = setting_write(path, "0");

	if (err == -ENOENT)
		return error_set(err, "this kernel cannot take CPU %d offline", cpu);
	return err;
}

/*
 * Siblings are taken offline one by one, as parked CPUs are. Switching smt/control off and on
 * again would also bring online those that the administrator keeps offline.
 */
int cpus_apply(const struct state_request *request)
{
	int err = request->smt == TOGGLE_ON ? enable_smt() : 0;
	cpu_set_t online = cpus_get_online(), to_offline;

	if (!err)
		err = select_offline_cpus(request, &online, &to_offline);
	if (err || !CPU_COUNT(&to_offline))
		return err;
	if (CPU_EQUAL(&to_offline, &online))
		return error_set(-EINVAL, "no CPU would stay online");
	err = check_cpusets() ?: affinity_save_all(&online, &to_offline);
	for (int cpu = CPU_SETSIZE - 1; !err && cpu >= 0; cpu--) {
		if (CPU_ISSET(cpu, &to_offline))
			err = take_offline(cpu);
	}
	return err;
}
