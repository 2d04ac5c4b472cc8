/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rankings, crossovers and recommendations from rows and requirements. See docs/advise.md. */
#ifndef MACCTL_ADVISE_ADVICE_H
#define MACCTL_ADVISE_ADVICE_H

#include "advise/priority.h"
#include "result/result.h"
#include "util/parse.h"

struct advice {
	enum goal goal;
	char *cost_unit;
	struct string_map options;
	bool applies_to_hardware;
	char *caveat;
	struct string_list findings;
	struct priority_change_list priorities;
	struct scenario_list scenarios;
};

struct advice_result {
	struct result result;
	struct advice advice;
};

extern const struct type_def advice_result_type;

/* Computes @output->advice, which starts zeroed, from @output->result. */
int advice_create(struct advice_result *output, const struct requirements *requirements);
void advice_result_free(struct advice_result *output);

/* Returns "1 KiB" or "imix". */
struct short_text advice_format_size(const struct size_ranking *ranking);

#endif
