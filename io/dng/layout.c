/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How a DNG that is written stores its samples. */

#include "io/dng/layout.h"

#include <math.h>

#define SIDE 256
#define SIDE_IN_THREES 240
#define PREDICTOR_FLOAT 3
/* darktable ignores the BlackLevel of three planes, but does measure a masked area. So integer
 * pictures get this many rows of black below their active area. */
#define MASKED_ROWS 2
#define TOP_14_BITS 16383

/* Room under black for four sigmas of the noise that remains. No more than that, since RawTherapee
 * shows a linear DNG too bright by its black level's share of white. */
static int
choose_black (const NdSettings *settings)
{
  const double kept = MAX (1 - settings->develop.strength / 100, 0) + settings->develop.grain / 100;
  const double sigma = sqrt (settings->sensor.read) * CLAMP (kept, 0.1, 1);
  int black = 256;

  while (black < 8192 && black < 4 * sigma * G_MAXUINT16)
    black *= 2;
  return black;
}

/* A mosaic is to be as small as its source, and each bit that the sensor never had costs one. */
static int
choose_white (const NdDngLayout *layout, const NdRecipe *recipe)
{
  const NdSensor *sensor = &nd_recipe_get_settings (recipe)->sensor;
  const gboolean shallow = sensor->white > 1 && sensor->white - sensor->black[0] <= TOP_14_BITS
                           && sensor->encoding == ND_ENCODING_LINEAR;

  return layout->planes == 1 && shallow ? TOP_14_BITS : G_MAXUINT16;
}

NdDngLayout
nd_dng_choose_layout (const NdWriteJob *job)
{
  const NdSettings *settings = nd_recipe_get_settings (job->recipe);
  const NdMosaic *mosaic = nd_recipe_get_mosaic (job->recipe);
  const NdCfa cfa = nd_sensor_get_cfa (&settings->sensor);
  const NdCfaKind kind = nd_cfa_get_kind (&cfa);
  NdDngLayout layout = {
    .width = nd_mosaic_get_width (mosaic),
    .height = nd_mosaic_get_height (mosaic),
    .planes = kind == ND_CFA_MONO || job->options.dng == ND_DNG_MOSAIC ? 1 : 3,
    /* Raw developers would take Quad Bayer for another filter. Phones rearrange it likewise. */
    .filter = kind == ND_CFA_QUAD_BAYER ? nd_cfa_from_kind (ND_CFA_BAYER) : cfa,
    .floats = settings->develop.depth == ND_DEPTH_FLOAT,
    .white = 1,
  };

  /* Under X-Trans, most pixels have their own colour three to the left. */
  const gboolean in_threes = layout.planes == 1 && kind == ND_CFA_XTRANS;
  layout.components = layout.planes == 3 || in_threes ? 3 : layout.filter.width;
  layout.side = in_threes ? SIDE_IN_THREES : SIDE;
  layout.stored_height = layout.height + (layout.planes == 3 && !layout.floats ? MASKED_ROWS : 0);
  if (!layout.floats)
    {
      layout.white = choose_white (&layout, job->recipe);
      layout.black = choose_black (settings) * (layout.white + 1) / (G_MAXUINT16 + 1);
    }
  return layout;
}

static void
describe_filter (const NdCfa *cfa, NdIfd *ifd)
{
  guint8 colours[ND_MAX_PERIOD * ND_MAX_PERIOD];
  const int count = cfa->width * cfa->height;

  for (int i = 0; i < count; i++)
    colours[i] = cfa->colours[i / cfa->width][i % cfa->width];
  nd_ifd_set_numbers (ifd, ND_TAG_CFA_SIZE, ND_TYPE_SHORT, 2,
                      (const double[]) { cfa->height, cfa->width });
  nd_ifd_set (ifd, ND_TAG_CFA_PATTERN, ND_TYPE_BYTE, count, colours);
  nd_ifd_set (ifd, ND_TAG_CFA_COLOURS, ND_TYPE_BYTE, 3, "\0\1\2");
  nd_ifd_set_number (ifd, ND_TAG_CFA_LAYOUT, ND_TYPE_SHORT, 1);
}

void
nd_dng_describe_layout (const NdDngLayout *layout, NdIfd *ifd)
{
  const double black = layout->black, white = layout->white;
  const gboolean mosaic = layout->planes == 1 && layout->filter.width > 1;

  nd_ifd_set_image (ifd, layout->width, layout->stored_height, layout->planes,
                    layout->floats ? 32 : 16,
                    mosaic ? ND_PHOTOMETRIC_CFA : ND_PHOTOMETRIC_LINEAR_RAW,
                    layout->floats ? ND_COMPRESSION_DEFLATE : ND_COMPRESSION_JPEG);
  if (mosaic)
    describe_filter (&layout->filter, ifd);
  if (layout->floats)
    nd_ifd_set_number (ifd, ND_TAG_PREDICTOR, ND_TYPE_SHORT, PREDICTOR_FLOAT);
  if (layout->stored_height > layout->height)
    nd_ifd_set_numbers (
        ifd, ND_TAG_MASKED_AREAS, ND_TYPE_LONG, 4,
        (const double[]) { layout->height, 0, layout->stored_height, layout->width });
  nd_ifd_set_numbers (ifd, ND_TAG_ACTIVE_AREA, ND_TYPE_LONG, 4,
                      (const double[]) { 0, 0, layout->height, layout->width });
  nd_ifd_set_number (ifd, ND_TAG_TILE_WIDTH, ND_TYPE_LONG, layout->side);
  nd_ifd_set_number (ifd, ND_TAG_TILE_HEIGHT, ND_TYPE_LONG, layout->side);
  nd_ifd_set_numbers (ifd, ND_TAG_BLACK_SIZE, ND_TYPE_SHORT, 2, (const double[]) { 1, 1 });
  nd_ifd_set_numbers (ifd, ND_TAG_BLACK, ND_TYPE_LONG, layout->planes,
                      (const double[]) { black, black, black });
  nd_ifd_set_numbers (ifd, ND_TAG_WHITE, ND_TYPE_LONG, layout->planes,
                      (const double[]) { white, white, white });
}
