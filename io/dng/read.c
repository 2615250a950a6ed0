/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a DNG. LibRaw would drop a row or column from an active area with an odd corner,
 * average the black levels of rows and columns, and ignore the opcodes. */

#include "base/i18n.h"
#include "io/dng/dng.h"
#include "io/raw/cameras.h"
#include "io/raw/levels.h"

#include <math.h>
#include <string.h>

#define MAX_BLACK_SIDE 64

/* Local name, baseline sharpness, linear limit, shadow scale and maker note safety. */
static const guint16 main_tags[] = { ND_TAG_UNIQUE_MODEL, 50709, 50732, 50734, 50739, 50741 };
/* Anti-alias strength, user crop, and the profile's gain table. */
static const guint16 raw_tags[] = { 50738, 51125, 52525, ND_TAG_OPCODES_3 };

/* A file states the oldest reader that can make sense of it. */
static gboolean
check_version (const NdIfd *first, GError **error)
{
  const NdTag *stated = nd_ifd_find (first, ND_TAG_DNG_BACKWARD_VERSION);
  const NdTag *tag = stated ? stated : nd_ifd_find (first, ND_TAG_DNG_VERSION);
  const guint version = tag->count == 4 ? nd_load (tag->data, 4, TRUE) : 0;

  if ((stated ? version : version & 0xffff0000) <= ND_NEWEST_DNG)
    return TRUE;
  g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
               _ ("this DNG needs a reader for version %u.%u. Update Neural Demosaic, or have "
                  "Adobe DNG Converter save it for an older Camera Raw."),
               version >> 24, version >> 16 & 0xff);
  return FALSE;
}

/* The main picture: a mosaic if there is one, since an enhanced DNG has both kinds. */
static const NdIfd *
find_raw (const GPtrArray *ifds)
{
  const NdIfd *linear = NULL;

  for (guint i = 0; i < ifds->len; i++)
    {
      const NdIfd *ifd = ifds->pdata[i];
      const int photometric = nd_ifd_get_int (ifd, ND_TAG_PHOTOMETRIC, 0);

      if (nd_ifd_get_int (ifd, ND_TAG_SUBFILE_TYPE, 0) != 0)
        continue;
      if (photometric == ND_PHOTOMETRIC_CFA)
        return ifd;
      if (photometric == ND_PHOTOMETRIC_LINEAR_RAW
          || (photometric == ND_PHOTOMETRIC_GREY && !linear))
        linear = ifd;
    }
  return linear;
}

/* A pixel-shift capture has one for each exposure. */
static int
count_mosaics (const GPtrArray *ifds)
{
  int count = 0;

  for (guint i = 0; i < ifds->len; i++)
    count += nd_ifd_get_int (ifds->pdata[i], ND_TAG_SUBFILE_TYPE, 0) == 0
             && nd_ifd_get_int (ifds->pdata[i], ND_TAG_PHOTOMETRIC, 0) == ND_PHOTOMETRIC_CFA;
  return count;
}

static int
to_pixels (double value)
{
  return (int) lround (CLAMP (value, 0, ND_MAX_SIDE));
}

/* NULL unless the tag has `count` values. */
static double *
get_array (const NdIfd *ifd, guint id, int count)
{
  g_autofree double *values = g_new (double, count);

  return nd_ifd_get_numbers (ifd, id, count, values) ? g_steal_pointer (&values) : NULL;
}

