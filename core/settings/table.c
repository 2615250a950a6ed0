/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Every setting, once. Flags, help, JSON, camera files, results' stamps, GIMP's arguments, GEGL's
 * properties, range checks and the tests for staleness all come from these rows.
 *
 * A new row goes at the end. Its `initial` must be what a zeroed field means, which is the
 * behaviour without the setting; `defaults` turns it on for the jobs that want it. The manual page
 * is made from the help, so each text stands alone. */

#include "core/settings/table.h"

#include "base/i18n.h"

#define MAX_LEVEL 1e30
#define MAX_STOPS 20

#define AT(member) G_STRUCT_OFFSET (NdSettings, member)
#define LIST(...) ((const char *const[]) { __VA_ARGS__, NULL })
#define NUMBERS(n) .type = ND_SETTING_NUMBERS, .count = (n)
#define NUMBER(from, to) NUMBERS (1), .low = (from), .high = (to)
#define CHOICE(...) .type = ND_SETTING_CHOICE, .words = LIST (__VA_ARGS__)
#define SWITCH .type = ND_SETTING_SWITCH, .words = LIST ("no", "yes")
#define EVERYTHING (ND_REDO_ANALYSIS | ND_REDO_NETWORK)

G_STATIC_ASSERT (AT (sensor.read) == AT (sensor.shot) + sizeof (double));

