/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A process that runs "macctl state restore" if macctl is killed. At most one runs. */
#ifndef MACCTL_UTIL_RESTORE_PROCESS_H
#define MACCTL_UTIL_RESTORE_PROCESS_H

int restore_process_start(void);

/* Kills the process, which then restores nothing. */
void restore_process_stop(void);

#endif
