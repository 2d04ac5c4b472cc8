// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/catalog.h"

#include <stdio.h>
#include <sys/utsname.h>

#include "kernel/lib_functions.h"
#include "kernel/name.h"
#include "util/file.h"
#include "util/text.h"

#define MAX_ALIAS_FILE_BYTES (64 << 20)

static const char hashes[] =
	"md5 sha1 sha224 sha256 sha384 sha512 sha3-224 sha3-256 sha3-384 sha3-512 sm3 "
	"rmd160 streebog256 streebog512 wp512 blake2b-256 blake2b-512";
static const char ciphers[] =
	"aes twofish serpent camellia cast5 cast6 blowfish des des3_ede sm4 aria seed "
	"rc5 rc5_16 rc6 idea";
static const char other_algorithms[] =
	"xcbc(aes) vmac64(aes) vmac128(aes) gcm(aes) ccm(aes) rfc4106(gcm(aes)) "
	"rfc4543(gcm(aes)) rfc4309(ccm(aes)) rfc7539(chacha20,poly1305) rfc7539esp(chacha20,poly1305) "
	"authenc(hmac(sha1),cbc(aes)) authenc(hmac(sha256),cbc(aes))";
/* The remaining templates and algorithms of the supported kernels. */
static const char other_components[] =
	"adiantum aegis128 anubis arc4 authenc authencesn blake2b-160 blake2b-384 cbc cbcmac ccm "
	"ccm_base chacha20 cipher_null cmac crc32 crc32c cryptd ctr cts digest_null eax eax_base ecb "
	"essiv fcrypt gcm gcm_base ghash hctr2 hmac khazad krb5enc lrw md4 michael_mic nhpoly1305 "
	"pcbc pcrypt poly1305 polyval rfc3686 rfc4106 rfc4309 rfc4543 rfc7539 rfc7539esp tea tnepres "
	"vmac128 vmac64 wp256 wp384 xcbc xchacha12 xchacha20 xctr xeta xtea xts xxhash64";

/* The names that modprobe can load: crypto name -> module. */
static struct string_map read_aliases(void)
{
	autofree char *text = nullptr, *path = nullptr;
	struct string_map aliases = {};
	struct utsname system;
	char *rest, *line;

	uname(&system);
	path = xasprintf("/lib/modules/%s/modules.alias", system.release);
	rest = text = file_read(path, MAX_ALIAS_FILE_BYTES);
	while ((line = strsep(&rest, "\n"))) {
		char name[NAME_BYTES], module[NAME_BYTES];

		if (starts_with(line, "alias crypto-") &&
		    sscanf(line, "alias crypto-%127s %127s", name, module) == 2)
			string_map_set(&aliases, name, module);
	}
	return aliases;
}

static void add_instance(struct string_list *names, const char *template, const char *argument)
{
	autofree char *name = xasprintf("%s(%s)", template, argument);

	string_list_add_unique(names, name);
}

/* Adds template(base) for each of @bases that is registered or in @aliases; nullptr adds all. */
static void add_instances(struct string_list *names, const char *template, const char *bases,
			  const struct registry *registry, const struct string_map *aliases)
{
	auto_string_list list = string_list_split(bases, " ");

	string_list_for_each(base, &list) {
		if (!aliases || string_map_get(aliases, base) ||
		    registry_find_algorithm(registry, base))
			add_instance(names, template, base);
	}
}

static struct string_list list_algorithms(const struct registry *registry,
					  const struct string_map *aliases)
{
	auto_string_list others = string_list_split(other_algorithms, " ");
	struct string_list names = {};

	add_instances(&names, "hmac", hashes, registry, aliases);
	add_instances(&names, "cmac", ciphers, registry, aliases);
	string_list_for_each(name, &others)
		string_list_add(&names, name);
	add_instances(&names, "eax", ciphers, registry, aliases);
	array_for_each(entry, registry) {
		if ((api_is_hash(entry->api) || entry->api == MACBENCH_API_AEAD) &&
		    !starts_with(entry->algorithm, "seqiv(") &&
		    !starts_with(entry->algorithm, "echainiv("))
			string_list_add_unique(&names, entry->algorithm);
	}
	lib_for_each_row(row)
		string_list_add_unique(&names, row->algorithm);
	return names;
}

/* The next query reports a failure to read the registry. */
static struct registry read_registry_or_empty(void)
{
	struct registry registry;

	registry_read(&registry);
	return registry;
}

struct string_list catalog_list_algorithms(void)
{
	auto_array struct registry registry = read_registry_or_empty();
	auto_string_map aliases = read_aliases();

	return list_algorithms(&registry, &aliases);
}

