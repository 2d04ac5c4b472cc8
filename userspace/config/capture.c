// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/capture.h"

#include <errno.h>
#include <inttypes.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <pcap/pcap.h>
#include <pcap/sll.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "util/parse.h"
#include "util/strings.h"

#define MAX_FILE_BYTES (16LL << 30)
#define MAX_PACKET_BYTES 65535
#define JUMBO_FRAME_BYTES 9216
#define ETHERTYPE_QINQ 0x88a8
#define VLAN_TAG_BYTES 4
#define NO_ETHERTYPE (-1)

static const struct link_type {
	int number;
	uint32_t header_bytes;
	int ethertype_offset;
} link_types[] = {
	{ DLT_EN10MB, ETHER_HDR_LEN, offsetof(struct ether_header, ether_type) },
	{ DLT_LINUX_SLL, SLL_HDR_LEN, offsetof(struct sll_header, sll_protocol) },
	{ DLT_LINUX_SLL2, SLL2_HDR_LEN, offsetof(struct sll2_header, sll2_protocol) },
	{ DLT_NULL, sizeof(uint32_t), NO_ETHERTYPE },
	{ DLT_LOOP, sizeof(uint32_t), NO_ETHERTYPE },
	{ DLT_RAW, 0, NO_ETHERTYPE },
	{ DLT_IPV4, 0, NO_ETHERTYPE },
	{ DLT_IPV6, 0, NO_ETHERTYPE },
};

struct histogram {
	uint64_t counts[MAX_PACKET_BYTES + 1]; /* by length */
	uint64_t packet_count, total_bytes, skipped_count, oversized_count;
};

/* Returns 0 for a field that the snapshot length has cut off. */
static uint32_t read_be16(const struct pcap_pkthdr *header, const uint8_t *frame, size_t offset)
{
	return offset + 2 <= header->caplen ? frame[offset] << 8 | frame[offset + 1] : 0;
}

/* Returns the length of the IP packet in @frame without link-layer padding, or 0 if it has none. */
static uint32_t get_ip_length(const struct link_type *link, const struct pcap_pkthdr *header,
			      const uint8_t *frame)
{
	uint32_t offset = link->header_bytes, version, length;
	uint32_t ethertype = link->ethertype_offset == NO_ETHERTYPE ?
				     ETHERTYPE_IP :
				     read_be16(header, frame, link->ethertype_offset);

	for (; ethertype == ETHERTYPE_VLAN || ethertype == ETHERTYPE_QINQ; offset += VLAN_TAG_BYTES)
		ethertype = read_be16(header, frame, offset + 2);
	if ((ethertype != ETHERTYPE_IP && ethertype != ETHERTYPE_IPV6) || header->len < offset)
		return 0;
	version = read_be16(header, frame, offset) >> 12;
	if (version == 4)
		length = read_be16(header, frame, offset + offsetof(struct ip, ip_len));
	else if (version == 6)
		length = read_be16(header, frame, offset + offsetof(struct ip6_hdr, ip6_plen));
	else
		return 0;
	/* Segmentation offload can leave the length field 0. */
	if (!length && header->caplen >= offset + sizeof(struct ip))
		return header->len - offset;
	return length + (length && version == 6 ? sizeof(struct ip6_hdr) : 0);
}

static int count_lengths(pcap_t *pcap, const char *path, struct histogram *histogram)
{
	const struct link_type *link = nullptr;
	struct pcap_pkthdr *header;
	const uint8_t *frame;
	int status;

	for (size_t i = 0; i < ARRAY_SIZE(link_types); i++) {
		if (link_types[i].number == pcap_datalink(pcap))
			link = &link_types[i];
	}
	if (!link)
		return error_set(-EINVAL,
				 "link type %s is not Ethernet, Linux cooked, loopback or raw IP",
				 pcap_datalink_val_to_description_or_dlt(pcap_datalink(pcap)));
	while ((status = pcap_next_ex(pcap, &header, &frame)) > 0) {
		uint32_t length = get_ip_length(link, header, frame);

		histogram->oversized_count += length > JUMBO_FRAME_BYTES;
		if (length < sizeof(struct ip) || length > MAX_PACKET_BYTES) {
			histogram->skipped_count++;
			continue;
		}
		histogram->counts[length]++;
		histogram->packet_count++;
		histogram->total_bytes += length;
	}
	if (status == PCAP_ERROR && !feof(pcap_file(pcap)))
		return error_set(-EINVAL, "%s", pcap_geterr(pcap));
	if (status == PCAP_ERROR)
		log_message("%s: ignoring the last record: %s", path, pcap_geterr(pcap));
	return histogram->packet_count ? 0 : error_set(-EINVAL, "the capture has no IP packet");
}

/* A packet has the weight group_count and a group packet_count, so that all weights are whole. */
static void compute_groups(const struct histogram *histogram, struct capture *capture)
{
	uint64_t group_weight = histogram->packet_count, remaining_weight = 0;
	uint32_t length = 0;

	capture->group_count = MIN(histogram->packet_count, CAPTURE_MAX_SIZES);
	for (size_t group = 0; group < capture->group_count; group++) {
		uint64_t weighted_bytes = 0, weight;

		for (uint64_t missing = group_weight; missing; missing -= weight) {
			while (!remaining_weight)
				remaining_weight =
					histogram->counts[++length] * capture->group_count;
			weight = MIN(missing, remaining_weight);
			weighted_bytes += weight * length;
			remaining_weight -= weight;
		}
		capture->mean_bytes[group] = (weighted_bytes + group_weight / 2) / group_weight;
	}
}

static int read_capture(const char *path, struct capture *capture)
{
	autofree struct histogram *histogram = xcalloc(1, sizeof(*histogram));
	char message[PCAP_ERRBUF_SIZE];
	struct stat status;
	pcap_t *pcap;
	int err;

	if (stat(path, &status))
		return error_set(-EINVAL, "%m");
	if (!S_ISREG(status.st_mode))
		return error_set(-EINVAL, "a capture must be a regular file");
	if (status.st_size > MAX_FILE_BYTES)
		return error_set(-ERANGE, "the file is over the limit, %s",
				 format_bytes(MAX_FILE_BYTES).text);
	pcap = pcap_open_offline(path, message);
	if (!pcap)
		return error_set(-EINVAL, "not an uncompressed pcap or pcapng file: %s", message);
	err = count_lengths(pcap, path, histogram);
	pcap_close(pcap);
	if (err)
		return err;
	compute_groups(histogram, capture);
	log_message("%s: %" PRIu64 " IP packets with a mean length of %.1f bytes; %" PRIu64
		    " other frames skipped",
		    path, histogram->packet_count,
		    (double)histogram->total_bytes / (double)histogram->packet_count,
		    histogram->skipped_count);
	if (histogram->oversized_count)
		log_message("%s: %" PRIu64 " packets are longer than %d bytes; "
			    "disable GRO and TSO to capture the lengths on the wire",
			    path, histogram->oversized_count, JUMBO_FRAME_BYTES);
	return 0;
}

const struct capture *capture_get(const char *path)
{
	static struct ARRAY_OF(struct capture) captures;
	static struct string_index paths;
	ptrdiff_t index = string_index_find(&paths, path);
	struct capture capture;

	if (index >= 0)
		return &captures.items[index];
	if (read_capture(path, &capture))
		return error_context(nullptr, "%s", path);
	array_append(&captures, capture);
	return &captures.items[string_index_add(&paths, path)];
}
