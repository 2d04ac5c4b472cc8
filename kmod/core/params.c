// SPDX-License-Identifier: GPL-2.0-only
#include "core/params.h"

#include <linux/mm.h>
#include <linux/random.h>

#include "core/simd.h"

#define ATTR(name) (info->attrs[MACBENCH_A_JOB_##name])

/* Upper bounds: a session's histogram and transform, and a worker's stack and task. */
#define SESSION_BYTES SZ_32K
#define THREAD_BYTES (2 * THREAD_SIZE)
#define MAX_WORKING_SET_BYTES (1ULL << 40)

static int reject_attr(struct genl_info *info, const struct nlattr *attr, const char *text)
{
	info->extack->_msg = text;
	info->extack->bad_attr = attr;
	return -EINVAL;
}

int mb_crypto_params_parse(struct mb_crypto_params *crypto, struct genl_info *info)
{
	if (!ATTR(ALGORITHM) ||
	    nla_strscpy(crypto->algorithm, ATTR(ALGORITHM), CRYPTO_MAX_ALG_NAME) <= 0)
		return reject_attr(info, ATTR(ALGORITHM), "algorithm is missing or empty");
	crypto->api = mb_attr_get_u32(ATTR(API), MACBENCH_API_ANY);
	crypto->operation = mb_attr_get_u32(ATTR(OPERATION), MACBENCH_OP_TAG);
	crypto->header_bytes = mb_attr_get_u32(ATTR(HEADER_SIZE), 0);
	if (crypto->header_bytes > MACBENCH_MAX_HEADER_SIZE)
		return reject_attr(
			info, ATTR(HEADER_SIZE),
			"the limit on header-size is " __stringify(MACBENCH_MAX_HEADER_SIZE) " bytes");
	crypto->tag_bytes = mb_attr_get_u32(ATTR(TAG_SIZE), 0);
	crypto->segments = mb_attr_get_u32(ATTR(SEGMENTS), 1);
	crypto->misalign_bytes = mb_attr_get_u32(ATTR(MISALIGN), 0);
	crypto->update_bytes = mb_attr_get_u32(ATTR(UPDATE_SIZE), 0);
	crypto->seed = mb_attr_get_u32(ATTR(SEED), 0) ?: get_random_u32() | 1;
	crypto->in_place = ATTR(IN_PLACE);
	crypto->may_backlog = true;
	if (ATTR(KEY))
		crypto->fixed_key_bytes =
			nla_memcpy(crypto->fixed_key, ATTR(KEY), MACBENCH_MAX_KEY_SIZE);
	crypto->keyed = ATTR(KEY) || ATTR(KEY_SIZE);
	crypto->key_bytes = mb_attr_get_u32(ATTR(KEY_SIZE), crypto->fixed_key_bytes);
	if (crypto->key_bytes < crypto->fixed_key_bytes)
		return reject_attr(info, ATTR(KEY_SIZE), "key-size is less than the length of key");
	return 0;
}

static int parse_lists(struct mb_params *params, struct genl_info *info)
{
	const struct nlattr *attr;
	int remaining;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, remaining) {
		if (nla_type(attr) == MACBENCH_A_JOB_SIZE) {
			if (nla_get_u32(attr) > MACBENCH_MAX_SIZE)
				return reject_attr(info, attr,
						   "the limit on a size is " __stringify(
							   MACBENCH_MAX_SIZE) " bytes");
			if (params->size_count == MACBENCH_MAX_SIZES)
				return reject_attr(info, attr,
						   "the limit on a mix is " __stringify(
							   MACBENCH_MAX_SIZES) " sizes");
			params->sizes[params->size_count++] = nla_get_u32(attr);
			params->largest_bytes = max(params->largest_bytes, nla_get_u32(attr));
		} else if (nla_type(attr) == MACBENCH_A_JOB_CPU) {
			if (nla_get_u32(attr) >= nr_cpu_ids || !cpu_online(nla_get_u32(attr)))
				return reject_attr(info, attr,
						   "cpu names an offline or absent CPU");
			cpumask_set_cpu(nla_get_u32(attr), &params->cpus);
		}
	}
	if (!ATTR(CPU))
		cpumask_copy(&params->cpus, cpu_online_mask);
	return params->size_count ? 0 : reject_attr(info, NULL, "size is missing");
}