static gboolean
read_levels (NdFrame *frame, const NdIfd *first, const NdIfd *raw, int threads, GError **error)
{
  const NdIfd *ifd =
      nd_ifd_find (raw, ND_TAG_WHITE) || nd_ifd_find (raw, ND_TAG_BLACK) ? raw : first;
  const NdTag *levels = nd_ifd_find (ifd, ND_TAG_BLACK);
  const NdTag *table = nd_ifd_find (raw, ND_TAG_LINEARISATION);
  const double usual = nd_tag_number (levels, 0);
  NdSensor *sensor = &frame->sensor;
  double size[2] = { 1, 1 };

  sensor->known |= ND_FIELD_WHITE;
  sensor->white = nd_tag_number (nd_ifd_find (ifd, ND_TAG_WHITE), 0);
  if (sensor->white <= 0 && nd_ifd_get_int (raw, ND_TAG_SAMPLE_FORMAT, 1) == ND_SAMPLE_FORMAT_FLOAT)
    sensor->white = 1;
  else if (sensor->white <= 0)
    sensor->white = table ? nd_tag_number (table, table->count - 1)
                          : exp2 (MIN (nd_ifd_get_int (raw, ND_TAG_BITS, 16), 32)) - 1;

  /* Some writers give four levels and forget their layout. */
  if (!nd_ifd_get_numbers (ifd, ND_TAG_BLACK_SIZE, 2, size) && levels && levels->count == 4)
    size[0] = size[1] = 2;

  const int rows = CLAMP (to_pixels (size[0]), 1, MAX_BLACK_SIDE);
  const int columns = CLAMP (to_pixels (size[1]), 1, MAX_BLACK_SIDE);
  g_autofree double *block = get_array (ifd, ND_TAG_BLACK, rows * columns);
  g_autofree double *by_column = get_array (ifd, ND_TAG_BLACK_COLUMNS, frame->area.width);
  g_autofree double *by_row = get_array (ifd, ND_TAG_BLACK_ROWS, frame->area.height);
  const NdBlackLevel black = block ? (NdBlackLevel) { columns, rows, block, by_column, by_row }
                                   : (NdBlackLevel) { 1, 1, &usual, by_column, by_row };

  for (int site = 0; site < 4; site++)
    sensor->black[site] = usual;
  nd_frame_check_white (frame, TRUE, threads);
  if (!nd_frame_set_black (frame, &black, error))
    return FALSE;

  const NdTag *masks = nd_ifd_find (raw, ND_TAG_MASKED_AREAS);
  const int top = to_pixels (nd_tag_number (masks, 0)), left = to_pixels (nd_tag_number (masks, 1));
  const NdRect masked = { left, top, to_pixels (nd_tag_number (masks, 3) - left),
                          to_pixels (nd_tag_number (masks, 2) - top) };
  nd_frame_check_black (frame, TRUE, &masked);
  return TRUE;
}

static void
read_geometry (NdSource *source, const NdIfd *first, const NdIfd *raw)
{
  const int orientation = nd_ifd_get_int (first, ND_TAG_ORIENTATION, 1);
  double scale[2] = { 1, 1 };
  double origin[2] = { 0, 0 };
  double size[2] = { ND_MAX_SIDE, ND_MAX_SIDE };

  nd_ifd_get_numbers (raw, ND_TAG_DEFAULT_SCALE, 2, scale);
  nd_ifd_get_numbers (raw, ND_TAG_CROP_ORIGIN, 2, origin);
  nd_ifd_get_numbers (raw, ND_TAG_CROP_SIZE, 2, size);

  NdRect crop = { to_pixels (origin[0]), to_pixels (origin[1]), to_pixels (size[0]),
                  to_pixels (size[1]) };
  if (nd_rect_clip (&crop, source->crop))
    source->crop = crop;
  source->orientation = orientation >= 1 && orientation <= 8 ? orientation : 1;
  source->pixel_aspect = nd_plausible_aspect (scale[0] / scale[1]);
}

/* Private data holds the original maker note, and often a preview within it. That is blanked where
 * it lies, since offsets point past it. */
static void
keep_private_data (NdIfd *kept, const NdTag *tag)
{
  if (!tag)
    return;

  g_autofree guint8 *bytes = g_memdup2 (tag->data, tag->count);
  gsize start = G_MAXSIZE;
  for (gsize i = 0; i + 2 <= tag->count; i++)
    if (start == G_MAXSIZE && i + 4 <= tag->count && memcmp (bytes + i, "\xff\xd8\xff", 3) == 0
        && bytes[i + 3] >= 0xc0 && bytes[i + 3] < 0xf0)
      start = i;
    else if (start != G_MAXSIZE && memcmp (bytes + i, "\xff\xd9", 2) == 0)
      {
        memset (bytes + start, 0, i + 2 - start);
        start = G_MAXSIZE;
      }
  nd_ifd_set (kept, tag->id, ND_TYPE_BYTE, tag->count, bytes);
}

static void
describe (NdSource *source, const NdInput *input, const NdIfd *first, const NdIfd *raw)
{
  static const guint exif_tags[] = { ND_TAG_EXPOSURE_TIME, ND_TAG_DATE_TAKEN };
  g_autoptr (NdIfd) exif =
      nd_ifd_parse (input->data, input->size, nd_ifd_get_int (first, ND_TAG_EXIF_IFD, 0));

  source->make = nd_ifd_get_text (first, ND_TAG_MAKE);
  source->model = nd_ifd_get_text (first, ND_TAG_MODEL);
  if (!source->model)
    source->model = nd_ifd_get_text (first, ND_TAG_UNIQUE_MODEL);
  source->iso = nd_ifd_get_int (exif, ND_TAG_ISO, nd_ifd_get_int (first, ND_TAG_ISO, 0));
  read_geometry (source, first, raw);

  for (gsize i = 0; i < G_N_ELEMENTS (exif_tags); i++)
    {
      const NdTag *tag = nd_ifd_find (exif, exif_tags[i]);
      nd_ifd_copy_tag (source->dng->exif, tag ? tag : nd_ifd_find (first, exif_tags[i]));
    }
  for (gsize i = 0; i < G_N_ELEMENTS (main_tags); i++)
    nd_ifd_copy_tag (source->dng->main, nd_ifd_find (first, main_tags[i]));
  for (gsize i = 0; i < G_N_ELEMENTS (raw_tags); i++)
    nd_ifd_copy_tag (source->dng->raw, nd_ifd_find (raw, raw_tags[i]));
  nd_dng_keep_lens_tags (source->dng, raw);
  keep_private_data (source->dng->main, nd_ifd_find (first, ND_TAG_PRIVATE_DATA));
}

