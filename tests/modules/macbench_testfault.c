// SPDX-License-Identifier: GPL-2.0-only
/*
 * Triggers one kernel fault as it loads, to prove that macvm and the debug
 * kernel notice that kind of fault.
 */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/string.h>

#define OBJECT_BYTES 96

/* A stale copy of a pointer may hide one leak from kmemleak, but not all. */
#define LEAKS 32

static char *fault = "";
module_param(fault, charp, 0400);
MODULE_PARM_DESC(fault, "The name of a fault in this module's table");

static DEFINE_MUTEX(first);
static DEFINE_MUTEX(second);
static DEFINE_SPINLOCK(spinlock);

/* Values pass through these, so that the compiler cannot see the faults. */
static u8 *object;
static unsigned int number = 40;

static void trigger_warning(void)
{
	WARN(1, "planted warning\n");
}

static void trigger_panic(void)
{
	panic("planted panic");
}

static void trigger_breakpoint(void)
{
#ifdef CONFIG_X86
	asm volatile("int3");
#endif
}

static void trigger_use_after_free(void)
{
	WRITE_ONCE(object, kzalloc(OBJECT_BYTES, GFP_KERNEL));
	if (!object)
		return;
	kfree(READ_ONCE(object));
	WRITE_ONCE(number, *READ_ONCE(object));
}

static void lock_both(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static void trigger_lock_inversion(void)
{
	lock_both(&first, &second);
	lock_both(&second, &first);
}

static void trigger_atomic_sleep(void)
{
	spin_lock(&spinlock);
	might_sleep();
	spin_unlock(&spinlock);
}

static void trigger_shift(void)
{
	WRITE_ONCE(number, 1U << READ_ONCE(number));
}

static void trigger_leak(void)
{
	int i;

	for (i = 0; i < LEAKS; i++)
		WRITE_ONCE(object, kzalloc(OBJECT_BYTES, GFP_KERNEL));
	WRITE_ONCE(object, NULL);
}

static const struct {
	const char *name;
	void (*plant)(void);
} faults[] = {
	{ "warning", trigger_warning },
	{ "panic", trigger_panic },
	{ "breakpoint", trigger_breakpoint },
	{ "use-after-free", trigger_use_after_free },
	{ "lock-inversion", trigger_lock_inversion },
	{ "atomic-sleep", trigger_atomic_sleep },
	{ "shift", trigger_shift },
	{ "leak", trigger_leak },
};

static int __init testfault_init(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(faults); i++) {
		if (!strcmp(fault, faults[i].name)) {
			faults[i].plant();
			return 0;
		}
	}
	return -EINVAL;
}

static void __exit testfault_exit(void)
{
}

module_init(testfault_init);
module_exit(testfault_exit);

MODULE_DESCRIPTION("Planted kernel faults, for macbench's tests");
MODULE_LICENSE("GPL");
