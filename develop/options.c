/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options about files and engines. A new one takes a field of NdRequest, and a row at the end.
 */

#include "develop/options.h"

#include "base/i18n.h"

#define MAX_THREADS 1024

#define AT(member) G_STRUCT_OFFSET (NdRequest, member)
#define TEXT(form) .type = ND_SETTING_TEXT, .syntax = (form)
#define INTEGER(from, to) .type = ND_SETTING_INTEGER, .low = (from), .high = (to)

/* clang-format off */
static const NdOption options[] = {
  { { "camera", TEXT ("NAME|FILE.json"), .initial = "",
      .field = ND_FIELD_MATRIX, .redo = ND_REDO_ANALYSIS,
      .label = N_("Camera"),
      .help = N_("A camera whose matrix is known, or a file that describes a sensor") },
    AT (camera) },

  { { "model", TEXT ("PATH"), .initial = "auto",
      .label = N_("Model"),
      .help = N_("The network; auto is best on a GPU and fast on a CPU") },
    AT (engine.model), .list = nd_list_models },

  { { "device", TEXT (NULL), .initial = "auto",
      .label = N_("Device"),
      .help = N_("Where the network runs; cuda:1 picks a card, and in the command cuda:0,cuda:1 shares a batch") },
    AT (engine.device), .list = nd_list_engines },

  { { "tile", INTEGER (0, ND_MAX_SIDE), .initial = "0", .syntax = "N",
      .label = N_("Tile size"),
      .help = N_("A tile's side in pixels; it changes memory and speed, not the picture") },
    AT (engine.tile) },

  { { "threads", INTEGER (0, MAX_THREADS), .initial = "0", .syntax = "N",
      .label = N_("Threads"),
      .help = N_("How many processors to use (default: all)") },
    AT (engine.threads) },

  { { "same-as", TEXT ("FILE"), .initial = "",
      .label = N_("Same as"),
      .help = N_("Take every detected value from this frame, or from this earlier result") },
    AT (same_as), .for_files = TRUE },

  { { "dark", TEXT ("FILE"), .initial = "", .redo = ND_REDO_ANALYSIS,
      .label = N_("Dark frame"),
      .help = N_("Subtract this master dark frame") },
    AT (dark), .for_files = TRUE },

  { { "flat", TEXT ("FILE"), .initial = "", .redo = ND_REDO_ANALYSIS,
      .label = N_("Flat field"),
      .help = N_("Divide by this master flat field") },
    AT (flat), .for_files = TRUE },

  { { "flat-dark", TEXT ("FILE"), .initial = "", .redo = ND_REDO_ANALYSIS,
      .label = N_("Flat field's dark frame"),
      .help = N_("Subtract this dark or bias frame from the flat field first") },
    AT (flat_dark), .for_files = TRUE },

  { { "quality", INTEGER (1, 100), .initial = "95", .redo = ND_REDO_ANALYSIS,
      .label = N_("Quality"),
      .help = N_("JPEG quality (default: 95)") },
    AT (quality), .for_files = TRUE },

  { { "dng", .type = ND_SETTING_CHOICE, .initial = "linear", .redo = ND_REDO_ANALYSIS,
      .words = (const char *const[]) { "linear", "mosaic", NULL },
      .word_labels = (const char *const[]) { N_("Linear"), N_("Mosaic"), NULL },
      .label = N_("Kind of DNG"),
      .help = N_("A DNG holds full colour, or the denoised mosaic for a raw developer to demosaic") },
    AT (dng), .for_files = TRUE },

  { { "recursive", .type = ND_SETTING_SWITCH, .initial = "no",
      .words = (const char *const[]) { "no", "yes", NULL },
      .word_labels = (const char *const[]) { N_("No"), N_("Yes"), NULL },
      .label = N_("Subfolders"),
      .help = N_("Search a folder's subfolders too, and make the same ones for the results") },
    AT (recursive), .for_files = TRUE, .for_batch = TRUE },

  { { "crop", TEXT ("WxH+X+Y"), .initial = "", .redo = ND_REDO_ANALYSIS,
      .label = N_("Crop"),
      .help = N_("Write only this part of the upright picture; X and Y are pixels, or per cent of the room that is left") },
    AT (crop), .for_files = TRUE, .for_batch = TRUE },

  { { "resize", INTEGER (0, ND_MAX_SIDE), .initial = "0", .syntax = "N", .redo = ND_REDO_ANALYSIS,
      .label = N_("Long side"),
      .help = N_("Reduce a larger picture to so many pixels on its long side; 0 keeps its size") },
    AT (resize), .for_files = TRUE, .for_batch = TRUE },
};
/* clang-format on */

const NdOption *
nd_option_at (guint index)
{
  return index < G_N_ELEMENTS (options) ? &options[index] : NULL;
}

const NdOption *
nd_option_of (const NdSettingInfo *info)
{
  return nd_setting_find (info->name) ? NULL : (const NdOption *) info;
}

GPtrArray *
nd_options_list (gboolean files)
{
  GPtrArray *list = g_ptr_array_new ();
  const NdSettingInfo *info;

  for (guint i = 0; (info = nd_setting_at (i)); i++)
    if (!info->internal)
      g_ptr_array_add (list, (gpointer) info);
  for (gsize i = 0; i < G_N_ELEMENTS (options); i++)
    if (files || !options[i].for_files)
      g_ptr_array_add (list, (gpointer) &options[i].info);
  return list;
}

char *
nd_option_get_syntax (const NdSettingInfo *info)
{
  const NdOption *option = nd_option_of (info);

  if (option && option->list)
    {
      g_autofree char *names = g_strjoinv ("|", (char **) option->list ());
      return g_strjoin ("|", "auto", names, info->syntax, NULL);
    }
  if (info->syntax)
    return g_strdup (info->syntax);
  if (info->type == ND_SETTING_SWITCH)
    return g_strdup ("auto|yes|no");
  if (!info->words)
    return g_strdup_printf ("%g..%g", info->low, info->high);

  g_autofree char *words = g_strjoinv ("|", (char **) info->words);
  return g_strconcat (info->field ? "auto|" : "", words, NULL);
}
