// SPDX-License-Identifier: GPL-2.0-only
/* Algorithms that macbench measures and the kernel lacks. See docs/algorithms.md. */
#include <linux/fips.h>
#include <linux/module.h>

#include "algs.h"

static int __init macbench_algs_init(void)
{
	int err;

#ifdef MODULE
	/* In FIPS mode the kernel panics if an unsigned module registers an algorithm. */
	if (fips_enabled && !module_sig_ok(THIS_MODULE))
		return -EKEYREJECTED;
#endif
	err = mb_native_register();
	if (err)
		return err;
	err = mb_eax_register();
	if (err)
		goto unregister_native;
	err = mb_vmac_register();
	if (err)
		goto unregister_eax;
	err = mb_chacha_register();
	if (err)
		goto unregister_vmac;
	return 0;

unregister_vmac:
	mb_vmac_unregister();
unregister_eax:
	mb_eax_unregister();
unregister_native:
	mb_native_unregister();
	return err;
}

static void __exit macbench_algs_exit(void)
{
	mb_chacha_unregister();
	mb_vmac_unregister();
	mb_eax_unregister();
	mb_native_unregister();
}

module_init(macbench_algs_init);
module_exit(macbench_algs_exit);
MODULE_DESCRIPTION("RC5, RC6, IDEA, VMAC, EAX and portable ChaCha20 for macbench");
MODULE_LICENSE("GPL");
/* MODULE_IMPORT_NS takes a token on some kernels and a string on others. Both expand to this. */
MODULE_INFO(import_ns, "CRYPTO_INTERNAL");
