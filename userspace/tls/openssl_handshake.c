// SPDX-License-Identifier: GPL-2.0-or-later
/* Full and resumed handshakes. As by default, the server issues stateless tickets after each. */
#include "tls/openssl.h"

#include <errno.h>

#include "tls/transport.h"

enum {
	AES_128_GCM_SHA256 = 0x1301,
	AES_256_GCM_SHA384 = 0x1302,
};

static struct ARRAY_OF(struct openssl_peers) peers_cache;
static BIO_METHOD *socket_method;

static int write_socket(BIO *bio, const char *bytes, int length)
{
	return (int)tls_socket_send(BIO_get_data(bio), bytes, length) ?: -1;
}

static int read_socket(BIO *bio, char *bytes, int length)
{
	BIO_clear_retry_flags(bio);
	length = (int)tls_socket_receive(BIO_get_data(bio), bytes, length);
	if (!length)
		BIO_set_retry_read(bio);
	return length ?: -1;
}

static long control_socket(BIO *bio, int command, long number, void *pointer)
{
	return command == BIO_CTRL_FLUSH;
}

static SSL *create_endpoint(SSL_CTX *context, struct tls_socket *socket)
{
	SSL *endpoint = check_allocation(SSL_new(context));
	BIO *bio;

	if (!socket_method) {
		socket_method = check_allocation(BIO_meth_new(BIO_TYPE_SOURCE_SINK, "tls_socket"));
		BIO_meth_set_write(socket_method, write_socket);
		BIO_meth_set_read(socket_method, read_socket);
		BIO_meth_set_ctrl(socket_method, control_socket);
	}
	bio = check_allocation(BIO_new(socket_method));
	BIO_set_data(bio, socket);
	SSL_set_bio(endpoint, bio, bio);
	return endpoint;
}

/* The client's handshake includes reading the tickets, which follow the server's last step. */
static int advance_handshake(void *endpoints, enum tls_role role)
{
	SSL *endpoint = ((SSL **)endpoints)[role];
	bool awaits_tickets = SSL_is_init_finished(endpoint);
	uint8_t data;
	int result = awaits_tickets ? SSL_read(endpoint, &data, 1) : SSL_do_handshake(endpoint);

	if (result > 0)
		return role == TLS_SERVER;
	if (SSL_get_error(endpoint, result) == SSL_ERROR_WANT_READ)
		return awaits_tickets;
	return openssl_check_result(false, tls_role_names[role]);
}

static size_t get_verified_key_bits(const SSL *client)
{
	const X509 *certificate = SSL_get0_peer_certificate(client);

	if (!certificate || SSL_session_reused(client) ||
	    SSL_get_verify_result(client) != X509_V_OK)
		return 0;
	return EVP_PKEY_get_bits(X509_get0_pubkey(certificate));
}

/* Resumes @peers->session, if there is one. */
static int connect_peers(struct tls_trial *trial, struct openssl_peers *peers)
{
	autofree struct tls_socket *sockets = xcalloc(TLS_ROLES, sizeof(*sockets));
	auto_openssl(SSL) client =
		create_endpoint(peers->contexts[TLS_CLIENT], &sockets[TLS_CLIENT]);
	auto_openssl(SSL) server =
		create_endpoint(peers->contexts[TLS_SERVER], &sockets[TLS_SERVER]);
	bool is_resumed = peers->suite.exchange->is_resumed;
	bool is_for_ticket = is_resumed && !peers->session;

	for (int role = 0; role < TLS_ROLES; role++)
		sockets[role].peer = &sockets[!role];
	SSL_set_connect_state(client);
	SSL_set_accept_state(server);
	if (openssl_check_result(
		    SSL_set_tlsext_host_name(client, TLS_SERVER_NAME) &&
			    (!peers->session || SSL_set_session(client, peers->session)),
		    "configuring the client") ||
	    tls_complete_handshake(trial, advance_handshake, (SSL *[]){ client, server }))
		return -EIO;
	if (is_resumed) {
		/* Without a shutdown, freeing the client would invalidate its session. */
		SSL_set_shutdown(client, SSL_SENT_SHUTDOWN);
		SSL_SESSION_free(peers->session);
		peers->session = SSL_get1_session(client);
	}
	if (is_for_ticket)
		return 0;
	return tls_check_handshake(trial, &sockets[TLS_SERVER],
				   (struct tls_outcome){ SSL_get_cipher_name(client),
							 peers->suite.level->cipher_bits == 128 ?
								 AES_128_GCM_SHA256 :
								 AES_256_GCM_SHA384,
							 get_verified_key_bits(client) });
}

