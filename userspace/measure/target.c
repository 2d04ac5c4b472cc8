// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/target.h"

#include <endian.h>
#include <linux/rtnetlink.h>
#include <sys/param.h>

#include "config/proposal.h"
#include "kernel/catalog.h"
#include "kernel/lib_functions.h"
#include "measure/convention.h"
#include "measure/implementation.h"
#include "measure/vector.h"

#define AUTHENC_KEY_PARAM 1
/* Drivers choose among their code paths at smaller sizes than these. */
#define MAX_EXACT_PROFILE_BYTES 512
#define MAX_PROFILE_BYTES 16384
#define MAX_PROFILE_HEADER_BYTES 8192
#define SHORT_PROFILE_BYTES 64

/* The parameters of @target, with a fixed key that is stored in @key. */
static struct crypto_params get_crypto_params(const struct target *target,
					      uint8_t key[MACBENCH_MAX_KEY_SIZE])
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t i = 0; i < target->whole_key_bytes; i++)
		key[i] = i < target->key_header_bytes ? target->key_header[i] : nrand48(seed);
	return (struct crypto_params){
		target->driver.name, target->driver.api, .header_bytes = target->header_bytes,
		.tag_bytes = target->tag_bytes,
		.key = { target->keyed ? key : nullptr, target->whole_key_bytes }
	};
}

static int check_key_and_tag(const struct target *target)
{
	uint8_t key[MACBENCH_MAX_KEY_SIZE];
	struct crypto_params crypto_params = get_crypto_params(target, key);

	return query_check_params(&crypto_params);
}

int target_try_key_size(struct target *target, uint32_t key_bytes)
{
	struct convention convention = convention_get(&target->driver);

	target->key_bytes = key_bytes;
	target->whole_key_bytes = key_bytes + convention.salt_bytes;
	if (convention.has_mac_key) {
		const struct {
			struct rtattr attribute;
			uint32_t cipher_key_bytes;
		} header = { { sizeof(header), AUTHENC_KEY_PARAM },
			     htobe32(target->whole_key_bytes) };

		memcpy(target->key_header, &header, sizeof(header));
		target->key_header_bytes = sizeof(header);
		target->whole_key_bytes += sizeof(header) + target->driver.tag_bytes;
	}
	if (target->whole_key_bytes > MACBENCH_MAX_KEY_SIZE)
		return MACBENCH_STATUS_BAD_KEY;
	return check_key_and_tag(target);
}

static int choose_key_size(struct target *target, int requested_bytes)
{
	static const uint32_t common_sizes[] = { 16, 32, 24, 8, 64, 0 };
	int err = MACBENCH_STATUS_BAD_KEY;

	target->keyed = target->driver.needs_key || requested_bytes >= 0;
	if (!target->keyed)
		return check_key_and_tag(target);
	if (requested_bytes >= 0) {
		err = target_try_key_size(target, requested_bytes);
		if (err == MACBENCH_STATUS_BAD_KEY)
			error_record("bad key length: the driver takes no key of %d bytes",
				     requested_bytes);
		return err;
	}
	if (starts_with(target->driver.algorithm, "hmac("))
		return target_try_key_size(target, target->driver.tag_bytes);
	for (size_t i = 0; i < ARRAY_SIZE(common_sizes) && err == MACBENCH_STATUS_BAD_KEY; i++)
		err = target_try_key_size(target, common_sizes[i]);
	if (err == MACBENCH_STATUS_BAD_KEY)
		error_record(
			"the driver takes no key of 8, 16, 24, 32 or 64 bytes; give --key-size");
	return err;
}

void target_fail(struct target *target, int status)
{
	string_assign(&target->failure, error_get_message());
	target->status = status;
}

static int check_known_answers(struct target *target)
{
	array_for_each(vector, vectors_get_builtin()) {
		int err;

		if (!streq(vector->algorithm, target->driver.algorithm))
			continue;
		err = vector_run(vector, &target->driver);
		if (err && !vector_was_skipped(err))
			return error_context(err, "known answer");
		target->known_answer |= !err;
	}
	return 0;
}

/* Replaces an asynchronous default with the synchronous driver of the highest priority. */
static int select_synchronous_driver(struct driver *driver, const char *name)
{
	autofree struct driver *drivers = nullptr;
	int count = streq(name, driver->algorithm) ? catalog_find_drivers(driver, &drivers) : 0;

	for (int i = 0; i < count; i++) {
		if (!drivers[i].async) {
			*driver = drivers[i];
			return 0;
		}
	}
	return count < 0 ? count :
			   error_set(MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				     "--synchronous: driver %s is asynchronous", driver->name);
}

