/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * The kernel library functions that macbench can call. Each is presented as a driver, whose name is
 * MB_LIB_PREFIX and the function's ID. workloads/lib/ defines those that the kernel exports.
 */
#ifndef MACBENCH_LIB_FUNCTIONS_H
#define MACBENCH_LIB_FUNCTIONS_H

#define MB_LIB_PREFIX "lib:"

/* The key is prepared by a separate call, which the operation key measures. */
#define MB_LIB_PREPARES_KEY 1
/* The data is a scatterlist, and not one buffer. */
#define MB_LIB_TAKES_SCATTERLIST 2

/*
 * row(ID, the generic name, the suffix of its CONFIG_CRYPTO_LIB_ option, flags). An algorithm's
 * default is the first of its functions that the kernel has.
 */
/* clang-format off */
#define MB_FOR_EACH_HMAC_FUNCTION(row, hash, option)                      \
	row(hmac_##hash, "hmac(" #hash ")", option, MB_LIB_PREPARES_KEY), \
	row(hmac_##hash##_usingrawkey, "hmac(" #hash ")", option, 0),     \
	row(hash, #hash, option, 0)

#define MB_FOR_EACH_LIB_FUNCTION(row)                                                      \
	MB_FOR_EACH_HMAC_FUNCTION(row, md5, "MD5"),                                        \
	MB_FOR_EACH_HMAC_FUNCTION(row, sha1, "SHA1"),                                      \
	MB_FOR_EACH_HMAC_FUNCTION(row, sha224, "SHA256"),                                  \
	MB_FOR_EACH_HMAC_FUNCTION(row, sha256, "SHA256"),                                  \
	MB_FOR_EACH_HMAC_FUNCTION(row, sha384, "SHA512"),                                  \
	MB_FOR_EACH_HMAC_FUNCTION(row, sha512, "SHA512"),                                  \
	row(sha256_finup_2x, "sha256-2x", "SHA256", 0),                                    \
	row(sha3_224, "sha3-224", "SHA3", 0),                                              \
	row(sha3_256, "sha3-256", "SHA3", 0),                                              \
	row(sha3_384, "sha3-384", "SHA3", 0),                                              \
	row(sha3_512, "sha3-512", "SHA3", 0),                                              \
	row(sm3, "sm3", "SM3", 0),                                                         \
	row(blake2s, "blake2s-256", "", 0),                                                \
	row(blake2s_128, "blake2s-128", "", 0),                                            \
	row(blake2b, "blake2b-512", "BLAKE2B", 0),                                         \
	row(blake2b_160, "blake2b-160", "BLAKE2B", 0),                                     \
	row(blake2b_256, "blake2b-256", "BLAKE2B", 0),                                     \
	row(blake2b_384, "blake2b-384", "BLAKE2B", 0),                                     \
	row(siphash, "siphash", "", 0),                                                    \
	row(poly1305, "poly1305", "POLY1305", 0),                                          \
	row(ghash, "ghash", "GF128HASH", MB_LIB_PREPARES_KEY),                             \
	row(polyval, "polyval", "GF128HASH", MB_LIB_PREPARES_KEY),                         \
	row(aes_cmac, "cmac(aes)", "AES_CBC_MACS", MB_LIB_PREPARES_KEY),                   \
	row(aes_cmac_usingrawkey, "cmac(aes)", "AES_CBC_MACS", 0),                         \
	row(aes_xcbcmac, "xcbc(aes)", "AES_CBC_MACS", MB_LIB_PREPARES_KEY),                \
	row(aes_gcm, "gcm(aes)", "AES_GCM", MB_LIB_PREPARES_KEY),                          \
	row(aesgcm, "gcm(aes)", "AESGCM", MB_LIB_PREPARES_KEY),                            \
	row(aes_ccm, "ccm(aes)", "AES_CCM", MB_LIB_PREPARES_KEY),                          \
	row(chacha20poly1305, "rfc7539(chacha20,poly1305)", "CHACHA20POLY1305", 0),        \
	row(chacha20poly1305_sg_inplace, "rfc7539(chacha20,poly1305)", "CHACHA20POLY1305", \
	    MB_LIB_TAKES_SCATTERLIST)
/* clang-format on */

struct mb_lib_row {
	const char *driver, *algorithm, *option;
	int flags;
};

/* The initializer of a struct mb_lib_row. */
#define MB_LIB_ROW(id, algorithm, option, flags) { MB_LIB_PREFIX #id, algorithm, option, flags }

#endif
