// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/net/socket_pair.h"

#include <linux/file.h>
#include <linux/random.h>
#include <linux/shmem_fs.h>
#include <linux/slab.h>
#include <linux/splice.h>
#include <net/sock.h>

/* Two sockets and their transforms. */
#define SOCKETS_BYTES SZ_16K
/* One for each endpoint, and the file for sendfile. */
#define BUFFER_COUNT 3

#define TIMEOUT_CHECK_PERIOD msecs_to_jiffies(MACBENCH_PACKET_TIMEOUT_MS / 4)
#define COMPARE_PERIOD 1024

static u32 get_buffer_bytes(const struct mb_params *params)
{
	return PAGE_SIZE << get_order(params->largest_bytes + MACBENCH_MAX_TAG_SIZE);
}

u64 mb_socket_pair_get_session_bytes(const struct mb_params *params)
{
	u64 max_truesize = 2 * params->largest_bytes + SZ_2K;

	return SOCKETS_BYTES + BUFFER_COUNT * get_buffer_bytes(params) + params->depth * max_truesize +
	       params->size_count * sizeof(struct mb_message);
}

int mb_socket_pair_parse(struct mb_workload *workload, struct genl_info *info)
{
	u32 max_count = 2 * workload->params->sessions;
	struct mb_socket_params *net = kvzalloc(struct_size(net, sockets, max_count), GFP_KERNEL);
	const struct nlattr *attr;
	int remaining, err;

	if (!net)
		return -ENOMEM;
	workload->data = net;
	net->rekey_packets = mb_attr_get_u32(info->attrs[MACBENCH_A_JOB_REKEY_PACKETS], 0);
	net->salted = info->attrs[MACBENCH_A_JOB_SALTED];
	net->sendfile = info->attrs[MACBENCH_A_JOB_SENDFILE];
	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, remaining) {
		if (nla_type(attr) != MACBENCH_A_JOB_SOCKET)
			continue;
		if (net->socket_count == max_count)
			return mb_reject(info->extack, -EINVAL, "socket: over 2 for each session");
		net->sockets[net->socket_count] = sockfd_lookup(nla_get_u32(attr), &err);
		if (!net->sockets[net->socket_count])
			return mb_reject(info->extack, err, "socket: not a socket descriptor");
		net->socket_count++;
	}
	return 0;
}

void mb_socket_pair_release(struct mb_workload *workload)
{
	struct mb_socket_params *net = workload->data;

	while (net && net->socket_count)
		sockfd_put(net->sockets[--net->socket_count]);
	kvfree(net);
}

static bool is_valid_socket(const struct sock *sk, int protocol)
{
	return (sk->sk_family == AF_INET || sk->sk_family == AF_INET6) && sk->sk_type != SOCK_RAW &&
	       sk->sk_protocol == protocol && !net_eq(sock_net(sk), &init_net);
}

int mb_socket_pair_prepare(struct mb_workload *workload, const struct mb_operation *operation,
			   int protocol)
{
	const struct mb_params *params = workload->params;
	const struct mb_socket_params *net = workload->data;
	u32 i;

	if (params->softirq || params->no_simd)
		return mb_job_fail(workload->job, MACBENCH_STATUS_BAD_PARAMETER,
				   "socket workloads support neither softirq nor no-simd");
	if (net->socket_count != 2 * params->sessions)
		return mb_job_fail(workload->job, MACBENCH_STATUS_BAD_PARAMETER,
				   "%u sessions need %u sockets, not %u", params->sessions,
				   2 * params->sessions, net->socket_count);
	for (i = 0; i < net->socket_count; i++) {
		if (!is_valid_socket(net->sockets[i]->sk, protocol))
			return mb_job_fail(workload->job, MACBENCH_STATUS_BAD_PARAMETER,
					   "socket %u must use IP protocol %d, outside the initial network namespace",
					   i, protocol);
		if (net->sendfile &&
		    (protocol != IPPROTO_TCP || !(net->sockets[i]->file->f_flags & O_NONBLOCK)))
			return mb_job_fail(workload->job, MACBENCH_STATUS_BAD_PARAMETER,
					   "sendfile: socket %u must use TCP and O_NONBLOCK", i);
	}
	for (i = 0; i < params->size_count; i++) {
		if (params->sizes[i] < MACBENCH_MIN_PACKET_SIZE ||
		    params->sizes[i] > MACBENCH_MAX_PACKET_SIZE)
			return mb_job_fail(workload->job, MACBENCH_STATUS_BAD_PARAMETER,
					   "size %u is outside %d to %d bytes", params->sizes[i],
					   MACBENCH_MIN_PACKET_SIZE, MACBENCH_MAX_PACKET_SIZE);
	}
	workload->operation = operation;
	return 0;
}

