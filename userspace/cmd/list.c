// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/output.h"
#include "config/alias.h"
#include "kernel/catalog.h"
#include "kernel/registry.h"
#include "util/progress.h"
#include "util/table.h"
#include "util/text.h"

struct driver_row {
	char *algorithm, *driver, *kind;
	enum macbench_api api;
	int priority;
	bool is_default, async, hardware, may_fall_back;
	uint32_t tag_bytes;
	char *module;
	enum row_status status;
};

/* A result whose "results" are drivers instead of cells. */
struct listing {
	struct result result;
	struct ARRAY_OF(struct driver_row) drivers;
	bool is_complete;	      /* no algorithm was named */
	struct string_map not_loaded; /* driver -> module */
};

static bool has_not_loaded(const void *data)
{
	const struct listing *listing = data;

	return listing->is_complete || listing->not_loaded.count;
}

/* clang-format off */
#define T struct driver_row
static const struct type_def driver_row_type = STRUCT_TYPE(T,
	FIELD(T, algorithm), FIELD(T, driver), FIELD(T, kind),
	FIELD_OF(T, api, ENUM_TYPE(api_names)), FIELD(T, priority),
	NAMED_FIELD("default", T, is_default, &bool_type),
	FIELD(T, async), FIELD(T, hardware), FIELD(T, may_fall_back), FIELD(T, tag_bytes),
	FIELD(T, module), FIELD_OF(T, status, ENUM_TYPE(row_status_names)));
#undef T

#define T struct listing
static const struct type_def listing_type = STRUCT_TYPE(T,
	NAMED_FIELD("schema", T, result.schema, &int_type),
	NAMED_FIELD("environment", T, result.environment, &environment_type),
	NAMED_FIELD("results", T, drivers, ARRAY_TYPE(&driver_row_type)),
	FIELD(T, not_loaded, .is_present = has_not_loaded));
#undef T
/* clang-format on */

static const char *get_kind(const struct driver *driver)
{
	if (api_is_hash(driver->api))
		return driver->needs_key ? "mac" : "hash";
	return api_is_aead(driver->api) ? "aead" : "cipher";
}

static void add_driver(struct listing *listing, const struct driver *driver, bool is_default)
{
	*array_add(&listing->drivers) = (struct driver_row){
		.algorithm = xstrdup(driver->algorithm),
		.driver = xstrdup(driver->name),
		.kind = xstrdup(get_kind(driver)),
		.api = driver->api,
		.priority = driver->priority,
		.is_default = is_default,
		.async = driver->async,
		.hardware = driver->hardware,
		.may_fall_back = driver->may_fall_back && driver->async,
		.tag_bytes = driver->tag_bytes,
		.module = xstrdup(driver->module),
	};
}

static bool matches_filter(const char *filter, const char *driver, const char *module)
{
	autofree char *module_filter = text_replace_char(xstrdup(filter), '-', '_');

	return strcasestr(driver, filter) || strcasestr(module, module_filter);
}

/* Adds the drivers that catalog_find_drivers() finds for @known. Returns 0 or a negative errno. */
static int add_drivers(struct listing *listing, const struct driver *known,
		       const char *default_name, const char *filter)
{
	autofree struct driver *drivers = nullptr;
	int count = catalog_find_drivers(known, &drivers);

	for (int i = 0; i < count; i++) {
		if (matches_filter(filter, drivers[i].name, drivers[i].module))
			add_driver(listing, &drivers[i], streq(drivers[i].name, default_name));
	}
	return count < 0 ? count : 0;
}

/* Adds the crypto API's drivers, then the library's functions. Returns as link_wait() does. */
static int add_algorithm(struct listing *listing, const char *name, const char *filter)
{
	struct driver driver, function;
	int err = query_driver(name, MACBENCH_API_ANY, &driver) ?:
			  add_drivers(listing, &driver, driver.default_driver, filter);

	if (err || api_is_lib(driver.api))
		return err;
	err = query_driver(driver.algorithm, MACBENCH_API_LIB, &function) ?:
		      add_drivers(listing, &function, driver.default_driver, filter);
	return err == MACBENCH_STATUS_NOT_FOUND ? 0 : err;
}

/* The drivers of an algorithm are adjacent: its default first, then by decreasing priority. */
static void print_outranked_defaults(const struct listing *listing)
{
	auto_string_list algorithms = {};
	autofree char *names = nullptr;

	for (size_t i = 1; i < listing->drivers.count; i++) {
		const struct driver_row *row = &listing->drivers.items[i], *previous = row - 1;

		if (previous->is_default && streq(previous->algorithm, row->algorithm) &&
		    row->priority > previous->priority && strchr(row->driver, '('))
			string_list_add(&algorithms, row->algorithm);
	}
	names = string_list_join(&algorithms, ", ");
	if (*names)
		printf("\nThe default has a lower priority than another driver for %s.\n"
		       "The kernel chooses among the template instances that are registered, and it\n"
		       "creates the other instance only when a user requests that driver by name.\n",
		       names);
}

