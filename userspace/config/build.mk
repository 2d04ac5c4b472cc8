# SPDX-License-Identifier: GPL-2.0-or-later
# libpcap is used if $(CC) can link a program with it; PCAP=no leaves it out.

PCAP_LIBS := $(call get_libraries,libpcap)
ifndef PCAP
PCAP := $(call can_link,pcap/pcap.h,pcap_datalink_val_to_description_or_dlt,$(PCAP_LIBS))
endif

ifeq ($(PCAP),yes)
SOURCES := $(filter-out config/capture_stub.c,$(SOURCES))
override LDLIBS += $(PCAP_LIBS)
else
SOURCES := $(filter-out config/capture.c,$(SOURCES))
endif
