// SPDX-License-Identifier: GPL-2.0-or-later
#include <pcap/pcap.h>
#include <unistd.h>

#include "config/capture.h"
#include "config/sizes.h"
#include "unit.h"
#include "util/strings.h"

#define SNAPSHOT_BYTES 64
#define ETHERNET "\0\0\0\0\0\0\0\0\0\0\0\0"
#define IPV4_40 "\x45\0\0\x28"
#define IPV6_1040 "\x60\0\0\0\x03\xe8"

struct capture_file {
	char path[32];
	pcap_dumper_t *dumper;
};

static struct capture_file create_capture(int link_type)
{
	struct capture_file file = { "/tmp/capture-XXXXXX" };
	pcap_t *pcap = pcap_open_dead(link_type, SNAPSHOT_BYTES);

	close(mkstemp(file.path));
	file.dumper = pcap_dump_open(pcap, file.path);
	pcap_close(pcap);
	return file;
}

static void add_frame(struct capture_file *file, const void *frame, uint32_t captured_bytes,
		      uint32_t wire_bytes)
{
	pcap_dump((u_char *)file->dumper,
		  &(struct pcap_pkthdr){ .caplen = captured_bytes, .len = wire_bytes }, frame);
}

#define ADD_FRAME(file, literal, wire_bytes) \
	add_frame(file, literal, sizeof(literal) - 1, wire_bytes)

/* Closes, reads and removes @file. Returns nullptr with the error set. */
static const struct capture *read_capture(struct capture_file *file)
{
	const struct capture *capture;

	pcap_dump_close(file->dumper);
	capture = capture_get(file->path);
	unlink(file->path);
	return capture;
}

static void assert_sizes(struct capture_file *file, const char *expected)
{
	const struct capture *capture = read_capture(file);
	char actual[64] = "";

	for (size_t i = 0; capture && i < capture->group_count; i++)
		sprintf(strchr(actual, '\0'), "%u ", capture->mean_bytes[i]);
	assert_string_equal(capture ? actual : error_get_message(), expected);
}

static void test_ethernet_frames_give_ip_lengths(void **state)
{
	struct capture_file file = create_capture(DLT_EN10MB);

	ADD_FRAME(&file, ETHERNET "\x08\x00" IPV4_40, 60); /* padded */
	ADD_FRAME(&file, ETHERNET "\x88\xa8\0\1\x81\x00\0\2\x86\xdd" IPV6_1040, 1062);
	ADD_FRAME(&file, ETHERNET "\x08\x00\x45\0\0\0\0\0\0\0" ETHERNET, 5014); /* TSO */
	ADD_FRAME(&file, ETHERNET "\x08\x06" IPV4_40, 60);			/* ARP */
	ADD_FRAME(&file, ETHERNET "\x81\x00", 60);	 /* cut off in the VLAN tag */
	ADD_FRAME(&file, ETHERNET "\x08\x00\x45\0", 60); /* cut off before the length */
	assert_sizes(&file, "40 1040 5000 ");
}

static void test_other_link_types_give_ip_lengths(void **state)
{
	struct capture_file file = create_capture(DLT_LINUX_SLL);

	ADD_FRAME(&file, ETHERNET "\0\0\x08\x00" IPV4_40, 56);
	assert_sizes(&file, "40 ");
	file = create_capture(DLT_LINUX_SLL2);
	ADD_FRAME(&file, "\x86\xdd" ETHERNET "\0\0\0\0\0\0" IPV6_1040, 1060);
	assert_sizes(&file, "1040 ");
	file = create_capture(DLT_RAW);
	ADD_FRAME(&file, IPV6_1040, 1040);
	assert_sizes(&file, "1040 ");
}

static void test_truncated_file_keeps_whole_records(void **state)
{
	struct capture_file file = create_capture(DLT_RAW);

	ADD_FRAME(&file, IPV4_40, 40);
	fputs("partial", pcap_dump_file(file.dumper));
	assert_sizes(&file, "40 ");
}

static void test_sizes_keep_mean_and_shares(void **state)
{
	unsigned short seed[3] = { 18 };
	auto_string_list canonical_forms = {};

	for (int trial = 0; trial < 20; trial++) {
		struct capture_file file = create_capture(DLT_RAW);
		double count = (double)(1 + nrand48(seed) % 3000), total_bytes = 0, full_count = 0;
		autofree char *canonical = nullptr;
		struct sizes sizes = {};
		double full_share = 0;

		for (int i = 0; i < count; i++) {
			uint32_t bytes = nrand48(seed) % 3 ? 20 + nrand48(seed) % 1480 : 1500;

			add_frame(&file, (uint8_t[]){ 0x45, 0, bytes >> 8, bytes }, 4, bytes);
			total_bytes += bytes;
			full_count += bytes == 1500;
		}
		assert_non_null(read_capture(&file));
		assert_int_equal(sizes_parse(&sizes, file.path, &canonical), 0);
		for (size_t i = 0; i < sizes.count; i++)
			full_share += (sizes.bytes[i] == 1500) / (double)sizes.count;
		assert_near(sizes.mean_bytes, total_bytes / count, 0.5);
		assert_near(full_share, full_count / count, 1.0 / CAPTURE_MAX_SIZES);
		assert_true(string_list_add_unique(&canonical_forms, strchr(canonical, '@')));
		free(sizes.bytes);
	}
}

static void test_errors_name_their_cause(void **state)
{
	struct capture_file empty = create_capture(DLT_RAW), wifi = create_capture(DLT_IEEE802_11);
	struct capture_file large = create_capture(DLT_RAW), corrupt = create_capture(DLT_RAW);

	assert_rejected(!read_capture(&empty), "has no IP packet");
	assert_rejected(!read_capture(&wifi), "link type 802.11");
	assert_int_equal(truncate(large.path, 17LL << 30), 0);
	assert_rejected(!read_capture(&large), "over the limit, 16 GiB");
	ADD_FRAME(&corrupt, IPV4_40, 40);
	fputs("a record header with an invalid length", pcap_dump_file(corrupt.dumper));
	assert_rejected(!read_capture(&corrupt), "capture length");
	assert_rejected(!capture_get("missing.pcap"), "missing.pcap: No such file");
	assert_rejected(!capture_get("/dev/null"), "regular file");
	assert_rejected(!capture_get("../README.md"), "not an uncompressed pcap");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_ethernet_frames_give_ip_lengths),
		cmocka_unit_test(test_other_link_types_give_ip_lengths),
		cmocka_unit_test(test_truncated_file_keeps_whole_records),
		cmocka_unit_test(test_sizes_keep_mean_and_shares),
		cmocka_unit_test(test_errors_name_their_cause),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
