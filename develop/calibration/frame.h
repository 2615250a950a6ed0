/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the dark frame and the flat field share. */

#pragma once

#include "io/io.h"

/* What is kept of a calibration frame's source. */
typedef struct
{
  NdMosaic *mosaic; /* NULL once its samples are no longer needed */
  char *name;       /* NULL if there is no such frame */
  char *row_order;  /* NULL unless a FITS header states it */
  int width, height;
  int bits;
  gboolean normalised; /* floats with white at 1 */
} NdMaster;

void nd_master_init (NdMaster *master, const NdSource *source);
void nd_master_clear (NdMaster *master);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdMaster, nd_master_clear)
/* Whether its pixels lie on those of the other. `scale` gets the factor that brings the master to
 * the other's units. */
gboolean nd_master_match (const NdMaster *master, const NdMaster *other, float *scale,
                          GError **error);

/* Copies a row as floats. */
void nd_read_float_row (const NdMosaic *mosaic, int y, float *row);

typedef struct
{
  NdMaster master;
  float *gains;  /* for each pixel */
  NdGainMap map; /* their smooth part */
} NdFlat;

/* The offset is `dark`, or else the black level of `sensor`, which also has the filter. */
gboolean nd_flat_init (NdFlat *flat, const NdSource *source, const NdSource *dark,
                       const NdSensor *sensor, GError **error);
void nd_flat_clear (NdFlat *flat);
/* The gain that rendering takes from the map for each pixel of a row. */
void nd_flat_smooth_row (const NdFlat *flat, int y, float *row);
