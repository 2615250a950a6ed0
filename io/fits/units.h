/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds a FITS file's frames: its images, and the planes of its cubes. */

#pragma once

#include "io/fits/fits.h"

#include <fitsio.h>

#define ND_FITS_MAX_AXES 9

typedef struct
{
  fitsfile *file;
  void *memory; /* cfitsio keeps the addresses of these two */
  size_t size;
  void *padded;
  gsize start; /* of that memory in the input, which may be several files in a row */
  int status;

  /* The frame that the input's options ask for. cfitsio stands at its unit. */
  int bitpix;
  LONGLONG sides[2];
  LONGLONG plane; /* from 0 */

  NdPictures pictures; /* counted only as far as a later frame that is asked for */
  GString *others;     /* the names of the images that are no frames */
} NdFitsFile;

/* `fits` starts as zeros, and must not move while it is open. */
gboolean nd_fits_open (NdFitsFile *fits, const NdInput *input, GError **error);
void nd_fits_close (NdFitsFile *fits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdFitsFile, nd_fits_close)

/* Turns cfitsio's status into an error. */
gboolean nd_fits_check_status (const NdFitsFile *fits, GError **error);
