// SPDX-License-Identifier: GPL-2.0-only
/*
 * A proxy forwards each request to its child, which adds one indirect call. A block cipher, which
 * is called for every block, gets an alias instead: a copy of its function pointers, which adds
 * nothing.
 */
#include "workloads/crypto/proxy.h"

#include <crypto/internal/aead.h>
#include <crypto/internal/hash.h>
#include <crypto/internal/skcipher.h>
#include <linux/fips.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "core/compat.h"

#define PRIVATE_PREFIX MB_PRIVATE_TEMPLATE "("

struct cipher_alias {
	struct list_head node;
	struct crypto_alg alg;
	char child_name[CRYPTO_MAX_ALG_NAME];
};

static DEFINE_MUTEX(alias_lock);
static LIST_HEAD(aliases);

void mb_copy_public_name(char *destination, const char *name)
{
	u64 is_wrapper = 0; /* a stack with one bit for each open parenthesis */
	const char *start = name;

	while (*name) {
		bool starts_word = name == start || name[-1] == '(' || name[-1] == ',';
		size_t prefix_length = str_has_prefix(name, PRIVATE_PREFIX) ?:
					       str_has_prefix(name, MB_PUBLIC_TEMPLATE "(");
		bool skip = *name == ')' && is_wrapper & 1;

		if (starts_word && prefix_length) {
			is_wrapper = is_wrapper << 1 | 1;
			name += prefix_length;
			continue;
		}
		if (*name == '(')
			is_wrapper <<= 1;
		else if (*name == ')')
			is_wrapper >>= 1;
		if (!skip)
			*destination++ = *name;
		name++;
	}
	*destination = '\0';
}

/*
 * The private generic name has its first leaf wrapped, as in ctr(macbench(aes)), because templates
 * such as gcm_base, xts and essiv parse the generic name of their argument.
 */
static int describe_proxy(struct crypto_alg *alg, const struct crypto_alg *child,
			  const struct crypto_template *template)
{
	char name[CRYPTO_MAX_ALG_NAME];
	int start, end;

	alg->cra_blocksize = child->cra_blocksize;
	alg->cra_alignmask = child->cra_alignmask;
	alg->cra_ctxsize = sizeof(void *);
	alg->cra_flags |= child->cra_flags & (CRYPTO_ALG_OPTIONAL_KEY | CRYPTO_ALG_KERN_DRIVER_ONLY);
	if (snprintf(alg->cra_driver_name, CRYPTO_MAX_ALG_NAME, "%s(%s)", template->name,
		     child->cra_driver_name) >= CRYPTO_MAX_ALG_NAME)
		return -ENAMETOOLONG;

	mb_copy_public_name(name, child->cra_name);
	if (!strcmp(template->name, MB_PUBLIC_TEMPLATE)) {
		strscpy(alg->cra_name, name, sizeof(alg->cra_name));
		return 0;
	}
	alg->cra_priority = child->cra_priority;
	end = strcspn(name, ",)");
	for (start = end; start && name[start - 1] != '('; start--)
		;
	if (snprintf(alg->cra_name, CRYPTO_MAX_ALG_NAME, "%.*s" PRIVATE_PREFIX "%.*s)%s", start,
		     name, end - start, name + start, name + end) >= CRYPTO_MAX_ALG_NAME)
		return -ENAMETOOLONG;
	return 0;
}

/* The four transform types have the same functions under different prefixes. */
#define CHILD(type, tfm) (*(struct crypto_##type **)crypto_tfm_ctx(crypto_##type##_tfm(tfm)))

#define DEFINE_PROXY_TRANSFORM(type)                                                            \
	static int type##_proxy_spawn(struct crypto_##type *tfm)                                \
	{                                                                                       \
		struct crypto_instance *inst = crypto_tfm_alg_instance(crypto_##type##_tfm(tfm)); \
		struct crypto_##type *child = crypto_spawn_##type(crypto_instance_ctx(inst));   \
												\
		CHILD(type, tfm) = child;                                                       \
		return PTR_ERR_OR_ZERO(child);                                                  \
	}                                                                                       \
	static void type##_proxy_exit(struct crypto_##type *tfm)                                \
	{                                                                                       \
		crypto_free_##type(CHILD(type, tfm));                                           \
	}                                                                                       \
	static int type##_proxy_setkey(struct crypto_##type *tfm, const u8 *key,                \
				       unsigned int key_bytes)                                  \
	{                                                                                       \
		struct crypto_##type *child = CHILD(type, tfm);                                 \
		u32 flags = crypto_##type##_get_flags(tfm) & CRYPTO_TFM_REQ_MASK;               \
												\
		crypto_##type##_clear_flags(child, CRYPTO_TFM_REQ_MASK);                        \
		crypto_##type##_set_flags(child, flags);                                        \
		return crypto_##type##_setkey(child, key, key_bytes);                           \
	}                                                                                       \
	static void type##_proxy_free(struct type##_instance *inst)                             \
	{                                                                                       \
		crypto_drop_##type(type##_instance_ctx(inst));                                  \
		kfree(inst);                                                                    \
	}

