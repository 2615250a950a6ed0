/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Renders a writer's rows: straight, or through a buffer, and with their flux kept if asked. */

#include "base/platform.h"
#include "io/flux.h"

#define LARGE_PAGE (2 << 20)
#define PAGE 4096
/* Enough for an encoder's threads to share, and few enough for a prompt cancel. */
#define BUFFERED_ROWS 1024

static gboolean
render_buffered (const NdWriteJob *job, const NdRect *area, guint8 *pixels, gsize stride,
                 NdSink sink, gpointer sink_data, GError **error)
{
  GCancellable *cancellable = job->monitor ? job->monitor->cancellable : NULL;

  /* Fresh pages are slow to come by, so that is done before the engine is taken. */
  nd_platform_prefer_large_pages (pixels, stride * area->height);
  for (gsize at = 0; at < stride * area->height; at += PAGE)
    pixels[at] = 0;
  if (!nd_render (job->engine, job->recipe, area, pixels, stride, job->monitor, error))
    return FALSE;

  for (int y = 0; y < area->height; y += BUFFERED_ROWS)
    {
      const NdRect rows = { area->x, area->y + y, area->width,
                            MIN (BUFFERED_ROWS, area->height - y) };
      if (g_cancellable_set_error_if_cancelled (cancellable, error)
          || !sink (&rows, pixels + y * stride, stride, sink_data, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
nd_job_render_area (const NdWriteJob *job, const NdRect *area, NdSink sink, gpointer sink_data,
                    GError **error)
{
  const NdMosaic *mosaic = nd_recipe_get_mosaic (job->recipe);
  const NdRect rect =
      area ? *area : (NdRect) { 0, 0, nd_mosaic_get_width (mosaic), nd_mosaic_get_height (mosaic) };
  const gsize stride =
      rect.width * nd_pixel_size (nd_recipe_get_settings (job->recipe)->develop.depth);
  g_autofree guint8 *memory =
      job->options.buffered ? g_try_malloc (stride * rect.height + LARGE_PAGE) : NULL;
  g_autoptr (NdFlux) flux = NULL;

  if (nd_flux_applies (job))
    {
      flux = nd_flux_new (job->recipe, &rect, sink, sink_data, error);
      if (!flux)
        return FALSE;
      sink = nd_flux_take;
      sink_data = flux;
    }
  if (memory)
    return render_buffered (job, &rect, memory + -(guintptr) memory % LARGE_PAGE, stride, sink,
                            sink_data, error);
  return nd_render_rows (job->engine, job->recipe, area, sink, sink_data, job->monitor, error);
}
