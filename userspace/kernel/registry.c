// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/registry.h"

#include <errno.h>
#include <netlink/attr.h>
#include <netlink/msg.h>

#include "util/strings.h"

/* From the kernel's linux/crypto.h. They are the same in all supported kernels. */
enum {
	ALG_TYPE_CIPHER = 0x1,
	ALG_TYPE_AEAD = 0x3,
	ALG_TYPE_LSKCIPHER = 0x4,
	ALG_TYPE_SKCIPHER = 0x5,
	ALG_TYPE_SHASH = 0xe,
	ALG_TYPE_AHASH = 0xf,
	ALG_TYPE_MASK = 0xf,
	ALG_LARVAL = 0x10,
	ALG_DEAD = 0x20,
	ALG_DYING = 0x40,
	ALG_ASYNC = 0x80,
	ALG_INSTANCE = 0x800,
	ALG_KERN_DRIVER_ONLY = 0x1000,
	ALG_INTERNAL = 0x2000,
};

static const enum macbench_api api_by_type[ALG_TYPE_MASK + 1] = {
	[ALG_TYPE_AEAD] = MACBENCH_API_AEAD,	     [ALG_TYPE_LSKCIPHER] = MACBENCH_API_SKCIPHER,
	[ALG_TYPE_SKCIPHER] = MACBENCH_API_SKCIPHER, [ALG_TYPE_SHASH] = MACBENCH_API_SHASH,
	[ALG_TYPE_AHASH] = MACBENCH_API_AHASH,
};

struct dump {
	struct registry *registry;
	struct string_list internal_names; /* "DRIVER" and "ALGORITHM MODULE" */
};

static int add_entry(struct nl_msg *message, void *data)
{
	struct nlmsghdr *header = nlmsg_hdr(message);
	const struct crypto_user_alg *alg = nlmsg_data(header);
	struct nlattr *priority = nlmsg_find_attr(header, sizeof(*alg), CRYPTOCFGA_PRIORITY_VAL);
	struct registry_entry *entry;
	struct dump *dump = data;
	uint32_t flags;

	if (!priority)
		return NL_SKIP;
	flags = alg->cru_flags;
	if (flags & ALG_INTERNAL) {
		string_list_add(&dump->internal_names, alg->cru_driver_name);
		string_list_addf(&dump->internal_names, "%s %s", alg->cru_name,
				 alg->cru_module_name);
	}
	if (flags & (ALG_INTERNAL | ALG_LARVAL | ALG_DEAD | ALG_DYING) ||
	    strstr(alg->cru_name, "macbench(") || starts_with(alg->cru_driver_name, "macbench_") ||
	    strlen(alg->cru_name) >= CRYPTO_MAX_NAME - 1 ||
	    strlen(alg->cru_driver_name) >= CRYPTO_MAX_NAME - 1)
		return NL_SKIP;
	entry = array_add(dump->registry);
	memcpy(entry->algorithm, alg->cru_name, CRYPTO_MAX_NAME);
	memcpy(entry->driver, alg->cru_driver_name, CRYPTO_MAX_NAME);
	memcpy(entry->module, alg->cru_module_name, CRYPTO_MAX_NAME);
	entry->api = api_by_type[flags & ALG_TYPE_MASK];
	entry->priority = (int)nla_get_u32(priority);
	entry->is_block_cipher = (flags & ALG_TYPE_MASK) == ALG_TYPE_CIPHER;
	entry->is_hardware = flags & (ALG_ASYNC | ALG_KERN_DRIVER_ONLY) && !(flags & ALG_INSTANCE);
	return NL_OK;
}

/*
 * Many device drivers lack CRYPTO_ALG_KERN_DRIVER_ONLY, so any asynchronous driver counts as
 * hardware, except the SIMD wrappers of older kernels. Each of those has an internal counterpart.
 */
static bool is_simd_wrapper(const struct registry_entry *entry, const struct dump *dump)
{
	autofree char *by_driver = xasprintf("__%s", entry->driver);
	autofree char *by_module = xasprintf("__%s %s", entry->algorithm, entry->module);

	return string_list_contains(&dump->internal_names, by_driver) ||
	       ((!streq(entry->module, "kernel") || streq(entry->algorithm, "ghash")) &&
		string_list_contains(&dump->internal_names, by_module));
}

static int compare_priorities(const void *left, const void *right)
{
	const struct registry_entry *a = left, *b = right;

	return COMPARE(b->priority, a->priority) ?: strcmp(a->driver, b->driver);
}

int registry_read(struct registry *registry)
{
	struct nl_sock *socket = nl_socket_alloc();
	struct crypto_user_alg request = {};
	struct dump dump = { registry };
	int err = socket ? nl_connect(socket, NETLINK_CRYPTO) : -NLE_NOMEM;

	*registry = (struct registry){};
	if (!err)
		err = nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, add_entry, &dump);
	if (!err)
		err = nl_send_simple(socket, CRYPTO_MSG_GETALG, NLM_F_DUMP, &request,
				     sizeof(request));
	if (err >= 0)
		err = nl_recvmsgs_default(socket);
	nl_socket_free(socket);
	array_for_each(entry, registry)
		entry->is_hardware = entry->is_hardware && !is_simd_wrapper(entry, &dump);
	array_sort(registry, compare_priorities);
	string_list_free(&dump.internal_names);
	if (err < 0)
		return error_set(
			-EIO,
			"cannot list the kernel's algorithms through NETLINK_CRYPTO (%s): macctl needs CONFIG_CRYPTO_USER",
			nl_geterror(err));
	return 0;
}

const struct registry_entry *registry_find_driver(const struct registry *registry,
						  const char *driver)
{
	array_for_each(entry, registry) {
		if (streq(entry->driver, driver))
			return entry;
	}
	return nullptr;
}

const struct registry_entry *registry_find_algorithm(const struct registry *registry,
						     const char *algorithm)
{
	array_for_each(entry, registry) {
		if (streq(entry->algorithm, algorithm))
			return entry;
	}
	return nullptr;
}
