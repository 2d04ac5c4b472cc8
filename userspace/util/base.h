/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Allocation, errors and messages: used by every other file. */
#ifndef MACCTL_UTIL_BASE_H
#define MACCTL_UTIL_BASE_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define PRINTF(fmt) __attribute__((format(printf, fmt, (fmt) + 1)))
/* -1, 0 or 1, as qsort() expects. Evaluates its arguments twice. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define autofree __attribute__((cleanup(free_indirect)))

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

enum exit_status {
	EXIT_DONE = 0,
	EXIT_FAILED = 1,
	EXIT_USAGE = 2,
	EXIT_CANNOT_RUN = 4,
};

static inline void free_indirect(void *pointer)
{
	free(*(void **)pointer);
}

static inline bool streq(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* These exit if allocation fails. */
#define NEVER_NULL __attribute__((returns_nonnull))
void *check_allocation(void *memory) NEVER_NULL;
void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xreallocarray(void *old, size_t count, size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xasprintf(const char *fmt, ...) PRINTF(1) NEVER_NULL;
[[gnu::format(printf, 1, 0)]] char *xvasprintf(const char *fmt, va_list args) NEVER_NULL;

/* In a variadic function: xasprintf() of its parameter @fmt and the arguments that follow it. */
#define xformat_varargs(fmt)                    \
	({                                      \
		va_list args_;                  \
		char *text_;                    \
		va_start(args_, fmt);           \
		text_ = xvasprintf(fmt, args_); \
		va_end(args_);                  \
		text_;                          \
	})

/*
 * A function that fails returns a negative errno and records a message with error_set(). Callers
 * may prefix their context with error_context(), and the command reports the message once.
 */
void error_record(const char *fmt, ...) PRINTF(1);
void error_prefix(const char *fmt, ...) PRINTF(1);
const char *error_get_message(void);
#define error_set(err, ...) (error_record(__VA_ARGS__), (err))
#define error_context(err, ...) (error_prefix(__VA_ARGS__), (err))

/* These print the recorded message. The second returns @status. */
void error_log(void);
int error_report(enum exit_status status);

/* Replaces each control character of @text with a space, in place. */
char *text_replace_controls(char *text);

/* Replaces the unterminated last line on stderr with @text, or erases it if @text is nullptr. */
void status_line_set(const char *text);

/* Erases the status line, and prints one line on stderr. */
void log_message(const char *fmt, ...) PRINTF(1);

uint64_t get_clock_ns(clockid_t clock);

static inline uint64_t get_monotonic_ns(void)
{
	return get_clock_ns(CLOCK_MONOTONIC);
}

#endif
