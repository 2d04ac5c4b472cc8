// SPDX-License-Identifier: GPL-2.0-only
/* A simplex UDP session: the sender appends a tag to each message, and the receiver verifies it. */
#include <crypto/algapi.h>
#include <crypto/hash.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "core/compat.h"
#include "workloads/crypto/proxy.h"
#include "workloads/net/datagram.h"

#define MAX_NONCE_BYTES 32

/* Each endpoint has its own transform, as two hosts would. */
struct mac_endpoint {
	struct shash_desc *desc;
	u32 key_epoch;
};

struct mac_session {
	struct mb_socket_pair pair;
	const struct mb_params *params;
	const struct mb_socket_params *net;
	struct mac_endpoint sender, receiver;
	u32 mac_bytes;
	u32 mac_count; /* in one tag */
	u8 nonce[MAX_NONCE_BYTES];
	u8 salts[MACBENCH_MAX_TAG_SIZE];
	u8 tag[MACBENCH_MAX_TAG_SIZE + HASH_MAX_DIGESTSIZE]; /* the last MAC may be truncated */
	u8 keys[2][MACBENCH_MAX_KEY_SIZE];		     /* for even and odd epochs */
};

static int update_key(struct mac_session *session, struct mac_endpoint *endpoint, u32 sequence)
{
	u32 period = session->net->rekey_packets, epoch = period ? sequence / period : 0;

	if (likely(epoch == endpoint->key_epoch))
		return 0;
	endpoint->key_epoch = epoch;
	return crypto_shash_setkey(endpoint->desc->tfm, session->keys[epoch % 2],
				   session->params->crypto.key_bytes);
}

/* Computes the MAC of the nonce (if the algorithm has one), @data and the optional @salt byte. */
static int compute_mac(struct mac_session *session, struct shash_desc *desc, const u8 *data,
		       u32 bytes, const u8 *salt, u8 *mac)
{
	u32 nonce_bytes = session->params->crypto.header_bytes;
	int err;

	if (!nonce_bytes && !salt)
		return crypto_shash_digest(desc, data, bytes, mac);
	err = crypto_shash_init(desc);
	if (!err && nonce_bytes)
		err = crypto_shash_update(desc, session->nonce, nonce_bytes);
	if (!err && salt)
		return crypto_shash_update(desc, data, bytes) ?:
			       crypto_shash_finup(desc, salt, 1, mac);
	return err ?: crypto_shash_finup(desc, data, bytes, mac);
}

/* With salting each MAC covers the whole message; with packetization, one part of it. */
static int compute_tag(struct mac_session *session, struct mac_endpoint *endpoint, const u8 *data,
		       u32 bytes)
{
	u32 sequence = *(const u32 *)data, nonce_bytes = session->params->crypto.header_bytes;
	int err = update_key(session, endpoint, sequence);
	u32 i, count = session->mac_count;

	for (i = 0; i < count && !err; i++) {
		u32 start = bytes * i / count, end = bytes * (i + 1) / count;
		u8 *mac = session->tag + i * session->mac_bytes;

		if (nonce_bytes)
			put_unaligned_be64((u64)sequence * count + i,
					   session->nonce + nonce_bytes - sizeof(u64));
		if (session->net->salted)
			err = compute_mac(session, endpoint->desc, data, bytes, &session->salts[i],
					  mac);
		else
			err = compute_mac(session, endpoint->desc, data + start, end - start, NULL,
					  mac);
	}
	return err;
}

static int tag_and_transfer(struct mb_request *request, const struct mb_message *message)
{
	struct mac_session *session = request->context->data;
	u32 bytes = message->bytes, tag_bytes = session->params->crypto.tag_bytes;
	int err = compute_tag(session, &session->sender, session->pair.sender.data, bytes);

	if (unlikely(err))
		return err;
	memcpy(session->pair.sender.data + bytes, session->tag, tag_bytes);
	return mb_datagram_transfer(request, bytes + tag_bytes);
}

