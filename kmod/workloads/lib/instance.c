// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/lib/instance.h"

#include <linux/kmod.h>
#include <linux/module.h>
#include <linux/slab.h>

#define LIB_MODULE "macbench_lib"

static const struct mb_lib_row rows[] = { MB_FOR_EACH_LIB_FUNCTION(MB_LIB_ROW) };

static const struct mb_lib_row *find_row(const char *driver)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!strcmp(rows[i].driver, driver))
			return &rows[i];
	}
	return NULL;
}

/* On success, the caller holds a reference to macbench_lib. */
static const struct mb_lib_function *get_function(const struct mb_lib_row *row, struct mb_job *job)
{
	const struct mb_lib_table *table =
		try_then_request_module(symbol_get(macbench_lib_table), LIB_MODULE);
	const struct mb_lib_function *function = NULL;

	if (!table) {
		mb_job_fail(
			job, MACBENCH_STATUS_NOT_FOUND,
			"library functions need a module that is not loaded: modprobe " LIB_MODULE);
		return NULL;
	}
	if (table->header_checksum != MB_HEADER_CHECKSUM) {
		mb_job_fail(job, MACBENCH_STATUS_ERROR,
			    "macbench and " LIB_MODULE " are from different builds; reload both");
	} else {
		function = table->functions[row - rows];
		if (!function)
			mb_job_fail(
				job, MACBENCH_STATUS_NOT_FOUND,
				"this kernel does not export %s: it is of another version, or lacks CONFIG_CRYPTO_LIB_%s",
				row->driver, row->option);
	}
	if (!function)
		symbol_put(macbench_lib_table);
	return function;
}

/* Prepares a key of zeros, of the smallest size. */
static int prepare_zero_key(struct mb_lib_instance *instance)
{
	const struct mb_lib_function *function = instance->function;

	instance->key.bytes = function->min_key_bytes;
	return function->prepare_key ?
		       function->prepare_key(&instance->key, page_address(ZERO_PAGE(0))) :
		       0;
}

struct mb_lib_instance *mb_lib_create_instance(const char *driver, struct mb_job *job)
{
	const struct mb_lib_row *row = find_row(driver);
	const struct mb_lib_function *function = row ? get_function(row, job) : NULL;
	struct mb_lib_instance *instance;

	if (!row)
		mb_job_fail(job, MACBENCH_STATUS_NOT_FOUND,
			    "macbench has no such library function");
	if (!function)
		return NULL;
	instance = kzalloc(sizeof(*instance), GFP_KERNEL);
	if (!instance) {
		symbol_put(macbench_lib_table);
		mb_job_check_error(job, "allocating a key", -ENOMEM);
		return NULL;
	}
	instance->function = function;
	strscpy(instance->alg.cra_name, row->algorithm, CRYPTO_MAX_ALG_NAME);
	strscpy(instance->alg.cra_driver_name, row->driver, CRYPTO_MAX_ALG_NAME);
	instance->alg.cra_blocksize = 1;
	instance->tfm.__crt_alg = &instance->alg;
	if (function->needs_key)
		crypto_tfm_set_flags(&instance->tfm, CRYPTO_TFM_NEED_KEY);
	else
		prepare_zero_key(instance);
	return instance;
}

void mb_lib_free_instance(struct mb_lib_instance *instance)
{
	kfree_sensitive(instance);
	symbol_put(macbench_lib_table);
}

/* The library validates a tag size when it prepares a key. */
int mb_lib_set_tag_size(struct mb_lib_instance *instance, u32 tag_bytes)
{
	instance->key.tag_bytes = tag_bytes;
	if (!instance->function->prepare_key)
		return tag_bytes == instance->function->tag_bytes ? 0 : -EINVAL;
	return prepare_zero_key(instance);
}

int mb_lib_set_key(struct mb_lib_instance *instance, const u8 *raw_key, u32 key_bytes)
{
	const struct mb_lib_function *function = instance->function;
	int err = 0;

	if (!function->max_key_bytes)
		return -EOPNOTSUPP;
	if (key_bytes < function->min_key_bytes || key_bytes > function->max_key_bytes)
		return -EINVAL;
	instance->key.bytes = key_bytes;
	if (function->prepare_key)
		err = function->prepare_key(&instance->key, raw_key);
	else
		memcpy(instance->key.data, raw_key, key_bytes);
	if (!err)
		crypto_tfm_clear_flags(&instance->tfm, CRYPTO_TFM_NEED_KEY);
	return err;
}