static int find_driver(struct driver *driver, const char *name, const struct cell *cell)
{
	int err = query_driver(name, cell->api, driver);
	bool is_missing_function = cell->api == MACBENCH_API_LIB && lib_find_row(name);

	if (err == MACBENCH_STATUS_NOT_FOUND && cell->api && !is_missing_function &&
	    !query_driver(name, MACBENCH_API_ANY, driver))
		/* --optional skips an algorithm that has moved to the library. */
		return error_set(api_is_lib(driver->api) ? MACBENCH_STATUS_NOT_FOUND :
							   MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				 "the driver has no %s interface; leave out --api",
				 api_names[cell->api]);
	if (err == MACBENCH_STATUS_NOT_FOUND) {
		proposal_explain_unknown(name);
		catalog_explain_missing(name);
	}
	if (err == MACBENCH_STATUS_WRONG_ALGORITHM_TYPE)
		error_record("%s; for a block cipher, try cmac(%s)", error_get_message(), name);
	if (!err && cell->synchronous && driver->async)
		err = select_synchronous_driver(driver, name);
	if (err)
		return err;
	if (api_is_lib(driver->api))
		return *cell->net.protocol_name ?
			       error_set(
				       MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				       "%s is a library function, and protocol %s needs the crypto API",
				       driver->name, cell->net.protocol_name) :
			       0;
	if (convention_get(driver).generates_iv)
		return error_set(
			MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
			"its random IVs cannot be checked; name the AEAD inside it, or use 'macctl net esp'");
	/* A generic name leaves the choice to macctl. check_no_simd() reports a failure. */
	if (cell->no_simd && !driver->simd_optional && streq(name, driver->algorithm))
		err = query_portable_driver(driver);
	/* Only ahash takes a scatterlist. */
	if (driver->api == MACBENCH_API_SHASH &&
	    (cell->api == MACBENCH_API_AHASH || (!cell->api && cell->layout.segments > 1)))
		driver->api = MACBENCH_API_AHASH;
	return err < 0 ? err : 0;
}

static int prepare_target(struct target *target, const struct cell *cell, const char *name)
{
	struct convention convention;
	int err;

	/* These workloads have a known cost, and test the instrument itself. */
	if (streq(name, "null") || streq(name, "cycles")) {
		target->workload_name = streq(name, "null") ? "null" : "cycles";
		target->driver =
			(struct driver){ .api = MACBENCH_API_SHASH, .simd_optional = true };
		snprintf(target->driver.algorithm, sizeof(target->driver.algorithm), "%s", name);
		snprintf(target->driver.name, sizeof(target->driver.name), "%s", name);
		snprintf(target->driver.default_driver, sizeof(target->driver.default_driver), "%s",
			 name);
		return 0;
	}
	err = find_driver(&target->driver, name, cell);
	if (err)
		return err;
	if (cell->assoc_bytes >= 0 && !api_is_aead(target->driver.api))
		return error_set(MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				 "--assoc-size %d: only an AEAD has associated data",
				 cell->assoc_bytes);
	convention = convention_get(&target->driver);
	convention.header_bytes += cell->esn ? convention.esn_bytes : 0;
	target->header_bytes =
		cell->assoc_bytes < 0 ? convention.header_bytes : (uint32_t)cell->assoc_bytes;
	target->tag_bytes = cell->tag_bytes < 0 ? convention.tag_bytes : (uint32_t)cell->tag_bytes;
	return choose_key_size(target, cell->key_bytes) ?: check_known_answers(target);
}

/* The operation and size with which @cell is profiled. A mix is profiled at its largest size. */
static struct code_path get_code_path_key(const struct target *target, const struct cell *cell)
{
	struct code_path path = { MACBENCH_OP_ENCRYPT };

	for (size_t i = 0; i < cell->sizes.count; i++)
		path.size_bytes = MAX(path.size_bytes, cell->sizes.bytes[i]);
	path.size_bytes = MIN(path.size_bytes, MAX_PROFILE_BYTES);
	if (path.size_bytes > MAX_EXACT_PROFILE_BYTES)
		path.size_bytes = 1U << (31 - __builtin_clz(path.size_bytes));
	if (cell->operation == MACBENCH_OP_KEY)
		return (struct code_path){ MACBENCH_OP_KEY };
	if (api_is_hash(target->driver.api))
		return (struct code_path){ MACBENCH_OP_TAG, path.size_bytes };
	if (cell->operation == MACBENCH_OP_DECRYPT || cell->operation == MACBENCH_OP_FORGED)
		path.operation = cell->operation;
	path.size_bytes = driver_pad_payload(&target->driver, path.size_bytes);
	return path;
}

static const struct code_path *find_code_path(const struct target *target, const struct cell *cell)
{
	struct code_path key = get_code_path_key(target, cell);

	array_for_each(path, &target->code_paths) {
		if (path->operation == key.operation && path->size_bytes == key.size_bytes)
			return path;
	}
	return nullptr;
}