static void
read_colour (NdSensor *sensor, const NdIfd *first, const NdIfd *raw, NdIfd *kept)
{
  g_autofree char *make = nd_ifd_get_text (first, ND_TAG_MAKE);
  g_autofree char *model = nd_ifd_get_text (first, ND_TAG_MODEL);
  g_autofree char *unique = nd_ifd_get_text (first, ND_TAG_UNIQUE_MODEL);

  if (!nd_sensor_is_grey (sensor))
    {
      nd_dng_read_colour (sensor, first, raw, kept);
      if (!(sensor->known & ND_FIELD_MATRIX) && !nd_camera_find_matrix (make, model, sensor))
        nd_camera_find_matrix (NULL, unique, sensor);
    }

  if (nd_ifd_get_numbers (first, ND_TAG_BASELINE_EXPOSURE, 1, &sensor->baseline)
      && fabs (sensor->baseline) < 10)
    sensor->known |= ND_FIELD_BASELINE;
}

/* It has one pair of shot and read, or one for each colour. Half of the samples are green. */
static void
read_noise (NdSensor *sensor, const NdIfd *first, const NdIfd *raw)
{
  const NdIfd *ifd = nd_ifd_find (raw, ND_TAG_NOISE_PROFILE) ? raw : first;
  double pairs[6];

  if (nd_ifd_get_numbers (ifd, ND_TAG_NOISE_PROFILE, 6, pairs))
    for (int i = 0; i < 2; i++)
      pairs[i] = (pairs[i] + 2 * pairs[2 + i] + pairs[4 + i]) / 4;
  else if (!nd_ifd_get_numbers (ifd, ND_TAG_NOISE_PROFILE, 2, pairs))
    return;
  /* Zeros stand for a profile that the writer lacks. A fitted line can pass a little under 0. */
  if (!(pairs[0] > 0))
    return;
  sensor->shot = pairs[0];
  sensor->read = MAX (pairs[1], 0);
  sensor->known |= ND_FIELD_NOISE;
}

NdSource *
nd_read_dng (const NdInput *input, const GPtrArray *ifds, GError **error)
{
  const NdIfd *first = ifds->pdata[0];
  const NdIfd *raw = find_raw (ifds);
  g_auto (NdFrame) frame = { .sensor.known = ND_FIELD_PATTERN };
  g_autoptr (NdIfd) colour = nd_ifd_new ();
  NdGainMap map = { 0 };
  double edges[4];

  if (!check_version (first, error))
    return NULL;
  if (!raw || raw->cut || first->cut)
    {
      nd_set_damaged (error, NULL);
      return NULL;
    }
  if (!nd_dng_read_filter (&frame.sensor, first, raw, error)
      || !nd_dng_decode (&frame, input, raw, error))
    return NULL;

  /* The pattern and the black levels count from the active area's corner, odd or not. */
  NdRect area = frame.area = (NdRect) { 0, 0, frame.width, frame.height };
  if (nd_ifd_get_numbers (raw, ND_TAG_ACTIVE_AREA, 4, edges))
    area = (NdRect) { to_pixels (edges[1]), to_pixels (edges[0]), to_pixels (edges[3] - edges[1]),
                      to_pixels (edges[2] - edges[0]) };
  if (!nd_rect_clip (&area, frame.area))
    {
      nd_set_damaged (error, _ ("its active area lies outside the picture"));
      return NULL;
    }
  frame.area = area;

  read_colour (&frame.sensor, first, raw, colour);
  read_noise (&frame.sensor, first, raw);
  nd_dng_apply_opcodes (&frame, raw, ND_TAG_OPCODES_2, &map);
  g_autoptr (GBytes) gains = map.gains;
  g_autoptr (NdSource) source = read_levels (&frame, first, raw, input->options.threads, error)
                                    ? nd_frame_to_source (&frame, input, error)
                                    : NULL;
  if (!source || (gains && !nd_mosaic_set_gain_map (source->mosaic, &map, error)))
    return NULL;

  nd_ifd_copy_all (source->dng->colour, colour);
  describe (source, input, first, raw);
  nd_note_pictures (source, input, &(NdPictures) { count_mosaics (ifds) });
  return g_steal_pointer (&source);
}
