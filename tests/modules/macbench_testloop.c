// SPDX-License-Identifier: GPL-2.0-only
/*
 * The baseline for macbench's own overhead: one crypto API or library call in a loop with nothing
 * else. Write "ALGORITHM BYTES MILLISECONDS [API KEY_BYTES ASSOC_BYTES DECRYPT IN_PLACE SEGMENTS
 * UPDATE_BYTES]" to the parameter, then read the picoseconds per call.
 * The API "ahash-repeat" hashes the same bytes in each update, as tcrypt does.
 * With 0 milliseconds the result is a minimum, which excludes interrupts.
 */
#include <crypto/aead.h>
#include <crypto/chacha20poly1305.h>
#include <crypto/hash.h>
#include <crypto/sha2.h>
#include <crypto/skcipher.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/scatterlist.h>
#include <linux/siphash.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#define MAX_BYTES SZ_1M
#define MAX_MS 1000
#define MAX_KEY_BYTES 64
#define MAX_SEGMENTS 16
#define TAG_BYTES 16
#define MIN_ATTEMPTS 16
#define MIN_CALLS 8

struct loop {
	char algorithm[128], api[16];
	u32 bytes, ms, key_bytes, assoc_bytes, decrypt, in_place, segments, update_bytes;
	u32 update_count;
	u8 *input, *output, *saved_input;
	void *request;
	s64 (*time_calls)(struct loop *loop, u32 calls);
	struct scatterlist source[MAX_SEGMENTS], destination[MAX_SEGMENTS];
	u8 key[MAX_KEY_BYTES];
	u8 iv[32] __aligned(64);
};

static u64 call_ps;

/* Defines a function that returns the duration of @calls evaluations of @call, or an error. */
#define DEFINE_LOOP(name, call)                                       \
	static noinline s64 time_##name(struct loop *loop, u32 calls) \
	{                                                             \
		void *request = loop->request;                        \
		u64 start_ns = ktime_get_ns();                        \
								      \
		while (calls--) {                                     \
			int err = (call);                             \
								      \
			if (err)                                      \
				return err;                           \
		}                                                     \
		return ktime_get_ns() - start_ns;                     \
	}

static __always_inline int restore_input(struct loop *loop, void *request)
{
	memcpy(loop->output, loop->saved_input, loop->assoc_bytes + loop->bytes + TAG_BYTES);
	barrier_data(request);
	return 0;
}

/* Like tcrypt, this hashes the same bytes in each update. The final call may reset the length. */
static __always_inline int repeat_update(struct loop *loop, struct ahash_request *request)
{
	u32 bytes = loop->bytes, update_bytes = loop->update_bytes;
	int err = crypto_ahash_init(request);

	request->nbytes = update_bytes;
	for (; !err && bytes; bytes -= update_bytes)
		err = crypto_ahash_update(request);
	return err ?: crypto_ahash_final(request);
}

/* The least that a caller must do to hash a message: point the request at each part in turn. */
static __always_inline int hash_in_updates(struct loop *loop, struct ahash_request *request)
{
	struct scatterlist *update = loop->source, *end = update + loop->update_count;
	int err = crypto_ahash_init(request);

	for (; !err && update != end; update++) {
		ahash_request_set_crypt(request, update, loop->output, update->length);
		err = crypto_ahash_update(request);
	}
	return err ?: crypto_ahash_final(request);
}

DEFINE_LOOP(shash, crypto_shash_digest(request, loop->input, loop->bytes, loop->output))
DEFINE_LOOP(ahash, crypto_ahash_digest(request))
DEFINE_LOOP(ahash_updates, hash_in_updates(loop, request))
DEFINE_LOOP(ahash_repeated_update, repeat_update(loop, request))
DEFINE_LOOP(skcipher_encrypt, crypto_skcipher_encrypt(request))
DEFINE_LOOP(skcipher_decrypt, crypto_skcipher_decrypt(request))
DEFINE_LOOP(aead_encrypt, crypto_aead_encrypt(request))
DEFINE_LOOP(aead_decrypt, crypto_aead_decrypt(request))
DEFINE_LOOP(restore, restore_input(loop, request))
DEFINE_LOOP(restore_and_decrypt, restore_input(loop, request) ?: crypto_aead_decrypt(request))

