// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "cmd/command.h"
#include "config/alias.h"
#include "kernel/catalog.h"
#include "measure/stress.h"
#include "measure/vector.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/parse.h"
#include "util/progress.h"
#include "util/text.h"

#define MAX_VECTOR_FILE_BYTES (256 << 20)

struct skip_reason {
	char *text;
	unsigned int vector_count;
};

struct checker {
	bool all_drivers;
	bool names_drivers; /* then each driver's outcome is printed */
	uint64_t stress_ns;
	uint32_t seed; /* 0 without a stress test */
	unsigned int passed_count, failed_count, skipped_count, invalid_count;
	struct string_index reason_index;
	struct ARRAY_OF(struct skip_reason) reasons;
};

/* The vectors of one algorithm. */
struct vector_group ARRAY_OF(const struct vector *);

static const struct option_group check_options = {
	"Options",
	(const struct option_def[]){
		{ "drivers", "default|all", "the kernel's choice, or every implementation" },
		{ "stress", "T",
		  "also compare random requests with a software driver, for this long" },
		{ "seed", "N", "start the stress test at this round; alone, replay only that one" },
		{},
	},
};

/* @vector is nullptr for a stress test. */
static void record_outcome(struct checker *checker, const struct vector *vector, const char *name,
			   int outcome)
{
	autofree char *reason = outcome ? xasprintf("%s: %s", name, error_get_message()) : nullptr;

	if (!outcome) {
		checker->passed_count++;
	} else if (vector_was_skipped(outcome)) {
		struct skip_reason *entry = string_index_get_item(
			&checker->reason_index, &checker->reasons, text_replace_controls(reason));

		if (!entry->vector_count++)
			entry->text = xstrdup(reason);
		checker->skipped_count++;
	} else {
		progress_clear();
		if (vector)
			text_print_line("FAILED line %d: %s", vector->line, reason);
		else
			text_print_line("FAILED stress: %s", reason);
		checker->failed_count++;
	}
}

static void print_passed_vectors(const struct driver *driver, unsigned int count)
{
	const char *operations = api_is_hash(driver->api) ? "tag" :
				 api_is_aead(driver->api) ? "encrypt, decrypt, forged tag" :
							    "encrypt, decrypt";

	text_print_line("passed %s: %u known answer%s of %s (%s), contiguous and split",
			driver->name, count, count == 1 ? "" : "s", driver->algorithm, operations);
}

static int stress_driver(struct checker *checker, const struct driver *driver)
{
	struct stress_result result;
	int outcome = stress_run(driver, checker->seed, checker->stress_ns, &result);

	if (outcome >= 0)
		record_outcome(checker, nullptr, driver->name, outcome);
	if (!outcome || (outcome == -EINTR && result.request_count))
		text_print_line("passed %s: %" PRIu64 " random requests match %s (%" PRIu64
				" round%s from seed %u)",
				driver->name, result.request_count,
				streq(result.reference, driver->name) ?
					"its own contiguous ones, as no other driver is software" :
					result.reference,
				result.round_count, result.round_count == 1 ? "" : "s",
				checker->seed);
	fflush(stdout);
	return outcome < 0 ? outcome : 0;
}

static int check_driver(struct checker *checker, const struct vector_group *group,
			const struct driver *driver)
{
	unsigned int previous_count = checker->passed_count;
	int outcome = 0;

	array_for_each(vector, group) {
		/* After a hang, the remaining vectors fail without waiting for the timeout. */
		if (outcome != MACBENCH_STATUS_HUNG)
			outcome = vector_run(*vector, driver);
		if (outcome < 0)
			return outcome;
		record_outcome(checker, *vector, driver->name, outcome);
	}
	if (checker->names_drivers && checker->passed_count > previous_count)
		print_passed_vectors(driver, checker->passed_count - previous_count);
	return checker->seed && outcome != MACBENCH_STATUS_HUNG ? stress_driver(checker, driver) :
								  0;
}

/* Checks @known, or with --drivers all every driver of its algorithm. */
static int check_drivers(struct checker *checker, const struct vector_group *group,
			 const struct driver *known)
{
	autofree struct driver *drivers = nullptr;
	int driver_count, err = 0;

	if (!checker->all_drivers)
		return check_driver(checker, group, known);
	driver_count = catalog_find_drivers(known, &drivers);
	for (int i = 0; i < driver_count && !err; i++)
		err = check_driver(checker, group, &drivers[i]);
	return driver_count < 0 ? driver_count : err;
}

/* Reports a mistake in the file, which no kernel could run, as opposed to a skipped vector. */
static bool report_invalid_vector(const struct vector_group *group, int lookup_status,
				  const struct driver *driver)
{
	const struct vector *first = group->items[0];

	if (lookup_status == MACBENCH_STATUS_NOT_FOUND &&
	    !catalog_is_known_name(first->algorithm)) {
		error_record("unknown algorithm %s", first->algorithm);
		catalog_explain_missing(first->algorithm);
		log_message("line %d: %s", first->line, error_get_message());
		return true;
	}
	array_for_each(vector, group) {
		const char *member =
			lookup_status ? nullptr : vector_find_missing_member(*vector, driver);

		if (member) {
			log_message("line %d: %s needs \"%s\"", (*vector)->line, first->algorithm,
				    member);
			return true;
		}
	}
	return false;
}

static int check_algorithm(struct checker *checker, const struct vector_group *group)
{
	const char *name = group->items[0]->algorithm;
	struct driver known;
	int err = query_driver(name, MACBENCH_API_ANY, &known);

	if (err < 0)
		return err;
	if (report_invalid_vector(group, err, &known)) {
		checker->invalid_count++;
		return 0;
	}
	if (err) {
		array_for_each(vector, group)
			record_outcome(checker, *vector, name, err);
		return 0;
	}
	return check_drivers(checker, group, &known);
}

