// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/mbed.h"

#include <errno.h>

#include "tls/transport.h"

#define PSK_IDENTITY "benchmark-only"

struct endpoint {
	mbedtls_ssl_context ssl;
	mbedtls_ssl_config config;
	struct tls_socket socket;
};

struct connection {
	const struct tls_suite *suite;
	struct mbed_identity *identity;
	struct endpoint endpoints[TLS_ROLES];

	/* The configurations point to these lists, each with one element and a terminator. */
	int suites[2];
#if MBED_3
	uint16_t groups[2], schemes[2];
#else
	mbedtls_ecp_group_id curves[2];
	int hashes[2];
#endif
};

static int send_bytes(void *socket, const unsigned char *bytes, size_t length)
{
	return (int)tls_socket_send(socket, bytes, length) ?: MBEDTLS_ERR_SSL_BUFFER_TOO_SMALL;
}

static int receive_bytes(void *socket, unsigned char *bytes, size_t length)
{
	return (int)tls_socket_receive(socket, bytes, length) ?: MBEDTLS_ERR_SSL_WANT_READ;
}

static char *format_suite_name(const struct tls_suite *suite)
{
	const struct tls_key_exchange *exchange = suite->exchange;
	const struct tls_level *level = suite->level;
	/* mbedTLS has no GCM suite for ECDHE-PSK. */
	const char *mode = exchange->psk && exchange->agreement == TLS_ECDHE ? "CBC" : "GCM";

	if (suite->version == TLS_1_2)
		return xasprintf("TLS-%s-WITH-AES-%u-%s-SHA%u", exchange->name, level->cipher_bits,
				 mode, level->hash_bits);
	/* mbedTLS restricts a TLS 1.3 PSK to SHA-256, which leaves one suite with a 256-bit key. */
	if (exchange->psk && level->hash_bits != 256)
		return xstrdup("TLS1-3-CHACHA20-POLY1305-SHA256");
	return xasprintf("TLS1-3-AES-%u-GCM-SHA%u", level->cipher_bits, level->hash_bits);
}

/* Enables only one version, group, signature scheme and cipher suite. */
static void restrict_parameters(struct connection *connection, mbedtls_ssl_config *config)
{
	const struct tls_suite *suite = connection->suite;
#if MBED_3
	mbedtls_ssl_protocol_version version = MBEDTLS_SSL_VERSION_TLS1_2 + suite->version;

	connection->groups[0] =
		(suite->version == TLS_1_3 ? tls_get_group(suite) : suite->level->curve)->id;
	connection->schemes[0] = tls_get_signature_scheme(suite);
	mbedtls_ssl_conf_groups(config, connection->groups);
	mbedtls_ssl_conf_sig_algs(config, connection->schemes);
	mbedtls_ssl_conf_min_tls_version(config, version);
	mbedtls_ssl_conf_max_tls_version(config, version);
#else
	connection->curves[0] = mbed_get_curve(suite->level);
	connection->hashes[0] = mbed_get_signature_hash(suite);
	mbedtls_ssl_conf_curves(config, connection->curves);
	mbedtls_ssl_conf_sig_hashes(config, connection->hashes);
	mbedtls_ssl_conf_min_version(config, MBEDTLS_SSL_MAJOR_VERSION_3,
				     MBEDTLS_SSL_MINOR_VERSION_3);
#endif
#if MBED_TLS_1_3
	mbedtls_ssl_conf_tls13_key_exchange_modes(
		config, !suite->exchange->psk ? MBEDTLS_SSL_TLS1_3_KEY_EXCHANGE_MODE_EPHEMERAL :
			suite->exchange->agreement ?
						MBEDTLS_SSL_TLS1_3_KEY_EXCHANGE_MODE_PSK_EPHEMERAL :
						MBEDTLS_SSL_TLS1_3_KEY_EXCHANGE_MODE_PSK);
#endif
	mbedtls_ssl_conf_ciphersuites(config, connection->suites);
}

static int configure_dh(const struct tls_level *level, mbedtls_ssl_config *config)
{
	mbedtls_dhm_context group;
	int result;

	mbedtls_dhm_init(&group);
	result = mbed_load_dh_group(level, &group);
	result = result ?: mbedtls_ssl_conf_dh_param_ctx(config, &group);
	mbedtls_dhm_free(&group);
	return result;
}

static int configure_secrets(struct connection *connection, enum tls_role role)
{
	static const unsigned char psk[32] = "FOR BENCHMARKING ONLY";
	mbedtls_ssl_config *config = &connection->endpoints[role].config;
	struct mbed_identity *identity = connection->identity;
	const struct tls_suite *suite = connection->suite;
	int result = 0;

	if (suite->exchange->psk)
		result = mbedtls_ssl_conf_psk(config, psk, suite->level->cipher_bits / 8,
					      (const unsigned char *)PSK_IDENTITY,
					      strlen(PSK_IDENTITY));
	if (role == TLS_SERVER && suite->exchange->agreement == TLS_DHE)
		result = result ?: configure_dh(suite->level, config);
	if (result || !identity)
		return result;
	if (role == TLS_SERVER)
		return mbedtls_ssl_conf_own_cert(config, &identity->certificate, &identity->key);
	mbedtls_ssl_conf_ca_chain(config, &identity->issuer, nullptr);
	mbedtls_ssl_conf_cert_profile(config, &mbed_profile);
	return 0;
}

