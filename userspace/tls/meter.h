/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The interface for measuring a section of code, and its implementation with clocks. */
#ifndef MACCTL_TLS_METER_H
#define MACCTL_TLS_METER_H

#include "result/metrics.h"

enum tls_meter {
	TLS_TIME_METER,
	TLS_CALLGRIND_METER
};

enum tls_quantity {
	TLS_CPU_NS,
	TLS_WALL_NS,
	TLS_CYCLES,
	TLS_ESTIMATED_CYCLES,
	/* The terms of the estimate, in the order of their weights. */
	TLS_INSTRUCTIONS,
	TLS_BRANCH_MISSES,
	TLS_L1_MISSES,
	TLS_L2_MISSES,
	TLS_QUANTITIES
};

#define TLS_WEIGHTS (TLS_QUANTITIES - TLS_INSTRUCTIONS)

struct tls_reading {
	double value[TLS_QUANTITIES];
};

struct tls_meter_ops {
	void (*start)(void);
	/* Adds the amounts since start() to @total. An unavailable quantity becomes NaN. */
	void (*stop)(struct tls_reading *total);
	/* The range of quantities that it measures. Costs are given in the first. */
	enum tls_quantity first_quantity, last_quantity;
};

extern const char *const tls_meter_names[];
extern const enum metric tls_quantity_metrics[TLS_QUANTITIES];
extern const struct tls_meter_ops tls_time_meter;

struct tls_clocks {
	const char *cycle_source; /* null if there is none */
	bool coarse_cpu_clock;	  /* the wall clock replaces the thread's CPU clock */
};

/* Calibrates the time meter. @read_cpu_ghz is the source of "nominal" cycles. */
struct tls_clocks tls_time_meter_open(double (*read_cpu_ghz)(int cpu));

/* The time meter's wall clock. */
uint64_t tls_read_wall_clock_ns(void);

#endif
