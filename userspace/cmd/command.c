// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/command.h"

#include <errno.h>
#include <getopt.h>

#include "util/file.h"

#define FIRST_OPTION_CODE 256 /* what getopt_long() returns for the first option of a command */

struct option_list ARRAY_OF(const struct option_def *);
struct getopt_table ARRAY_OF(struct option);

static void print_option_help(const struct command *command, const struct option_def *option)
{
	auto_string_list hidden = string_list_split(command->hidden_options ?: "", " ");
	autofree char *synopsis = xasprintf("%s %s", option->name, option->value ?: "");
	const char *help = option->help;

	for (auto override = command->help_overrides; override && override->name; override++) {
		if (streq(override->name, option->name))
			help = override->help;
	}
	if (!string_list_contains(&hidden, option->name))
		printf("  --%-24s %s\n", synopsis, help);
}

static void print_help(const struct command *command)
{
	auto_string_list examples = string_list_split(command->examples, "\n");

	printf("Usage: macctl %s%s%s [OPTION]...\n%s.\n", command->name,
	       *command->operands ? " " : "", command->operands, command->summary);
	for (auto group = command->groups; group && *group; group++) {
		printf("\n%s:\n", (*group)->title);
		for (auto option = (*group)->options; option->name; option++)
			print_option_help(command, option);
	}
	puts("\nExamples:");
	string_list_for_each(example, &examples)
		printf("  %s\n", example);
}

/* Returns the command line, quoted for a shell. */
static char *quote_command(int argc, char **argv)
{
	static const char safe_characters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/%@";
	char *line = nullptr;
	size_t length;
	FILE *out = open_memstream(&line, &length);

	if (!out)
		return xstrdup("macctl");
	fputs("macctl", out);
	for (int i = 1; i < argc; i++) {
		const char *quote =
			*argv[i] && !argv[i][strspn(argv[i], safe_characters)] ? "" : "'";

		fprintf(out, " %s", quote);
		for (const char *c = argv[i]; *c; c++)
			*c == '\'' ? fputs("'\\''", out) : fputc(*c, out);
		fputs(quote, out);
	}
	fclose(out);
	return line;
}

static bool takes_file(const struct option_def *option)
{
	return option->value && strstr(option->value, "FILE");
}

static void store_option(struct string_map *values, const struct option_def *option,
			 const char *value)
{
	const char *previous = option->list ? string_map_get(values, option->name) : nullptr;

	/* Saving to this path would replace the file that stdout is appended to. */
	if (takes_file(option) && streq(value, "/dev/stdout"))
		value = "-";
	string_map_setf(values, option->name, "%s%s%s", previous ?: "", previous ? "," : "", value);
}

/* A job's switch may be given a value, to override a job file or to be swept: --unbound=no,yes. */
static int get_argument_kind(const struct option_def *option)
{
	if (option->value)
		return required_argument;
	return option->type == OPTION_TEXT ? no_argument : optional_argument;
}

static int reject_option(const struct option *table, int code, const char *argument)
{
	autofree char *name = xasprintf("%.*s", (int)strcspn(argument, "="), argument);
	auto_string_list names = {};

	if (code == ':')
		return error_set(-EINVAL, "%s needs a value", name);
	if (optopt >= FIRST_OPTION_CODE)
		return error_set(-EINVAL, "%s takes no value", name);
	if (optopt)
		return error_set(-EINVAL, "unknown option -%c", optopt);
	for (; table->name; table++)
		string_list_addf(&names, "--%s", table->name);
	error_record("unknown option %s", name);
	error_suggest_similar(name, &names);
	return -EINVAL;
}

/* Whether saving @output, the value of @option, would replace or delete the file @other. */
static bool overwrites_file(const struct option_def *option, const char *output, const char *other)
{
	autofree char *checkpoint = xasprintf("%s" CHECKPOINT_SUFFIX, output);

	other = streq(other, "-") ? "/dev/stdin" : other;
	return file_is_ordinary(output) &&
	       (file_is_same(output, other) ||
		(streq(option->name, "json") && file_is_same(checkpoint, other)));
}

static int validate_output(const struct command *command, const struct option_list *options,
			   const struct arguments *arguments, const struct option_def *output)
{
	const char *path = arguments_get(arguments, output->name);

	for (size_t i = 0; i < options->count; i++) {
		const struct option_def *other = options->items[i];
		const char *other_path = arguments_get(arguments, other->name);

		if (other == output || !other_path || !takes_file(other) ||
		    (other->file_role == FILE_RESUMED && streq(output->name, "json")))
			continue;
		if (overwrites_file(output, path, other_path) ||
		    (other->file_role == FILE_OUTPUT && streq(path, other_path)))
			return error_set(-EINVAL, "--%s %s would overwrite --%s %s", output->name,
					 path, other->name, other_path);
	}
	string_list_for_each(operand, &arguments->positional) {
		if (command->reads_operand_files && overwrites_file(output, path, operand))
			return error_set(-EINVAL, "--%s %s would overwrite the input %s",
					 output->name, path, operand);
	}
	return file_check_writable(path);
}

int arguments_parse(const struct command *command, int argc, char **argv,
		    struct arguments *arguments)
{
	auto_array struct option_list options = {};
	auto_array struct getopt_table table = {};
	int code;

	*arguments = (struct arguments){ .command_line = quote_command(argc, argv) };
	for (auto group = command->groups; group && *group; group++) {
		for (auto option = (*group)->options; option->name; option++) {
			array_append(&table,
				     (struct option){ option->name, get_argument_kind(option),
						      nullptr,
						      FIRST_OPTION_CODE + (int)options.count });
			array_append(&options, option);
		}
	}
	array_append(&table, (struct option){ "help", no_argument, nullptr, 'h' });
	array_add(&table);

	argc--;
	argv++;
	optind = 0;
	while ((code = getopt_long(argc, argv, ":h", table.items, nullptr)) != -1) {
		if (code == 'h') {
			print_help(command);
			return 1;
		}
		if (code < FIRST_OPTION_CODE || !options.count)
			return reject_option(table.items, code, argv[optind - 1]);
		store_option(&arguments->values, options.items[code - FIRST_OPTION_CODE],
			     optarg ?: "yes");
	}
	for (; optind < argc; optind++)
		string_list_add(&arguments->positional, argv[optind]);
	if (!*command->operands && arguments->positional.count)
		return error_set(-EINVAL, "unexpected argument '%s'", argv[argc - 1]);
	array_for_each(option, &options) {
		if ((*option)->file_role == FILE_OUTPUT &&
		    arguments_get(arguments, (*option)->name) &&
		    validate_output(command, &options, arguments, *option))
			return -EINVAL;
	}
	return 0;
}

void arguments_free(struct arguments *arguments)
{
	string_map_free(&arguments->values);
	string_list_free(&arguments->positional);
	free(arguments->command_line);
}
