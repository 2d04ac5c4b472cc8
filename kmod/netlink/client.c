// SPDX-License-Identifier: GPL-2.0-only
#include "netlink/client.h"

#include <linux/slab.h>
#include <net/sock.h>

#include "core/params.h"

#define MAX_CLIENTS 64

struct mb_client {
	struct list_head node;
	struct net *net; /* the socket holds a reference */
	u32 portid;
	struct mb_job *job;
};

static mb_client_notify_fn *send_notification;

static DEFINE_MUTEX(client_lock); /* protects the rest */
static LIST_HEAD(clients);
static unsigned int client_count;
static struct mb_client *exclusive_owner;
static struct mb_job *orphaned_job; /* of an exclusive owner that closed, until it is done */

static struct mb_client *find_client(const struct net *net, u32 portid)
{
	struct mb_client *client;

	list_for_each_entry(client, &clients, node) {
		if (client->portid == portid && net_eq(client->net, net))
			return client;
	}
	return NULL;
}

static struct mb_client *find_sender(const struct sk_buff *request)
{
	return find_client(sock_net(request->sk), NETLINK_CB(request).portid);
}

static struct mb_client *add_sender(const struct sk_buff *request)
{
	struct mb_client *client = kzalloc(sizeof(*client), GFP_KERNEL);

	if (client) {
		client->net = sock_net(request->sk);
		client->portid = NETLINK_CB(request).portid;
		list_add(&client->node, &clients);
		client_count++;
	}
	return client;
}

static bool is_active(struct mb_job *job)
{
	return job && mb_job_get_state(job) != MACBENCH_STATE_DONE;
}

static void handle_state_change(struct mb_job *job, enum macbench_state state)
{
	struct mb_client *client;

	mutex_lock(&client_lock);
	list_for_each_entry(client, &clients, node) {
		if (client->job == job)
			send_notification(client->net, client->portid, state);
	}
	if (job == orphaned_job && state == MACBENCH_STATE_DONE) {
		orphaned_job = NULL;
		mb_job_put(job);
	}
	mutex_unlock(&client_lock);
}

static int start_job_locked(const struct sk_buff *request, struct mb_job *job, bool exclusive,
			    struct netlink_ext_ack *extack)
{
	struct mb_client *client = find_sender(request);
	int err;

	if (client && is_active(client->job))
		return mb_reject(extack, -EALREADY, "this socket's last job has not ended");
	if (exclusive && exclusive_owner && exclusive_owner != client)
		return mb_reject(extack, -EBUSY, "another program is measuring on this machine");
	if (!client && client_count == MAX_CLIENTS)
		return mb_reject(extack, -EUSERS,
				 "the limit is " __stringify(MAX_CLIENTS) " sockets with a job");
	client = client ?: add_sender(request);
	if (!client)
		return -ENOMEM;
	err = mb_job_start(job, exclusive ? orphaned_job : NULL, handle_state_change);
	if (err)
		return err;
	mb_job_put(client->job);
	client->job = job;
	if (exclusive)
		exclusive_owner = client;
	return 0;
}

int mb_client_start_job(const struct sk_buff *request, struct mb_job *job, bool exclusive,
			struct netlink_ext_ack *extack)
{
	int err;

	mutex_lock(&client_lock);
	err = start_job_locked(request, job, exclusive, extack);
	mutex_unlock(&client_lock);
	if (err)
		mb_job_put(job);
	return err;
}

struct mb_job *mb_client_get_job(const struct sk_buff *request, struct netlink_ext_ack *extack)
{
	struct mb_client *client;
	struct mb_job *job;

	mutex_lock(&client_lock);
	client = find_sender(request);
	job = client ? client->job : NULL;
	if (job)
		kref_get(&job->refs);
	else
		NL_SET_ERR_MSG(extack, "this socket has started no job");
	mutex_unlock(&client_lock);
	return job;
}

/* Requests a stop and does not wait for it, since the caller holds a global notifier chain. */
static void remove_client(struct mb_client *client)
{
	struct mb_job *job = client->job;

	if (job)
		mb_job_stop(job);
	if (client == exclusive_owner) {
		exclusive_owner = NULL;
		if (is_active(job))
			swap(job, orphaned_job);
	}
	mb_job_put(job);
	list_del(&client->node);
	client_count--;
	kfree(client);
}

static int handle_socket_event(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *socket = data;
	struct mb_client *client;

	if (event != NETLINK_URELEASE || socket->protocol != NETLINK_GENERIC)
		return NOTIFY_DONE;
	mutex_lock(&client_lock);
	client = find_client(socket->net, socket->portid);
	if (client)
		remove_client(client);
	mutex_unlock(&client_lock);
	return NOTIFY_DONE;
}

static struct notifier_block socket_notifier = { .notifier_call = handle_socket_event };

void mb_client_init(mb_client_notify_fn *notify)
{
	send_notification = notify;
	netlink_register_notifier(&socket_notifier);
}

void mb_client_exit(void)
{
	struct mb_client *client, *next;

	netlink_unregister_notifier(&socket_notifier);
	mutex_lock(&client_lock);
	list_for_each_entry_safe(client, next, &clients, node)
		remove_client(client);
	mutex_unlock(&client_lock);
}
