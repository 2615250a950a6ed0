/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The command line's flags and their help. The manual page and the shell's completion are made
 * from the help, so each text stands alone and each list of choices is complete. */

#include "cli/flags.h"

#include "base/i18n.h"
#include "cli/console.h"
#include "develop/options.h"
#include "develop/request.h"

#include <string.h>

static gboolean keep_flag (const char *flag, const char *text, gpointer table, GError **error);

/* clang-format off */
#define FLAG(name, letter, value, help) \
  { name, letter, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, keep_flag, help, value }
#define SWITCH(name, letter, help) \
  { name, letter, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, keep_flag, help, NULL }

/* The request's options stand between these two lists. */
static const GOptionEntry flags[] = {
  FLAG ("output", 'o', "FILE|FOLDER", N_("Where to write; - is standard output (default: NAME-nd.tif beside each input)")),
  FLAG ("format", 0, "tif|png|jpg|dng|fits", N_("The format for a folder; a file's name decides by itself")),
  FLAG ("suffix", 0, "TEXT", N_("Put this between each result's name and its ending")),
  SWITCH ("overwrite", 0, N_("Replace other programs' files, and redo results that are up to date")),
  FLAG ("shard", 0, "K/N", N_("Develop only the Kth of every N pictures, as one of N jobs")),
  SWITCH ("json", 0, N_("Print a JSON line for each picture")),
  SWITCH ("quiet", 'q', N_("Print only errors")),
  FLAG ("arguments", 0, "FILE", N_("Read more arguments from it, parted by zero bytes; removing it stops the run")),
  SWITCH ("version", 0, N_("Print the version")),
  G_OPTION_ENTRY_NULL,
};

static const GOptionEntry later_flags[] = {
  FLAG ("size", 0, "WxH", N_("The inputs are dumps without a header, of this size")),
  FLAG ("bits", 0, "8..16", N_("Bits in a dump's sample; more than 8 take two bytes unless packed")),
  FLAG ("byte-order", 0, "little|big", N_("The order of a sample's two bytes")),
  FLAG ("align", 0, "low|high", N_("Which bits of the two bytes a sample fills")),
  FLAG ("packing", 0, "none|mipi|genicam|gige",
        N_("CSI-2's RAW10 to RAW14, GenICam's 10p to 14p, or GigE's 10Packed and 12Packed")),
  FLAG ("stride", 0, "BYTES", N_("The distance from one row of a dump to the next")),
  FLAG ("offset", 0, "BYTES", N_("Skip this much before a dump's first frame")),
  FLAG ("frame-stride", 0, "BYTES", N_("The distance from one frame of a dump to the next")),
  FLAG ("frames", 0, "N", N_("Read so many frames of a dump and ignore the rest")),

  SWITCH ("darktable", 0, N_("For profile: fill in the other ISOs from darktable's noise profiles")),
  FLAG ("profile", 0, "FILE.json", N_("For adapt: the camera's noise profile")),
  FLAG ("darks", 0, "FILE|FOLDER", N_("For adapt: single dark frames, whose noise is learnt as it is")),
  FLAG ("iso", 0, "N", N_("For adapt: learn only this ISO of the profile")),
  FLAG ("seconds", 0, "N", N_("For adapt: how long to train (default: 120)")),
  FLAG ("steps", 0, "N", N_("For adapt: train for so many steps instead")),
  FLAG ("rate", 0, "NUMBER", N_("For adapt: the highest learning rate (default: 0.0002)")),
  FLAG ("batch", 0, "N", N_("For adapt: patches in a step (default: 32)")),
  FLAG ("patch", 0, "32..192", N_("For adapt: a patch's side in pixels (default: 128)")),
  SWITCH ("resume", 0, N_("For adapt: go on from the checkpoint of a run that was stopped")),
  G_OPTION_ENTRY_NULL,
};
/* clang-format on */

