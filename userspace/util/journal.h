/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The undo log for changes to the system. An entry is a key and the value to restore. It is written
 * before the change is made, so any process can undo the changes of one that was killed. Entries
 * are undone newest first, which reverses a sequence of states that the kernel has accepted.
 */
#ifndef MACCTL_UTIL_JOURNAL_H
#define MACCTL_UTIL_JOURNAL_H

#include <sys/types.h>

#include "util/array.h"

#define JOURNAL_DIRECTORY "/run/macbench"
#define JOURNAL_PATH JOURNAL_DIRECTORY "/journal"

/* Prefix of every system path. Unit tests set it to a directory of mock files. */
extern const char *system_root;

/*
 * Undoes the entries whose key starts with @key_prefix. @undo receives the whole key. It must
 * succeed if the change was never made, or is undone already.
 */
struct undo_handler {
	const char *key_prefix;
	int (*undo)(const char *key, const char *value);
	struct undo_handler *next;
};

void journal_register_handler(struct undo_handler *handler);

/* Registers a handler before main(), so that every command can undo every type of entry. */
#define DEFINE_UNDO_HANDLER(prefix, function)                              \
	[[gnu::constructor]] static void register_##function(void)         \
	{                                                                  \
		static struct undo_handler handler = { prefix, function }; \
                                                                           \
		journal_register_handler(&handler);                        \
	}

struct journal_entry {
	char *key, *value;
	off_t offset;	 /* of its line in the file */
	char *new_value; /* optional, for the caller; not written to the file */
};

/* Zero-initialized while closed. */
struct journal {
	bool is_open;
	int fd;
	struct ARRAY_OF(struct journal_entry) entries;
	bool holds_restore_process;
};

/* The journal of the CPU state. Its lock allows one process at a time to change that state. */
extern struct journal state_journal;

/* Locks and loads JOURNAL_PATH. Returns -EBUSY if it is locked and @wait is false. */
int journal_open(struct journal *journal, bool wait);

/* Loads the file without locking it, and sets *@owner to the PID that has the lock, or 0. */
int journal_open_readonly(struct journal *journal, pid_t *owner);
void journal_close(struct journal *journal);

/* Call it before making the change. @key has no spaces, and neither argument has a newline. */
int journal_append(struct journal *journal, const char *key, const char *value);

/* Undoes all but the first @keep_count entries. A failed entry and all older ones stay logged. */
int journal_undo(struct journal *journal, size_t keep_count);

#endif
