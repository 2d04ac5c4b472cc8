/* SPDX-License-Identifier: GPL-2.0-only */
/* The transfer of one UDP datagram on a session's socket pair. */
#ifndef MACBENCH_DATAGRAM_H
#define MACBENCH_DATAGRAM_H

#include "workloads/net/socket_pair.h"

/*
 * Transfers @bytes from the sender's buffer to the receiver's. mb_datagram_poll() completes a
 * datagram that does not arrive during the call. A lost datagram has the result -ENOSPC.
 */
int mb_datagram_transfer(struct mb_request *request, u32 bytes);
void mb_datagram_poll(struct mb_context *context);

#endif
