// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fault injection on macctl's veth pair: corrupts, drops, reorders or slows received packets, so
 * that tests have a ground truth for the losses and costs that macbench reports.
 */
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>

#define DEVICE "macbench1"
#define REORDER_DISTANCE 40

static unsigned int min_bytes = 200;
module_param(min_bytes, uint, 0644);
MODULE_PARM_DESC(min_bytes, "Ignore packets shorter than this");

static unsigned int corrupt_every, drop_every;
module_param(corrupt_every, uint, 0644);
MODULE_PARM_DESC(corrupt_every, "Flip a bit in the middle of each Nth packet");
module_param(drop_every, uint, 0644);
MODULE_PARM_DESC(drop_every, "Drop each Nth packet");

static unsigned int held_packet;
module_param(held_packet, uint, 0644);
MODULE_PARM_DESC(held_packet, "Deliver the Nth packet of a single session 40 packets late");

static unsigned int delay_us, delay_every;
module_param(delay_us, uint, 0644);
MODULE_PARM_DESC(delay_us, "The CPU time that delay_every adds to receiving a packet");
module_param(delay_every, uint, 0644);
MODULE_PARM_DESC(delay_every, "Delay each Nth packet");

static unsigned int packet_count, link_count;
module_param(packet_count, uint, 0644);
MODULE_PARM_DESC(packet_count, "Packets counted so far, for the other parameters");
module_param(link_count, uint, 0444);
MODULE_PARM_DESC(link_count, "Number of macctl's veth pairs, in all namespaces");

static struct sk_buff *held_skb;

static bool is_selected(unsigned int period)
{
	return period && packet_count % period == 0;
}

static rx_handler_result_t inject_fault(struct sk_buff **packet)
{
	struct sk_buff *skb = *packet;

	/* A tunnel's inner packet is received a second time, after authentication. */
	if (skb->protocol != htons(ETH_P_IP) || skb->len < min_bytes || skb_sec_path(skb))
		return RX_HANDLER_PASS;
	packet_count++;
	if (is_selected(delay_every)) {
		u64 end_ns = ktime_get_ns() + delay_us * NSEC_PER_USEC;

		while (ktime_get_ns() < end_ns)
			cpu_relax();
	}
	if (held_packet && packet_count == held_packet && !cmpxchg(&held_skb, NULL, skb))
		return RX_HANDLER_CONSUMED;
	if (held_skb && packet_count == held_packet + REORDER_DISTANCE)
		netif_rx(xchg(&held_skb, NULL));
	if (is_selected(drop_every)) {
		kfree_skb(skb);
		return RX_HANDLER_CONSUMED;
	}
	if (is_selected(corrupt_every) && !skb_ensure_writable(skb, skb->len))
		skb->data[skb->len / 2] ^= 1;
	return RX_HANDLER_PASS;
}

/* Registering and unregistering the notifier replay these events for the devices that exist. */
static int handle_device_event(struct notifier_block *block, unsigned long event, void *data)
{
	struct net_device *device = netdev_notifier_info_to_dev(data);

	if (event == NETDEV_REGISTER && !strcmp(device->name, DEVICE))
		link_count += !netdev_rx_handler_register(device, inject_fault, NULL);
	if (event == NETDEV_UNREGISTER && rtnl_dereference(device->rx_handler) == inject_fault) {
		netdev_rx_handler_unregister(device);
		kfree_skb(xchg(&held_skb, NULL));
		link_count--;
	}
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = handle_device_event };

static int __init testwire_init(void)
{
	return register_netdevice_notifier(&notifier);
}

static void __exit testwire_exit(void)
{
	unregister_netdevice_notifier(&notifier);
}

module_init(testwire_init);
module_exit(testwire_exit);
MODULE_DESCRIPTION("Packet fault injection for macbench's tests");
MODULE_LICENSE("GPL");
