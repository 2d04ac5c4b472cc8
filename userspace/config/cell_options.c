// SPDX-License-Identifier: GPL-2.0-or-later
/* The options of jobs, for command lines, job files and presets alike. */
#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "config/cell.h"
#include "util/parse.h"
#include "util/text.h"

#define MAX_ITERATIONS 10000
#define MAX_REPLAY_WINDOW 4096 /* XFRMA_REPLAY_ESN_MAX */
#define MAX_VOLUME_BYTES 0x1p40
#define MAX_DURATION_NS (MACBENCH_MAX_DURATION_S * 1e9)

const struct cell default_cell = {
	.operation = -1,
	.key_bytes = -1,
	.tag_bytes = -1,
	.assoc_bytes = -1,
	.layout.segments = 1,
	.sessions = 1,
	.depth = 1,
	.net.replay_window = 128,
	.precision = 0.01,
	.budget_ns = 2 * NS_PER_S,
	.scale = 1,
};

/* Copies @text in lower case, without blanks and quotes. */
static int parse_name(char *name, size_t size, const char *text)
{
	size_t length = 0;

	for (; *text; text++) {
		if (strchr(" \t'\"", *text))
			continue;
		/* An invisible character would cause an optional algorithm to be skipped. */
		if (!isascii(*text))
			return error_set(
				-EINVAL,
				"a name has a character outside ASCII, such as a no-break space");
		if (length == size - 1)
			return error_set(-ERANGE, "a name is over the limit, %zu characters",
					 length);
		name[length++] = (char)tolower((unsigned char)*text);
	}
	name[length] = '\0';
	return 0;
}

static int parse_algorithm(struct cell *cell, const char *text, char **canonical)
{
	return parse_name(cell->algorithm, sizeof(cell->algorithm), text);
}

static int parse_protocol(struct cell *cell, const char *text, char **canonical)
{
	int err = parse_name(cell->net.protocol_name, sizeof(cell->net.protocol_name), text);

	*canonical = xstrdup(cell->net.protocol_name);
	return err;
}

static int parse_label(struct cell *cell, const char *text, char **canonical)
{
	string_assign(&cell->label, text);
	return 0;
}

static int parse_size(struct cell *cell, const char *text, char **canonical)
{
	return sizes_parse(&cell->sizes, text, canonical);
}

static int parse_sessions(struct cell *cell, const char *text, char **canonical)
{
	uint64_t count = 1;
	int err = 0;

	cell->automatic_sessions = !strcasecmp(text, "auto");
	cell->session_per_cpu = !strcasecmp(text, "cpus");
	if (!cell->automatic_sessions && !cell->session_per_cpu)
		err = parse_uint(text, 1, MACBENCH_MAX_SESSIONS, &count);
	cell->sessions = count;
	return err;
}

static int parse_cpu_set(struct cell *cell, const char *text, char **canonical)
{
	if (!strcasecmp(text, "all"))
		return 0;
	if (parse_cpus(text, &cell->cpus))
		return -EINVAL;
	*canonical = format_cpus(&cell->cpus);
	return CPU_COUNT(&cell->cpus) ? 0 : error_set(-EINVAL, "the list is empty");
}

static int parse_rekey_interval(struct cell *cell, const char *text, char **canonical)
{
	uint64_t packet_count = 0;
	int err = strcasecmp(text, "never") ? parse_uint(text, 1, UINT32_MAX, &packet_count) : 0;

	cell->net.rekey_packets = packet_count;
	*canonical = packet_count ? xasprintf("%u", cell->net.rekey_packets) : nullptr;
	return err;
}

static int parse_line_rate(struct cell *cell, const char *text, char **canonical)
{
	int err = parse_bit_rate(text, &cell->net.line_bits_per_s);

	*canonical = xasprintf("%.10gGbit", cell->net.line_bits_per_s / 1e9);
	return err;
}

static int parse_freq(struct cell *cell, const char *text, char **canonical)
{
	return (*canonical = request_parse_freq(&cell->state, text)) ? 0 : -EINVAL;
}

