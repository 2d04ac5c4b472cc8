// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base.h"

#include <ctype.h>
#include <stdio.h>

#define MESSAGE_BYTES 1024

static thread_local char error_message[MESSAGE_BYTES];

void *check_allocation(void *memory)
{
	if (!memory) {
		fputs("macctl: out of memory\n", stderr);
		exit(EXIT_CANNOT_RUN);
	}
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return check_allocation(calloc(count ? count : 1, size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return check_allocation(reallocarray(old, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return check_allocation(strdup(text));
}

char *xvasprintf(const char *fmt, va_list args)
{
	char *text;

	return check_allocation(vasprintf(&text, fmt, args) < 0 ? nullptr : text);
}

char *xasprintf(const char *fmt, ...)
{
	return xformat_varargs(fmt);
}

void error_record(const char *fmt, ...)
{
	char text[MESSAGE_BYTES]; /* an argument may be the previous message */
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	memcpy(error_message, text, sizeof(error_message));
}

void error_prefix(const char *fmt, ...)
{
	char context[MESSAGE_BYTES / 4];
	va_list args;

	va_start(args, fmt);
	vsnprintf(context, sizeof(context), fmt, args);
	va_end(args);
	error_record("%s: %s", context, error_message);
}

const char *error_get_message(void)
{
	return error_message;
}

void error_log(void)
{
	log_message("%s", error_message);
}

int error_report(enum exit_status status)
{
	error_log();
	return status;
}

char *text_replace_controls(char *text)
{
	for (char *c = text; *c; c++) {
		if (iscntrl((unsigned char)*c))
			*c = ' ';
	}
	return text;
}

void status_line_set(const char *text)
{
	static bool is_shown;

	if (text || is_shown)
		fprintf(stderr, "\r\033[K%s", text ?: "");
	is_shown = text;
}

void log_message(const char *fmt, ...)
{
	char text[2 * MESSAGE_BYTES];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	status_line_set(nullptr);
	fprintf(stderr, "macctl: %s\n", text_replace_controls(text));
}

uint64_t get_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}
