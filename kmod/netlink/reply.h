/* SPDX-License-Identifier: GPL-2.0-only */
/* Job results as netlink attributes. */
#ifndef MACBENCH_REPLY_H
#define MACBENCH_REPLY_H

#include <net/netlink.h>

#include "core/job.h"

int mb_reply_put_job(struct sk_buff *reply, struct mb_job *job);

/* These put the next item from *@position on and advance it, or return -ENOENT at the end. */
int mb_reply_put_session(struct sk_buff *reply, struct mb_job *job, long *position,
			 struct netlink_ext_ack *extack);
int mb_reply_put_bucket(struct sk_buff *reply, struct mb_job *job, struct nlattr **attrs,
			long *position, struct netlink_ext_ack *extack);
int mb_reply_put_probe_sample(struct sk_buff *reply, struct mb_job *job, long *position,
			      struct netlink_ext_ack *extack);

#endif
