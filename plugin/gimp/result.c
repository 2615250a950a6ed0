/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A developed picture on its way to becoming a layer. */

#include "plugin/gimp/result.h"

#include "base/i18n.h"
#include "io/format.h"
#include "plugin/gimp/pixels.h"

/* The large cache holds 24 MP in 16 bits. A result that is more passes through the small one into
 * GEGL's swap file. */
#define LARGE_CACHE ((guint64) 160 << 20)
#define SMALL_CACHE ((guint64) 32 << 20)

#define SLAB_ROWS 1024

static gboolean
store_rows (const NdRect *rows, const void *pixels, gsize stride, gpointer buffer, GError **error)
{
  gegl_buffer_set (buffer, GEGL_RECTANGLE (rows->x, rows->y, rows->width, rows->height), 0, NULL,
                   pixels, (int) stride);
  return TRUE;
}

typedef struct
{
  const NdMonitor *whole;
  double start, share;
} Slab;

static void
show_slab_progress (double fraction, gpointer data)
{
  const Slab *slab = data;
  slab->whole->progress (slab->start + fraction * slab->share, slab->whole->data);
}

/* Slower than band by band, as the device rests between slabs, but with half the rows in memory. */
static gboolean
render_slabs (NdEngine *engine, const NdRecipe *recipe, GeglBuffer *buffer,
              const NdMonitor *monitor, GError **error)
{
  const NdFraming *picture = nd_recipe_get_framing (recipe);
  const gsize stride =
      (gsize) picture->width * babl_format_get_bytes_per_pixel (gegl_buffer_get_format (buffer));
  g_autofree void *pixels = nd_try_alloc (stride * SLAB_ROWS, error);

  for (int y = 0; pixels && y < picture->height; y += SLAB_ROWS)
    {
      const NdRect area = { 0, y, picture->width, MIN (SLAB_ROWS, picture->height - y) };
      Slab slab = { monitor, (double) y / picture->height, (double) area.height / picture->height };
      const NdMonitor part = { .progress = show_slab_progress, .data = &slab };

      if (!nd_render (engine, recipe, &area, pixels, stride, &part, error))
        return FALSE;
      store_rows (&area, pixels, stride, buffer, NULL);
    }
  return pixels != NULL;
}

/* GEGL drops the tiles that it cannot write to its swap file, and tells no caller. */
static gboolean
check_swap (guint64 needed, GError **error)
{
  g_autofree char *path = NULL;

  g_object_get (gegl_config (), "swap", &path, NULL);
  g_autoptr (GFile) folder = g_file_new_for_path (path ? path : "");
  g_autoptr (GFileInfo) disk =
      g_file_query_filesystem_info (folder, G_FILE_ATTRIBUTE_FILESYSTEM_FREE, NULL, NULL);
  if (!disk || !g_file_info_has_attribute (disk, G_FILE_ATTRIBUTE_FILESYSTEM_FREE)
      || g_file_info_get_attribute_uint64 (disk, G_FILE_ATTRIBUTE_FILESYSTEM_FREE) >= needed)
    return TRUE;

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
               _ ("GIMP's swap folder, %s, has no room for this picture. Free some space, or "
                  "choose another under Preferences > Folders."),
               gimp_filename_to_utf8 (path));
  return FALSE;
}

