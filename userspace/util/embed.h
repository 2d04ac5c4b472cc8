/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Data files built into the program. */
#ifndef MACCTL_UTIL_EMBED_H
#define MACCTL_UTIL_EMBED_H

/* Defines `const char symbol[]` as the text of the file at @path, relative to userspace/. */
#define EMBED_TEXT(symbol, path)                                                          \
	__asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol \
		": .incbin \"" path "\"\n.byte 0\n.popsection");                          \
	extern const char symbol[] __attribute__((visibility("hidden")))

#endif
