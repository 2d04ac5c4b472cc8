// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/backends.h"
#include "cmd/command.h"
#include "util/interrupt.h"

/* Each is defined in cmd/NAME.c as NAME_command. */
/* clang-format off */
#define COMMANDS(X) \
	X(list) \
	X(check) \
	X(vectors) \
	X(run) \
	X(net) \
	X(tls) \
	X(compare) \
	X(advise) \
	X(state) \
	/* end */
/* clang-format on */

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,
COMMANDS(DECLARE)
static const struct command *const commands[] = { COMMANDS(ADDRESS) nullptr };

static void print_usage(FILE *out)
{
	fputs("Usage: macctl COMMAND [ARGUMENT]...\n"
	      "Measure what message authentication costs in the kernel.\n\nCommands:\n",
	      out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
	fputs("\n'macctl COMMAND --help' gives options and examples; 'macctl --version' the version.\n"
	      "Exit status: 0 done, 1 a cell failed, 2 bad usage, 4 cannot run here.\n",
	      out);
}

static int execute_command(const struct command *command, int argc, char **argv)
{
	struct arguments arguments;
	int parsed = arguments_parse(command, argc, argv, &arguments);
	int status = EXIT_DONE;

	if (parsed < 0)
		status = error_report(EXIT_USAGE);
	else if (!parsed)
		status = command->run(&arguments);
	arguments_free(&arguments);
	return status;
}

static int dispatch_command(int argc, char **argv)
{
	auto_string_list names = {};

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (streq(argv[1], "--help") || streq(argv[1], "-h") || streq(argv[1], "help")) {
		print_usage(stdout);
		return EXIT_DONE;
	}
	if (streq(argv[1], "--version")) {
		puts("macctl " MACBENCH_VERSION);
		return EXIT_DONE;
	}
	for (const struct command *const *command = commands; *command; command++) {
		if (streq(argv[1], (*command)->name))
			return execute_command(*command, argc, argv);
		string_list_add(&names, (*command)->name);
	}
	error_record("unknown command '%s'", argv[1]);
	error_suggest_similar(argv[1], &names);
	return error_report(EXIT_USAGE);
}

int main(int argc, char **argv)
{
	int status;

	register_backends();
	status = dispatch_command(argc, argv);
	if ((fflush(stdout) || ferror(stdout)) && status == EXIT_DONE) {
		log_message("cannot write to stdout: %m");
		status = EXIT_FAILED;
	}
	interrupt_reraise();
	return status;
}
