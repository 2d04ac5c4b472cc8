// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compares a driver with a reference on seeded random requests, in ways that a file of vectors
 * cannot express: any scatterlist, split updates, export and import, counters that carry, and the
 * IV that a request returns.
 *
 * Write "KIND DRIVER REFERENCE KEY_BYTES" to the parameter compare, where KIND is hash, skcipher
 * or aead. The write fails if they disagree, and the kernel log has the trial's number.
 */
#include <crypto/aead.h>
#include <crypto/hash.h>
#include <crypto/skcipher.h>
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>

#define TRIALS		60
#define MAX_BYTES	9000
#define MAX_AAD_BYTES	300
#define MAX_TAG_BYTES	64
#define MAX_IV_BYTES	16
#define MAX_KEY_BYTES	64
#define MAX_SEGMENTS	8
#define MAX_GAP		40
#define BUFFER_BYTES	(MAX_AAD_BYTES + MAX_BYTES + MAX_TAG_BYTES)
/* The shortest input of VMAC: its nonce. */
#define MIN_HASH_BYTES	16

struct layout {
	struct scatterlist sg[MAX_SEGMENTS];
	u8 memory[BUFFER_BYTES + MAX_SEGMENTS * MAX_GAP];
};

struct trial {
	struct rnd_state random;
	const char *driver, *reference;
	unsigned int key_bytes, bytes, aad_bytes, tag_bytes;
	u8 key[MAX_KEY_BYTES], first_iv[MAX_IV_BYTES], iv[MAX_IV_BYTES], expected_iv[MAX_IV_BYTES];
	u8 input[BUFFER_BYTES], expected[BUFFER_BYTES], output[BUFFER_BYTES];
	struct layout src, dst;
};

static unsigned int get_rand_below(struct trial *t, unsigned int limit)
{
	return prandom_u32_state(&t->random) % limit;
}

static void generate_inputs(struct trial *t)
{
	unsigned int ones = get_rand_below(t, MAX_IV_BYTES + 1);

	t->bytes = get_rand_below(t, get_rand_below(t, 4) ? 300 : MAX_BYTES);
	t->aad_bytes = 0;
	prandom_bytes_state(&t->random, t->key, sizeof(t->key));
	prandom_bytes_state(&t->random, t->input, MAX_AAD_BYTES + t->bytes);
	/* A counter that ends in ones soon carries, whether it is 8 bytes wide or 16. */
	prandom_bytes_state(&t->random, t->first_iv, MAX_IV_BYTES);
	memset(t->first_iv + MAX_IV_BYTES - ones, 0xff, ones);
}

/* Copies @bytes of @data into a scatterlist with segments of random length and alignment. */
static struct scatterlist *build_sg(struct trial *t, struct layout *layout, const u8 *data,
				    unsigned int bytes)
{
	unsigned int segment_count = 1 + get_rand_below(t, MAX_SEGMENTS), left = bytes, used = 0;
	u8 *at = layout->memory;

	sg_init_table(layout->sg, MAX_SEGMENTS);
	do {
		unsigned int size = left;

		if (used + 1 < segment_count && left)
			size = 1 + get_rand_below(t, get_rand_below(t, 2) ? left : min(left, 20U));
		at += get_rand_below(t, MAX_GAP);
		sg_set_buf(&layout->sg[used++], at, size);
		at += size;
		left -= size;
	} while (left);
	sg_mark_end(&layout->sg[used - 1]);
	sg_copy_from_buffer(layout->sg, used, data, bytes);
	return layout->sg;
}

/* Runs one request from t->iv. Each argument is a struct crypto_skcipher or crypto_aead. */
typedef int crypt_fn(struct trial *t, void *tfm, bool encrypt, struct scatterlist *src,
		     struct scatterlist *dst, unsigned int bytes);

static int skcipher_crypt(struct trial *t, void *tfm, bool encrypt, struct scatterlist *src,
			  struct scatterlist *dst, unsigned int bytes)
{
	struct skcipher_request *req = skcipher_request_alloc(tfm, GFP_KERNEL);
	DECLARE_CRYPTO_WAIT(wait);
	int err;

	if (!req)
		return -ENOMEM;
	skcipher_request_set_callback(req, CRYPTO_TFM_REQ_MAY_BACKLOG, crypto_req_done, &wait);
	skcipher_request_set_crypt(req, src, dst, bytes, t->iv);
	err = crypto_skcipher_setkey(tfm, t->key, t->key_bytes) ?:
	      crypto_wait_req(encrypt ? crypto_skcipher_encrypt(req) :
					crypto_skcipher_decrypt(req), &wait);
	skcipher_request_free(req);
	return err;
}

