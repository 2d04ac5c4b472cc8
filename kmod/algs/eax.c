// SPDX-License-Identifier: GPL-2.0-only
/*
 * The EAX templates, over any cipher with blocks of 8 or 16 bytes. eax(cipher) takes the kernel's
 * best CTR and CMAC, and eax_base(ctr,cmac) the two that it names. CTR may be asynchronous, as
 * the AES-NI driver is on some kernels. CMAC is always synchronous.
 */
#include <crypto/internal/aead.h>
#include <crypto/internal/hash.h>
#include <crypto/internal/skcipher.h>
#include <crypto/scatterwalk.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "algs.h"
#include "cipher.h"
#include "compat.h"
#include "eax.h"

struct eax_instance {
	struct crypto_skcipher_spawn ctr;
	struct crypto_ahash_spawn cmac;
};

struct eax_tfm {
	struct crypto_skcipher *ctr;
	struct crypto_ahash *cmac;
};

struct eax_request {
	/* Alone in its cache line, since a device may write it. */
	u8 counter[MAX_BLOCK_BYTES] CRYPTO_MINALIGN_ATTR;
	u8 tag[MAX_BLOCK_BYTES] CRYPTO_MINALIGN_ATTR;
	u8 omac[MAX_BLOCK_BYTES];
	u8 prefix[2 * MAX_BLOCK_BYTES];		/* the tweak block, and space for the nonce */
	struct scatterlist mac_input[2], src[2], dst[2];
	struct scatterlist *output;		/* the destination, past its associated data */
	union {					/* must come last */
		struct skcipher_request ctr;
		struct ahash_request cmac;
	};
};

void mb_eax_put_tag(struct aead_request *req, u8 *tag)
{
	scatterwalk_map_and_copy(tag, req->dst, req->assoclen + req->cryptlen,
				 crypto_aead_authsize(crypto_aead_reqtfm(req)), 1);
	memzero_explicit(tag, MAX_BLOCK_BYTES);
}

int mb_eax_check_tag(struct aead_request *req, u8 *tag)
{
	unsigned int bytes = crypto_aead_authsize(crypto_aead_reqtfm(req));
	u8 actual[MAX_BLOCK_BYTES];
	int err;

	scatterwalk_map_and_copy(actual, req->src, req->assoclen + req->cryptlen - bytes, bytes, 0);
	err = crypto_memneq(actual, tag, bytes) ? -EBADMSG : 0;
	memzero_explicit(tag, MAX_BLOCK_BYTES);
	return err;
}

/* XORs into the tag the OMAC of the nonce, or of the first bytes of data. */
static int add_omac(struct aead_request *req, enum eax_tweak tweak, struct scatterlist *data,
		    unsigned int bytes, u32 flags)
{
	struct crypto_aead *tfm = crypto_aead_reqtfm(req);
	const struct eax_tfm *ctx = crypto_aead_ctx(tfm);
	struct eax_request *rctx = aead_request_ctx(req);
	unsigned int block = crypto_aead_ivsize(tfm), prefix_bytes = block;
	int err;

	memset(rctx->prefix, 0, MAX_BLOCK_BYTES);
	rctx->prefix[block - 1] = tweak;
	if (tweak == EAX_NONCE) {
		memcpy(rctx->prefix + block, req->iv, block);
		prefix_bytes += block;
	}
	sg_init_table(rctx->mac_input, bytes ? 2 : 1);
	sg_set_buf(rctx->mac_input, rctx->prefix, prefix_bytes);
	if (bytes)
		sg_chain(rctx->mac_input, 2, data);

	ahash_request_set_tfm(&rctx->cmac, ctx->cmac);
	ahash_request_set_callback(&rctx->cmac, flags, NULL, NULL);
	ahash_request_set_crypt(&rctx->cmac, rctx->mac_input, rctx->omac, prefix_bytes + bytes);
	err = crypto_ahash_digest(&rctx->cmac);
	crypto_xor(rctx->tag, rctx->omac, block);
	memzero_explicit(rctx->omac, sizeof(rctx->omac));
	return err;
}

static int absorb_nonce_and_header(struct aead_request *req)
{
	struct eax_request *rctx = aead_request_ctx(req);
	int err;

	memset(rctx->tag, 0, sizeof(rctx->tag));
	err = add_omac(req, EAX_NONCE, NULL, 0, req->base.flags);
	memcpy(rctx->counter, rctx->tag, sizeof(rctx->counter));
	return err ?: add_omac(req, EAX_HEADER, req->src, req->assoclen, req->base.flags);
}

/* Sets rctx->output and returns the source, both past the associated data. */
static struct scatterlist *find_message(struct aead_request *req, unsigned int bytes)
{
	struct eax_request *rctx = aead_request_ctx(req);
	struct scatterlist *input;

