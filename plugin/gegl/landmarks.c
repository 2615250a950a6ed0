/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds one landmark at any place and turn, and then checks the others. */

#include "plugin/gegl/landmarks.h"

#include "base/rect.h"

/* These three are part of what an XCF file holds. */
#define SIDE 4
#define LEAST_STEP 16
#define MOST_ACROSS 128

/* Along each side, the places that are searched. One may be clipped or painted over. */
#define WINDOWS 5

enum
{
  FLIP_X = 1,
  FLIP_Y = 2,
  TRANSPOSE = 4,
};

static const int orientations[8] = { 1, 2, 4, 3, 5, 8, 6, 7 };

typedef struct
{
  const NdLandmarks *landmarks;
  const NdMosaic *mosaic;
  int step, columns, count;
  GHashTable *unique; /* from a hash to its index plus 1, or to 0 if it is there twice */
} Search;

static Search
lay_out (const NdLandmarks *landmarks, const NdMosaic *mosaic)
{
  const int step =
      MAX (nd_divide_up (MAX (landmarks->width, landmarks->height), MOST_ACROSS), LEAST_STEP);
  const int columns = (landmarks->width + step - SIDE) / step;

  return (Search) { landmarks, mosaic, step, columns,
                    columns * ((landmarks->height + step - SIDE) / step) };
}

static NdLandmark
turn_point (int turn, NdLandmark p, int width, int height)
{
  const int u = turn & FLIP_X ? width - 1 - p.x : p.x;
  const int v = turn & FLIP_Y ? height - 1 - p.y : p.y;

  return turn & TRANSPOSE ? (NdLandmark) { v, u } : (NdLandmark) { u, v };
}

static int
turn_of (const NdPlacement *placement)
{
  int turn = G_N_ELEMENTS (orientations) - 1;

  while (turn > 0 && orientations[turn] != placement->orientation)
    turn--;
  return turn;
}

NdLandmark
nd_placement_to_layer (const NdPlacement *placement, NdLandmark first)
{
  const NdLandmark p = turn_point (turn_of (placement), first, placement->width, placement->height);

  return (NdLandmark) { p.x - placement->x, p.y - placement->y };
}

NdLandmark
nd_placement_to_first (const NdPlacement *placement, NdLandmark layer)
{
  const int turn = turn_of (placement);
  const NdLandmark p = { layer.x + placement->x, layer.y + placement->y };

  return turn_point (turn & ~TRANSPOSE, turn_point (turn & TRANSPOSE, p, 0, 0), placement->width,
                     placement->height);
}

static NdLandmark
place_of (const Search *search, int turn, int index)
{
  const NdLandmark own = { index % search->columns * search->step,
                           index / search->columns * search->step };

  return turn_point (turn, own, search->landmarks->width, search->landmarks->height);
}

/* Of the square that began at `corner` before it was turned. FALSE if that leaves the mosaic. */
static gboolean
hash_square (const NdMosaic *mosaic, int turn, NdLandmark corner, guint32 *hash)
{
  const gboolean floats = nd_mosaic_get_sample_type (mosaic) == ND_SAMPLE_FLOAT;

  *hash = 0;
  for (int i = 0; i < SIDE * SIDE; i++)
    {
      const NdLandmark away = turn_point (turn, (NdLandmark) { i % SIDE, i / SIDE }, 1, 1);
      const int x = corner.x + away.x, y = corner.y + away.y;
      if (x < 0 || y < 0 || x >= nd_mosaic_get_width (mosaic) || y >= nd_mosaic_get_height (mosaic))
        return FALSE;

      const void *row = nd_mosaic_get_row (mosaic, y);
      /* As a float, which is how the editable filter holds every sample. */
      const union
      {
        float value;
        guint32 bits;
      } sample = { floats ? ((const float *) row)[x] : (float) ((const guint16 *) row)[x] };
      *hash = (*hash ^ sample.bits ^ sample.bits >> 16) * 0x9e3779b1U;
      *hash ^= *hash >> 15;
    }
  return TRUE;
}

