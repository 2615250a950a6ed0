/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the dark frame and the flat field share. */

#pragma once

#include "io/io.h"

/* A short exposure's mean may lie a little under that of its dark. */
#define ND_BRIGHTER 1.1

typedef enum
{
  ND_ROWS_UNSTATED, /* a FITS without ROWORDER */
  ND_ROWS_TOP_DOWN,
  ND_ROWS_BOTTOM_UP,
} NdRowOrder;

typedef enum
{
  ND_FACT_GAIN,
  ND_FACT_OFFSET,
  ND_FACT_ISO,
  ND_FACT_SECONDS,
  ND_FACT_CELSIUS,
  ND_N_FACTS,
} NdFact;

/* What is kept of a calibration frame's source. */
typedef struct
{
  NdMosaic *mosaic; /* NULL once its samples are no longer needed */
  char *name;       /* NULL if there is no such frame */
  char *type;       /* IMAGETYP in capitals, or "" */
  gboolean is_fits;
  NdRowOrder row_order;
  int width, height;
  int bits;
  gboolean normalised;      /* floats with white at 1 */
  double level;             /* the mean sample */
  double facts[ND_N_FACTS]; /* NAN where the file is silent */
} NdMaster;

/* How a master is laid on another frame. */
typedef struct
{
  float scale;      /* brings it to the other's units */
  gboolean flipped; /* its rows run the other way */
} NdMatch;

void nd_master_init (NdMaster *master, const NdSource *source);
void nd_master_clear (NdMaster *master);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdMaster, nd_master_clear)
/* Fails unless its pixels can be laid on those of the other. */
gboolean nd_master_match (const NdMaster *master, const NdMaster *other, NdMatch *match,
                          GError **error);
/* The row that lies on the other's row `y`, in the other's units. */
void nd_master_read_row (const NdMaster *master, const NdMatch *match, int y, float *row);

/* Each adds a line to `notes` for every sign that the master is not one for that frame. `black` is
 * the level that the frame's file or the user states, or 0. */
void nd_doubt_rows (const NdMaster *master, const NdMaster *frame, GPtrArray *notes);
void nd_doubt_dark (const NdMaster *dark, const NdMaster *frame, double black, GPtrArray *notes);
void nd_doubt_flat (const NdMaster *flat, const NdMaster *dark, const NdMaster *frame, double black,
                    GPtrArray *notes);
/* The same for two frames that are averaged into one master. */
void nd_doubt_peer (const NdMaster *frame, const NdMaster *first, GPtrArray *notes);
/* The same for a light. */
void nd_doubt_light (const NdMaster *frame, GPtrArray *notes);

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
/* The map for a frame whose rows run the other way. The caller releases its gains. */
NdGainMap nd_flat_flip_map (const NdFlat *flat);
/* The gain that rendering takes from the map for each pixel of a row. */
void nd_flat_smooth_row (const NdFlat *flat, int y, float *row);
