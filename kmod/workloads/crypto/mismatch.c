// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/crypto/mismatch.h"

/* Each entry is LENGTH@OFFSET, where the offset is within its page. */
static void describe_scatterlist(struct mb_job *job, const char *name, struct scatterlist *entry)
{
	char separator = ' ';

	mb_job_add_details(job, ", %s", name);
	for (; entry; entry = sg_next(entry), separator = '+')
		mb_job_add_details(job, "%c%u@%u", separator, entry->length, entry->offset);
}

void mb_describe_call(struct mb_job *job, const struct mb_call *call, u32 message_bytes)
{
	const struct mb_crypto_params *params = call->params;
	bool is_hash = mb_api_is_hash(params->api);

	mb_job_add_details(job, "; %s, length %u",
			   is_hash ? "tag" : call->decrypt ? "decrypt" : "encrypt",
			   message_bytes - params->header_bytes);
	if (params->header_bytes)
		mb_job_add_details(job, " after a header of %u", params->header_bytes);
	if (params->keyed)
		mb_job_add_details(job, ", key length %u", params->key_bytes);
	if (mb_api_is_aead(params->api))
		mb_job_add_details(job, ", tag length %u", call->transform->tag_bytes);
	if (params->update_bytes)
		mb_job_add_details(job, ", update size %u", params->update_bytes);

	if (params->api == MACBENCH_API_SHASH || mb_api_is_lib(params->api)) {
		/* Only a run uses these interfaces, which take no scatterlist. */
		mb_job_add_details(job, ", source %u@%lu", message_bytes,
				   offset_in_page(call->wrong_message->data));
	} else if (is_hash || call->source == call->destination) {
		describe_scatterlist(job, is_hash ? "source" : "in place", call->source);
	} else {
		describe_scatterlist(job, "source", call->source);
		describe_scatterlist(job, "destination", call->destination);
	}
}

void mb_describe_wrong_verdict(struct mb_job *job, bool is_forged)
{
	mb_job_add_details(job, ": the driver %s tag",
			   is_forged ? "accepted a forged" : "rejected a valid");
}

void mb_describe_wrong_output(struct mb_job *job, const struct mb_call *call,
			      const struct mb_transform *reference,
			      const struct mb_crypto_params *reference_params)
{
	const struct mb_message *message = call->wrong_message;
	bool is_forged = call->params->operation == MACBENCH_OP_FORGED;
	struct mb_call *expected =
		mb_call_create(reference, reference_params, message->bytes, call->decrypt, false);

	if (is_forged || call->wrong_result == -EBADMSG)
		mb_describe_wrong_verdict(job, is_forged);
	else if (expected && !mb_call_run(expected, message, job))
		mb_job_add_difference(job, expected->output, call->output, expected->output_bytes);
	mb_call_free(expected);
	mb_describe_call(job, call, message->bytes);
}