GeglBuffer *
nd_result_render (const NdSource *source, NdEngine *engine, const NdRecipe *recipe,
                  const Babl *format, const NdMonitor *monitor, GError **error)
{
  GeglRectangle extent = { 0 };

  nd_source_get_picture_size (source, &extent.width, &extent.height);
  const guint64 size =
      (guint64) extent.width * extent.height * babl_format_get_bytes_per_pixel (format);
  g_object_set (gegl_config (), "tile-cache-size", size < LARGE_CACHE ? LARGE_CACHE : SMALL_CACHE,
                NULL);

  /* Tiles overhang the edges, so a result that nearly fills the cache may spill too. */
  const gboolean spills = size > LARGE_CACHE - SMALL_CACHE / 2;
  if (spills && !check_swap (size + SMALL_CACHE, error))
    return NULL;

  g_autoptr (NdRecipe) framed = nd_source_frame (source, recipe, error);
  if (!framed)
    return NULL;

  GeglBuffer *buffer = gegl_buffer_new (&extent, format);
  const gboolean done =
      size < LARGE_CACHE ? nd_render_rows (engine, framed, NULL, store_rows, buffer, monitor, error)
                         : render_slabs (engine, framed, buffer, monitor, error);
  /* Another program may have filled the disk meanwhile. */
  if (!done || (spills && !check_swap (SMALL_CACHE, error)))
    g_clear_object (&buffer);
  return buffer;
}

static void
copy_alpha (GimpDrawable *mosaic, const GeglRectangle *area, float *pixels)
{
  const Babl *format = nd_pixels_format (mosaic, "float", TRUE);
  const gsize channels = babl_format_get_n_components (format);
  const gsize count = (gsize) area->width * area->height;
  g_autofree float *source = g_new (float, count *channels);

  nd_pixels_get (mosaic, area, format, source);
  for (gsize i = 0; i < count; i++)
    pixels[channels * i + channels - 1] = source[channels * i + channels - 1];
}

void
nd_result_place (GimpLayer *layer, GimpLayer *below)
{
  GimpImage *image = gimp_item_get_image (GIMP_ITEM (below));

  gimp_image_insert_layer (image, layer, (GimpLayer *) gimp_item_get_parent (GIMP_ITEM (below)),
                           gimp_image_get_item_position (image, GIMP_ITEM (below)));
}

GimpLayer *
nd_result_insert (GeglBuffer *pixels, const char *name, GimpLayer *mosaic, const NdRect *crop,
                  GimpLayer *below)
{
  GimpImage *image = gimp_item_get_image (GIMP_ITEM (mosaic));
  const int width = gegl_buffer_get_width (pixels);
  const int height = gegl_buffer_get_height (pixels);
  const gboolean alpha = gimp_drawable_has_alpha (GIMP_DRAWABLE (mosaic)) && width == crop->width
                         && height == crop->height;
  GimpLayer *layer =
      gimp_layer_new (image, name, width, height, nd_pixels_layer_type (image, alpha), 100,
                      gimp_image_get_default_new_layer_mode (image));
  const Babl *format = alpha ? nd_pixels_format (GIMP_DRAWABLE (layer), "float", TRUE)
                             : gimp_drawable_get_format (GIMP_DRAWABLE (layer));
  g_autofree void *band =
      g_malloc_n ((gsize) width * ND_BAND, babl_format_get_bytes_per_pixel (format));

  for (int y = 0; y < height; y += ND_BAND)
    {
      const GeglRectangle area = { 0, y, width, MIN (ND_BAND, height - y) };

      gegl_buffer_get (pixels, &area, 1.0, format, band, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
      gegl_buffer_clear (pixels, &area);
      if (alpha)
        copy_alpha (GIMP_DRAWABLE (mosaic),
                    GEGL_RECTANGLE (crop->x, crop->y + y, width, area.height), band);
      nd_pixels_set (GIMP_DRAWABLE (layer), &area, format, band);
    }

  int x = 0;
  int y = 0;
  gimp_drawable_get_offsets (GIMP_DRAWABLE (mosaic), &x, &y);
  gimp_layer_set_offsets (layer, x + crop->x, y + crop->y);
  nd_result_place (layer, below);
  return layer;
}

static void
show_progress (double fraction, gpointer data)
{
  const NdProgress *progress = data;
  gimp_progress_update ((progress->index + fraction) / progress->count);
}

NdMonitor
nd_progress_monitor (NdProgress *progress)
{
  return (NdMonitor) { .progress = show_progress, .data = progress };
}
