// SPDX-License-Identifier: GPL-2.0-or-later
#include "result/histogram.h"

const struct type_def histogram_type =
	STRUCT_TYPE(struct histogram, FIELD(struct histogram, ns), FIELD(struct histogram, count));
