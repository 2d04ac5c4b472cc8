// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/query.h"

#include <netlink/genl/genl.h>
#include <stdio.h>

#include "kernel/lib_functions.h"
#include "kernel/name.h"

#define SNAPSHOT_LIFETIME_NS (250 * NS_PER_MS)

/* Default drivers whose names are too long for registry_read(). */
static struct string_list long_default_names;

/* When get_kernel_name() must read the registry again. A lookup may add entries, so resets it. */
static uint64_t snapshot_expiry_ns;

static char *get_kernel_name(const char *name)
{
	static struct registry snapshot;

	if (!strchr(name, '(') || string_list_contains(&long_default_names, name))
		return xstrdup(name);
	if (get_monotonic_ns() >= snapshot_expiry_ns) {
		array_free(&snapshot);
		/* After a failure the snapshot is empty, so every instance is isolated. */
		registry_read(&snapshot);
		snapshot_expiry_ns = get_monotonic_ns() + SNAPSHOT_LIFETIME_NS;
	}
	return name_isolate(&snapshot, name);
}

static void put_bytes(struct nl_msg *request, int type, struct bytes bytes)
{
	if (bytes.data)
		nla_put(request, type, (int)bytes.length, bytes.data);
}

void put_crypto_params(struct nl_msg *request, const struct crypto_params *crypto_params)
{
	autofree char *name = get_kernel_name(crypto_params->algorithm);

	nla_put_string(request, MACBENCH_A_JOB_ALGORITHM, name);
	put_u32_if_set(request, MACBENCH_A_JOB_API, crypto_params->api);
	put_u32_if_set(request, MACBENCH_A_JOB_HEADER_SIZE, crypto_params->header_bytes);
	put_u32_if_set(request, MACBENCH_A_JOB_TAG_SIZE, crypto_params->tag_bytes);
	put_bytes(request, MACBENCH_A_JOB_KEY, crypto_params->key);
	put_u32_if_set(request, MACBENCH_A_JOB_SEGMENTS, crypto_params->layout.segments);
	put_u32_if_set(request, MACBENCH_A_JOB_MISALIGN, crypto_params->layout.misalign_bytes);
	put_flag_if(request, MACBENCH_A_JOB_IN_PLACE, crypto_params->layout.in_place);
}

static struct nl_msg *create_query(const struct crypto_params *crypto_params)
{
	struct nl_msg *request = link_create_message(MACBENCH_CMD_QUERY_START);

	put_crypto_params(request, crypto_params);
	return request;
}

static int run_query(struct nl_msg *request, link_reader *read, void *data)
{
	return link_call(request, nullptr, nullptr) ?:
		       link_wait(MACBENCH_STATE_DONE, nullptr, read, data);
}

static void read_driver(struct nlattr **attrs, const struct nlmsghdr *reply, void *data)
{
	struct driver *driver = data;

	attr_copy_name(driver->algorithm, attrs[MACBENCH_A_RESULT_ALGORITHM]);
	attr_copy_name(driver->name, attrs[MACBENCH_A_RESULT_DRIVER]);
	attr_copy_name(driver->module, attrs[MACBENCH_A_RESULT_MODULE]);
	driver->api = attr_get_number(attrs[MACBENCH_A_RESULT_API]);
	driver->priority = (int32_t)attr_get_number(attrs[MACBENCH_A_RESULT_PRIORITY]);
	driver->async = attrs[MACBENCH_A_RESULT_ASYNC];
	driver->may_fall_back = attrs[MACBENCH_A_RESULT_MAY_FALL_BACK];
	driver->needs_key = attrs[MACBENCH_A_RESULT_NEEDS_KEY];
	driver->simd_optional = attrs[MACBENCH_A_RESULT_SIMD_OPTIONAL];
	driver->tag_bytes = attr_get_number(attrs[MACBENCH_A_RESULT_TAG_SIZE]);
	driver->iv_bytes = attr_get_number(attrs[MACBENCH_A_RESULT_IV_SIZE]);
	driver->block_bytes = attr_get_number(attrs[MACBENCH_A_RESULT_BLOCK_SIZE]);
}

