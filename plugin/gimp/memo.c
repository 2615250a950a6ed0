/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Stores memos as little-endian GVariants: a format version and a dictionary. */

#include "plugin/gimp/memo.h"

#include "base/i18n.h"
#include "io/format.h"
#include "io/metadata/lens.h"

#include <math.h>

#define MOSAIC_PARASITE "neural-demosaic-mosaic"
#define LINK_PARASITE "neural-demosaic-developed"
#define FORMAT_VERSION 1

static GVariant *
little_endian (GVariant *value)
{
  return G_BYTE_ORDER == G_BIG_ENDIAN ? g_variant_byteswap (value) : g_variant_ref (value);
}

static void
attach (GimpLayer *layer, const char *name, GVariantDict *fields)
{
  g_autoptr (GVariant) native =
      g_variant_ref_sink (g_variant_new ("(u@a{sv})", FORMAT_VERSION, g_variant_dict_end (fields)));
  g_autoptr (GVariant) stored = little_endian (native);
  GimpParasite *parasite =
      gimp_parasite_new (name, GIMP_PARASITE_PERSISTENT | GIMP_PARASITE_UNDOABLE,
                         g_variant_get_size (stored), g_variant_get_data (stored));

  gimp_item_attach_parasite (GIMP_ITEM (layer), parasite);
  gimp_parasite_free (parasite);
}

/* NULL if the layer has no such parasite. */
static GVariant *
fetch (GimpLayer *layer, const char *name, guint32 *version)
{
  GimpParasite *parasite = gimp_item_get_parasite (GIMP_ITEM (layer), name);
  if (!parasite)
    return NULL;

  guint32 size = 0;
  const void *data = gimp_parasite_get_data (parasite, &size);
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);
  gimp_parasite_free (parasite);

  g_autoptr (GVariant) stored =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE ("(ua{sv})"), bytes, FALSE));
  g_autoptr (GVariant) native = little_endian (stored);
  GVariant *fields = NULL;
  g_variant_get (native, "(u@a{sv})", version, &fields);
  return fields;
}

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
    .crop = source->crop,
    .pixel_aspect = source->pixel_aspect,
    .lens = g_memdup2 (source->lens, sizeof *source->lens),
    .stamp = stamp_of (source->mosaic),
  };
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
  g_clear_pointer (&memo->lens, g_free);
}

void
nd_memo_attach (const NdMemo *memo, GimpLayer *layer)
{
  const NdSensor *s = &memo->sensor;
  const NdGainMap *map = &memo->gain_map;
  const double *m = s->matrix;
  g_autofree char *line = nd_settings_to_string (&(NdSettings) { .sensor = *s });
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
  if (map->gains)
    g_variant_dict_insert (&fields, "gain-map", "(iidddd@au)", map->columns, map->rows, map->x,
                           map->y, map->step_x, map->step_y,
                           g_variant_new_from_bytes (G_VARIANT_TYPE ("au"), map->gains, TRUE));
  if (memo->lens)
    g_variant_dict_insert_value (
        &fields, "lens",
        g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, memo->lens, sizeof *memo->lens, 1));
  attach (layer, MOSAIC_PARASITE, &fields);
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

static gboolean
parse (NdMemo *memo, GVariant *fields)
{
  NdSensor *s = &memo->sensor;
  NdGainMap *map = &memo->gain_map;
  double *m = s->matrix;
  g_autoptr (GVariant) gains = NULL;

  memo->lens = parse_lens (fields);
  if (g_variant_lookup (fields, "gain-map", "(iidddd@au)", &map->columns, &map->rows, &map->x,
                        &map->y, &map->step_x, &map->step_y, &gains))
    map->gains = g_bytes_new (g_variant_get_data (gains), g_variant_get_size (gains));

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
         && s->encoding <= ND_ENCODING_SRGB && parse_line (s, fields);
}

gboolean
nd_memo_read (NdMemo *memo, GimpLayer *layer, GError **error)
{
  guint32 version = 0;
  g_autoptr (GVariant) fields = fetch (layer, MOSAIC_PARASITE, &version);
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

  if (version > FORMAT_VERSION)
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

void
nd_memo_verify (NdMemo *memo, const NdMosaic *mosaic)
{
  const NdRect *crop = &memo->crop;
  double *black = memo->sensor.black;

  if (memo->stamp == stamp_of (mosaic) && crop->x >= 0 && crop->y >= 0 && crop->width > 0
      && crop->height > 0 && crop->width <= nd_mosaic_get_width (mosaic) - crop->x
      && crop->height <= nd_mosaic_get_height (mosaic) - crop->y)
    return;

  memo->stamp = stamp_of (mosaic);
  memo->sensor.known &= ~ND_FIELD_PATTERN;
  black[0] = black[1] = black[2] = black[3] = (black[0] + black[1] + black[2] + black[3]) / 4;
  memo->crop = (NdRect) { 0 };
  memo->pixel_aspect = 1;
  nd_memo_clear (memo);
}

gboolean
nd_memo_exists (GimpLayer *layer)
{
  guint32 version = 0;
  g_autoptr (GVariant) fields = fetch (layer, MOSAIC_PARASITE, &version);
  return fields != NULL;
}

void
nd_memo_link (GimpLayer *developed, GimpLayer *mosaic)
{
  GVariantDict fields;

  g_variant_dict_init (&fields, NULL);
  g_variant_dict_insert (&fields, "mosaic", "u", gimp_item_get_tattoo (GIMP_ITEM (mosaic)));
  attach (developed, LINK_PARASITE, &fields);
}

GimpLayer *
nd_memo_follow_link (GimpLayer *layer)
{
  guint32 version = 0;
  guint32 tattoo = 0;
  g_autoptr (GVariant) fields = fetch (layer, LINK_PARASITE, &version);

  if (!fields || !g_variant_lookup (fields, "mosaic", "u", &tattoo) || !tattoo)
    return layer;

  /* In a layer copied to another image, the tattoo may name a stranger. */
  GimpLayer *mosaic =
      gimp_image_get_layer_by_tattoo (gimp_item_get_image (GIMP_ITEM (layer)), tattoo);
  return mosaic && nd_memo_exists (mosaic) ? mosaic : layer;
}