/* A proxy's request context has @extra_bytes more than its child's. */
#define DEFINE_PROXY_REQUEST(type, extra_bytes)                                             \
	static int type##_proxy_init_tfm(struct crypto_##type *tfm)                         \
	{                                                                                   \
		int err = type##_proxy_spawn(tfm);                                          \
											    \
		if (!err)                                                                   \
			crypto_##type##_set_reqsize(tfm, (extra_bytes) +                    \
						    crypto_##type##_reqsize(CHILD(type, tfm))); \
		return err;                                                                 \
	}

#define UNPARENTHESIZE(...) __VA_ARGS__

/* These define TYPE_proxy_FUNCTION(). A caller may use its descriptor's transform afterwards. */
#define DEFINE_SHASH_FORWARDER(function, parameters, ...)                    \
	static int shash_proxy_##function(UNPARENTHESIZE parameters)         \
	{                                                                    \
		struct crypto_shash *proxy = desc->tfm;                      \
		int err;                                                     \
									     \
		desc->tfm = CHILD(shash, proxy);                             \
		err = crypto_shash_##function(__VA_ARGS__);                  \
		desc->tfm = proxy;                                           \
		return err;                                                  \
	}

#define DEFINE_AHASH_FORWARDER(function, parameters, ...)                           \
	static int ahash_proxy_##function(UNPARENTHESIZE parameters)                \
	{                                                                           \
		ahash_request_set_tfm(req, CHILD(ahash, crypto_ahash_reqtfm(req))); \
		return crypto_ahash_##function(__VA_ARGS__);                        \
	}

/* The kernel's self-tests reject a cipher that changes its request, so the child gets a copy. */
#define DEFINE_CIPHER_FORWARDER(type, function)                                         \
	static int type##_proxy_##function(struct type##_request *req)                  \
	{                                                                               \
		struct type##_request *copy = type##_request_ctx(req);                  \
											\
		*copy = *req;                                                           \
		type##_request_set_tfm(copy, CHILD(type, crypto_##type##_reqtfm(req))); \
		return crypto_##type##_##function(copy);                                \
	}

/* clang-format off */
DEFINE_PROXY_TRANSFORM(shash)
DEFINE_SHASH_FORWARDER(init, (struct shash_desc *desc), desc)
DEFINE_SHASH_FORWARDER(update, (struct shash_desc *desc, const u8 *in, unsigned int n), desc, in, n)
DEFINE_SHASH_FORWARDER(final, (struct shash_desc *desc, u8 *out), desc, out)
DEFINE_SHASH_FORWARDER(finup, (struct shash_desc *desc, const u8 *in, unsigned int n, u8 *out),
		       desc, in, n, out)
DEFINE_SHASH_FORWARDER(digest, (struct shash_desc *desc, const u8 *in, unsigned int n, u8 *out),
		       desc, in, n, out)
DEFINE_SHASH_FORWARDER(export, (struct shash_desc *desc, void *state), desc, state)
DEFINE_SHASH_FORWARDER(import, (struct shash_desc *desc, const void *state), desc, state)

DEFINE_PROXY_TRANSFORM(ahash)
DEFINE_PROXY_REQUEST(ahash, 0)
DEFINE_AHASH_FORWARDER(init, (struct ahash_request *req), req)
DEFINE_AHASH_FORWARDER(update, (struct ahash_request *req), req)
DEFINE_AHASH_FORWARDER(final, (struct ahash_request *req), req)
DEFINE_AHASH_FORWARDER(finup, (struct ahash_request *req), req)
DEFINE_AHASH_FORWARDER(digest, (struct ahash_request *req), req)
DEFINE_AHASH_FORWARDER(export, (struct ahash_request *req, void *state), req, state)
DEFINE_AHASH_FORWARDER(import, (struct ahash_request *req, const void *state), req, state)

