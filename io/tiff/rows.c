/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns the rows that libtiff decodes into samples. */

#include "io/tiff/rows.h"

#include <math.h>
#include <string.h>

enum
{
  DIFFERENCE_2 = 34892,
  DIFFERENCE_4,
  FLOAT_2,
  FLOAT_4,
};

gboolean
nd_tiff_is_dng_predictor (const NdTiffLayout *layout, guint predictor)
{
  return predictor >= DIFFERENCE_2 && predictor <= FLOAT_4 && layout->channels == 1
         && layout->bits % 8 == 0;
}

static void
add_differences (guint8 *row, gsize size, gsize bytes, gsize reach)
{
  for (gsize at = reach * bytes; at < size; at += bytes)
    {
      guint64 value = 0;
      guint64 earlier = 0;

      memcpy (&value, row + at, bytes);
      memcpy (&earlier, row + at - reach * bytes, bytes);
      value += earlier;
      memcpy (row + at, &value, bytes);
    }
}

void
nd_tiff_undo_predictor (const NdTiffLayout *layout, guint8 *row, gsize size, guint8 *scratch)
{
  const gsize bytes = layout->bits / 8;
  const gsize count = size / bytes;
  const gsize reach = layout->predictor == DIFFERENCE_2 || layout->predictor == FLOAT_2 ? 2 : 4;

  if (layout->predictor < FLOAT_2)
    {
      add_differences (row, size, bytes, reach);
      return;
    }

  /* Whatever the file's byte order, a row holds all floats' highest bytes, then their next. */
  for (gsize i = 0; i < size; i++)
    scratch[i] = row[layout->swapped ? i / bytes * bytes + bytes - 1 - i % bytes : i]
                 + (i >= reach ? scratch[i - reach] : 0);
  for (gsize x = 0; x < count; x++)
    for (gsize byte = 0; byte < bytes; byte++)
      row[x * bytes + byte] = scratch[(bytes - 1 - byte) * count + x];
}

/* The floats of 16 and 24 bits. */
static float
small_float (guint32 bits, int exponent_bits, int fraction_bits)
{
  const int top = (1 << exponent_bits) - 1;
  const int exponent = (int) (bits >> fraction_bits) & top;
  const guint32 fraction = bits & ((1U << fraction_bits) - 1);
  const float size = ldexpf ((float) (exponent ? fraction | 1U << fraction_bits : fraction),
                             MAX (exponent, 1) - top / 2 - fraction_bits);

  if (exponent == top)
    return NAN;
  return bits >> (exponent_bits + fraction_bits) ? -size : size;
}

static float
sample (const NdTiffLayout *layout, const guint8 *row, gsize index)
{
  const int bits = layout->bits;
  union
  {
    guint64 bits;
    float single;
    double full;
  } value = { 0 };

  if (bits % 8 == 0)
    memcpy (&value, row + index * (bits / 8), bits / 8);
  else
    {
      const gsize end = (index + 1) * bits;
      for (gsize i = index * bits / 8; i * 8 < end; i++)
        value.bits = value.bits << 8 | row[i];
      value.bits = value.bits >> (-end & 7) & ((1U << bits) - 1);
    }

  if (layout->format == SAMPLEFORMAT_INT)
    return (float) ((gint64) (value.bits << (64 - bits)) >> (64 - bits));
  if (layout->format != SAMPLEFORMAT_IEEEFP)
    return (float) value.bits;
  if (bits < 32)
    return bits == 16 ? small_float (value.bits, 5, 10) : small_float (value.bits, 7, 16);
  return bits == 32 ? value.single : (float) value.full;
}

void
nd_tiff_store_row (const NdTiffLayout *layout, const guint8 *row, int plane, gsize count,
                   NdSamples *samples, gsize start)
{
  const gboolean integer = samples->type == ND_SAMPLE_U16;
  const gboolean separate = layout->planar == PLANARCONFIG_SEPARATE;
  const gboolean palette = layout->photometric == PHOTOMETRIC_PALETTE;
  const gboolean inverted = integer && layout->photometric == PHOTOMETRIC_MINISWHITE;
  const gsize size = nd_sample_bytes (samples->type);

  if (layout->channels == 1 && layout->bits == 8 * size && !palette && !inverted
      && (integer || layout->format == SAMPLEFORMAT_IEEEFP))
    {
      memcpy ((guint8 *) samples->data + start * size, row, count * size);
      return;
    }

  for (int c = plane; c < (separate ? plane + 1 : samples->channels); c++)
    for (gsize x = 0; x < count; x++)
      {
        const gsize to = (start + x) * samples->channels + c;
        const float value =
            sample (layout, row, separate ? x : x * layout->channels + (palette ? 0 : c));
        if (!integer)
          ((float *) samples->data)[to] = value;
        else if (palette)
          ((guint16 *) samples->data)[to] = layout->palette[c][(int) value] >> 8;
        else
          ((guint16 *) samples->data)[to] =
              inverted ? (1 << layout->bits) - 1 - (int) value : (int) value;
      }
}
