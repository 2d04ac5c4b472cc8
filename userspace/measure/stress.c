// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/stress.h"

#include <errno.h>

#include "kernel/catalog.h"
#include "measure/convention.h"
#include "measure/target.h"
#include "util/interrupt.h"
#include "util/progress.h"

/* More than the block of any hash, so that HMAC also hashes its key. */
#define MAX_KEY_BYTES 160
#define MIN_TAG_BYTES 4
#define MAX_SHORT_HEADER_BYTES 40
#define MAX_LONG_HEADER_BYTES 1000

struct length_list ARRAY_OF(uint32_t);

/* Two drivers, and the lengths that both accept. */
struct stress_plan {
	struct target tested, reference;
	struct length_list key_lengths, tag_lengths;
};

/* The synchronous software driver of the lowest priority is the least likely to share code. */
static int choose_reference(const struct driver *driver, struct driver *reference)
{
	autofree struct driver *drivers = nullptr;
	int count = catalog_find_drivers(driver, &drivers);
	const struct driver *best = nullptr;

	for (int i = 0; i < count; i++) {
		const struct driver *other = &drivers[i];

		if (!other->async && !other->hardware && !streq(other->name, driver->name) &&
		    (!best || other->priority < best->priority))
			best = other;
	}
	*reference = best ? *best : *driver;
	return count < 0 ? count : 0;
}

static int try_tag_size(struct target *target, uint32_t bytes)
{
	return query_check_params(&(struct crypto_params){ target->driver.name, target->driver.api,
							   .tag_bytes = bytes });
}

/*
 * Adds to @lengths those from @min_bytes to @max_bytes that both drivers accept. A driver may
 * support fewer than its reference, so the others are only noted.
 */
static int find_lengths(struct stress_plan *plan, struct length_list *lengths, const char *name,
			int (*try_length)(struct target *, uint32_t), uint32_t min_bytes,
			uint32_t max_bytes)
{
	auto_string_list rejected = {};
	autofree char *text = nullptr;

	for (uint32_t bytes = min_bytes; bytes <= max_bytes; bytes++) {
		int reference_err = try_length(&plan->reference, bytes);
		int err = reference_err ?: try_length(&plan->tested, bytes);

		if (err < 0)
			return err;
		if (!err)
			array_append(lengths, bytes);
		else if (!reference_err)
			string_list_addf(&rejected, "%u", bytes);
	}
	if (!lengths->count)
		return error_set(MACBENCH_STATUS_ERROR,
				 "it and %s share no %s length of %u to %u bytes",
				 plan->reference.driver.name, name, min_bytes, max_bytes);
	text = string_list_join(&rejected, ", ");
	if (rejected.count)
		log_message("%s rejects the %s lengths %s, which %s accepts",
			    plan->tested.driver.name, name, text, plan->reference.driver.name);
	return 0;
}

static int prepare_plan(struct stress_plan *plan, const struct driver *driver)
{
	struct convention convention = convention_get(driver);
	int err;

	if (api_is_lib(driver->api))
		return error_set(MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				 "--stress takes drivers of the crypto API, not library functions");
	if (convention.generates_iv)
		return error_set(MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				 "its random IVs cannot be checked; name the AEAD inside it");
	plan->tested = (struct target){ .driver = *driver,
					.keyed = driver->needs_key,
					.header_bytes = convention.header_bytes,
					.tag_bytes = driver->tag_bytes };
	plan->reference = plan->tested;
	err = choose_reference(driver, &plan->reference.driver);
	/* In authenc this is the cipher's key, which cipher_null lacks. */
	if (!err && driver->needs_key)
		err = find_lengths(plan, &plan->key_lengths, "key", target_try_key_size,
				   !convention.has_mac_key, MAX_KEY_BYTES);
	if (!err && driver->api == MACBENCH_API_AEAD && driver->tag_bytes)
		err = find_lengths(plan, &plan->tag_lengths, "tag", try_tag_size, MIN_TAG_BYTES,
				   driver->tag_bytes);
	return err;
}

static uint32_t draw_length(const struct length_list *lengths, unsigned short state[3])
{
	return lengths->count ? lengths->items[nrand48(state) % lengths->count] : 0;
}

/* A round's lengths of key, tag and header follow from its seed, as all the rest does. */
static int run_round(struct stress_plan *plan, const struct driver *driver, uint32_t seed,
		     uint64_t *request_count)
{
	unsigned short state[3] = { seed, seed >> 16, seed };
	struct target *reference = &plan->reference;
	struct stress_request request = {
		{ driver->name, api_is_hash(driver->api) ? MACBENCH_API_AHASH : driver->api,
		  .header_bytes = reference->header_bytes,
		  .tag_bytes = draw_length(&plan->tag_lengths, state) },
		reference->driver.name,
		.seed = seed,
	};
	int err = 0;

	if (convention_get(driver).takes_any_header)
		request.crypto_params.header_bytes =
			nrand48(state) %
			(nrand48(state) % 4 ? MAX_SHORT_HEADER_BYTES : MAX_LONG_HEADER_BYTES);
	if (reference->keyed) {
		err = target_try_key_size(reference, draw_length(&plan->key_lengths, state));
		request.crypto_params.key =
			(struct bytes){ reference->key_header, reference->key_header_bytes };
		request.key_bytes = reference->whole_key_bytes;
	}
	return err ?: query_stress(&request, request_count);
}

static int run_rounds(struct stress_plan *plan, const struct driver *driver, uint32_t seed,
		      uint64_t duration_ns, struct stress_result *result)
{
	uint64_t start_ns = get_monotonic_ns(), elapsed_ns;

	do {
		uint64_t request_count = 0;
		int err = is_interrupted() ? error_set(-EINTR, "interrupted") :
					     run_round(plan, driver, seed, &request_count);

		/* Both drivers accept these lengths, so no failure is a reason to skip. */
		if (err > 0)
			return error_set(err == MACBENCH_STATUS_HUNG ? err : MACBENCH_STATUS_ERROR,
					 "%s; replay with --seed %u", error_get_message(), seed);
		if (err)
			return err;
		result->round_count++;
		result->request_count += request_count;
		seed = seed + 1 ?: 1;
		elapsed_ns = get_monotonic_ns() - start_ns;
		if (elapsed_ns < duration_ns)
			progress_show((double)elapsed_ns / (double)duration_ns, "%s", driver->name);
	} while (elapsed_ns < duration_ns);
	if (!result->request_count)
		return error_set(MACBENCH_STATUS_ERROR, "the driver dropped every request");
	return 0;
}

int stress_run(const struct driver *driver, uint32_t seed, uint64_t duration_ns,
	       struct stress_result *result)
{
	struct stress_plan plan = {};
	int err = prepare_plan(&plan, driver);

	*result = (struct stress_result){};
	memcpy(result->reference, plan.reference.driver.name, NAME_BYTES);
	err = err ?: run_rounds(&plan, driver, seed, duration_ns, result);
	progress_clear();
	array_free(&plan.key_lengths);
	array_free(&plan.tag_lengths);
	return err;
}
