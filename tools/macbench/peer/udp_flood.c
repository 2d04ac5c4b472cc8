// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sends UDP datagrams as fast as possible, and prints their number per second.
 *
 *     udp_flood ADDRESS BYTES COUNT [NAMESPACE]
 *
 * With NAMESPACE, the file of the network namespace that has ADDRESS, it also receives each one.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double get_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int open_receiver(const char *namespace_path, const struct sockaddr_in *address)
{
	int fd;

	if (setns(open(namespace_path, O_RDONLY), CLONE_NEWNET))
		err(EXIT_FAILURE, "cannot enter the namespace %s", namespace_path);
	fd = socket(AF_INET, SOCK_DGRAM, 0);
	if (fd < 0 || bind(fd, (const struct sockaddr *)address, sizeof(*address)))
		err(EXIT_FAILURE, "cannot bind the receiver");
	return fd;
}

int main(int argc, char **argv)
{
	static char payload[UINT16_MAX];
	struct sockaddr_in address = { AF_INET, htons(5001) };
	int sender = socket(AF_INET, SOCK_DGRAM, 0), receiver;
	long bytes, count;
	double start_s;

	if (argc < 4 || inet_pton(AF_INET, argv[1], &address.sin_addr) != 1)
		errx(EXIT_FAILURE, "usage: udp_flood ADDRESS BYTES COUNT [NAMESPACE]");
	bytes = strtol(argv[2], nullptr, 10);
	if (bytes < 0 || bytes > UINT16_MAX)
		errx(EXIT_FAILURE, "BYTES is %ld, outside 0 to %d", bytes, UINT16_MAX);
	count = strtol(argv[3], nullptr, 10);
	receiver = argc > 4 ? open_receiver(argv[4], &address) : -1;
	if (sender < 0 || connect(sender, (struct sockaddr *)&address, sizeof(address)))
		err(EXIT_FAILURE, "cannot connect to %s", argv[1]);
	start_s = get_seconds();
	for (long i = 0; i < count; i++) {
		if (send(sender, payload, bytes, 0) != bytes ||
		    (receiver >= 0 && recv(receiver, payload, bytes, 0) != bytes))
			err(EXIT_FAILURE, "cannot transfer datagram %ld", i);
	}
	printf("%.0f\n", (double)count / (get_seconds() - start_s));
	return EXIT_SUCCESS;
}
