/* SPDX-License-Identifier: GPL-3.0-or-later */
/* File > Open for camera raws and FITS mosaics: the developed layer above the hidden mosaic.
 */

#include "plugin/gimp/procedures.h"

#include "base/i18n.h"
#include "develop/run.h"
#include "plugin/gimp/arguments.h"
#include "plugin/gimp/history.h"
#include "plugin/gimp/mosaic-layer.h"
#include "plugin/gimp/report.h"
#include "plugin/gimp/result.h"

#include <gexiv2/gexiv2.h>

/* The loader's arguments describe the file as it is stored, and the filter's the upright layer. */
static GHashTable *
get_filter_texts (GimpProcedureConfig *config, const NdRequest *request, const NdRecipe *recipe)
{
  GHashTable *texts = nd_arguments_get_texts (config);
  const NdSettingInfo *info;

  if (request->camera_file)
    g_hash_table_remove (texts, "camera");
  for (guint i = 0; (info = nd_setting_at (i)); i++)
    if (info->field
            ? nd_recipe_get_origin (recipe, info->field) == ND_ORIGIN_GIVEN && !info->internal
            : g_str_equal (info->name, "strength")
                  || (request->same_as && g_str_equal (info->name, "wb")))
      g_hash_table_insert (texts, g_strdup (info->name),
                           nd_settings_format (nd_recipe_get_settings (recipe), info->name));
  return texts;
}

static GimpImage *
image_new (const NdTarget *target, const NdSource *source, GimpLayer **mosaic, NdMemo *memo)
{
  int width, height;

  nd_source_get_picture_size (source, &width, &height);
  GimpImage *image = nd_target_new_image (target, width, height);
  *mosaic = nd_mosaic_layer_add (image, source, memo);
  return image;
}

static GimpImage *
develop (const NdPrepared *prepared, const NdRequest *request, GimpProcedureConfig *config,
         GError **error)
{
  const NdSource *source = prepared->source;
  const NdTarget target = nd_target_choose (NULL, source, request);
  NdDevelop stored = nd_recipe_get_settings (prepared->recipe)->develop;

  stored.space = target.space;
  stored.depth = target.depth;
  g_autoptr (NdRecipe) recipe = nd_recipe_adjust (prepared->recipe, &stored, error);
  g_autoptr (NdEngine) engine = recipe ? nd_engine_new (&request->engine, error) : NULL;
  if (!engine)
    return NULL;

  NdProgress progress = { 0, 1 };
  const NdMonitor monitor = nd_progress_monitor (&progress);
  gimp_progress_set_text_printf (_ ("Developing on %s"), nd_engine_get_device_name (engine));
  g_autoptr (GObject) pixels =
      (GObject *) nd_result_render (source, engine, recipe, target.format, &monitor, error);
  if (!pixels)
    return NULL;

  g_autoptr (GHashTable) texts = get_filter_texts (config, request, recipe);
  g_auto (NdMemo) memo = { 0 };
  GimpLayer *mosaic = NULL;
  GimpImage *image = image_new (&target, source, &mosaic, &memo);
  nd_history_record (
      nd_result_insert (GEGL_BUFFER (pixels), _ ("Developed"), mosaic, &source->crop, mosaic),
      mosaic, &memo, texts);
  return image;
}

/* The filter develops it, so that opening has its dialog, saved settings and presets. */
static GimpImage *
hand_to_filter (NdPrepared *prepared, const NdRequest *request, GError **error)
{
  const NdTarget target = nd_target_choose (NULL, prepared->source, request);
  g_auto (NdMemo) memo = { 0 };
  GimpLayer *layers[2] = { NULL };
  GimpImage *image = image_new (&target, prepared->source, &layers[0], &memo);
  GimpParasite *mark = gimp_parasite_new (ND_OPENING_PARASITE, 0, 1, "");

  for (guint i = 0; i < prepared->source->notes->len; i++)
    gimp_message (prepared->source->notes->pdata[i]);
  nd_prepared_clear (prepared);
  gimp_image_attach_parasite (image, mark);
  gimp_parasite_free (mark);

  gimp_plug_in_set_pdb_error_handler (gimp_get_plug_in (), GIMP_PDB_ERROR_HANDLER_PLUGIN);
  GimpValueArray *values = gimp_procedure_run (
      gimp_pdb_lookup_procedure (gimp_get_pdb (), ND_FILTER_PROCEDURE), "run-mode",
      GIMP_RUN_INTERACTIVE, "image", image, "drawables", layers, NULL);
  const GimpPDBStatusType status = GIMP_VALUES_GET_ENUM (values, 0);
  gimp_value_array_unref (values);
  if (status == GIMP_PDB_SUCCESS)
    {
      gimp_image_detach_parasite (image, ND_OPENING_PARASITE);
      return image;
    }

  if (status == GIMP_PDB_CANCEL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "cancelled");
  else
    g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                         gimp_pdb_get_last_error (gimp_get_pdb ()));
  gimp_image_delete (image);
  return NULL;
}

static GimpImage *
open_file (GimpRunMode mode, GFile *file, GimpProcedureConfig *config, GError **error)
{
  g_auto (NdPrepared) prepared = { 0 };
  NdRequest request;

  gimp_progress_init_printf (_ ("Opening '%s'"), gimp_file_get_utf8_name (file));
  if (!nd_arguments_read (config, &request, error)
      || !nd_develop_open (&request, g_file_peek_path (file), &prepared, error))
    return NULL;

  gegl_init (NULL, NULL);

  GimpImage *image = mode == GIMP_RUN_INTERACTIVE ? hand_to_filter (&prepared, &request, error)
                                                  : develop (&prepared, &request, config, error);
  if (image)
    gimp_image_undo_enable (image);
  return image;
}

