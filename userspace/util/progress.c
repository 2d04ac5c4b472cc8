// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/progress.h"

#include <stdio.h>
#include <unistd.h>

#define REDRAW_INTERVAL_NS (100 * NS_PER_MS)

static uint64_t first_ns, drawn_ns;
static double last_fraction; /* decreases when a command starts another phase */

/* In a guest, the terminal is behind a pipe. */
static bool is_progress_enabled(void)
{
	return isatty(STDERR_FILENO) || getenv("MACCTL_PROGRESS");
}

void progress_show(double fraction, const char *fmt, ...)
{
	uint64_t now = get_monotonic_ns();
	char label[52], remaining[24] = "", line[96];
	va_list args;

	if (!first_ns || fraction < last_fraction / 2)
		first_ns = now;
	last_fraction = fraction;
	if (now - drawn_ns < REDRAW_INTERVAL_NS || !is_progress_enabled())
		return;
	if (fraction > 0 && fraction <= 1) {
		unsigned int seconds =
			(double)(now - first_ns) / NS_PER_S * (1 - fraction) / fraction;

		snprintf(remaining, sizeof(remaining), ", %u:%02u left", seconds / 60,
			 seconds % 60);
	}
	va_start(args, fmt);
	vsnprintf(label, sizeof(label), fmt, args);
	va_end(args);
	snprintf(line, sizeof(line), "[%3.0f%%%s] %s", fraction * 100, remaining,
		 text_replace_controls(label));
	status_line_set(line);
	drawn_ns = now;
}

void progress_clear(void)
{
	status_line_set(nullptr);
	drawn_ns = 0;
}
