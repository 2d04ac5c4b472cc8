# SPDX-License-Identifier: GPL-2.0-or-later
# mbedTLS is used if $(CC) can link a program with it; MBEDTLS=no leaves it out. Version 2.28 has
# no pkg-config file. The probe calls a function that 2.28 and 3.x have, and other versions lack.

MBEDTLS_LIBS := -lmbedtls -lmbedx509 -lmbedcrypto
ifndef MBEDTLS
MBEDTLS := $(call can_link,mbedtls/cipher.h,mbedtls_cipher_auth_encrypt_ext,$(MBEDTLS_LIBS))
endif

ifeq ($(MBEDTLS),yes)
override LDLIBS += $(MBEDTLS_LIBS)
else
SOURCES := $(filter-out tls/mbed_%.c,$(SOURCES))
endif

# Likewise OpenSSL, from version 3.0 on; LIBSSL=no leaves it out.
LIBSSL_LIBS := $(call get_libraries,libssl libcrypto)
ifndef LIBSSL
LIBSSL := $(call can_link,openssl/ssl.h,SSL_CTX_new_ex,$(LIBSSL_LIBS))
endif

ifeq ($(LIBSSL),yes)
override LDLIBS += $(LIBSSL_LIBS)
else
SOURCES := $(filter-out tls/openssl_%.c,$(SOURCES))
endif