static int parse_boost(struct cell *cell, const char *text, char **canonical)
{
	return (*canonical = request_parse_toggle(&cell->state.boost, text)) ? 0 : -EINVAL;
}

static int parse_smt(struct cell *cell, const char *text, char **canonical)
{
	return (*canonical = request_parse_toggle(&cell->state.smt, text)) ? 0 : -EINVAL;
}

static int parse_park(struct cell *cell, const char *text, char **canonical)
{
	return (*canonical = request_parse_park(&cell->state, text)) ? 0 : -EINVAL;
}

static int parse_background(struct cell *cell, const char *text, char **canonical)
{
	return (*canonical = request_parse_background(&cell->state, text)) ? 0 : -EINVAL;
}

static int parse_window(struct cell *cell, const char *text, char **canonical)
{
	autofree char *copy = xstrdup(text);
	char *end = copy, *start = strsep(&end, ":");
	struct timing *timing = &cell->timing;

	if (!end)
		return error_set(-EINVAL, "'%s' is not a start and an end, such as 5s:15s", text);
	if (parse_time(text_trim(start), &timing->window_start_ns) ||
	    parse_time(text_trim(end), &timing->window_end_ns))
		return -EINVAL;
	if (timing->window_end_ns < NS_PER_MS || (double)timing->window_end_ns > MAX_DURATION_NS)
		return error_set(-ERANGE, "the end %s is outside the limits, 1ms to %ds", end,
				 MACBENCH_MAX_DURATION_S);
	if (timing->window_start_ns >= timing->window_end_ns)
		return error_set(-EINVAL, "%s does not end after it starts", text);
	return 0;
}

/* The type of an option, the member of struct cell that it sets, and its range. */
#define MEMBER(option_type, member)                                     \
	.type = (option_type), .offset = offsetof(struct cell, member), \
	.size = sizeof(default_cell.member)
#define FLAG(member) MEMBER(OPTION_FLAG, member)
#define CHOICE(member, ...)                                             \
	MEMBER(OPTION_CHOICE, member), .choices = (const char *const[]) \
	{                                                               \
		__VA_ARGS__, nullptr                                    \
	}
#define RANGE(type, member, low, high) MEMBER(OPTION_##type, member), .min = (low), .max = (high)
#define DURATION(member) RANGE(TIME, member, NS_PER_MS, MAX_DURATION_NS)
#define CUSTOM(function) .type = OPTION_CUSTOM, .parse = (function)

/* SWEPT takes a list of values; CONDITION does too, and distinguishes rows. */
#define SWEPT .list = true
#define CONDITION .list = true, .is_condition = true
#define ATTRIBUTE(name) .attribute = MACBENCH_A_JOB_##name

