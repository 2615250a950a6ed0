/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The two ends of a tile's pipeline: samples into the network, and its output into pixels. */

#include "cpu/network.h"

#include "net/transform/classic.h"

#define CHUNK 256 /* pixels that are finished at a time */

typedef struct
{
  const NdCpuNetwork *network;
  const NdKernels *kernels;
  const NdTile *tile;
  int channels; /* of the graph's input, as stored */
} Ends;

static NdCursor
cursor_at (const Ends *ends, int x, int y)
{
  const NdTile *tile = ends->tile;
  const int halo = ends->network->model->halo;

  return (NdCursor) {
    .transform = ends->network->model->transform.kind,
    .pack = &tile->pack,
    .guide = &tile->guide,
    .samples = tile->samples,
    .floats = tile->type == ND_SAMPLE_FLOAT,
    .stride = tile->area.width + 2 * halo,
    .column = x - tile->area.x + halo,
    .row = y - tile->area.y + halo,
  };
}

/* With one pass, only `rgb[0]` is read. */
static void
write_pixels (const Ends *ends, int x, int y, int count, float rgb[2][3 * CHUNK])
{
  const NdTile *tile = ends->tile;
  const gsize size = nd_cpu_value_size (&tile->finish);
  const gsize place = (gsize) (y - tile->area.y) * tile->area.width + x - tile->area.x;

  ends->kernels->finish (&tile->finish, rgb[0], rgb[1], count, (int) size,
                         (char *) tile->pixels + 3 * size * place);
}

static int
count_passes (const NdTile *tile)
{
  return tile->passes == (ND_PASS_DENOISE | ND_PASS_KEEP) ? 2 : 1;
}

static void
packed_source (gpointer data, int pass, int x, int y, int count, float *input)
{
  const Ends *ends = data;
  const NdCursor at = cursor_at (ends, 2 * x, 2 * y);
  const gboolean denoise = pass == 0 && ends->tile->passes & ND_PASS_DENOISE;

  ends->kernels->pack (&at, denoise ? at.pack->sigma_scale : 0.0f, count, ends->channels, input);
}

static void
packed_sink (gpointer data, int x, int y, int count, const float *const outputs[2])
{
  const Ends *ends = data;
  float rgb[2][2][3 * CHUNK]; /* [row][pass] */

  for (int first = 0; first < count; first += CHUNK / 2)
    {
      const int quads = MIN (count - first, CHUNK / 2);
      const NdCursor at = cursor_at (ends, 2 * (x + first), 2 * y);

      for (int pass = 0; pass < count_passes (ends->tile); pass++)
        ends->kernels->unpack (&at, outputs[pass] + (gsize) first * ND_PANEL, quads, rgb[0][pass],
                               rgb[1][pass]);
      for (int row = 0; row < 2; row++)
        write_pixels (ends, 2 * (x + first), 2 * y + row, 2 * quads, rgb[row]);
    }
}

static void
classic_source (gpointer data, int pass, int x, int y, int count, float *input)
{
  const Ends *ends = data;
  const NdCursor at = cursor_at (ends, x, y);

  ends->kernels->classic (&at, -ND_CLASSIC_OFFSET, count, input);
  /* Spreads the pixels out, from the last, if they are stored wider. */
  for (gssize i = count - 1; i >= 0 && ends->channels > 3; i--)
    {
      memmove (input + i * ends->channels, input + 3 * i, 3 * sizeof (float));
      memset (input + i * ends->channels + 3, 0, (ends->channels - 3) * sizeof (float));
    }
}

static void
classic_sink (gpointer data, int x, int y, int count, const float *const outputs[2])
{
  const Ends *ends = data;
  const guint passes = ends->tile->passes;
  float rgb[2][3 * CHUNK];

  for (int first = 0; first < count; first += CHUNK)
    {
      const int n = MIN (count - first, CHUNK);
      const NdCursor at = cursor_at (ends, x + first, y);

      if (passes & ND_PASS_DENOISE)
        for (int i = 0; i < 3 * n; i++)
          rgb[0][i] = outputs[0][(first + i / 3) * ND_PANEL + i % 3] + ND_CLASSIC_OFFSET;
      if (passes & ND_PASS_KEEP)
        ends->kernels->classic (&at, 0.0f, n, rgb[count_passes (ends->tile) - 1]);
      write_pixels (ends, x + first, y, n, rgb);
    }
}

gboolean
nd_cpu_run_tile (const NdCpuNetwork *network, const NdTile *tile, GError **error)
{
  const NdModel *model = network->model;
  const NdRect *area = &tile->area;
  const int cell = model->cell;
  const gboolean packed = model->transform.kind != ND_TRANSFORM_CLASSIC;
  Ends ends = { network, network->device->kernels, tile, nd_cpu_network_channels (network, 0) };
  const NdCpuRun run = {
    .tensor = packed || tile->passes & ND_PASS_DENOISE ? model->n_layers : 0,
    .wanted = { area->x / cell, area->y / cell, area->width / cell, area->height / cell },
    .passes = packed ? count_passes (tile) : 1,
    .source = packed ? packed_source : classic_source,
    .sink = packed ? packed_sink : classic_sink,
    .data = &ends,
    .cancellable = tile->cancellable,
  };

  return nd_cpu_network_run (network, &run, error);
}
