/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Regroups the rows that a render delivers into bands of the height that an encoder wants. */

#include "io/bands.h"

#include "io/format.h"

#include <string.h>

gboolean
nd_bands_take (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  NdBands *bands = data;
  const int end = rows->y + rows->height;

  for (int y = rows->y; y < end;)
    {
      const guint8 *row = (const guint8 *) pixels + (y - rows->y) * stride;
      const int whole = end == bands->height ? end - y : (end - y) / bands->unit * bands->unit;

      if (bands->held_rows == 0 && whole > 0)
        {
          if (!bands->sink (&(NdRect) { 0, y, rows->width, whole }, row, stride, bands->sink_data,
                            error))
            return FALSE;
          y += whole;
          continue;
        }

      if (!bands->held)
        bands->held = nd_try_alloc (bands->unit * bands->row_size, error);
      if (!bands->held)
        return FALSE;
      memcpy (bands->held + bands->held_rows++ * bands->row_size, row, bands->row_size);
      y++;
      if (bands->held_rows == bands->unit || y == bands->height)
        {
          const NdRect band = { 0, y - bands->held_rows, rows->width, bands->held_rows };
          bands->held_rows = 0;
          if (!bands->sink (&band, bands->held, bands->row_size, bands->sink_data, error))
            return FALSE;
        }
    }
  return TRUE;
}

void
nd_bands_clear (NdBands *bands)
{
  g_clear_pointer (&bands->held, g_free);
}
