/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Cuts an area into tiles and runs them on a device's lanes.
 *
 * Each lane has a thread that takes the next tile. A row of tiles is a band. The calling thread
 * only reports progress and hands finished bands to the sink, in order; while it does, the lanes
 * work on in a small ring of further bands.
 *
 * Without stages, the tiles are cut on the engine's grid and come back finished. With stages they
 * are cut from the picture: the engine renders what a tile's stages need, and runs those too if it
 * can; else the lane's thread does.
 */

#include "core/render/schedule.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/rect.h"
#include "core/recipe.h"
#include "core/render/gather.h"
#include "core/render/guide.h"
#include "core/render/parameters.h"
#include "core/sensor/mosaic.h"

#include <errno.h>

/* A GPU computes a tile faster than one thread copies it. Under this many pixels, though, a further
 * thread costs more than it saves. */
#define PIXELS_A_SLICE (1 << 19)

typedef struct
{
  NdDevice *device;
  NdRenderJob *job;
  NdTile tile;    /* what all tiles have in common */
  NdRect wanted;  /* what is left of the job's area: on the grid, unless there are stages */
  NdRect covered; /* the same, aligned */
  int first_row;  /* of `wanted`, in the job's area */
  int tile_width, tile_height, align;
  int columns, bands;
  int slices; /* threads that share each of a lane's copies */
  gboolean stages_on_device;
  gsize pixel_size;
  guint8 *ring; /* with a sink */
  int ring_bands;

  GMutex mutex;
  GCond changed;
  int next_lane;
  int next_tile;
  int tiles_done;
  int *done_in_band;
  int bands_out;
  GError *error; /* the first; it stops everything */
} Run;

/* A tile on its way through a lane. */
typedef struct
{
  const Run *run;
  int band;
  NdTile tile;
  guint8 *samples;
  NdRect finished; /* what the tile's pixels will hold, in the coordinates of `wanted` */
} Piece;

int
nd_even_out (int length, int most, int align)
{
  const int count = nd_divide_up (length, MAX (nd_round_down (most, align), align));

  return nd_round_up (nd_divide_up (length, count), align);
}

static NdRect
band_rect (const Run *run, int band)
{
  const NdRect rows = { run->covered.x, run->covered.y + band * run->tile_height,
                        run->covered.width, run->tile_height };

  return nd_rect_intersect (&rows, &run->wanted);
}

/* Where the band's first pixel goes. */
static guint8 *
band_pixels (const Run *run, int band, gsize *stride)
{
  if (run->ring)
    {
      *stride = run->wanted.width * run->pixel_size;
      return run->ring + (gsize) (band % run->ring_bands) * run->tile_height * *stride;
    }
  *stride = run->job->stride;
  return run->job->pixels + (run->first_row + band_rect (run, band).y - run->wanted.y) * *stride;
}

/* One of the parts into which a lane cuts its copies. */
static NdRect
slice_of (const Run *run, const NdRect *rect, int slice)
{
  const int rows = nd_divide_up (rect->height, run->slices);
  const NdRect full = { rect->x, rect->y + slice * rows, rect->width, rows };

  return nd_rect_intersect (&full, rect);
}

static void
gather_slice (int slice, int worker, gpointer data)
{
  const Piece *piece = data;
  const NdRecipe *recipe = piece->run->job->recipe;
  const NdRect source = nd_rect_grow (&piece->tile.area, piece->run->device->model->halo);
  const NdRect part = slice_of (piece->run, &source, slice);
  const gsize start = (gsize) (part.y - source.y) * source.width;

  if (part.height == 0)
    return;
  nd_gather_samples (recipe, &part, piece->samples + start * nd_sample_size (piece->tile.type));
}

static void
deliver_slice (int slice, int worker, gpointer data)
{
  const Piece *piece = data;
  const Run *run = piece->run;
  const NdRect *area = &piece->finished;
  const NdRect wanted = nd_rect_intersect (area, &run->wanted);
  const NdRect part = slice_of (run, &wanted, slice);
  const gsize size = run->pixel_size;
  gsize stride;
  guint8 *target = band_pixels (run, piece->band, &stride) + (part.x - run->wanted.x) * size;
  const guint8 *source = (const guint8 *) piece->tile.pixels + (part.x - area->x) * size;

  for (int y = part.y; y < part.y + part.height; y++)
    memcpy (target + (y - wanted.y) * stride, source + (gsize) (y - area->y) * area->width * size,
            part.width * size);
}

static gboolean
add_guide (Piece *piece, NdLane *lane, GError **error)
{
  const NdDevice *device = piece->run->device;
  const NdRecipe *recipe = piece->run->job->recipe;
  const NdRect source = nd_rect_grow (&piece->tile.area, device->model->halo);
  const gsize size = nd_recipe_guide (recipe, &device->model->transform, &source, NULL).size;

  if (size == 0)
    return TRUE;

  void *memory = nd_device_buffer (device, lane, ND_BUFFER_GUIDE, nd_guide_room (size), error);
  if (memory)
    piece->tile.guide = nd_recipe_guide (recipe, &device->model->transform, &source, memory);
  return memory != NULL;
}

