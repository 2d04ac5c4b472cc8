// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/crypto_runner.h"

#include <errno.h>

#include "kernel/lib_functions.h"
#include "measure/interrupts.h"
#include "measure/metrics.h"

/* The size of the message with which a new key is verified. */
#define KEY_TEST_BYTES 64

static bool accepts_cell(const struct cell *cell)
{
	return !*cell->net.protocol_name;
}

static int check_operation(const struct cell *cell, const struct target *target)
{
	const int wrong_type = MACBENCH_STATUS_WRONG_ALGORITHM_TYPE;
	const struct driver *driver = &target->driver;
	bool is_hash = api_is_hash(driver->api), is_aead = api_is_aead(driver->api);

	if (cell->operation == MACBENCH_OP_KEY)
		return target->keyed ?
			       0 :
			       error_set(wrong_type, "driver %s takes no key", driver->name);
	if (is_hash !=
		    (cell->operation == MACBENCH_OP_TAG || cell->operation == MACBENCH_OP_VERIFY) ||
	    (cell->operation == MACBENCH_OP_FORGED && !is_aead))
		return error_set(wrong_type, "driver %s (%s) supports the operations %s, not %s",
				 driver->name, api_names[driver->api],
				 is_hash ? "tag, verify and key" :
				 is_aead ? "encrypt, decrypt, forged and key" :
					   "encrypt, decrypt and key",
				 operation_names[cell->operation]);
	if (cell->update_bytes && (!is_hash || target->workload_name))
		return error_set(wrong_type, "--update-size %u: only shash and ahash take updates",
				 cell->update_bytes);
	if (is_hash && cell->layout.in_place)
		return error_set(wrong_type, "--in-place: a hash cannot work in place");
	if (driver->api == MACBENCH_API_SHASH && cell->layout.segments > 1)
		return error_set(wrong_type,
				 "--segments %u: shash takes no scatterlist; use --api ahash",
				 cell->layout.segments);
	return 0;
}

static int check_library_call(const struct cell *cell, const struct driver *driver)
{
	const int wrong_type = MACBENCH_STATUS_WRONG_ALGORITHM_TYPE;
	int flags;

	if (!api_is_lib(driver->api))
		return 0;
	flags = lib_find_row(driver->name)->flags;
	if (cell->operation == MACBENCH_OP_KEY && !(flags & MB_LIB_PREPARES_KEY))
		return error_set(wrong_type, "--op key: %s has no separate key preparation",
				 driver->name);
	if (cell->layout.segments > 1 && !(flags & MB_LIB_TAKES_SCATTERLIST))
		return error_set(wrong_type, "--segments %u: %s takes no scatterlist",
				 cell->layout.segments, driver->name);
	if (cell->update_bytes)
		return error_set(wrong_type,
				 "--update-size %u: %s takes the whole message in one call",
				 cell->update_bytes, driver->name);
	return 0;
}

/* Sets the request's padded sizes, and returns them to be freed. Padding is not payload. */
static uint32_t *set_padded_sizes(struct run_request *request, const struct cell *cell,
				  const struct driver *driver)
{
	bool is_keying = cell->operation == MACBENCH_OP_KEY;
	uint32_t *sizes;

	request->size_count = is_keying ? 1 : cell->sizes.count;
	request->sizes = sizes = xcalloc(request->size_count, sizeof(*sizes));
	for (size_t i = 0; i < request->size_count; i++)
		sizes[i] = driver_pad_payload(driver,
					      is_keying ? KEY_TEST_BYTES : cell->sizes.bytes[i]);
	return sizes;
}

static int prepare_cell(struct cell *cell, const struct target *target,
			const struct run_request *request)
{
	struct run_request padded = *request;
	autofree uint32_t *sizes = set_padded_sizes(&padded, cell, &target->driver);
	int err = check_library_call(cell, &target->driver) ?: check_operation(cell, target);

	if (err || request->workload_name)
		return err;
	err = run_check(&padded);
	return err == -E2BIG || err == -EINVAL ? MACBENCH_STATUS_BAD_PARAMETER : err;
}

static int run_padded(const struct measurement *m, struct hook_states *hook_states,
		      const struct run_request *request, struct run_result *result)
{
	const struct driver *driver = &m->target->driver;
	struct run_request padded = *request;
	autofree uint32_t *sizes = set_padded_sizes(&padded, &m->cell, driver);
	int err = run_with_hooks(&m->cell, hook_states, &padded, result);

	if (!err && !streq(result->driver, driver->name))
		return error_set(MACBENCH_STATUS_ERROR, "the kernel selected driver %s, not %s",
				 result->driver, driver->name);
	return err;
}

static int run_probed(struct measurement *m, const struct run_request *request,
		      struct run_result *result)
{
	return run_padded(m, nullptr, request, result);
}

static int run_iteration(struct measurement *m, const struct run_request *request,
			 struct run_result *result)
{
	const struct driver *driver = &m->target->driver;
	auto_interrupt_snapshot interrupts =
		driver->async ? interrupts_read() : (struct interrupt_snapshot){};
	int err = run_padded(m, &m->hook_states, request, result);

	if (err)
		return err;
	metrics_add_iteration(m, result, metrics_get_session_ns(result));
	if (driver->async && m->row->offload)
		interrupts_add_sample(m->row, &interrupts, COUNTER(result->counters, RUN_OPS));
	return 0;
}

const struct runner_ops crypto_runner = {
	.accepts_cell = accepts_cell,
	.prepare_cell = prepare_cell,
	.run_iteration = run_iteration,
	.run_probed = run_probed,
};