/* clang-format off */
const struct option_group workload_options = {
	"What to measure (a LIST is swept, a cell for each value)",
	(const struct option_def[]){
		{ "algorithm", "LIST", "generic or driver names, as ALG",
		  SWEPT, CUSTOM(parse_algorithm) },
		{ "drivers", "default|all", "the kernel's choice, or every implementation",
		  CHOICE(all_drivers, "default", "all") },
		{ "synchronous", nullptr, "choose among the drivers without CRYPTO_ALG_ASYNC",
		  CONDITION, FLAG(synchronous) },
		{ "optional", nullptr, "skip algorithms that this kernel lacks", FLAG(optional) },
		{ "op", "LIST", "tag, verify, key, encrypt, decrypt, forged",
		  SWEPT, MEMBER(OPTION_CHOICE, operation), .choices = operation_names },
		{ "size", "LIST", "2K (default), 64-1500, 64:7+1500:1, imix, or FILE.pcap",
		  CONDITION, CUSTOM(parse_size) },
		{ "api", "LIST", "lib (the kernel's library functions), shash, ahash or aead",
		  CONDITION, CHOICE(api, "auto", "shash", "ahash", "aead", "skcipher", "lib") },
		{ "key-size", "LIST", "bytes, without salt; in authenc, the cipher's",
		  CONDITION, RANGE(BYTES, key_bytes, 0, MACBENCH_MAX_KEY_SIZE / 2.0) },
		{ "tag-size", "LIST", "bytes",
		  CONDITION, RANGE(BYTES, tag_bytes, 1, MACBENCH_MAX_TAG_SIZE) },
		{ "assoc-size", "LIST", "bytes of an AEAD's associated data",
		  CONDITION, RANGE(BYTES, assoc_bytes, 0, MACBENCH_MAX_HEADER_SIZE) },
		{ "update-size", "LIST", "hash in updates of this many bytes; 0 for one digest call",
		  CONDITION, RANGE(BYTES, update_bytes, 0, MACBENCH_MAX_SIZE), ATTRIBUTE(UPDATE_SIZE) },
		{ "segments", "LIST", "scatterlist entries",
		  CONDITION, RANGE(COUNT, layout.segments, 1, MACBENCH_MAX_SEGMENTS) },
		{ "misalign", "LIST", "bytes from a cache line",
		  CONDITION, RANGE(COUNT, layout.misalign_bytes, 0, MACBENCH_MAX_MISALIGN) },
		{ "in-place", nullptr, "one buffer for input and output",
		  CONDITION, FLAG(layout.in_place) },
		{ "working-set", "LIST", "bytes of distinct messages, over all sessions",
		  CONDITION, RANGE(BYTES, working_set_bytes, 0, MAX_VOLUME_BYTES) },
		{ "no-simd", nullptr, "run the portable code of the algorithm (x86, UML)",
		  CONDITION, FLAG(no_simd), ATTRIBUTE(NO_SIMD) },
		{ "may-backlog", "LIST", "set CRYPTO_TFM_REQ_MAY_BACKLOG: auto, yes (as kTLS) or no (as ESP)",
		  CONDITION, CHOICE(backlog_mode, "auto", "yes", "no") },
		{ "seed", "N", "replay the keys and messages of a wrong output",
		  RANGE(COUNT, seed, 1, UINT32_MAX), ATTRIBUTE(SEED) },
		{ "label", "TEXT", "a name for the rows", CUSTOM(parse_label) },
		{},
	},
};

const struct option_group placement_options = {
	"Sessions",
	(const struct option_def[]){
		{ "sessions", "LIST", "a number (default 1), cpus or auto",
		  SWEPT, CUSTOM(parse_sessions) },
		{ "depth", "LIST", "requests that each may have in flight",
		  SWEPT, RANGE(COUNT, depth, 1, MACBENCH_MAX_DEPTH) },
		{ "cpus", "CPUS", "where they run, such as 0-3,8; default all",
		  .is_condition = true, CUSTOM(parse_cpu_set) },
		{ "unbound", nullptr, "let them migrate among those CPUs",
		  CONDITION, FLAG(unbound), ATTRIBUTE(UNBOUND) },
		{ "shared", nullptr, "one transform and key for all",
		  CONDITION, FLAG(shared), ATTRIBUTE(SHARED) },
		{ "context", "LIST", "thread or softirq",
		  CONDITION, CHOICE(softirq, "thread", "softirq"), ATTRIBUTE(SOFTIRQ) },
		{ "rate", "LIST", "paced load: operations a second for each session",
		  CONDITION, RANGE(REAL, rate_hz, 0.1, 1e8) },
		{ "arrivals", "LIST", "fixed or poisson",
		  CONDITION, CHOICE(poisson, "fixed", "poisson"), ATTRIBUTE(POISSON) },
		{ "p99-budget", "LIST", "find the most sessions at that rate whose p99 is within this",
		  CONDITION, RANGE(TIME, p99_budget_ns, NS_PER_US, NS_PER_S) },
		{},
	},
};

const struct option_group resource_options = {
	"Resources (the machine is restored however macctl ends)",
	(const struct option_def[]){
		{ "freq", "LIST", "pin the CPUs: min, mid, max, kHz, or such as 1.8GHz",
		  CONDITION, CUSTOM(parse_freq) },
		{ "boost", "LIST", "on or off", CONDITION, CUSTOM(parse_boost) },
		{ "smt", "LIST", "on or off", CONDITION, CUSTOM(parse_smt) },
		{ "park", "LIST", "take CPUs offline: 1, 2-3+6, none, half, all-but-one",
		  CONDITION, CUSTOM(parse_park) },
		{ "background", "LIST", "a competing load: none, cpu, memory, or cpu:THREADS",
		  CONDITION, CUSTOM(parse_background) },
		{ "trace", nullptr, "show the cost of switches and migrations",
		  CONDITION, FLAG(trace) },
		{},
	},
};