/* Buffers are sized for a full tile and its stages' usual margin, so that they need not grow after
 * an edge tile. */
static gboolean
take_buffers (Piece *piece, NdLane *lane, GError **error)
{
  const Run *run = piece->run;
  const int margin =
      nd_chain_is_staged (&run->job->chain) ? 2 * (nd_chain_reach () + run->align) : 0;
  const NdRect full = { 0, 0, MAX (run->tile_width + margin, piece->tile.area.width),
                        MAX (run->tile_height + margin, piece->tile.area.height) };
  const NdRect source = nd_rect_grow (&full, run->device->model->halo);
  const gsize pixel_size =
      run->stages_on_device ? run->pixel_size : nd_pixel_size (piece->tile.finish.depth);
  const gsize count = (gsize) source.width * source.height;

  piece->tile.samples = piece->samples = nd_device_buffer (
      run->device, lane, ND_BUFFER_SAMPLES, count * nd_sample_size (piece->tile.type), error);
  if (!piece->samples || !add_guide (piece, lane, error))
    return FALSE;
  piece->tile.pixels = nd_device_buffer (run->device, lane, ND_BUFFER_PIXELS,
                                         (gsize) full.width * full.height * pixel_size, error);
  return piece->tile.pixels != NULL;
}

/* The engine's tile for a part of the picture that goes through stages. */
static NdRect
staged_area (const Run *run, const NdRect *part)
{
  const NdRect needed = nd_chain_needs (&run->job->chain, part);
  const NdRect on_grid = nd_picture_to_grid (run->job->recipe, &needed);

  return nd_rect_align (&on_grid, run->align);
}

static gboolean
deliver_staged (const Piece *piece, const NdRect *part, GError **error)
{
  const Run *run = piece->run;
  const NdRect area = nd_grid_to_picture (run->job->recipe, &piece->tile.area);
  const NdImage input = nd_image_new (&area, piece->tile.pixels);
  gsize stride;
  guint8 *row = band_pixels (run, piece->band, &stride);

  return nd_chain_run (&run->job->chain, &input, part, run->device->threads,
                       row + (part->x - run->wanted.x) * run->pixel_size, stride, error);
}

static gboolean
run_tile (const Run *run, NdLane *lane, int index, GError **error)
{
  Piece piece = { .run = run, .band = index / run->columns, .tile = run->tile };
  const NdRect full = { run->covered.x + index % run->columns * run->tile_width,
                        run->covered.y + piece.band * run->tile_height, run->tile_width,
                        run->tile_height };

  const NdRect part = nd_rect_intersect (&full, &run->covered);
  const gboolean staged = nd_chain_is_staged (&run->job->chain);
  NdTileStages stages;

  piece.finished = part;
  piece.tile.area = staged ? staged_area (run, &part) : part;
  if (run->stages_on_device)
    {
      const NdRect area = nd_grid_to_picture (run->job->recipe, &piece.tile.area);

      stages = nd_chain_describe (&run->job->chain, &part);
      stages.x = area.x;
      stages.y = area.y;
      piece.tile.stages = &stages;
    }
  if (!take_buffers (&piece, lane, error))
    return FALSE;
  nd_parallel_for (run->slices, run->slices, gather_slice, &piece);
  if (!run->device->backend->run (lane->lane, &piece.tile, error))
    return FALSE;
  if (staged && !run->stages_on_device)
    return deliver_staged (&piece, &part, error);
  nd_parallel_for (run->slices, run->slices, deliver_slice, &piece);
  return TRUE;
}

/* Call it with the mutex held. */
static void
note_change (Run *run, GError *error)
{
  if (error && !run->error)
    run->error = error;
  else if (error)
    g_error_free (error);
  g_cond_broadcast (&run->changed);
}

static gpointer
work (gpointer data)
{
  Run *run = data;

  g_mutex_lock (&run->mutex);
  NdLane *lane = &g_array_index (run->device->lanes, NdLane, run->next_lane++);
  while (!run->error && run->next_tile < run->columns * run->bands)
    {
      if (run->ring && run->next_tile / run->columns >= run->bands_out + run->ring_bands)
        {
          g_cond_wait (&run->changed, &run->mutex);
          continue;
        }

      const int index = run->next_tile++;
      GError *error = NULL;
      g_mutex_unlock (&run->mutex);
      const gboolean done =
          !g_cancellable_set_error_if_cancelled (run->job->monitor.cancellable, &error)
          && run_tile (run, lane, index, &error);
      g_mutex_lock (&run->mutex);

      run->tiles_done += done;
      run->done_in_band[index / run->columns] += done;
      note_change (run, error);
    }
  g_mutex_unlock (&run->mutex);
  return NULL;
}

