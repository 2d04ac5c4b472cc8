/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Divides a session's CPU time between its two endpoints. A veth pair delivers a packet in the
 * NET_RX softirq, inside the call that sent it. So the time of a socket call is its own endpoint's,
 * except for that softirq, which is the peer's: a packet's receiver, or an ACK's.
 */
#ifndef MACBENCH_DIRECTION_H
#define MACBENCH_DIRECTION_H

#include "core/workload.h"

enum mb_direction {
	MB_TX,
	MB_RX,
};

/* Starts zeroed. */
struct mb_direction_timer {
	u64 thread_ns, softirq_ns; /* the latest reading of the thread's CPU time, in two parts */
	u64 packet_ns[2];	   /* of the current packet, by direction */
	u32 packet_bytes;
	bool is_timed;
	u64 previous_ns; /* of the packet before it, in both directions */
	u32 previous_bytes;
};

/* Adds the previous packet to the session's counters, and begins one of @bytes. */
void mb_direction_begin_packet(struct mb_direction_timer *timer, struct mb_context *context,
			       u32 bytes);

/* Precedes a sequence of socket calls. */
void mb_direction_start(struct mb_direction_timer *timer, struct mb_context *context);

/* Follows each of those calls. */
void mb_direction_add_call(struct mb_direction_timer *timer, struct mb_context *context,
			   enum mb_direction direction);

#endif