/* Decrypting in place destroys the authenticated input, so even a bare loop must restore it. */
static s64 time_aead_decrypt_in_place(struct loop *loop, u32 calls)
{
	s64 total_ns = time_restore_and_decrypt(loop, calls);

	return total_ns < 0 ? total_ns : max_t(s64, total_ns - time_restore(loop, calls), 0);
}

DEFINE_LOOP(siphash, (siphash(loop->input, loop->bytes, request), 0))
DEFINE_LOOP(sha256, (sha256(loop->input, loop->bytes, request), 0))
DEFINE_LOOP(chacha20poly1305,
	    (chacha20poly1305_encrypt(loop->output, loop->input + loop->assoc_bytes, loop->bytes,
				      loop->input, loop->assoc_bytes, 0, request),
	     0))

static int measure_mean(struct loop *loop)
{
	u32 calls = 1;
	s64 ns;

	while ((ns = loop->time_calls(loop, calls)) >= 0 && ns < loop->ms * NSEC_PER_MSEC) {
		calls *= 2;
		cond_resched();
	}
	if (ns < 0)
		return ns;
	call_ps = div_u64(ns * 1000, calls);
	return 0;
}

/* The difference of two loop lengths excludes the clock reads. */
static int measure_minimum(struct loop *loop)
{
	s64 short_ns = S64_MAX, long_ns = S64_MAX;
	int i;

	for (i = 0; i < MIN_ATTEMPTS; i++) {
		s64 ns = loop->time_calls(loop, MIN_CALLS);

		short_ns = min(short_ns, ns);
		ns = loop->time_calls(loop, 2 * MIN_CALLS);
		long_ns = min(long_ns, ns);
		cond_resched();
	}
	if (short_ns < 0 || long_ns < 0)
		return min(short_ns, long_ns);
	call_ps = (u64)max_t(s64, long_ns - short_ns, 0) * 1000 / MIN_CALLS;
	return 0;
}

/* Frees the loop's request, which is NULL after a failed allocation. */
static int measure_calls(struct loop *loop, int err)
{
	if (!err)
		err = loop->ms ? measure_mean(loop) : measure_minimum(loop);
	kfree_sensitive(loop->request);
	return err;
}

/* Splits @data as macbench does, since the split determines the driver's work. */
static struct scatterlist *split_buffer(struct scatterlist *list, u8 *data, u32 bytes, u32 segments)
{
	u32 part = (bytes / segments - 1) | 1, i;

	sg_init_table(list, segments);
	for (i = 0; i < segments - 1; i++)
		sg_set_buf(&list[i], data + i * part, part);
	sg_set_buf(&list[i], data + i * part, bytes - i * part);
	return list;
}

static int measure_shash(struct loop *loop)
{
	struct crypto_shash *tfm = crypto_alloc_shash(loop->algorithm, 0, 0);
	struct shash_desc *desc;
	int err = -ENOMEM;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	desc = kzalloc(sizeof(*desc) + crypto_shash_descsize(tfm), GFP_KERNEL);
	if (desc) {
		desc->tfm = tfm;
		err = crypto_shash_setkey(tfm, loop->key, loop->key_bytes);
	}
	loop->request = desc;
	loop->time_calls = time_shash;
	err = measure_calls(loop, err);
	crypto_free_shash(tfm);
	return err;
}

