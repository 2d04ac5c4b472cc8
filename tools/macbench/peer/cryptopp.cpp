// SPDX-License-Identifier: GPL-2.0-or-later
/* Crypto++ under the kernel's algorithm names. */
#define CRYPTOPP_ENABLE_NAMESPACE_WEAK 1
#include <cryptopp/aes.h>
#include <cryptopp/aria.h>
#include <cryptopp/blake2.h>
#include <cryptopp/blowfish.h>
#include <cryptopp/camellia.h>
#include <cryptopp/cast.h>
#include <cryptopp/ccm.h>
#include <cryptopp/chachapoly.h>
#include <cryptopp/cpu.h>
#include <cryptopp/crc.h>
#include <cryptopp/des.h>
#include <cryptopp/eax.h>
#include <cryptopp/gcm.h>
#include <cryptopp/hmac.h>
#include <cryptopp/idea.h>
#include <cryptopp/md5.h>
#include <cryptopp/poly1305.h>
#include <cryptopp/rc5.h>
#include <cryptopp/rc6.h>
#include <cryptopp/ripemd.h>
#include <cryptopp/serpent.h>
#include <cryptopp/sha.h>
#include <cryptopp/sha3.h>
#include <cryptopp/sm3.h>
#include <cryptopp/sm4.h>
#include <cryptopp/twofish.h>
#include <cryptopp/vmac.h>
#include <cryptopp/whrlpool.h>
#include <cryptopp/xts.h>
#include <memory>

#include "protocol.h"

using namespace CryptoPP;

static Factories factories;

template <class T> static std::shared_ptr<T> create_keyed(const Request &r, int rounds)
{
	auto object = std::make_shared<T>();
	/* The constructor that takes a container would index an empty nonce. */
	ConstByteArrayParameter nonce(r.nonce.data(), r.nonce.size());
	auto parameters = MakeParameters(Name::IV(), nonce, false);

	if (rounds)
		parameters(Name::Rounds(), rounds);
	/* Crypto++ requires a valid pointer even to an empty key. */
	object->SetKey(r.key.empty() ? (const byte *)"" : r.key.data(), r.key.size(), parameters);
	return object;
}

template <class Mode> static Factory make_cipher_factory(int rounds = 0)
{
	return [=](Request &r) {
		auto mode = create_keyed<typename Mode::Encryption>(r, rounds);

		r.output.resize(r.message.size());
		return [mode, &r] {
			if (!r.nonce.empty())
				mode->Resynchronize(r.nonce.data(), r.nonce.size());
			mode->ProcessData(r.output.data(), r.message.data(), r.message.size());
		};
	};
}

template <class Mode> static Factory make_aead_factory(int rounds = 0)
{
	return [=](Request &r) {
		auto mode = create_keyed<typename Mode::Encryption>(r, rounds);
		size_t tag_bytes = mode->DigestSize();

		r.output.resize(r.message.size() + tag_bytes);
		Operation operation = [mode, tag_bytes, &r] {
			mode->EncryptAndAuthenticate(
				r.output.data(), r.output.data() + r.message.size(), tag_bytes,
				r.nonce.data(), r.nonce.size(), r.aad.data(), r.aad.size(),
				r.message.data(), r.message.size());
		};
		/* Keying leaves EAX in the middle of a message, so the first output is invalid. */
		operation();
		return operation;
	};
}

static Operation prepare_digest(std::shared_ptr<HashTransformation> hash, Request &r)
{
	r.output.resize(hash->DigestSize());
	return [hash, &r] {
		hash->CalculateDigest(r.output.data(), r.message.data(), r.message.size());
	};
}

template <class Mac> static Factory make_mac_factory(int rounds = 0)
{
	return [=](Request &r) { return prepare_digest(create_keyed<Mac>(r, rounds), r); };
}

template <class Mac> static Operation prepare_vmac(Request &r)
{
	auto mac = create_keyed<Mac>(r, 0);

	r.output.resize(mac->DigestSize());
	return [mac, &r] {
		mac->Resynchronize(r.nonce.data(), r.nonce.size());
		mac->CalculateDigest(r.output.data(), r.message.data(), r.message.size());
		/* Crypto++ caches the pad of nonces that differ only in the last bit. */
		r.nonce.at(r.nonce.size() - 1) += 2;
	};
}

