/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Included before a suite of lib/crypto/tests, this makes it a module that runs only the suite's
 * benchmark, on a kernel without KUnit. For resolution, the figures that it calls MB/s are in
 * bytes/s.
 */
#include <kunit/test.h>
#include <linux/math64.h>
#include <linux/module.h>
#include <linux/slab.h>

#define CONFIG_CRYPTO_LIB_BENCHMARK 1
#define div64_u64(dividend, divisor) div64_u64((dividend) * 1000000, divisor)
#define kunit_kmalloc(test, bytes, flags) kmalloc(bytes, flags)

#undef kunit_info
#define kunit_info(test, format, ...) pr_info("kunit " KBUILD_MODNAME " " format "\n", __VA_ARGS__)

#undef _KUNIT_SAVE_LOC
#define _KUNIT_SAVE_LOC(test)

#undef _KUNIT_FAILED
#define _KUNIT_FAILED(...) WARN_ON(true)

/* Some suites wrap the function, and a wrapper's frame and stack canary are not the library's cost.
 */
static __attribute__((flatten)) void benchmark_hash(struct kunit *test);

/* The compiler discards the other cases, and with them their references to KUnit. */
#define IS_BENCHMARK(name) \
	(!__builtin_strcmp(name, "benchmark_hash") || !__builtin_strcmp(name, "benchmark_aead"))
#undef KUNIT_CASE
#define KUNIT_CASE(function) { .run_case = IS_BENCHMARK(#function) ? function : NULL }

#undef kunit_test_suite
#define kunit_test_suite(suite)                                                  \
	static int __init run_benchmark(void)                                    \
	{                                                                        \
		struct kunit_case *test_case = (suite).test_cases;               \
		int err = (suite).suite_init ? (suite).suite_init(&(suite)) : 0; \
                                                                                 \
		while (!test_case->run_case)                                     \
			test_case++;                                             \
		if (!err)                                                        \
			test_case->run_case(NULL);                               \
		return err;                                                      \
	}                                                                        \
	static void __exit exit_benchmark(void)                                  \
	{                                                                        \
	}                                                                        \
	module_init(run_benchmark);                                              \
	module_exit(exit_benchmark)
