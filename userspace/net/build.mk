# SPDX-License-Identifier: GPL-2.0-or-later
PACKAGES += libnl-route-3.0 libnl-xfrm-3.0
