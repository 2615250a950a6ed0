/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Settles a raw file's area, levels and colour from LibRaw, darktable's list and the samples. */

#include "io/raw/describe.h"
#include "base/i18n.h"
#include "io/raw/camera-key.h"
#include "io/raw/cameras-xml.h"
#include "io/raw/cameras.h"
#include "io/raw/levels.h"
#include "io/raw/makers.h"
#include "io/raw/matrix.h"

#include <string.h>

/* How far darktable's crop may reach beyond LibRaw's active area and still be the same sensor. */
#define CROP_SLACK 16

typedef struct
{
  gboolean listed;              /* by LibRaw */
  const NdListedCamera *entry;  /* in cameras.xml with a matrix, which its stubs lack; or NULL */
  const NdCameraLevels *levels; /* from there, or NULL */
  NdRect crop;                  /* from there, in the frame; or empty */
} Body;

static gboolean
covers_most (NdRect crop, NdRect area)
{
  return nd_rect_clip (&crop, area)
         && (double) crop.width * crop.height > 0.75 * area.width * area.height;
}

static NdRect
entry_crop (const NdListedCamera *camera, const NdFrame *frame)
{
  NdRect crop = camera->crop;

  crop.width += crop.width > 0 ? 0 : frame->width - crop.x;
  crop.height += crop.height > 0 ? 0 : frame->height - crop.y;
  if (camera->has_crop && crop.x >= 0 && crop.y >= 0 && crop.x + crop.width <= frame->width
      && crop.y + crop.height <= frame->height && covers_most (crop, frame->area))
    return crop;
  return (NdRect) { 0 };
}

/* A body has an entry for each bit depth and shape: take from each what fits this file. */
static Body
find_body (const libraw_data_t *raw, const NdFrame *frame)
{
  const libraw_iparams_t *id = &raw->idata;
  g_autofree char *key = nd_camera_key (id->make, id->model);
  g_autofree char *usual = nd_camera_key (id->normalized_make, id->normalized_model);
  const GPtrArray *cameras = nd_darktable_cameras ();
  const double top = raw->color.maximum;
  Body body = { .listed = nd_libraw_lists (key) || nd_libraw_lists (usual) };

  for (guint i = 0; i < cameras->len; i++)
    {
      const NdListedCamera *camera = cameras->pdata[i];
      if (camera->dng || !(nd_camera_has_key (camera, key) || nd_camera_has_key (camera, usual)))
        continue;

      const NdCameraLevels *levels = nd_camera_get_levels (camera, raw->other.iso_speed);
      const NdRect crop = entry_crop (camera, frame);
      if (!body.entry && camera->matrix[0] != 0)
        body.entry = camera;
      if (!body.levels && levels && levels->white > 0.7 * top && levels->white < 1.2 * top)
        body.levels = levels;
      if ((gint64) crop.width * crop.height > (gint64) body.crop.width * body.crop.height)
        body.crop = crop;
    }
  return body;
}

/* Empty where that is the maker's crop. darktable leaves CR3 to LibRaw, and shows all its area. */
static NdRect
darktables_frame (libraw_data_t *raw, const NdFrame *frame, const Body *body)
{
  const gboolean cr3 = g_str_has_prefix (libraw_unpack_function_name (raw), "crx");

  return cr3 && body->listed && nd_darktable_cameras ()->len > 0 ? frame->area : body->crop;
}

static gboolean
read_levels (NdFrame *frame, libraw_data_t *raw, const Body *body, const NdMakerFacts *facts,
             GError **error)
{
  const libraw_colordata_t *colour = &raw->color;
  const guint64 count = (guint64) colour->cblack[4] * colour->cblack[5];
  const gboolean repeats = count > 0 && count <= LIBRAW_CBLACK_SIZE - 6;
  const int rows = repeats ? (int) colour->cblack[4] : 1;
  const int columns = repeats ? (int) colour->cblack[5] : 1;
  const int side = MAX (nd_sensor_get_cfa (&frame->sensor).width, 2);
  g_autofree double *block = g_new (double, (gsize) side *side *rows *columns);

  /* LibRaw's maximum is often just the largest code. */
  frame->sensor.known |= ND_FIELD_WHITE;
  frame->sensor.white = facts->white > 0 ? facts->white : colour->maximum;
  if (body->levels && !(facts->exact_white && facts->white > 0))
    frame->sensor.white = body->levels->white;

  for (int y = 0; y < side * rows; y++)
    for (int x = 0; x < side * columns; x++)
      block[y * side * columns + x] =
          (double) colour->black
          + colour->cblack[raw->idata.filters ? libraw_COLOR (raw, y, x) & 3 : 0]
          + (repeats ? colour->cblack[6 + y % rows * columns + x % columns] : 0);
  return nd_frame_set_black (frame, &(NdBlackLevel) { side * columns, side * rows, block }, error);
}

