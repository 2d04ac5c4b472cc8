// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cpufreq driver for guests, which have none. It does not change the real frequency. It lets
 * tests check that macctl sets, checks and restores frequencies through the cpufreq core.
 */
#include <linux/cpufreq.h>
#include <linux/module.h>
#include <linux/version.h>

#define MIN_KHZ		800000
#define MAX_KHZ		2400000
#define BOOST_KHZ	3000000

/* From 6.15 on, the core creates a table's sysfs files and tracks each policy's boost. */
#define OLD_CORE	(LINUX_VERSION_CODE < KERNEL_VERSION(6, 15, 0))

static bool active;
module_param(active, bool, 0444);
MODULE_PARM_DESC(active, "Have no table and no governors, like intel_pstate in active mode");

static bool shared;
module_param(shared, bool, 0444);
MODULE_PARM_DESC(shared, "Have one policy for all CPUs");

static unsigned int stuck_khz;
module_param(stuck_khz, uint, 0644);
MODULE_PARM_DESC(stuck_khz, "In active mode, accept all limits but stay at this frequency");

static DEFINE_PER_CPU(unsigned int, current_khz) = MAX_KHZ;

static struct cpufreq_frequency_table freq_table[] = {
	{ .frequency = BOOST_KHZ, .flags = CPUFREQ_BOOST_FREQ },
	{ .frequency = MAX_KHZ },
	{ .frequency = 2000000 },
	{ .frequency = 1500000 },
	{ .frequency = MIN_KHZ },
	{ .frequency = CPUFREQ_TABLE_END },
};

static void set_current_khz(struct cpufreq_policy *policy, unsigned int khz)
{
	unsigned int cpu;

	for_each_cpu(cpu, policy->related_cpus)
		per_cpu(current_khz, cpu) = khz;
}

static unsigned int testfreq_get(unsigned int cpu)
{
	return (active ? READ_ONCE(stuck_khz) : 0) ?: per_cpu(current_khz, cpu);
}

static int testfreq_init(struct cpufreq_policy *policy)
{
	if (shared)
		cpumask_copy(policy->cpus, cpu_possible_mask);
	if (active)
		policy->policy = CPUFREQ_POLICY_POWERSAVE;
	else
		policy->freq_table = freq_table;
	policy->cpuinfo.min_freq = MIN_KHZ;
	policy->cpuinfo.max_freq = cpufreq_boost_enabled() ? BOOST_KHZ : MAX_KHZ;
	policy->cpuinfo.transition_latency = 100 * NSEC_PER_USEC;
	policy->min = policy->cpuinfo.min_freq;
	policy->max = policy->cpuinfo.max_freq;
#if !OLD_CORE
	policy->boost_supported = true;
#endif
	return 0;
}

static int testfreq_verify(struct cpufreq_policy_data *policy)
{
	if (!active)
		return cpufreq_generic_frequency_table_verify(policy);
	cpufreq_verify_within_cpu_limits(policy);
	return 0;
}

static int testfreq_target(struct cpufreq_policy *policy, unsigned int index)
{
	set_current_khz(policy, freq_table[index].frequency);
	return 0;
}

static int testfreq_setpolicy(struct cpufreq_policy *policy)
{
	set_current_khz(policy, policy->max);
	return 0;
}

static int testfreq_set_boost(struct cpufreq_policy *policy, int on)
{
	policy->cpuinfo.max_freq = on ? BOOST_KHZ : MAX_KHZ;
#if OLD_CORE
	/* As the drivers of those kernels do, this overwrites the user's upper limit. */
	policy->max = policy->cpuinfo.max_freq;
	return min(freq_qos_update_request(policy->max_freq_req, policy->max), 0);
#else
	return 0;
#endif
}

static struct freq_attr *table_files[] = {
#if OLD_CORE
	&cpufreq_freq_attr_scaling_available_freqs,
	&cpufreq_freq_attr_scaling_boost_freqs,
#endif
	NULL
};

static struct cpufreq_driver driver = {
	.name = "testfreq",
	.flags = CPUFREQ_CONST_LOOPS,
	.init = testfreq_init,
	.verify = testfreq_verify,
	.get = testfreq_get,
	.set_boost = testfreq_set_boost,
};

static int __init testfreq_load(void)
{
	if (active) {
		driver.setpolicy = testfreq_setpolicy;
	} else {
		driver.target_index = testfreq_target;
		driver.attr = table_files;
	}
	return cpufreq_register_driver(&driver);
}

static void __exit testfreq_unload(void)
{
	cpufreq_unregister_driver(&driver);
}

module_init(testfreq_load);
module_exit(testfreq_unload);
MODULE_DESCRIPTION("A cpufreq driver for testing macctl");
MODULE_LICENSE("GPL");
