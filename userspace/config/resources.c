// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/resources.h"

#include <ctype.h>

#include "util/parse.h"
#include "util/text.h"

#define MIN_KHZ 10e3
#define MAX_KHZ 100e6

char *request_parse_toggle(enum toggle *toggle, const char *text)
{
	bool on;

	if (parse_bool(text, &on))
		return error_set(nullptr, "'%s' is neither on nor off", text);
	*toggle = on ? TOGGLE_ON : TOGGLE_OFF;
	return xstrdup(on ? "on" : "off");
}

char *request_parse_freq(struct state_request *request, const char *text)
{
	static const char *const levels[] = { "min", "mid", "max", nullptr };
	uint64_t khz;
	int index;

	if (isdigit((unsigned char)*text)) {
		if (parse_khz(text, &khz))
			return nullptr;
		if (khz < MIN_KHZ || khz > MAX_KHZ)
			return error_set(
				nullptr,
				"'%s' is outside 10MHz to 100GHz; a number without a unit is in kHz",
				text);
		request->level = LEVEL_KHZ;
		request->khz = khz;
		return xasprintf("%u", request->khz);
	}
	index = parse_choice(text, levels);
	if (index < 0)
		return error_context(nullptr, "neither a frequency nor a level");
	request->level = LEVEL_MIN + index;
	return xstrdup(levels[index]);
}

char *request_parse_park(struct state_request *request, const char *text)
{
	static const char *const keywords[] = { "none", "half", "all-but-one", nullptr };
	autofree char *list = xstrdup(text);
	char *canonical;
	int index;

	CPU_ZERO(&request->parked);
	if (isdigit((unsigned char)*text)) {
		text_replace_char(list, '+', ',');
		if (parse_cpus(list, &request->parked))
			return nullptr;
		request->parking = PARK_LISTED;
		canonical = format_cpus(&request->parked);
		text_replace_char(canonical, ',', '+');
		return canonical;
	}
	index = parse_choice(text, keywords);
	if (index < 0)
		return error_context(nullptr, "neither a CPU list nor a keyword");
	request->parking = PARK_NONE + index;
	return xstrdup(keywords[index]);
}

char *request_parse_background(struct state_request *request, const char *text)
{
	static const char *const kinds[] = { "none", "cpu", "memory", nullptr };
	autofree char *copy = xstrdup(text);
	char *count = copy, *name = strsep(&count, ":");
	int kind = parse_choice(text_trim(name), kinds);
	uint64_t threads = 0;

	if (kind < 0)
		return nullptr;
	if (count && kind == BACKGROUND_NONE)
		return error_set(nullptr, "'none' takes no number of threads");
	if (count && parse_uint(text_trim(count), 1, MAX_BACKGROUND_THREADS, &threads))
		return error_context(nullptr, "the number of threads");
	request->background = kind;
	request->background_threads = threads;
	return threads ? xasprintf("%s:%u", kinds[kind], request->background_threads) :
			 xstrdup(kinds[kind]);
}
