/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A model's way in and out of its graph. Each kind has a header in this folder. */

#pragma once

#include "net/pack.h"
#include "net/transform/form.h"
#include "neural-demosaic.h"

typedef struct
{
  NdTransformKind kind;
  float input_scale, sigma_scale, output_scale, lift_sigmas;
  guint sensors; /* with masks, a bit for each NdCfaKind that the network has learnt */
} NdTransform;

const NdTransformForm *nd_transform_form (const NdTransform *transform);
gboolean nd_transform_suits (const NdTransform *transform, NdCfaKind sensor);

/* Sets the transform's part of a pack that has its noise. `told` scales the noise's sigma. */
void nd_transform_complete (const NdTransform *transform, double top_gain, double told,
                            NdPack *pack);

/* A model file's description, as JSON. */
gboolean nd_transform_read (NdTransform *transform, const char *text, GError **error);
char *nd_transform_describe (const NdTransform *transform);
