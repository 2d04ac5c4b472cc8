/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user's requirements, and the jobs that measure the candidates for them. */
#ifndef MACCTL_ADVISE_REQUIREMENTS_H
#define MACCTL_ADVISE_REQUIREMENTS_H

#include "advise/security.h"
#include "config/jobs.h"
#include "result/row.h"

enum goal {
	GOAL_THROUGHPUT,
	GOAL_LATENCY,
	GOAL_CPU,
};

/* Indexed by enum goal; ends with nullptr. */
extern const char *const goal_names[];

struct requirements {
	/* The input of requirements_parse(). */
	struct string_map options; /* those that state requirements */
	struct string_map job;	   /* those that say what to measure */

	enum goal goal;
	const struct protocol_profile *protocol;
	uint64_t tag_bits, security_bits, rekey_every, latency_budget_ns; /* 0 if not given */
	bool allow_weak;
	struct string_list algorithms; /* names and aliases */
	struct string_list sizes;      /* in the spelling of result rows */
};

#define auto_requirements [[gnu::cleanup(requirements_free)]] struct requirements

int requirements_parse(struct requirements *requirements);
void requirements_free(struct requirements *requirements);

/* Returns the jobs that measure every candidate. */
struct job_list requirements_get_jobs(const struct requirements *requirements);

/* Returns the jobs that repeat them with a full queue, if @rows include an accelerator. */
struct job_list requirements_get_queued_jobs(const struct requirements *requirements,
					     const struct row_list *rows);

/* Removes the job options, or row conditions, that do not apply to keying. */
void requirements_remove_message_options(struct string_map *options);

#endif
