/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The background load: threads that compete with the sessions for CPUs, or for memory too. */
#ifndef MACCTL_SYSTEM_BACKGROUND_H
#define MACCTL_SYSTEM_BACKGROUND_H

#include "config/resources.h"

struct background;

/*
 * Creates the threads, with the scheduling policy and nice value of @session_tid. They wait for
 * background_schedule(). Returns null with the error set.
 */
struct background *background_start(const struct state_request *request, pid_t session_tid);

/* Sets when the load starts, and the window in which its CPU time counts, on CLOCK_MONOTONIC. */
void background_schedule(struct background *load, uint64_t start_ns, uint64_t window_start_ns,
			 uint64_t window_end_ns);

/* Stops and frees the load. Returns its CPU time in the window. */
uint64_t background_stop(struct background *load);

#endif
