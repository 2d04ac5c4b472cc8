// SPDX-License-Identifier: GPL-2.0-only
#include "netlink/netlink.h"

#include "core/compat.h"
#include "core/params.h"
#include "engine/run.h"
#include "netlink/client.h"
#include "netlink/info.h"
#include "netlink/policy.h"
#include "netlink/reply.h"
#include "workloads/crypto/query.h"
#include "workloads/crypto/stress.h"

/* Enough for every reply but a query's output. */
#define REPLY_BYTES 2048

static struct genl_family family;

static int send_reply(struct genl_info *info, struct mb_job *job)
{
	struct sk_buff *reply = genlmsg_new(REPLY_BYTES + mb_query_output_bytes(job), GFP_KERNEL);
	void *header;
	int err;

	if (!reply)
		return -ENOMEM;
	header = genlmsg_put_reply(reply, info, &family, 0, info->genlhdr->cmd);
	if (!header)
		err = -EMSGSIZE;
	else
		err = job ? mb_reply_put_job(reply, job) : mb_info_put(reply);
	if (err) {
		nlmsg_free(reply);
		return err;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static int get_info(struct sk_buff *request, struct genl_info *info)
{
	return send_reply(info, NULL);
}

static int start_query(struct sk_buff *request, struct genl_info *info)
{
	struct mb_job *job = mb_query_create(info);

	return IS_ERR(job) ? PTR_ERR(job) : mb_client_start_job(request, job, false, info->extack);
}

static int start_stress(struct sk_buff *request, struct genl_info *info)
{
	struct mb_job *job = mb_stress_create(info);

	return IS_ERR(job) ? PTR_ERR(job) : mb_client_start_job(request, job, true, info->extack);
}

static const struct mb_workload_ops *find_workload(const struct nlattr *name)
{
#define WORKLOAD_ROW(name) { #name, &MB_WORKLOAD_SYMBOL(name) }
	static const struct {
		const char *name;
		const struct mb_workload_ops *ops;
	} workloads[] = { MB_FOR_EACH_WORKLOAD(WORKLOAD_ROW) };
	int i;

	if (!name)
		return &mb_workload_crypto;
	for (i = 0; i < ARRAY_SIZE(workloads); i++) {
		if (!nla_strcmp(name, workloads[i].name))
			return workloads[i].ops;
	}
	return NULL;
}

static int start_run(struct sk_buff *request, struct genl_info *info)
{
	const struct mb_workload_ops *ops = find_workload(info->attrs[MACBENCH_A_JOB_WORKLOAD]);
	struct mb_job *job;

	if (!ops)
		return mb_reject(info->extack, -EINVAL, "workload is not in the module's table");
	job = mb_run_create(ops, info);
	if (IS_ERR(job))
		return PTR_ERR(job);
	if (!info->attrs[MACBENCH_A_JOB_DRY_RUN])
		return mb_client_start_job(request, job, true, info->extack);
	mb_job_put(job);
	return 0;
}

/* The commands that act on the socket's job. */
static int handle_job_command(struct sk_buff *request, struct genl_info *info)
{
	struct mb_job *job = mb_client_get_job(request, info->extack);
	int err = 0;

	if (!job)
		return -ESRCH;
	switch (info->genlhdr->cmd) {
	case MACBENCH_CMD_RUN_GO:
		err = mb_run_release(job, mb_attr_get_u64(info->attrs[MACBENCH_A_JOB_START_NS], 0),
				     info->extack);
		break;
	case MACBENCH_CMD_JOB_STOP:
		mb_job_stop(job);
		break;
	default:
		err = send_reply(info, job);
	}
	mb_job_put(job);
	return err;
}

/* Fills @reply with items from cb->args[0] on, and stores there the index of the next. */
static int dump_results(struct sk_buff *reply, struct netlink_callback *cb)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);
	struct mb_job *job = mb_client_get_job(cb->skb, cb->extack);
	int err;

	if (!job)
		return -ESRCH;
	do {
		void *header = genlmsg_put(reply, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
					   &family, NLM_F_MULTI, request->cmd);

		if (!header)
			err = -EMSGSIZE;
		else if (request->cmd == MACBENCH_CMD_SESSION_GET)
			err = mb_reply_put_session(reply, job, &cb->args[0], cb->extack);
		else if (request->cmd == MACBENCH_CMD_PROBE_GET)
			err = mb_reply_put_probe_sample(reply, job, &cb->args[0], cb->extack);
		else
			err = mb_reply_put_bucket(reply, job, mb_dump_attrs(cb), &cb->args[0],
						  cb->extack);
		if (err)
			genlmsg_cancel(reply, header);
		else
			genlmsg_end(reply, header);
	} while (!err);
	mb_job_put(job);
	return err == -ENOENT || (err == -EMSGSIZE && reply->len) ? reply->len : err;
}

#define COMMAND(name) .cmd = MACBENCH_CMD_##name, .flags = GENL_ADMIN_PERM
#define POLICY(name)                           \
	.policy = macbench_##name##_nl_policy, \
	.maxattr = ARRAY_SIZE(macbench_##name##_nl_policy) - 1

static const struct genl_ops commands[] = {
	{ COMMAND(INFO_GET), .doit = get_info },
	{ COMMAND(QUERY_START), .doit = start_query, POLICY(query_start) },
	{ COMMAND(RUN_START), .doit = start_run, POLICY(run_start) },
	{ COMMAND(RUN_GO), .doit = handle_job_command, POLICY(run_go) },
	{ COMMAND(JOB_STOP), .doit = handle_job_command },
	{ COMMAND(RESULT_GET), .doit = handle_job_command },
	{ COMMAND(SESSION_GET), .dumpit = dump_results },
	{ COMMAND(LATENCY_GET), .dumpit = dump_results, POLICY(latency_get) },
	{ COMMAND(PROBE_GET), .dumpit = dump_results },
	{ COMMAND(STRESS_START), .doit = start_stress, POLICY(stress_start) },
};

static struct genl_family family __ro_after_init = {
	.name = MACBENCH_FAMILY_NAME,
	.version = MACBENCH_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = commands,
	.n_ops = ARRAY_SIZE(commands),
};

/* Best effort: a client that waits for this also polls. */
static void send_state_notification(struct net *net, u32 portid, enum macbench_state state)
{
	struct sk_buff *message = genlmsg_new(nla_total_size(sizeof(u32)), GFP_KERNEL);
	void *header;

	if (!message)
		return;
	header = genlmsg_put(message, portid, 0, &family, 0, MACBENCH_CMD_STATE_NTF);
	if (!header || nla_put_u32(message, MACBENCH_A_RESULT_STATE, state)) {
		nlmsg_free(message);
		return;
	}
	genlmsg_end(message, header);
	genlmsg_unicast(net, message, portid);
}

int __init mb_netlink_init(void)
{
	int err;

	mb_client_init(send_state_notification);
	err = genl_register_family(&family);
	if (err)
		mb_client_exit();
	return err;
}

void mb_netlink_exit(void)
{
	genl_unregister_family(&family);
	mb_client_exit();
}
