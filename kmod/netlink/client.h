/* SPDX-License-Identifier: GPL-2.0-only */
/* Clients: the sockets that own a job. Closing a socket stops its job. */
#ifndef MACBENCH_CLIENT_H
#define MACBENCH_CLIENT_H

#include <linux/netlink.h>

#include "core/job.h"

/* Notifies a socket of the new state of its job. */
typedef void mb_client_notify_fn(struct net *net, u32 portid, enum macbench_state state);

void mb_client_init(mb_client_notify_fn *notify);
void mb_client_exit(void);

/*
 * Starts @job for the sender of @request, and consumes the caller's reference even on failure.
 * An @exclusive job reserves the machine for that socket until it closes, and waits until the job
 * of the previous such socket is done.
 */
int mb_client_start_job(const struct sk_buff *request, struct mb_job *job, bool exclusive,
			struct netlink_ext_ack *extack);

/* Returns a reference to the sender's job, or NULL with @extack set. */
struct mb_job *mb_client_get_job(const struct sk_buff *request, struct netlink_ext_ack *extack);

#endif
