// SPDX-License-Identifier: GPL-2.0-only
/* Records on a TCP connection: unprotected, or under kTLS if user space has set the keys. */
#include <crypto/aead.h>
#include <net/tls.h>

#include "workloads/crypto/proxy.h"
#include "workloads/net/socket_pair.h"

/* Allows for TCP retransmissions. */
#define RECORD_TIMEOUT_MS 3000

struct stream_session {
	struct mb_socket_pair pair;
	u32 sent_bytes, received_bytes; /* of the one record in flight */
};

/* Continues the transfer without blocking. Returns @bytes when it is complete, or an error. */
static int advance_record(struct stream_session *stream, u32 bytes)
{
	int result;

	if (stream->sent_bytes < bytes) {
		result = mb_socket_pair_send(&stream->pair, stream->sent_bytes, bytes);
		if (unlikely(result < 0 && result != -EAGAIN))
			return result;
		stream->sent_bytes += max(result, 0);
	}
	result = mb_socket_pair_receive(&stream->pair, stream->received_bytes, bytes);
	if (unlikely(result == -EBADMSG))
		return mb_job_fail(stream->pair.context->workload->job,
				   MACBENCH_STATUS_WRONG_OUTPUT,
				   "the receiver rejected record %u, which ends a TLS connection",
				   stream->pair.sequence);
	if (unlikely(result <= 0))
		return result ?: -EPIPE;
	stream->received_bytes += result;
	return stream->received_bytes == bytes ? bytes : -EAGAIN;
}

static int transfer_record(struct mb_request *request, const struct mb_message *message)
{
	struct stream_session *stream = request->context->data;
	unsigned long sleep_count = current->nvcsw;
	int result;

	stream->sent_bytes = 0;
	stream->received_bytes = 0;
	result = advance_record(stream, message->bytes);
	if (unlikely(result == -EAGAIN))
		return mb_packet_defer(request, message->bytes, RECORD_TIMEOUT_MS);
	/* kTLS waits for an asynchronous driver even with MSG_DONTWAIT. */
	if (unlikely(current->nvcsw != sleep_count))
		mb_context_count_in_window(request->context, ASYNC_OPS, 1);
	return mb_socket_pair_get_result(&stream->pair, result, message->bytes);
}

static void poll_record(struct mb_context *context)
{
	struct stream_session *stream = context->data;
	struct mb_socket_pair *pair = &stream->pair;
	struct mb_packet *record =
		list_first_entry_or_null(&pair->in_flight, struct mb_packet, node);
	int result;

	mb_direction_start(&pair->direction_timer, context);
	result = record ? advance_record(stream, record->bytes) : -EAGAIN;
	if (result != -EAGAIN)
		mb_packet_complete(record, mb_socket_pair_get_result(pair, result, record->bytes));
	mb_socket_pair_expire(pair, -ETIMEDOUT);
}

static const struct mb_operation operation = MB_SOCKET_OPERATION(transfer_record, poll_record);

static void read_tls_driver(struct mb_workload *workload, struct sock *sk)
{
	const struct tcp_ulp_ops *ulp;

	lock_sock(sk);
	ulp = inet_csk(sk)->icsk_ulp_ops;
	if (ulp && !strcmp(ulp->name, "tls") && tls_get_ctx(sk)->tx_conf == TLS_SW) {
		struct crypto_aead *aead = tls_sw_ctx_tx(tls_get_ctx(sk))->aead_send;

		mb_copy_public_name(workload->driver,
				    crypto_tfm_alg_driver_name(crypto_aead_tfm(aead)));
	}
	release_sock(sk);
}

static int prepare_workload(struct mb_workload *workload)
{
	int err = mb_socket_pair_prepare(workload, &operation, IPPROTO_TCP);

	if (err)
		return err;
	if (workload->params->depth != 1)
		return mb_job_fail(workload->job, MACBENCH_STATUS_BAD_PARAMETER,
				   "workload stream needs depth 1, not %u",
				   workload->params->depth);
	read_tls_driver(workload, mb_get_first_sender(workload));
	return 0;
}

static int open_session(struct mb_context *context)
{
	return mb_socket_pair_open(context, sizeof(struct stream_session));
}

const struct mb_workload_ops mb_workload_stream = {
	.get_session_bytes = mb_socket_pair_get_session_bytes,
	.parse = mb_socket_pair_parse,
	.prepare = prepare_workload,
	.release = mb_socket_pair_release,
	.open = open_session,
	.close = mb_socket_pair_close,
};
