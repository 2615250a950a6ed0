/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The output spaces' matrices. */

#pragma once

#include "neural-demosaic.h"

static inline gboolean
nd_space_is_camera (NdSpace space)
{
  return space == ND_SPACE_CAMERA || space == ND_SPACE_CAMERA_LINEAR;
}

/* Nine numbers that take linear sRGB to a space's primaries. Not for the camera spaces. */
const double *nd_space_from_srgb (NdSpace space);
/* What each of its primaries adds to the luminance. */
const double *nd_space_luminance (NdSpace space);
