// SPDX-License-Identifier: GPL-2.0-or-later
#include "result/environment.h"

#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "util/file.h"
#include "util/text.h"

/* The value of the first of the comma-separated @keys that @cpuinfo has, or nullptr. */
static char *find_cpuinfo_value(const char *cpuinfo, const char *keys)
{
	auto_string_list key_list = string_list_split(keys, ",");

	string_list_for_each(key, &key_list) {
		autofree char *copy = cpuinfo ? xstrdup(cpuinfo) : nullptr;

		for (char *remaining = copy, *line; (line = strsep(&remaining, "\n"));) {
			if (streq(text_trim(strsep(&line, ":")), key) && line)
				return xstrdup(text_trim(line));
		}
	}
	return nullptr;
}

#if defined(__x86_64__) || defined(__i386__)
/* UML's /proc/cpuinfo calls the CPU "UML", but its processes execute the host's CPUID. */
static char *get_cpu_brand(void)
{
	unsigned int words[13] = {};

	for (size_t i = 0; i < 3; i++) {
		unsigned int *registers = &words[4 * i];

		if (!__get_cpuid(0x80000002 + i, registers, registers + 1, registers + 2,
				 registers + 3))
			return nullptr;
	}
	return xstrdup(text_trim((char *)words));
}

static const char *detect_hypervisor(void)
{
	unsigned int eax, ebx, ecx, edx, vendor[3];

	__cpuid(1, eax, ebx, ecx, edx);
	if (!(ecx >> 31))
		return nullptr;
	__cpuid(0x40000000, eax, vendor[0], vendor[1], vendor[2]);
	return memcmp(vendor, "TCGTCGTCGTCG", sizeof(vendor)) ? "kvm" : "emulated";
}
#else
static char *get_cpu_brand(void)
{
	return nullptr;
}

/* A QEMU board that does not report acceleration is assumed to be emulated. */
static const char *detect_hypervisor(void)
{
	autofree char *product = file_read_value("/sys/class/dmi/id/product_name");
	autofree char *vendor = file_read_value("/sys/class/dmi/id/sys_vendor");

	if (!access("/sys/hypervisor/type", F_OK) || streq(vendor, "Google") ||
	    (product && (strstr(product, "KVM") || streq(product, "Virtual Machine"))) ||
	    (product && streq(vendor, "Amazon EC2") && !strstr(product, "metal")))
		return "kvm";
	if ((product && strstr(product, "QEMU")) || !access("/sys/firmware/qemu_fw_cfg", F_OK) ||
	    !access("/sys/firmware/devicetree/base/fw-cfg@9020000", F_OK))
		return "emulated";
	return nullptr;
}
#endif

static const char *detect_platform(void)
{
	static const char *const declared_platforms[] = { "kvm", "emulated", "icount" };
	autofree char *cmdline = file_read_value("/proc/cmdline");
	autofree char *cpuinfo = file_read_value("/proc/cpuinfo");
	const char *hypervisor = detect_hypervisor();

	if (cpuinfo && strstr(cpuinfo, "User Mode Linux"))
		return "uml";
	/* Only the program that started the guest knows that its clock counts instructions. */
	for (size_t i = 0; cmdline && i < ARRAY_SIZE(declared_platforms); i++) {
		autofree char *parameter = xasprintf("macbench_platform=%s", declared_platforms[i]);

		if (strstr(cmdline, parameter))
			return declared_platforms[i];
	}
	return hypervisor ?: "native";
}

const char *environment_get_platform(void)
{
	static const char *platform;

	if (!platform)
		platform = detect_platform();
	return platform;
}

const char *platform_get_caveat(const char *platform)
{
	if (streq(platform, "emulated"))
		return "Emulated CPU: these timings say nothing about hardware.";
	if (streq(platform, "icount"))
		return "Emulated CPU, 1 ns = 1 instruction: these figures say nothing about time on hardware.";
	return nullptr;
}

static void detect_cpu(struct environment *environment)
{
	autofree char *cpuinfo = file_read_value("/proc/cpuinfo");
	autofree char *part = find_cpuinfo_value(cpuinfo, "CPU part");
	autofree char *implementer = find_cpuinfo_value(cpuinfo, "CPU implementer");
	autofree char *flags = find_cpuinfo_value(cpuinfo, "flags,Features,isa");
	char *model = streq(environment->platform, "uml") ? get_cpu_brand() : nullptr;

	model = model ?: find_cpuinfo_value(cpuinfo, "model name,Hardware,cpu");
	if (!model && part && implementer)
		model = xasprintf("implementer %s part %s", implementer, part);
	environment->cpu = model ?: xstrdup(environment->architecture);
	environment->cpu_flags = string_list_split(flags ?: "", " ");
	environment->cpus_online = sysconf(_SC_NPROCESSORS_ONLN);
}

static bool has_module_info(const void *data)
{
	const struct environment *environment = data;

	return environment->hz || environment->debug_options.count;
}

#define MEMBER(...) FIELD(struct environment, __VA_ARGS__)
const struct type_def environment_type = STRUCT_TYPE(
	struct environment, MEMBER(platform), MEMBER(machine), MEMBER(architecture), MEMBER(kernel),
	MEMBER(kernel_build), MEMBER(cpu), MEMBER(cpu_flags), MEMBER(cpus_online),
	MEMBER(uml_simd, .flags = FIELD_OMIT_EMPTY), MEMBER(macctl), MEMBER(date), MEMBER(command),
	MEMBER(preemption), MEMBER(hz, .flags = FIELD_OMIT_EMPTY),
	MEMBER(debug_options, .is_present = has_module_info),
	MEMBER(tsc_khz, .flags = FIELD_OMIT_EMPTY));

void environment_detect(struct environment *environment, const char *command_line)
{
	time_t now = time(nullptr);
	struct utsname system;
	char date[32];

	uname(&system);
	strftime(date, sizeof(date), "%FT%TZ", gmtime(&now));
	*environment = (struct environment){
		.platform = xstrdup(environment_get_platform()),
		.machine = xstrdup(system.nodename),
		.architecture = xstrdup(system.machine),
		.kernel = xstrdup(system.release),
		.kernel_build = xstrdup(system.version),
		.macctl = xstrdup(MACBENCH_VERSION),
		.date = xstrdup(date),
	};
	string_assign(&environment->command, command_line);
	detect_cpu(environment);
}