NdLandmarks
nd_landmarks_new (const NdMosaic *mosaic)
{
  NdLandmarks landmarks = { nd_mosaic_get_width (mosaic), nd_mosaic_get_height (mosaic) };
  const Search grid = lay_out (&landmarks, mosaic);
  guint32 *hashes = g_new (guint32, grid.count);

  for (int i = 0; i < grid.count; i++)
    hash_square (mosaic, 0, place_of (&grid, 0, i), &hashes[i]);
  landmarks.hashes = g_bytes_new_take (hashes, grid.count * sizeof *hashes);
  return landmarks;
}

static int
look_up (const Search *search, guint32 hash)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (search->unique, GUINT_TO_POINTER (hash))) - 1;
}

static gboolean
holds (const Search *search, int turn, NdLandmark origin)
{
  const guint32 *hashes = g_bytes_get_data (search->landmarks->hashes, NULL);
  int found = 0, missing = 0;

  for (int i = 0; i < search->count; i++)
    {
      const NdLandmark place = place_of (search, turn, i);
      guint32 hash;

      if (look_up (search, hashes[i]) == i
          && hash_square (search->mosaic, turn,
                          (NdLandmark) { place.x - origin.x, place.y - origin.y }, &hash))
        *(hash == hashes[i] ? &found : &missing) += 1;
    }
  return found > MAX (missing, 1);
}

/* A window of one step by one holds a landmark's corner. */
static gboolean
search_window (const Search *search, NdLandmark start, NdPlacement *placement)
{
  for (int turn = 0; turn < (int) G_N_ELEMENTS (orientations); turn++)
    for (int i = 0; i < search->step * search->step; i++)
      {
        const NdLandmark corner = { start.x + i % search->step, start.y + i / search->step };
        guint32 hash;
        const int index =
            hash_square (search->mosaic, turn, corner, &hash) ? look_up (search, hash) : -1;
        if (index < 0)
          continue;

        const NdLandmark place = place_of (search, turn, index);
        const NdLandmark origin = { place.x - corner.x, place.y - corner.y };
        if (holds (search, turn, origin))
          {
            *placement = (NdPlacement) { orientations[turn], origin.x, origin.y,
                                         search->landmarks->width, search->landmarks->height };
            return TRUE;
          }
      }
  return FALSE;
}

gboolean
nd_landmarks_find (const NdLandmarks *landmarks, const NdMosaic *mosaic, NdPlacement *placement)
{
  g_autoptr (GHashTable) unique = g_hash_table_new (NULL, NULL);
  Search search = lay_out (landmarks, mosaic);
  gsize size = 0;
  const guint32 *hashes = landmarks->hashes ? g_bytes_get_data (landmarks->hashes, &size) : NULL;

  if (!hashes || size != search.count * sizeof *hashes)
    return FALSE;

  search.unique = unique;
  for (int i = 0; i < search.count; i++)
    {
      gpointer key = GUINT_TO_POINTER (hashes[i]);
      g_hash_table_insert (unique, key,
                           GINT_TO_POINTER (g_hash_table_contains (unique, key) ? 0 : i + 1));
    }

  const NdLandmark room = { nd_mosaic_get_width (mosaic) - search.step,
                            nd_mosaic_get_height (mosaic) - search.step };
  for (int i = 0; i < WINDOWS * WINDOWS; i++)
    if (search_window (&search,
                       (NdLandmark) { room.x * (i % WINDOWS) / (WINDOWS - 1),
                                      room.y * (i / WINDOWS) / (WINDOWS - 1) },
                       placement))
      return TRUE;
  return FALSE;
}

void
nd_landmarks_store (const NdLandmarks *landmarks, GVariantDict *fields)
{
  g_variant_dict_insert (fields, "landmarks", "(ii@au)", landmarks->width, landmarks->height,
                         g_variant_new_from_bytes (G_VARIANT_TYPE ("au"), landmarks->hashes, TRUE));
}

gboolean
nd_landmarks_fetch (NdLandmarks *landmarks, GVariant *fields)
{
  g_autoptr (GVariant) hashes = NULL;
  int width = 0, height = 0;

  if (!g_variant_lookup (fields, "landmarks", "(ii@au)", &width, &height, &hashes))
    return TRUE;
  *landmarks =
      (NdLandmarks) { width, height,
                      g_bytes_new (g_variant_get_data (hashes), g_variant_get_size (hashes)) };
  return MIN (width, height) > 0 && MAX (width, height) <= ND_MAX_SIDE
         && (gint64) width * height <= ND_MAX_PIXELS;
}
