/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The arguments that all the procedures share. Scripts may pass them by position, so new ones go at
 * the end. */

#include "plugin/gimp/arguments.h"

#include "base/i18n.h"
#include "base/text.h"
#include "develop/defaults.h"

static void
add_text (GimpProcedure *procedure, const char *name, const char *value, const char *label,
          const char *help)
{
  gimp_procedure_add_string_argument (procedure, name, label, help, value, G_PARAM_READWRITE);
}

/* The choices are "auto", then `names` with the ids of their enum, as far as there are labels. */
static void
add_choice (GimpProcedure *procedure, const char *name, const char *const *names,
            const char *const *labels, const char *label, const char *help)
{
  /* gimp-file-load passes an empty text for each string, which a choice would refuse. */
  if (GIMP_IS_LOAD_PROCEDURE (procedure))
    {
      add_text (procedure, name, "auto", label, help);
      return;
    }

  GimpChoice *choice = gimp_choice_new ();

  gimp_choice_add (choice, "auto", ND_AUTO, _ ("Automatic"), NULL);
  for (int i = 0; names[i] && labels[i]; i++)
    gimp_choice_add (choice, names[i], i, labels[i], NULL);
  gimp_procedure_add_choice_argument (procedure, name, label, help, choice, "auto",
                                      G_PARAM_READWRITE);
}

#define LIST(...) ((const char *const[]) { __VA_ARGS__, NULL })

static void
add_develop (GimpProcedure *procedure, gboolean by_kind)
{
  gimp_procedure_add_double_argument (
      procedure, "strength", _ ("S_trength"),
      by_kind ? _ ("Denoising from 0 to 200; -1 means 100, but 0 for FITS")
              : _ ("0 only demosaics, 100 removes the measured noise, and more smooths further"),
      by_kind ? ND_AUTO : 0, 200, by_kind ? ND_AUTO : 100, G_PARAM_READWRITE);
  gimp_procedure_add_double_argument (
      procedure, "grain", _ ("_Grain"),
      _ ("Per cent of the removed luminance noise to put back, for a natural texture"), 0, 100, 0,
      G_PARAM_READWRITE);
  gimp_procedure_add_double_argument (procedure, "exposure", _ ("E_xposure"),
                                      _ ("Brightens or darkens the picture, in stops"), -10, 10, 0,
                                      G_PARAM_READWRITE);
  add_choice (procedure, "look", nd_setting_find ("look")->words, LIST (_ ("None"), _ ("Standard")), _ ("Loo_k"),
              _ ("Standard is about as bright and contrasty as a camera's JPEG. Automatic uses it "
                 "for camera raws only."));
  add_text (procedure, "wb", "camera", _ ("_White balance"),
            _ ("camera, auto, multipliers such as 2.1,1,1.5, or temperature and tint such as "
               "5500K,10"));
}

static void
add_sensor (GimpProcedure *procedure)
{
  add_choice (procedure, "pattern", nd_pattern_names, nd_pattern_names, _ ("Pattern"),
              _ ("The colours of the layer's top left 2×2 pixels"));
  add_text (procedure, "black", "auto", _ ("Blac_k level"),
            _ ("The number that means no light: one, or four for the top left 2×2 pixels"));
  add_text (procedure, "white", "auto", _ ("_White level"),
            _ ("The number at which the sensor clips, such as 4095 for 12 bits"));
  add_choice (procedure, "encoding", nd_setting_find ("encoding")->words, LIST (_ ("Linear"), _ ("sRGB curve")),
              _ ("E_ncoding"), _ ("How the mosaic's numbers relate to light"));
  add_text (procedure, "noise", "auto", _ ("No_ise"),
            _ ("SHOT,READ, where variance = SHOT × signal + READ, with black 0 and white 1"));
  add_text (procedure, "as-shot", "auto", _ ("As shot"),
            _ ("The multipliers R,G,B that the camera chose"));
  add_text (procedure, "baseline", "auto", _ ("Bas_eline"),
            _ ("Stops that the standard look adds"));
  add_text (procedure, "camera", "", _ ("Cam_era"),
            _ ("Takes the colour matrix of this camera. Type part of its name."));
  add_text (procedure, "matrix", "auto", _ ("_Matrix"),
            _ ("Nine numbers, row by row, from white-balanced camera RGB to linear sRGB. They "
               "override the camera's."));
}

static void
add_processing (GimpProcedure *procedure)
{
  add_choice (procedure, "repair-highlights", LIST ("no", "yes"), LIST (_ ("Keep"), _ ("Repair")),
              _ ("_Highlights"),
              _ ("Rebuilds clipped channels, so that blown areas do not turn pink"));
  add_choice (procedure, "repair-hot-pixels", LIST ("no", "yes"), LIST (_ ("Keep"), _ ("Repair")),
              _ ("Ho_t pixels"),
              _ ("Replaces stuck pixels. Automatic spares FITS frames, where they may be stars."));
  add_choice (procedure, "space", nd_setting_find ("space")->words,
              LIST ("sRGB", _ ("Linear sRGB"), "Rec. 2020", "ProPhoto RGB", _ ("Camera's numbers")),
              _ ("Colour sp_ace"),
              _ ("The space that a grey image gets; an RGB image keeps its profile. The camera's "
                 "numbers have no white balance, matrix, exposure or look."));
  add_choice (procedure, "depth", nd_setting_find ("depth")->words, LIST (_ ("16 bits"), _ ("8 bits"), _ ("Float")),
              _ ("Precisio_n"), _ ("The least precision of the image. It is never lowered."));
  add_text (procedure, "model", "auto", _ ("Model"),
            _ ("auto, a built-in model, a model's file, or a folder of .cnn files"));
  add_text (procedure, "device", "auto", _ ("Device"),
            _ ("auto, cpu, cuda or cudnn; cuda:1 picks a card"));
  gimp_procedure_add_int_argument (procedure, "tile", _ ("Tile size"),
                                   _ ("A tile's side in pixels; 0 lets the engine choose"), 0,
                                   ND_MAX_SIDE, 0, G_PARAM_READWRITE);
  gimp_procedure_add_int_argument (procedure, "threads", _ ("Threads"),
                                   _ ("0 follows GIMP's preferences"), 0, 1024, 0,
                                   G_PARAM_READWRITE);
}

