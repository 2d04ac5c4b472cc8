// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/name.h"

#define MAX_CANDIDATES 256
#define PRIVATE_PREFIX "macbench("

/* Further templates that implement @template. Those with @mac take a CTR mode and a MAC. */
static const struct template_variant {
	const char *template, *variant, *mac;
} variants[] = {
	{ "gcm", "gcm_base", "ghash" },	 { "ccm", "ccm_base", "cbcmac" },
	{ "eax", "eax_base", "cmac" },	 { "hmac", "hmac-shash" },
	{ "vmac64", "vmac64_macbench" },
};

/* Driver names that templates accept, though the registry does not list them. */
static const struct {
	const char *algorithm, *driver;
} unlisted_drivers[] = {
	{ "ghash", "ghash-lib" },
	{ "poly1305", "poly1305-generic" },
	{ "chacha20", "chacha20-macbench" },
};

struct parsed_name name_parse(const char *name)
{
	struct parsed_name parsed = { xstrdup(name) };
	char *open = strchr(parsed.template, '('), *close = strrchr(parsed.template, ')');

	if (!open || !close || close[1] || close == open + 1)
		return parsed;
	*open = *close = '\0';
	parsed.arguments = string_list_split(open + 1, ",");
	return parsed;
}

char *name_format(const struct parsed_name *name)
{
	autofree char *arguments = string_list_join(&name->arguments, ",");

	return name->arguments.count ? xasprintf("%s(%s)", name->template, arguments) :
				       xstrdup(name->template);
}

void name_free(struct parsed_name *name)
{
	free(name->template);
	string_list_free(&name->arguments);
}

struct string_list name_list_leaves(const char *name)
{
	struct string_list leaves = {};

	while (*name) {
		int length = (int)strcspn(name, "(,)");

		if (length && name[length] != '(')
			string_list_addf(&leaves, "%.*s", length, name);
		name += length + !!name[length];
	}
	return leaves;
}

bool name_is_generic(const struct registry *registry, const char *name)
{
	auto_parsed_name parsed = name_parse(name);

	if (!parsed.arguments.count)
		return registry_find_algorithm(registry, name) ||
		       (!strchr(name, '-') && !registry_find_driver(registry, name));
	/* These templates register their instances under another template's generic name. */
	if (strpbrk(parsed.template, "_-") || streq(parsed.template, "cryptd") ||
	    streq(parsed.template, "pcrypt"))
		return false;
	string_list_for_each(argument, &parsed.arguments) {
		if (!name_is_generic(registry, argument))
			return false;
	}
	return true;
}

static bool is_private(const char *name)
{
	return starts_with(name, PRIVATE_PREFIX) || strstr(name, "(" PRIVATE_PREFIX) ||
	       strstr(name, "," PRIVATE_PREFIX);
}

static void replace_string(char **string, char *replacement)
{
	free(*string);
	*string = replacement;
}

char *name_isolate(const struct registry *registry, const char *name)
{
	auto_parsed_name parsed = name_parse(name);
	/* These two require that their arguments name the same cipher. */
	bool wrap_all = streq(parsed.template, "ccm_base") || streq(parsed.template, "eax_base");
	bool any_private = false;

	if (is_private(name) || registry_find_driver(registry, name) ||
	    name_is_generic(registry, name))
		return xstrdup(name);
	array_for_each(argument, &parsed.arguments) {
		replace_string(argument, name_isolate(registry, *argument));
		any_private |= is_private(*argument);
	}
	array_for_each(argument, &parsed.arguments) {
		if (wrap_all ? !is_private(*argument) : !any_private)
			replace_string(argument, xasprintf(PRIVATE_PREFIX "%s)", *argument));
		any_private = true;
	}
	return name_format(&parsed);
}

/* Adds @prefix followed by each combination of drivers for the arguments from @index on. */
static void add_combinations(struct string_list *names, const struct registry *registry,
			     const char *prefix, const struct string_list *arguments, size_t index)
{
	const char *argument = arguments->items[index];
	auto_string_list drivers = name_list_drivers(registry, argument);
	bool is_last = index + 1 == arguments->count;

	string_list_for_each(driver, &drivers) {
		autofree char *name = xasprintf("%s%s%c", prefix, driver, is_last ? ')' : ',');

		if (names->count >= MAX_CANDIDATES)
			return;
		if (is_last)
			string_list_add_unique(names, name);
		else
			add_combinations(names, registry, name, arguments, index + 1);
	}
}

static void add_instances(struct string_list *names, const struct registry *registry,
			  const char *template, const struct string_list *arguments)
{
	autofree char *prefix = xasprintf("%s(", template);

	add_combinations(names, registry, prefix, arguments, 0);
}

struct string_list name_list_drivers(const struct registry *registry, const char *algorithm)
{
	auto_parsed_name parsed = name_parse(algorithm);
	const struct template_variant *variant = nullptr;
	auto_string_list parts = {};
	struct string_list names = {};

	array_for_each(entry, registry) {
		if (streq(entry->algorithm, algorithm))
			string_list_add_unique(&names, entry->driver);
	}
	for (size_t i = 0; i < ARRAY_SIZE(unlisted_drivers); i++) {
		if (streq(algorithm, unlisted_drivers[i].algorithm))
			string_list_add_unique(&names, unlisted_drivers[i].driver);
	}
	if (!parsed.arguments.count)
		return names;
	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		if (streq(parsed.template, variants[i].template))
			variant = &variants[i];
	}
	if (variant && variant->mac) {
		string_list_addf(&parts, "ctr(%s)", parsed.arguments.items[0]);
		if (streq(variant->mac, "ghash"))
			string_list_add(&parts, variant->mac);
		else
			string_list_addf(&parts, "%s(%s)", variant->mac, parsed.arguments.items[0]);
		add_instances(&names, registry, variant->variant, &parts);
		return names;
	}
	add_instances(&names, registry, parsed.template, &parsed.arguments);
	if (variant)
		add_instances(&names, registry, variant->variant, &parsed.arguments);
	return names;
}
