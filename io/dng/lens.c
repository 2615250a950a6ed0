/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The lens corrections in a DNG's third list of opcodes: read, and rewritten without fringes. */

#include "io/metadata/lens.h"

#include "io/dng/data.h"
#include "io/dng/opcodes.h"

#define WARP 1
#define WARP_FISHEYE 2
#define VIGNETTE 3
#define WARP_2 14
#define WARP_TERMS 6
#define VIGNETTE_TERMS 5
#define MAX_OPCODES 16
#define INVERSE_ROUNDS 12

/* The double that follows `words` words and `index` doubles. */
static double
number (NdOpcode opcode, gsize words, gsize index)
{
  return nd_opcode_real (opcode, words + 2 * index, ND_TYPE_DOUBLE);
}

/* The centre is a fraction of the active area, and the radius reaches the farthest corner. */
static void
find_axis (const NdSource *source, double x, double y, float centre[2], float radius[2])
{
  const double width = nd_mosaic_get_width (source->mosaic);
  const double height = nd_mosaic_get_height (source->mosaic);
  const double farthest =
      hypot (MAX (x, 1 - x) * width * source->pixel_aspect, MAX (y, 1 - y) * height);

  centre[0] = (float) (x * width - 0.5);
  centre[1] = (float) (y * height - 0.5);
  radius[0] = (float) (farthest / source->pixel_aspect);
  radius[1] = (float) farthest;
}

/* It takes its pixels from the result of any earlier warp, which must have the same centre. */
static gboolean
add_warp (NdLens *lens, const NdSource *source, NdOpcode opcode)
{
  const gsize planes = opcode.size >= 4 ? nd_opcode_word (opcode, 0) : 0;
  const gsize green = planes / 2 * WARP_TERMS;

  if ((planes != 1 && planes != 3) || opcode.size < 4 + 8 * (planes * WARP_TERMS + 2))
    return FALSE;
  find_axis (source, number (opcode, 1, planes * WARP_TERMS),
             number (opcode, 1, planes * WARP_TERMS + 1), lens->centre, lens->radius);
  lens->tilt[0] += (float) number (opcode, 1, green + 5);
  lens->tilt[1] += (float) number (opcode, 1, green + 4);

  g_autofree NdLens *before = g_memdup2 (lens, sizeof *lens);
  for (int c = 0; c < 3; c++)
    for (int k = 0; k < ND_LENS_KNOTS; k++)
      {
        const double r = nd_lens_knot_radius (k);
        double scale = 0;

        for (int term = 3; term >= 0; term--)
          scale = scale * r * r + number (opcode, 1, c % planes * WARP_TERMS + term);
        lens->scales[c][k] = (float) (scale * nd_lens_scale (before, c, r * scale));
      }
  return TRUE;
}

/* Where a point of the gains lies after the warps so far, which is where an opcode sees it. */
static void
find_place (const NdLens *lens, const NdMosaic *mosaic, int point, double place[2])
{
  double wanted[2], found[2];

  nd_lens_grid_place (point, nd_mosaic_get_width (mosaic), nd_mosaic_get_height (mosaic), wanted);
  memcpy (place, wanted, sizeof wanted);
  for (int round = 0; round < INVERSE_ROUNDS; round++)
    {
      nd_lens_locate (lens, ND_GREEN, place, found);
      place[0] = fmin (fmax (place[0] + wanted[0] - found[0], 0), nd_mosaic_get_width (mosaic) - 1);
      place[1] =
          fmin (fmax (place[1] + wanted[1] - found[1], 0), nd_mosaic_get_height (mosaic) - 1);
    }
}