	/* A list may end with its associated data, and then has no entry to advance to. */
	if (!bytes)
		return NULL;
	input = scatterwalk_ffwd(rctx->src, req->src, req->assoclen);
	rctx->output = req->src == req->dst ? input :
					      scatterwalk_ffwd(rctx->dst, req->dst, req->assoclen);
	return input;
}

static int run_ctr(struct aead_request *req, struct scatterlist *input, unsigned int bytes,
		   crypto_completion_t done, void *data)
{
	const struct eax_tfm *ctx = crypto_aead_ctx(crypto_aead_reqtfm(req));
	struct eax_request *rctx = aead_request_ctx(req);

	if (!bytes)
		return 0;
	skcipher_request_set_tfm(&rctx->ctr, ctx->ctr);
	skcipher_request_set_callback(&rctx->ctr, req->base.flags, done, data);
	skcipher_request_set_crypt(&rctx->ctr, input, rctx->output, bytes, rctx->counter);
	return crypto_skcipher_encrypt(&rctx->ctr);
}

static int finish_encrypt(struct aead_request *req, u32 flags)
{
	struct eax_request *rctx = aead_request_ctx(req);
	int err = add_omac(req, EAX_CIPHERTEXT, rctx->output, req->cryptlen, flags);

	if (!err)
		mb_eax_put_tag(req, rctx->tag);
	return err;
}

/* Also called with -EINPROGRESS as a request leaves the backlog, which is passed to the caller. */
static void encrypt_done(completion_arg *arg, int err)
{
	struct aead_request *req = completion_data(arg);

	aead_request_complete(req, err ?: finish_encrypt(req, 0));
}

static void decrypt_done(completion_arg *arg, int err)
{
	aead_request_complete(completion_data(arg), err);
}

static int eax_encrypt(struct aead_request *req)
{
	struct scatterlist *input = find_message(req, req->cryptlen);

	return absorb_nonce_and_header(req) ?:
	       run_ctr(req, input, req->cryptlen, encrypt_done, req) ?:
	       finish_encrypt(req, req->base.flags);
}

/* The tag is checked first, so a forgery is never decrypted. */
static int eax_decrypt(struct aead_request *req)
{
	unsigned int bytes = req->cryptlen - crypto_aead_authsize(crypto_aead_reqtfm(req));
	struct scatterlist *input = find_message(req, bytes);
	struct eax_request *rctx = aead_request_ctx(req);

	return absorb_nonce_and_header(req) ?:
	       add_omac(req, EAX_CIPHERTEXT, input, bytes, req->base.flags) ?:
	       mb_eax_check_tag(req, rctx->tag) ?:
	       run_ctr(req, input, bytes, decrypt_done, req);
}

static int eax_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int key_bytes)
{
	u32 flags = crypto_aead_get_flags(tfm) & CRYPTO_TFM_REQ_MASK;
	const struct eax_tfm *ctx = crypto_aead_ctx(tfm);

	crypto_skcipher_clear_flags(ctx->ctr, CRYPTO_TFM_REQ_MASK);
	crypto_skcipher_set_flags(ctx->ctr, flags);
	return crypto_skcipher_setkey(ctx->ctr, key, key_bytes) ?:
	       crypto_ahash_setkey(ctx->cmac, key, key_bytes);
}

static int eax_init_tfm(struct crypto_aead *tfm)
{
	struct eax_instance *parts = aead_instance_ctx(aead_alg_instance(tfm));
	struct eax_tfm *ctx = crypto_aead_ctx(tfm);

	ctx->ctr = crypto_spawn_skcipher(&parts->ctr);
	if (IS_ERR(ctx->ctr))
		return PTR_ERR(ctx->ctr);
	ctx->cmac = crypto_spawn_ahash(&parts->cmac);
	if (IS_ERR(ctx->cmac)) {
		crypto_free_skcipher(ctx->ctr);
		return PTR_ERR(ctx->cmac);
	}
	crypto_aead_set_reqsize(tfm, sizeof(struct eax_request) +
				     max(crypto_skcipher_reqsize(ctx->ctr),
					 crypto_ahash_reqsize(ctx->cmac)));
	return 0;
}

static void eax_exit_tfm(struct crypto_aead *tfm)
{
	struct eax_tfm *ctx = crypto_aead_ctx(tfm);

	crypto_free_ahash(ctx->cmac);
	crypto_free_skcipher(ctx->ctr);
}

static void eax_free(struct aead_instance *inst)
{
	struct eax_instance *parts = aead_instance_ctx(inst);

	crypto_drop_ahash(&parts->cmac);
	crypto_drop_skcipher(&parts->ctr);
	kfree(inst);
}

#define format_name(name, ...) \
	(snprintf(name, CRYPTO_MAX_ALG_NAME, __VA_ARGS__) < CRYPTO_MAX_ALG_NAME ? 0 : -ENAMETOOLONG)

