/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A scenario: the cost of each candidate driver at each size, under one set of conditions. */
#ifndef MACCTL_ADVISE_SCENARIO_H
#define MACCTL_ADVISE_SCENARIO_H

#include "advise/requirements.h"
#include "stats/fit.h"

/* A candidate at one size. */
struct cost_point {
	const struct result_row *row; /* nullptr if it was not measured */
	struct estimate cost;	      /* the median is positive, or NaN if it is unknown */
	bool exceeds_budget;
	/* For an accelerator, the cheapest synchronous driver that can replace it, or nullptr. */
	const struct candidate *software;
};

struct candidate {
	char *name;
	const char *variant; /* the suffix of @name after the driver: " key_size=32" */
	char *algorithm, *driver;
	int priority;
	bool is_default, is_offload, has_failed;
	bool is_named; /* on the command line, by its driver name */
	double tag_bits, security_bits;
	char *warning, *exclusion; /* reasons, or nullptr */
	struct cost_point *points; /* one for each of the scenario's rankings */
	double mean_cost;	   /* geometric, over the required sizes */
	struct cost_fit *fit;	   /* nullptr with fewer than two sizes */
};

struct ranking_entry {
	const struct candidate *candidate;
	char *name, *exclusion;
	struct estimate cost;
	double relative_cost; /* to the cheapest entry that is not excluded */
	bool is_tied;	      /* with that entry */
	char *software_name;  /* see struct cost_point */
	double relative_to_software;
};

/* The candidates at one size. advice_create() sets the members from @entries on. */
struct size_ranking {
	char *size; /* "1420", "imix" */
	double size_bytes;
	bool is_mix, is_required;
	bool is_contended; /* a probed row has no core_cycles, so all costs are measured times */
	struct ARRAY_OF(struct ranking_entry) entries; /* cheapest first */
	const struct ranking_entry *best;	       /* the first that is not excluded */
	const struct candidate *recommended;
	char *recommended_name; /* nullptr on an emulated platform */
};

struct crossover {
	struct string_list candidates;
	struct estimate size_bytes;
	char *cheaper_below, *cheaper_above, *text;
};

struct scenario {
	char *name;
	double frequency_khz;	/* converts core_cycles to costs; NaN if no row has probes */
	struct result_row cell; /* only the identity, without algorithm and size */
	struct ARRAY_OF(struct candidate) candidates;  /* by ascending mean_cost */
	struct ARRAY_OF(struct size_ranking) rankings; /* by ascending size */
	struct ARRAY_OF(struct crossover) crossovers;
};
struct scenario_list ARRAY_OF(struct scenario);

/* Appends the scenarios of @rows to @scenarios. Fails if @rows lack a required size. */
int scenarios_create(struct scenario_list *scenarios, const struct row_list *rows,
		     const struct requirements *requirements);

/* Returns the best software's cost at the size @index of the accelerator @candidate, or NaN. */
struct estimate candidate_get_software_cost(const struct candidate *candidate, size_t index);

/* Returns the kernel's default among the drivers that can replace @candidate, or nullptr. */
const struct candidate *scenario_find_default(const struct scenario *scenario,
					      const struct candidate *candidate);

#endif