static int profile_code_path(const struct target *target, struct code_path *path, bool no_simd)
{
	uint8_t key[MACBENCH_MAX_KEY_SIZE], iv_bytes[MACBENCH_MAX_IV_SIZE] = { 3 }; /* for CCM */
	struct bytes iv = { iv_bytes, target->driver.iv_bytes }, sealed = {};
	uint32_t header_bytes = MIN(target->header_bytes, MAX_PROFILE_HEADER_BYTES);
	size_t length = header_bytes + path->size_bytes;
	autofree uint8_t *input = xcalloc(length + MACBENCH_MAX_TAG_SIZE, 1);
	struct crypto_params crypto_params = get_crypto_params(target, key);
	struct profile profile = {};
	int err = 0;

	crypto_params.header_bytes = header_bytes;
	crypto_params.operation =
		api_is_hash(crypto_params.api) ? MACBENCH_OP_TAG : MACBENCH_OP_ENCRYPT;
	if (path->operation != crypto_params.operation) {
		err = query_compute(&crypto_params, iv, (struct bytes){ input, length }, &sealed);
		if (sealed.length && path->operation == MACBENCH_OP_DECRYPT)
			memcpy(input + header_bytes, sealed.data, sealed.length);
		length = header_bytes + sealed.length;
		crypto_params.operation = MACBENCH_OP_DECRYPT;
		free(sealed.data);
	}
	if (!err)
		err = query_profile(&crypto_params, iv, (struct bytes){ input, length }, no_simd,
				    &profile);
	if (!err)
		path->implementation =
			implementation_identify(&profile, crypto_params.algorithm, no_simd);
	string_list_free(&profile.symbols);
	return err;
}

/* Profiles @cell unless an equivalent one was. Only --no-simd needs that to succeed. */
static int identify_implementation(struct target *target, const struct cell *cell)
{
	struct code_path path = get_code_path_key(target, cell);
	int err;

	if (target->workload_name || target->driver.hardware || path.operation == MACBENCH_OP_KEY ||
	    find_code_path(target, cell))
		return 0;
	err = profile_code_path(target, &path, cell->no_simd);
	/* A long message can hide a part that runs once, such as the AES block of VMAC. */
	if (!cell->no_simd && path.size_bytes > SHORT_PROFILE_BYTES &&
	    streq(path.implementation, IMPLEMENTATION_PORTABLE)) {
		struct code_path short_path = { path.operation, SHORT_PROFILE_BYTES };

		err = profile_code_path(target, &short_path, false);
		free(path.implementation);
		path.implementation = short_path.implementation;
	}
	if (!err && cell->no_simd && path.implementation &&
	    implementation_uses_simd(path.implementation)) {
		err = error_set(STATUS_UNSUPPORTED_HERE, "--no-simd: driver %s still runs %s code",
				target->driver.name, path.implementation);
		free(path.implementation);
	}
	if (err < 0 || (err && cell->no_simd))
		return err;
	array_append(&target->code_paths, path);
	return 0;
}

static int check_no_simd(const struct driver *driver)
{
	if (driver->simd_optional)
		return 0;
#if defined(__x86_64__) || defined(__i386__)
	if (api_is_lib(driver->api))
		return error_set(
			STATUS_UNSUPPORTED_HERE,
			"--no-simd: on this kernel, %s uses SIMD without testing irq_fpu_usable()",
			driver->name);
	return error_set(
		STATUS_UNSUPPORTED_HERE,
		"--no-simd: driver %s has no portable path that can be selected; 'macctl list' shows the other drivers of %s",
		driver->name, driver->algorithm);
#else
	return error_set(
		STATUS_UNSUPPORTED_HERE,
		"--no-simd works only on x86; name a generic driver from 'macctl list', or boot a kernel that is built without the SIMD code");
#endif
}

const char *target_get_implementation(const struct target *target, const struct cell *cell)
{
	const struct code_path *path = find_code_path(target, cell);

	return path ? path->implementation : nullptr;
}

int target_get(struct target **targets, const struct cell *cell, const char *name,
	       struct target **target)
{
	autofree char *identity =
		xasprintf("%s %d %d %d %d %d %d %d %d", name, cell->api, cell->layout.segments > 1,
			  cell->key_bytes, cell->tag_bytes, cell->assoc_bytes, cell->no_simd,
			  cell->esn, cell->synchronous);
	struct target *found = *targets;
	int err;

	while (found && !streq(found->identity, identity))
		found = found->next;
	if (!found) {
		found = xcalloc(1, sizeof(*found));
		*found = (struct target){ *targets, xstrdup(identity) };
		*targets = found;
		err = prepare_target(found, cell, name);
		if (err)
			target_fail(found, err);
	}
	*target = found;
	/* A faulty driver fails its own cells, and the command continues with the others. */
	if (found->status > 0 && !vector_was_skipped(found->status))
		return 0;
	if (found->status)
		return error_set(found->status, "%s", found->failure);
	return (cell->no_simd ? check_no_simd(&found->driver) : 0) ?:
		       identify_implementation(found, cell);
}

void targets_free(struct target *targets)
{
	while (targets) {
		struct target *next = targets->next;

		array_for_each(path, &targets->code_paths)
			free(path->implementation);
		array_free(&targets->code_paths);
		free(targets->identity);
		free(targets->failure);
		free(targets);
		targets = next;
	}
}
