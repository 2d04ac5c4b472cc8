// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The journal file has one line per entry: "BOOT_ID KEY VALUE". It is read only through the
 * journal's descriptor, because closing any other descriptor for it would release the POSIX lock.
 */
#include "util/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "util/restore_process.h"

const char *system_root = "";
struct journal state_journal;

static struct undo_handler *handlers;

void journal_register_handler(struct undo_handler *handler)
{
	handler->next = handlers;
	handlers = handler;
}

static const struct undo_handler *find_handler(const char *key)
{
	const struct undo_handler *handler = handlers;

	while (handler && !starts_with(key, handler->key_prefix))
		handler = handler->next;
	return handler;
}

static const char *get_boot_id(void)
{
	static char *id;

	if (!id)
		id = file_read_value("%s/proc/sys/kernel/random/boot_id", system_root);
	return id ?: "unknown";
}

static void push_entry(struct journal *journal, const char *key, const char *value, off_t offset)
{
	array_append(&journal->entries,
		     (struct journal_entry){ xstrdup(key), xstrdup(value), offset });
}

static void pop_entry(struct journal *journal)
{
	struct journal_entry *entry = &journal->entries.items[--journal->entries.count];

	free(entry->key);
	free(entry->value);
	free(entry->new_value);
}

/* Skips a truncated line, and lines from an earlier boot (/run may be on a disk). */
static void load_entries(struct journal *journal)
{
	off_t size = lseek(journal->fd, 0, SEEK_END);
	autofree char *text = xcalloc(size > 0 ? size + 1 : 1, 1);
	char *rest = text, *line;

	if (size <= 0 || pread(journal->fd, text, size, 0) < 0)
		return;
	while ((line = strsep(&rest, "\n")) && rest) {
		const char *boot_id = strsep(&line, " "), *key = strsep(&line, " ");

		if (line && streq(boot_id, get_boot_id()) && find_handler(key))
			push_entry(journal, key, line, boot_id - text);
	}
}

/* 0 if the file is not locked; -1 if the owner is in another PID namespace. */
static pid_t get_lock_owner(int fd)
{
	struct flock lock = { .l_type = F_WRLCK };

	if (fcntl(fd, F_GETLK, &lock) || lock.l_type == F_UNLCK)
		return 0;
	return lock.l_pid > 0 ? lock.l_pid : -1;
}

static int open_file(struct journal *journal, int flags)
{
	autofree char *path = xasprintf("%s" JOURNAL_PATH, system_root);
	int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600), err = -errno;

	if (fd < 0)
		return error_set(err, "cannot open " JOURNAL_PATH ": %s%s", strerror(-err),
				 geteuid() ? "; changing the machine's state needs root" : "");
	*journal = (struct journal){ .is_open = true, .fd = fd };
	return 0;
}

int journal_open(struct journal *journal, bool wait)
{
	autofree char *directory = xasprintf("%s" JOURNAL_DIRECTORY, system_root);
	struct flock lock = { .l_type = F_WRLCK };
	int err;

	mkdir(directory, 0755);
	if (open_file(journal, O_RDWR | O_CREAT | O_APPEND))
		return -EACCES;
	if (fcntl(journal->fd, wait ? F_SETLKW : F_SETLK, &lock)) {
		err = error_set(-EBUSY, "another macctl (process %d) controls the machine's state",
				get_lock_owner(journal->fd));
	} else {
		load_entries(journal);
		/* A new line must not be appended to a truncated one. */
		if (journal->entries.count || !ftruncate(journal->fd, 0))
			return 0;
		err = error_set(-EIO, "cannot write " JOURNAL_PATH ": %m");
	}
	journal_close(journal);
	return err;
}

int journal_open_readonly(struct journal *journal, pid_t *owner)
{
	int err = open_file(journal, O_RDONLY);

	*owner = 0;
	if (err)
		return err == -ENOENT ? 0 : err;
	load_entries(journal);
	*owner = get_lock_owner(journal->fd);
	return 0;
}

void journal_close(struct journal *journal)
{
	if (journal->holds_restore_process)
		restore_process_stop();
	if (journal->is_open)
		close(journal->fd);
	while (journal->entries.count)
		pop_entry(journal);
	array_free(&journal->entries);
	*journal = (struct journal){};
}

int journal_append(struct journal *journal, const char *key, const char *value)
{
	autofree char *line = xasprintf("%s %s %s\n", get_boot_id(), key, value);
	off_t offset;

	/* A mock system needs no restore process. */
	if (!journal->holds_restore_process && !*system_root) {
		int err = restore_process_start();

		if (err)
			return err;
		journal->holds_restore_process = true;
	}
	offset = lseek(journal->fd, 0, SEEK_END);
	errno = ENOSPC; /* for a short write */
	if (write(journal->fd, line, strlen(line)) != (ssize_t)strlen(line)) {
		error_record("cannot write " JOURNAL_PATH ": %m");
		return ftruncate(journal->fd, offset) ? -EIO : -ENOSPC;
	}
	push_entry(journal, key, value, offset);
	return 0;
}

int journal_undo(struct journal *journal, size_t keep_count)
{
	bool failed = false;

	for (size_t index = journal->entries.count; index-- > keep_count;) {
		const struct journal_entry *entry = &journal->entries.items[index];

		if (find_handler(entry->key)->undo(entry->key, entry->value)) {
			error_log();
			failed = true;
		}
		failed = failed || ftruncate(journal->fd, entry->offset);
		if (!failed)
			pop_entry(journal);
	}
	if (failed)
		return error_set(-EIO,
				 "the machine's state is not fully restored; run 'macctl state "
				 "restore' to retry, or delete %s to discard its %zu entries",
				 JOURNAL_PATH, journal->entries.count);
	return 0;
}
