// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prevents a crash of an emulated x86 guest that patches its own code.
 *
 * The kernel patches through a temporary int3. QEMU discards its translation of a byte before it
 * stores the new one, so another CPU can translate the int3 again in between, and keep it. The
 * kernel then oopses on a breakpoint that is no longer in memory. Another store to the byte
 * discards the stale translation.
 */
#include <linux/ftrace.h>
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/version.h>
#include <asm/processor.h>
#include <asm/special_insns.h>
#include <asm/text-patching.h>

#define MAX_CONSECUTIVE_TRAPS 16

static unsigned int retries;
module_param(retries, uint, 0444);
MODULE_PARM_DESC(retries, "Breakpoints that nothing claimed, and that were run again");

static DEFINE_PER_CPU(unsigned int, consecutive_traps);

/* Atomic, as the next patch may be writing this byte. Interrupts are off. */
static void store_unchanged(u8 *code)
{
	unsigned long cr0 = native_read_cr0();

	asm volatile("mov %1, %%cr0; lock orb $0, %0; mov %2, %%cr0"
		     : "+m"(*code)
		     : "r"(cr0 & ~X86_CR0_WP), "r"(cr0)
		     : "cc", "memory");
}

static int retry_breakpoint(struct notifier_block *block, unsigned long event, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	u8 *code;

	if (event != DIE_INT3 || user_mode(regs))
		return NOTIFY_DONE;
	code = (u8 *)regs->ip - INT3_INSN_SIZE;
	/* An int3 in memory may belong to a new patch. A permanent one reaches the limit. */
	if (READ_ONCE(*code) != INT3_INSN_OPCODE)
		this_cpu_write(consecutive_traps, 0);
	else if (this_cpu_inc_return(consecutive_traps) > MAX_CONSECUTIVE_TRAPS)
		return NOTIFY_DONE;
	store_unchanged(code);
	regs->ip = (unsigned long)code;
	retries++;
	return NOTIFY_STOP;
}

static struct notifier_block die_notifier = {
	.notifier_call = retry_breakpoint,
	.priority = INT_MIN,
};

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0) && defined(CONFIG_KPROBES_ON_FTRACE)
/* Here kprobes see the trap first, and would run it again for ever. */
static void before_kprobes(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
			   struct ftrace_regs *arguments)
{
	struct pt_regs *regs = (struct pt_regs *)ftrace_get_regs(arguments)->di;
	u8 *code = (u8 *)regs->ip - INT3_INSN_SIZE;

	if (user_mode(regs) || READ_ONCE(*code) == INT3_INSN_OPCODE)
		return;
	this_cpu_write(consecutive_traps, 0);
	store_unchanged(code);
	retries++;
}

static int __init precede_kprobes(void)
{
	static struct ftrace_ops ops = { .func = before_kprobes, .flags = FTRACE_OPS_FL_SAVE_REGS };
	char name[] = "kprobe_int3_handler";

	return ftrace_set_filter(&ops, name, strlen(name), true) ?: register_ftrace_function(&ops);
}
#else
#define precede_kprobes() 0
#endif

static int __init int3_init(void)
{
	if (!strstr(boot_cpu_data.x86_model_id, "QEMU TCG"))
		return -ENODEV;
	return precede_kprobes() ?: register_die_notifier(&die_notifier);
}

module_init(int3_init);
MODULE_DESCRIPTION("Runs stale breakpoints again under QEMU's emulation");
MODULE_LICENSE("GPL");
