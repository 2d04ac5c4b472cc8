// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/tls_print.h"

#include "stats/fit.h"
#include "util/parse.h"
#include "util/table.h"
#include "util/text.h"

static struct short_text format_with_si_prefix(double value, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T" };
	struct short_text out;
	size_t index = 0;

	for (; value >= 999.5 && index < ARRAY_SIZE(prefixes) - 1; index++)
		value /= 1000;
	snprintf(out.text, sizeof(out.text), "%.20s%s%s%s", format_number(value).text,
		 index || *unit ? " " : "", prefixes[index], unit);
	return out;
}

static struct short_text format_cost(const struct tls_summary *summary, double cost)
{
	if (cost == 0)
		return (struct short_text){ "0" };
	return summary->cost_metric == METRIC_CPU_NS ? format_time(cost) :
						       format_with_si_prefix(cost, "");
}

static void set_cost(struct table *table, const struct tls_summary *summary, const char *heading,
		     double cost)
{
	table_set(table, heading, "%s", format_cost(summary, cost).text);
}

static void start_row(struct table *table, const char *heading, const char *name, const char *group,
		      const char *version, const char *level)
{
	table_add_row(table);
	table_set(table, heading, "%s", name);
	table_set(table, "<group", "%s", group ?: "");
	table_set(table, "<TLS", "%s", version);
	table_set(table, "<level", "%s", level);
}

/* Empty cells fix the position of the columns, which are omitted if no row fills them. */
static void set_core_cycles(struct table *table, const struct result_row *row)
{
	struct estimate cycles = row_get_estimate(row, METRIC_CORE_CYCLES);

	if (isfinite(cycles.median))
		table_set(table, "core\ncycles", "%s",
			  format_with_si_prefix(cycles.median, "").text);
	else
		table_set(table, "core\ncycles", "%s", row->probes ? "contended" : "");
	table_set_percent(table, "+-",
			  isfinite(cycles.low) ? stats_get_relative_error(cycles) : NAN);
}

static void set_handshake_costs(struct table *table, const struct tls_summary *summary,
				const struct result_row *row)
{
	const struct tls_transfer *send = row->tls.connection ? row->tls.connection->send : nullptr;
	const struct tls_parts *parts = &row->tls.parts.items[0].parts; /* of the cost metric */
	double cycles = row_get_median(row, METRIC_CYCLES);
	autofree char *cycles_heading = xasprintf("cycles\n(%s)", row->cycle_source ?: "");
	autofree char *total_heading = xasprintf(
		"total with\n%s sent", format_bytes((double)summary->connection_bytes).text);

	set_cost(table, summary, "handshake", row_get_median(row, summary->cost_metric));
	if (isfinite(cycles))
		table_set(table, cycles_heading, "%s", format_with_si_prefix(cycles, "").text);
	set_cost(table, summary, "TLS\noverhead", parts->overhead);
	set_cost(table, summary, "authen-\ntication", parts->authentication);
	set_cost(table, summary, "forward\nsecrecy", parts->forward_secrecy);
	set_cost(table, summary, "addi-\ntional", parts->additional);
	table_set_percent(table, "unex-\nplained", parts->unexplained_share ?: NAN);
	if (!send)
		return;
	table_set(table, "break-even\nsent", "%s",
		  format_with_si_prefix(send->break_even_bytes, "B").text);
	set_cost(table, summary, total_heading, send->total_cost);
}

static void print_handshakes(const struct result *result, const char *role)
{
	struct table *table = table_new();

	printf("\nThe %s's handshake, and its parts measured on their own:\n", role);
	row_list_for_each(row, &result->rows) {
		if (!streq(row->tls.role, role))
			continue;
		start_row(table, "<key exchange", row->tls.key_exchange,
			  row_get_condition(row, "group"), row_get_condition(row, "tls"),
			  row->tls.level);
		set_core_cycles(table, row);
		if (row->status == ROW_OK)
			set_handshake_costs(table, result->tls, row);
		else
			table_set(table, "handshake", "%s", row_status_names[row->status]);
	}
	table_finish(table, stdout);
}

