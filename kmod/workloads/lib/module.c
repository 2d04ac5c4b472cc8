// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "workloads/lib/function.h"

/* The address of an undefined function is then NULL. */
#define WEAK_SYMBOL(id, ...) MB_LIB_SYMBOL(id) __weak
extern const struct mb_lib_function MB_FOR_EACH_LIB_FUNCTION(WEAK_SYMBOL);

#define FUNCTION_ADDRESS(id, ...) (&MB_LIB_SYMBOL(id))

const struct mb_lib_table macbench_lib_table = {
	.header_checksum = MB_HEADER_CHECKSUM,
	.functions = { MB_FOR_EACH_LIB_FUNCTION(FUNCTION_ADDRESS) },
};
EXPORT_SYMBOL_GPL(macbench_lib_table);

MODULE_DESCRIPTION("Calls of the kernel's crypto library, for macbench");
MODULE_LICENSE("GPL");