void
nd_arguments_add (GimpProcedure *procedure, gboolean by_kind)
{
  add_develop (procedure, by_kind);
  add_sensor (procedure);
  add_processing (procedure);
}

static const char *
get_text (GimpProcedureConfig *config, const char *name)
{
  g_autofree char *text = NULL;

  g_object_get (config, name, &text, NULL);
  return g_intern_string (text ? g_strstrip (text) : "");
}

static gboolean
is_auto (const char *text)
{
  return !*text || !g_ascii_strcasecmp (text, "auto");
}

static gboolean
parse (GimpProcedureConfig *config, const char *name, NdSettings *settings, GError **error)
{
  const char *text = get_text (config, name);
  return is_auto (text) || nd_settings_parse (settings, name, text, error);
}

gboolean
nd_arguments_read (GimpProcedureConfig *config, NdSourceKind kind, NdFormat format,
                   NdRequest *request, GError **error)
{
  static const char *const texts[] = { "look",
                                       "pattern",
                                       "black",
                                       "white",
                                       "encoding",
                                       "noise",
                                       "as-shot",
                                       "baseline",
                                       "matrix",
                                       "space",
                                       "depth",
                                       "repair-hot-pixels",
                                       "repair-highlights" };
  NdSettings *settings = &request->settings;
  NdDevelop *develop = &settings->develop;
  double strength = 0;

  *request = (NdRequest) { 0 };
  nd_settings_init_for (settings, kind, format);
  g_object_get (config, "strength", &strength, "grain", &develop->grain, "exposure",
                &develop->exposure, "tile", &request->engine.tile, "threads", &settings->threads,
                NULL);
  if (strength >= 0)
    develop->strength = strength;
  if (!settings->threads && gimp_get_num_processors () < (int) g_get_num_processors ())
    settings->threads = gimp_get_num_processors ();
  request->engine.threads = settings->threads;

  const char *model = get_text (config, "model");
  const char *device = get_text (config, "device");
  request->engine.model = is_auto (model) ? NULL : model;
  request->engine.device = is_auto (device) ? NULL : device;

  const char *camera = get_text (config, "camera");
  if (!is_auto (camera) && !nd_camera_lookup (camera, &settings->sensor, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    if (!parse (config, texts[i], settings, error))
      return FALSE;

  if (is_auto (get_text (config, "look")))
    develop->look = nd_default_look (kind, develop->space);

  const char *wb = get_text (config, "wb");
  if (!nd_parse_temperature (wb, &request->temperature, &request->tint))
    {
      request->temperature = 0;
      if (*wb && !nd_settings_parse (settings, "wb", wb, error))
        return FALSE;
    }
  return nd_settings_check (settings, error);
}

gboolean
nd_arguments_read_for_layer (GimpProcedureConfig *config, GimpImage *image, const NdSource *source,
                             NdRequest *request, NdTarget *target, GError **error)
{
  if (!nd_arguments_read (config, source->kind, ND_FORMAT_TIFF, request, error))
    return FALSE;

  *target =
      nd_target_choose (image, source, nd_find_name (nd_setting_find ("space")->words, get_text (config, "space")),
                        nd_find_name (nd_setting_find ("depth")->words, get_text (config, "depth")));
  request->settings.develop.space = target->space;
  request->settings.develop.depth = target->depth;
  request->format = target->as_float;
  return TRUE;
}

void
nd_arguments_yield (GimpProcedureConfig *config, GimpImage *image, const NdSensor *recorded)
{
  static const struct
  {
    const char *name;
    NdField field;
  } arguments[] = {
    { "pattern", ND_FIELD_PATTERN },   { "black", ND_FIELD_BLACK },
    { "white", ND_FIELD_WHITE },       { "encoding", ND_FIELD_ENCODING },
    { "as-shot", ND_FIELD_WB },        { "camera", ND_FIELD_MATRIX },
    { "matrix", ND_FIELD_MATRIX },     { "noise", ND_FIELD_NOISE },
    { "baseline", ND_FIELD_BASELINE },
  };
  /* GIMP keeps an image's own last values under this name. */
  g_autofree char *own = g_strconcat (G_OBJECT_TYPE_NAME (config), "-last", NULL);
  g_auto (GStrv) parasites = gimp_image_get_parasite_list (image);

  if (parasites && g_strv_contains ((const char *const *) parasites, own))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (arguments); i++)
    if (recorded->known & arguments[i].field)
      gimp_config_reset_property (G_OBJECT (config), arguments[i].name);
}