/* clang-format off */
static const NdSettingRow rows[] = {
  { { "pattern", .type = ND_SETTING_TEXT, .words = LIST ("RGGB", "GRBG", "GBRG", "BGGR"),
      .initial = "RGGB",
      .syntax = "auto|RGGB|BGGR|GRBG|GBRG|mono|ROW/ROW/...",
      .field = ND_FIELD_PATTERN, .redo = EVERYTHING,
      .label = N_("Pattern"),
      .help = N_("The colours of the mosaic's first 2×2 pixels, or of a larger cell by its rows") },
    .parse = nd_parse_pattern, .format = nd_format_pattern, .check = nd_check_pattern },

  { { "black", NUMBERS (4), .low = -MAX_LEVEL, .high = MAX_LEVEL, .initial = "0",
      .syntax = "N[,N,N,N]", .field = ND_FIELD_BLACK, .redo = EVERYTHING,
      .label = N_("Black level"),
      .help = N_("The number that means no light: one, or four for the top left 2×2 pixels") },
    AT (sensor.black), .example = "64 | 64,64.5,64.5,63", .one_for_all = TRUE },

  { { "white", NUMBER (-MAX_LEVEL, MAX_LEVEL), .initial = "65535",
      .syntax = "N", .field = ND_FIELD_WHITE, .redo = EVERYTHING,
      .label = N_("White level"),
      .help = N_("The number at which the sensor clips, such as 4095 for 12 bits") },
    AT (sensor.white), .example = "4095", .check = nd_check_levels },

  { { "encoding", CHOICE ("linear", "srgb"), .initial = "linear",
      .field = ND_FIELD_ENCODING, .redo = EVERYTHING,
      .label = N_("Encoding"), .word_labels = LIST (N_("Linear"), N_("sRGB curve")),
      .help = N_("How the mosaic's numbers relate to light") },
    AT (sensor.encoding) },

  { { "as-shot", NUMBERS (3), .initial = "1,1,1",
      .syntax = "auto|R,G,B", .field = ND_FIELD_WB, .redo = EVERYTHING, .keys = { "wb" },
      .label = N_("As-shot gains"),
      .help = N_("The gains for red, green and blue that the network works with") },
    AT (sensor.wb), .example = "2.1,1,1.5", .check = nd_check_as_shot },

  { { "matrix", NUMBERS (9), .low = -100, .high = 100, .initial = "1,0,0,0,1,0,0,0,1",
      .syntax = "NINE,NUMBERS", .field = ND_FIELD_MATRIX, .redo = ND_REDO_ANALYSIS,
      .label = N_("Matrix"),
      .help = N_("White-balanced camera RGB to linear sRGB, row by row") },
    AT (sensor.matrix), .example = "1,0,0,0,1,0,0,0,1", .check = nd_check_matrix },

  { { "noise", NUMBERS (2), .high = 1, .initial = "0,0",
      .syntax = "auto|SHOT,READ", .field = ND_FIELD_NOISE, .redo = EVERYTHING,
      .keys = { "shot", "read" },
      .label = N_("Noise"),
      .help = N_("Variance = SHOT * x + READ, with black 0 and white 1") },
    AT (sensor.shot), .example = "0.0007,1e-6" },

  { { "baseline", NUMBER (-MAX_STOPS, MAX_STOPS), .initial = "0",
      .syntax = "auto|STOPS", .field = ND_FIELD_BASELINE, .redo = ND_REDO_ANALYSIS,
      .label = N_("Baseline exposure"),
      .help = N_("Stops that the standard look adds") },
    AT (sensor.baseline), .example = "0.5" },

  { { "wb", NUMBERS (3), .words = LIST ("camera", "auto"), .initial = "camera",
      .syntax = "camera|auto|R,G,B",
      .label = N_("White balance"),
      .help = N_("White balance: as shot, estimated, three gains, or a temperature such as 5500K") },
    AT (develop.wb), AT (develop.wb_mode), "camera | auto | 2.1,1,1.5 | 5500K,10",
    .parse = nd_parse_wb_temperature, .format = nd_format_temperature, .check = nd_check_balance },

  { { "strength", NUMBER (0, 200), .initial = "100", .defaults = { { ND_FOR_ASTRONOMY, "0" } },
      .redo = ND_REDO_DENOISING,
      .label = N_("Strength"),
      .help = N_("0 only demosaics, 100 removes the measured noise (default: 100, and 0 for FITS)") },
    AT (develop.strength), .example = "100 | 62.5", .free_up_to = 100 },

  { { "grain", NUMBER (0, 100), .initial = "0", .defaults = { { ND_FOR_PHOTOGRAPH, "35" } },
      .label = N_("Grain"),
      .help = N_("Per cent of the removed luminance noise to put back; auto is 35 for photographs") },
    AT (develop.grain), .example = "0 | 12.5" },

  { { "exposure", NUMBER (-MAX_STOPS, MAX_STOPS), .initial = "0", .syntax = "STOPS",
      .label = N_("Exposure"),
      .help = N_("Brightens or darkens the picture, in stops") },
    AT (develop.exposure), .example = "2 | -0.5" },

  { { "look", CHOICE ("none", "standard"), .initial = "none",
      .syntax = "auto|standard|none",
      .defaults = { { ND_FOR_DISPLAY, "standard" } },
      .label = N_("Look"), .word_labels = LIST (N_("None"), N_("Standard")),
      .help = N_("A camera-like tone curve; auto gives it to raw files developed for display") },
    AT (develop.look) },

  { { "space", CHOICE ("srgb", "linear-srgb", "rec2020", "prophoto", "camera", "camera-linear",
                     "adobe-rgb", "display-p3"),
      .initial = "srgb", .defaults = { { ND_FOR_DNG | ND_FOR_FITS, "camera-linear" } },
      .label = N_("Colour space"),
      .word_labels = LIST ("sRGB", N_("Linear sRGB"), "Rec. 2020", "ProPhoto RGB",
                           N_("Camera's numbers"), N_("Camera's numbers, linear"),
                           "Adobe RGB", "Display P3"),
      .help = N_("The colour space; camera keeps the sensor's own colours and scale") },
    AT (develop.space) },

  { { "depth", CHOICE ("16", "8", "float"), .initial = "16",
      .defaults = { { ND_FOR_FITS, "float" }, { ND_FOR_JPEG, "8" } },
      .label = N_("Precision"), .word_labels = LIST (N_("16 bits"), N_("8 bits"), N_("Float")),
      .help = N_("Bits for each colour") },
    AT (develop.depth) },

  { { "repair-highlights", SWITCH, .initial = "yes",
      .label = N_("Repair highlights"), .word_labels = LIST (N_("Keep"), N_("Repair")),
      .help = N_("Rebuild clipped colours from the others; auto is yes") },
    AT (develop.repair_highlights) },

  { { "repair-hot-pixels", SWITCH, .initial = "yes", .defaults = { { ND_FOR_ASTRONOMY, "no" } },
      .redo = EVERYTHING,
      .label = N_("Repair hot pixels"), .word_labels = LIST (N_("Keep"), N_("Repair")),
      .help = N_("Replace hot and dead pixels; auto is yes, except for FITS") },
    AT (repair_hot_pixels) },

  { { "daylight", NUMBERS (3), .initial = "0,0,0",
      .field = ND_FIELD_MATRIX, .redo = ND_REDO_ANALYSIS, .internal = TRUE },
    AT (sensor.daylight) },

  { { "noise-tolerance", NUMBERS (1), .initial = "0",
      .field = ND_FIELD_NOISE, .redo = ND_REDO_ANALYSIS, .internal = TRUE },
    AT (sensor.noise_tolerance) },

  { { "pedestal", NUMBER (0, 0.5), .initial = "0", .internal = TRUE },
    AT (develop.pedestal) },

  { { "keep-flux", SWITCH, .initial = "no", .defaults = { { ND_FOR_PHOTOMETRY, "yes" } },
      .label = N_("Keep flux"), .word_labels = LIST (N_("No"), N_("Yes")),
      .help = N_("At strength 0, keep each colour's flux; auto is yes for FITS in camera space and floats") },
    AT (develop.keep_flux) },

  { { "fringes", NUMBERS (2), .low = -ND_MAX_FRINGE, .high = ND_MAX_FRINGE,
      .words = LIST ("no", "auto"),
      .initial = "no", .syntax = "auto|no|RED,BLUE", .redo = EVERYTHING,
      .defaults = { { ND_FOR_PHOTOGRAPH | ND_FOR_NEGATIVE, "auto" } },
      .label = N_("Colour fringes"), .word_labels = LIST (N_("Keep"), N_("Measure")),
      .help = N_("Pixels by which red and blue lie further out than green, in a corner; auto measures them, and is the default for cameras' raws") },
    AT (fringes.corner), AT (fringe_mode), "auto | no | 1.2,-0.4",
    .parse = nd_parse_fringes, .format = nd_format_fringes, .check = nd_check_fringes },

  { { "distortion", SWITCH, .initial = "no", .redo = EVERYTHING,
      .defaults = { { ND_FOR_PHOTOGRAPH, "yes" } },
      .label = N_("Distortion"), .word_labels = LIST (N_("Keep"), N_("Correct")),
      .help = N_("Straighten lines by the file's lens data or Lensfun's; auto is yes for photographs") },
    AT (distortion) },

  { { "vignetting", SWITCH, .initial = "no", .redo = EVERYTHING,
      .defaults = { { ND_FOR_PHOTOGRAPH, "yes" } },
      .label = N_("Vignetting"), .word_labels = LIST (N_("Keep"), N_("Correct")),
      .help = N_("Lift dark corners by the file's lens data or Lensfun's; auto is yes for photographs") },
    AT (vignetting) },

  { { "lens", .type = ND_SETTING_TEXT, .initial = "", .syntax = "NAME", .redo = EVERYTHING,
      .label = N_("Lens"),
      .help = N_("The lens's name in Lensfun, in place of what the file records") },
    AT (lens) },

  { { "sharpen", NUMBER (0, 200), .initial = "0", .defaults = { { ND_FOR_PHOTOGRAPH, "100" } },
      .label = N_("Sharpening"),
      .help = N_("100 undoes the lens's softness as far as the noise allows; auto is 100 for photographs") },
    AT (develop.sharpen), .example = "100 | 62.5" },

  { { "softness", NUMBERS (2), .high = 2, .initial = "0", .syntax = "auto|SIGMA[,CORNER]",
      .label = N_("Softness"),
      .help = N_("The lens's blur in pixels, which sharpening undoes; auto or 0 measures it") },
    AT (develop.softness), .example = "0.8 | 0.7,0.95", .one_for_all = TRUE },

  { { "dither", SWITCH, .initial = "no", .defaults = { { ND_FOR_PHOTOGRAPH, "yes" } },
      .label = N_("Dither"), .word_labels = LIST (N_("No"), N_("Yes")),
      .help = N_("Round to 8 bits without bands; auto is yes for photographs") },
    AT (develop.dither) },

  { { "highlights", NUMBER (-100, 100), .initial = "0",
      .label = N_("Highlights"),
      .help = N_("Darkens or brightens the bright parts, from -100 to 100") },
    AT (develop.highlights), .example = "40 | -12.5" },

  { { "shadows", NUMBER (-100, 100), .initial = "0",
      .label = N_("Shadows"),
      .help = N_("Darkens or brightens the dark parts, from -100 to 100") },
    AT (develop.shadows), .example = "40 | -12.5" },

  { { "contrast", NUMBER (-100, 100), .initial = "0",
      .label = N_("Contrast"),
      .help = N_("Lowers or raises the contrast about middle grey, from -100 to 100") },
    AT (develop.contrast), .example = "40 | -12.5" },

  { { "saturation", NUMBER (-100, 100), .initial = "0",
      .label = N_("Saturation"),
      .help = N_("Weakens or strengthens the colours, from -100 to 100") },
    AT (develop.saturation), .example = "40 | -12.5" },

  { { "roll-off", SWITCH, .initial = "no", .defaults = { { ND_FOR_PHOTOGRAPH, "yes" } },
      .label = N_("Strong colours"), .word_labels = LIST (N_("Clip"), N_("Roll off")),
      .help = N_("The standard look keeps the hue of strong colours, and compresses them; auto is yes for photographs") },
    AT (develop.roll_off) },

  { { "lens-data", .type = ND_SETTING_TEXT, .initial = "", .internal = TRUE },
    AT (lens_data) },

  { { "noise-varies", CHOICE ("no", "place", "brightness", "both"), .initial = "no",
      .field = ND_FIELD_NOISE, .redo = EVERYTHING, .internal = TRUE },
    AT (sensor.noise_varies) },

  { { "repair-patterns", SWITCH, .initial = "no", .defaults = { { ND_FOR_PICTURE, "yes" } },
      .redo = EVERYTHING,
      .label = N_("Repair patterns"), .word_labels = LIST (N_("Keep"), N_("Repair")),
      .help = N_("Even out a sensor's stripes, unequal greens and focus pixels; auto is yes, except for FITS") },
    AT (repair_patterns) },
};
/* clang-format on */

const NdSettingInfo *
nd_setting_at (guint index)
{
  return index < G_N_ELEMENTS (rows) ? &rows[index].info : NULL;
}

const NdSettingInfo *
nd_setting_find (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    if (g_str_equal (rows[i].info.name, name))
      return &rows[i].info;
  return NULL;
}

const char *
nd_setting_get_default (const NdSettingInfo *setting, guint purposes)
{
  for (gsize i = 0; i < G_N_ELEMENTS (setting->defaults); i++)
    if (setting->defaults[i].purposes & purposes)
      return setting->defaults[i].text;
  return setting->initial;
}
