/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Gathers what a raw file says of its lens: its names, the exposure, and the maker's corrections.
 */

#include "io/metadata/lens.h"

#include "io/dng/data.h"
#include "io/metadata/exiv2.h"

#define MAX_NUMBERS 64
/* A crop that keeps less of a side is a shape chosen in the camera, and not the sensor's. */
#define WHOLE_SENSOR 0.9

void
nd_lens_init (NdLens *lens, const NdSource *source)
{
  const NdRect all = { 0, 0, nd_mosaic_get_width (source->mosaic),
                       nd_mosaic_get_height (source->mosaic) };
  const NdRect *crop = &source->crop;
  const NdRect *sensor =
      crop->width > WHOLE_SENSOR * all.width && crop->height > WHOLE_SENSOR * all.height ? crop
                                                                                         : &all;
  const double radius = hypot (sensor->width * source->pixel_aspect, sensor->height) / 2;

  *lens = (NdLens) {
    .frame = *crop,
    .centre = { (float) (sensor->x + (sensor->width - 1) / 2.0),
                (float) (sensor->y + (sensor->height - 1) / 2.0) },
    .radius = { (float) (radius / source->pixel_aspect), (float) radius },
  };
  for (int c = 0; c < 3; c++)
    {
      for (int k = 0; k < ND_LENS_KNOTS; k++)
        lens->scales[c][k] = 1;
      for (int i = 0; i < ND_LENS_GRID * ND_LENS_GRID; i++)
        nd_lens_gains (lens, i)[c] = 1;
    }
}

double
nd_lens_grid_radius (const NdLens *lens, const NdMosaic *mosaic, int point)
{
  double place[2];

  nd_lens_grid_place (point, nd_mosaic_get_width (mosaic), nd_mosaic_get_height (mosaic), place);
  return hypot ((place[0] - lens->centre[0]) / lens->radius[0],
                (place[1] - lens->centre[1]) / lens->radius[1]);
}

void
nd_lens_settle (NdLens *lens, const char *source)
{
  const float *green = lens->scales[ND_GREEN];
  g_autofree char *valid =
      g_utf8_make_valid (source, MIN (strlen (source), sizeof lens->source - 4));

  g_strlcpy (lens->source, valid, sizeof lens->source);
  lens->known = lens->tilt[0] != 0 || lens->tilt[1] != 0 ? ND_LENS_DISTORTION : 0;
  for (int c = 0; c < 3; c++)
    {
      for (int k = 0; k < ND_LENS_KNOTS; k++)
        lens->known |= (green[k] != green[0] ? ND_LENS_DISTORTION : 0)
                       | (lens->scales[c][k] != green[k] ? ND_LENS_FRINGES : 0);
      for (int i = 0; i < ND_LENS_GRID * ND_LENS_GRID; i++)
        lens->known |= nd_lens_gains (lens, i)[c] != 1 ? ND_LENS_VIGNETTING : 0;
    }
}

/* Whole numbers, decimals or fractions. It is empty without the tag. */
static GArray *
get_numbers (GExiv2Metadata *exiv, const char *tag)
{
  g_autofree char *text = gexiv2_metadata_try_get_tag_string (exiv, tag, NULL);
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (double));

  for (char *at = text, *end; at && numbers->len < MAX_NUMBERS; at = end)
    {
      double value = g_ascii_strtod (at, &end);

      if (end == at)
        break;
      if (*end == '/')
        value /= g_ascii_strtod (end + 1, &end);
      value = fabs (value) < 1e9 ? value : 0;
      g_array_append_val (numbers, value);
    }
  return numbers;
}

/* From the first of the tags that has one above 0. */
static float
get_positive (GExiv2Metadata *exiv, const char *const *tags)
{
  for (; *tags; tags++)
    {
      g_autoptr (GArray) numbers = get_numbers (exiv, *tags);
      if (numbers->len > 0 && g_array_index (numbers, double, 0) > 0)
        return (float) g_array_index (numbers, double, 0);
    }
  return 0;
}

#define POSITIVE(...) get_positive (exiv, (const char *const[]) { __VA_ARGS__, NULL })

/* Cameras write "----", "n/a" or "(65535)" for a lens that they do not know. */
static void
add_name (NdLensRecord *record, char *name)
{
  int slot = 0;

  while (name && slot < ND_LENS_NAMES && *record->names[slot]
         && strcmp (record->names[slot], name) != 0)
    slot++;
  if (name && slot < ND_LENS_NAMES && g_utf8_validate (name, -1, NULL)
      && g_regex_match_simple ("^(?!Unknown)(?=.*[1-9]).*[A-Za-z]", name, 0, 0))
    g_strlcpy (record->names[slot], name, sizeof record->names[slot]);
  g_free (name);
}