/* An algorithm's operations are consecutive, and start with @first_operation. */
static void print_operations(const struct tls_summary *summary, const char *title,
			     const char *first_operation)
{
	struct table *table = table_new();
	const char *algorithm = nullptr;

	array_for_each(entry, &summary->operations) {
		bool has_bare_cost = isfinite(entry->bare_cost);

		if (streq(entry->operation, first_operation)) {
			if (!algorithm)
				printf("\n%s%s:\n", title,
				       has_bare_cost ? " (and without setup, as in openssl speed)" :
						       "");
			algorithm = entry->algorithm;
			start_row(table, "<algorithm", algorithm, entry->group, entry->tls,
				  entry->level);
			table_set(table, "bits", "%.0u", entry->bits); /* empty for 0 */
		}
		if (!streq(entry->algorithm, algorithm))
			continue;
		if (has_bare_cost)
			table_set(table, entry->operation, "%s (%s)",
				  format_cost(summary, entry->cost).text,
				  format_cost(summary, entry->bare_cost).text);
		else
			set_cost(table, summary, entry->operation, entry->cost);
	}
	table_finish(table, stdout);
}

/* Prints each line once, although both directions have it. */
static void print_record_notes(const struct tls_record_fit_list *fits)
{
	auto_string_list lines = {}, printed = {};

	array_for_each(fit, fits) {
		if (fit->origin)
			string_list_addf(&lines, "%s: from %s", fit->cipher, fit->origin);
		string_list_for_each(text, &fit->notes)
			string_list_addf(&lines, "%s: %s", fit->cipher, text);
	}
	string_list_for_each(line, &lines) {
		if (string_list_add_unique(&printed, line))
			text_print_line("%s", line);
	}
}

static void print_records(const struct tls_summary *summary)
{
	const char *source = summary->records.count ? summary->records.items[0].source : nullptr;
	struct table *table = table_new();

	if (streq(source, "library"))
		puts("\nRecord ciphers of the TLS library in user space, not the kernel's:");
	else if (source)
		printf("\nRecord ciphers in the kernel%s:\n",
		       streq(source, "file") ? " of a saved result" : "");
	array_for_each(fit, &summary->records) {
		table_add_row(table);
		table_set(table, "<cipher", "%s", fit->cipher);
		table_set(table, "<driver", "%s", fit->driver ?: "");
		table_set(table, "<operation", "%s", fit->operation);
		table_set(table, "<sizes", "%s", fit->sizes);
		set_cost(table, summary, "per record", fit->fixed_cost);
		table_set(table, "per byte", "%s%s", format_number(fit->cost_per_byte).text,
			  summary->cost_metric == METRIC_CPU_NS ? " ns" : "");
		if (isfinite(fit->worst_error))
			table_set(table, "max error", "%.1f%%%s", 100 * fit->worst_error,
				  fit->worst_error > MAX_FIT_ERROR ? " (poor fit)" : "");
	}
	table_finish(table, stdout);
	print_record_notes(&summary->records);
}

static void print_cheapest(const struct tls_summary *summary)
{
	struct table *table = table_new();

	if (summary->cheapest.count)
		puts("\nThe cheapest of these handshakes:");
	array_for_each(cheapest, &summary->cheapest) {
		autofree char *needs = string_list_join(&cheapest->needs, ", ");
		autofree char *tied = string_list_join(&cheapest->tied, ", ");

		table_add_row(table);
		table_set(table, "<with", "%s", *needs ? needs : "any services");
		table_set(table, "<level", "%s", cheapest->level);
		table_set(table, "<for the", "%s", cheapest->role);
		table_set(table, "<key exchange", "%s", cheapest->key_exchange);
		table_set(table, "<group", "%s", cheapest->group ?: "");
		table_set(table, "<TLS", "%s", cheapest->tls);
		set_cost(table, summary, "cost", cheapest->cost);
		table_set(table, "<tied with", "%s", tied);
	}
	table_finish(table, stdout);
}

void print_tls_result(const struct result *result)
{
	printf("%s. %s\n", result->tls->library, result->tls->caveat ?: "Costs are CPU time.");
	print_handshakes(result, "client");
	print_handshakes(result, "server");
	print_operations(result->tls, "Signatures", "verify");
	print_operations(result->tls, "Key agreements", "generate");
	print_records(result->tls);
	print_cheapest(result->tls);
}