DEFINE_PROXY_TRANSFORM(aead)
DEFINE_PROXY_REQUEST(aead, sizeof(struct aead_request))
DEFINE_CIPHER_FORWARDER(aead, encrypt)
DEFINE_CIPHER_FORWARDER(aead, decrypt)

DEFINE_PROXY_TRANSFORM(skcipher)
DEFINE_PROXY_REQUEST(skcipher, sizeof(struct skcipher_request))
DEFINE_CIPHER_FORWARDER(skcipher, encrypt)
DEFINE_CIPHER_FORWARDER(skcipher, decrypt)

/*
 * Since Linux 6.16 the hmac template requires these of its hash. An ahash proxy must not have
 * them: hmac would accept it, fail on its request size, and leak its transform.
 */
#ifdef CRYPTO_AHASH_ALG_NO_EXPORT_CORE
DEFINE_SHASH_FORWARDER(export_core, (struct shash_desc *desc, void *state), desc, state)
DEFINE_SHASH_FORWARDER(import_core, (struct shash_desc *desc, const void *state), desc, state)
#define SHASH_CORE_STATE_FUNCTIONS \
	.export_core = shash_proxy_export_core, .import_core = shash_proxy_import_core,
#else
#define SHASH_CORE_STATE_FUNCTIONS
#endif

#define HASH_FUNCTIONS(type)                                            \
	.init = type##_proxy_init, .update = type##_proxy_update,       \
	.final = type##_proxy_final, .finup = type##_proxy_finup,       \
	.digest = type##_proxy_digest, .exit_tfm = type##_proxy_exit,   \
	.export = type##_proxy_export, .import = type##_proxy_import

#define CIPHER_FUNCTIONS(type)                                          \
	.init = type##_proxy_init_tfm, .exit = type##_proxy_exit,       \
	.encrypt = type##_proxy_encrypt, .decrypt = type##_proxy_decrypt, \
	.setkey = type##_proxy_setkey
/* clang-format on */

static int aead_proxy_setauthsize(struct crypto_aead *tfm, unsigned int tag_bytes)
{
	return crypto_aead_setauthsize(CHILD(aead, tfm), tag_bytes);
}

static int describe_shash(struct shash_alg *alg, struct crypto_shash_spawn *spawn)
{
	/* Only a transform has the descriptor size: in Linux 6.12, hmac sets it in init_tfm(). */
	struct crypto_shash *child = crypto_spawn_shash(spawn);

	if (IS_ERR(child))
		return PTR_ERR(child);
	alg->digestsize = crypto_shash_digestsize(child);
	alg->statesize = crypto_shash_statesize(child);
	alg->descsize = crypto_shash_descsize(child);
	if (crypto_shash_alg_has_setkey(crypto_shash_alg(child)))
		alg->setkey = shash_proxy_setkey;
	crypto_free_shash(child);
	return 0;
}

static int describe_ahash(struct ahash_alg *alg, struct crypto_ahash_spawn *spawn)
{
	/* Linux 6.12 exports no function that tells whether an ahash algorithm takes a key. */
	struct crypto_ahash *child = crypto_spawn_ahash(spawn);

	if (IS_ERR(child))
		return PTR_ERR(child);
	alg->halg.digestsize = crypto_ahash_digestsize(child);
	alg->halg.statesize = crypto_ahash_statesize(child);
	if (crypto_ahash_get_flags(child) & CRYPTO_TFM_NEED_KEY)
		alg->setkey = ahash_proxy_setkey;
	crypto_free_ahash(child);
#ifdef CRYPTO_ALG_NO_FALLBACK
	/*
	 * The child has its own fallback, and gets every request unchanged. A public proxy keeps
	 * NEED_FALLBACK, or its child could select the proxy as that fallback and recurse.
	 */
	if (strstr(alg->halg.base.cra_name, PRIVATE_PREFIX)) {
		alg->halg.base.cra_flags &= ~CRYPTO_ALG_NEED_FALLBACK;
		alg->halg.base.cra_flags |= CRYPTO_ALG_NO_FALLBACK | CRYPTO_ALG_REQ_VIRT;
	}
#endif
	return 0;
}

static int describe_aead(struct aead_alg *alg, struct crypto_aead_spawn *spawn)
{
	const struct aead_alg *child = crypto_spawn_aead_alg(spawn);

	alg->ivsize = child->ivsize;
	alg->maxauthsize = child->maxauthsize;
	alg->chunksize = child->chunksize;
	return 0;
}