static int open_endpoint(struct mb_endpoint *endpoint, struct socket *socket, u32 bytes)
{
	struct page *page = alloc_pages(GFP_KERNEL | __GFP_COMP | __GFP_NOWARN, get_order(bytes));

	if (!page)
		return -ENOMEM;
	endpoint->socket = socket;
	endpoint->buffer = (struct bio_vec){ .bv_page = page, .bv_len = bytes };
	endpoint->data = page_address(page);
	get_random_bytes(endpoint->data, bytes);
	return 0;
}

static int open_file(struct mb_socket_pair *pair, u32 bytes)
{
	struct file *file = shmem_file_setup(KBUILD_MODNAME, bytes, MB_NO_VMA_FLAGS);
	loff_t position = 0;

	if (IS_ERR(file))
		return PTR_ERR(file);
	pair->file = file;
	return kernel_write(file, pair->sender.data, bytes, &position) == bytes ? 0 : -ENOMEM;
}

static int on_data_ready(struct wait_queue_entry *entry, unsigned int mode, int flags, void *key)
{
	mb_context_request_poll(container_of(entry, struct mb_socket_pair, wait_entry)->context);
	return 0;
}

static void on_timeout_timer(struct timer_list *timer)
{
	mb_context_request_poll(container_of(timer, struct mb_socket_pair, timeout_timer)->context);
}

/* Compares one payload in COMPARE_PERIOD with the one that was sent. */
static int compare_payload(struct mb_socket_pair *pair, u32 bytes)
{
	const u32 *sent = (u32 *)pair->sender.data, *received = (u32 *)pair->receiver.data;
	/* A file's contents are constant, and have no sequence number. */
	u32 sequence = pair->file ? pair->sequence : *received;

	if (likely(sequence % COMPARE_PERIOD != 1))
		return 0;
	/* The sender's sequence number may have advanced. */
	return memcmp(sent + 1, received + 1, bytes - sizeof(u32)) ? MB_WRONG_OUTPUT : 0;
}

int mb_socket_pair_open(struct mb_context *context, size_t data_bytes)
{
	const struct mb_params *params = context->workload->params;
	struct mb_socket_params *net = context->workload->data;
	struct socket **sockets = &net->sockets[2 * context->index];
	struct mb_socket_pair *pair = kzalloc(data_bytes, GFP_KERNEL);
	int err;
	u32 i;

	if (!pair)
		return -ENOMEM;
	context->data = pair;
	pair->context = context;
	/* A workload that has found a driver has protected traffic. */
	if (*context->workload->driver)
		pair->verify = compare_payload;
	INIT_LIST_HEAD(&pair->in_flight);
	timer_setup(&pair->timeout_timer, on_timeout_timer, 0);

	pair->messages = kvcalloc(params->size_count, sizeof(*pair->messages), GFP_KERNEL);
	pair->packets = kvcalloc(params->depth, sizeof(*pair->packets), GFP_KERNEL);
	if (!pair->messages || !pair->packets)
		return -ENOMEM;
	for (i = 0; i < params->size_count; i++) {
		pair->messages[i].next = &pair->messages[(i + 1) % params->size_count];
		pair->messages[i].bytes = params->sizes[i];
	}
	context->cursor = &pair->messages[context->index % params->size_count];
	for (i = 0; i < params->depth; i++)
		mb_context_add_request(context, &pair->packets[i].request);

	err = open_endpoint(&pair->sender, sockets[0], get_buffer_bytes(params));
	err = err ?: open_endpoint(&pair->receiver, sockets[1], get_buffer_bytes(params));
	return err || !net->sendfile ? err : open_file(pair, params->largest_bytes);
}

void mb_socket_pair_close(struct mb_context *context)
{
	struct mb_socket_pair *pair = context->data;

	if (!pair)
		return;
	timer_delete_sync(&pair->timeout_timer);
	if (pair->wait_entry.func)
		remove_wait_queue(&pair->receiver.socket->wq.wait, &pair->wait_entry);
	if (pair->sender.data)
		put_page(pair->sender.buffer.bv_page);
	if (pair->receiver.data)
		put_page(pair->receiver.buffer.bv_page);
	if (pair->file)
		fput(pair->file);
	kvfree(pair->packets);
	kvfree(pair->messages);
	kfree_sensitive(pair);
}

