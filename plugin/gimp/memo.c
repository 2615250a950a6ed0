/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Stores a mosaic layer's memo in a parasite. */

#include "plugin/gimp/memo.h"

#include "base/i18n.h"
#include "base/rect.h"
#include "io/format.h"
#include "io/metadata/lens.h"
#include "plugin/gegl/findings.h"
#include "plugin/gimp/parasite.h"

#include <math.h>

/* A hash of the size and the first pixels. Any change of geometry alters it, and little else. */
static guint32
stamp_of (const NdMosaic *mosaic)
{
  const int width = nd_mosaic_get_width (mosaic);
  const int height = nd_mosaic_get_height (mosaic);
  const gboolean floats = nd_mosaic_get_sample_type (mosaic) == ND_SAMPLE_FLOAT;
  guint32 hash = (guint32) width * 65599 + (guint32) height;

  for (int y = 0; y < MIN (height, 8); y++)
    for (int x = 0; x < MIN (width, 8); x++)
      {
        const void *row = nd_mosaic_get_row (mosaic, y);
        hash = hash * 33 + (floats ? ((const guint32 *) row)[x] : ((const guint16 *) row)[x]);
      }
  return hash;
}

static void
take_as_first (NdMemo *memo, const NdMosaic *mosaic)
{
  g_clear_pointer (&memo->landmarks.hashes, g_bytes_unref);
  memo->landmarks = nd_landmarks_new (mosaic);
  memo->stamp = stamp_of (mosaic);
  memo->placement = (NdPlacement) { 1, 0, 0, memo->landmarks.width, memo->landmarks.height };
  if (!memo->id)
    memo->id = (g_bytes_hash (memo->landmarks.hashes) ^ memo->stamp) | 1;
}

void
nd_memo_init (NdMemo *memo, const NdSource *source, double scale)
{
  const NdGainMap *map = nd_mosaic_get_gain_map (source->mosaic);
  const gboolean floats = nd_mosaic_get_sample_type (source->mosaic) == ND_SAMPLE_FLOAT;

  *memo = (NdMemo) {
    .kind = source->kind,
    .bits = floats ? 32 : CLAMP (source->bits, 8, 16),
    .scale = scale,
    .sensor = *nd_mosaic_get_sensor (source->mosaic),
    .suspects = nd_suspects_copy (source->mosaic),
    .crop = source->crop,
    .pixel_aspect = source->pixel_aspect,
    .lens = g_memdup2 (source->lens, sizeof *source->lens),
  };
  take_as_first (memo, source->mosaic);
  if (map)
    {
      memo->gain_map = *map;
      g_bytes_ref (map->gains);
    }
}

void
nd_memo_clear (NdMemo *memo)
{
  g_clear_pointer (&memo->gain_map.gains, g_bytes_unref);
  g_clear_pointer (&memo->landmarks.hashes, g_bytes_unref);
  g_clear_pointer (&memo->suspects, g_bytes_unref);
  g_clear_pointer (&memo->lens, g_free);
}

void
nd_memo_attach (const NdMemo *memo, GimpLayer *layer)
{
  const NdSensor *s = &memo->sensor;
  const double *m = s->matrix;
  g_autofree char *line = nd_settings_to_string (&(NdSettings) { .sensor = *s });
  g_autofree char *pattern =
      nd_settings_format (&(NdSettings) { .sensor = memo->developed }, "pattern");
  GVariantDict fields;

  g_variant_dict_init (&fields, NULL);
  /* It has the whole sensor. The first release reads and writes the tuples below alone. */
  g_variant_dict_insert (&fields, "settings", "s", line);
  g_variant_dict_insert (&fields, "stamp", "u", memo->stamp);
  g_variant_dict_insert (&fields, "samples", "(uid)", memo->kind, memo->bits, memo->scale);
  g_variant_dict_insert (&fields, "sensor", "(uuuddddd)", s->known, s->pattern, s->encoding,
                         s->black[0], s->black[1], s->black[2], s->black[3], s->white);
  g_variant_dict_insert (&fields, "light", "(dddddd)", s->wb[0], s->wb[1], s->wb[2], s->shot,
                         s->read, s->baseline);
  g_variant_dict_insert (&fields, "matrix", "(ddddddddd)", m[0], m[1], m[2], m[3], m[4], m[5], m[6],
                         m[7], m[8]);
  g_variant_dict_insert (&fields, "daylight", "(ddd)", s->daylight[0], s->daylight[1],
                         s->daylight[2]);
  g_variant_dict_insert (&fields, "frame", "(iiiid)", memo->crop.x, memo->crop.y, memo->crop.width,
                         memo->crop.height, memo->pixel_aspect);
  nd_suspects_store (memo->suspects, &fields);
  nd_gain_map_store (&memo->gain_map, &fields);
  if (memo->lens)
    g_variant_dict_insert_value (
        &fields, "lens",
        g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, memo->lens, sizeof *memo->lens, 1));
  g_variant_dict_insert (&fields, "developed-pattern", "s", pattern);
  g_variant_dict_insert (&fields, "id", "u", memo->id);
  nd_landmarks_store (&memo->landmarks, &fields);
  nd_parasite_attach (layer, ND_MOSAIC_PARASITE, &fields);
}

