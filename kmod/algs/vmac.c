// SPDX-License-Identifier: GPL-2.0-only
/*
 * The templates vmac64 and vmac128 (draft-krovetz-vmac-01), over any cipher with 16-byte blocks.
 *
 * The input is a 16-byte nonce, whose top bit must be clear, and then the message. The nonce is
 * encrypted every time: a benchmark repeats it, so a cache would leave out work that real use does.
 */
#include <crypto/internal/cipher.h>
#include <crypto/internal/hash.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "algs.h"
#include "vhash.h"

#define NONCE_BYTES 16U

/* A lookup finds the newest template of a name, so this one must not shadow the kernel's. */
#if IS_ENABLED(CONFIG_CRYPTO_VMAC)
#define VMAC64_TEMPLATE "vmac64_macbench"
#else
#define VMAC64_TEMPLATE "vmac64"
#endif

/* The first byte of the blocks from which each layer's key is derived. */
enum { DERIVE_NH = 0x80, DERIVE_POLY = 0xc0, DERIVE_LAST = 0xe0 };

struct vmac_instance {
	struct crypto_cipher_spawn cipher;
	struct crypto_shash_spawn kernel_vmac;
};

struct vmac_tfm {
	struct crypto_cipher *cipher;
	int runs;
	struct vhash_key key;
};

struct vmac_state {
	struct wide sum[VHASH_MAX_RUNS];
	u8 nonce[NONCE_BYTES];
	u8 pending[VHASH_BLOCK_BYTES];
	u8 nonce_bytes, pending_bytes;
	bool has_blocks;
};

static void derive_key_words(struct crypto_cipher *cipher, u8 layer, u64 index, u64 *two_words)
{
	u8 block[NONCE_BYTES] = { layer };

	put_unaligned_be64(index, block + 8);
	crypto_cipher_encrypt_one(cipher, block, block);
	two_words[0] = get_unaligned_be64(block);
	two_words[1] = get_unaligned_be64(block + 8);
	memzero_explicit(block, sizeof(block));
}

static int vmac_setkey(struct crypto_shash *tfm, const u8 *raw, unsigned int raw_bytes)
{
	struct vmac_tfm *ctx = crypto_shash_ctx(tfm);
	struct vhash_key *key = &ctx->key;
	int err = crypto_cipher_setkey(ctx->cipher, raw, raw_bytes);
	u64 block_index = 0;

	if (err)
		return err;
	for (int i = 0; i < VHASH_BLOCK_BYTES / VHASH_PAIR_BYTES + ctx->runs - 1; i++)
		derive_key_words(ctx->cipher, DERIVE_NH, i, &key->nh[2 * i]);
	for (int run = 0; run < ctx->runs; run++) {
		derive_key_words(ctx->cipher, DERIVE_POLY, run, key->poly[run]);
		key->poly[run][0] &= POLY_KEY_MASK;
		key->poly[run][1] &= POLY_KEY_MASK;
		do
			derive_key_words(ctx->cipher, DERIVE_LAST, block_index++, key->last[run]);
		while (key->last[run][0] >= P64 || key->last[run][1] >= P64);
	}
	return 0;
}

static void absorb_blocks(const struct vmac_tfm *ctx, struct vmac_state *state, const u8 *data,
			  unsigned int bytes)
{
	if (!bytes)
		return;
	for (int run = 0; run < ctx->runs; run++)
		state->sum[run] = vhash_blocks(&ctx->key, run, state->sum[run], data, bytes);
	state->has_blocks = true;
}

static int compute_tag(const struct vmac_tfm *ctx, const struct vmac_state *state, const u8 *nonce,
		       const u8 *tail, unsigned int tail_bytes, u8 *tag)
{
	u64 low = get_unaligned_be64(nonce + 8);
	/* Two nonces share a block for 64-bit tags, and the last bit selects its half. */
	unsigned int half = ctx->runs == 1 ? low & 1 : 0;
	u8 pad[NONCE_BYTES];

	/* These blocks are reserved for key derivation. */
	if (nonce[0] & 0x80)
		return -EINVAL;
	memcpy(pad, nonce, 8);
	put_unaligned_be64(low - half, pad + 8);
	crypto_cipher_encrypt_one(ctx->cipher, pad, pad);

	for (int run = 0; run < ctx->runs; run++) {
		struct wide sum = state->sum[run];
		u64 hash;

		/* The empty message counts as one empty block. */
		if (tail_bytes || !state->has_blocks)
			sum = vhash_tail(&ctx->key, run, sum, tail, tail_bytes);
		hash = vhash_finish(&ctx->key, run, sum, tail_bytes);
		put_unaligned_be64(hash + get_unaligned_be64(pad + 8 * (run + half)),
				   tag + 8 * run);
	}
	memzero_explicit(pad, sizeof(pad));
	return 0;
}

