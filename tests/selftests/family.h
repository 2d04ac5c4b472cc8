/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A client of the module that shares no code with macctl, and that inspects every reply. */
#ifndef SELFTESTS_FAMILY_H
#define SELFTESTS_FAMILY_H

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "macbench.h"

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define PICK_RANDOM(array) ((array)[random() % ARRAY_SIZE(array)])
#define REQUIRE(condition, ...) ((condition) ? (void)0 : errx(1, __VA_ARGS__))

#define MESSAGE_BYTES (64 << 10)
#define NS_PER_MS 1000000ULL
#define NS_PER_HOUR (3600000 * NS_PER_MS)
#define TIMEOUT_S 120

static int family;

/* The response to the last request. */
static struct {
	int err;
	const struct nlattr *text, *policy; /* of an error */
	unsigned int replies;
	bool notified;
	struct nlattr *attrs[MACBENCH_A_RESULT_MAX + 1]; /* of the last reply */
} response;

static const struct workload {
	const char *algorithm;
	enum macbench_op operation;
	uint32_t key_bytes, header_bytes, iv_bytes;
	enum macbench_api api;
	const char *module; /* that the run keeps in use */
} workloads[] = {
	{ "gcm(aes)", MACBENCH_OP_DECRYPT, 16, 16, 12, MACBENCH_API_ANY, nullptr },
	{ "hmac-sha256-testdev", MACBENCH_OP_TAG, 32, 0, 0, MACBENCH_API_ANY, "macbench_testdev" },
	{ "cmac(twofish-generic)", MACBENCH_OP_KEY, 32, 0, 0, MACBENCH_API_SHASH, nullptr },
	{ "cmac(aes)", MACBENCH_OP_VERIFY, 16, 0, 0, MACBENCH_API_AHASH, nullptr },
	{ "cbc(aes)", MACBENCH_OP_ENCRYPT, 16, 0, 16, MACBENCH_API_SKCIPHER, nullptr },
	{ "eax(rc6)", MACBENCH_OP_FORGED, 16, 8, 16, MACBENCH_API_AEAD, "macbench_algs" },
	{ "cryptd(cmac(twofish-generic))", MACBENCH_OP_VERIFY, 32, 0, 0, MACBENCH_API_AHASH,
	  nullptr },
	{ "lib:siphash", MACBENCH_OP_VERIFY, 16, 0, 0, MACBENCH_API_LIB, "macbench_lib" },
};

static inline bool is_drawn_one_in(long chances)
{
	return random() % chances == 0;
}

static inline void find_family(void)
{
	struct nl_sock *control = nl_socket_alloc();

	REQUIRE(control && !genl_connect(control), "no generic netlink");
	family = genl_ctrl_resolve(control, MACBENCH_FAMILY_NAME);
	REQUIRE(family > 0, "the module is not loaded");
	nl_socket_free(control);
}

static inline int open_socket(void)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC), on = 1;

	REQUIRE(fd >= 0, "socket: %m");
	setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	return fd;
}

static inline struct nl_msg *create_request(int command, int flags)
{
	struct nl_msg *message = nlmsg_alloc_size(MESSAGE_BYTES);

	genlmsg_put(message, 0, 0, family, 0, NLM_F_REQUEST | NLM_F_ACK | flags, command,
		    MACBENCH_FAMILY_VERSION);
	return message;
}

/* Of an attribute that is given twice the last counts, so callers can override these. */
static inline struct nl_msg *create_run_request(const struct workload *workload,
						uint64_t duration_ns)
{
	struct nl_msg *message = create_request(MACBENCH_CMD_RUN_START, 0);

	nla_put_string(message, MACBENCH_A_JOB_ALGORITHM, workload->algorithm);
	nla_put_u32(message, MACBENCH_A_JOB_API, workload->api);
	nla_put_u32(message, MACBENCH_A_JOB_OPERATION, workload->operation);
	nla_put_u32(message, MACBENCH_A_JOB_KEY_SIZE, workload->key_bytes);
	nla_put_u32(message, MACBENCH_A_JOB_HEADER_SIZE, workload->header_bytes);
	nla_put_u32(message, MACBENCH_A_JOB_SIZE, 64);
	nla_put_u64(message, MACBENCH_A_JOB_DURATION_NS, duration_ns);
	return message;
}

static inline struct nl_msg *create_query_request(const struct workload *workload)
{
	static const char bytes[64] = "any key, IV or input";
	struct nl_msg *message = create_request(MACBENCH_CMD_QUERY_START, 0);

	nla_put_string(message, MACBENCH_A_JOB_ALGORITHM, workload->algorithm);
	nla_put_u32(message, MACBENCH_A_JOB_API, workload->api);
	nla_put_u32(message, MACBENCH_A_JOB_OPERATION,
		    workload->iv_bytes ? MACBENCH_OP_ENCRYPT : MACBENCH_OP_TAG);
	nla_put(message, MACBENCH_A_JOB_KEY, workload->key_bytes, bytes);
	nla_put(message, MACBENCH_A_JOB_IV, workload->iv_bytes, bytes);
	nla_put(message, MACBENCH_A_JOB_INPUT, sizeof(bytes), bytes);
	nla_put_u32(message, MACBENCH_A_JOB_HEADER_SIZE, workload->header_bytes);
	return message;
}

static inline bool is_text(const struct nlattr *attr)
{
	const char *text = nla_data(attr);
	int length = 0;

	while (length < nla_len(attr) && isprint((unsigned char)text[length]))
		length++;
	return length == nla_len(attr) - 1 && !text[length];
}

