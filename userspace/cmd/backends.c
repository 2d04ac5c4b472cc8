// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/backends.h"

#include "measure/crypto_runner.h"
#include "net/runner.h"
#include "system/hook.h"
#include "trace/hook.h"

void register_backends(void)
{
	runner_register(&crypto_runner);
	runner_register(&net_runner);
	run_hooks_register(&system_hook);
	run_hooks_register(&trace_hook);
}
