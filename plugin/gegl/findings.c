/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Stores findings as a little-endian GVariant dictionary, in Base64. */

#include "plugin/gegl/findings.h"

#include "base/error.h"
#include "base/i18n.h"
#include "plugin/gegl/restore.h"

GVariant *
nd_variant_little_endian (GVariant *value)
{
  return G_BYTE_ORDER == G_BIG_ENDIAN ? g_variant_byteswap (value) : g_variant_ref (value);
}

void
nd_gain_map_store (const NdGainMap *map, GVariantDict *fields)
{
  if (map && map->gains)
    g_variant_dict_insert (fields, "gain-map", "(iidddd@au)", map->columns, map->rows, map->x,
                           map->y, map->step_x, map->step_y,
                           g_variant_new_from_bytes (G_VARIANT_TYPE ("au"), map->gains, TRUE));
}

void
nd_gain_map_fetch (NdGainMap *map, GVariant *fields)
{
  g_autoptr (GVariant) gains = NULL;

  if (g_variant_lookup (fields, "gain-map", "(iidddd@au)", &map->columns, &map->rows, &map->x,
                        &map->y, &map->step_x, &map->step_y, &gains))
    map->gains = g_bytes_new (g_variant_get_data (gains), g_variant_get_size (gains));
}

GBytes *
nd_suspects_copy (const NdMosaic *mosaic)
{
  gsize count = 0;
  const int *places = nd_mosaic_get_suspects (mosaic, &count);

  return places ? g_bytes_new (places, count * sizeof (NdLandmark)) : NULL;
}

void
nd_suspects_store (GBytes *suspects, GVariantDict *fields)
{
  if (suspects)
    g_variant_dict_insert_value (
        fields, "suspects", g_variant_new_from_bytes (G_VARIANT_TYPE ("a(ii)"), suspects, TRUE));
}

GBytes *
nd_suspects_fetch (GVariant *fields)
{
  g_autoptr (GVariant) places =
      g_variant_lookup_value (fields, "suspects", G_VARIANT_TYPE ("a(ii)"));

  return places ? g_bytes_new (g_variant_get_data (places), g_variant_get_size (places)) : NULL;
}

void
nd_suspects_place (GBytes *suspects, const NdPlacement *placement, NdMosaic *mosaic)
{
  gsize size = 0;
  const NdLandmark *first = suspects ? g_bytes_get_data (suspects, &size) : NULL;
  g_autofree NdLandmark *places = g_malloc (size);
  gsize count = 0;

  for (gsize i = 0; first && i < size / sizeof *first; i++)
    if (first[i].x >= 0 && first[i].y >= 0 && first[i].x < placement->width
        && first[i].y < placement->height)
      places[count++] = nd_placement_to_layer (placement, first[i]);
  nd_mosaic_set_suspects (mosaic, (const int *) places, count);
}

static char *
format_internal (const NdSettings *settings)
{
  GString *line = g_string_new (NULL);
  const NdSettingInfo *info;

  for (guint i = 0; (info = nd_setting_at (i)); i++)
    if (info->internal)
      {
        g_autofree char *text = nd_settings_format (settings, info->name);
        g_string_append_printf (line, "%s=%s ", info->name, text);
      }
  return g_string_free (line, FALSE);
}

char *
nd_findings_format (const NdMosaic *mosaic, const NdFraming *framing, const NdSettings *resolved)
{
  const NdLens *lens = nd_mosaic_get_lens (mosaic);
  const NdRect *crop = &framing->crop;
  g_autofree char *line = format_internal (resolved);
  const NdLandmarks landmarks = nd_landmarks_new (mosaic);
  g_autoptr (GBytes) suspects = nd_suspects_copy (mosaic);
  GVariantDict fields;

  g_variant_dict_init (&fields, NULL);
  g_variant_dict_insert (&fields, "settings", "s", line);
  nd_landmarks_store (&landmarks, &fields);
  g_bytes_unref (landmarks.hashes);
  if (framing->width != crop->width || framing->height != crop->height)
    g_variant_dict_insert (&fields, "framing", "(iiiiii)", crop->x, crop->y, crop->width,
                           crop->height, framing->width, framing->height);
  nd_suspects_store (suspects, &fields);
  nd_gain_map_store (nd_mosaic_get_gain_map (mosaic), &fields);
  if (lens)
    g_variant_dict_insert_value (
        &fields, "lens", g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, lens, sizeof *lens, 1));

  g_autoptr (GVariant) native = g_variant_ref_sink (g_variant_dict_end (&fields));
  g_autoptr (GVariant) stored = nd_variant_little_endian (native);
  return g_base64_encode (g_variant_get_data (stored), g_variant_get_size (stored));
}

