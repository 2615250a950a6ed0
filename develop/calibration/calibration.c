/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Subtracts a dark frame from a mosaic and divides it by a flat field. */

#include "develop/calibration/calibration.h"

#include "base/i18n.h"
#include "base/text.h"
#include "develop/calibration/hottest.h"
#include "io/fits/fits.h"

#include <math.h>
#include <string.h>

#define LEVELS (ND_FIELD_BLACK | ND_FIELD_WHITE)
/* Hot pixels double with every six degrees or so. */
#define HOTTER 2.5

struct NdCalibration
{
  NdMaster dark;
  NdHottest hottest;
  NdFlat flat;
  GPtrArray *notes; /* about the masters alone */
};

/* How the masters lie on one light. */
typedef struct
{
  NdMatch dark, flat;
  gboolean seen; /* the hot pixels bear out the dark's row order */
} Matches;

NdCalibration *
nd_calibration_new (void)
{
  NdCalibration *calibration = g_new0 (NdCalibration, 1);

  calibration->notes = g_ptr_array_new_with_free_func (g_free);
  return calibration;
}

void
nd_calibration_free (NdCalibration *calibration)
{
  nd_master_clear (&calibration->dark);
  nd_flat_clear (&calibration->flat);
  g_ptr_array_unref (calibration->notes);
  g_free (calibration);
}

static void
keep_notes (NdCalibration *calibration, const NdMaster *master, const NdSource *source)
{
  for (guint i = 0; i < source->notes->len; i++)
    g_ptr_array_add (calibration->notes,
                     g_strconcat (master->name, ": ", source->notes->pdata[i], NULL));
}

void
nd_calibration_set_dark (NdCalibration *calibration, const NdSource *dark)
{
  nd_master_init (&calibration->dark, dark);
  nd_hottest_find (&calibration->hottest, &calibration->dark);
  keep_notes (calibration, &calibration->dark, dark);
}

/* Analyses for those of `fields` that the sensor lacks. A frame that shows no filter counts as
 * Bayer's, whose sites serve a grey picture too. */
static gboolean
measure (NdMosaic *mosaic, guint fields, NdSensor *sensor, GError **error)
{
  NdSettings settings;

  if ((sensor->known & fields) == fields)
    return TRUE;

  nd_settings_init (&settings);
  settings.repair_hot_pixels = FALSE;
  settings.sensor = *sensor;
  settings.sensor.known |= ND_FIELD_NOISE;

  g_autoptr (NdRecipe) recipe = nd_analyse (mosaic, &settings, NULL);
  settings.sensor.known |= ND_FIELD_PATTERN;
  if (!recipe)
    recipe = nd_analyse (mosaic, &settings, error);
  if (recipe)
    nd_sensor_copy_fields (sensor, &nd_recipe_get_settings (recipe)->sensor,
                           fields & ~sensor->known);
  return recipe != NULL;
}

gboolean
nd_calibration_set_flat (NdCalibration *calibration, const NdSource *flat, const NdSource *dark,
                         const NdSensor *given, GError **error)
{
  const guint fields = ND_FIELD_PATTERN | (flat->bits < 32 ? ND_FIELD_BLACK : 0);
  NdSensor sensor = { 0 };

  nd_sensor_copy_fields (&sensor, nd_mosaic_get_sensor (flat->mosaic), fields);
  nd_sensor_copy_fields (&sensor, given, fields);
  /* A frame that cannot be analysed is judged by its light, below. */
  measure (flat->mosaic, ND_FIELD_PATTERN, &sensor, NULL);
  if (!nd_flat_init (&calibration->flat, flat, dark, &sensor, error))
    return FALSE;

  const NdMaster *master = &calibration->flat.master;
  keep_notes (calibration, master, flat);
  if (dark)
    {
      g_auto (NdMaster) bias = { 0 };

      nd_master_init (&bias, dark);
      keep_notes (calibration, &bias, dark);
      nd_doubt_rows (&bias, master, calibration->notes);
      nd_doubt_dark (&bias, master, sensor.black[0], calibration->notes);
    }
  else if (flat->bits < 32 && sensor.black[0] == 0 && !(given->known & ND_FIELD_BLACK))
    g_ptr_array_add (calibration->notes,
                     g_strdup_printf (_ ("%s has no black level. Give --flat-dark, unless its "
                                         "offset is subtracted already."),
                                      master->name));
  return TRUE;
}

/* A flat that states its rows as the dark does has come from the same program. */
static gboolean
have_one_order (const NdMaster *dark, const NdMaster *flat)
{
  return flat->name && flat->is_fits == dark->is_fits && flat->row_order == dark->row_order;
}

