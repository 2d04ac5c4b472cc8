// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/state.h"

#include <errno.h>

#include "cmd/command.h"
#include "system/cpus.h"
#include "system/frequency.h"
#include "system/observer.h"
#include "system/sensors.h"
#include "system/sysfs.h"
#include "util/journal.h"
#include "util/parse.h"
#include "util/table.h"

static void print_policies(const cpu_set_t *online)
{
	static const char *const columns[][2] = {
		{ "<CPUs", "affected_cpus" },	      { "<driver", "scaling_driver" },
		{ "<governor", "scaling_governor" },  { "lower\nkHz", "scaling_min_freq" },
		{ "upper\nkHz", "scaling_max_freq" }, { "now\nkHz", "scaling_cur_freq" },
	};
	auto_string_list policies = frequency_find_policies(online);
	struct table *table;

	if (!policies.count) {
		puts("\nNo cpufreq driver controls this machine's frequency.");
		return;
	}
	table = table_new();
	string_list_for_each(policy, &policies) {
		table_add_row(table);
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
			autofree char *value = sysfs_read_text("%s/%s", policy, columns[i][1]);

			table_set(table, columns[i][0], "%s", value ? value : "-");
		}
	}
	putchar('\n');
	table_finish(table, stdout);
}

static bool is_first_entry_for_key(const struct journal *journal, size_t index)
{
	for (size_t i = 0; i < index; i++) {
		if (streq(journal->entries.items[i].key, journal->entries.items[index].key))
			return false;
	}
	return true;
}

static void print_journal(void)
{
	[[gnu::cleanup(journal_close)]] struct journal journal = {};
	pid_t owner;

	if (journal_open_readonly(&journal, &owner))
		printf("\nWhether macctl has changed anything is unknown: %s.\n",
		       error_get_message());
	else if (owner)
		printf("\nmacctl (process %d) controls the state.\n", owner);
	else if (journal.entries.count)
		puts("\nA macctl ended without undoing these changes; 'macctl state restore' does.");
	else
		puts("\nmacctl has changed nothing.");
	for (size_t i = 0; i < journal.entries.count; i++) {
		if (is_first_entry_for_key(&journal, i))
			printf("  %s was %s\n", journal.entries.items[i].key,
			       journal.entries.items[i].value);
	}
}

static void print_property(const char *name, const char *value)
{
	if (value)
		printf("%-14s %s\n", name, value);
}

static int show_state(void)
{
	struct row_observed *state = value_new(&row_observed_type);
	cpu_set_t online = cpus_get_online();
	double celsius;

	observer_read_state(state, &online);
	celsius = sensors_read_temperature_c();
	print_property("cpus_online", state->cpus_online);
	print_property("smt", state->smt ? "on" : "off");
	if (state->boost)
		print_property("boost", *state->boost ? "on" : "off");
	print_property("power_source", state->power_source);
	if (isfinite(celsius))
		print_property("temperature_c", format_number(celsius).text);
	value_delete(&row_observed_type, state);
	print_policies(&online);
	print_journal();
	return EXIT_DONE;
}

static int restore_state(bool wait)
{
	int count = state_recover(wait);

	if (count < 0)
		return error_report(count == -EIO ? EXIT_FAILED : EXIT_CANNOT_RUN);
	if (!count && !wait)
		puts("Nothing to restore.");
	return EXIT_DONE;
}

static int run_state(const struct arguments *arguments)
{
	const char *operand = arguments->positional.count ? arguments->positional.items[0] : "show";
	int action = parse_choice(operand, (const char *[]){ "show", "restore", nullptr });

	if (arguments->positional.count > 1)
		action = error_set(-EINVAL, "state takes one operand: show or restore");
	if (action < 0)
		return error_report(EXIT_USAGE);
	return action ? restore_state(arguments_get(arguments, "wait")) : show_state();
}

static const struct option_group options = {
	"Options",
	(const struct option_def[]){
		{ "wait", nullptr, "restore: wait for a macctl that still controls the state" },
		{},
	},
};

const struct command state_command = {
	.name = "state",
	.operands = "show|restore",
	.summary = "Show the CPUs' resource state, or undo what a dead macctl changed",
	.examples = "macctl state show\nmacctl state restore",
	.groups = (const struct option_group *const[]){ &options, nullptr },
	.run = run_state,
};