/* Its numbers are checked where they are used. */
static NdLensRecord *
parse_lens (GVariant *fields)
{
  g_autoptr (GVariant) bytes = g_variant_lookup_value (fields, "lens", G_VARIANT_TYPE_BYTESTRING);

  if (!bytes || g_variant_get_size (bytes) != sizeof (NdLensRecord))
    return NULL;

  NdLensRecord *record = g_memdup2 (g_variant_get_data (bytes), sizeof *record);
  record->make[sizeof record->make - 1] = record->model[sizeof record->model - 1] = 0;
  for (int i = 0; i < ND_LENS_NAMES; i++)
    record->names[i][sizeof record->names[i] - 1] = 0;
  return record;
}

/* The first release stores none of this. */
static gboolean
parse_places (NdMemo *memo, GVariant *fields)
{
  NdSettings developed = { 0 };
  const char *pattern = "";

  g_variant_lookup (fields, "id", "u", &memo->id);
  g_variant_lookup (fields, "developed-pattern", "&s", &pattern);
  nd_settings_parse (&developed, "pattern", pattern, NULL);
  memo->developed = developed.sensor;
  return nd_landmarks_fetch (&memo->landmarks, fields);
}

static gboolean
parse_line (NdSensor *sensor, GVariant *fields)
{
  NdSettings settings = { .sensor = *sensor };
  const char *line = "";

  g_variant_lookup (fields, "settings", "&s", &line);
  if (!nd_settings_from_string (&settings, line, NULL))
    return FALSE;
  *sensor = settings.sensor;
  return TRUE;
}

static gboolean
parse (NdMemo *memo, GVariant *fields)
{
  NdSensor *s = &memo->sensor;
  double *m = s->matrix;

  nd_gain_map_fetch (&memo->gain_map, fields);
  memo->suspects = nd_suspects_fetch (fields);
  memo->lens = parse_lens (fields);
  return g_variant_lookup (fields, "stamp", "u", &memo->stamp)
         && g_variant_lookup (fields, "samples", "(uid)", &memo->kind, &memo->bits, &memo->scale)
         && g_variant_lookup (fields, "sensor", "(uuuddddd)", &s->known, &s->pattern, &s->encoding,
                              &s->black[0], &s->black[1], &s->black[2], &s->black[3], &s->white)
         && g_variant_lookup (fields, "light", "(dddddd)", &s->wb[0], &s->wb[1], &s->wb[2],
                              &s->shot, &s->read, &s->baseline)
         && g_variant_lookup (fields, "matrix", "(ddddddddd)", &m[0], &m[1], &m[2], &m[3], &m[4],
                              &m[5], &m[6], &m[7], &m[8])
         && g_variant_lookup (fields, "daylight", "(ddd)", &s->daylight[0], &s->daylight[1],
                              &s->daylight[2])
         && g_variant_lookup (fields, "frame", "(iiiid)", &memo->crop.x, &memo->crop.y,
                              &memo->crop.width, &memo->crop.height, &memo->pixel_aspect)
         && isnormal (memo->scale) && memo->scale > 0 && memo->pixel_aspect >= 0.1
         && memo->pixel_aspect <= 10 && s->pattern <= ND_PATTERN_BGGR
         && s->encoding <= ND_ENCODING_SRGB && parse_line (s, fields)
         && parse_places (memo, fields);
}

gboolean
nd_memo_read (NdMemo *memo, GimpLayer *layer, GError **error)
{
  guint32 version = 0;
  g_autoptr (GVariant) fields = nd_parasite_fetch (layer, ND_MOSAIC_PARASITE, &version);
  const Babl *type = babl_format_get_type (gimp_drawable_get_format (GIMP_DRAWABLE (layer)), 0);

  *memo = (NdMemo) { .kind = ND_SOURCE_PICTURE, .bits = 32, .scale = 1, .pixel_aspect = 1 };
  if (!fields)
    {
      if (type == babl_type ("u8") || type == babl_type ("u16"))
        {
          memo->bits = type == babl_type ("u8") ? 8 : 16;
          memo->scale = (1 << memo->bits) - 1;
          memo->sensor = nd_sensor_with_top ((guint) memo->scale);
        }
      return TRUE;
    }

  if (version > ND_PARASITE_VERSION)
    g_set_error_literal (
        error, ND_ERROR, ND_ERROR_UNSUPPORTED,
        _ ("A newer release of Neural Demosaic stored this layer's camera data. Please update."));
  else if (!parse (memo, fields))
    g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                         _ ("This layer's camera data is damaged. Open the original file again."));
  else
    return TRUE;
  return FALSE;
}

static void
forget_places (NdMemo *memo)
{
  double *black = memo->sensor.black;

  memo->sensor.known &= ~ND_FIELD_PATTERN;
  memo->developed.known = 0;
  black[0] = black[1] = black[2] = black[3] = (black[0] + black[1] + black[2] + black[3]) / 4;
  memo->crop = (NdRect) { 0 };
  memo->pixel_aspect = 1;
  g_clear_pointer (&memo->gain_map.gains, g_bytes_unref);
  g_clear_pointer (&memo->suspects, g_bytes_unref);
  g_clear_pointer (&memo->lens, g_free);
}

void
nd_memo_locate (NdMemo *memo, const NdMosaic *mosaic)
{
  if (!nd_landmarks_find (&memo->landmarks, mosaic, &memo->placement))
    {
      if (memo->stamp != stamp_of (mosaic))
        forget_places (memo);
      take_as_first (memo, mosaic);
    }
  if (!nd_rect_holds (&(NdRect) { 0, 0, memo->landmarks.width, memo->landmarks.height },
                      &memo->crop))
    memo->crop = (NdRect) { 0 };
}