/* Enables only one version, group, signature scheme and cipher suite. */
static bool restrict_parameters(const struct tls_suite *suite, SSL_CTX *context)
{
	autofree char *cipher_suite = xasprintf("TLS_AES_%u_GCM_SHA%u", suite->level->cipher_bits,
						suite->level->hash_bits);
	autofree char *scheme =
		xasprintf("%s+SHA%u", suite->exchange->key == TLS_RSA_KEY ? "RSA-PSS" : "ECDSA",
			  tls_get_signature_hash_bits(suite));

	return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
	       SSL_CTX_set_ciphersuites(context, cipher_suite) &&
	       SSL_CTX_set1_groups_list(context, tls_get_group(suite)->name) &&
	       SSL_CTX_set1_sigalgs_list(context, scheme);
}

static void start_nothing(void)
{
}

static void stop_nothing(struct tls_reading *total)
{
}

/* The first handshake gets a ticket, and computes the values that a running server has cached. */
static int init_peers(struct openssl_peers *peers)
{
	struct tls_trial unmetered = { &(struct tls_task){ TLS_HANDSHAKE_TASK, peers->suite },
				       &(struct tls_meter_ops){ start_nothing, stop_nothing } };
	SSL_CTX *client = peers->contexts[TLS_CLIENT] = check_allocation(SSL_CTX_new(TLS_method()));
	SSL_CTX *server = peers->contexts[TLS_SERVER] = check_allocation(SSL_CTX_new(TLS_method()));
	bool is_configured =
		restrict_parameters(&peers->suite, client) &&
		restrict_parameters(&peers->suite, server) &&
		openssl_install_identity(&peers->suite, client, server) &&
		X509_VERIFY_PARAM_set1_host(SSL_CTX_get0_param(client), TLS_SERVER_NAME, 0);

	SSL_CTX_set_verify(client, SSL_VERIFY_PEER, nullptr);
	/* A server that has loaded its chain does not build one in each handshake. */
	SSL_CTX_set_mode(server, SSL_MODE_NO_AUTO_CHAIN);
	return openssl_check_result(is_configured, "configuring the client and the server") ?:
		       connect_peers(&unmetered, peers);
}

static void free_peers(struct openssl_peers *peers)
{
	SSL_SESSION_free(peers->session);
	for (int role = 0; role < TLS_ROLES; role++)
		SSL_CTX_free(peers->contexts[role]);
}

struct openssl_peers *openssl_get_peers(const struct tls_suite *suite)
{
	struct openssl_peers created = { *suite };

	array_for_each(peers, &peers_cache) {
		if (peers->suite.exchange == suite->exchange &&
		    peers->suite.level == suite->level && peers->suite.group == suite->group)
			return peers;
	}
	if (init_peers(&created)) {
		free_peers(&created);
		return nullptr;
	}
	array_append(&peers_cache, created);
	return &peers_cache.items[peers_cache.count - 1];
}

void openssl_free_peers(void)
{
	array_for_each(peers, &peers_cache)
		free_peers(peers);
	array_free(&peers_cache);
	BIO_meth_free(socket_method);
	socket_method = nullptr;
}

int openssl_run_handshake(struct tls_trial *trial)
{
	struct openssl_peers *peers = openssl_get_peers(&trial->task->suite);

	return peers ? connect_peers(trial, peers) : -EIO;
}
