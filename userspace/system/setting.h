/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Journaled writes to sysfs files. They need state_journal to be open. */
#ifndef MACCTL_SYSTEM_SETTING_H
#define MACCTL_SYSTEM_SETTING_H

/* Journals the value of a file that is about to change, possibly as a side effect of another. */
int setting_save(const char *path);

/* Journals the old value, writes @value, and waits until the file reads it back. */
int setting_write(const char *path, const char *value);

/* Fails if a file no longer contains the value of its last setting_write(). */
int setting_verify_all(void);

#endif
