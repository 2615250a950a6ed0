/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The command line's flags and their help. The manual page and the shell's completion are made
 * from the help, so each text stands alone and each list of choices is complete. */

#include "cli/flags.h"

#include "base/i18n.h"
#include "cli/console.h"

#include <string.h>

static gboolean keep_flag (const char *flag, const char *text, gpointer table, GError **error);

/* clang-format off */
#define FLAG(name, letter, value, help) \
  { name, letter, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, keep_flag, help, value }
#define SWITCH(name, letter, help) \
  { name, letter, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, keep_flag, help, NULL }

static const GOptionEntry flags[] = {
  FLAG ("output", 'o', "FILE|FOLDER", N_("Where to write; - is standard output (default: NAME-nd.tif beside each input)")),
  FLAG ("format", 0, "tif|png|jpg|dng|fits", N_("The format for a folder; a file's name decides by itself")),
  FLAG ("suffix", 0, "TEXT", N_("Put this between each result's name and its ending")),
  FLAG ("space", 0, "srgb|linear-srgb|rec2020|prophoto|camera", N_("The colour space; camera keeps the sensor's own colours and scale")),
  FLAG ("depth", 0, "16|8|float", N_("Bits for each colour")),
  FLAG ("quality", 0, "1..100", N_("JPEG quality (default: 95)")),
  SWITCH ("overwrite", 0, N_("Replace other programs' files, and redo results that are up to date")),
  SWITCH ("json", 0, N_("Print a JSON line for each picture")),
  SWITCH ("quiet", 'q', N_("Print only errors")),
  SWITCH ("version", 0, N_("Print the version")),

  FLAG ("strength", 0, "0..200", N_("0 only demosaics, 100 removes the measured noise (default: 100, and 0 for FITS)")),
  FLAG ("grain", 0, "0..100", N_("Per cent of the removed luminance noise to put back")),
  FLAG ("wb", 0, "camera|auto|R,G,B", N_("White balance: as shot, estimated, three gains, or a temperature such as 5500K")),
  FLAG ("exposure", 0, "STOPS", N_("Brighten or darken")),
  FLAG ("look", 0, "auto|standard|none", N_("A camera-like tone curve; auto gives it to raw files developed for display")),
  FLAG ("repair-highlights", 0, "auto|yes|no", N_("Rebuild clipped colours from the others; auto is yes")),
  FLAG ("repair-hot-pixels", 0, "auto|yes|no", N_("Replace hot and dead pixels; auto is yes, except for FITS")),
  FLAG ("keep-flux", 0, "auto|yes|no", N_("At strength 0, in camera space and floats, keep each colour's flux; auto is yes for FITS")),

  FLAG ("pattern", 0, "auto|RGGB|BGGR|GRBG|GBRG", N_("The colours of the first 2×2 pixels in the file")),
  FLAG ("black", 0, "N[,N,N,N]", N_("The black level in the file's own units, or those of the first 2×2 pixels")),
  FLAG ("white", 0, "N", N_("The level at which the sensor clips")),
  FLAG ("encoding", 0, "auto|linear|srgb", N_("How the mosaic's numbers relate to light")),
  FLAG ("matrix", 0, "NINE,NUMBERS", N_("White-balanced camera RGB to linear sRGB, row by row")),
  FLAG ("noise", 0, "auto|SHOT,READ", N_("Variance = SHOT * x + READ, with black 0 and white 1")),
  FLAG ("camera", 0, "NAME|FILE.json", N_("A camera whose matrix is known, or a file that describes a sensor")),
  SWITCH ("darktable", 0, N_("For profile: fill in the other ISOs from darktable's noise profiles")),
  FLAG ("same-as", 0, "FILE", N_("Take every detected value from this frame, or from this earlier result")),
  FLAG ("dark", 0, "FILE", N_("Subtract this master dark frame")),
  FLAG ("flat", 0, "FILE", N_("Divide by this master flat field")),
  FLAG ("flat-dark", 0, "FILE", N_("Subtract this dark or bias frame from the flat field first")),

  FLAG ("size", 0, "WxH", N_("The inputs are dumps without a header, of this size")),
  FLAG ("bits", 0, "8..16", N_("Bits in a dump's sample; more than 8 take two bytes unless packed")),
  FLAG ("byte-order", 0, "little|big", N_("The order of a sample's two bytes")),
  FLAG ("align", 0, "low|high", N_("Which bits of the two bytes a sample fills")),
  FLAG ("packing", 0, "none|mipi", N_("mipi is CSI-2's packing of 10, 12 and 14 bits")),
  FLAG ("stride", 0, "BYTES", N_("The distance from one row of a dump to the next")),
  FLAG ("offset", 0, "BYTES", N_("Skip this much before a dump's first frame")),
  FLAG ("frame-stride", 0, "BYTES", N_("The distance from one frame of a dump to the next")),
  FLAG ("frames", 0, "N", N_("Read so many frames of a dump and ignore the rest")),

  FLAG ("model", 0, "auto|fast|best|PATH", N_("The network; auto is best on a GPU and fast on a CPU")),
  FLAG ("device", 0, "auto|cpu|cuda|cudnn", N_("Where the network runs; cuda:1 picks a card, cuda:0,cuda:1 shares a batch")),
  FLAG ("tile", 0, "N", N_("A tile's side in pixels; it changes memory and speed, not the picture")),
  FLAG ("threads", 0, "N", N_("How many processors to use (default: all)")),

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
  g_hash_table_insert (table, g_strdup (name), g_strdup (text ? text : ""));
  return TRUE;
}

static void
describe (GOptionContext *context)
{
  g_autofree char *summary = g_strdup_printf (
      "%s\n\n  neural-demosaic info INPUT...     %s\n  neural-demosaic devices           %s\n"
      "  neural-demosaic profile INPUT...  %s\n  neural-demosaic adapt PHOTO...    %s",
      _ ("Demosaics and denoises Bayer mosaics with a neural network. An INPUT is a camera's raw "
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
