// SPDX-License-Identifier: GPL-2.0-or-later
/* TLS records on kTLS connections, with random keys instead of a handshake. */
#include <errno.h>
#include <inttypes.h>
#include <linux/tls.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "measure/metrics.h"
#include "net/names.h"
#include "net/traffic.h"

constexpr uint32_t MAX_RECORD_BYTES = 16384;

/* The associated data of a record. TLS 1.3 also encrypts one byte, the record's type. */
constexpr uint32_t TLS_1_2_ASSOC_BYTES = 13;
constexpr uint32_t TLS_1_3_ASSOC_BYTES = 5;

#define CIPHER(algorithm, TYPE, type)                                 \
	{ algorithm, TLS_CIPHER_##TYPE##_KEY_SIZE, TLS_CIPHER_##TYPE, \
	  sizeof(struct tls12_crypto_info_##type) }

static const struct cipher {
	const char *algorithm;
	uint32_t key_bytes;
	uint16_t type;
	socklen_t info_bytes;
} ciphers[] = {
	CIPHER("gcm(aes)", AES_GCM_128, aes_gcm_128),
	CIPHER("gcm(aes)", AES_GCM_256, aes_gcm_256),
	CIPHER("ccm(aes)", AES_CCM_128, aes_ccm_128),
	CIPHER("rfc7539(chacha20,poly1305)", CHACHA20_POLY1305, chacha20_poly1305),
	CIPHER("gcm(sm4)", SM4_GCM, sm4_gcm),
	CIPHER("ccm(sm4)", SM4_CCM, sm4_ccm),
	CIPHER("gcm(aria)", ARIA_GCM_128, aria_gcm_128),
	CIPHER("gcm(aria)", ARIA_GCM_256, aria_gcm_256),
};

static const struct default_suite default_suites[] = {
	{ "gcm(aes)", "16,32" },
	{ "ccm(aes)", "16" },
	{ "rfc7539(chacha20,poly1305)", "32" },
	{ "gcm(sm4), ccm(sm4)", "16" },
	{ "gcm(aria)", "16,32" },
	{},
};

static const struct cipher *find_cipher(const struct target *target)
{
	for (size_t i = 0; i < ARRAY_SIZE(ciphers); i++) {
		if (streq(ciphers[i].algorithm, target->driver.algorithm) &&
		    ciphers[i].key_bytes == target->key_bytes)
			return &ciphers[i];
	}
	return nullptr;
}

static void set_version(struct cell *cell, enum net_tls_version version)
{
	cell->net.tls_version = version;
	string_map_set(&cell->row_conditions, "tls_version",
		       version == NET_TLS_1_2 ? "1.2" : "1.3");
	/* A TLS 1.2 record of these ciphers has no padding, and the kernel rejects the option. */
	if (version == NET_TLS_1_2)
		cell_set_option(cell, "no-pad", "no");
}

/* The newest version counts as 1.3 until the cipher is known. */
static int validate_cell(struct cell *cell)
{
	set_version(cell, cell->net.tls_version);
	return 0;
}

static void resolve_algorithm(struct cell *cell)
{
	resolve_aead_alias(cell, false);
}

static int attach_ulp(int fd)
{
	return setsockopt(fd, SOL_TCP, TCP_ULP, "tls", sizeof("tls"));
}

/* The kernel finds and loads the ULP before it checks that the socket is connected. */
static int check_kernel_support(void)
{
	int fd = topology_open_socket(ENDPOINT_SENDER, AF_INET, SOCK_STREAM);
	bool is_supported = fd >= 0 && (!attach_ulp(fd) || errno == ENOTCONN);

	if (fd >= 0)
		close(fd);
	return is_supported ? 0 : error_set(-ENOTSUP, "this kernel lacks CONFIG_TLS");
}

static int prepare_cell(struct cell *cell, const struct target *target)
{
	if (!find_cipher(target))
		return error_set(
			MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
			"kTLS accepts gcm(aes) and gcm(aria) with key-size 16 or 32; ccm(aes), "
			"gcm(sm4) and ccm(sm4) with 16; and rfc7539(chacha20,poly1305)");
	if (streq(target->driver.algorithm, "gcm(aria)")) {
		if (cell->net.tls_version == NET_TLS_1_3)
			return error_set(MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
					 "tls-version 1.3: kTLS supports ARIA only in TLS 1.2");
		set_version(cell, NET_TLS_1_2);
	}
	return check_kernel_support();
}

static char *get_transform_name(const struct target *target)
{
	return xstrdup(target->driver.name);
}

static int disable_padding(int fd)
{
	int value = 0;
	socklen_t length = sizeof(value);

	if (set_socket_option(fd, SOL_TLS, TLS_RX_EXPECT_NO_PAD, 1) ||
	    getsockopt(fd, SOL_TLS, TLS_RX_EXPECT_NO_PAD, &value, &length))
		return error_set(-EINVAL, "kTLS rejects TLS_RX_EXPECT_NO_PAD: %m");
	return value ? 0 : error_set(-EINVAL, "kTLS reports that TLS_RX_EXPECT_NO_PAD is not set");
}

static int set_keys(struct traffic *traffic)
{
	const struct cipher *cipher = find_cipher(traffic->target);
	bool is_1_2 = traffic->cell->net.tls_version == NET_TLS_1_2;

	for (uint32_t i = 0; i < traffic->sockets.count; i++) {
		const int *fds = traffic->sockets.fds[i];
		/* Each tls12_crypto_info_* is this header, then the IV, key, salt and sequence. */
		struct {
			struct tls_crypto_info header;
			uint8_t secrets[64];
		} info = { { is_1_2 ? TLS_1_2_VERSION : TLS_1_3_VERSION, cipher->type } };

		arc4random_buf(info.secrets, sizeof(info.secrets));
		for_each_endpoint(endpoint) {
			if (attach_ulp(fds[endpoint]) ||
			    setsockopt(fds[endpoint], SOL_TLS,
				       endpoint == ENDPOINT_SENDER ? TLS_TX : TLS_RX, &info,
				       cipher->info_bytes))
				return error_set(errno == ENOMEM ? -ENOMEM : -EINVAL,
						 "kTLS rejects %s with key-size %u: %m",
						 cipher->algorithm, cipher->key_bytes);
		}
		if (traffic->cell->net.no_pad && disable_padding(fds[ENDPOINT_RECEIVER]))
			return -EINVAL;
	}
	return 0;
}

static int read_counters(struct traffic *traffic, int run_status)
{
	uint64_t tx_sockets = traffic_get_increase(traffic, ENDPOINT_SENDER, "TlsTxSw");
	uint64_t rx_sockets = traffic_get_increase(traffic, ENDPOINT_RECEIVER, "TlsRxSw");
	uint64_t errors = traffic_get_increase(traffic, ENDPOINT_RECEIVER, "TlsDecryptError");

	if (errors)
		return error_set(run_status ?: MACBENCH_STATUS_WRONG_OUTPUT,
				 "%s; TlsDecryptError rose by %" PRIu64,
				 run_status ? error_get_message() : "a record was rejected",
				 errors);
	if (run_status)
		return run_status;
	if (tx_sockets < traffic->sockets.count || rx_sockets < traffic->sockets.count)
		return error_set(MACBENCH_STATUS_ERROR,
				 "TlsTxSw rose by %" PRIu64 " and TlsRxSw by %" PRIu64
				 " for %" PRIu32 " connections",
				 tx_sockets, rx_sockets, traffic->sockets.count);
	*named_number_get(&traffic->proof, "tls_tx_sockets") = (double)tx_sockets;
	*named_number_get(&traffic->proof, "tls_rx_sockets") = (double)rx_sockets;
	*named_number_get(&traffic->proof, "tls_decrypt_errors") = (double)errors;
	return 0;
}

/* Sets *@call_ns to the driver's time for one record, unless it completes asynchronously. */
static int time_driver(const struct traffic *protected, enum macbench_op operation, double *call_ns)
{
	bool is_1_2 = protected->cell->net.tls_version == NET_TLS_1_2;
	struct run_request request = protected->request;
	struct run_result result;
	int err;

	request.sessions = 1;
	request.crypto_params.operation = operation;
	request.crypto_params.header_bytes = is_1_2 ? TLS_1_2_ASSOC_BYTES : TLS_1_3_ASSOC_BYTES;
	err = traffic_run_driver(protected, request, is_1_2 ? 0 : 1, &result);
	if (!err && !COUNTER(result.counters, ASYNC_OPS))
		*call_ns = metrics_get_task_ns(result.counters, result.timer_overhead_ns);
	run_result_free(&result);
	return err;
}

/* kTLS has no null cipher, so the driver runs alone on the same record layout. */
static int run_baseline(const struct traffic *protected, struct baseline *baseline)
{
	return time_driver(protected, MACBENCH_OP_ENCRYPT, &baseline->encrypt_ns) ?:
		       time_driver(protected, MACBENCH_OP_DECRYPT, &baseline->decrypt_ns);
}

const struct protocol_ops ktls_protocol = {
	.name = "ktls",
	.socket_type = SOCK_STREAM,
	.max_size_bytes = MAX_RECORD_BYTES,
	.may_backlog = true,
	.statistics_file = "tls_stat",
	.options = "line-rate tls-version no-pad sendfile",
	.default_suites = default_suites,
	/* Where both values mean the same version, the plan keeps one cell. */
	.default_option = "tls-version",
	.default_option_value = "1.2,newest",
	.validate_cell = validate_cell,
	.resolve_algorithm = resolve_algorithm,
	.prepare_cell = prepare_cell,
	.get_transform_name = get_transform_name,
	.setup = set_keys,
	.read_counters = read_counters,
	.run_baseline = run_baseline,
};
