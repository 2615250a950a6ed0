/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The table of functions that an engine implements.
 *
 * A device holds networks (a model's weights, ready to run) and a network has lanes (the memory
 * and the stream for one tile at a time). Core runs each lane on a thread of its own, which is
 * what overlaps copies with compute. Scheduling, progress, cancelling and falling back are core's.
 * Any call may come from any thread, but only `run`, `host_alloc` and `host_free` come from
 * several at once.
 */

#pragma once

#include "net/model.h"
#include "net/tile.h"

G_BEGIN_DECLS

/* A module exports `const NdBackend *nd_backend_v1 (void)`. It comes from the same build as the
 * library, which NdBackend.version proves. */
#define ND_BACKEND_ENTRY "nd_backend_v1"
ND_API const struct NdBackend *nd_backend_v1 (void);

typedef struct
{
  int width, height; /* the largest tile, without halo; core evens the tiles out */
  int align;         /* a multiple of the model's, and a divisor of ND_GRID */
  int lanes;
} NdTiling;

/* It picks the model that "auto" means. */
typedef enum
{
  ND_SPEED_MODEST,
  ND_SPEED_FAST, /* the largest model takes it well under a second a picture */
} NdSpeed;

/* Part of a tensor on the host, as [row][column][channel]. */
typedef struct
{
  NdRect rect;
  int channels;
  float *values;
} NdPlane;

typedef struct NdBackend
{
  const char *version; /* ND_VERSION */

  /* The name of device `index`, or NULL with ND_ERROR_DEVICE. It starts no context. */
  char *(*describe) (int index, GError **error);
  /* How many devices `describe` knows; 0 with ND_ERROR_DEVICE. */
  int (*count) (GError **error);
  /* May be NULL. Such a device only imitates a GPU, so "auto" never takes it. */
  gboolean (*is_software) (int index);

  gpointer (*open) (int index, int threads, GError **error);
  void (*close) (gpointer device);
  NdSpeed (*speed) (gpointer device);
  /* Floating-point operations a second. Only an engine for devices of any make has it, and core
   * tries those against the CPU. */
  double (*rate) (gpointer device);

  /* The model outlives the network. ND_ERROR_UNSUPPORTED sends the model to the next engine. */
  gpointer (*network_new) (gpointer device, const NdModel *model, GError **error);
  void (*network_free) (gpointer network);
  /* How the engine would like to cut up an area of this size. */
  NdTiling (*tiling) (gpointer network, int width, int height);

  gpointer (*lane_new) (gpointer network, GError **error);
  void (*lane_free) (gpointer lane);
  /* Returns when the pixels are there. A lane grows its memory as tiles need it; after
   * ND_ERROR_MEMORY core frees the lanes and tries fewer and smaller ones. */
  gboolean (*run) (gpointer lane, const NdTile *tile, GError **error);

  /* Whether `run` obeys NdTile.stages. If not, the host runs them on the tile's floats. */
  gboolean takes_stages;

  /* Memory for a tile's samples, guide and pixels, if the device copies faster from its own kind.
   * Both may be NULL. */
  gpointer (*host_alloc) (gpointer device, gsize size, GError **error);
  void (*host_free) (gpointer device, gpointer memory);

  /* For tests: runs the graph alone as far as `tensor` and fills `output`, whose rect the caller
   * sets. `input` covers what nd_model_plan () asks for, and its rect is aligned to the strides.
   * ND_ERROR_UNSUPPORTED means that this tensor never leaves a fused kernel. */
  gboolean (*probe) (gpointer network, const NdPlane *input, int tensor, NdPlane *output,
                     GError **error);
} NdBackend;

G_END_DECLS
