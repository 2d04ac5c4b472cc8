/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * Two short instruction sequences whose durations show the state of a core. The module and macctl
 * share them. Each loop is aligned assembly, so that its speed does not depend on the build.
 *
 * The clock probe is a chain of dependent multiplications. Its length in core cycles is constant,
 * even beside a busy SMT sibling, so its duration gives the core's frequency. The contention probe
 * is a run of NOPs, limited by the dispatch width, which an SMT sibling shares.
 */
#ifndef MACBENCH_CORE_PROBES_H
#define MACBENCH_CORE_PROBES_H

#include <linux/types.h>

/* A batch of operations and the probes that follow it, without the timer's overhead. */
struct mb_probe_sample {
	__u32 session;
	__u32 ops; /* 0 if the batch is invalid; the probes are valid regardless */
	__u32 batch_ns;
	__u32 clock_ns;
	__u32 contention_ns;
};

/* Operand 0 is the loop counter, operand 1 the value of the chain, and operand 2 a constant. */
#if defined(__x86_64__) || defined(__i386__)
#define MB_ASM_MULTIPLY "imul %1, %1"
#define MB_ASM_XOR "xor %2, %1"
#define MB_ASM_ADD "add %2, %1"
#define MB_ASM_LOOP "dec %0\n\tjnz 1b"
#elif defined(__aarch64__)
#define MB_ASM_MULTIPLY "mul %w1, %w1, %w1"
#define MB_ASM_XOR "eor %w1, %w1, %w2"
#define MB_ASM_ADD "add %w1, %w1, %w2"
#define MB_ASM_LOOP "subs %w0, %w0, #1\n\tb.ne 1b"
#elif defined(__arm__)
#define MB_ASM_MULTIPLY "mul %1, %1, %1"
#define MB_ASM_XOR "eor %1, %1, %2"
#define MB_ASM_ADD "add %1, %1, %2"
#define MB_ASM_LOOP "subs %0, %0, #1\n\tbne 1b"
#endif

#ifdef MB_ASM_LOOP
#define MB_HAS_CORE_PROBES 1

/* Executes @instruction @length times in each of @rounds rounds, which is at least 1. */
#define MB_REPEAT_INSTRUCTION(instruction, length, rounds, value)              \
	do {                                                                   \
		__u32 rounds_ = (rounds);                                      \
		__asm__ volatile(".p2align 6\n1:\n\t.rept %c3\n\t" instruction \
				 "\n\t.endr\n\t" MB_ASM_LOOP                   \
				 : "+&r"(rounds_), "+&r"(value)                \
				 : "r"(0x9e3779b9), "i"(length)                \
				 : "cc", "memory");                            \
	} while (0)
#else
#define MB_HAS_CORE_PROBES 0
#define MB_ASM_MULTIPLY ""
#define MB_ASM_XOR ""
#define MB_ASM_ADD ""
#define MB_REPEAT_INSTRUCTION(instruction, length, rounds, value) \
	((void)(instruction), (void)(length), (void)(rounds), (void)(value))
#endif

/* Each probe takes about 3 us on a current core. */
#define MB_CHAIN_LENGTH 100
#define MB_CHAIN_ROUNDS 32
#define MB_CLOCK_PROBE_MULTIPLIES (MB_CHAIN_LENGTH * MB_CHAIN_ROUNDS)
#define MB_NOP_LENGTH 256
#define MB_NOP_ROUNDS 256
#define MB_CONTENTION_PROBE_NOPS (MB_NOP_LENGTH * MB_NOP_ROUNDS)

#define MB_MIN_CALIBRATION_ATTEMPTS 16
#define MB_MAX_CALIBRATION_ATTEMPTS 1024
#define MB_CALIBRATION_XOR_FACTOR 3

/* GCC underestimates the size of .rept, so inlining it can put Arm literals out of range. */
#ifdef __KERNEL__
#define MB_PROBE_FUNCTION static noinline __maybe_unused
#else
#define MB_PROBE_FUNCTION \
	[[gnu::noinline, maybe_unused]] static
#endif

MB_PROBE_FUNCTION void mb_run_clock_probe(void)
{
	__u32 value = 3;

	MB_REPEAT_INSTRUCTION(MB_ASM_MULTIPLY, MB_CHAIN_LENGTH, MB_CHAIN_ROUNDS, value);
}

MB_PROBE_FUNCTION void mb_run_contention_probe(void)
{
	__u32 value = 0;

	MB_REPEAT_INSTRUCTION("nop", MB_NOP_LENGTH, MB_NOP_ROUNDS, value);
}

/* An XOR of two different registers takes one cycle, and no renamer eliminates it. */
MB_PROBE_FUNCTION void mb_run_xor_chain(void)
{
	__u32 value = 3;

	MB_REPEAT_INSTRUCTION(MB_ASM_XOR, MB_CHAIN_LENGTH,
			      MB_CALIBRATION_XOR_FACTOR * MB_CHAIN_ROUNDS, value);
}

/* Lowers *@min_ns to the duration of @function, if that is shorter and not 0. */
static inline void mb_update_min_duration(void (*function)(void), __u64 (*read_ns)(void),
					  __u32 *min_ns)
{
	__u64 start_ns = read_ns(), ns;

	function();
	ns = read_ns() - start_ns;
	if (ns && ns < *min_ns)
		*min_ns = (__u32)ns;
}

/*
 * Returns the length of the clock probe in core cycles, or 0 if it is unknown. The latency of a
 * multiplication is a whole number of cycles, so rounding removes the error of the measurement.
 * A busy sibling can slow the XOR chain by over a fifth, so attempts continue until the ratio is
 * within a tenth of a whole number.
 */
static inline __u32 mb_calibrate_clock_probe(__u64 (*read_ns)(void))
{
	const __u32 max_ns = 1000000;
	__u32 multiply_ns = max_ns, xor_ns = max_ns, tenths = 0;
	int i;

	for (i = 1; MB_HAS_CORE_PROBES && i <= MB_MAX_CALIBRATION_ATTEMPTS; i++) {
		mb_update_min_duration(mb_run_clock_probe, read_ns, &multiply_ns);
		mb_update_min_duration(mb_run_xor_chain, read_ns, &xor_ns);
		if (i < MB_MIN_CALIBRATION_ATTEMPTS)
			continue;
		if (multiply_ns == max_ns || xor_ns == max_ns)
			return 0;
		tenths = 10 * MB_CALIBRATION_XOR_FACTOR * multiply_ns / xor_ns;
		if ((tenths + 1) % 10 <= 1)
			break;
	}
	return (tenths + 5) / 10 * MB_CLOCK_PROBE_MULTIPLIES;
}

#endif
