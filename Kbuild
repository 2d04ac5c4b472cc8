# SPDX-License-Identifier: GPL-2.0-only
# In a kernel tree, Kconfig makes these choices. Out of it, every module that is here is built.
ifdef KBUILD_EXTMOD
export CONFIG_MACBENCH := m
export CONFIG_MACBENCH_ALGS := m
CONFIG_MACBENCH_TEST_MODULES := $(if $(wildcard $(src)/tests/modules/Kbuild),m)
endif

obj-$(CONFIG_MACBENCH) += kmod/
obj-$(CONFIG_MACBENCH_ALGS) += kmod/algs/
obj-$(CONFIG_MACBENCH_TEST_MODULES) += tests/modules/