/* One lookup. It sets all of @driver but default_driver, reference and hardware. */
static int look_up_driver(const char *name, enum macbench_api api, struct driver *driver)
{
	autofree char *kernel_name = get_kernel_name(name);
	int err;

	*driver = (struct driver){};
	if (strlen(kernel_name) > MACBENCH_MAX_NAME)
		return error_set(MACBENCH_STATUS_NOT_FOUND,
				 "the name needs %zu characters, over the limit of %d",
				 strlen(kernel_name), MACBENCH_MAX_NAME);
	err = run_query(create_query(&(struct crypto_params){ kernel_name, api }), read_driver,
			driver);
	snapshot_expiry_ns = 0;
	return err;
}

/*
 * Autoloads the modules of the drivers in @name. Loading only twofish-generic would make it the
 * default, so all drivers of twofish are loaded first, as for any other first user.
 */
static int load_modules(const char *name)
{
	auto_string_list leaves = name_list_leaves(name);
	auto_array struct registry registry = {};
	static struct string_list attempted;
	int err = registry_read(&registry);
	struct driver unused;

	string_list_for_each(leaf, &leaves) {
		const char *suffix = strrchr(leaf, '-');
		autofree char *algorithm = nullptr;

		if (err < 0 || !suffix || registry_find_driver(&registry, leaf) ||
		    registry_find_algorithm(&registry, leaf) ||
		    !string_list_add_unique(&attempted, leaf))
			continue;
		algorithm = xasprintf("%.*s", (int)(suffix - leaf), leaf);
		err = look_up_driver(algorithm, MACBENCH_API_ANY, &unused);
		if (err >= 0)
			err = look_up_driver(leaf, MACBENCH_API_ANY, &unused);
	}
	return err < 0 ? err : 0;
}

/*
 * The kernel finds a template instance only by a name that is wholly generic or wholly in driver
 * names. Replaces each generic part of @name, such as that of pcrypt(gcm(aes)), with its default.
 */
static char *resolve_generic_parts(const struct registry *registry, const char *name)
{
	auto_parsed_name parsed = name_parse(name);

	array_for_each(argument, &parsed.arguments) {
		const struct registry_entry *entry = registry_find_algorithm(registry, *argument);
		struct driver part;

		if (!name_is_generic(registry, *argument)) {
			autofree char *resolved = resolve_generic_parts(registry, *argument);

			string_assign(argument, resolved);
		} else if (!look_up_driver(*argument, MACBENCH_API_ANY, &part)) {
			string_assign(argument, part.name);
		} else if (entry) {
			string_assign(argument, entry->driver);
		}
	}
	return name_format(&parsed);
}

static size_t count_templates(const char *name)
{
	size_t count = 0;

	for (; *name; name++)
		count += *name == '(';
	return count;
}

/* Finds the driver of @algorithm with the fewest templates for which @is_suitable is true. */
static int find_driver(const char *algorithm, enum macbench_api api,
		       bool (*is_suitable)(const struct driver *), struct driver *driver)
{
	auto_array struct registry registry = {};
	int err = registry_read(&registry);
	auto_string_list names = name_list_drivers(&registry, algorithm);

	for (size_t depth = 0, remaining = names.count; err >= 0 && remaining; depth++) {
		string_list_for_each(name, &names) {
			if (err < 0 || count_templates(name) != depth)
				continue;
			remaining--;
			err = look_up_driver(name, api, driver);
			if (!err && streq(driver->algorithm, algorithm) && is_suitable(driver))
				return 0;
		}
	}
	return err < 0 ? err : MACBENCH_STATUS_NOT_FOUND;
}

static bool is_synchronous(const struct driver *driver)
{
	return !driver->async;
}

static bool is_simd_optional(const struct driver *driver)
{
	return driver->simd_optional;
}

/*
 * A synchronous lookup by generic name could register an instance that outranks an asynchronous
 * default, so the synchronous driver is found among the driver names.
 */
static int find_synchronous_driver(const struct driver *default_driver, enum macbench_api api,
				   struct driver *driver)
{
	if (default_driver->async || (api == MACBENCH_API_SHASH && default_driver->api != api))
		return find_driver(default_driver->algorithm, api, is_synchronous, driver);
	*driver = *default_driver;
	return 0;
}

