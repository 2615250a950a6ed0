/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sorts frames by ISO into single shots, still pairs and dark frames. */

#include "adapt/group.h"
#include "base/i18n.h"

#include <math.h>

#define LEAST_SIDE 64
/* Shares of a difference's blocks that show only noise: to count as still, and to show banding. */
#define STILL 0.5
#define VERY_STILL 0.9

struct NdProfiler
{
  char *camera;
  GPtrArray *groups;
};

static void
free_group (gpointer data)
{
  NdGroup *group = data;

  for (int kind = 0; kind < ND_EVIDENCE_KINDS; kind++)
    {
      g_array_unref (group->evidence[kind].points);
      g_hash_table_unref (group->evidence[kind].defects);
    }
  g_clear_pointer (&group->last, nd_recipe_unref);
  g_free (group);
}

NdProfiler *
nd_profiler_new (void)
{
  NdProfiler *profiler = g_new0 (NdProfiler, 1);

  profiler->groups = g_ptr_array_new_with_free_func (free_group);
  return profiler;
}

void
nd_profiler_free (NdProfiler *profiler)
{
  g_ptr_array_unref (profiler->groups);
  g_free (profiler->camera);
  g_free (profiler);
}

static NdGroup *
group_for (NdProfiler *profiler, const NdSource *source)
{
  const double iso = round (source->iso);

  for (guint i = 0; i < profiler->groups->len; i++)
    if (((NdGroup *) profiler->groups->pdata[i])->iso == iso)
      return profiler->groups->pdata[i];

  NdGroup *group = g_new (NdGroup, 1);
  *group = (NdGroup) { iso, nd_mosaic_get_width (source->mosaic),
                       nd_mosaic_get_height (source->mosaic) };
  for (int kind = 0; kind < ND_EVIDENCE_KINDS; kind++)
    {
      group->evidence[kind].points = g_array_new (FALSE, FALSE, sizeof (NdPoint));
      group->evidence[kind].defects = g_hash_table_new (NULL, NULL);
    }
  g_ptr_array_add (profiler->groups, group);
  return group;
}

/* Measures the noise afresh, whatever the file or an earlier profile says. */
static NdRecipe *
analyse (const NdSource *source, const NdSettings *asked, GError **error)
{
  NdSensor recorded = *nd_mosaic_get_sensor (source->mosaic);
  NdSettings settings = *asked;

  recorded.known &= ~ND_FIELD_NOISE;
  settings.sensor.known = (settings.sensor.known & ~ND_FIELD_NOISE) | ND_FIELD_ENCODING;
  settings.sensor.encoding = ND_ENCODING_LINEAR;
  settings.repair_hot_pixels = TRUE;

  g_autoptr (NdMosaic) mosaic = nd_mosaic_with_sensor (source->mosaic, &recorded);
  g_autoptr (GError) cause = NULL;
  g_autoptr (NdRecipe) recipe = nd_analyse (mosaic, &settings, &cause);
  if (recipe)
    return g_steal_pointer (&recipe);

  /* A dark frame shows no pattern, and needs none. */
  settings.sensor.known |= ND_FIELD_PATTERN;
  recipe = nd_analyse (mosaic, &settings, NULL);
  if (recipe && nd_frame_is_dark (recipe))
    return g_steal_pointer (&recipe);
  g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}

static void
add_banding (NdEvidence *evidence, const NdDifference *view)
{
  const NdBanding banding = nd_view_read_banding (view);

  evidence->banding.rows += banding.rows;
  evidence->banding.columns += banding.columns;
  evidence->banded++;
}

static void
add_pair (NdEvidence *pairs, const NdRecipe *recipe, const NdRecipe *before)
{
  const NdDifference view = nd_view_difference (recipe, before);
  const guint start = pairs->points->len;
  const double share = nd_view_read_points (&view, TRUE, pairs->points);

  if (share < STILL)
    g_array_set_size (pairs->points, start);
  else
    pairs->frames++;
  if (share >= VERY_STILL)
    add_banding (pairs, &view);
}