static gboolean
describes_storage (const char *tag)
{
  static const char *const kept[] = { "Make",        "Model",     "DateTime",
                                      "Artist",      "Copyright", "ImageDescription",
                                      "Orientation", "Rating",    NULL };

  if (g_str_has_prefix (tag, "Exif.Image."))
    return !g_strv_contains (kept, tag + strlen ("Exif.Image."));
  return g_regex_match_simple ("^Exif\\.(Image\\d|Sub|Thumb|Photo\\.(CFA|Pixel[XY]|ColorSpace))",
                               tag, 0, 0);
}

/* Tags that describe the file's mosaic and previews would be wrong in an exported picture. */
static void
drop_storage_tags (GimpMetadata *metadata)
{
  GExiv2Metadata *tags = GEXIV2_METADATA (metadata);
  g_auto (GStrv) names = gexiv2_metadata_get_exif_tags (tags);

  for (char **name = names; name && *name; name++)
    if (describes_storage (*name))
      gexiv2_metadata_try_clear_tag (tags, *name, NULL);
}

static GimpValueArray *
return_image (GimpProcedure *procedure, GimpRunMode mode, GFile *file, GimpProcedureConfig *config)
{
  GError *error = NULL;
  GimpImage *image = open_file (mode, file, config, &error);
  if (!image)
    return nd_return_error (procedure, error);

  GimpValueArray *values = gimp_procedure_new_return_values (procedure, GIMP_PDB_SUCCESS, NULL);
  GIMP_VALUES_SET_IMAGE (values, 1, image);
  return values;
}

static GimpValueArray *
load_raw (GimpProcedure *procedure, GimpRunMode mode, GFile *file, GimpMetadata *metadata,
          GimpMetadataLoadFlags *flags, GimpProcedureConfig *config, gpointer data)
{
  /* The pixels are upright already, and the colour space tag is about the camera's JPEG. */
  *flags &= ~(GIMP_METADATA_LOAD_ORIENTATION | GIMP_METADATA_LOAD_COLORSPACE);
  drop_storage_tags (metadata);
  return return_image (procedure, mode, file, config);
}

static gboolean
is_mosaic (GFile *file, GimpProcedureConfig *config)
{
  NdRequest request;

  /* Wrong arguments are reported, not handed on. */
  if (!nd_arguments_read (config, &request, NULL)
      || request.settings.sensor.known & ND_FIELD_PATTERN)
    return TRUE;

  g_autoptr (NdSource) source = nd_source_read (g_file_peek_path (file), NULL, NULL);
  return source && nd_mosaic_get_sensor (source->mosaic)->known & ND_FIELD_PATTERN;
}

/* FITS files of every kind share their endings. GIMP's own loader keeps all but Bayer frames. */
static GimpValueArray *
load_fits (GimpProcedure *procedure, GimpRunMode mode, GFile *file, GimpMetadata *metadata,
           GimpMetadataLoadFlags *flags, GimpProcedureConfig *config, gpointer data)
{
  GimpProcedure *own = gimp_pdb_lookup_procedure (gimp_get_pdb (), "file-fits-load");

  *flags = GIMP_METADATA_LOAD_NONE;
  if (!own || is_mosaic (file, config))
    return return_image (procedure, mode, file, config);

  gimp_plug_in_set_pdb_error_handler (gimp_procedure_get_plug_in (procedure),
                                      GIMP_PDB_ERROR_HANDLER_PLUGIN);
  return gimp_procedure_run (own, "run-mode", mode, "file", file, NULL);
}

/* No magic bytes are registered: most raws begin as any TIFF does. */
static GimpProcedure *
loader_new (GimpPlugIn *plug_in, const char *name, GimpRunLoadFunc load, const char *label,
            const char *mime_types, const char *endings)
{
  GimpProcedure *procedure =
      gimp_load_procedure_new (plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, load, NULL, NULL);

  gimp_procedure_set_menu_label (procedure, label);
  gimp_procedure_set_documentation (
      procedure, _ ("Open and develop a sensor's mosaic"),
      _ ("Gives an upright image with the developed layer above the hidden mosaic."), NULL);
  gimp_file_procedure_set_mime_types (GIMP_FILE_PROCEDURE (procedure), mime_types);
  gimp_file_procedure_set_extensions (GIMP_FILE_PROCEDURE (procedure), endings);
  nd_arguments_add (procedure, TRUE);
  nd_arguments_add_later (procedure, TRUE);
  return procedure;
}

GimpProcedure *
nd_raw_procedure_new (GimpPlugIn *plug_in, const char *name)
{
  g_autoptr (GString) endings = g_string_new (NULL);

  /* Files called .raw are mostly dumps, which GIMP's importer for raw data asks about. */
  for (const char *const *ending = nd_raw_endings (); *ending; ending++)
    if (!g_str_equal (*ending, "raw"))
      g_string_append_printf (endings, "%s%s", endings->len ? "," : "", *ending);

  GimpProcedure *procedure = loader_new (
      plug_in, name, load_raw, _ ("Camera raw (Neural Demosaic)"), "image/x-dcraw", endings->str);
  gimp_load_procedure_set_handles_raw (GIMP_LOAD_PROCEDURE (procedure), TRUE);
  return procedure;
}

GimpProcedure *
nd_fits_procedure_new (GimpPlugIn *plug_in, const char *name)
{
  return loader_new (plug_in, name, load_fits, _ ("Bayer FITS (Neural Demosaic)"), "image/x-fits",
                     "fits,fit,fts");
}
