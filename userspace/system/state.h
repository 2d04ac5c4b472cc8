/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Applying a cell's resource state, and restoring the original one. */
#ifndef MACCTL_SYSTEM_STATE_H
#define MACCTL_SYSTEM_STATE_H

#include "config/resources.h"

/*
 * Applies @request, and undoes the other settings of an earlier one. @cpus are the sessions' CPUs,
 * or an empty set for all. -EBUSY means that another macctl has the lock. After any failure the
 * cell must not be measured.
 */
int state_apply(const struct state_request *request, const cpu_set_t *cpus);

/* Fails if another process has changed what state_apply() set. */
int state_verify(void);

/* Restores the machine. If macctl ends without this call, the restore process does. */
int state_release(void);

/* Undoes the journal of a dead process. Returns its entry count, or a negative errno. */
int state_recover(bool wait);

#endif
