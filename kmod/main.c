// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "core/clock.h"
#include "core/job.h"
#include "engine/cpu_time.h"
#include "engine/hotplug.h"
#include "netlink/netlink.h"
#include "workloads/crypto/proxy.h"

static int __init mb_init(void)
{
	int err;

	mb_clock_init();
	mb_cpu_time_init();
	err = mb_hotplug_init();
	if (err)
		return err;
	err = mb_proxy_init();
	if (err)
		goto exit_hotplug;
	err = mb_job_init();
	if (err)
		goto exit_proxy;
	err = mb_netlink_init();
	if (err)
		goto exit_job;
	return 0;

exit_job:
	mb_job_exit();
exit_proxy:
	mb_proxy_exit();
exit_hotplug:
	mb_hotplug_exit();
	return err;
}

static void __exit mb_exit(void)
{
	mb_netlink_exit();
	mb_job_exit();
	mb_cpu_time_exit();
	mb_proxy_exit();
	mb_hotplug_exit();
	/* A driver's softirq may still be returning from the last completion callback. */
	synchronize_rcu();
}

module_init(mb_init);
module_exit(mb_exit);
MODULE_DESCRIPTION("Message authentication benchmark");
MODULE_LICENSE("GPL");