static void print_listing(const struct result *result)
{
	const struct listing *listing = (const struct listing *)result;
	struct table *table = table_new();
	const char *previous = nullptr;

	array_for_each(row, &listing->drivers) {
		table_add_row(table);
		table_set(table, "<algorithm", "%s",
			  streq(row->algorithm, previous) ? "" : row->algorithm);
		table_set(table, "<kind", "%s", row->kind);
		table_set(table, "<runs", "%s",
			  api_is_lib(row->api) ? "library" :
			  row->hardware	       ? "device" :
			  row->async	       ? "async" :
						 "sync");
		if (!api_is_lib(row->api))
			table_set(table, "priority", "%d", row->priority);
		table_set(table, "<  driver (* the default)", "%c %s", row->is_default ? '*' : ' ',
			  row->driver);
		previous = row->algorithm;
	}
	table_finish(table, stdout);
	print_outranked_defaults(listing);
	if (listing->not_loaded.count)
		puts("\nInstalled but not loaded; loading one may change the default:");
	array_for_each(pair, &listing->not_loaded)
		printf("  %-24s modprobe %s\n", pair->key, pair->value);
}

/* A module may have only cipher modes, as virtio_crypto does. */
static void add_cipher_modes(struct string_list *names)
{
	auto_array struct registry registry = {};

	/* The next query reports a failure. */
	registry_read(&registry);
	array_for_each(entry, &registry) {
		if (entry->api == MACBENCH_API_SKCIPHER)
			string_list_add_unique(names, entry->algorithm);
	}
}

static int add_all_algorithms(struct listing *listing, const char *filter)
{
	auto_string_list names = catalog_list_algorithms();
	auto_string_map not_loaded = {};

	if (*filter)
		add_cipher_modes(&names);
	for (size_t i = 0; i < names.count; i++) {
		int err;

		progress_show((double)i / (double)names.count, "%s", names.items[i]);
		err = add_algorithm(listing, names.items[i], filter);
		if (err < 0)
			return err;
		if (err && err != MACBENCH_STATUS_NOT_FOUND)
			log_message("%s: %s", names.items[i], error_get_message());
	}
	not_loaded = catalog_list_unloaded();
	array_for_each(pair, &not_loaded) {
		if (matches_filter(filter, pair->key, pair->value))
			string_map_set(&listing->not_loaded, pair->key, pair->value);
	}
	return 0;
}

/* A @name that is no algorithm selects drivers by their name or module, as "aesni" does. */
static int add_operand(struct listing *listing, const char *name)
{
	size_t previous_count = listing->drivers.count + listing->not_loaded.count;
	int err = add_algorithm(listing, alias_resolve(name).name, "");
	autofree char *message = nullptr;

	if (err == MACBENCH_STATUS_NOT_FOUND) {
		catalog_explain_missing(alias_resolve(name).name);
		message = xstrdup(error_get_message());
		if (!strchr(name, '(') && add_all_algorithms(listing, name))
			return EXIT_CANNOT_RUN;
		if (listing->drivers.count + listing->not_loaded.count > previous_count)
			return EXIT_DONE;
		error_record("%s", message);
	}
	if (err > 0)
		return error_context(EXIT_USAGE, "%s", name);
	return err ? EXIT_CANNOT_RUN : EXIT_DONE;
}

static int fill_listing(struct listing *listing, const struct string_list *operands)
{
	int status =
		!operands->count && add_all_algorithms(listing, "") ? EXIT_CANNOT_RUN : EXIT_DONE;

	for (size_t i = 0; i < operands->count && !status; i++)
		status = add_operand(listing, operands->items[i]);
	return status ? error_report(status) : EXIT_DONE;
}

static int run_list(const struct arguments *arguments)
{
	struct listing listing = { .is_complete = !arguments->positional.count };
	int status;

	if (link_open())
		return error_report(EXIT_CANNOT_RUN);
	result_init(&listing.result, arguments->command_line);
	status = fill_listing(&listing, &arguments->positional);
	link_close();
	if (!status && output_write(arguments, &listing_type, &listing, print_listing))
		status = EXIT_FAILED;
	value_free(&listing_type, &listing);
	return status;
}

const struct command list_command = {
	.name = "list",
	.operands = "[ALG or MODULE]...",
	.summary = "Show the MACs and AEADs that this kernel can run, and their drivers",
	.examples = "macctl list\nmacctl list aesni\nmacctl list 'cmac(aes)' --json -",
	.groups = (const struct option_group *[]){ &output_options, nullptr },
	.run = run_list,
};
