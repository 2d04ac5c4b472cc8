/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A linear model of cost: a fixed term and a term per byte. */
#ifndef MACCTL_STATS_FIT_H
#define MACCTL_STATS_FIT_H

#include "util/base.h"

/* Above this relative error, the linear model does not describe the costs. */
#define MAX_FIT_ERROR 0.15

struct cost_fit {
	double fixed, per_byte;
	/* The largest relative error of a point; NaN if two points determine the line. */
	double worst_error;
};

/*
 * Least squares on the relative error, with neither term below zero. Needs positive costs, at two
 * sizes or more.
 */
int fit_costs(const double *sizes, const double *costs, size_t count, struct cost_fit *fit);

#endif
