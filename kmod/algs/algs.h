/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of macbench_algs, as main.c registers them. */
#ifndef MACBENCH_ALGS_H
#define MACBENCH_ALGS_H

int mb_native_register(void);
void mb_native_unregister(void);

int mb_eax_register(void);
void mb_eax_unregister(void);

int mb_vmac_register(void);
void mb_vmac_unregister(void);

int mb_chacha_register(void);
void mb_chacha_unregister(void);

#endif
