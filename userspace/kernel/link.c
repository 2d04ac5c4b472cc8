// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/link.h"

#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/interrupt.h"

#define MESSAGE_BYTES (48 << 10)
#define RUN_MESSAGE_BYTES (384 << 10) /* two socket attributes for each of 20,000 sessions */
#define POLL_MS 1000
#define STOP_POLL_MS 100
#define STOP_TIMEOUT_NS (1500 * NS_PER_MS)

struct call {
	link_reader *read;
	void *data;
	bool finished;
	int err;
};

struct outcome {
	struct call call;
	enum macbench_state state;
	enum macbench_status status;
};

static struct nl_sock *socket_handle;
static int family;
static struct kernel_info kernel_info;

uint64_t attr_get_number(const struct nlattr *attr)
{
	if (!attr)
		return 0;
	return nla_len(attr) == sizeof(uint64_t) ? nla_get_u64(attr) : nla_get_u32(attr);
}

void attr_copy_name(char name[NAME_BYTES], const struct nlattr *attr)
{
	snprintf(name, NAME_BYTES, "%s", attr ? nla_get_string(attr) : "");
}

static int handle_reply(struct nl_msg *message, void *data)
{
	struct nlattr *attrs[MACBENCH_A_RESULT_MAX + 1];
	struct nlmsghdr *reply = nlmsg_hdr(message);
	const struct call *call = data;

	if (genlmsg_hdr(reply)->cmd != MACBENCH_CMD_STATE_NTF && call->read &&
	    !genlmsg_parse(reply, 0, attrs, MACBENCH_A_RESULT_MAX, nullptr))
		call->read(attrs, reply, call->data);
	return NL_OK;
}

static int handle_end(struct nl_msg *message, void *data)
{
	struct call *call = data;
	const int *code = nlmsg_data(nlmsg_hdr(message));

	/* An acknowledgement and the end of a dump both start with an error code. */
	if (*code < 0)
		call->err =
			error_set(*code, "the module rejected the request: %s", strerror(-*code));
	call->finished = true;
	return NL_STOP;
}

static int handle_error(struct sockaddr_nl *peer, struct nlmsgerr *error, void *data)
{
	struct nlmsghdr *header = (struct nlmsghdr *)((char *)error - NLMSG_HDRLEN);
	struct nlattr *text = nlmsg_find_attr(header, sizeof(*error), NLMSGERR_ATTR_MSG);
	struct call *call = data;

	if (error->error == -EPERM)
		error_record(
			"permission denied: measuring needs CAP_NET_ADMIN in the initial user namespace; run it as root");
	else if (text)
		error_record("%s", nla_get_string(text));
	else
		error_record("the module rejected the request: %s", strerror(-error->error));
	call->err = error->error;
	call->finished = true;
	return NL_SKIP;
}

struct nl_msg *link_create_message(int command)
{
	struct nl_msg *request = nlmsg_alloc_size(
		command == MACBENCH_CMD_RUN_START ? RUN_MESSAGE_BYTES : MESSAGE_BYTES);
	bool dump = command == MACBENCH_CMD_SESSION_GET || command == MACBENCH_CMD_LATENCY_GET ||
		    command == MACBENCH_CMD_PROBE_GET;

	if (!request)
		abort();
	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, dump ? NLM_F_DUMP : NLM_F_ACK,
		    command, MACBENCH_FAMILY_VERSION);
	return request;
}

int link_call(struct nl_msg *request, link_reader *read, void *data)
{
	struct call call = { read, data };
	int err = nl_send_auto(socket_handle, request);

	nlmsg_free(request);
	nl_socket_modify_cb(socket_handle, NL_CB_VALID, NL_CB_CUSTOM, handle_reply, &call);
	nl_socket_modify_cb(socket_handle, NL_CB_ACK, NL_CB_CUSTOM, handle_end, &call);
	nl_socket_modify_cb(socket_handle, NL_CB_FINISH, NL_CB_CUSTOM, handle_end, &call);
	nl_socket_modify_err_cb(socket_handle, NL_CB_CUSTOM, handle_error, &call);
	while (err >= 0 && !call.finished)
		err = nl_recvmsgs_default(socket_handle);
	return err < 0 ? error_set(-EIO, "netlink failed: %s", nl_geterror(err)) : call.err;
}

static void read_outcome(struct nlattr **attrs, const struct nlmsghdr *reply, void *data)
{
	struct outcome *outcome = data;

	outcome->state = attr_get_number(attrs[MACBENCH_A_RESULT_STATE]);
	outcome->status = attr_get_number(attrs[MACBENCH_A_RESULT_STATUS]);
	if (attrs[MACBENCH_A_RESULT_MESSAGE])
		error_record("%s", nla_get_string(attrs[MACBENCH_A_RESULT_MESSAGE]));
	else if (outcome->state == MACBENCH_STATE_DONE && outcome->call.read)
		outcome->call.read(attrs, reply, outcome->call.data);
}

