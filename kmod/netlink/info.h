/* SPDX-License-Identifier: GPL-2.0-only */
/* The reply to info-get: properties of the kernel that affect timings. */
#ifndef MACBENCH_INFO_H
#define MACBENCH_INFO_H

#include <linux/skbuff.h>

int mb_info_put(struct sk_buff *reply);

#endif