template <class Hash> static void add_hash(const std::string &name)
{
	factories[name] = [](Request &r) { return prepare_digest(std::make_shared<Hash>(), r); };
	factories["hmac(" + name + ")"] = make_mac_factory<HMAC<Hash>>();
}

template <class Cipher> static void add_cipher(const std::string &name, int rounds = 0)
{
	std::string argument = "(" + name + ")";

	factories["ecb" + argument] = make_cipher_factory<ECB_Mode<Cipher>>(rounds);
	factories["cbc" + argument] = make_cipher_factory<CBC_Mode<Cipher>>(rounds);
	factories["ctr" + argument] = make_cipher_factory<CTR_Mode<Cipher>>(rounds);
	factories["cmac" + argument] = make_mac_factory<CMAC<Cipher>>(rounds);
	factories["eax" + argument] = make_aead_factory<EAX<Cipher>>(rounds);
	if constexpr (Cipher::BLOCKSIZE == 16) {
		factories["gcm" + argument] = make_aead_factory<GCM<Cipher>>();
		factories["ccm" + argument] = make_aead_factory<CCM<Cipher, 16>>();
		factories["vmac64" + argument] = prepare_vmac<VMAC<Cipher, 64>>;
		factories["vmac128" + argument] = prepare_vmac<VMAC<Cipher, 128>>;
	}
}

/* Crypto++ accepts only the key lengths of AES, but its key schedule takes any. */
struct AnyKeyRC6 {
	struct Encryption : RC6::Encryption {
		bool IsValidKeyLength(size_t) const override
		{
			return true;
		}
	};
	using Decryption = RC6::Decryption;
};

static void add_algorithms()
{
	add_cipher<AES>("aes");
	add_cipher<ARIA>("aria");
	add_cipher<Blowfish>("blowfish");
	add_cipher<Camellia>("camellia");
	add_cipher<CAST128>("cast5");
	add_cipher<CAST256>("cast6");
	add_cipher<DES>("des");
	add_cipher<DES_EDE3>("des3_ede");
	add_cipher<IDEA>("idea");
	add_cipher<RC5>("rc5", 12);
	add_cipher<RC5>("rc5_16", 16);
	add_cipher<RC6>("rc6");
	add_cipher<Serpent>("serpent");
	add_cipher<SM4>("sm4");
	add_cipher<Twofish>("twofish");
	factories["ecb(rc6)"] = make_cipher_factory<ECB_Mode<AnyKeyRC6>>();
	factories["xts(aes)"] = make_cipher_factory<XTS_Mode<AES>>();
	factories["rfc7539(chacha20,poly1305)"] = make_aead_factory<ChaCha20Poly1305>();
	factories["poly1305"] = make_mac_factory<Poly1305TLS>();

	add_hash<Weak::MD5>("md5");
	add_hash<RIPEMD160>("rmd160");
	add_hash<SHA1>("sha1");
	add_hash<SHA224>("sha224");
	add_hash<SHA256>("sha256");
	add_hash<SHA384>("sha384");
	add_hash<SHA512>("sha512");
	add_hash<SHA3_224>("sha3-224");
	add_hash<SHA3_256>("sha3-256");
	add_hash<SHA3_384>("sha3-384");
	add_hash<SHA3_512>("sha3-512");
	add_hash<SM3>("sm3");
	add_hash<Whirlpool>("wp512");
	factories["crc32c"] = [](Request &r) {
		return prepare_digest(std::make_shared<CRC32C>(), r);
	};
}

/* Of the timed algorithms, only AES has SIMD code in Crypto++. */
static void use_portable_code()
{
#if CRYPTOPP_BOOL_X86 || CRYPTOPP_BOOL_X64
	DetectX86Features();
	g_hasAESNI = g_hasSSE2 = false;
#elif CRYPTOPP_BOOL_ARM32 || CRYPTOPP_BOOL_ARMV8
	DetectArmFeatures();
	g_hasAES = false;
#endif
}

int main()
{
	use_portable_code();
	add_algorithms();
	return serve_requests(factories);
}