static int describe_skcipher(struct skcipher_alg *alg, struct crypto_skcipher_spawn *spawn)
{
	const struct skcipher_alg_common *child = crypto_spawn_skcipher_alg_common(spawn);

	alg->min_keysize = child->min_keysize;
	alg->max_keysize = child->max_keysize;
	alg->ivsize = child->ivsize;
	alg->chunksize = child->chunksize;
	return 0;
}

/* The variable arguments initialize the algorithm's function pointers. */
#define DEFINE_PROXY_CONSTRUCTOR(type, ...)                                                       \
	static int create_##type(struct crypto_template *template, const char *name, u32 mask)    \
	{                                                                                         \
		static const struct type##_alg functions = { __VA_ARGS__ };                       \
		struct crypto_##type##_spawn *spawn;                                              \
		struct type##_instance *inst = kzalloc(sizeof(*inst) + sizeof(*spawn), GFP_KERNEL); \
		int err;                                                                          \
												\
		if (!inst)                                                                        \
			return -ENOMEM;                                                           \
		inst->alg = functions;                                                            \
		inst->free = type##_proxy_free;                                                   \
		spawn = type##_instance_ctx(inst);                                                \
		err = crypto_grab_##type(spawn, &inst->s.base, name, 0, mask) ?:                  \
		      describe_proxy(&inst->s.base.alg, spawn->base.alg, template) ?:             \
		      describe_##type(&inst->alg, spawn) ?:                                       \
		      type##_register_instance(template, inst);                                   \
		if (err)                                                                          \
			type##_proxy_free(inst);                                                  \
		return err;                                                                       \
	}

/* clang-format off */
DEFINE_PROXY_CONSTRUCTOR(shash, HASH_FUNCTIONS(shash),
			 SHASH_CORE_STATE_FUNCTIONS .init_tfm = shash_proxy_spawn)
DEFINE_PROXY_CONSTRUCTOR(ahash, HASH_FUNCTIONS(ahash), .init_tfm = ahash_proxy_init_tfm)
DEFINE_PROXY_CONSTRUCTOR(aead, CIPHER_FUNCTIONS(aead), .setauthsize = aead_proxy_setauthsize)
DEFINE_PROXY_CONSTRUCTOR(skcipher, CIPHER_FUNCTIONS(skcipher))
/* clang-format on */

/* An ahash lookup may return a shash driver. Its proxy must be a shash too, to cost the same. */
static int create_hash(struct crypto_template *template, const char *name, u32 mask)
{
	struct crypto_ahash *child = crypto_alloc_ahash(name, 0, mask);
	bool is_shash;

	if (IS_ERR(child))
		return PTR_ERR(child);
	is_shash = crypto_tfm_alg_type(crypto_ahash_tfm(child)) == CRYPTO_ALG_TYPE_SHASH;
	crypto_free_ahash(child);
	return is_shash ? create_shash(template, name, mask) : create_ahash(template, name, mask);
}

/* An alias's context is the child's context, followed by a transform that pins the child. */
static struct crypto_tfm **get_alias_child(struct crypto_tfm *tfm)
{
	return crypto_tfm_ctx(tfm) + tfm->__crt_alg->cra_ctxsize - sizeof(void *);
}

static unsigned int get_alias_context_bytes(const struct crypto_alg *child)
{
	return ALIGN(child->cra_ctxsize + child->cra_alignmask, sizeof(void *)) + sizeof(void *);
}

static struct crypto_tfm *allocate_cipher(const char *name, u32 mask)
{
	return crypto_alloc_base(name, CRYPTO_ALG_TYPE_CIPHER, mask | CRYPTO_ALG_TYPE_MASK);
}

/* A driver's setkey function may find its parameters through its own algorithm structure. */
static int set_alias_key(struct crypto_tfm *tfm, const u8 *key, unsigned int key_bytes)
{
	struct crypto_alg *child = (*get_alias_child(tfm))->__crt_alg, *alias = tfm->__crt_alg;
	int err;

	tfm->__crt_alg = child;
	err = child->cra_cipher.cia_setkey(tfm, key, key_bytes);
	tfm->__crt_alg = alias;
	return err;
}

static int init_alias(struct crypto_tfm *tfm)
{
	struct cipher_alias *alias = container_of(tfm->__crt_alg, struct cipher_alias, alg);
	struct crypto_tfm *child = allocate_cipher(alias->child_name, 0);
	const struct crypto_alg *alg;

	if (IS_ERR(child))
		return PTR_ERR(child);
	alg = child->__crt_alg;
	/* The child's module may have been reloaded, at another address or after a rebuild. */
	if (alg->cra_init || get_alias_context_bytes(alg) > alias->alg.cra_ctxsize) {
		crypto_free_tfm(child);
		return -ESTALE;
	}
	alias->alg.cra_cipher.cia_encrypt = alg->cra_cipher.cia_encrypt;
	alias->alg.cra_cipher.cia_decrypt = alg->cra_cipher.cia_decrypt;
	*get_alias_child(tfm) = child;
	return 0;
}

