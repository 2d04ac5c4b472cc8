/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CPU of a probed run. An SMT sibling stays busy for seconds, so runs move to an idle core. */
#ifndef MACCTL_MEASURE_PROBE_CPUS_H
#define MACCTL_MEASURE_PROBE_CPUS_H

#include "config/cell.h"

/* The CPU on which the iterations of a cell with one session run. */
int probe_cpus_get_home(const struct cell *cell);

/* Returns @home_cpu, or an allowed CPU of the same type. */
int probe_cpus_select(const struct cell *cell, int home_cpu);

/* Makes later calls select the next such CPU, because the current one is contended. */
void probe_cpus_advance(void);

#endif