void mb_socket_pair_arm(struct mb_request *request, const struct mb_message *message)
{
	struct mb_socket_pair *pair = mb_get_socket_pair(request);

	*(u32 *)pair->sender.data = ++pair->sequence;
	mb_context_count(request->context, SENT, 1);
	mb_direction_begin_packet(&pair->direction_timer, request->context, message->bytes);
}

int mb_socket_pair_check(struct mb_request *request, const struct mb_message *message, int result)
{
	return result;
}

static int send_buffer(struct mb_endpoint *sender, u32 offset, u32 end)
{
	struct msghdr header = { .msg_flags = MSG_DONTWAIT | MSG_NOSIGNAL };

	iov_iter_bvec(&header.msg_iter, WRITE, &sender->buffer, 1, end);
	if (unlikely(offset))
		iov_iter_advance(&header.msg_iter, offset);
	return sock_sendmsg(sender->socket, &header);
}

/* The function that the system call sendfile() uses for a socket. */
static int send_file(struct mb_socket_pair *pair, loff_t offset, u32 end)
{
	loff_t socket_position = 0;

	return do_splice_direct(pair->file, &offset, pair->sender.socket->file, &socket_position,
				end - offset, 0);
}

int mb_socket_pair_send(struct mb_socket_pair *pair, u32 offset, u32 end)
{
	int result;

	mb_direction_start(&pair->direction_timer, pair->context);
	result = pair->file ? send_file(pair, offset, end) : send_buffer(&pair->sender, offset, end);
	mb_direction_add_call(&pair->direction_timer, pair->context, MB_TX);
	return result;
}

int mb_socket_pair_receive(struct mb_socket_pair *pair, u32 offset, u32 end)
{
	struct msghdr header = {};
	int result;

	iov_iter_bvec(&header.msg_iter, READ, &pair->receiver.buffer, 1, end);
	if (unlikely(offset))
		iov_iter_advance(&header.msg_iter, offset);
	result = sock_recvmsg(pair->receiver.socket, &header, MSG_DONTWAIT);
	mb_direction_add_call(&pair->direction_timer, pair->context, MB_RX);
	return result;
}

int mb_socket_pair_get_result(struct mb_socket_pair *pair, int result, u32 bytes)
{
	if (likely(result == bytes))
		return pair->verify ? pair->verify(pair, bytes) : 0;
	/* The engine would wait for a completion after -EINPROGRESS or -EBUSY. */
	return result >= 0 || result == -EINPROGRESS || result == -EBUSY ? -EIO : result;
}

static void start_timeout_timer(struct mb_socket_pair *pair)
{
	if (!list_empty(&pair->in_flight) && !timer_pending(&pair->timeout_timer))
		mod_timer(&pair->timeout_timer, jiffies + TIMEOUT_CHECK_PERIOD);
}

int mb_packet_defer(struct mb_request *request, u32 bytes, unsigned int timeout_ms)
{
	struct mb_packet *packet = container_of(request, struct mb_packet, request);
	struct mb_socket_pair *pair = mb_get_socket_pair(request);

	packet->sequence = pair->sequence;
	packet->bytes = bytes;
	packet->deadline = jiffies + msecs_to_jiffies(timeout_ms);
	list_add_tail(&packet->node, &pair->in_flight);
	start_timeout_timer(pair);

	/* Added on first use, so that synchronous traffic is not charged for wake-ups. */
	if (!pair->wait_entry.func) {
		init_waitqueue_func_entry(&pair->wait_entry, on_data_ready);
		add_wait_queue(&pair->receiver.socket->wq.wait, &pair->wait_entry);
		/* Pairs with skwq_has_sleeper(): poll() finds the data that caused no wake-up. */
		smp_mb();
		mb_context_request_poll(pair->context);
	}
	return -EINPROGRESS;
}

void mb_packet_complete(struct mb_packet *packet, int result)
{
	list_del(&packet->node);
	mb_request_complete(&packet->request, result);
}

void mb_socket_pair_expire(struct mb_socket_pair *pair, int result)
{
	struct mb_packet *packet, *next;

	list_for_each_entry_safe(packet, next, &pair->in_flight, node) {
		if (time_before(jiffies, packet->deadline))
			break;
		pair->has_timed_out = true;
		mb_packet_complete(packet, result);
	}
	start_timeout_timer(pair);
}
