/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small operations on strings. */
#ifndef MACCTL_UTIL_TEXT_H
#define MACCTL_UTIL_TEXT_H

#include "util/base.h"

/* These change @text in place. */
char *text_replace_char(char *text, char from, char to);
char *text_lower(char *text);
char *text_trim(char *text);
/* Removes a BOM, and converts CRLF and CR to LF and each no-break space to a space. */
char *text_normalize(char *text);

/* Prints a line on stdout, with each control character replaced by a space. */
void text_print_line(const char *fmt, ...) PRINTF(1);

char *text_skip_bom(char *text);

#endif
