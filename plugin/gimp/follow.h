/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Carries what a memo knows over to a layer that has since been cropped, flipped or turned. */

#pragma once

#include "develop/request.h"
#include "plugin/gimp/memo.h"

/* Pattern and black levels, from the first mosaic to the layer, and back. */
void nd_follow_sensor (const NdMemo *memo, NdSensor *sensor);
void nd_follow_sensor_back (const NdMemo *memo, NdSensor *sensor);

/* The layer's samples, with the memo's sensor, gain map, crop and pixel shape. */
NdSource *nd_follow_source (const NdMemo *memo, NdMosaic *numbers, GError **error);

/* `mosaic` is that source's. Returns it with the lens's data, as nd_source_choose_lens () finds
 * that for the first mosaic. Any thread may call it. */
NdMosaic *nd_follow_lens (const NdMemo *memo, const NdMosaic *mosaic, const NdRequest *request,
                          NdSettings *settings, GPtrArray *notes, GError **error);