static int vmac_init(struct shash_desc *desc)
{
	struct vmac_state *state = shash_desc_ctx(desc);

	for (int run = 0; run < VHASH_MAX_RUNS; run++)
		state->sum[run] = wide_make(0, 1);
	state->nonce_bytes = 0;
	state->pending_bytes = 0;
	state->has_blocks = false;
	return 0;
}

/* Appends data to a buffer, and returns whether it is full. */
static bool fill_buffer(u8 *buffer, u8 *used, unsigned int size, const u8 **data,
			unsigned int *bytes)
{
	unsigned int chunk_bytes = min(*bytes, size - *used);

	memcpy(buffer + *used, *data, chunk_bytes);
	*used += chunk_bytes;
	*data += chunk_bytes;
	*bytes -= chunk_bytes;
	return *used == size;
}

static int vmac_update(struct shash_desc *desc, const u8 *data, unsigned int bytes)
{
	const struct vmac_tfm *ctx = crypto_shash_ctx(desc->tfm);
	struct vmac_state *state = shash_desc_ctx(desc);
	unsigned int whole;

	if (!fill_buffer(state->nonce, &state->nonce_bytes, NONCE_BYTES, &data, &bytes))
		return 0;
	if (state->pending_bytes) {
		if (!fill_buffer(state->pending, &state->pending_bytes, VHASH_BLOCK_BYTES,
				 &data, &bytes))
			return 0;
		absorb_blocks(ctx, state, state->pending, VHASH_BLOCK_BYTES);
	}
	whole = round_down(bytes, VHASH_BLOCK_BYTES);
	absorb_blocks(ctx, state, data, whole);
	state->pending_bytes = bytes - whole;
	memcpy(state->pending, data + whole, state->pending_bytes);
	return 0;
}

static int vmac_final(struct shash_desc *desc, u8 *tag)
{
	struct vmac_state *state = shash_desc_ctx(desc);
	int err = -EINVAL;

	if (state->nonce_bytes == NONCE_BYTES)
		err = compute_tag(crypto_shash_ctx(desc->tfm), state, state->nonce, state->pending,
				  state->pending_bytes, tag);
	memzero_explicit(state, sizeof(*state));
	return err;
}

/* A contiguous message is hashed without a copy. */
static int vmac_digest(struct shash_desc *desc, const u8 *data, unsigned int bytes, u8 *tag)
{
	const struct vmac_tfm *ctx = crypto_shash_ctx(desc->tfm);
	struct vmac_state *state = shash_desc_ctx(desc);
	unsigned int tail_bytes = (bytes - NONCE_BYTES) % VHASH_BLOCK_BYTES;
	int err;

	if (bytes < NONCE_BYTES)
		return -EINVAL;
	vmac_init(desc);
	absorb_blocks(ctx, state, data + NONCE_BYTES, bytes - NONCE_BYTES - tail_bytes);
	err = compute_tag(ctx, state, data, data + bytes - tail_bytes, tail_bytes, tag);
	memzero_explicit(state->sum, sizeof(state->sum));
	return err;
}

static int vmac_init_tfm(struct crypto_shash *tfm)
{
	struct vmac_instance *parts = shash_instance_ctx(shash_alg_instance(tfm));
	struct vmac_tfm *ctx = crypto_shash_ctx(tfm);

	ctx->runs = crypto_shash_digestsize(tfm) / 8;
	ctx->cipher = crypto_spawn_cipher(&parts->cipher);
	return PTR_ERR_OR_ZERO(ctx->cipher);
}

static void vmac_exit_tfm(struct crypto_shash *tfm)
{
	struct vmac_tfm *ctx = crypto_shash_ctx(tfm);

	crypto_free_cipher(ctx->cipher);
}