static int measure_ahash(struct loop *loop)
{
	struct crypto_ahash *tfm = crypto_alloc_ahash(loop->algorithm, 0, CRYPTO_ALG_ASYNC);
	int err = -ENOMEM;
	u32 i;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	loop->request = ahash_request_alloc(tfm, GFP_KERNEL | __GFP_ZERO);
	if (loop->request) {
		split_buffer(loop->source, loop->input, loop->bytes, loop->segments);
		ahash_request_set_crypt(loop->request, loop->source, loop->output, loop->bytes);
		err = loop->key_bytes ? crypto_ahash_setkey(tfm, loop->key, loop->key_bytes) : 0;
	}
	if (!strcmp(loop->api, "ahash-repeat"))
		loop->time_calls = time_ahash_repeated_update;
	else
		loop->time_calls = loop->update_bytes ? time_ahash_updates : time_ahash;
	for (i = 0; i < loop->update_count; i++)
		sg_init_one(&loop->source[i], loop->input + i * loop->update_bytes,
			    loop->update_bytes);
	err = measure_calls(loop, err);
	crypto_free_ahash(tfm);
	return err;
}

static struct scatterlist *split_source(struct loop *loop, u32 bytes)
{
	if (loop->in_place)
		return loop->destination;
	return split_buffer(loop->source, loop->input, bytes, loop->segments);
}

/* x86's SIMD drivers are flagged asynchronous, but complete synchronously in a kthread. */
static bool is_hardware_driver(struct crypto_tfm *tfm)
{
	return !strstr(crypto_tfm_alg_driver_name(tfm), "aesni") &&
	       !strstr(crypto_tfm_alg_driver_name(tfm), "vaes") &&
	       tfm->__crt_alg->cra_flags & CRYPTO_ALG_ASYNC;
}

static int measure_skcipher(struct loop *loop)
{
	struct crypto_skcipher *tfm = crypto_alloc_skcipher(loop->algorithm, 0, 0);
	int err = -EOPNOTSUPP;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	loop->request = skcipher_request_alloc(tfm, GFP_KERNEL | __GFP_ZERO);
	if (loop->request && !is_hardware_driver(crypto_skcipher_tfm(tfm))) {
		split_buffer(loop->destination, loop->output, loop->bytes, loop->segments);
		skcipher_request_set_crypt(loop->request, split_source(loop, loop->bytes),
					   loop->destination, loop->bytes, loop->iv);
		err = crypto_skcipher_setkey(tfm, loop->key, loop->key_bytes);
	}
	loop->time_calls = loop->decrypt ? time_skcipher_decrypt : time_skcipher_encrypt;
	err = measure_calls(loop, err);
	crypto_free_skcipher(tfm);
	return err;
}

static int prepare_aead_request(struct loop *loop)
{
	u32 plain_bytes = loop->assoc_bytes + loop->bytes, sealed_bytes = plain_bytes + TAG_BYTES;
	struct aead_request *request = loop->request;
	int err;

	split_buffer(loop->destination, loop->output, sealed_bytes, loop->segments);
	aead_request_set_ad(request, loop->assoc_bytes);
	aead_request_set_crypt(request, split_source(loop, plain_bytes), loop->destination,
			       loop->bytes, loop->iv);
	loop->time_calls = time_aead_encrypt;
	if (!loop->decrypt)
		return 0;
	err = crypto_aead_encrypt(request);
	memcpy(loop->input, loop->output, sealed_bytes);
	loop->saved_input = loop->input;
	aead_request_set_crypt(request, split_source(loop, sealed_bytes), loop->destination,
			       loop->bytes + TAG_BYTES, loop->iv);
	loop->time_calls = loop->in_place ? time_aead_decrypt_in_place : time_aead_decrypt;
	return err;
}

static int measure_aead(struct loop *loop)
{
	struct crypto_aead *tfm = crypto_alloc_aead(loop->algorithm, 0, 0);
	int err = -EOPNOTSUPP;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	loop->request = aead_request_alloc(tfm, GFP_KERNEL | __GFP_ZERO);
	if (loop->request && !is_hardware_driver(crypto_aead_tfm(tfm))) {
		err = crypto_aead_setkey(tfm, loop->key, loop->key_bytes);
		err = err ?: crypto_aead_setauthsize(tfm, TAG_BYTES);
		err = err ?: prepare_aead_request(loop);
	}
	err = measure_calls(loop, err);
	crypto_free_aead(tfm);
	return err;
}

