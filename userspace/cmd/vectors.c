// SPDX-License-Identifier: GPL-2.0-or-later
/* Records this kernel's outputs as vectors, against which "macctl check" tests another kernel. */
#include <errno.h>

#include "cmd/command.h"
#include "measure/target.h"
#include "result/result.h"

/* Every length up to this one is recorded: it exceeds the block of each algorithm. */
static constexpr size_t MAX_CONSECUTIVE_BYTES = 170;
static constexpr size_t MAX_MESSAGE_BYTES = 16385;

static void print_member(const char *name, const uint8_t *data, size_t length)
{
	printf(",\"%s\":\"", name);
	for (size_t i = 0; i < length; i++)
		printf("%02x", data[i]);
	putchar('"');
}

/* Prints nothing if the algorithm rejects @message_bytes. Fails only if the link does. */
static int print_vector(const struct target *target, const char *name, size_t message_bytes)
{
	/* Valid both as the flags of a CCM IV and as the start of a VMAC nonce. */
	static constexpr uint8_t FIRST_BYTE = 3;
	uint8_t key[MACBENCH_MAX_KEY_SIZE] = {}, iv[MACBENCH_MAX_IV_SIZE] = { FIRST_BYTE };
	size_t header_bytes = target->header_bytes, input_bytes = header_bytes + message_bytes;
	bool is_hash = api_is_hash(target->driver.api);
	struct crypto_params crypto_params = {
		.algorithm = target->driver.name,
		.api = target->driver.api,
		.operation = is_hash ? MACBENCH_OP_TAG : MACBENCH_OP_ENCRYPT,
		.header_bytes = header_bytes,
		.tag_bytes = target->tag_bytes,
		.key = { target->keyed ? key : nullptr, target->whole_key_bytes },
	};
	unsigned short seed[3] = { message_bytes };
	autofree uint8_t *input = xcalloc(input_bytes + 1, 1);
	struct bytes output = {};
	size_t ciphertext_bytes = is_hash ? 0 : message_bytes;
	int err;

	for (size_t i = 0; i < target->whole_key_bytes; i++)
		key[i] = i < target->key_header_bytes ? target->key_header[i] : nrand48(seed);
	for (size_t i = 0; i < input_bytes; i++)
		input[i] = header_bytes && !i ? FIRST_BYTE : nrand48(seed);
	err = query_compute(&crypto_params, (struct bytes){ iv, target->driver.iv_bytes },
			    (struct bytes){ input, input_bytes }, &output);
	if (!err && output.length && output.length >= ciphertext_bytes) {
		printf("{\"alg\":\"%s\"", name);
		if (target->keyed)
			print_member("key", key, target->whole_key_bytes);
		print_member(is_hash ? "nonce" : "aad", input, header_bytes);
		print_member("msg", input + header_bytes, message_bytes);
		if (!is_hash) {
			print_member("nonce", iv, target->driver.iv_bytes);
			print_member("ct", output.data, ciphertext_bytes);
		}
		print_member("tag", output.data + ciphertext_bytes,
			     output.length - ciphertext_bytes);
		puts("}");
	}
	free(output.data);
	return err < 0 ? err : 0;
}

/* Whether @length is short, or within 1 of a power of two, where drivers change their code path. */
static bool is_common_length(size_t length)
{
	return length <= MAX_CONSECUTIVE_BYTES || __builtin_popcountl(length - 1) == 1 ||
	       __builtin_popcountl(length) == 1 || __builtin_popcountl(length + 1) == 1;
}

/* @printed has an entry for each vector so far, since rows share their algorithms and sizes. */
static int print_row_vectors(const struct result_row *row, struct target **targets,
			     struct string_index *printed)
{
	auto_cell cell = {};
	auto_string_map values = {};
	struct target *target = nullptr;
	int err;

	string_map_set(&values, "algorithm", row->requested);
	if (row->key_bytes)
		string_map_setf(&values, "key-size", "%u", row->key_bytes);
	err = cell_init(&cell, &values) ?: target_get(targets, &cell, row->requested, &target);
	if (err > 0)
		log_message("no vectors for %s: %s", row->requested, error_get_message());
	if (err || target->status || target->workload_name)
		return err < 0 ? err : 0;
	for (size_t length = 0; length <= MAX_MESSAGE_BYTES && !err; length++) {
		autofree char *identity = nullptr;
		size_t printed_count = printed->count;

		if (!is_common_length(length) && (double)length != row->size_bytes)
			continue;
		identity = xasprintf("%s %u %zu", row->requested, row->key_bytes, length);
		if (string_index_add(printed, identity) == printed_count)
			err = print_vector(target, row->requested, length);
	}
	return err;
}

static int run_vectors(const struct arguments *arguments)
{
	auto_string_index printed = {};
	struct target *targets = nullptr;
	auto_result result = {};
	int err;

	if (arguments->positional.count != 1) {
		error_record("expected one result file, but got %zu", arguments->positional.count);
		return error_report(EXIT_USAGE);
	}
	if (result_load(&result, arguments->positional.items[0]))
		return error_report(EXIT_USAGE);
	err = link_open();
	row_list_for_each(row, &result.rows) {
		if (!err && row->status == ROW_OK && row->requested)
			err = print_row_vectors(row, &targets, &printed);
	}
	targets_free(targets);
	link_close();
	return err ? error_report(EXIT_CANNOT_RUN) : EXIT_DONE;
}

const struct command vectors_command = {
	.name = "vectors",
	.operands = "RESULT.json",
	.summary = "Print this kernel's outputs for a result's algorithms, to check another kernel",
	.examples = "macctl vectors old.json > old.jsonl",
	.groups = (const struct option_group *[]){ nullptr },
	.run = run_vectors,
};