static int check_vectors(struct checker *checker, const struct vector_list *vectors)
{
	auto_array struct ARRAY_OF(struct vector_group) groups = {};
	auto_string_index algorithms = {};
	int err = 0;

	array_for_each(vector, vectors) {
		auto group = string_index_get_item(&algorithms, &groups, vector->algorithm);

		array_append(group, vector);
	}
	array_for_each(group, &groups) {
		progress_show((double)(group - groups.items) / (double)groups.count, "%s",
			      group->items[0]->algorithm);
		err = err ?: check_algorithm(checker, group);
		array_free(group);
	}
	progress_clear();
	return err;
}

/* Checks the driver or algorithm @name on those @vectors that apply to it. */
static int check_name(struct checker *checker, const struct vector_list *vectors, const char *name)
{
	struct resolved_alias alias = alias_resolve(name);
	auto_array struct vector_group group = {};
	struct driver driver;
	int err = query_driver(alias.name, MACBENCH_API_ANY, &driver);

	if (err < 0)
		return err;
	if (err == MACBENCH_STATUS_NOT_FOUND)
		catalog_explain_missing(alias.name);
	if (vector_was_skipped(err)) {
		log_message("%s: %s", name, error_get_message());
		checker->invalid_count++;
	} else if (err) {
		text_print_line("FAILED %s: %s", name, error_get_message());
		checker->failed_count++;
	}
	if (err)
		return 0;
	array_for_each(vector, vectors) {
		if (streq(vector->algorithm, driver.algorithm) ||
		    streq(vector->algorithm, driver.name))
			array_append(&group, vector);
	}
	if (group.count && report_invalid_vector(&group, 0, &driver)) {
		checker->invalid_count++;
		return 0;
	}
	if (!group.count && !checker->seed)
		log_message("%s has no known answers; give a file of vectors, or --stress",
			    driver.algorithm);
	return check_drivers(checker, &group, &driver);
}

static int check_names(struct checker *checker, const struct vector_list *vectors,
		       const struct string_list *names)
{
	int err = 0;

	if (checker->seed)
		interrupt_catch();
	string_list_for_each(name, names)
		err = err ?: check_name(checker, vectors, name);
	return err;
}

/* No algorithm or driver has a '/' or a '.' in its name. */
static bool is_path(const char *operand)
{
	return strpbrk(operand, "/.") || !access(operand, F_OK);
}

static int read_operands(const struct string_list *operands, struct vector_list *vectors,
			 struct string_list *names)
{
	string_list_for_each(operand, operands) {
		autofree char *text = nullptr;

		if (!is_path(operand)) {
			string_list_add(names, operand);
			text_lower(names->items[names->count - 1]);
			continue;
		}
		if (vectors->count)
			return error_set(-EINVAL, "check takes one file");
		text = file_read(operand, MAX_VECTOR_FILE_BYTES);
		if (!text || vectors_parse(vectors, text, operand))
			return -EINVAL;
	}
	return 0;
}

static int read_options(struct checker *checker, const struct arguments *arguments)
{
	const char *duration = arguments_get(arguments, "stress");
	const char *seed_text = arguments_get(arguments, "seed");
	int choice = parse_choice(arguments_get(arguments, "drivers") ?: "default",
				  (const char *[]){ "default", "all", nullptr });
	uint64_t seed = duration ? 1 + arc4random_uniform(INT32_MAX) : 0;

	if (choice < 0)
		return error_context(-EINVAL, "drivers");
	if (duration && parse_time(duration, &checker->stress_ns))
		return error_context(-EINVAL, "stress");
	if (seed_text && parse_uint(seed_text, 1, UINT32_MAX, &seed))
		return error_context(-EINVAL, "seed");
	if (seed && !checker->names_drivers)
		return error_set(-EINVAL, "--stress and --seed need the name of a driver");
	checker->all_drivers = choice == 1;
	checker->seed = seed;
	return 0;
}

static int run_check_command(const struct arguments *arguments)
{
	auto_vector_list file_vectors = {};
	const struct vector_list *vectors;
	auto_string_list names = {};
	struct checker checker = {};
	int err = read_operands(&arguments->positional, &file_vectors, &names);

	checker.names_drivers = names.count;
	if (err || read_options(&checker, arguments))
		return error_report(EXIT_USAGE);
	vectors = file_vectors.count ? &file_vectors : vectors_get_builtin();
	err = link_open()	  ?:
		      names.count ? check_names(&checker, vectors, &names) :
				    check_vectors(&checker, vectors);
	link_close();
	array_for_each(reason, &checker.reasons) {
		printf("skipped %u of %s\n", reason->vector_count, reason->text);
		free(reason->text);
	}
	array_free(&checker.reasons);
	string_index_free(&checker.reason_index);
	if (err)
		return error_report(EXIT_CANNOT_RUN);
	printf("%u passed, %u failed, %u skipped\n", checker.passed_count, checker.failed_count,
	       checker.skipped_count);
	if (checker.failed_count)
		return EXIT_FAILED;
	if (checker.invalid_count)
		return EXIT_USAGE;
	return checker.passed_count ? EXIT_DONE : EXIT_CANNOT_RUN;
}

const struct command check_command = {
	.name = "check",
	.operands = "[DRIVER or ALG]... [FILE]",
	.summary = "Test drivers against known answers, and against software on random requests",
	.examples = "macctl check --drivers all\nmacctl check vectors.jsonl\n"
		    "macctl check cbc-aes-aesni --stress 30s",
	.groups = (const struct option_group *[]){ &check_options, nullptr },
	.run = run_check_command,
};