static void
read_colour (NdSensor *sensor, const libraw_colordata_t *colour, const Body *body)
{
  double matrix[9];

  nd_sensor_set_gains (sensor, colour->cam_mul[0], colour->cam_mul[1], colour->cam_mul[2]);
  for (int i = 0; i < 9; i++)
    matrix[i] = colour->cam_xyz[i / 3][i % 3];

  /* darktable's comes first, so that a DNG looks there as its source does. Also, for a body that it
   * does not list, LibRaw takes the matrix of one with a like name. */
  if ((body->entry && nd_sensor_set_xyz_matrix (sensor, body->entry->matrix))
      || nd_sensor_set_xyz_matrix (sensor, matrix) || colour->rgb_cam[0][0] == 1
      || !(colour->rgb_cam[0][0] > 0))
    return;

  for (int i = 0; i < 9; i++)
    sensor->matrix[i] = colour->rgb_cam[i / 3][i % 3];
  for (int c = 0; c < 3; c++)
    sensor->daylight[c] = colour->pre_mul[c];
  sensor->known |= ND_FIELD_MATRIX;
}

/* A new body often opens with its masked border, and with black at 0. */
static void
check_new_body (NdFrame *frame, const libraw_data_t *raw, const Body *body, NdRect maker_crop)
{
  g_autofree char *bytes = g_strjoin (" ", raw->idata.make, raw->idata.model, NULL);
  g_autofree char *name = g_utf8_make_valid (bytes, -1);
  NdSensor *sensor = &frame->sensor;

  if (body->entry)
    nd_frame_note (
        frame,
        _ ("the %s is not on the list of LibRaw %s. darktable's list of cameras fills in for it."),
        name, libraw_version ());
  else
    nd_frame_note (frame,
                   _ ("the %s is not on the list of LibRaw %s, so levels and colours may be off. "
                      "If so, convert the file to DNG first."),
                   name, libraw_version ());

  if (body->crop.width > 0)
    nd_frame_set_area (frame, body->crop);
  else if (maker_crop.width > 0)
    nd_frame_set_area (frame, maker_crop);
  else
    nd_frame_trim_bars (frame);

  if (nd_frame_check_black (frame, FALSE, NULL) || sensor->black[0] > 0)
    return;
  if (!body->levels || body->levels->black < 0)
    sensor->known &= ~ND_FIELD_BLACK;
  else
    for (int site = 0; site < 4; site++)
      sensor->black[site] = body->levels->black;
}

/* Widens the area by the few pixels that the camera or darktable shows besides. */
static void
include_crop (NdFrame *frame, NdRect crop)
{
  const NdRect area = frame->area;
  const int left = CLAMP (area.x - crop.x, 0, CROP_SLACK + 1);
  const int top = CLAMP (area.y - crop.y, 0, CROP_SLACK + 1);
  const int right = CLAMP (crop.x + crop.width - area.x - area.width, 0, CROP_SLACK + 1);
  const int bottom = CLAMP (crop.y + crop.height - area.y - area.height, 0, CROP_SLACK + 1);

  if (crop.width > 0 && MAX (MAX (left, top), MAX (right, bottom)) <= CROP_SLACK)
    nd_frame_set_area (frame, (NdRect) { area.x - left, area.y - top, area.width + left + right,
                                         area.height + top + bottom });
}

/* From the frame's coordinates to the active area's. Empty if it lies outside. */
static NdRect
within (NdRect rect, NdRect area)
{
  if (!nd_rect_clip (&rect, area))
    return (NdRect) { 0 };
  return (NdRect) { rect.x - area.x, rect.y - area.y, rect.width, rect.height };
}

