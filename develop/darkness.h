/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells a frame that shows nothing but noise. */

#pragma once

#include "neural-demosaic.h"

/* Whether no place and no colour is brighter than another by more than the noise. */
gboolean nd_mosaic_is_dark (const NdMosaic *mosaic);
