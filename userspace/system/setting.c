// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/setting.h"

#include <errno.h>

#include "system/sysfs.h"
#include "util/journal.h"

#define READ_BACK_TIMEOUT_NS NS_PER_S

int setting_save(const char *path)
{
	autofree char *old_value = sysfs_read_text("%s", path);

	return old_value ? journal_append(&state_journal, path, old_value) : -ENOENT;
}

/* Ignores the error if the file has @value already: the kernel rejects some redundant writes. */
static int write_value(const char *path, const char *value)
{
	autofree char *old_value = sysfs_read_text("%s", path);
	int err = sysfs_write(path, value);

	return streq(old_value, value) ? 0 : err;
}

int setting_write(const char *path, const char *value)
{
	int err = setting_save(path);

	err = err ?: write_value(path, value);
	err = err ?: sysfs_wait_for_value(path, value, READ_BACK_TIMEOUT_NS);
	if (!err)
		state_journal.entries.items[state_journal.entries.count - 1].new_value =
			xstrdup(value);
	return err;
}

static bool is_overwritten(const struct journal_entry *entry)
{
	array_for_each(other, &state_journal.entries) {
		if (other > entry && other->new_value && streq(other->key, entry->key))
			return true;
	}
	return false;
}

int setting_verify_all(void)
{
	int err = 0;

	array_for_each(entry, &state_journal.entries) {
		if (!err && entry->new_value && !is_overwritten(entry))
			err = sysfs_wait_for_value(entry->key, entry->new_value, 0);
	}
	return err;
}

/*
 * A policy whose CPUs another process took offline rejects writes, but keeps macctl's limits for
 * when they come online. Its first CPU is therefore brought online for the write.
 */
static int write_inactive_policy(const char *path, const char *value)
{
	static const char prefix[] = CPU_DIR "/cpufreq/policy";
	autofree char *online_path = nullptr;
	int err;

	if (!starts_with(path, prefix))
		return -EBUSY;
	online_path =
		xasprintf(CPU_DIR "/cpu%ld/online", strtol(path + strlen(prefix), nullptr, 10));
	err = sysfs_write(online_path, "1");
	if (err)
		return err;
	err = write_value(path, value);
	return sysfs_write(online_path, "0") ? -EIO : err;
}

static int restore_setting(const char *path, const char *value)
{
	static uint64_t timeout_ns = READ_BACK_TIMEOUT_NS;
	int err = write_value(path, value);

	if (err == -EBUSY)
		return write_inactive_policy(path, value);
	if (err)
		return err == -ENOENT ? 0 : err; /* the setting was removed with its driver */
	/*
	 * macctl's request is withdrawn even if another, such as a thermal limit, now takes
	 * precedence. That may apply to every policy, so consecutive mismatches wait only once.
	 */
	err = sysfs_wait_for_value(path, value, timeout_ns);
	if (err)
		error_log();
	timeout_ns = err ? 0 : READ_BACK_TIMEOUT_NS;
	return 0;
}

DEFINE_UNDO_HANDLER(CPU_DIR "/", restore_setting)
