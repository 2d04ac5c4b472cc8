// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/state.h"

#include <errno.h>
#include <unistd.h>

#include "system/cpus.h"
#include "system/frequency.h"
#include "system/setting.h"
#include "util/journal.h"

/* Long enough for the restore process of a macctl that was just killed to finish. */
#define LOCK_TIMEOUT_NS (2 * NS_PER_S)
#define LOCK_POLL_US 20000

/*
 * The journal has the CPU entries first and the frequency entries after them, because a policy can
 * be changed only while it has a CPU online. A frequency sweep undoes only the latter.
 */
static struct {
	bool lock_attempted, locked, modified;
	bool cpus_valid, frequency_valid;
	struct state_request request;
	cpu_set_t session_cpus, online;
	size_t cpu_entry_count;
} applied;

/* Returns the number of entries that a dead process had left. On success the journal is open. */
static int open_and_undo_journal(bool wait)
{
	int err = journal_open(&state_journal, wait);
	size_t count = state_journal.entries.count;

	err = err ?: journal_undo(&state_journal, 0);
	if (err)
		journal_close(&state_journal);
	else if (count)
		log_message("restored the CPU settings that an earlier macctl had changed");
	return err ?: (int)count;
}

int state_recover(bool wait)
{
	struct journal snapshot = {};
	bool is_empty;
	pid_t owner;
	int count;

	/* A process that locks the journal undoes it, so do not wait for an empty one. */
	is_empty = wait && !journal_open_readonly(&snapshot, &owner) && !snapshot.entries.count;
	journal_close(&snapshot);
	count = is_empty ? 0 : open_and_undo_journal(wait);
	journal_close(&state_journal);
	return count;
}

static int acquire_lock(void)
{
	static uint64_t deadline_ns; /* one timeout for all cells */
	int err;

	if (!deadline_ns)
		deadline_ns = get_monotonic_ns() + LOCK_TIMEOUT_NS;
	while ((err = open_and_undo_journal(false)) == -EBUSY && get_monotonic_ns() < deadline_ns)
		usleep(LOCK_POLL_US);
	applied.locked = err >= 0;
	return applied.locked ? 0 : err;
}

static bool changes_machine(const struct state_request *request)
{
	return request->smt || request->parking || request->boost || request->level;
}

/*
 * A run that changes nothing takes the lock too, so that no other macctl changes the machine during
 * it. For such a run failure is not an error, since it may lack the privilege.
 */
static int lock_for_request(const struct state_request *request)
{
	int err = 0;

	if (!applied.locked && (changes_machine(request) || !applied.lock_attempted))
		err = acquire_lock();
	applied.lock_attempted = true;
	if (!changes_machine(request))
		return 0;
	applied.modified = !err;
	return err;
}

static bool has_same_cpus(const struct state_request *a, const struct state_request *b)
{
	return a->smt == b->smt && a->parking == b->parking && CPU_EQUAL(&a->parked, &b->parked);
}

static bool has_same_frequency(const struct state_request *a, const struct state_request *b)
{
	return a->boost == b->boost && a->level == b->level && a->khz == b->khz;
}

int state_verify(void)
{
	cpu_set_t online;

	if (!applied.modified || !changes_machine(&applied.request))
		return 0;
	online = cpus_get_online();
	if (!CPU_EQUAL(&online, &applied.online))
		return error_set(-ESTALE, "another process changed the set of online CPUs");
	return setting_verify_all() ? error_context(-ESTALE, "another process changed a setting") :
				      0;
}

static int apply_cpus(const struct state_request *request)
{
	int err = journal_undo(&state_journal, 0);

	if (!err)
		err = cpus_apply(request);
	applied.cpu_entry_count = state_journal.entries.count;
	applied.online = cpus_get_online();
	return err;
}

static int apply_frequency(const struct state_request *request, const cpu_set_t *cpus)
{
	int err = journal_undo(&state_journal, applied.cpu_entry_count);
	cpu_set_t required;

	CPU_AND(&required, &applied.online, CPU_COUNT(cpus) ? cpus : &applied.online);
	return err ? err : frequency_apply(request, &required);
}

int state_apply(const struct state_request *request, const cpu_set_t *cpus)
{
	int err = lock_for_request(request);

	if (!applied.modified)
		return err;

	applied.cpus_valid &= has_same_cpus(request, &applied.request) && !state_verify();
	applied.frequency_valid &= applied.cpus_valid &&
				   has_same_frequency(request, &applied.request) &&
				   CPU_EQUAL(cpus, &applied.session_cpus);
	applied.request = *request;
	applied.session_cpus = *cpus;

	if (!applied.cpus_valid) {
		err = apply_cpus(request);
		applied.cpus_valid = !err;
	}
	if (!err && !applied.frequency_valid) {
		err = apply_frequency(request, cpus);
		applied.frequency_valid = !err;
	}
	/* To the caller, -EBUSY means that another macctl has the lock. */
	return err == -EBUSY ? -EAGAIN : err;
}

int state_release(void)
{
	int err;

	if (!applied.locked)
		return 0;
	err = journal_undo(&state_journal, 0);
	journal_close(&state_journal);
	memset(&applied, 0, sizeof(applied));
	return err;
}
