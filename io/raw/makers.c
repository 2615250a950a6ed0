/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What makers' files record, and LibRaw leaves out or rounds. */

#include "io/raw/makers.h"

#include "io/tiff/ifd.h"

#include <math.h>
#include <string.h>

#define TAG_SONY_SIZE 0x7038
#define RAF_DIRECTORY 92 /* where the header has its offset */
#define RAF_CROP_CORNER 0x110
#define RAF_CROP_SIZE 0x111

static int
to_pixels (double value)
{
  return (int) CLAMP (value, 0, G_MAXUINT16);
}

/* LibRaw moves an odd corner inwards by a pixel. No camera's picture has an odd side, so that shows
 * where it has. */
static NdRect
inset_crop (const libraw_data_t *raw)
{
  const libraw_raw_inset_crop_t *inset = &raw->sizes.raw_inset_crops[0];
  const int left = inset->cleft > 0 && inset->cwidth % 2;
  const int top = inset->ctop > 0 && inset->cheight % 2;

  return (NdRect) { inset->cleft - left, inset->ctop - top, inset->cwidth + left,
                    inset->cheight + top };
}

static void
read_sony (NdMakerFacts *facts, const NdIfd *ifd)
{
  double size[2], corner[2];

  if (nd_ifd_get_numbers (ifd, TAG_SONY_SIZE, 2, size))
    {
      facts->width = to_pixels (size[0]);
      facts->height = to_pixels (size[1]);
    }
  if (facts->crop.width == 0 && nd_ifd_get_numbers (ifd, ND_TAG_CROP_ORIGIN, 2, corner)
      && nd_ifd_get_numbers (ifd, ND_TAG_CROP_SIZE, 2, size))
    facts->crop = (NdRect) { to_pixels (corner[0]), to_pixels (corner[1]), to_pixels (size[0]),
                             to_pixels (size[1]) };
  if (facts->white == 0)
    facts->white = nd_ifd_get_int (ifd, ND_TAG_WHITE, 0);
}

/* Under X-Trans, LibRaw takes up to five rows and columns off the crop. A RAF's directory is a
 * count, and then each entry's number, length and value. */
static void
read_raf_crop (NdRect *crop, const NdInput *input)
{
  const guint8 *data = input->data;
  NdRect found = { 0 };

  if (input->size < RAF_DIRECTORY + 4 || memcmp (data, "FUJIFILM", 8) != 0)
    return;

  guint64 at = nd_load (data + RAF_DIRECTORY, 4, TRUE) + 4;
  for (guint64 left = at <= input->size ? nd_load (data + at - 4, 4, TRUE) : 0;
       left > 0 && at + 8 <= input->size; left--, at += 4 + nd_load (data + at + 2, 2, TRUE))
    {
      const guint64 id = nd_load (data + at, 2, TRUE);
      const int down = (int) nd_load (data + at + 4, 2, TRUE);
      const int across = (int) nd_load (data + at + 6, 2, TRUE);

      if (id == RAF_CROP_CORNER)
        found = (NdRect) { across, down, found.width, found.height };
      if (id == RAF_CROP_SIZE)
        found = (NdRect) { found.x, found.y, across, down };
    }
  if (found.width > 0)
    *crop = found;
}

NdMakerFacts
nd_read_maker_facts (const libraw_data_t *raw, const NdInput *input, const GPtrArray *ifds)
{
  const unsigned maker = raw->idata.maker_index;
  const double top = raw->color.maximum;
  NdMakerFacts facts = { .crop = inset_crop (raw),
                         .exact_white = maker == LIBRAW_CAMERAMAKER_Sony };

  /* Other makers' linear limit lies well under where the sensor clips. */
  if (maker == LIBRAW_CAMERAMAKER_Canon || maker == LIBRAW_CAMERAMAKER_Sony)
    facts.white = (double) raw->color.linear_max[0];
  for (guint i = 0; maker == LIBRAW_CAMERAMAKER_Sony && i < ifds->len; i++)
    if (nd_ifd_get_int (ifds->pdata[i], ND_TAG_PHOTOMETRIC, 0) == ND_PHOTOMETRIC_CFA)
      read_sony (&facts, ifds->pdata[i]);
  facts.white = facts.white > 0.6 * top ? MIN (facts.white, 1.2 * top) : 0;

  /* Fujifilm exposes for less than the ISO says, by a stop more for each step of dynamic range. */
  const double shift = raw->makernotes.fuji.ExpoMidPointShift;
  if (maker == LIBRAW_CAMERAMAKER_Fujifilm && fabs (shift) < 8)
    facts.baseline = -round (shift * 100) / 100;
  read_raf_crop (&facts.crop, input);
  return facts;
}
