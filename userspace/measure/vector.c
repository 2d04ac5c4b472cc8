// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/vector.h"

#include <stdio.h>
#include <sys/param.h>

#include "measure/convention.h"

#define BLOCK_BYTES 16
#define SHOWN_DIFFERENCE_BYTES 16
#define MIN_CCM_NONCE_BYTES 7
#define MAX_CCM_NONCE_BYTES 13

static const struct layout layouts[] = { {},
					 { .segments = 3, .misalign_bytes = 1, .in_place = true } };

static struct bytes concatenate_bytes(struct bytes first, struct bytes second)
{
	struct bytes both = { xcalloc(first.length + second.length, 1),
			      first.length + second.length };

	if (first.length)
		memcpy(both.data, first.data, first.length);
	if (second.length)
		memcpy(both.data + first.length, second.data, second.length);
	return both;
}

/* Converts a nonce as the standard gives it into the kernel's format, in @block if needed. */
static struct bytes format_nonce(struct bytes nonce, enum nonce_format format,
				 uint8_t block[BLOCK_BYTES])
{
	if (format == NONCE_CHACHA_64 && nonce.length == sizeof(uint32_t) + sizeof(uint64_t) &&
	    !memcmp(nonce.data, &(uint32_t){}, sizeof(uint32_t)))
		return (struct bytes){ nonce.data + sizeof(uint32_t), sizeof(uint64_t) };
	if (format == NONCE_VMAC && nonce.length && nonce.length < BLOCK_BYTES) {
		memcpy(block + BLOCK_BYTES - nonce.length, nonce.data, nonce.length);
	} else if (format == NONCE_CCM && nonce.length >= MIN_CCM_NONCE_BYTES &&
		   nonce.length <= MAX_CCM_NONCE_BYTES) {
		/* The flags byte holds the size of the length field, less 1. */
		block[0] = BLOCK_BYTES - 2 - nonce.length;
		memcpy(block + 1, nonce.data, nonce.length);
	} else {
		return nonce;
	}
	return (struct bytes){ block, BLOCK_BYTES };
}

static char *format_hex(struct bytes bytes, size_t offset)
{
	size_t count = MIN(bytes.length - offset, SHOWN_DIFFERENCE_BYTES);
	char *text = xcalloc(2 * count + 1, 1);

	for (size_t i = 0; i < count; i++)
		sprintf(text + 2 * i, "%02x", bytes.data[offset + i]);
	return text;
}

static int compare_output(enum macbench_op operation, size_t input_bytes, struct bytes expected,
			  struct bytes actual)
{
	autofree char *expected_hex = nullptr, *actual_hex = nullptr;
	size_t offset = 0;

	while (offset < MIN(expected.length, actual.length) &&
	       expected.data[offset] == actual.data[offset])
		offset++;
	if (offset == MAX(expected.length, actual.length))
		return 0;
	expected_hex = format_hex(expected, offset);
	actual_hex = format_hex(actual, offset);
	return error_set(
		MACBENCH_STATUS_WRONG_OUTPUT,
		"%s gave a wrong output: at offset %zu of %zu, expected %s, actual %s; length %zu",
		operation_names[operation], offset, expected.length,
		*expected_hex ? expected_hex : "nothing", *actual_hex ? actual_hex : "nothing",
		input_bytes);
}

/* Applies @operation to @header and @body. @expected may be a truncated digest. */
static int expect_output(struct crypto_params crypto_params, enum macbench_op operation,
			 struct bytes iv, struct bytes header, struct bytes body,
			 struct bytes expected)
{
	struct bytes input = concatenate_bytes(header, body), output;
	int err;

	crypto_params.operation = operation;
	err = query_compute(&crypto_params, iv, input, &output);
	if (operation == MACBENCH_OP_TAG)
		output.length = MIN(output.length, expected.length);
	err = err ?: compare_output(operation, body.length, expected, output);
	free(input.data);
	free(output.data);
	return err;
}

