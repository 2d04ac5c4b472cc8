// SPDX-License-Identifier: GPL-2.0-only
/* UDP datagrams: unprotected, or under the IPsec policies of the sockets' namespaces. */
#include "workloads/net/datagram.h"

#include <crypto/aead.h>
#include <crypto/hash.h>
#include <net/ah.h>
#include <net/xfrm.h>

#include "workloads/crypto/proxy.h"

static int receive_datagram(struct mb_socket_pair *pair)
{
	return mb_socket_pair_receive(pair, 0, pair->receiver.buffer.bv_len);
}

/* Searches from the newest packet, because lost packets accumulate at the head of the list. */
static void complete_received_packet(struct mb_socket_pair *pair, int result)
{
	struct mb_packet *packet;

	list_for_each_entry_reverse(packet, &pair->in_flight, node) {
		if (packet->sequence == *(u32 *)pair->receiver.data) {
			mb_packet_complete(packet,
					   mb_socket_pair_get_result(pair, result, packet->bytes));
			return;
		}
	}
}

void mb_datagram_poll(struct mb_context *context)
{
	struct mb_socket_pair *pair = context->data;
	int result;

	mb_direction_start(&pair->direction_timer, context);
	while (!list_empty(&pair->in_flight) && (result = receive_datagram(pair)) >= 0)
		complete_received_packet(pair, result);
	mb_socket_pair_expire(pair, -ENOSPC);
}

/* If no other packet can arrive, accept this one whatever its sequence number. */
static bool is_last_sent(const struct mb_socket_pair *pair)
{
	return *(u32 *)pair->receiver.data == pair->sequence ||
	       (list_empty(&pair->in_flight) && !pair->has_timed_out);
}

int mb_datagram_transfer(struct mb_request *request, u32 bytes)
{
	struct mb_socket_pair *pair = mb_get_socket_pair(request);
	int result = mb_socket_pair_send(pair, 0, bytes);

	if (unlikely(result != bytes)) {
		/* xfrm converts a driver's -ENOSPC to -ENOBUFS, and passes on the other two. */
		if (result != -ENOBUFS && result != -EAGAIN && result != -EBUSY)
			return mb_socket_pair_get_result(pair, result, bytes);
		mb_context_count(request->context, SEND_QUEUE_FULL, 1);
		return -ENOSPC;
	}
	while ((result = receive_datagram(pair)) != -EAGAIN) {
		if (likely(result < 0 || is_last_sent(pair)))
			return mb_socket_pair_get_result(pair, result, bytes);
		complete_received_packet(pair, result);
	}
	return mb_packet_defer(request, bytes, MACBENCH_PACKET_TIMEOUT_MS);
}

static int transfer_message(struct mb_request *request, const struct mb_message *message)
{
	return mb_datagram_transfer(request, message->bytes);
}

static const struct mb_operation operation =
	MB_SOCKET_OPERATION(transfer_message, mb_datagram_poll);

/* The route that connect() cached in the socket references the SA, if a policy applies. */
static void read_sa_driver(struct mb_workload *workload, struct sock *sk)
{
	struct dst_entry *route = sk_dst_get(sk);
	const struct xfrm_state *state = route ? dst_xfrm(route) : NULL;
	struct crypto_tfm *tfm = NULL;

	if (state && state->data && state->id.proto == IPPROTO_AH)
		tfm = crypto_ahash_tfm(((struct ah_data *)state->data)->ahash);
	else if (state && state->data && state->id.proto == IPPROTO_ESP)
		tfm = crypto_aead_tfm(state->data);
	if (tfm)
		mb_copy_public_name(workload->driver, crypto_tfm_alg_driver_name(tfm));
	dst_release(route);
}

static int prepare_workload(struct mb_workload *workload)
{
	int err = mb_socket_pair_prepare(workload, &operation, IPPROTO_UDP);

	if (!err)
		read_sa_driver(workload, mb_get_first_sender(workload));
	return err;
}

static int open_session(struct mb_context *context)
{
	return mb_socket_pair_open(context, sizeof(struct mb_socket_pair));
}

const struct mb_workload_ops mb_workload_datagram = {
	.get_session_bytes = mb_socket_pair_get_session_bytes,
	.parse = mb_socket_pair_parse,
	.prepare = prepare_workload,
	.release = mb_socket_pair_release,
	.open = open_session,
	.close = mb_socket_pair_close,
};