static int verify_tag(struct mb_socket_pair *pair, u32 packet_bytes)
{
	struct mac_session *session = container_of(pair, struct mac_session, pair);
	u32 tag_bytes = session->params->crypto.tag_bytes, bytes = packet_bytes - tag_bytes;
	const u8 *received = pair->receiver.data;
	int err = compute_tag(session, &session->receiver, received, bytes);

	if (unlikely(err) || likely(!crypto_memneq(session->tag, received + bytes, tag_bytes)))
		return err;
	/* If the packet arrived unchanged, the driver computed two different tags for it. */
	if (!memcmp(pair->sender.data, received, packet_bytes))
		return MB_WRONG_OUTPUT;
	mb_context_count(pair->context, REJECTED, 1);
	return -ENOSPC;
}

static const struct mb_operation operation =
	MB_SOCKET_OPERATION(tag_and_transfer, mb_datagram_poll);

static int prepare_workload(struct mb_workload *workload)
{
	const struct mb_crypto_params *crypto = &workload->params->crypto;

	if (!crypto->tag_bytes || !crypto->keyed)
		return mb_job_fail(workload->job, MACBENCH_STATUS_BAD_PARAMETER,
				   "workload udp_mac needs key-size and tag-size");
	if (crypto->header_bytes > MAX_NONCE_BYTES || crypto->header_bytes % sizeof(u64))
		return mb_job_fail(workload->job, MACBENCH_STATUS_BAD_PARAMETER,
				   "header-size %u is not a multiple of 8 up to %d",
				   crypto->header_bytes, MAX_NONCE_BYTES);
	return mb_socket_pair_prepare(workload, &operation, IPPROTO_UDP);
}

static int open_endpoint(struct mac_session *session, struct mac_endpoint *endpoint)
{
	const struct mb_crypto_params *crypto = &session->params->crypto;
	struct crypto_shash *tfm = crypto_alloc_shash(crypto->algorithm, 0, 0);

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	endpoint->desc = kzalloc(sizeof(*endpoint->desc) + crypto_shash_descsize(tfm), GFP_KERNEL);
	if (!endpoint->desc) {
		crypto_free_shash(tfm);
		return -ENOMEM;
	}
	endpoint->desc->tfm = tfm;
	return crypto_shash_setkey(tfm, session->keys[0], crypto->key_bytes);
}

static int open_session(struct mb_context *context)
{
	int err = mb_socket_pair_open(context, sizeof(struct mac_session));
	struct mb_workload *workload = context->workload;
	struct mac_session *session = context->data;

	if (err)
		return err;
	session->params = workload->params;
	session->net = workload->data;
	session->pair.verify = verify_tag;
	get_random_bytes(session->keys, sizeof(session->keys));
	get_random_bytes(session->salts, sizeof(session->salts));
	get_random_bytes(session->nonce, sizeof(session->nonce));
	session->nonce[0] &= 0x7f; /* VMAC requires the top bit of the nonce to be 0 */
	err = open_endpoint(session, &session->sender) ?:
							 open_endpoint(session, &session->receiver);
	if (err)
		return err;
	session->mac_bytes = crypto_shash_digestsize(session->sender.desc->tfm);
	if (!session->mac_bytes)
		return mb_job_fail(workload->job, MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				   "algorithm %s has digest size 0",
				   workload->params->crypto.algorithm);
	session->mac_count = DIV_ROUND_UP(workload->params->crypto.tag_bytes, session->mac_bytes);
	if (!context->index)
		mb_copy_public_name(workload->driver,
				    crypto_shash_driver_name(session->sender.desc->tfm));
	return 0;
}

static void close_endpoint(struct mac_endpoint *endpoint)
{
	if (endpoint->desc)
		crypto_free_shash(endpoint->desc->tfm);
	kfree_sensitive(endpoint->desc);
}

static void close_session(struct mb_context *context)
{
	struct mac_session *session = context->data;

	if (session) {
		close_endpoint(&session->sender);
		close_endpoint(&session->receiver);
	}
	mb_socket_pair_close(context);
}

const struct mb_workload_ops mb_workload_udp_mac = {
	.get_session_bytes = mb_socket_pair_get_session_bytes,
	.parse = mb_socket_pair_parse,
	.prepare = prepare_workload,
	.release = mb_socket_pair_release,
	.open = open_session,
	.close = close_session,
};