static void
check_hot_pixels (const NdCalibration *calibration, const NdMaster *frame, Matches *matches,
                  GPtrArray *notes)
{
  const NdMaster *dark = &calibration->dark, *flat = &calibration->flat.master;
  const NdHottest *hottest = &calibration->hottest;
  double ratio = nd_hottest_compare (hottest, frame, matches->dark.flipped);

  if (ratio == 0 && (ratio = nd_hottest_compare (hottest, frame, !matches->dark.flipped)) > 0)
    {
      const gboolean with_flat = have_one_order (dark, flat);

      matches->dark.flipped = !matches->dark.flipped;
      matches->flat.flipped ^= with_flat;
      g_ptr_array_add (
          notes,
          g_strdup_printf (
              with_flat ? _ ("The hot pixels show that %s lies upside down, so it and the flat "
                             "field are turned over.")
                        : _ ("The hot pixels show that %s lies upside down, so it is turned over."),
              dark->name));
    }

  ratio /= matches->dark.scale;
  if (ratio > HOTTER || (ratio > 0 && ratio < 1 / HOTTER))
    g_ptr_array_add (
        notes,
        g_strdup_printf (ratio > 1 ? _ ("The hot pixels are far weaker in %s than in the frame. Is "
                                        "it of the same exposure, gain and bit depth?")
                                   : _ ("The hot pixels are far stronger in %s than in the frame. "
                                        "Is it of the same exposure, gain and bit depth?"),
                         dark->name));
  matches->seen = ratio > 0;
}

static void
add_doubts (const NdCalibration *calibration, const NdMaster *frame, const NdSensor *sensor,
            const Matches *matches, GPtrArray *notes)
{
  const NdMaster *dark = calibration->dark.name ? &calibration->dark : NULL;
  const double black = sensor->known & ND_FIELD_BLACK ? sensor->black[0] : 0;

  for (guint i = 0; i < calibration->notes->len; i++)
    g_ptr_array_add (notes, g_strdup (calibration->notes->pdata[i]));
  nd_doubt_light (frame, notes);
  if (dark && !matches->seen)
    nd_doubt_rows (dark, frame, notes);
  if (dark)
    nd_doubt_dark (dark, frame, black, notes);
  if (calibration->flat.gains
      && !(matches->seen && have_one_order (dark, &calibration->flat.master)))
    nd_doubt_rows (&calibration->flat.master, frame, notes);
  if (calibration->flat.gains)
    nd_doubt_flat (&calibration->flat.master, dark, frame, black, notes);
}

/* Fills `light` with the calibrated signal, whose black is 0. */
static void
calibrate (const NdCalibration *calibration, const NdMaster *frame, const NdSensor *sensor,
           const Matches *matches, float *light)
{
  const NdMosaic *dark = calibration->dark.mosaic;
  g_autofree float *offsets = g_new (float, frame->width);

  for (int y = 0; y < frame->height; y++)
    {
      const gsize start =
          (gsize) (matches->flat.flipped ? frame->height - 1 - y : y) * frame->width;
      const float *gains = calibration->flat.gains ? calibration->flat.gains + start : NULL;
      float *row = light + (gsize) y * frame->width;

      nd_read_float_row (frame->mosaic, y, row);
      if (dark)
        nd_master_read_row (&calibration->dark, &matches->dark, y, offsets);
      for (int x = 0; x < frame->width; x++)
        {
          row[x] -= dark ? offsets[x] : (float) sensor->black[nd_site (x, y)];
          row[x] *= gains ? gains[x] : 1;
        }
    }
}

/* Leaves the flat's smooth part to the gain map, which works above `lowest`, and puts `lowest` at
 * the sensor's black level. A clipped sample stays at white, so that it is known as such. */
static void
to_samples (const NdCalibration *calibration, const NdMaster *frame, const NdSensor *sensor,
            float lowest, const Matches *matches, float *light)
{
  const NdMosaic *dark = calibration->dark.mosaic;
  const float white = (float) sensor->white;
  g_autofree float *smooth = g_new (float, frame->width);
  g_autofree float *before = g_new (float, frame->width);
  g_autofree float *offsets = g_new0 (float, frame->width);

  for (int y = 0; y < frame->height; y++)
    {
      float *row = light + (gsize) y * frame->width;

      nd_read_float_row (frame->mosaic, y, before);
      if (dark)
        nd_master_read_row (&calibration->dark, &matches->dark, y, offsets);
      if (calibration->flat.gains)
        nd_flat_smooth_row (&calibration->flat, matches->flat.flipped ? frame->height - 1 - y : y,
                            smooth);
      for (int x = 0; x < frame->width; x++)
        {
          const float above = (row[x] - lowest) / (calibration->flat.gains ? smooth[x] : 1);
          row[x] = (float) sensor->black[nd_site (x, y)] + above;
          /* A pixel that is clipped, and far up in the dark too, has measured nothing. */
          if (before[x] >= white && isfinite (before[x]))
            row[x] = offsets[x] > white / 2 ? NAN : MAX (row[x], white);
        }
    }
}