/* The request is the key or the digest. The compiler discards the loops of functions that the kernel lacks. */
static int measure_library(struct loop *loop)
{
	if (!strcmp(loop->algorithm, "siphash"))
		loop->time_calls = time_siphash;
	else if (IS_REACHABLE(CONFIG_CRYPTO_LIB_SHA256) && !strcmp(loop->algorithm, "sha256"))
		loop->time_calls = time_sha256;
	else if (IS_REACHABLE(CONFIG_CRYPTO_LIB_CHACHA20POLY1305) &&
		 !strcmp(loop->algorithm, "chacha20poly1305"))
		loop->time_calls = time_chacha20poly1305;
	else
		return -ENOENT;
	loop->request = kmemdup(loop->key, sizeof(loop->key), GFP_KERNEL);
	return measure_calls(loop, loop->request ? 0 : -ENOMEM);
}

static long measure_api(void *data)
{
	struct loop *loop = data;

	if (!strcmp(loop->api, "lib"))
		return measure_library(loop);
	if (!strcmp(loop->api, "shash"))
		return measure_shash(loop);
	if (strstarts(loop->api, "ahash"))
		return measure_ahash(loop);
	if (!strcmp(loop->api, "skcipher"))
		return measure_skcipher(loop);
	return strcmp(loop->api, "aead") ? -EINVAL : measure_aead(loop);
}

static bool parse_request(struct loop *loop, const char *text)
{
	int count;

	strscpy(loop->api, "shash", sizeof(loop->api));
	loop->key_bytes = 16;
	loop->segments = 1;
	count = sscanf(text, "%127s %u %u %15s %u %u %u %u %u %u", loop->algorithm, &loop->bytes,
		       &loop->ms, loop->api, &loop->key_bytes, &loop->assoc_bytes, &loop->decrypt,
		       &loop->in_place, &loop->segments, &loop->update_bytes);
	if (loop->update_bytes)
		loop->update_count = min_t(u32, loop->bytes / loop->update_bytes, MAX_SEGMENTS);
	if (!strcmp(loop->api, "ahash") && loop->update_bytes &&
	    loop->update_count * loop->update_bytes != loop->bytes)
		return false;
	return count >= 3 && loop->bytes <= MAX_BYTES && loop->assoc_bytes <= MAX_BYTES &&
	       loop->ms <= MAX_MS && loop->key_bytes <= MAX_KEY_BYTES && loop->segments &&
	       !(loop->bytes % (loop->update_bytes ?: 1)) &&
	       loop->segments <= min_t(u32, MAX_SEGMENTS, loop->bytes / 2);
}

static int set_measure(const char *value, const struct kernel_param *param)
{
	struct loop *loop = kzalloc(sizeof(*loop), GFP_KERNEL);
	size_t buffer_bytes;
	int err = -ENOMEM;

	if (!loop)
		return -ENOMEM;
	if (!parse_request(loop, value)) {
		kfree(loop);
		return -EINVAL;
	}
	/* Aligned as a session's buffers are, since the path of memcpy() depends on addresses. */
	buffer_bytes = roundup_pow_of_two(loop->assoc_bytes + loop->bytes + HASH_MAX_DIGESTSIZE);
	loop->input = kzalloc(buffer_bytes, GFP_KERNEL);
	loop->output = kzalloc(buffer_bytes, GFP_KERNEL);
	get_random_bytes(loop->key, sizeof(loop->key));
	/* In a kernel thread, as sessions are: SIMD costs more in other tasks. */
	if (loop->input && loop->output)
		err = work_on_cpu(0, measure_api, loop);
	kfree(loop->input);
	kfree(loop->output);
	kfree(loop);
	return err;
}

static int get_measure(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%llu\n", call_ps);
}

static const struct kernel_param_ops measure_ops = { .set = set_measure, .get = get_measure };
module_param_cb(measure, &measure_ops, NULL, 0600);

MODULE_DESCRIPTION("Bare crypto API loops, to measure macbench against");
MODULE_LICENSE("GPL");
