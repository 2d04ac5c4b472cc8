// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/callgrind.h"

#include <argz.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#define HAVE_CALLGRIND 1
#else
#define HAVE_CALLGRIND 0
#define RUNNING_ON_VALGRIND 0
#define CALLGRIND_TOGGLE_COLLECT
#define CALLGRIND_DUMP_STATS
#endif

#include "util/file.h"
#include "util/interrupt.h"

/* The path of callgrind's dump files, without their numeric suffix. */
#define DUMPS_VARIABLE "MACCTL_TLS_DUMPS"

/* The caches are those of the paper's i7-4700HQ, so that estimates do not depend on the host's. */
static const char *const valgrind_command[] = {
	"valgrind",
	"--command-line-only=yes",
	"--tool=callgrind",
	"--quiet",
	"--vgdb=no",
	"--dump-line=no",
	"--collect-atstart=no",
	"--cache-sim=yes",
	"--branch-sim=yes",
	"--I1=32768,8,64",
	"--D1=32768,8,64",
	"--LL=6291456,12,64",
	("--callgrind-out-file=%q{" DUMPS_VARIABLE "}"),
};

#define EVENTS_LINE "events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim\n"
#define SUMMARY_PREFIX "summary:"
enum event {
	IR,
	DR,
	DW,
	I1MR,
	D1MR,
	D1MW,
	ILMR,
	DLMR,
	DLMW,
	BC,
	BCM,
	BI,
	BIM,
	EVENTS
};

static const char *dump_prefix;
static const double *weights;

bool tls_callgrind_init_worker(const double *event_weights)
{
	weights = event_weights;
	dump_prefix = getenv(DUMPS_VARIABLE);
	return dump_prefix && RUNNING_ON_VALGRIND;
}

/* Counts at the end of the line are omitted when they are zero. */
static bool read_dump(FILE *dump, double *counts)
{
	bool known_events = false;
	char line[512];

	while (fgets(line, sizeof(line), dump)) {
		char *cursor = line + strlen(SUMMARY_PREFIX);

		known_events |= streq(line, EVENTS_LINE);
		if (!starts_with(line, SUMMARY_PREFIX))
			continue;
		for (int event = 0; event < EVENTS; event++)
			counts[event] = strtod(cursor, &cursor);
		return known_events;
	}
	return false;
}

static void start_collecting(void)
{
	CALLGRIND_TOGGLE_COLLECT;
}

static void add_dump(struct tls_reading *total)
{
	static unsigned int dump_count;
	autofree char *path = xasprintf("%s.%u", dump_prefix, ++dump_count);
	FILE *dump = fopen(path, "re");
	double counts[EVENTS] = {};
	bool found = dump && read_dump(dump, counts);
	const double terms[TLS_WEIGHTS] = { counts[IR], counts[BCM] + counts[BIM],
					    counts[I1MR] + counts[D1MR] + counts[D1MW],
					    counts[ILMR] + counts[DLMR] + counts[DLMW] };

	if (dump)
		fclose(dump);
	unlink(path);
	for (int i = 0; i < TLS_WEIGHTS; i++) {
		total->value[TLS_INSTRUCTIONS + i] += terms[i];
		total->value[TLS_ESTIMATED_CYCLES] += found ? weights[i] * terms[i] : NAN;
	}
}

static void stop_collecting(struct tls_reading *total)
{
	CALLGRIND_TOGGLE_COLLECT;
	CALLGRIND_DUMP_STATS;
	add_dump(total);
}

const struct tls_meter_ops tls_callgrind_meter = { start_collecting, stop_collecting,
						   TLS_ESTIMATED_CYCLES, TLS_L2_MISSES };

/* Sets the argz vector to the valgrind command, this program and its arguments. */
static void build_command(char **argz, size_t *length)
{
	autofree char *program = realpath("/proc/self/exe", nullptr), *argument = nullptr;
	FILE *own_command = fopen("/proc/self/cmdline", "re");
	size_t capacity = 0;

	for (size_t i = 0; i < ARRAY_SIZE(valgrind_command); i++)
		argz_add(argz, length, valgrind_command[i]);
	for (int i = 0; own_command && getdelim(&argument, &capacity, 0, own_command) > 0; i++)
		argz_add(argz, length, !i && program ? program : argument);
	if (own_command)
		fclose(own_command);
}

static int spawn_worker(struct callgrind_worker *worker, int output_fd)
{
	autofree char *prefix = xasprintf("%s/counts", worker->directory);
	autofree char *log_path = xasprintf("%s/log", worker->directory), *argz = nullptr;
	autofree char **argv = nullptr;
	posix_spawn_file_actions_t actions;
	size_t length = 0;
	int err;

	build_command(&argz, &length);
	argv = xcalloc(argz_count(argz, length) + 1, sizeof(*argv));
	argz_extract(argz, length, argv);
	setenv(DUMPS_VARIABLE, prefix, 1);
	/* Lazy binding would add the symbol lookup to the first call of each library function. */
	setenv("LD_BIND_NOW", "1", 1);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_path, O_WRONLY | O_CREAT,
					 0600);
	err = posix_spawnp(&worker->pid, valgrind_command[0], &actions, nullptr, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return err;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static void free_worker(struct callgrind_worker *worker)
{
	if (worker->output)
		fclose(worker->output);
	nftw(worker->directory, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
	free(worker->directory);
}

int tls_callgrind_start_worker(struct callgrind_worker *worker)
{
	const char *tmpdir = getenv("TMPDIR");
	autofree char *directory =
		xasprintf("%s/macctl-XXXXXX", tmpdir && *tmpdir ? tmpdir : P_tmpdir);
	int pipe_fds[2], err;

	if (!HAVE_CALLGRIND)
		return error_set(-ENOENT, "this macctl was built without valgrind's headers: "
					  "install valgrind and rebuild it");
	if (!mkdtemp(directory))
		return error_set(-ENOENT, "cannot create %s for callgrind's dumps: %m", directory);
	worker->directory = xstrdup(directory);
	if (pipe2(pipe_fds, O_CLOEXEC)) {
		err = errno;
	} else {
		worker->output = fdopen(pipe_fds[0], "r");
		err = worker->output ? spawn_worker(worker, pipe_fds[1]) : ENOMEM;
		close(pipe_fds[1]);
	}
	if (!err)
		return 0;
	free_worker(worker);
	return error_set(-ENOENT, "the callgrind meter needs valgrind, which cannot be run: %s",
			 strerror(err));
}

int tls_callgrind_stop_worker(struct callgrind_worker *worker, bool complete)
{
	autofree char *log = nullptr;
	int status = 0;

	if (is_interrupted())
		kill(worker->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0));
	log = file_read_value("%s/log", worker->directory);
	free_worker(worker);
	if (is_interrupted() || (complete && !status))
		return 0;
	if (log && *log)
		fprintf(stderr, "%s\n", log);
	if (WIFSIGNALED(status))
		return error_set(-EIO, "valgrind was killed: %s", strsignal(WTERMSIG(status)));
	if (status)
		return error_set(-EIO, "valgrind failed with status %d", WEXITSTATUS(status));
	return error_set(-EIO, "valgrind ended before the last measurement");
}