static gboolean
is_length (int length)
{
  return length >= 0 && length <= ND_MAX_SIDE;
}

gboolean
nd_findings_parse (NdFindings *findings, const char *text, GError **error)
{
  *findings = (NdFindings) { 0 };
  if (!text || !*text)
    return TRUE;

  gsize size = 0;
  void *data = g_base64_decode (text, &size);
  g_autoptr (GVariant) stored = g_variant_ref_sink (
      g_variant_new_from_data (G_VARIANT_TYPE_VARDICT, data, size, FALSE, g_free, data));
  g_autoptr (GVariant) fields = nd_variant_little_endian (stored);
  g_autoptr (GVariant) lens = g_variant_lookup_value (fields, "lens", G_VARIANT_TYPE_BYTESTRING);
  NdFraming *framing = &findings->framing;
  NdRect *crop = &framing->crop;
  const char *line = NULL;

  g_variant_lookup (fields, "framing", "(iiiiii)", &crop->x, &crop->y, &crop->width, &crop->height,
                    &framing->width, &framing->height);
  if (!nd_landmarks_fetch (&findings->landmarks, fields) || !findings->landmarks.hashes
      || !g_variant_lookup (fields, "settings", "&s", &line) || !is_length (crop->x)
      || !is_length (crop->y) || !is_length (framing->width) || !is_length (framing->height)
      || (lens && g_variant_get_size (lens) != sizeof (NdLens)))
    return nd_usage_error (error,
                           _ ("the filter's camera data is damaged. Develop the mosaic again."));

  findings->line = g_intern_string (line);
  findings->lens = lens ? g_bytes_new (g_variant_get_data (lens), sizeof (NdLens)) : NULL;
  findings->suspects = nd_suspects_fetch (fields);
  nd_gain_map_fetch (&findings->gain_map, fields);
  return TRUE;
}

void
nd_findings_clear (NdFindings *findings)
{
  g_clear_pointer (&findings->gain_map.gains, g_bytes_unref);
  g_clear_pointer (&findings->landmarks.hashes, g_bytes_unref);
  g_clear_pointer (&findings->suspects, g_bytes_unref);
  g_clear_pointer (&findings->lens, g_bytes_unref);
}

NdMosaic *
nd_findings_apply (const NdFindings *findings, NdMosaic *layer, const NdSettings *settings,
                   NdPlacement *placement, GError **error)
{
  const NdLens *lens = findings->lens ? g_bytes_get_data (findings->lens, NULL) : NULL;
  const NdPlacement unmoved = { 1, 0, 0, nd_mosaic_get_width (layer),
                                nd_mosaic_get_height (layer) };
  const gboolean placed = findings->gain_map.gains || findings->framing.width
                          || settings->distortion || settings->vignetting;

  *placement = unmoved;
  nd_landmarks_find (&findings->landmarks, layer, placement);
  const gboolean moved = memcmp (placement, &unmoved, sizeof unmoved) != 0;
  const gboolean fits = placement->width == findings->landmarks.width
                        && placement->height == findings->landmarks.height;

  if ((placed && findings->landmarks.hashes && !fits) || (moved && findings->framing.width))
    {
      nd_usage_error (error, _ ("the camera's corrections do not fit this layer's shape. Run "
                                "Filters > Enhance > Neural Demosaic again."));
      return NULL;
    }

  g_autoptr (NdMosaic) bare =
      moved ? nd_restore_mosaic (layer, placement, error) : nd_mosaic_ref (layer);
  g_autoptr (NdMosaic) mosaic = bare ? nd_mosaic_with_lens (bare, fits ? lens : NULL, error) : NULL;
  if (!mosaic
      || (findings->gain_map.gains && !nd_mosaic_set_gain_map (mosaic, &findings->gain_map, error)))
    return NULL;

  if (fits)
    nd_suspects_place (findings->suspects,
                       &(NdPlacement) { 1, 0, 0, placement->width, placement->height }, mosaic);

  const guint needed = (settings->distortion ? ND_LENS_DISTORTION : 0)
                       | (settings->vignetting ? ND_LENS_VIGNETTING : 0);
  if (needed & ~(lens ? lens->known : 0))
    {
      nd_usage_error (error, _ ("this filter has no data on that flaw of the lens. Run Filters > "
                                "Enhance > Neural Demosaic, and name the lens there."));
      return NULL;
    }
  return g_steal_pointer (&mosaic);
}
