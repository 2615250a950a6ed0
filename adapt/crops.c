/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses where to cut crops. */

#include "adapt/crops.h"

#include "base/i18n.h"

GArray *
nd_crops_place (int width, int height, guint most, GError **error)
{
  const int columns = width / ND_CROP;
  const gint64 all = (gint64) columns * (height / ND_CROP);
  const gint64 count = MIN (all, MAX (most, 1));

  if (all == 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                   _ ("it gives only %d×%d pixels, and training needs %d a side"), width, height,
                   ND_CROP);
      return NULL;
    }

  GArray *places = g_array_new (FALSE, FALSE, sizeof (NdRect));
  for (gint64 i = 0; i < count; i++)
    {
      const int index = (int) ((2 * i + 1) * all / (2 * count));
      const NdRect place = { width % ND_CROP / 4 * 2 + index % columns * ND_CROP,
                             height % ND_CROP / 4 * 2 + index / columns * ND_CROP, ND_CROP,
                             ND_CROP };
      g_array_append_val (places, place);
    }
  return places;
}
