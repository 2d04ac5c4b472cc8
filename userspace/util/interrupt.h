/* SPDX-License-Identifier: GPL-2.0-or-later */
/* SIGINT, SIGTERM and SIGHUP as a request to stop and keep what has been measured. */
#ifndef MACCTL_UTIL_INTERRUPT_H
#define MACCTL_UTIL_INTERRUPT_H

/* Makes such a signal only interrupt system calls. Another one after 1 s ends the program. */
void interrupt_catch(void);
bool is_interrupted(void);

/* Ends the program by the signal that was caught, if any, so that a calling script stops too. */
void interrupt_reraise(void);

#endif
