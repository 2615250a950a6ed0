/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Measures lateral chromatic aberration from the mosaic. */

#pragma once

#include "core/analysis/fringes-fit.h"

/* For red and then blue: the terms, and whether the picture has the edges to show them.
 * Where it has not, the terms mean nothing. */
gboolean nd_measure_fringes (const NdMosaic *mosaic, const NdSensor *sensor, int threads,
                             double terms[2][ND_FRINGE_TERMS], gboolean shown[2], GError **error);
