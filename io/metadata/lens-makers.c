/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The corrections that Sony, Fujifilm, Olympus and Panasonic embed. None publishes their meaning;
 * this is the one that darktable's and RawTherapee's authors found. A radius is 1 in a corner. */

#include "io/dng/data.h"
#include "io/metadata/lens.h"

#define MAX_KNOTS 16
#define FIXED_POINT_ROUNDS 20

typedef struct
{
  int count;
  double radii[MAX_KNOTS + 1], values[MAX_KNOTS + 1];
} Curve;

/* A damaged file's radii may not rise, and such a knot is left out. */
static void
add_knot (Curve *curve, double radius, double value)
{
  if (curve->count > 0 && radius <= curve->radii[curve->count - 1])
    return;
  curve->radii[curve->count] = radius;
  curve->values[curve->count++] = value;
}

/* Held before the first knot, and carried straight on after the last. 0 if it has under two. */
static double
curve_at (const Curve *curve, double radius)
{
  int i = 0;

  if (curve->count < 2)
    return 0;
  while (i + 2 < curve->count && radius > curve->radii[i + 1])
    i++;
  return curve->values[i]
         + (curve->values[i + 1] - curve->values[i]) * MAX (radius - curve->radii[i], 0)
               / (curve->radii[i + 1] - curve->radii[i]);
}

static void
set_scales (NdLens *lens, int knot, double green, double red, double blue)
{
  lens->scales[ND_RED][knot] = (float) (green * (1 + red));
  lens->scales[ND_GREEN][knot] = (float) green;
  lens->scales[ND_BLUE][knot] = (float) (green * (1 + blue));
}

static void
set_gain (NdLens *lens, int point, double gain)
{
  for (int c = 0; c < 3; c++)
    nd_lens_gains (lens, point)[c] = (float) gain;
}

/* A count, then that many values: all of one curve, or red's and then blue's. */
static Curve
read_sony_curve (const NdIfd *raw, guint id, int part, int parts)
{
  const NdTag *tag = nd_ifd_find (raw, id);
  const int count = nd_ifd_get_int (raw, id, 0) / parts;
  Curve curve = { 0 };

  if (count < 2 || count > MAX_KNOTS || tag->count <= (guint) (count * parts))
    return curve;
  for (int i = 0; i < count; i++)
    add_knot (&curve, (i + 0.5) / (count - 1), nd_tag_number (tag, 1 + part * count + i));
  return curve;
}

void
nd_lens_read_sony (NdLens *lens, const NdSource *source)
{
  const NdIfd *raw = source->dng->raw;
  const Curve distortion = read_sony_curve (raw, ND_TAG_SONY_DISTORTION, 0, 1);
  const Curve red = read_sony_curve (raw, ND_TAG_SONY_FRINGES, 0, 2);
  const Curve blue = read_sony_curve (raw, ND_TAG_SONY_FRINGES, 1, 2);
  const Curve vignetting = read_sony_curve (raw, ND_TAG_SONY_VIGNETTING, 0, 1);

  for (int k = 0; k < ND_LENS_KNOTS; k++)
    {
      const double r = nd_lens_knot_radius (k);
      set_scales (lens, k, 1 + curve_at (&distortion, r) * 0x1p-14, curve_at (&red, r) * 0x1p-21,
                  curve_at (&blue, r) * 0x1p-21);
    }
  for (int i = 0; i < ND_LENS_GRID * ND_LENS_GRID; i++)
    {
      const double value = curve_at (&vignetting, nd_lens_grid_radius (lens, source->mosaic, i));
      set_gain (lens, i, exp2 ((exp2 (value * 0x1p-13) - 1) / 2));
    }
  nd_lens_settle (lens, "Sony");
}

/* One number, the radii, then their values: one set, or red's and blue's with one number more.
 * `perfect` is the value that means no correction, and becomes 0. The curve goes by the square of
 * the radius, as the knots are evenly spaced in that, and few lie near the centre. */
