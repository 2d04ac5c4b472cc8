// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/thread.h"

#include <signal.h>

#include "system/cpus.h"

#define STACK_BYTES (256 << 10)

int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data)
{
	cpu_set_t online = cpus_get_online();
	pthread_attr_t attributes;
	sigset_t all, before;
	int err;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(thread, &attributes, run, data);
	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	pthread_attr_destroy(&attributes);
	if (err)
		return error_set(-err, "cannot start the thread %s: %s", name, strerror(err));
	pthread_setname_np(*thread, name);
	pthread_setaffinity_np(*thread, sizeof(online), &online);
	return 0;
}