static void
read_names (NdLensRecord *record, GExiv2Metadata *exiv)
{
  /* Exiv2 turns the makers' numbers into the names that Lensfun uses. */
  static const char *const tags[] = {
    "Exif.CanonCs.LensType",      "Exif.NikonLd1.LensIDNumber",
    "Exif.NikonLd2.LensIDNumber", "Exif.NikonLd3.LensIDNumber",
    "Exif.NikonLd4.LensIDNumber", "Exif.NikonLd4.LensID",
    "Exif.OlympusEq.LensType",    "Exif.Panasonic.LensType",
    "Exif.Pentax.LensType",       "Exif.PentaxDng.LensType",
    "Exif.Samsung2.LensType",     "Exif.Sony2.LensID",
    "Exif.Canon.LensModel",       "Exif.OlympusEq.LensModel",
    "Exif.Photo.LensModel",       "Xmp.aux.Lens",
  };
  g_autofree char *make = gexiv2_metadata_try_get_tag_string (exiv, "Exif.Image.Make", NULL);
  g_autofree char *model = gexiv2_metadata_try_get_tag_string (exiv, "Exif.Image.Model", NULL);

  if (make && model)
    {
      g_strlcpy (record->make, g_strstrip (make), sizeof record->make);
      g_strlcpy (record->model, g_strstrip (model), sizeof record->model);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++)
    add_name (record, gexiv2_metadata_try_get_tag_interpreted_string (exiv, tags[i], NULL));
}

static void
read_maker_notes (NdLens *lens, const NdMosaic *mosaic, GExiv2Metadata *exiv)
{
  g_autoptr (GArray) fuji = get_numbers (exiv, "Exif.Fujifilm.GeometricDistortionParams");
  g_autoptr (GArray) fuji_fringes = get_numbers (exiv, ND_FUJIFILM_FRINGES);
  g_autoptr (GArray) fuji_vignetting = get_numbers (exiv, "Exif.Fujifilm.VignettingParams");
  g_autoptr (GArray) olympus = get_numbers (exiv, "Exif.OlympusIp.0x150a");
  g_autoptr (GArray) olympus_fringes = get_numbers (exiv, ND_OLYMPUS_FRINGES);
  g_autoptr (GArray) panasonic = get_numbers (exiv, "Exif.PanasonicRaw.0x0119");
  const float mode = POSITIVE ("Exif.Fujifilm.CropMode");

  if (fuji->len > 0)
    nd_lens_read_fujifilm (lens, mosaic, fuji, fuji_fringes, fuji_vignetting,
                           mode == 2 || mode == 4 ? 1.25 : 1);
  else if (panasonic->len > 0)
    nd_lens_read_panasonic (lens, panasonic);
  else
    nd_lens_read_olympus (lens, olympus, olympus_fringes);
}

static void
read_with_exiv2 (NdLensRecord *record, const NdSource *source, const NdInput *input)
{
  g_autoptr (GMutexLocker) locker = nd_exiv2_lock ();
  g_autoptr (GExiv2Metadata) exiv = nd_exiv2_open (input->data, input->size);

  if (!exiv)
    return;
  read_names (record, exiv);
  record->focal = POSITIVE ("Exif.Photo.FocalLength", "Exif.Image.FocalLength");
  record->aperture = POSITIVE ("Exif.Photo.FNumber", "Exif.Image.FNumber");
  record->metres = POSITIVE ("Exif.Photo.SubjectDistance");
  record->focal_35 = POSITIVE ("Exif.Photo.FocalLengthIn35mmFilm");
  if (!record->own.known)
    read_maker_notes (&record->own, source->mosaic, exiv);
}

void
nd_source_read_lens (NdSource *source, const NdInput *input)
{
  NdLensRecord *record = source->lens = g_new0 (NdLensRecord, 1);
  const NdIfd *exif = source->dng->exif;

  nd_lens_read_opcodes (record, source);
  if (!record->own.known)
    {
      nd_lens_init (&record->own, source);
      nd_lens_read_sony (&record->own, source);
    }
  read_with_exiv2 (record, source, input);

  /* LibRaw reads some formats that Exiv2 does not. */
  add_name (record, nd_ifd_get_text (exif, ND_TAG_LENS_MODEL));
  if (!*record->model && source->make && source->model)
    {
      g_strlcpy (record->make, source->make, sizeof record->make);
      g_strlcpy (record->model, source->model, sizeof record->model);
    }
  if (record->focal == 0)
    record->focal = (float) nd_tag_number (nd_ifd_find (exif, ND_TAG_FOCAL_LENGTH), 0);
  if (record->aperture == 0)
    record->aperture = (float) nd_tag_number (nd_ifd_find (exif, ND_TAG_F_NUMBER), 0);
}

gboolean
nd_job_aligns_colours (const NdWriteJob *job)
{
  return nd_recipe_get_settings (job->recipe)->fringe_mode != ND_FRINGES_NO
         && nd_engine_corrects_fringes (job->engine, job->recipe);
}
