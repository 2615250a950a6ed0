/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Medians and other quantiles. */

#pragma once

#include <glib.h>

/* Reorders the values, of which there is at least one. `share` is from 0 to 1. */
double nd_quantile (double *values, int count, double share);
