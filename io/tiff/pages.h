/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells a TIFF's pictures from its previews. */

#pragma once

#include "io/format.h"
#include "io/tiff/ifd.h"

typedef struct
{
  NdPictures pictures; /* counted only as far as a later picture that is asked for */
  /* Of the picture that the input's options ask for: its directory, or 0 if there is none, and how
   * far behind that directory's pixels its own lie. */
  guint64 offset, shift;
} NdTiffPages;

/* The first picture among the directories of nd_ifd_parse_all (), or NULL if there are none. */
const NdIfd *nd_tiff_find_picture (const GPtrArray *ifds);
/* Finds the pictures that have that one's size and kind of samples. `ifds` must not be empty. */
NdTiffPages nd_tiff_find_pages (const NdInput *input, const GPtrArray *ifds);