static int run_hash(struct crypto_params crypto_params, const struct vector *vector)
{
	if (!vector->tag.length)
		return error_set(MACBENCH_STATUS_ERROR, "the vector has no tag");
	if (crypto_params.layout.segments && crypto_params.api == MACBENCH_API_SHASH)
		crypto_params.api = MACBENCH_API_AHASH;
	return expect_output(crypto_params, MACBENCH_OP_TAG, (struct bytes){}, vector->nonce,
			     vector->message, vector->tag);
}

static int expect_rejection(struct crypto_params crypto_params, const struct vector *vector,
			    struct bytes sealed)
{
	struct bytes input = concatenate_bytes(vector->associated_data, sealed), output;
	int err;

	input.data[input.length - 1] ^= 1;
	crypto_params.operation = MACBENCH_OP_DECRYPT;
	err = query_compute(&crypto_params, vector->nonce, input, &output);
	free(input.data);
	free(output.data);
	if (!err)
		return error_set(MACBENCH_STATUS_WRONG_OUTPUT, "the driver accepted a forged tag");
	return err == MACBENCH_STATUS_WRONG_OUTPUT ? 0 : err;
}

static int run_cipher(struct crypto_params crypto_params, const struct vector *vector)
{
	struct bytes sealed = concatenate_bytes(vector->ciphertext, vector->tag);
	int err;

	crypto_params.header_bytes = vector->associated_data.length;
	crypto_params.tag_bytes = vector->tag.length;
	err = expect_output(crypto_params, MACBENCH_OP_ENCRYPT, vector->nonce,
			    vector->associated_data, vector->message, sealed);
	if (!err)
		err = expect_output(crypto_params, MACBENCH_OP_DECRYPT, vector->nonce,
				    vector->associated_data, sealed, vector->message);
	if (!err && crypto_params.tag_bytes)
		err = expect_rejection(crypto_params, vector, sealed);
	free(sealed.data);
	return err;
}

static int check_lengths(const struct vector *vector, const struct driver *driver)
{
	size_t payload_bytes = MAX(vector->message.length, vector->ciphertext.length);

	if (vector->tag.length > driver->tag_bytes)
		return error_set(MACBENCH_STATUS_WRONG_OUTPUT,
				 "the vector's tag of %zu bytes is longer than the algorithm's %u",
				 vector->tag.length, driver->tag_bytes);
	if (!api_is_hash(driver->api) && vector->nonce.length != driver->iv_bytes)
		return error_set(MACBENCH_STATUS_BAD_PARAMETER,
				 "the driver takes only nonces of %u bytes", driver->iv_bytes);
	if (vector->key.length > MACBENCH_MAX_KEY_SIZE ||
	    vector->nonce.length + vector->associated_data.length + payload_bytes +
			    vector->tag.length >
		    MACBENCH_MAX_QUERY_SIZE)
		return error_set(MACBENCH_STATUS_BAD_PARAMETER,
				 "over the limits: keys %d, all input %d bytes",
				 MACBENCH_MAX_KEY_SIZE, MACBENCH_MAX_QUERY_SIZE);
	return 0;
}

const char *vector_find_missing_member(const struct vector *vector, const struct driver *driver)
{
	if (driver->needs_key && !vector->key.data)
		return "key";
	if (driver->iv_bytes && !vector->nonce.data)
		return "nonce";
	return nullptr;
}

int vector_run(const struct vector *vector, const struct driver *driver)
{
	struct crypto_params crypto_params = { driver->name, driver->api };
	struct vector formatted = *vector;
	uint8_t block[BLOCK_BYTES] = {};
	int err;

	formatted.nonce = format_nonce(vector->nonce, convention_get(driver).nonce_format, block);
	if (vector->key.length || driver->needs_key)
		crypto_params.key = vector->key;
	err = check_lengths(&formatted, driver);
	for (size_t i = 0; i < ARRAY_SIZE(layouts) && !err; i++) {
		crypto_params.layout = layouts[i];
		err = api_is_hash(driver->api) ? run_hash(crypto_params, &formatted) :
						 run_cipher(crypto_params, &formatted);
		/* The driver accepted the contiguous input, so a rejection is an error. */
		if (err > 0 && i)
			err = error_context(vector_was_skipped(err) ? MACBENCH_STATUS_ERROR : err,
					    "split, misaligned and in place");
	}
	return err;
}
