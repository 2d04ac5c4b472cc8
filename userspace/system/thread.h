/* SPDX-License-Identifier: GPL-2.0-or-later */
/* macctl's helper threads. Unlike child processes, they cannot outlive it. */
#ifndef MACCTL_SYSTEM_THREAD_H
#define MACCTL_SYSTEM_THREAD_H

#include <pthread.h>

#include "util/base.h"

static inline struct timespec ns_to_timespec(uint64_t time_ns)
{
	return (struct timespec){ .tv_sec = time_ns / NS_PER_S, .tv_nsec = time_ns % NS_PER_S };
}

/* The new thread blocks all signals, and may run on every online CPU. */
int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data);

#endif
