// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/interrupt.h"

#include <signal.h>

#include "util/base.h"

static volatile sig_atomic_t caught_signal;

/* timeout(1) signals the program and then its group, which is one request, not two. */
static void handle_signal(int number)
{
	static uint64_t first_ns;

	if (caught_signal && get_monotonic_ns() - first_ns > NS_PER_S)
		interrupt_reraise();
	if (!caught_signal)
		first_ns = get_monotonic_ns();
	caught_signal = number;
}

/* Unlike SIG_IGN, a handler is not inherited by the programs that macctl starts. */
static void ignore_signal(int number)
{
}

void interrupt_catch(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	const struct sigaction action = { .sa_handler = handle_signal };

	/* Ctrl-C also ends a pipe's reader, such as tee. The results must still be saved. */
	sigaction(SIGPIPE, &(struct sigaction){ .sa_handler = ignore_signal }, nullptr);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct sigaction old;

		sigaction(signals[i], nullptr, &old);
		if (signals[i] != SIGHUP || old.sa_handler != SIG_IGN) /* nohup */
			sigaction(signals[i], &action, nullptr);
	}
}

bool is_interrupted(void)
{
	return caught_signal;
}

void interrupt_reraise(void)
{
	if (!caught_signal)
		return;
	signal(caught_signal, SIG_DFL);
	raise(caught_signal);
}
