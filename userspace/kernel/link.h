/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The process's one netlink socket to the module. */
#ifndef MACCTL_KERNEL_LINK_H
#define MACCTL_KERNEL_LINK_H

#include <netlink/attr.h>
#include <netlink/msg.h>

#include "kmod/uapi/macbench.h"
#include "util/workload.h"

/* Opens the socket unless it is open. The error says how to get the module or the privilege. */
int link_open(void);

/* Closes the socket, which stops its job. */
void link_close(void);

struct kernel_info {
	char preemption[NAME_BYTES];
	char debug_options[256]; /* separated by spaces */
	uint32_t hz;
	uint32_t tsc_khz; /* 0 without a TSC of known rate */
	bool uml_simd;
};

/* Valid after link_open(). */
const struct kernel_info *link_get_kernel_info(void);

/* Stops the socket's job and waits up to 1.5 s for its end. Overwrites the recorded error. */
void link_stop_job(void);

/* Its buffer fits the largest request, so that adding attributes cannot fail. */
struct nl_msg *link_create_message(int command);

/* Gets the attributes of one reply, indexed by type, and the reply for those that repeat. */
typedef void link_reader(struct nlattr **attrs, const struct nlmsghdr *reply, void *data);

/* Sends and frees @request. @read may be nullptr. */
int link_call(struct nl_msg *request, link_reader *read, void *data);

/*
 * Waits until the job is in @state or done, calling @show_progress about once a second, and passes
 * a successful outcome to @read. Returns 0, a negative errno (-EINTR after a signal), or the
 * positive macbench_status of a job that failed. The error is set for the last two.
 */
int link_wait(enum macbench_state state, void (*show_progress)(void), link_reader *read,
	      void *data);

/* These give 0 or "" for an attribute that is absent. */
uint64_t attr_get_number(const struct nlattr *attr);
void attr_copy_name(char name[NAME_BYTES], const struct nlattr *attr);

static inline void put_flag_if(struct nl_msg *request, int type, bool set)
{
	if (set)
		nla_put_flag(request, type);
}

static inline void put_u32_if_set(struct nl_msg *request, int type, uint32_t value)
{
	if (value)
		nla_put_u32(request, type, value);
}

#endif
