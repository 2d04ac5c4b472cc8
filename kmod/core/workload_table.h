/* SPDX-License-Identifier: GPL-2.0-only */
/* The workloads, by the names that the netlink attribute "workload" takes. */
#ifndef MACBENCH_WORKLOAD_TABLE_H
#define MACBENCH_WORKLOAD_TABLE_H

/* clang-format off */
#define MB_FOR_EACH_WORKLOAD(row) \
	row(crypto),              \
	row(cycles),              \
	row(datagram),            \
	row(null),                \
	row(stream),              \
	row(udp_mac)
/* clang-format on */

#endif
