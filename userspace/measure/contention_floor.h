/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lowest contention level seen on each CPU since boot, shared by all macctl processes. */
#ifndef MACCTL_MEASURE_CONTENTION_FLOOR_H
#define MACCTL_MEASURE_CONTENTION_FLOOR_H

/* In core cycles per NOP; NaN if none is known. A @cpu of -1 is private to this process. */
double contention_floor_get(int cpu);

/* Lowers the floor to @level, unless that is NaN or too high to be this CPU model's floor. */
void contention_floor_update(int cpu, double level);

#endif