static gboolean
emit_band (const Run *run, int band, GError **error)
{
  NdRenderJob *job = run->job;
  const NdRect rows = { job->area.x, job->area.y + job->rows_done, job->area.width,
                        band_rect (run, band).height };
  gsize stride;
  const guint8 *pixels = band_pixels (run, band, &stride);

  if (job->sink && !job->sink (&rows, pixels, stride, job->sink_data, error))
    {
      if (!*error)
        g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, g_strerror (ECANCELED));
      job->stopped = TRUE;
      return FALSE;
    }
  job->rows_done += rows.height;
  return TRUE;
}

static void
report (const Run *run, int tiles_done)
{
  NdRenderJob *job = run->job;
  const double rows = (double) run->wanted.height * tiles_done / (run->columns * run->bands);
  const double progress = (run->first_row + rows) / job->area.height;

  if (job->monitor.progress && progress > job->progress)
    job->monitor.progress (progress, job->monitor.data);
  job->progress = MAX (job->progress, progress);
}

static void
supervise (Run *run)
{
  int reported = 0;

  g_mutex_lock (&run->mutex);
  while (!run->error && run->bands_out < run->bands)
    {
      const int tiles_done = run->tiles_done;
      const gboolean band_ready = run->done_in_band[run->bands_out] == run->columns;
      GError *error = NULL;

      if (!band_ready && tiles_done == reported)
        {
          g_cond_wait (&run->changed, &run->mutex);
          continue;
        }
      g_mutex_unlock (&run->mutex);
      report (run, tiles_done);
      reported = tiles_done;
      const gboolean emitted = band_ready && emit_band (run, run->bands_out, &error);
      g_mutex_lock (&run->mutex);

      run->bands_out += emitted;
      if (band_ready)
        note_change (run, error);
    }
  g_mutex_unlock (&run->mutex);
}

static void
run_on_threads (Run *run, int lanes)
{
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();

  g_mutex_init (&run->mutex);
  g_cond_init (&run->changed);
  for (int i = 0; i < lanes; i++)
    {
      /* One thread is enough to finish. */
      GThread *thread = g_thread_try_new ("nd-lane", work, run, i == 0 ? &run->error : NULL);
      if (!thread)
        break;
      g_ptr_array_add (threads, thread);
    }
  supervise (run);
  for (guint i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);
  g_cond_clear (&run->changed);
  g_mutex_clear (&run->mutex);
}

gboolean
nd_schedule (NdDevice *device, const NdTiling *tiling, NdRenderJob *job, GError **error)
{
  const NdRect rest = { job->area.x, job->area.y + job->rows_done, job->area.width,
                        job->area.height - job->rows_done };
  const gboolean staged = nd_chain_is_staged (&job->chain);
  const NdRect needed = nd_chain_needs (&job->chain, &rest);
  Run run = {
    .device = device,
    .job = job,
    .tile = { .type = job->recipe->mosaic->type,
              .passes = job->chain.passes,
              .pack = nd_recipe_pack (job->recipe, &device->model->transform),
              .finish = job->chain.first,
              .cancellable = job->monitor.cancellable },
    .wanted = staged ? rest : nd_picture_to_grid (job->recipe, &needed),
    .align = tiling->align,
    .first_row = job->rows_done,
    .stages_on_device =
        staged && device->backend->takes_stages && nd_chain_suits_engines (&job->chain),
    .pixel_size = nd_pixel_size (staged ? job->chain.last.depth : job->chain.first.depth),
  };

  run.covered = staged ? run.wanted : nd_rect_align (&run.wanted, tiling->align);
  run.tile_width = nd_even_out (run.covered.width, tiling->width, tiling->align);
  run.tile_height = nd_even_out (run.covered.height, tiling->height, tiling->align);
  run.columns = nd_divide_up (run.covered.width, run.tile_width);
  run.bands = nd_divide_up (run.covered.height, run.tile_height);

  const int lanes = MIN (tiling->lanes, run.columns * run.bands);
  const gint64 worth = (gint64) run.tile_width * run.tile_height / PIXELS_A_SLICE;
  run.slices = (int) MAX (MIN (device->threads / lanes, worth), 1);
  if (!nd_device_add_lanes (device, lanes, error))
    return FALSE;

  g_autofree guint8 *ring = NULL;
  if (job->sink)
    {
      run.ring_bands = MIN (nd_divide_up (lanes, run.columns) + 1, run.bands);
      run.ring = ring = nd_try_alloc (
          (gsize) run.ring_bands * run.tile_height * run.wanted.width * run.pixel_size, error);
      if (!ring)
        return FALSE;
    }

  g_autofree int *done_in_band = g_new0 (int, run.bands);
  run.done_in_band = done_in_band;
  run_on_threads (&run, lanes);

  if (!run.error)
    return TRUE;
  job->stopped |= g_error_matches (run.error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_propagate_error (error, run.error);
  return FALSE;
}
