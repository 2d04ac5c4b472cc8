// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/net/direction.h"

#define MIN_STALL_NS (100 * NSEC_PER_USEC)
#define STALL_FACTOR 4

/*
 * A hypervisor can suspend the CPU for longer than all the other packets of a window take. A
 * packet's own cost grows at most in proportion to its size.
 */
static bool has_stalled(const struct mb_direction_timer *timer, u64 total_ns)
{
	u32 size_ratio;

	if (likely(total_ns < MIN_STALL_NS) || !timer->previous_ns)
		return false;
	size_ratio = DIV_ROUND_UP(timer->packet_bytes, timer->previous_bytes);
	return total_ns > MIN_STALL_NS + STALL_FACTOR * size_ratio * timer->previous_ns;
}

void mb_direction_begin_packet(struct mb_direction_timer *timer, struct mb_context *context,
			       u32 bytes)
{
	u64 total_ns = timer->packet_ns[MB_TX] + timer->packet_ns[MB_RX];

	if (timer->is_timed && !has_stalled(timer, total_ns)) {
		mb_context_count(context, TX_NS, timer->packet_ns[MB_TX]);
		mb_context_count(context, RX_NS, timer->packet_ns[MB_RX]);
		mb_context_count(context, TIMED_PACKETS, 1);
	}
	*timer = (struct mb_direction_timer){
		/* Outside the window nothing reads the clock, so core cycles exclude that. */
		.is_timed = *context->in_window,
		.packet_bytes = bytes,
		.previous_ns = total_ns,
		.previous_bytes = timer->packet_bytes,
	};
}

static void read_clock(struct mb_direction_timer *timer, const struct mb_cpu_clock *clock)
{
	u64 off_cpu_ns;

	do {
		off_cpu_ns = READ_ONCE(clock->off_cpu_ns);
		timer->softirq_ns = READ_ONCE(clock->net_rx_ns);
		timer->thread_ns = mb_now() - off_cpu_ns - timer->softirq_ns;
	} while (off_cpu_ns != READ_ONCE(clock->off_cpu_ns) ||
		 timer->softirq_ns != READ_ONCE(clock->net_rx_ns));
}

void mb_direction_start(struct mb_direction_timer *timer, struct mb_context *context)
{
	WRITE_ONCE(context->clock->times_net_rx, timer->is_timed);
	if (timer->is_timed)
		read_clock(timer, context->clock);
}

void mb_direction_add_call(struct mb_direction_timer *timer, struct mb_context *context,
			   enum mb_direction direction)
{
	u64 thread_start_ns = timer->thread_ns, softirq_start_ns = timer->softirq_ns;

	if (!timer->is_timed)
		return;
	read_clock(timer, context->clock);
	timer->packet_ns[direction] += timer->thread_ns - thread_start_ns;
	timer->packet_ns[direction == MB_TX ? MB_RX : MB_TX] += timer->softirq_ns - softirq_start_ns;
}
