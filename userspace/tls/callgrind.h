/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The callgrind meter. It works in a worker: macctl's own command line, run under valgrind. */
#ifndef MACCTL_TLS_CALLGRIND_H
#define MACCTL_TLS_CALLGRIND_H

#include <stdio.h>
#include <sys/types.h>

#include "tls/meter.h"

struct callgrind_worker {
	pid_t pid;
	FILE *output;
	char *directory; /* for callgrind's dumps and valgrind's stderr */
};

extern const struct tls_meter_ops tls_callgrind_meter;

/* Whether this process is the worker. If so, its meter uses @weights. */
bool tls_callgrind_init_worker(const double *weights);

int tls_callgrind_start_worker(struct callgrind_worker *worker);

/* Fails if the worker failed or its output was not @complete, except after an interrupt. */
int tls_callgrind_stop_worker(struct callgrind_worker *worker, bool complete);

#endif
