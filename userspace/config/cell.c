// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/cell.h"

#include <errno.h>
#include <stdio.h>

#include "config/alias.h"
#include "util/parse.h"
#include "util/text.h"

#define DEFAULT_SIZE "2048"
#define DEFAULT_ITERATIONS 6

static const struct option_group *const groups[] = { &workload_options, &placement_options,
						     &resource_options, &net_options,
						     &timing_options };

#define for_each_cell_option(option)                                                           \
	for (size_t group = 0; group < ARRAY_SIZE(groups); group++)                            \
		for (const struct option_def *option = groups[group]->options; (option)->name; \
		     (option)++)

const struct option_def *cell_find_option(const char *name)
{
	auto_string_list names = {};

	for_each_cell_option(option) {
		if (streq(name, option->name))
			return option;
	}
	for_each_cell_option(option)
		string_list_add(&names, option->name);
	error_record("unknown option '%s'", name);
	error_suggest_similar(name, &names);
	return nullptr;
}

static int apply_option(struct cell *cell, const struct option_def *option, const char *text)
{
	autofree char *canonical = nullptr, *condition = xstrdup(option->name);

	if (option_parse(option, cell, text, &canonical))
		return error_context(-EINVAL, "%s", option->name);
	if (option->size && !memcmp((char *)cell + option->offset,
				    (const char *)&default_cell + option->offset, option->size))
		string_assign(&canonical, nullptr);
	if (canonical)
		string_list_add_unique(&cell->changed, option->name);
	if (option->is_condition)
		string_map_set(&cell->row_conditions, text_replace_char(condition, '-', '_'),
			       canonical);
	return 0;
}

int cell_set_option(struct cell *cell, const char *name, const char *text)
{
	const struct option_def *option = cell_find_option(name);

	return option ? apply_option(cell, option, text) : -EINVAL;
}

static int resolve_timing(struct cell *cell)
{
	struct timing *timing = &cell->timing;

	if (cell->paper_timing) {
		if (timing->duration_ns || timing->window_end_ns)
			return error_set(-EINVAL,
					 "paper-timing sets the duration and the window itself");
		*timing = (struct timing){ 20 * NS_PER_S, 5 * NS_PER_S, 15 * NS_PER_S };
		cell->iterations = cell->iterations ? cell->iterations : 10;
	}
	if (!timing->duration_ns)
		timing->duration_ns = timing->window_end_ns;
	if (!timing->window_end_ns)
		*timing = (struct timing){ timing->duration_ns, timing->duration_ns / 10,
					   timing->duration_ns };
	if (timing->window_end_ns > timing->duration_ns)
		return error_set(-EINVAL, "the window ends at %s, outside the duration of %s",
				 format_time((double)timing->window_end_ns).text,
				 format_time((double)timing->duration_ns).text);
	if (!cell->iterations && (timing->duration_ns || cell->volume_bytes))
		cell->iterations = DEFAULT_ITERATIONS;
	return 0;
}

static int validate_combination(const struct cell *cell)
{
	bool is_keying = cell->operation == MACBENCH_OP_KEY;

	if (cell->volume_bytes &&
	    (cell->timing.duration_ns || cell->rate_hz || is_keying || !cell->sizes.mean_bytes))
		return error_set(
			-EINVAL,
			"a volume excludes a duration, a window, a rate, keying and empty messages");
	if (cell->update_bytes && (is_keying || cell->layout.segments > 1))
		return error_set(-EINVAL, "update-size excludes keying and segments");
	if (cell->scale != 1 && !cell->volume_bytes)
		return error_set(-EINVAL, "scale needs a volume");
	if (cell->poisson && !cell->rate_hz)
		return error_set(-EINVAL, "poisson arrivals need a rate");
	if (cell->p99_budget_ns && (!cell->rate_hz || string_map_get(&cell->values, "sessions")))
		return error_set(-EINVAL, "p99-budget needs a rate, and finds the sessions itself");
	if (cell->rate_hz && cell->timing.duration_ns &&
	    cell->rate_hz * (double)cell->timing.duration_ns < NS_PER_S)
		return error_set(-EINVAL, "at rate %g nothing arrives within the duration of %s",
				 cell->rate_hz, format_time((double)cell->timing.duration_ns).text);
	if (cell->settle_ns && (cell->timing.duration_ns || cell->volume_bytes))
		return error_set(-EINVAL, "settle excludes a duration, a window and a volume");
	if (is_keying && (cell->shared || cell->softirq || cell->no_simd))
		return error_set(
			-EINVAL,
			"--op key excludes %s, because keying %s; use --op tag or --op encrypt",
			cell->shared  ? "--shared" :
			cell->softirq ? "--context softirq" :
					"--no-simd",
			cell->shared ? "needs its own transform" : "may sleep");
	return 0;
}

