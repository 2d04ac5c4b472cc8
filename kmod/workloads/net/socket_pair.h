/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session's two connected sockets, which user space creates and configures. The session sends on
 * one and receives on the other, so one operation includes the work of both endpoints.
 */
#ifndef MACBENCH_SOCKET_PAIR_H
#define MACBENCH_SOCKET_PAIR_H

#include <linux/bvec.h>
#include <linux/net.h>
#include <linux/timer.h>

#include "workloads/net/direction.h"

/* The data of a socket workload: its netlink attributes. */
struct mb_socket_params {
	u32 rekey_packets;
	bool salted, sendfile;
	u32 socket_count;
	struct socket *sockets[]; /* references: sender, then receiver, for each session */
};

struct mb_endpoint {
	struct socket *socket;
	struct bio_vec buffer; /* whole pages, which kTLS handles like user memory */
	u8 *data;
};

struct mb_packet {
	struct mb_request request;
	struct list_head node; /* in mb_socket_pair.in_flight */
	u32 sequence, bytes;
	unsigned long deadline; /* in jiffies */
};

/* The data of a session's context. A workload with more state embeds it as the first member. */
struct mb_socket_pair {
	struct mb_context *context;
	struct mb_message *messages;
	struct mb_packet *packets;
	struct mb_endpoint sender, receiver;
	struct file *file; /* for sendfile: a copy of the sender's buffer, which is sent instead */
	u32 sequence; /* of the last packet sent; it is the first word of the payload */
	struct mb_direction_timer direction_timer;

	/* Checks the @bytes in the receiver's buffer. By default, NULL for unprotected traffic. */
	int (*verify)(struct mb_socket_pair *pair, u32 bytes);

	/* The packets that did not arrive during their call, oldest first. */
	struct list_head in_flight;
	bool has_timed_out; /* a packet that was reported as lost may still arrive */
	struct wait_queue_entry wait_entry;
	struct timer_list timeout_timer;
};

static inline struct mb_socket_pair *mb_get_socket_pair(struct mb_request *request)
{
	return request->context->data;
}

static inline struct sock *mb_get_first_sender(struct mb_workload *workload)
{
	return ((struct mb_socket_params *)workload->data)->sockets[0]->sk;
}

/* For struct mb_workload_ops. @protocol is IPPROTO_UDP or IPPROTO_TCP. */
u64 mb_socket_pair_get_session_bytes(const struct mb_params *params);
int mb_socket_pair_parse(struct mb_workload *workload, struct genl_info *info);
void mb_socket_pair_release(struct mb_workload *workload);
int mb_socket_pair_prepare(struct mb_workload *workload, const struct mb_operation *operation,
			   int protocol);
/* Sets context->data to @data_bytes of zeroed memory that start with the pair. */
int mb_socket_pair_open(struct mb_context *context, size_t data_bytes);
void mb_socket_pair_close(struct mb_context *context);

/* For struct mb_operation. */
void mb_socket_pair_arm(struct mb_request *request, const struct mb_message *message);
int mb_socket_pair_check(struct mb_request *request, const struct mb_message *message, int result);

/*
 * There is no batch(): a packet costs far more than the clock reads, and sampled timing could
 * alias with the key changes and miss all of them.
 */
#define MB_SOCKET_OPERATION(call_function, poll_function) \
	{ .arm = mb_socket_pair_arm,                      \
	  .call = (call_function),                        \
	  .check = mb_socket_pair_check,                  \
	  .poll = (poll_function) }

/*
 * These transfer a buffer from @offset to @end without blocking, and return the byte count. Sending
 * starts the direction timer. Start it explicitly for a receive call that follows no send call.
 */
int mb_socket_pair_send(struct mb_socket_pair *pair, u32 offset, u32 end);
int mb_socket_pair_receive(struct mb_socket_pair *pair, u32 offset, u32 end);

/* Converts the @result of a transfer of @bytes to the result of an operation. */
int mb_socket_pair_get_result(struct mb_socket_pair *pair, int result, u32 bytes);

/* Adds the packet just sent to in_flight, for poll() to complete. Returns -EINPROGRESS. */
int mb_packet_defer(struct mb_request *request, u32 bytes, unsigned int timeout_ms);
void mb_packet_complete(struct mb_packet *packet, int result);

/* The last step of poll(): completes the packets that are past their deadline with @result. */
void mb_socket_pair_expire(struct mb_socket_pair *pair, int result);

#endif
