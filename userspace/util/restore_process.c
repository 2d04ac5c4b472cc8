// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/restore_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base.h"

#define PROGRAM_FD 9

/*
 * The process is a shell, so that killing macctl by name or executable does not match it, and has
 * its own session, so that a signal to the process group does not reach it. Its stdin is a pipe
 * that closes when macctl dies. It holds macctl's executable open, in case the file is replaced.
 */
static char script[] = "trap '' HUP INT QUIT TERM PIPE; read -r line; "
		       "exec /proc/self/fd/9 state restore --wait";

static pid_t pid;
static int pipe_write_fd;

static int spawn_shell(int input_fd, int program_fd)
{
	char *argv[] = { "sh", "-c", script, "macbench-restore", nullptr };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int err;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, program_fd, PROGRAM_FD);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	err = posix_spawn(&pid, "/bin/sh", &actions, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return err;
}

/* Failure is ignored: a container may forbid it. */
static void disable_oom_kill(void)
{
	autofree char *path = xasprintf("/proc/%d/oom_score_adj", pid);
	FILE *file = fopen(path, "we");

	if (file) {
		fputs("-1000", file);
		fclose(file);
	}
}

int restore_process_start(void)
{
	int program_fd = open("/proc/self/exe", O_PATH | O_CLOEXEC), pipe_fds[2], err;

	if (program_fd < 0 || pipe2(pipe_fds, O_CLOEXEC)) {
		err = errno;
	} else {
		err = spawn_shell(pipe_fds[0], program_fd);
		close(pipe_fds[0]);
		pipe_write_fd = pipe_fds[1];
		if (err)
			close(pipe_write_fd);
	}
	if (program_fd >= 0)
		close(program_fd);
	if (err)
		return error_set(-err, "cannot start the restore process (/bin/sh): %s",
				 strerror(err));
	disable_oom_kill();
	return 0;
}

void restore_process_stop(void)
{
	kill(pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
	close(pipe_write_fd);
}
