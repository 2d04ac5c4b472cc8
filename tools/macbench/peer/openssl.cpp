// SPDX-License-Identifier: GPL-2.0-or-later
/* OpenSSL under the kernel's algorithm names. */
#include <memory>
#include <openssl/evp.h>
#include <stdexcept>

#include "protocol.h"

static void check_status(int status)
{
	if (status != 1)
		throw std::runtime_error("OpenSSL returned an error");
}

static Operation prepare_sha256(Request &r)
{
	std::shared_ptr<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);

	check_status(EVP_DigestInit(context.get(), EVP_sha256()));
	r.output.resize(EVP_MD_CTX_get_size(context.get()));
	return [context, &r] {
		check_status(EVP_DigestInit_ex(context.get(), nullptr, nullptr));
		check_status(EVP_DigestUpdate(context.get(), r.message.data(), r.message.size()));
		check_status(EVP_DigestFinal_ex(context.get(), r.output.data(), nullptr));
	};
}

static Operation prepare_aes_ctr(Request &r)
{
	std::shared_ptr<EVP_CIPHER_CTX> context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);

	if (r.key.size() != 16 || r.nonce.size() != 16)
		throw std::invalid_argument("the key and the nonce must have 16 bytes each");
	check_status(EVP_EncryptInit(context.get(), EVP_aes_128_ctr(), r.key.data(), nullptr));
	r.output.resize(r.message.size());
	return [context, &r] {
		int length;

		check_status(EVP_EncryptInit(context.get(), nullptr, nullptr, r.nonce.data()));
		check_status(EVP_EncryptUpdate(context.get(), r.output.data(), &length,
					       r.message.data(), r.message.size()));
	};
}

int main()
{
	return serve_requests({ { "sha256", prepare_sha256 }, { "ctr(aes)", prepare_aes_ctr } });
}
