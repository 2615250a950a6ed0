/* SPDX-License-Identifier: GPL-3.0-or-later */
/* SER video, whose frames are read as a dump. */

#include "io/dump/ser.h"

#include "base/i18n.h"
#include "io/format.h"
#include "io/tiff/ifd.h"

#include <string.h>

#define SIGNATURE "LUCAM-RECORDER"
#define HEADER_SIZE 178
#define FIRST_BAYER 8
#define FIRST_RGB 100

/* The header's numbers, after the signature. */
enum
{
  COLOUR = 1,
  WIDTH = 3,
  HEIGHT,
  DEPTH,
  FRAMES,
  N_NUMBERS,
};

gboolean
nd_refuse_ser (const guint8 *data, gsize size, GError **error)
{
  static const char *const patterns[] = { "RGGB", "GRBG", "GBRG", "BGGR" };
  guint n[N_NUMBERS];

  if (size < HEADER_SIZE || memcmp (data, SIGNATURE, strlen (SIGNATURE)) != 0)
    return FALSE;
  for (gsize i = 0; i < N_NUMBERS; i++)
    n[i] = (guint) nd_load (data + strlen (SIGNATURE) + 4 * i, 4, FALSE);

  /* Capture programs disagree on the byte order and alignment, so those are left to the samples. */
  const guint pattern = n[COLOUR] - FIRST_BAYER;
  if (n[COLOUR] >= FIRST_RGB)
    nd_refuse_sensor (error, ND_KIND_DEMOSAICED);
  else if (n[COLOUR] && pattern >= G_N_ELEMENTS (patterns))
    nd_refuse_sensor (error, ND_KIND_FOUR_COLOURS);
  else
    {
      g_autofree char *flags =
          g_strdup_printf ("--size %ux%u --bits %d --offset %d --frames %u%s%s", n[WIDTH],
                           n[HEIGHT], n[DEPTH] > 8 ? 16 : 8, HEADER_SIZE, n[FRAMES],
                           n[COLOUR] ? " --pattern " : "", n[COLOUR] ? patterns[pattern] : "");
      g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                   _ ("this is a SER video. The command reads it with %s"), flags);
    }
  return TRUE;
}