static gboolean
add_vignette (NdLens *lens, const NdSource *source, NdOpcode opcode)
{
  float centre[2], radius[2];

  if (opcode.size < (gsize) 8 * (VIGNETTE_TERMS + 2))
    return FALSE;
  find_axis (source, number (opcode, 0, VIGNETTE_TERMS), number (opcode, 0, VIGNETTE_TERMS + 1),
             centre, radius);
  for (int i = 0; i < ND_LENS_GRID * ND_LENS_GRID; i++)
    {
      double place[2], rise = 0;

      find_place (lens, source->mosaic, i, place);
      const double square =
          pow ((place[0] - centre[0]) / radius[0], 2) + pow ((place[1] - centre[1]) / radius[1], 2);
      for (int term = VIGNETTE_TERMS - 1; term >= 0; term--)
        rise = (rise + number (opcode, 0, term)) * square;
      for (int c = 0; c < 3; c++)
        nd_lens_gains (lens, i)[c] *= (float) (1 + rise);
    }
  return TRUE;
}

static gboolean
add_gain_map (NdLens *lens, const NdMosaic *mosaic, NdOpcode opcode)
{
  const NdRect area = { 0, 0, nd_mosaic_get_width (mosaic), nd_mosaic_get_height (mosaic) };
  NdOpcodeMap map;

  if (!nd_opcode_map_parse (opcode, area, &map) || map.sites != 0xf)
    return FALSE;
  for (int i = 0; i < ND_LENS_GRID * ND_LENS_GRID; i++)
    {
      double place[2];

      find_place (lens, mosaic, i, place);
      for (int c = 0; c < 3; c++)
        if (map.colours >> c & 1)
          nd_lens_gains (lens, i)[c] *= (float) nd_opcode_map_at (&map, place[0], place[1], c);
    }
  return TRUE;
}

void
nd_lens_read_opcodes (NdLensRecord *record, const NdSource *source)
{
  const NdTag *list = nd_ifd_find (source->dng->raw, ND_TAG_OPCODES_3);
  NdLens *lens = &record->own;
  int count = 0;

  nd_lens_init (lens, source);
  lens->keeps_scale = TRUE;
  for (NdOpcode opcode = { 0 }; nd_opcode_next (list, &opcode);)
    {
      const gboolean ours =
          opcode.kind == WARP || opcode.kind == VIGNETTE || opcode.kind == ND_OPCODE_GAIN_MAP;
      const gboolean done =
          ours && opcode.known && count++ < MAX_OPCODES
          && (opcode.kind == WARP       ? add_warp (lens, source, opcode)
              : opcode.kind == VIGNETTE ? add_vignette (lens, source, opcode)
                                        : add_gain_map (lens, source->mosaic, opcode));

      if (!done && (ours || !opcode.optional))
        record->unread = opcode.kind;
    }
  nd_lens_settle (lens, "DNG opcodes");
}

/* Every colour gets green's warp. */
static void
align_warps (NdIfd *raw)
{
  const NdTag *list = nd_ifd_find (raw, ND_TAG_OPCODES_3);
  g_autofree guint8 *bytes = list ? g_memdup2 (list->data, list->count) : NULL;

  for (NdOpcode opcode = { 0 }; nd_opcode_next (list, &opcode);)
    {
      const gsize terms = opcode.kind == WARP           ? WARP_TERMS
                          : opcode.kind == WARP_FISHEYE ? 4
                          : opcode.kind == WARP_2       ? 19
                                                        : 0;
      const gsize size = terms * sizeof (double);

      if (opcode.size < 4 + 3 * size || nd_opcode_word (opcode, 0) != 3)
        continue;
      for (gsize c = ND_RED; c <= ND_BLUE; c++)
        memcpy (bytes + (opcode.data - list->data) + 4 + c * size, opcode.data + 4 + size, size);
    }
  if (list)
    nd_ifd_set (raw, ND_TAG_OPCODES_3, ND_TYPE_UNDEFINED, list->count, bytes);
}

void
nd_dng_drop_fringes (NdIfd *raw)
{
  const NdTag *sony = nd_ifd_find (raw, ND_TAG_SONY_FRINGES);

  /* The count stays, as darktable wants all of Sony's curves or takes none. */
  if (sony)
    {
      g_autofree gint16 *zeros = g_new0 (gint16, sony->count);

      zeros[0] = (gint16) nd_ifd_get_int (raw, ND_TAG_SONY_FRINGES, 0);
      nd_ifd_set (raw, ND_TAG_SONY_FRINGES, ND_TYPE_SSHORT, sony->count, zeros);
    }
  align_warps (raw);
}
