/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The resource state that a cell requests. A zeroed request changes nothing. */
#ifndef MACCTL_CONFIG_RESOURCES_H
#define MACCTL_CONFIG_RESOURCES_H

#include <sched.h>

#include "util/base.h"

#define MAX_BACKGROUND_THREADS 1024

enum toggle {
	TOGGLE_UNSET,
	TOGGLE_ON,
	TOGGLE_OFF
};
enum level {
	LEVEL_UNSET,
	LEVEL_MIN,
	LEVEL_MID,
	LEVEL_MAX,
	LEVEL_KHZ
};
enum parking {
	PARK_UNSET,
	PARK_NONE,
	PARK_HALF,
	PARK_ALL_BUT_ONE,
	PARK_LISTED
};
enum background_kind {
	BACKGROUND_NONE,
	BACKGROUND_CPU,
	BACKGROUND_MEMORY
};

struct state_request {
	enum toggle smt;
	enum parking parking;
	cpu_set_t parked; /* with PARK_LISTED */
	enum toggle boost;
	enum level level;
	unsigned int khz; /* with LEVEL_KHZ */
	enum background_kind background;
	unsigned int background_threads; /* 0 for one per online CPU */
};

/* Each returns the value in canonical form, to be freed, or nullptr with the error set. */
char *request_parse_toggle(enum toggle *toggle, const char *text);
char *request_parse_freq(struct state_request *request, const char *text);
char *request_parse_park(struct state_request *request, const char *text);
char *request_parse_background(struct state_request *request, const char *text);

#endif
