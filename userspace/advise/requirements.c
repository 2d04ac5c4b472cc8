// SPDX-License-Identifier: GPL-2.0-or-later
#include "advise/requirements.h"

#include <errno.h>

#include "config/alias.h"
#include "config/cell.h"
#include "util/parse.h"
#include "util/text.h"

#define DEFAULT_SIZES "16,64,256,1K,4K,16K,64K"
#define QUEUED_DEPTH "16"
#define MAX_BITS 512
#define MESSAGE_OPTIONS \
	"size update-size depth rate arrivals context shared no-simd in-place may-backlog volume scale"

const char *const goal_names[] = { "throughput", "latency", "cpu", nullptr };

static int parse_count(const struct string_map *options, const char *name, uint64_t max,
		       uint64_t *count)
{
	const char *text = string_map_get(options, name);

	return text && parse_uint(text, 1, max, count) ? error_context(-EINVAL, "%s", name) : 0;
}

/* An alias keeps its spelling if the generic name would lose what it implies. */
static void add_algorithm(struct requirements *requirements, const struct cell *cell)
{
	bool has_parameters = cell->key_bytes >= 0 || cell->tag_bytes >= 0 || cell->esn;

	string_list_add_unique(&requirements->algorithms,
			       has_parameters ? cell->proposal ?:
						string_map_get(&cell->values, "algorithm") :
						cell->algorithm);
}

static void add_size(struct requirements *requirements, const struct cell *cell)
{
	autofree char *bytes = xasprintf("%.0f", cell->sizes.mean_bytes);

	string_list_add_unique(&requirements->sizes,
			       string_map_get(&cell->row_conditions, "size") ?: bytes);
}

/* Parses each value of the job's list @name as a cell, and passes that to @add_value. */
static int parse_job_list(struct requirements *requirements, const char *name,
			  void (*add_value)(struct requirements *, const struct cell *))
{
	const char *text = string_map_get(&requirements->job, name);
	auto_string_list items = option_split_values(cell_find_option(name), text ?: "");

	if (text && !items.count)
		return error_set(-EINVAL, "%s: the list is empty", name);
	string_list_for_each(item, &items) {
		auto_string_map options = {};
		auto_cell cell = {};

		string_map_set(&options, "algorithm", "null");
		string_map_set(&options, "protocol", requirements->protocol->name);
		string_map_set(&options, name, item);
		if (cell_init(&cell, &options))
			return -EINVAL;
		add_value(requirements, &cell);
	}
	return 0;
}

int requirements_parse(struct requirements *requirements)
{
	struct string_map *options = &requirements->options, *job = &requirements->job;
	const char *budget = string_map_get(options, "latency-budget");
	int goal = parse_choice(string_map_get(options, "by") ?: goal_names[0], goal_names);

	if (goal < 0)
		return error_context(goal, "by");
	if (goal == GOAL_THROUGHPUT && string_map_get(job, "rate"))
		return error_set(-EINVAL,
				 "--rate fixes the throughput: use --by latency or --by cpu");
	requirements->goal = goal;
	requirements->allow_weak = string_map_get(options, "allow-weak");
	requirements->protocol = profile_find(string_map_get(options, "protocol") ?: "any");
	if (!requirements->protocol)
		return error_context(-EINVAL, "protocol");
	if (budget && parse_time(budget, &requirements->latency_budget_ns))
		return error_context(-EINVAL, "latency-budget");
	if (budget && !requirements->latency_budget_ns)
		return error_set(-ERANGE, "latency-budget: '%s' must be greater than 0", budget);
	string_map_set(options, "size", string_map_get(job, "size"));
	if (parse_count(options, "tag-bits", MAX_BITS, &requirements->tag_bits) ||
	    parse_count(options, "security-bits", MAX_BITS, &requirements->security_bits) ||
	    parse_count(options, "rekey-every", UINT64_MAX, &requirements->rekey_every) ||
	    parse_job_list(requirements, "algorithm", add_algorithm))
		return -EINVAL;
	return parse_job_list(requirements, "size", add_size);
}

void requirements_free(struct requirements *requirements)
{
	string_map_free(&requirements->options);
	string_map_free(&requirements->job);
	string_list_free(&requirements->algorithms);
	string_list_free(&requirements->sizes);
}

void requirements_remove_message_options(struct string_map *options)
{
	auto_string_list names = string_list_split(MESSAGE_OPTIONS, " ");

	array_for_each(name, &names) {
		string_map_set(options, *name, nullptr);
		string_map_set(options, text_replace_char(*name, '-', '_'), nullptr);
	}
}

static void set_default(struct string_map *job, const char *name, const char *value)
{
	if (!string_map_get(job, name))
		string_map_set(job, name, value);
}

static struct string_map *add_job(struct job_list *jobs, const struct requirements *requirements,
				  const char *algorithm)
{
	struct resolved_alias alias = alias_resolve(algorithm);
	struct string_map *job = array_add(jobs);

	string_map_update(job, &requirements->job);
	string_map_set(job, "algorithm", algorithm);
	set_default(job, "drivers", "all");
	set_default(job, "may-backlog", requirements->protocol->may_backlog);
	/* There are many cells, and costs within 3% of each other are tied anyway. */
	set_default(job, "precision", "2");
	set_default(job, "budget", "300ms");
	if (!requirements->algorithms.count)
		string_map_set(job, "optional", "yes");
	/* One size gives a ranking, but no crossover or cost per byte. */
	if (requirements->sizes.count == 1)
		string_map_setf(job, "size", DEFAULT_SIZES ",%s", string_map_get(job, "size"));
	set_default(job, "size", DEFAULT_SIZES);
	/* The default key of an HMAC is already as long as its digest. */
	if (requirements->security_bits > 128 && !alias.key_bytes &&
	    !starts_with(alias.name, "hmac") && security_get_bits(alias.name, INFINITY) > 128)
		set_default(job, "key-size", "32");
	return job;
}

static struct job_list create_jobs(const struct requirements *requirements, bool is_queued)
{
	auto_string_list defaults =
		string_list_split(requirements->protocol->default_algorithms, " ");
	auto algorithms = requirements->algorithms.count ? &requirements->algorithms : &defaults;
	struct job_list jobs = {};

	string_list_for_each(algorithm, algorithms) {
		struct string_map *job = add_job(&jobs, requirements, algorithm);

		if (is_queued) {
			string_map_set(job, "depth", QUEUED_DEPTH);
		} else if (requirements->rekey_every) {
			job = add_job(&jobs, requirements, algorithm);
			requirements_remove_message_options(job);
			string_map_set(job, "op", "key");
		}
	}
	return jobs;
}

struct job_list requirements_get_jobs(const struct requirements *requirements)
{
	return create_jobs(requirements, false);
}

struct job_list requirements_get_queued_jobs(const struct requirements *requirements,
					     const struct row_list *rows)
{
	bool has_offload = false;

	row_list_for_each(row, rows)
		has_offload |= row->offload;
	/* A queue only increases latency. */
	if (!has_offload || string_map_get(&requirements->job, "depth") ||
	    requirements->goal == GOAL_LATENCY)
		return (struct job_list){};
	return create_jobs(requirements, true);
}
