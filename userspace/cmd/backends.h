/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Connects the sweep to the layers above it. */
#ifndef MACCTL_CMD_BACKENDS_H
#define MACCTL_CMD_BACKENDS_H

/* Registers every runner and run hook. Called once, before any sweep. */
void register_backends(void);

#endif
