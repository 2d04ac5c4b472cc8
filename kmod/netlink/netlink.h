/* SPDX-License-Identifier: GPL-2.0-only */
/* The generic netlink family. */
#ifndef MACBENCH_NETLINK_H
#define MACBENCH_NETLINK_H

int mb_netlink_init(void);
void mb_netlink_exit(void);

#endif