static void
keep_exposure (NdIfd *exif, const libraw_data_t *raw)
{
  const libraw_imgother_t *shot = &raw->other;
  g_autoptr (GDateTime) time = g_date_time_new_from_unix_local (shot->timestamp);
  g_autofree char *date =
      time && shot->timestamp > 0 ? g_date_time_format (time, "%Y:%m:%d %H:%M:%S") : NULL;

  if (shot->shutter > 0)
    nd_ifd_set_number (exif, ND_TAG_EXPOSURE_TIME, ND_TYPE_RATIONAL, shot->shutter);
  if (shot->aperture > 0)
    nd_ifd_set_number (exif, ND_TAG_F_NUMBER, ND_TYPE_RATIONAL, shot->aperture);
  if (shot->iso_speed > 0)
    nd_ifd_set_number (exif, ND_TAG_ISO, ND_TYPE_SHORT, MIN (shot->iso_speed, G_MAXUINT16));
  if (shot->focal_len > 0)
    nd_ifd_set_number (exif, ND_TAG_FOCAL_LENGTH, ND_TYPE_RATIONAL, shot->focal_len);
  nd_ifd_set_text (exif, ND_TAG_DATE_TAKEN, date);
  nd_ifd_set_text (exif, ND_TAG_LENS_MODEL, raw->lens.Lens[0] ? raw->lens.Lens : NULL);
  nd_ifd_set (exif, ND_TAG_EXIF_VERSION, ND_TYPE_UNDEFINED, 4, "0230");
}

NdSource *
nd_describe_raw (NdFrame *frame, libraw_data_t *raw, const NdInput *input, const GPtrArray *ifds,
                 GError **error)
{
  /* Flattening the black level would free `raw`. */
  g_autoptr (GBytes) keep_raw = g_bytes_ref (frame->owner);
  const libraw_image_sizes_t *sizes = &raw->sizes;
  const NdMakerFacts facts = nd_read_maker_facts (raw, input, ifds);

  if (facts.width > 0 && facts.height > 0)
    {
      frame->width = MIN (frame->width, facts.width);
      frame->height = MIN (frame->height, facts.height);
    }
  frame->area = (NdRect) { sizes->left_margin, sizes->top_margin, sizes->width, sizes->height };
  if (!nd_rect_clip (&frame->area, (NdRect) { 0, 0, frame->width, frame->height }))
    {
      nd_set_damaged (error, _ ("its active area lies outside the picture"));
      return NULL;
    }

  const Body body = find_body (raw, frame);
  const NdRect shown = darktables_frame (raw, frame, &body);
  NdRect crop = facts.crop;
  if (!covers_most (crop, frame->area))
    crop = (NdRect) { 0 };

  if (!read_levels (frame, raw, &body, &facts, error))
    return NULL;
  if (!nd_sensor_is_grey (&frame->sensor))
    read_colour (&frame->sensor, &raw->color, &body);
  frame->sensor.baseline = facts.baseline;
  frame->sensor.known |= facts.baseline != 0 ? ND_FIELD_BASELINE : 0;
  if (!body.listed)
    check_new_body (frame, raw, &body, crop);
  else
    nd_frame_check_black (frame, TRUE, NULL);
  include_crop (frame, crop);
  if (!nd_rect_clip (&crop, frame->area))
    crop = frame->area;
  include_crop (frame, body.crop);
  nd_frame_check_white (frame, FALSE, input->options.threads);

  NdSource *source = nd_frame_to_source (frame, input, error);
  if (!source)
    return NULL;

  source->make = g_utf8_make_valid (raw->idata.make, -1);
  source->model = g_utf8_make_valid (raw->idata.model, -1);
  source->iso = raw->other.iso_speed > 0 ? raw->other.iso_speed : 0;
  source->crop = within (crop, frame->area);
  source->orientation = "12435867"[sizes->flip & 7] - '0';
  source->pixel_aspect = nd_plausible_aspect (sizes->pixel_aspect);
  source->dng->frame = within (shown, frame->area);
  keep_exposure (source->dng->exif, raw);
  return source;
}
