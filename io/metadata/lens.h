/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a camera's raw file says of its lens. */

#pragma once

#include "core/sensor/lens.h"
#include "io/format.h"
#include "io/tiff/ifd.h"

#define ND_LENS_NAMES 4
#define ND_FUJIFILM_FRINGES "Exif.Fujifilm.ChromaticAberrationParams"
#define ND_OLYMPUS_FRINGES "Exif.OlympusIp.0x150c"

/* GIMP's layers store these bytes, so the layout is fixed. */
struct NdLensRecord
{
  NdLens own;                     /* the file's corrections; nothing may be known */
  guint32 unread;                 /* an opcode that is damaged or unsupported, or 0 */
  char make[64], model[64];       /* of the camera, as Exif and Lensfun spell them */
  char names[ND_LENS_NAMES][128]; /* the lens goes by several; the rest are empty */
  float focal, aperture, metres;  /* 0 if not recorded, as is the next */
  float focal_35;                 /* the focal length that would match it on 35 mm film */
};

G_STATIC_ASSERT (sizeof (NdLensRecord) == 15128);

/* Gives a raw's source its record. */
void nd_source_read_lens (NdSource *source, const NdInput *input);

/* The steps of that. Each fills `own` from what its makers embed, if the file has that. */
void nd_lens_read_opcodes (NdLensRecord *record, const NdSource *source);
void nd_lens_read_sony (NdLens *lens, const NdSource *source);
/* These take the numbers of the tags. `crop` is the factor of a mode that reads part of the sensor.
 */
void nd_lens_read_fujifilm (NdLens *lens, const NdMosaic *mosaic, const GArray *distortion,
                            const GArray *fringes, const GArray *vignetting, double crop);
void nd_lens_read_olympus (NdLens *lens, const GArray *distortion, const GArray *fringes);
void nd_lens_read_panasonic (NdLens *lens, const GArray *bytes);

/* A perfect lens, centred on the source's picture, with radius 1 in its corners. */
void nd_lens_init (NdLens *lens, const NdSource *source);
/* The length of p at a point of the gains, counted row by row. */
double nd_lens_grid_radius (const NdLens *lens, const NdMosaic *mosaic, int point);
/* Names the source, and marks as known what differs from a perfect lens. */
void nd_lens_settle (NdLens *lens, const char *source);

/* Whether the result of this job has no colour fringes left to correct. */
gboolean nd_job_aligns_colours (const NdWriteJob *job);
/* Takes the fringes out of the lens data among a DNG's tags. */
void nd_dng_drop_fringes (NdIfd *raw);