static void vmac_free(struct shash_instance *inst)
{
	struct vmac_instance *parts = shash_instance_ctx(inst);

	crypto_drop_shash(&parts->kernel_vmac);
	crypto_drop_cipher(&parts->cipher);
	kfree(inst);
}

/*
 * Any instance of a name prevents the kernel from creating its own, whatever the priorities. So
 * this instance creates the kernel's first and depends on it: removing that one removes both.
 */
static int rank_below_kernel_vmac(struct shash_instance *inst, const struct crypto_alg *cipher)
{
	struct vmac_instance *parts = shash_instance_ctx(inst);
	struct crypto_alg *base = &inst->alg.base;
	int err;

	/* It is shorter than the name that it replaces. */
	scnprintf(base->cra_name, sizeof(base->cra_name), "vmac64(%s)", cipher->cra_name);
	base->cra_priority = 0;
	err = crypto_grab_shash(&parts->kernel_vmac, shash_crypto_instance(inst), base->cra_name,
				0, 0);
	if (err)
		return err;
	/* At equal priority, a lookup selects the newest instance. */
	return crypto_spawn_shash_alg(&parts->kernel_vmac)->base.cra_priority ? 0 : -EINVAL;
}

static int describe_instance(struct shash_instance *inst, const char *template,
			     unsigned int tag_bytes)
{
	struct vmac_instance *parts = shash_instance_ctx(inst);
	struct crypto_alg *cipher = crypto_spawn_cipher_alg(&parts->cipher);
	struct shash_alg *alg = &inst->alg;
	int err;

	if (cipher->cra_blocksize != NONCE_BYTES)
		return -EINVAL;
	alg->base.cra_priority = cipher->cra_priority;
	alg->base.cra_blocksize = NONCE_BYTES;
	alg->base.cra_ctxsize = sizeof(struct vmac_tfm);
	alg->digestsize = tag_bytes;
	alg->descsize = sizeof(struct vmac_state);
	alg->init_tfm = vmac_init_tfm;
	alg->exit_tfm = vmac_exit_tfm;
	alg->setkey = vmac_setkey;
	alg->init = vmac_init;
	alg->update = vmac_update;
	alg->final = vmac_final;
	alg->digest = vmac_digest;
	inst->free = vmac_free;

	err = crypto_inst_setname(shash_crypto_instance(inst), template, cipher);
	if (!err && IS_ENABLED(CONFIG_CRYPTO_VMAC) && tag_bytes == 8)
		err = rank_below_kernel_vmac(inst, cipher);
	return err;
}

static int create_instance(struct crypto_template *tmpl, struct rtattr **attrs,
			   unsigned int tag_bytes)
{
	struct vmac_instance *parts;
	struct shash_instance *inst;
	u32 mask;
	int err = crypto_check_attr_type(attrs, CRYPTO_ALG_TYPE_SHASH, &mask);

	if (err)
		return err;
	inst = kzalloc(sizeof(*inst) + sizeof(*parts), GFP_KERNEL);
	if (!inst)
		return -ENOMEM;
	parts = shash_instance_ctx(inst);

	err = crypto_grab_cipher(&parts->cipher, shash_crypto_instance(inst),
				 crypto_attr_alg_name(attrs[1]), 0, mask) ?:
	      describe_instance(inst, tmpl->name, tag_bytes) ?:
	      shash_register_instance(tmpl, inst);
	if (err)
		vmac_free(inst);
	return err;
}

static int vmac64_create(struct crypto_template *tmpl, struct rtattr **attrs)
{
	return create_instance(tmpl, attrs, 8);
}

static int vmac128_create(struct crypto_template *tmpl, struct rtattr **attrs)
{
	return create_instance(tmpl, attrs, 16);
}

static struct crypto_template templates[] = {
	{ .name = VMAC64_TEMPLATE, .create = vmac64_create, .module = THIS_MODULE },
	{ .name = "vmac128", .create = vmac128_create, .module = THIS_MODULE },
};

int mb_vmac_register(void)
{
	return crypto_register_templates(templates, ARRAY_SIZE(templates));
}

void mb_vmac_unregister(void)
{
	crypto_unregister_templates(templates, ARRAY_SIZE(templates));
}

MODULE_ALIAS_CRYPTO(VMAC64_TEMPLATE);
MODULE_ALIAS_CRYPTO("vmac128");