const struct option_group net_options = {
	"Network",
	(const struct option_def[]){
		{ "protocol", "LIST", "udp, ah, esp or ktls, as in 'macctl net'",
		  CONDITION, CUSTOM(parse_protocol) },
		{ "ip-version", "LIST", "4 (default) or 6", CONDITION, CHOICE(net.ipv6, "4", "6") },
		{ "line-rate", "LIST", "ah, esp, ktls: give the cores that fill a link, such as 10Gbit",
		  CONDITION, CUSTOM(parse_line_rate) },
		{ "widen", "LIST", "udp: build a long tag by packetization or salting",
		  SWEPT, CHOICE(net.salted, "packetization", "salting") },
		{ "rekey-every", "LIST", "udp: packets between key changes, or never",
		  CONDITION, CUSTOM(parse_rekey_interval) },
		{ "mode", "LIST", "ah, esp: tunnel or transport",
		  CONDITION, CHOICE(net.transport, "tunnel", "transport") },
		{ "esn", nullptr, "ah, esp: extended sequence numbers", CONDITION, FLAG(esn) },
		{ "replay-window", "LIST", "ah, esp: packets, or 0 for none; default 128",
		  SWEPT, RANGE(COUNT, net.replay_window, 0, MAX_REPLAY_WINDOW) },
		{ "sa", "LIST", "ah, esp: per-session (default), or one shared SA",
		  SWEPT, CHOICE(net.shared_sa, "per-session", "shared") },
		{ "udp-encap", nullptr, "esp: encapsulate in UDP, as behind a NAT",
		  CONDITION, FLAG(net.udp_encap) },
		{ "pcrypt", nullptr, "esp: spread the crypto over the CPUs; needs --raise-priority",
		  CONDITION, FLAG(net.pcrypt) },
		{ "tls-version", "LIST", "ktls: 1.2, 1.3 or the cipher's newest",
		  SWEPT, CHOICE(net.tls_version, "newest", "1.2", "1.3") },
		{ "no-pad", nullptr, "ktls: set TLS_RX_EXPECT_NO_PAD in TLS 1.3",
		  CONDITION, FLAG(net.no_pad) },
		{ "sendfile", nullptr, "ktls: send from the page cache",
		  CONDITION, FLAG(net.sendfile), ATTRIBUTE(SENDFILE) },
		{ "raise-priority", nullptr, "temporarily make a named driver the system-wide default",
		  FLAG(net.may_raise_priority) },
		{},
	},
};

const struct option_group timing_options = {
	"Timing (automatic by default: it stops when the result is precise)",
	(const struct option_def[]){
		{ "duration", "T", "of one iteration, such as 500ms", DURATION(timing.duration_ns) },
		{ "window", "T1:T2", "the part that counts; default all but the first tenth",
		  CUSTOM(parse_window) },
		{ "iterations", "K", "default 6 with --duration or --window",
		  RANGE(COUNT, iterations, 1, MAX_ITERATIONS) },
		{ "paper-timing", nullptr, "--duration 20s --window 5s:15s --iterations 10",
		  FLAG(paper_timing) },
		{ "precision", "PERCENT", "the target half-width of the interval; default 1",
		  RANGE(PERCENT, precision, 0.01, 50) },
		{ "budget", "T", "the time limit for a cell to reach it; default 2s",
		  DURATION(budget_ns) },
		{ "settle", "T", "first run this long to detect a slow start", DURATION(settle_ns) },
		{ "volume", "LIST", "stream this many bytes, instead of a duration",
		  CONDITION, RANGE(BYTES, volume_bytes, 1, MAX_VOLUME_BYTES) },
		{ "scale", "FACTOR", "multiply volumes, such as by 0.01",
		  .is_condition = true, RANGE(REAL, scale, 1e-6, 1e3) },
		{},
	},
};
/* clang-format on */