static int aead_crypt(struct trial *t, void *tfm, bool encrypt, struct scatterlist *src,
		      struct scatterlist *dst, unsigned int bytes)
{
	struct aead_request *req = aead_request_alloc(tfm, GFP_KERNEL);
	DECLARE_CRYPTO_WAIT(wait);
	int err;

	if (!req)
		return -ENOMEM;
	aead_request_set_callback(req, CRYPTO_TFM_REQ_MAY_BACKLOG, crypto_req_done, &wait);
	aead_request_set_ad(req, t->aad_bytes);
	aead_request_set_crypt(req, src, dst, bytes, t->iv);
	err = crypto_aead_setkey(tfm, t->key, t->key_bytes) ?:
	      crypto_aead_setauthsize(tfm, t->tag_bytes) ?:
	      crypto_wait_req(encrypt ? crypto_aead_encrypt(req) : crypto_aead_decrypt(req), &wait);
	aead_request_free(req);
	return err;
}

/* Encrypts or decrypts @from into @to, after the associated data, in place at random. */
static int crypt_scattered(struct trial *t, crypt_fn *crypt, void *tfm, bool encrypt,
			   const u8 *from, u8 *to)
{
	unsigned int in = t->bytes + (encrypt ? 0 : t->tag_bytes);
	unsigned int out = t->bytes + (encrypt ? t->tag_bytes : 0);
	bool in_place = get_rand_below(t, 2);
	struct scatterlist *src, *dst;
	int err;

	memcpy(t->iv, t->first_iv, MAX_IV_BYTES);
	src = build_sg(t, &t->src, from, t->aad_bytes + (in_place ? max(in, out) : in));
	dst = in_place ? src : build_sg(t, &t->dst, from, t->aad_bytes + out);
	err = crypt(t, tfm, encrypt, src, dst, in);
	sg_copy_to_buffer(dst, sg_nents(dst), to, t->aad_bytes + out);
	return err;
}

static int check_equal(const u8 *a, const u8 *b, unsigned int bytes)
{
	return memcmp(a, b, bytes) ? -EILSEQ : 0;
}

static int check_round_trip(struct trial *t, crypt_fn *crypt, void *tfm, void *reference)
{
	int err = crypt_scattered(t, crypt, reference, true, t->input, t->expected);

	memcpy(t->expected_iv, t->iv, MAX_IV_BYTES);
	return err ?:
	       crypt_scattered(t, crypt, tfm, true, t->input, t->output) ?:
	       check_equal(t->output, t->expected, t->aad_bytes + t->bytes + t->tag_bytes) ?:
	       check_equal(t->iv, t->expected_iv, MAX_IV_BYTES) ?:
	       crypt_scattered(t, crypt, tfm, false, t->expected, t->output) ?:
	       check_equal(t->output, t->input, t->aad_bytes + t->bytes) ?:
	       check_equal(t->iv, t->expected_iv, MAX_IV_BYTES);
}

static int run_skcipher_trial(struct trial *t)
{
	struct crypto_skcipher *reference = crypto_alloc_skcipher(t->reference, 0, 0);
	struct crypto_skcipher *tfm = crypto_alloc_skcipher(t->driver, 0, 0);
	int err = PTR_ERR_OR_ZERO(reference) ?: PTR_ERR_OR_ZERO(tfm);

	if (!err) {
		t->bytes = rounddown(t->bytes, crypto_skcipher_blocksize(tfm));
		err = check_round_trip(t, skcipher_crypt, tfm, reference);
	}
	crypto_free_skcipher(tfm);
	crypto_free_skcipher(reference);
	return err;
}

/* Flips one bit of the associated data, ciphertext or tag, and expects -EBADMSG. */
static int check_forgery_rejected(struct trial *t, struct crypto_aead *tfm)
{
	t->expected[get_rand_below(t, t->aad_bytes + t->bytes + t->tag_bytes)] ^=
		BIT(get_rand_below(t, 8));
	return crypt_scattered(t, aead_crypt, tfm, false, t->expected, t->output) == -EBADMSG ?
		0 : -EILSEQ;
}

