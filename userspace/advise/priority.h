/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides whether another driver should be the kernel's default. */
#ifndef MACCTL_ADVISE_PRIORITY_H
#define MACCTL_ADVISE_PRIORITY_H

#include "advise/scenario.h"

struct priority_change {
	char *algorithm, *driver, *default_driver, *text;
	int priority, default_priority, new_priority;
};
struct priority_change_list ARRAY_OF(struct priority_change);

/* Appends the proposed changes to @changes, and the conclusions as sentences to @findings. */
void priority_propose_changes(const struct scenario_list *scenarios,
			      struct priority_change_list *changes, struct string_list *findings);

#endif