static int name_instance(struct crypto_alg *base, const struct crypto_alg *ctr,
			 const struct crypto_alg *cmac, const char *cipher)
{
	size_t ctr_prefix = str_has_prefix(ctr->cra_name, "ctr(");
	size_t cmac_prefix = str_has_prefix(cmac->cra_name, "cmac(");
	int err;

	if (!ctr_prefix || !cmac_prefix ||
	    strcmp(ctr->cra_name + ctr_prefix, cmac->cra_name + cmac_prefix))
		return -EINVAL;
	err = format_name(base->cra_name, "eax(%s", ctr->cra_name + ctr_prefix);
	if (err)
		return err;

	/* A lookup matches only the requested name, so eax(aes-generic) keeps that one. */
	if (cipher) {
		err = format_name(base->cra_driver_name, "eax(%s)", cipher);
		if (err || strcmp(base->cra_driver_name, base->cra_name))
			return err;
	}
	return format_name(base->cra_driver_name, "eax_base(%s,%s)", ctr->cra_driver_name,
			   cmac->cra_driver_name);
}

static int describe_instance(struct aead_instance *inst, const char *cipher)
{
	struct eax_instance *parts = aead_instance_ctx(inst);
	const struct skcipher_alg_common *ctr = crypto_spawn_skcipher_alg_common(&parts->ctr);
	const struct hash_alg_common *cmac = crypto_spawn_ahash_alg(&parts->cmac);
	struct aead_alg *alg = &inst->alg;

	if ((ctr->ivsize != 8 && ctr->ivsize != 16) || cmac->digestsize != ctr->ivsize)
		return -EINVAL;
	alg->base.cra_priority = (ctr->base.cra_priority + cmac->base.cra_priority) / 2;
	alg->base.cra_blocksize = 1;
	alg->base.cra_ctxsize = sizeof(struct eax_tfm);
	alg->ivsize = ctr->ivsize;
	alg->maxauthsize = ctr->ivsize;
	alg->chunksize = ctr->chunksize;
	alg->init = eax_init_tfm;
	alg->exit = eax_exit_tfm;
	alg->setkey = eax_setkey;
	alg->encrypt = eax_encrypt;
	alg->decrypt = eax_decrypt;
	inst->free = eax_free;
	return name_instance(&alg->base, &ctr->base, &cmac->base, cipher);
}

/* cipher is the argument of eax(), or NULL for eax_base(). */
static int create_instance(struct crypto_template *tmpl, struct rtattr **attrs, const char *ctr,
		  const char *cmac, const char *cipher)
{
	struct aead_instance *inst;
	struct eax_instance *parts;
	u32 mask;
	int err;

	err = crypto_check_attr_type(attrs, CRYPTO_ALG_TYPE_AEAD, &mask);
	if (err)
		return err;
	inst = kzalloc(sizeof(*inst) + sizeof(*parts), GFP_KERNEL);
	if (!inst)
		return -ENOMEM;
	parts = aead_instance_ctx(inst);

	err = crypto_grab_skcipher(&parts->ctr, aead_crypto_instance(inst), ctr, 0, mask) ?:
	      crypto_grab_ahash(&parts->cmac, aead_crypto_instance(inst), cmac, 0,
				mask | CRYPTO_ALG_ASYNC) ?:
	      describe_instance(inst, cipher) ?:
	      aead_register_instance(tmpl, inst);
	if (err)
		eax_free(inst);
	return err;
}

static int eax_create(struct crypto_template *tmpl, struct rtattr **attrs)
{
	const char *cipher = crypto_attr_alg_name(attrs[1]);
	char ctr[CRYPTO_MAX_ALG_NAME], cmac[CRYPTO_MAX_ALG_NAME];

	return PTR_ERR_OR_ZERO(cipher) ?:
	       format_name(ctr, "ctr(%s)", cipher) ?:
	       format_name(cmac, "cmac(%s)", cipher) ?:
	       create_instance(tmpl, attrs, ctr, cmac, cipher);
}

/* A missing argument is an error pointer, which crypto_grab_*() returns. */
static int eax_base_create(struct crypto_template *tmpl, struct rtattr **attrs)
{
	return create_instance(tmpl, attrs, crypto_attr_alg_name(attrs[1]),
			       crypto_attr_alg_name(attrs[2]), NULL);
}

static struct crypto_template templates[] = {
	{ .name = "eax", .create = eax_create, .module = THIS_MODULE },
	{ .name = "eax_base", .create = eax_base_create, .module = THIS_MODULE },
};

int mb_eax_register(void)
{
	return crypto_register_templates(templates, ARRAY_SIZE(templates));
}

void mb_eax_unregister(void)
{
	crypto_unregister_templates(templates, ARRAY_SIZE(templates));
}

MODULE_ALIAS_CRYPTO("eax");
MODULE_ALIAS_CRYPTO("eax_base");
