/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The request loop of a peer program. Each line of input gets one line of output:
 *
 *	compute ALG KEY NONCE AAD MSG	the ciphertext and then the tag
 *	time ALG KEY NONCE AAD MSG	the CPU time in nanoseconds, in the fastest batch
 *
 * ALG is the kernel's name. Bytes are in hex, and "-" is the empty string.
 */
#pragma once

#include <algorithm>
#include <cmath>
#include <ctime>
#include <format>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

using Bytes = std::vector<unsigned char>;

struct Request {
	Bytes key, nonce, aad, message, output;
};

/* A factory sets the key, and returns the operation that processes one message. */
using Operation = std::function<void()>;
using Factory = std::function<Operation(Request &)>;
using Factories = std::map<std::string, Factory>;

inline double measure_batch_ns(const Operation &operation, long count)
{
	timespec start, end;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	for (long i = 0; i < count; i++)
		operation();
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
	return (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
}

inline double measure_min_ns(const Operation &operation)
{
	constexpr double min_batch_ns = 2e6;
	constexpr int batch_count = 20;
	double min_ns = INFINITY;
	long count = 1;

	while (measure_batch_ns(operation, count) < min_batch_ns)
		count *= 2;
	for (int i = 0; i < batch_count; i++)
		min_ns = std::min(min_ns, measure_batch_ns(operation, count) / count);
	return min_ns;
}

inline Bytes read_bytes()
{
	std::string hex;
	Bytes bytes;

	std::cin >> hex;
	for (size_t i = 0; i + 1 < hex.size(); i += 2)
		bytes.push_back(std::stoi(hex.substr(i, 2), nullptr, 16));
	return bytes;
}

inline int serve_requests(const Factories &factories)
{
	std::string command, algorithm;

	while (std::cin >> command >> algorithm) {
		Request request = { read_bytes(), read_bytes(), read_bytes(), read_bytes(), {} };

		try {
			Operation operation = factories.at(algorithm)(request);

			if (command == "time") {
				std::cout << measure_min_ns(operation);
			} else {
				operation();
				for (unsigned char value : request.output)
					std::cout << std::format("{:02x}", value);
			}
		} catch (const std::exception &error) {
			std::cerr << algorithm << ": " << error.what() << std::endl;
			return 1;
		}
		std::cout << std::endl;
	}
	return 0;
}