static gboolean
keep_flag (const char *flag, const char *text, gpointer table, GError **error)
{
  const char *name = flag + strspn (flag, "-");

  for (const GOptionEntry *entry = flags; entry->long_name; entry++)
    if (entry->short_name == name[0] && !name[1])
      name = entry->long_name;

  const char *const masters[] = { "dark", "flat", "flat-dark", NULL };
  const char *earlier = g_strv_contains (masters, name) ? g_hash_table_lookup (table, name) : NULL;
  g_hash_table_insert (table, g_strdup (name),
                       earlier ? g_strconcat (earlier, ND_MASTER_SEPARATOR, text, NULL)
                               : g_strdup (text ? text : "yes"));
  return TRUE;
}

/* The entries borrow their texts from `kept`. */
static void
add_options (GOptionGroup *group, gboolean of_sensor, GPtrArray *kept)
{
  g_autoptr (GPtrArray) options = nd_options_list (TRUE);

  for (guint i = 0; i < options->len; i++)
    {
      const NdSettingInfo *info = options->pdata[i];
      if ((info->field != 0) != of_sensor)
        continue;

      char *syntax = nd_option_get_syntax (info);
      const GOptionEntry bare = SWITCH (info->name, 0, info->help);
      const GOptionEntry valued = FLAG (info->name, 0, syntax, info->help);
      const GOptionEntry entries[] = {
        info->type == ND_SETTING_SWITCH && nd_option_of (info) ? bare : valued,
        G_OPTION_ENTRY_NULL,
      };
      g_ptr_array_add (kept, syntax);
      g_option_group_add_entries (group, entries);
    }
}

static void
describe (GOptionContext *context)
{
  g_autofree char *summary = g_strdup_printf (
      "%s\n\n  neural-demosaic info INPUT...     %s\n  neural-demosaic devices           %s\n"
      "  neural-demosaic profile INPUT...  %s\n  neural-demosaic adapt PHOTO...    %s",
      _ ("Demosaics and denoises sensor mosaics with a neural network. An INPUT is a camera's raw "
         "file,\na mosaic in TIFF, PNG, PGM or FITS, a sensor dump, a folder of them, or - for "
         "standard input."),
      _ ("Print what is read and detected, as a JSON line for each"),
      _ ("List the devices, and say how to get the missing ones"),
      _ ("Measure a camera's noise, and save it for its other pictures"),
      _ ("Teach the network a camera's noise, on an NVIDIA GPU"));
  g_autofree char *description = g_strdup_printf (
      "%s\n"
      "  neural-demosaic photo.nef -o photo.jpg\n"
      "  neural-demosaic shoot/ --format dng -o clean/\n"
      "  neural-demosaic lights/ --dark dark.fits --flat flat.fits -o colour/\n"
      "  neural-demosaic frame.raw --size 1920x1080 --bits 12 -o frame.png\n"
      "  neural-demosaic adapt photos/ --profile camera.json -o mine.safetensors\n\n%s\n",
      _ ("Examples:"), _ ("Exit status: 0 done, 1 a file failed, 2 wrong usage."));

  g_option_context_set_summary (context, summary);
  g_option_context_set_description (context, description);
}

GHashTable *
nd_flags_parse (char **argv, GStrv *arguments, GError **error)
{
  g_autoptr (GHashTable) table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("INPUT… [-o FILE|FOLDER]"));
  g_auto (GStrv) words = g_strdupv (argv);
  g_autoptr (GError) cause = NULL;
  const GOptionEntry rest[] = {
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, arguments, NULL, NULL },
    G_OPTION_ENTRY_NULL,
  };

  describe (context);
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, table, NULL);
  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_add_entries (group, flags);
  add_options (group, FALSE, kept);
  add_options (group, TRUE, kept);
  g_option_group_add_entries (group, later_flags);
  g_option_group_add_entries (group, rest);
  g_option_context_set_main_group (context, group);

  if (!g_option_context_parse_strv (context, &words, &cause))
    {
      nd_usage_error (error, _ ("%s. See --help."), cause->message);
      return NULL;
    }
  if (!*arguments)
    *arguments = g_new0 (char *, 1);
  return g_steal_pointer (&table);
}