static int run_aead_trial(struct trial *t)
{
	struct crypto_aead *reference = crypto_alloc_aead(t->reference, 0, 0);
	struct crypto_aead *tfm = crypto_alloc_aead(t->driver, 0, 0);
	int err = PTR_ERR_OR_ZERO(reference) ?: PTR_ERR_OR_ZERO(tfm);

	if (!err) {
		t->bytes *= !!get_rand_below(t, 8);
		t->aad_bytes = get_rand_below(t, 4) ? get_rand_below(t, MAX_AAD_BYTES) : 0;
		t->tag_bytes = 4 + get_rand_below(t, crypto_aead_maxauthsize(tfm) - 3);
		err = check_round_trip(t, aead_crypt, tfm, reference) ?:
		      check_forgery_rejected(t, tfm);
	}
	crypto_free_aead(tfm);
	crypto_free_aead(reference);
	return err;
}

/* Between updates the state is carried through export and import, by way of t->output. */
static int hash_with_split_updates(struct trial *t, struct crypto_shash *tfm)
{
	SHASH_DESC_ON_STACK(desc, tfm);
	unsigned int at, size;
	int err;

	desc->tfm = tfm;
	err = crypto_shash_init(desc);
	for (at = 0; !err && at < t->bytes; at += size) {
		size = min(t->bytes - at,
			   get_rand_below(t, get_rand_below(t, 2) ? 20 : t->bytes + 1));
		err = crypto_shash_update(desc, t->input + at, size) ?:
		      crypto_shash_export(desc, t->output);
		memset(shash_desc_ctx(desc), 0xaa, crypto_shash_descsize(tfm));
		err = err ?: crypto_shash_import(desc, t->output);
	}
	return err ?: crypto_shash_final(desc, t->output);
}

static int run_hash_trial(struct trial *t)
{
	struct crypto_shash *reference = crypto_alloc_shash(t->reference, 0, 0);
	struct crypto_shash *tfm = crypto_alloc_shash(t->driver, 0, 0);
	int err;

	t->bytes += MIN_HASH_BYTES;
	t->input[0] &= 0x7f;
	err = PTR_ERR_OR_ZERO(reference) ?: PTR_ERR_OR_ZERO(tfm) ?:
	      crypto_shash_setkey(reference, t->key, t->key_bytes) ?:
	      crypto_shash_setkey(tfm, t->key, t->key_bytes) ?:
	      crypto_shash_tfm_digest(reference, t->input, t->bytes, t->expected) ?:
	      crypto_shash_tfm_digest(tfm, t->input, t->bytes, t->output) ?:
	      check_equal(t->output, t->expected, crypto_shash_digestsize(tfm)) ?:
	      hash_with_split_updates(t, tfm) ?:
	      check_equal(t->output, t->expected, crypto_shash_digestsize(tfm));
	crypto_free_shash(tfm);
	crypto_free_shash(reference);
	return err;
}

static int run_trials(struct trial *t, int (*run)(struct trial *t))
{
	prandom_seed_state(&t->random, 1);
	for (int number = 0; number < TRIALS; number++) {
		int err;

		generate_inputs(t);
		err = run(t);
		if (err) {
			pr_info("%s against %s: trial %d of %u bytes: %pe\n", t->driver,
				t->reference, number, t->bytes, ERR_PTR(err));
			return err;
		}
		cond_resched();
	}
	return 0;
}

static int compare_drivers(const char *text, const struct kernel_param *unused)
{
	char kind[16], driver[CRYPTO_MAX_ALG_NAME], reference[CRYPTO_MAX_ALG_NAME];
	unsigned int key_bytes;
	struct trial *t;
	int err = -EINVAL;

	if (sscanf(text, "%15s %127s %127s %u", kind, driver, reference, &key_bytes) != 4 ||
	    key_bytes > MAX_KEY_BYTES)
		return -EINVAL;
	t = kzalloc(sizeof(*t), GFP_KERNEL);
	if (!t)
		return -ENOMEM;
	t->driver = driver;
	t->reference = reference;
	t->key_bytes = key_bytes;
	if (!strcmp(kind, "hash"))
		err = run_trials(t, run_hash_trial);
	else if (!strcmp(kind, "skcipher"))
		err = run_trials(t, run_skcipher_trial);
	else if (!strcmp(kind, "aead"))
		err = run_trials(t, run_aead_trial);
	kfree(t);
	return err;
}

module_param_call(compare, compare_drivers, NULL, NULL, 0200);
MODULE_PARM_DESC(compare, "KIND DRIVER REFERENCE KEY_BYTES");
MODULE_DESCRIPTION("Compares two crypto drivers on random requests");
MODULE_LICENSE("GPL");