static int get_outcome(struct outcome *outcome)
{
	return link_call(link_create_message(MACBENCH_CMD_RESULT_GET), read_outcome, outcome);
}

/* Returns false after the timeout. */
static bool wait_for_notification(int timeout_ms)
{
	struct pollfd readable = { .fd = nl_socket_get_fd(socket_handle), .events = POLLIN };

	return poll(&readable, 1, timeout_ms);
}

/* Waiting lets the caller restore the machine, or unload the driver, once no worker uses it. */
void link_stop_job(void)
{
	uint64_t deadline_ns = get_monotonic_ns() + STOP_TIMEOUT_NS;
	struct outcome outcome = {};

	if (link_call(link_create_message(MACBENCH_CMD_JOB_STOP), nullptr, nullptr))
		return;
	while (!get_outcome(&outcome) && outcome.state != MACBENCH_STATE_DONE &&
	       get_monotonic_ns() < deadline_ns)
		wait_for_notification(STOP_POLL_MS);
}

static int wait_for_state(enum macbench_state state, void (*show_progress)(void), link_reader *read,
			  void *data)
{
	struct outcome outcome = { { read, data } };

	/* Query first, since the notification may have arrived with an earlier reply. */
	for (;;) {
		int err = get_outcome(&outcome);

		if (err || outcome.state == state || outcome.state == MACBENCH_STATE_DONE)
			return err ? err : (int)outcome.status;
		if (is_interrupted()) {
			link_stop_job();
			return error_set(-EINTR, "interrupted");
		}
		if (!wait_for_notification(POLL_MS) && show_progress)
			show_progress();
	}
}

/* At normal priority, macctl would handle Ctrl-C only after a call of each worker on its CPU. */
int link_wait(enum macbench_state state, void (*show_progress)(void), link_reader *read, void *data)
{
	bool raised = sched_getscheduler(0) == SCHED_OTHER &&
		      !sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 });
	int err = wait_for_state(state, show_progress, read, data);

	if (raised)
		sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 });
	return err;
}

static void read_kernel_info(struct nlattr **attrs, const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *debug_options = attrs[MACBENCH_A_INFO_DEBUG_OPTIONS];
	struct kernel_info *info = data;

	attr_copy_name(info->preemption, attrs[MACBENCH_A_INFO_PREEMPTION]);
	snprintf(info->debug_options, sizeof(info->debug_options), "%s",
		 debug_options ? nla_get_string(debug_options) : "");
	info->hz = attr_get_number(attrs[MACBENCH_A_INFO_HZ]);
	info->tsc_khz = attr_get_number(attrs[MACBENCH_A_INFO_TSC_KHZ]);
	info->uml_simd = attrs[MACBENCH_A_INFO_UML_SIMD];
}

static int connect_to_family(void)
{
	static const int on = 1;
	int err = socket_handle ? genl_connect(socket_handle) : -NLE_NOMEM;

	if (err)
		return error_set(-EIO, "cannot open a netlink socket: %s", nl_geterror(err));
	family = genl_ctrl_resolve(socket_handle, MACBENCH_FAMILY_NAME);
	if (family < 0)
		return error_set(
			-ENOENT,
			"the macbench module is not loaded. Load it with 'modprobe macbench', or from a build "
			"with 'insmod macbench.ko'; or measure in a guest with 'tools/macvm -- macctl ...'");
	setsockopt(nl_socket_get_fd(socket_handle), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(socket_handle), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(socket_handle), SOL_SOCKET, SO_SNDBUFFORCE,
		   &(int){ RUN_MESSAGE_BYTES }, sizeof(int));
	nl_socket_set_msg_buf_size(socket_handle, MESSAGE_BYTES);
	/* Notifications arrive between replies, and link_create_message() sets NLM_F_ACK itself. */
	nl_socket_disable_seq_check(socket_handle);
	nl_socket_disable_auto_ack(socket_handle);
	return 0;
}

int link_open(void)
{
	int err;

	if (socket_handle)
		return 0;
	socket_handle = nl_socket_alloc();
	err = connect_to_family();
	if (!err)
		err = link_call(link_create_message(MACBENCH_CMD_INFO_GET), read_kernel_info,
				&kernel_info);
	if (err)
		link_close();
	return err;
}

void link_close(void)
{
	nl_socket_free(socket_handle);
	socket_handle = nullptr;
}

const struct kernel_info *link_get_kernel_info(void)
{
	return &kernel_info;
}