static int parse_timing(struct mb_params *params, struct genl_info *info)
{
	params->duration_ns = mb_attr_get_u64(ATTR(DURATION_NS), 0);
	params->window_start_ns = mb_attr_get_u64(ATTR(WINDOW_START_NS), 0);
	params->window_end_ns = mb_attr_get_u64(ATTR(WINDOW_END_NS), params->duration_ns);
	params->op_limit = mb_attr_get_u64(ATTR(OP_LIMIT), 0);
	params->interval_ns = mb_attr_get_u64(ATTR(INTERVAL_NS), 0);
	params->poisson = ATTR(POISSON);
	params->probe_ns = mb_attr_get_u64(ATTR(PROBE_NS), 0);

	if (params->duration_ns < NSEC_PER_MSEC ||
	    params->duration_ns > (u64)MACBENCH_MAX_DURATION_S * NSEC_PER_SEC)
		return reject_attr(info, ATTR(DURATION_NS),
				   "the duration must be from 1 ms to " __stringify(
					   MACBENCH_MAX_DURATION_S) " s");
	if (params->window_start_ns >= params->window_end_ns ||
	    params->window_end_ns > params->duration_ns)
		return reject_attr(info, ATTR(WINDOW_END_NS),
				   "the window is empty or outside the duration");
	if (params->interval_ns > params->duration_ns)
		return reject_attr(info, ATTR(INTERVAL_NS),
				   "interval-ns is greater than duration-ns");
	if (params->probe_ns > MACBENCH_MAX_PROBE_MS * NSEC_PER_MSEC)
		return reject_attr(
			info, ATTR(PROBE_NS),
			"the limit on probe-ns is " __stringify(MACBENCH_MAX_PROBE_MS) " ms");
	if (params->poisson && !params->interval_ns)
		return reject_attr(info, ATTR(POISSON), "poisson needs interval-ns");
	if (params->op_limit && (params->window_start_ns || params->interval_ns))
		return reject_attr(info, ATTR(OP_LIMIT),
				   "op-limit excludes window-start-ns and interval-ns");
	return 0;
}

static int parse_context(struct mb_params *params, struct genl_info *info)
{
	bool keying = params->crypto.operation == MACBENCH_OP_KEY;

	params->unbound = ATTR(UNBOUND);
	params->shared = ATTR(SHARED);
	params->softirq = ATTR(SOFTIRQ);
	params->no_simd = ATTR(NO_SIMD);
	params->hold = ATTR(HOLD);

	if (keying && (params->shared || params->softirq || params->no_simd))
		return reject_attr(
			info, NULL,
			"operation key may sleep, so it excludes shared, softirq and no-simd");
	if (params->no_simd && !MB_CAN_DISABLE_SIMD)
		return reject_attr(info, ATTR(NO_SIMD), "no-simd needs x86, or UML with SIMD");
	return 0;
}

/* The kernel's own allocations can use neither high memory nor what is set aside for CMA. */
static u64 get_available_bytes(void)
{
	long pages = si_mem_available();
	struct sysinfo memory;

	si_meminfo(&memory);
	if (memory.totalhigh)
		pages = max_t(long, pages - memory.totalhigh, memory.freeram - memory.freehigh);
	else
		pages -= global_zone_page_state(NR_FREE_CMA_PAGES);
	return (u64)max(pages, 0L) << PAGE_SHIFT;
}

int mb_params_check_memory(const struct mb_params *params, u64 session_bytes,
			   struct genl_info *info)
{
	u64 bytes = params->sessions * (SESSION_BYTES + session_bytes) +
		    (u64)params->threads * THREAD_BYTES;

	if (params->working_set_bytes <= MAX_WORKING_SET_BYTES &&
	    bytes <= get_available_bytes() / 2)
		return 0;
	return mb_reject(
		info->extack, -E2BIG,
		"sessions x (size x depth + working set) is over the limit, half of the available memory");
}

int mb_params_parse(struct mb_params *params, struct genl_info *info)
{
	struct mb_crypto_params *crypto = &params->crypto;
	int err = mb_crypto_params_parse(crypto, info);

	if (err)
		return err;
	params->sessions = mb_attr_get_u32(ATTR(SESSIONS), 1);
	params->depth = mb_attr_get_u32(ATTR(DEPTH), 1);
	params->working_set_bytes = mb_attr_get_u64(ATTR(WORKING_SET), 0);
	if (ATTR(REFERENCE))
		nla_strscpy(params->reference, ATTR(REFERENCE), sizeof(params->reference));

	err = parse_lists(params, info);
	err = err ?: parse_timing(params, info);
	err = err ?: parse_context(params, info);
	params->threads =
		min(params->sessions, MACBENCH_MAX_THREADS_PER_CPU * cpumask_weight(&params->cpus));
	if (params->probe_ns)
		params->threads = 1;
	crypto->may_backlog = ATTR(MAY_BACKLOG);
	return err;
}