static void exit_alias(struct crypto_tfm *tfm)
{
	crypto_free_tfm(*get_alias_child(tfm));
}

/* The crypto API has no template instances of type cipher, so an alias is a plain algorithm. */
static int create_alias(struct crypto_template *template, const char *name, u32 mask)
{
	struct crypto_tfm *child = allocate_cipher(name, mask);
	struct cipher_alias *alias = kzalloc(sizeof(*alias), GFP_KERNEL);
	int err = -ENOMEM;

	if (IS_ERR(child)) {
		kfree(alias);
		return PTR_ERR(child);
	}
	/* A cra_init() may depend on its own algorithm structure, as that of an alias does. */
	if (child->__crt_alg->cra_init)
		err = -EOPNOTSUPP;
	else if (alias)
		err = describe_proxy(&alias->alg, child->__crt_alg, template);
	if (!err) {
		strscpy(alias->child_name, crypto_tfm_alg_driver_name(child), CRYPTO_MAX_ALG_NAME);
		alias->alg.cra_flags |= CRYPTO_ALG_TYPE_CIPHER;
		alias->alg.cra_ctxsize = get_alias_context_bytes(child->__crt_alg);
		alias->alg.cra_cipher = child->__crt_alg->cra_cipher;
		alias->alg.cra_cipher.cia_setkey = set_alias_key;
		alias->alg.cra_init = init_alias;
		alias->alg.cra_exit = exit_alias;
		alias->alg.cra_module = THIS_MODULE;
		err = crypto_register_alg(&alias->alg);
	}
	crypto_free_tfm(child);
	if (err) {
		kfree(alias);
		return err;
	}
	mutex_lock(&alias_lock);
	list_add(&alias->node, &aliases);
	mutex_unlock(&alias_lock);
	return 0;
}

static int create_proxy(struct crypto_template *template, struct rtattr **attrs)
{
	struct crypto_attr_type *request = crypto_get_attr_type(attrs);
	const char *name = crypto_attr_alg_name(attrs[1]);
	u32 mask;

	if (IS_ERR(request) || IS_ERR(name))
		return -EINVAL;
	mask = crypto_algt_inherited_mask(request);
	switch (request->type & CRYPTO_ALG_TYPE_MASK) {
	case CRYPTO_ALG_TYPE_CIPHER:
		return strcmp(template->name, MB_PRIVATE_TEMPLATE) ? -ENOENT :
								     create_alias(template, name, mask);
	case CRYPTO_ALG_TYPE_SHASH:
	case CRYPTO_ALG_TYPE_AHASH:
		return create_hash(template, name, mask);
	case CRYPTO_ALG_TYPE_AEAD:
		return create_aead(template, name, mask);
	default:
		/* Since Linux 6.7 a request for an skcipher has the type's lowest bit masked out. */
		if ((request->type ^ CRYPTO_ALG_TYPE_SKCIPHER) & request->mask & CRYPTO_ALG_TYPE_MASK)
			return -ENOENT; /* for an lskcipher; the mode templates then try a cipher */
		return create_skcipher(template, name, mask);
	}
}

static struct crypto_template templates[] = {
	{ .name = MB_PRIVATE_TEMPLATE, .create = create_proxy, .module = THIS_MODULE },
	{ .name = MB_PUBLIC_TEMPLATE, .create = create_proxy, .module = THIS_MODULE },
};

/* In FIPS mode the kernel panics if an unsigned module registers a template. */
static bool can_register(void)
{
#ifdef MODULE
	return !fips_enabled || module_sig_ok(THIS_MODULE);
#else
	return true;
#endif
}

int mb_proxy_init(void)
{
	return can_register() ? crypto_register_templates(templates, ARRAY_SIZE(templates)) : 0;
}

void mb_proxy_exit(void)
{
	struct cipher_alias *alias, *next;

	if (can_register())
		crypto_unregister_templates(templates, ARRAY_SIZE(templates));
	list_for_each_entry_safe(alias, next, &aliases, node) {
		crypto_unregister_alg(&alias->alg);
		kfree(alias);
	}
}
