/* SPDX-License-Identifier: GPL-3.0-or-later */
/* All that the user asks for. The preview and the final render start from the same request. */

#pragma once

#include "neural-demosaic.h"

#include <babl/babl.h>

/* It owns nothing, so it is copied by assignment. */
typedef struct
{
  NdSettings settings;
  double temperature; /* in kelvin; unless it is 0, it and the tint give the white balance */
  double tint;
  NdEngineOptions engine; /* with interned strings */
  const Babl *format;     /* what the pixels mean, when they are rendered as floats */
} NdRequest;

NdRecipe *nd_request_analyse (const NdRequest *request, NdMosaic *mosaic, GError **error);
/* An earlier analysis, developed as this request asks. */
NdRecipe *nd_request_adjust (const NdRequest *request, const NdRecipe *recipe, GError **error);