static Curve
read_fujifilm_curve (const GArray *numbers, int part, int parts, double crop, double perfect)
{
  const int count = (int) numbers->len / (parts + 1) - (parts == 2 && numbers->len % 3 == 0);
  const double *radii = (const double *) numbers->data;
  Curve curve = { 0 };

  if (count < 2 || count > MAX_KNOTS || (int) numbers->len <= count * (parts + 1))
    return curve;
  if (radii[1] > 0)
    add_knot (&curve, 0, 0);
  for (int i = 1; i <= count; i++)
    add_knot (&curve, pow (crop * radii[i], 2), radii[i + (part + 1) * count] - perfect);
  return curve;
}

/* Its curves go by the radius in the mosaic. */
void
nd_lens_read_fujifilm (NdLens *lens, const NdMosaic *mosaic, const GArray *distortion,
                       const GArray *fringes, const GArray *vignetting, double crop)
{
  const Curve per_cent = read_fujifilm_curve (distortion, 0, 1, crop, 0);
  const Curve red = read_fujifilm_curve (fringes, 0, 2, crop, 0);
  const Curve blue = read_fujifilm_curve (fringes, 1, 2, crop, 0);
  const Curve light = read_fujifilm_curve (vignetting, 0, 1, crop, 100);

  for (int k = 0; k < ND_LENS_KNOTS; k++)
    {
      double scale = 1, square = 0;

      for (int round = 0; round < FIXED_POINT_ROUNDS; round++)
        {
          square = pow (CLAMP (nd_lens_knot_radius (k) * scale, 0, ND_LENS_REACH), 2);
          scale = 1 + curve_at (&per_cent, square) / 100;
        }
      set_scales (lens, k, scale, curve_at (&red, square), curve_at (&blue, square));
    }
  for (int i = 0; i < ND_LENS_GRID * ND_LENS_GRID; i++)
    set_gain (lens, i,
              100 / (100 + curve_at (&light, pow (nd_lens_grid_radius (lens, mosaic, i), 2))));
  nd_lens_settle (lens, "Fujifilm");
}

static double
quadratic (const double terms[3], double x)
{
  return terms[0] + x * (terms[1] + x * terms[2]);
}

void
nd_lens_read_olympus (NdLens *lens, const GArray *distortion, const GArray *fringes)
{
  static const double none[6] = { 0 };
  const double *bend = distortion->len == 4 ? (const double *) distortion->data : none;
  const double *colours = fringes->len == 6 ? (const double *) fringes->data : none;
  const double zoom = bend[3] > 0 ? bend[3] : 1;

  for (int k = 0; k < ND_LENS_KNOTS; k++)
    {
      const double square = pow (nd_lens_knot_radius (k) * zoom, 2);
      const double scale = zoom * (1 + square * quadratic (bend, square));
      const double seen = pow (MIN (fabs (nd_lens_knot_radius (k) * scale), ND_LENS_REACH), 2);

      set_scales (lens, k, scale, quadratic (colours, seen), quadratic (colours + 3, seen));
    }
  nd_lens_settle (lens, "Olympus");
}

/* Sixteen little-endian words. Its polynomial leads from the mosaic to the straight picture. */
void
nd_lens_read_panasonic (NdLens *lens, const GArray *bytes)
{
  gint16 words[16];

  if (bytes->len != sizeof words)
    return;
  for (gsize i = 0; i < sizeof words; i++)
    ((guint8 *) words)[i] = (guint8) (int) g_array_index (bytes, double, i);
  if ((words[7] & 0xf) != 1)
    return;

  const double divisor = MAX (32768.0 + words[5], 1);
  const double terms[3] = { words[8] / divisor, words[4] / divisor, words[11] / divisor };
  for (int k = 0; k < ND_LENS_KNOTS; k++)
    {
      double scale = 1;

      /* Half steps, which also settle for a strong barrel. */
      for (int round = 0; round < FIXED_POINT_ROUNDS; round++)
        {
          const double square = MIN (pow (nd_lens_knot_radius (k) * scale, 2), 1.1);
          scale = (scale + 1 / MAX (1 + square * quadratic (terms, square), 0.25)) / 2;
        }
      set_scales (lens, k, scale, 0, 0);
    }
  nd_lens_settle (lens, "Panasonic");
}
