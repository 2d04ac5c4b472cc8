// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/text.h"

#include <ctype.h>
#include <stdio.h>

char *text_lower(char *text)
{
	for (char *c = text; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return text;
}

char *text_trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

char *text_replace_char(char *text, char from, char to)
{
	for (char *c = text; (c = strchr(c, from)); c++)
		*c = to;
	return text;
}

void text_print_line(const char *fmt, ...)
{
	autofree char *line = xformat_varargs(fmt);

	puts(text_replace_controls(line));
}

char *text_skip_bom(char *text)
{
	return starts_with(text, "\xef\xbb\xbf") ? text + 3 : text;
}

char *text_normalize(char *text)
{
	char *output = text;

	for (const char *input = text_skip_bom(text); *input; input++) {
		if (input[0] == '\xc2' && input[1] == '\xa0') {
			*output++ = ' ';
			input++;
		} else if (input[0] != '\r') {
			*output++ = *input;
		} else if (input[1] != '\n') {
			*output++ = '\n';
		}
	}
	*output = '\0';
	return text;
}