static bool uses_hardware(const struct registry *registry, const char *name)
{
	auto_string_list leaves = name_list_leaves(name);

	string_list_for_each(leaf, &leaves) {
		const struct registry_entry *entry = registry_find_driver(registry, leaf);

		if (entry && entry->is_hardware)
			return true;
	}
	return false;
}

/* Looks up the generic name exactly as any other user of the crypto API would. */
static int look_up_default(const char *algorithm, struct driver *driver)
{
	int err = look_up_driver(algorithm, MACBENCH_API_ANY, driver);

	if (!err && strlen(driver->name) >= CRYPTO_MAX_NAME - 1)
		string_list_add_unique(&long_default_names, driver->name);
	return err;
}

/* Sets default_driver, reference and hardware. */
static int complete_driver(struct driver *driver)
{
	struct driver default_driver, reference;
	auto_array struct registry registry = {};
	int err = look_up_default(driver->algorithm, &default_driver);

	memcpy(driver->default_driver, default_driver.name, NAME_BYTES);
	if (!err)
		err = find_synchronous_driver(&default_driver, driver->api, &reference);
	if (!err) {
		autofree char *name = get_kernel_name(reference.name);

		snprintf(driver->reference, NAME_BYTES, "%s", name);
	}
	if (err >= 0)
		err = registry_read(&registry);
	driver->hardware = uses_hardware(&registry, driver->name);
	return err;
}

static int query_crypto_driver(const char *name, enum macbench_api api, struct driver *driver)
{
	auto_array struct registry registry = {};
	autofree char *resolved = nullptr;
	struct driver found;
	int err;

	*driver = (struct driver){};
	if (strlen(name) > MACBENCH_MAX_NAME)
		return error_set(MACBENCH_STATUS_NOT_FOUND,
				 "the name has %zu characters, over the limit of %d", strlen(name),
				 MACBENCH_MAX_NAME);
	err = load_modules(name) ?: registry_read(&registry);
	if (err)
		return err;
	if (name_is_generic(&registry, name)) {
		err = look_up_default(name, &found);
		if (!err && api == MACBENCH_API_SHASH)
			err = find_synchronous_driver(&found, api, driver);
		else if (!err)
			err = look_up_driver(found.name, api, driver);
	} else {
		resolved = resolve_generic_parts(&registry, name);
		err = look_up_driver(resolved, api, driver);
	}
	/* Since Linux 6.16, hmac(DRIVER) is an ahash, and the shash has another name. */
	if (err == MACBENCH_STATUS_NOT_FOUND && api == MACBENCH_API_SHASH && resolved &&
	    starts_with(resolved, "hmac(")) {
		autofree char *variant = xasprintf("hmac-shash%s", resolved + strlen("hmac"));

		err = look_up_driver(variant, api, driver);
	}
	return err ?: complete_driver(driver);
}

/* Finds the first library function of @name that the kernel exports. */
static int look_up_function(const char *name, struct driver *driver)
{
	autofree char *message = nullptr;

	lib_for_each_row(row) {
		int err;

		if (!lib_row_has_name(row, name))
			continue;
		err = look_up_driver(row->driver, MACBENCH_API_LIB, driver);
		if (err != MACBENCH_STATUS_NOT_FOUND)
			return err;
		message = message ?: xstrdup(error_get_message());
	}
	return error_set(MACBENCH_STATUS_NOT_FOUND, "%s",
			 message ?: "macbench knows no library function of that name");
}

/* A function is its own reference. The known answer checks it against another implementation. */
static int query_function(const char *name, struct driver *driver)
{
	struct driver default_function;
	int err = look_up_function(name, driver) ?:
			  look_up_function(driver->algorithm, &default_function);

	if (!err) {
		memcpy(driver->default_driver, default_function.name, NAME_BYTES);
		memcpy(driver->reference, driver->name, NAME_BYTES);
	}
	return err;
}