/* Only a thread that submits without pacing can wait for a backlogged request. */
static void resolve_backlog(struct cell *cell)
{
	bool is_default_on = !cell->softirq && !cell->rate_hz;

	cell->may_backlog = cell->backlog_mode ? cell->backlog_mode == BACKLOG_YES : is_default_on;
	if (cell->may_backlog == is_default_on)
		string_map_set(&cell->row_conditions, "may_backlog", nullptr);
}

static void collect_attributes(struct cell *cell)
{
	for_each_cell_option(option) {
		uint64_t value = option->attribute ? option_get_integer(option, cell) : 0;
		uint8_t size = option->size == sizeof(bool) ? 0 : option->size;

		if (value)
			array_append(&cell->attributes,
				     (struct attribute){ option->attribute, size, value });
	}
	if (cell->may_backlog)
		array_append(&cell->attributes, (struct attribute){ MACBENCH_A_JOB_MAY_BACKLOG });
}

/* Sets the option @name to the @implied_bytes of an alias, unless they are 0. */
static int imply_length(struct cell *cell, const char *name, int given_bytes, int implied_bytes)
{
	autofree char *text = xasprintf("%d", implied_bytes);

	if (implied_bytes && given_bytes >= 0 && given_bytes != implied_bytes)
		return error_set(-EINVAL, "%s %d contradicts %s, which implies %d", name,
				 given_bytes, cell->algorithm, implied_bytes);
	return implied_bytes ? cell_set_option(cell, name, text) : 0;
}

/* Without a protocol there is no SA, so the cell makes the requests that one with ESN would. */
static int imply_esn(struct cell *cell, struct resolved_alias *alias)
{
	autofree char *name = xstrdup(alias->name);

	if (string_map_get(&cell->values, "esn") && !cell->esn)
		return error_set(-EINVAL, "esn=no contradicts %s", cell->algorithm);
	if (*cell->net.protocol_name)
		return cell_set_option(cell, "esn", "yes");
	cell->esn = true;
	string_map_set(&cell->row_conditions, "esn", "yes");
	if (starts_with(name, "authenc("))
		snprintf(alias->name, sizeof(alias->name), "authencesn%s", strchr(name, '('));
	return 0;
}

static int apply_proposal(struct cell *cell, struct resolved_alias *alias)
{
	static struct string_list logged_proposals;
	const struct proposal *proposal = &alias->proposal;

	if (!*proposal->algorithm)
		return error_set(-EINVAL,
				 "proposal %s has no integrity algorithm; add one, such as sha256",
				 cell->algorithm);
	if (*proposal->ignored && string_list_add_unique(&logged_proposals, cell->algorithm))
		log_message("%s: ignoring %s, since a packet's cost depends only on the first "
			    "cipher, integrity algorithm and ESN mode",
			    cell->algorithm, proposal->ignored);
	cell->proposal = xstrdup(cell->algorithm);
	return proposal->has_esn ? imply_esn(cell, alias) : 0;
}

static int resolve_algorithm(struct cell *cell)
{
	struct resolved_alias alias =
		alias_resolve_for(cell->algorithm, streq(cell->net.protocol_name, "esp"));
	int key_bytes = alias_strip_salt(alias.name, cell->key_bytes);

	if (key_bytes != cell->key_bytes)
		imply_length(cell, "key-size", -1, key_bytes);
	if (imply_length(cell, "key-size", cell->key_bytes, alias.key_bytes) ||
	    imply_length(cell, "tag-size", cell->tag_bytes, alias.tag_bytes) ||
	    (alias.is_proposal && apply_proposal(cell, &alias)))
		return -EINVAL;
	memcpy(cell->algorithm, alias.name, sizeof(cell->algorithm));
	return 0;
}

int cell_init(struct cell *cell, const struct string_map *values)
{
	*cell = default_cell;
	string_map_update(&cell->values, values);
	for_each_cell_option(option) {
		const char *text = string_map_get(values, option->name);

		if (text && apply_option(cell, option, text))
			return -EINVAL;
	}
	if (!*cell->algorithm)
		return error_set(-EINVAL,
				 "no algorithm is named; try 'hmac(sha256)' or --preset survey");
	if (!cell->sizes.count)
		cell_set_option(cell, "size", DEFAULT_SIZE);
	resolve_backlog(cell);
	collect_attributes(cell);
	return resolve_algorithm(cell) ?: resolve_timing(cell) ?: validate_combination(cell);
}

void cell_free(struct cell *cell)
{
	string_map_free(&cell->values);
	string_list_free(&cell->changed);
	string_map_free(&cell->row_conditions);
	array_free(&cell->attributes);
	free(cell->label);
	free(cell->proposal);
	free(cell->sizes.bytes);
}