static void
add_history (NdSource *source, const char *action, const char *name)
{
  if (!name)
    return;

  g_autofree char *ascii = g_str_to_ascii (name, "C");
  g_autofree char *line = g_strconcat ("HISTORY ", action, " ", ascii, NULL);
  g_autofree char *card = g_strdup_printf ("%-80.80s", line);
  GByteArray *cards =
      source->header ? g_bytes_unref_to_array (source->header) : g_byte_array_new ();

  g_byte_array_append (cards, (const guint8 *) card, ND_FITS_CARD);
  source->header = g_byte_array_free_to_bytes (cards);
}

static gboolean
replace_mosaic (NdSource *source, const NdMaster *frame, GBytes *samples, const NdSensor *levels,
                const NdGainMap *map, GError **error)
{
  NdSensor sensor = *nd_mosaic_get_sensor (source->mosaic);

  nd_sensor_copy_fields (&sensor, levels, LEVELS | ND_FIELD_ENCODING);
  g_autoptr (NdMosaic) mosaic =
      nd_mosaic_new (samples, ND_SAMPLE_FLOAT, frame->width, frame->height,
                     frame->width * sizeof (float), &sensor, error);
  if (!mosaic || (map && !nd_mosaic_set_gain_map (mosaic, map, error)))
    return FALSE;

  nd_mosaic_unref (source->mosaic);
  source->mosaic = g_steal_pointer (&mosaic);
  return TRUE;
}

gboolean
nd_calibration_apply (const NdCalibration *calibration, NdSource *source, const NdSensor *given,
                      guint *guessed, GError **error)
{
  const NdMaster *dark = &calibration->dark;
  const NdFlat *flat = &calibration->flat;
  const gboolean keeps_zero = source->kind == ND_SOURCE_FITS && !(given->known & ND_FIELD_BLACK);
  g_auto (NdMaster) frame = { 0 };
  NdSensor sensor = *nd_mosaic_get_sensor (source->mosaic);
  Matches matches = { 0 };

  nd_master_init (&frame, source);
  if ((dark->name && !nd_master_match (dark, &frame, &matches.dark, error))
      || (flat->gains && !nd_master_match (&flat->master, &frame, &matches.flat, error)))
    return FALSE;

  nd_sensor_copy_fields (&sensor, given, LEVELS | ND_FIELD_ENCODING | ND_FIELD_PATTERN);
  if (sensor.known & ND_FIELD_ENCODING && sensor.encoding != ND_ENCODING_LINEAR)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS,
                   _ ("only a linear mosaic can be calibrated"));
      return FALSE;
    }
  if (dark->name)
    check_hot_pixels (calibration, &frame, &matches, source->notes);
  add_doubts (calibration, &frame, &sensor, &matches, source->notes);
  *guessed = ~sensor.known & (LEVELS | ND_FIELD_ENCODING);
  if (keeps_zero || (dark->name && *guessed & ND_FIELD_BLACK))
    {
      for (int site = 0; site < 4; site++)
        sensor.black[site] = keeps_zero ? 0 : dark->level * matches.dark.scale;
      sensor.known |= ND_FIELD_BLACK;
    }
  sensor.encoding = ND_ENCODING_LINEAR;
  sensor.known |= ND_FIELD_ENCODING;
  /* Levels are found before calibrating, which would hide where the sensor clips. */
  if (!measure (source->mosaic, LEVELS, &sensor, error))
    return FALSE;

  const gsize size = (gsize) frame.width * frame.height * sizeof (float);
  float *light = nd_try_alloc (size, error);
  if (!light)
    return FALSE;
  g_autoptr (GBytes) samples = g_bytes_new_take (light, size);

  calibrate (calibration, &frame, &sensor, &matches, light);
  const float lowest = keeps_zero ? nd_fits_find_floor (light, frame.width, frame.height) : 0;
  for (int site = 0; site < 4; site++)
    sensor.black[site] += lowest;
  to_samples (calibration, &frame, &sensor, lowest, &matches, light);

  add_history (source, "Subtracted the dark frame", dark->name);
  add_history (source, "Divided by the flat field", flat->master.name);
  if (matches.flat.flipped)
    {
      const NdGainMap map = nd_flat_flip_map (flat);
      const gboolean replaced = replace_mosaic (source, &frame, samples, &sensor, &map, error);

      g_bytes_unref (map.gains);
      return replaced;
    }
  /* A flat field has measured the vignetting that the file's own gain map would undo. */
  return replace_mosaic (source, &frame, samples, &sensor,
                         flat->gains ? &flat->map : nd_mosaic_get_gain_map (frame.mosaic), error);
}