static void
add_frame (NdGroup *group, NdRecipe *recipe)
{
  const gboolean dark = nd_frame_is_dark (recipe);
  NdEvidence *evidence = &group->evidence[dark ? ND_EVIDENCE_DARK : ND_EVIDENCE_SINGLE];
  const NdSensor *sensor = &nd_recipe_get_settings (recipe)->sensor;
  const NdDifference view = { recipe };
  int x, y;

  evidence->frames++;
  nd_view_read_points (&view, !dark, evidence->points);
  for (guint i = 0; nd_recipe_get_defect (recipe, i, &x, &y); i++)
    {
      gpointer pixel = GINT_TO_POINTER (y * group->width + x);
      const int seen = GPOINTER_TO_INT (g_hash_table_lookup (evidence->defects, pixel));
      g_hash_table_insert (evidence->defects, pixel, GINT_TO_POINTER (seen + 1));
    }
  if (dark)
    {
      add_banding (evidence, &view);
      return;
    }

  if (!group->last || sensor->white > group->sensor.white)
    {
      group->sensor = *sensor;
      if (nd_recipe_get_origin (recipe, ND_FIELD_PATTERN) == ND_ORIGIN_GUESSED)
        group->sensor.known &= ~ND_FIELD_PATTERN;
    }
  if (group->last)
    add_pair (&group->evidence[ND_EVIDENCE_PAIR], recipe, group->last);
  g_clear_pointer (&group->last, nd_recipe_unref);
  group->last = nd_recipe_ref (recipe);
}

gboolean
nd_profiler_add (NdProfiler *profiler, const NdSource *source, const NdSettings *settings,
                 GError **error)
{
  const int width = nd_mosaic_get_width (source->mosaic);
  const int height = nd_mosaic_get_height (source->mosaic);
  g_autofree char *camera = nd_source_get_camera (source);

  if (profiler->groups->len > 0 && g_strcmp0 (camera, profiler->camera) != 0)
    {
      g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                           _ ("it is from another camera than the first file; profile each alone"));
      return FALSE;
    }
  if (MIN (width, height) < LEAST_SIDE)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                   _ ("it is too small to measure; a frame needs %d pixels a side"), LEAST_SIDE);
      return FALSE;
    }

  g_autoptr (NdRecipe) recipe = analyse (source, settings, error);
  if (!recipe)
    return FALSE;

  NdGroup *group = group_for (profiler, source);
  if (width != group->width || height != group->height)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                   _ ("it has %d×%d pixels, and earlier frames of its ISO have %d×%d"), width,
                   height, group->width, group->height);
      return FALSE;
    }
  if (!profiler->camera)
    profiler->camera = g_steal_pointer (&camera);
  add_frame (group, recipe);
  return TRUE;
}

/* Frames without an ISO cannot be looked up. Their values become those of a camera file. */
static void
describe_sensor (JsonObject *profile, const NdGroup *group, JsonNode *entry)
{
  static const char *const keys[] = { "black", "white", "shot", "read" };
  const NdCfa cfa = nd_sensor_get_cfa (&group->sensor);
  g_autofree char *pattern = nd_cfa_format (&cfa);

  if (group->sensor.known & ND_FIELD_PATTERN)
    json_object_set_string_member (profile, "pattern", pattern);
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    json_object_set_member (profile, keys[i], json_node_copy (nd_json_member (entry, keys[i])));
}

JsonNode *
nd_profiler_finish (NdProfiler *profiler, GPtrArray *notes, GError **error)
{
  g_autoptr (JsonNode) profile = nd_json_new (JSON_NODE_OBJECT);
  JsonObject *object = json_node_get_object (profile);
  JsonArray *entries = json_array_new ();

  json_object_set_int_member (object, "version", ND_PROFILE_VERSION);
  if (profiler->camera)
    json_object_set_string_member (object, "camera", profiler->camera);
  for (guint i = 0; i < profiler->groups->len; i++)
    {
      const NdGroup *group = profiler->groups->pdata[i];
      JsonNode *entry = group->last ? nd_group_to_entry (group) : NULL;

      if (entry)
        json_array_add_element (entries, entry);
      else if (profiler->groups->len > 1)
        g_ptr_array_add (
            notes,
            g_strdup_printf (_ ("ISO %.0f is left out: it has only dark frames"), group->iso));
      if (entry && group->iso == 0 && profiler->groups->len == 1)
        describe_sensor (object, group, entry);
    }
  json_object_set_array_member (object, "isos", entries);

  if (json_array_get_length (entries) == 0)
    {
      g_set_error_literal (
          error, ND_ERROR, ND_ERROR_INPUT,
          _ ("no frame has light in it, and shot noise needs some; add a picture"));
      return NULL;
    }
  nd_profile_merge (profile, NULL);
  return g_steal_pointer (&profile);
}
