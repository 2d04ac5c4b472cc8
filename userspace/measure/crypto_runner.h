/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The runner of cells that call the crypto API directly. */
#ifndef MACCTL_MEASURE_CRYPTO_RUNNER_H
#define MACCTL_MEASURE_CRYPTO_RUNNER_H

#include "measure/runner.h"

extern const struct runner_ops crypto_runner;

#endif