int query_driver(const char *name, enum macbench_api api, struct driver *driver)
{
	autofree char *message = nullptr;
	int err;

	*driver = (struct driver){};
	if (api_is_lib(api) || (!api && starts_with(name, MB_LIB_PREFIX)))
		return query_function(name, driver);
	err = query_crypto_driver(name, api, driver);
	if (err != MACBENCH_STATUS_NOT_FOUND || api || !lib_find_row(name))
		return err;
	message = xstrdup(error_get_message());
	err = query_function(name, driver);
	return err == MACBENCH_STATUS_NOT_FOUND ?
		       error_set(err, "%s; %s", message, error_get_message()) :
		       err;
}

int query_portable_driver(struct driver *driver)
{
	enum macbench_api api = api_is_hash(driver->api) ? MACBENCH_API_ANY : driver->api;
	struct driver portable;
	int err = find_driver(driver->algorithm, api, is_simd_optional, &portable) ?:
			  complete_driver(&portable);

	if (!err)
		*driver = portable;
	return err;
}

int query_check_params(const struct crypto_params *crypto_params)
{
	return run_query(create_query(crypto_params), nullptr, nullptr);
}

int query_raise_priority(const char *driver)
{
	struct nl_msg *request = create_query(&(struct crypto_params){ driver });

	nla_put_flag(request, MACBENCH_A_JOB_PREFERRED);
	return run_query(request, nullptr, nullptr);
}

int query_restore_priority(const char *driver)
{
	/* Any job replaces the one that holds the instance. */
	int err = query_check_params(&(struct crypto_params){ driver });

	return err < 0 ? err : 0;
}

static struct nl_msg *create_operation_query(const struct crypto_params *crypto_params,
					     struct bytes iv, struct bytes input)
{
	struct nl_msg *request = create_query(crypto_params);

	nla_put_u32(request, MACBENCH_A_JOB_OPERATION, crypto_params->operation);
	put_bytes(request, MACBENCH_A_JOB_IV, iv);
	put_bytes(request, MACBENCH_A_JOB_INPUT, input);
	return request;
}

static void read_output(struct nlattr **attrs, const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *attr = attrs[MACBENCH_A_RESULT_OUTPUT];
	struct bytes *output = data;

	output->length = attr ? nla_len(attr) : 0;
	output->data = xcalloc(output->length, 1);
	nla_memcpy(output->data, attr, (int)output->length);
}

int query_compute(const struct crypto_params *crypto_params, struct bytes iv, struct bytes input,
		  struct bytes *output)
{
	*output = (struct bytes){};
	return run_query(create_operation_query(crypto_params, iv, input), read_output, output);
}

static void read_profile(struct nlattr **attrs, const struct nlmsghdr *reply, void *data)
{
	struct profile *profile = data;
	struct nlattr *attr;
	int remaining;

	profile->simd_sample_count = attr_get_number(attrs[MACBENCH_A_RESULT_SIMD_SAMPLES]);
	nlmsg_for_each_attr(attr, reply, GENL_HDRLEN, remaining) {
		if (nla_type(attr) == MACBENCH_A_RESULT_SYMBOL)
			string_list_add(&profile->symbols, nla_get_string(attr));
	}
}

int query_profile(const struct crypto_params *crypto_params, struct bytes iv, struct bytes input,
		  bool no_simd, struct profile *profile)
{
	struct nl_msg *request = create_operation_query(crypto_params, iv, input);

	*profile = (struct profile){};
	nla_put_flag(request, MACBENCH_A_JOB_PROFILE);
	put_flag_if(request, MACBENCH_A_JOB_NO_SIMD, no_simd);
	return run_query(request, read_profile, profile);
}

static void read_count(struct nlattr **attrs, const struct nlmsghdr *reply, void *data)
{
	*(uint64_t *)data = attr_get_number(attrs[MACBENCH_A_RESULT_COUNT]);
}

int query_stress(const struct stress_request *request, uint64_t *request_count)
{
	struct nl_msg *message = link_create_message(MACBENCH_CMD_STRESS_START);
	autofree char *reference = get_kernel_name(request->reference);

	put_crypto_params(message, &request->crypto_params);
	nla_put_string(message, MACBENCH_A_JOB_REFERENCE, reference);
	put_u32_if_set(message, MACBENCH_A_JOB_KEY_SIZE, request->key_bytes);
	nla_put_u32(message, MACBENCH_A_JOB_SEED, request->seed);
	return run_query(message, read_count, request_count);
}