static int compare_ranks(const void *left, const void *right)
{
	const struct driver *a = left, *b = right;

	return streq(b->name, b->default_driver) - streq(a->name, a->default_driver) ?:
		       COMPARE(b->priority, a->priority)			     ?:
		       strcmp(a->name, b->name);
}

static struct string_list list_driver_names(const struct driver *known)
{
	auto_array struct registry registry = {};
	struct string_list names = {};

	if (!api_is_lib(known->api)) {
		registry = read_registry_or_empty();
		return name_list_drivers(&registry, known->algorithm);
	}
	lib_for_each_row(row) {
		if (streq(row->algorithm, known->algorithm))
			string_list_add(&names, row->driver);
	}
	return names;
}

int catalog_find_drivers(const struct driver *known, struct driver **drivers)
{
	auto_string_list names = list_driver_names(known);
	auto_string_list found = {};
	struct driver *list;

	string_list_add_unique(&names, known->name);
	list = *drivers = xcalloc(names.count, sizeof(*list));
	string_list_for_each(name, &names) {
		struct driver *driver = &list[found.count];
		int err = query_driver(name, MACBENCH_API_ANY, driver);

		if (err < 0)
			return err;
		if (err && err != MACBENCH_STATUS_NOT_FOUND &&
		    err != MACBENCH_STATUS_WRONG_ALGORITHM_TYPE)
			log_message("leaving out %s: %s", name, error_get_message());
		if (!err && streq(driver->algorithm, known->algorithm))
			string_list_add_unique(&found, driver->name);
	}
	qsort(list, found.count, sizeof(*list), compare_ranks);
	return (int)found.count;
}

static bool is_driver_of(const char *name, const char *bases)
{
	auto_string_list list = string_list_split(bases, " ");

	string_list_for_each(base, &list) {
		if (starts_with(name, base) && name[strlen(base)] == '-')
			return true;
	}
	return false;
}

static bool is_module_loaded(const struct registry *registry, const char *module)
{
	array_for_each(entry, registry) {
		if (streq(entry->module, module))
			return true;
	}
	return false;
}

struct string_map catalog_list_unloaded(void)
{
	auto_array struct registry registry = read_registry_or_empty();
	auto_string_map aliases = read_aliases();
	struct string_map unloaded = {};

	array_for_each(alias, &aliases) {
		if (!is_module_loaded(&registry, alias->value) &&
		    !registry_find_driver(&registry, alias->key) &&
		    (is_driver_of(alias->key, hashes) || is_driver_of(alias->key, ciphers)))
			string_map_set(&unloaded, alias->key, alias->value);
	}
	return unloaded;
}

bool catalog_is_known_name(const char *name)
{
	auto_array struct registry registry = read_registry_or_empty();
	auto_parsed_name parsed = name_parse(name);
	auto_string_map aliases = read_aliases();
	const char *component = parsed.template;

	string_list_for_each(argument, &parsed.arguments) {
		if (!catalog_is_known_name(argument))
			return false;
	}
	return text_has_item(hashes, component) || text_has_item(ciphers, component) ||
	       text_has_item(other_components, component) || string_map_get(&aliases, component) ||
	       registry_find_algorithm(&registry, component) ||
	       registry_find_driver(&registry, component) || lib_find_row(component);
}

void catalog_explain_missing(const char *name)
{
	static const char *const own_algorithms[] = { "rc5", "rc6", "idea", "vmac", "eax" };
	autofree char *cause = xstrdup(error_get_message());
	auto_array struct registry registry = read_registry_or_empty();
	auto_string_list names = list_algorithms(&registry, nullptr);
	bool is_listed = string_list_contains(&names, name) || lib_find_row(name);

	array_for_each(entry, &registry) {
		if (entry->is_block_cipher || entry->api == MACBENCH_API_SHASH)
			add_instance(&names, entry->is_block_cipher ? "cmac" : "hmac",
				     entry->driver);
		if (!entry->is_block_cipher)
			string_list_add_unique(&names, entry->driver);
	}
	lib_for_each_row(row)
		string_list_add(&names, row->driver);
	error_record("%s", cause);
	for (size_t i = 0; i < ARRAY_SIZE(own_algorithms); i++) {
		if (strstr(name, own_algorithms[i]) && !registry_find_algorithm(&registry, "rc6")) {
			error_record("%s; load it with 'modprobe macbench_algs'", cause);
			return;
		}
	}
	if (!is_listed)
		error_suggest_similar(name, &names);
	if (streq(error_get_message(), cause))
		error_record("%s; 'macctl list' shows the available algorithms", cause);
}