static int open_endpoint(struct connection *connection, enum tls_role role, int verify_mode)
{
	struct endpoint *endpoint = &connection->endpoints[role];
	int result = mbedtls_ssl_config_defaults(
		&endpoint->config,
		role == TLS_CLIENT ? MBEDTLS_SSL_IS_CLIENT : MBEDTLS_SSL_IS_SERVER,
		MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT);

	endpoint->socket.peer = &connection->endpoints[!role].socket;
	mbedtls_ssl_conf_rng(&endpoint->config, MBED_RANDOM);
	mbedtls_ssl_conf_authmode(&endpoint->config, verify_mode);
	restrict_parameters(connection, &endpoint->config);
	result = result ?: configure_secrets(connection, role);
	result = result ?: mbedtls_ssl_setup(&endpoint->ssl, &endpoint->config);
	if (role == TLS_CLIENT)
		result = result ?: mbedtls_ssl_set_hostname(&endpoint->ssl, TLS_SERVER_NAME);
	mbedtls_ssl_set_bio(&endpoint->ssl, &endpoint->socket, send_bytes, receive_bytes, nullptr);
	return mbed_check_result(result, tls_role_names[role]);
}

/* Calls @run with a new connection, whose client has the authentication mode @verify_mode. */
static int run_with_connection(struct tls_trial *trial, int verify_mode,
			       int (*run)(struct tls_trial *trial, struct connection *connection))
{
	autofree struct connection *connection = xcalloc(1, sizeof(*connection));
	const struct tls_suite *suite = &trial->task->suite;
	autofree char *name = format_suite_name(suite);
	int err;

	connection->suite = suite;
	connection->suites[0] = mbedtls_ssl_get_ciphersuite_id(name);
	if (!connection->suites[0])
		return error_set(-ENOSYS, "mbedTLS was built without %s", name);
	connection->identity = suite->exchange->key ? mbed_get_identity(suite) : nullptr;
	if (suite->exchange->key && !connection->identity)
		return -EIO;
	for (int role = 0; role < TLS_ROLES; role++) {
		mbedtls_ssl_init(&connection->endpoints[role].ssl);
		mbedtls_ssl_config_init(&connection->endpoints[role].config);
	}
	err = open_endpoint(connection, TLS_CLIENT, verify_mode);
	err = err ?: open_endpoint(connection, TLS_SERVER, MBEDTLS_SSL_VERIFY_NONE);
	err = err ?: run(trial, connection);
	for (int role = 0; role < TLS_ROLES; role++) {
		mbedtls_ssl_free(&connection->endpoints[role].ssl);
		mbedtls_ssl_config_free(&connection->endpoints[role].config);
	}
	return err;
}

static size_t get_verified_key_bits(const mbedtls_ssl_context *client)
{
	const mbedtls_x509_crt *certificate = mbedtls_ssl_get_peer_cert(client);

	if (!certificate || mbedtls_ssl_get_verify_result(client))
		return 0;
	return mbedtls_pk_get_bitlen(&certificate->pk);
}

static int advance_handshake(void *endpoints, enum tls_role role)
{
	int result = mbedtls_ssl_handshake(&((struct endpoint *)endpoints)[role].ssl);

	if (result == MBEDTLS_ERR_SSL_WANT_READ)
		return 0;
	return mbed_check_result(result, tls_role_names[role]) ?: 1;
}

static int complete_handshake(struct tls_trial *trial, struct connection *connection)
{
	const mbedtls_ssl_context *client = &connection->endpoints[TLS_CLIENT].ssl;

	if (tls_complete_handshake(trial, advance_handshake, connection->endpoints))
		return -EIO;
	return tls_check_handshake(trial, &connection->endpoints[TLS_SERVER].socket,
				   (struct tls_outcome){ mbedtls_ssl_get_ciphersuite(client),
							 connection->suites[0],
							 get_verified_key_bits(client) });
}

int mbed_run_handshake(struct tls_trial *trial)
{
	return run_with_connection(trial, MBEDTLS_SSL_VERIFY_REQUIRED, complete_handshake);
}

/* Runs one step of @role. It is metered if it is part of the Certificate message's work. */
static int run_step(struct tls_trial *trial, struct connection *connection, enum tls_role role)
{
	mbedtls_ssl_context *ssl = &connection->endpoints[role].ssl;
	struct tls_reading before = trial->sample.readings[role];
	/* A TLS 1.3 client decrypts the message while it looks for a CertificateRequest. */
	bool is_metered = ssl->state == MBEDTLS_SSL_SERVER_CERTIFICATE ||
			  (ssl->state == MBEDTLS_SSL_CERTIFICATE_REQUEST && role == TLS_CLIENT);
	int result = is_metered ? METERED(trial, role, mbedtls_ssl_handshake_step(ssl)) :
				  mbedtls_ssl_handshake_step(ssl);

	if (result == MBEDTLS_ERR_SSL_WANT_READ)
		trial->sample.readings[role] = before;
	return result;
}

/* The server steps only when the client needs input, so it stops soon after the message. */
static int transfer_certificate(struct tls_trial *trial, struct connection *connection)
{
	for (int step = 0; step < TLS_MAX_STEPS; step++) {
		bool is_last_step = connection->endpoints[TLS_CLIENT].ssl.state ==
				    MBEDTLS_SSL_SERVER_CERTIFICATE;
		int result = run_step(trial, connection, TLS_CLIENT);

		if (is_last_step && !result)
			return 0;
		if (result == MBEDTLS_ERR_SSL_WANT_READ)
			result = run_step(trial, connection, TLS_SERVER);
		if (result)
			return mbed_check_result(result, "Certificate message");
	}
	return error_set(-EPROTO, "the server sent no certificate");
}

/* Verifying the certificate is authentication, and has a task of its own. */
int mbed_run_certificate(struct tls_trial *trial)
{
	return run_with_connection(trial, MBEDTLS_SSL_VERIFY_NONE, transfer_certificate);
}