/* No count or time comes near this, but a kernel address does, and so does a negative number. */
static inline bool is_number(const struct nlattr *attr)
{
	return nla_len(attr) == 8 ? nla_get_u64(attr) < 1ULL << 60 :
				    nla_len(attr) == 4 || nla_len(attr) == 0;
}

/* Every byte of a reply must be text, a plausible number, a query's output or zero padding. */
static inline void validate_attributes(struct nlattr *first, int bytes, int output_type)
{
	struct nlattr *attr;
	int remaining;

	nla_for_each_attr(attr, first, bytes, remaining) {
		for (int i = attr->nla_len; i < NLA_ALIGN(attr->nla_len); i++)
			REQUIRE(!((char *)attr)[i], "attribute %d has nonzero padding",
				nla_type(attr));
		if (attr->nla_type & NLA_F_NESTED)
			validate_attributes(nla_data(attr), nla_len(attr), -1);
		else
			REQUIRE(nla_type(attr) == output_type || is_text(attr) || is_number(attr),
				"attribute %d of a reply may hold kernel memory", nla_type(attr));
	}
	REQUIRE(!remaining, "a reply has %d stray bytes", remaining);
}

/* Returns whether @reply is the last for its request. */
static inline bool handle_reply(struct nlmsghdr *reply)
{
	static char last_reply[MESSAGE_BYTES] __attribute__((aligned(8)));
	const struct genlmsghdr *header = nlmsg_data(reply);

	if (reply->nlmsg_type == NLMSG_ERROR || reply->nlmsg_type == NLMSG_DONE) {
		int fixed = reply->nlmsg_type == NLMSG_DONE ? sizeof(int) : sizeof(struct nlmsgerr);

		response.err = *(int *)nlmsg_data(reply);
		response.text = nlmsg_find_attr(reply, fixed, NLMSGERR_ATTR_MSG);
		response.policy = nlmsg_find_attr(reply, fixed, NLMSGERR_ATTR_POLICY);
		REQUIRE(!response.text || is_text(response.text), "an error's message is not text");
		return true;
	}
	REQUIRE(!header->reserved, "a reply has a nonzero reserved field");
	validate_attributes(genlmsg_attrdata(header, 0), genlmsg_attrlen(header, 0),
			    MACBENCH_A_RESULT_OUTPUT);
	if (header->cmd == MACBENCH_CMD_STATE_NTF) {
		response.notified = true;
	} else {
		response.replies++;
		nlmsg_parse(memcpy(last_reply, reply, reply->nlmsg_len), GENL_HDRLEN,
			    response.attrs, MACBENCH_A_RESULT_MAX, nullptr);
	}
	return false;
}

/* Sends and frees @message, fills in the response, and returns its error. */
static inline int send_request(int fd, struct nl_msg *message)
{
	static char buffer[MESSAGE_BYTES] __attribute__((aligned(8)));
	ssize_t sent = send(fd, nlmsg_hdr(message), nlmsg_hdr(message)->nlmsg_len, 0);
	int remaining = 0;

	memset(&response, 0, sizeof(response));
	while (sent >= 0 && (remaining = recv(fd, buffer, sizeof(buffer), 0)) > 0) {
		for (struct nlmsghdr *reply = (void *)buffer; nlmsg_ok(reply, remaining);
		     reply = nlmsg_next(reply, &remaining)) {
			if (handle_reply(reply))
				goto received;
		}
	}
	response.err = -errno;
received:
	nlmsg_free(message);
	return response.err;
}

static inline const char *get_text(const struct nlattr *attr)
{
	return attr ? nla_data(attr) : "";
}

static inline void require_accepted(int fd, struct nl_msg *message)
{
	REQUIRE(!send_request(fd, message), "request rejected: %s: %s", strerror(-response.err),
		get_text(response.text));
}

/* Leaves the job's result, if it has one, in the response. */
static inline enum macbench_state get_state(int fd)
{
	require_accepted(fd, create_request(MACBENCH_CMD_RESULT_GET, 0));
	return nla_get_u32(response.attrs[MACBENCH_A_RESULT_STATE]);
}

/* Waits until the job is ready or done. */
static inline enum macbench_state wait_until_not_busy(int fd)
{
	time_t deadline = time(nullptr) + TIMEOUT_S;
	enum macbench_state state;

	while ((state = get_state(fd)) == MACBENCH_STATE_BUSY) {
		REQUIRE(time(nullptr) < deadline, "the job is still busy after %d s", TIMEOUT_S);
		poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 100);
	}
	return state;
}

static inline enum macbench_status wait_for_status(int fd)
{
	while (wait_until_not_busy(fd) != MACBENCH_STATE_DONE)
		usleep(1000);
	return nla_get_u32(response.attrs[MACBENCH_A_RESULT_STATUS]);
}

static inline void require_status(int fd, enum macbench_status expected)
{
	enum macbench_status status = wait_for_status(fd);

	REQUIRE(status == expected, "status %d, expected %d: %s", status, expected,
		get_text(response.attrs[MACBENCH_A_RESULT_MESSAGE]));
	REQUIRE(!status || !response.attrs[MACBENCH_A_RESULT_COUNTERS],
		"a failed run has counters");
}

/* Takes COUNT and SEED from the command line, and returns the first. */
static inline long parse_count_and_seed(int argc, char **argv)
{
	REQUIRE(argc == 3, "usage: %s COUNT SEED", argv[0]);
	srandom(strtoul(argv[2], nullptr, 10));
	return strtol(argv[1], nullptr, 10);
}

#endif
