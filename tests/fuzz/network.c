/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the two targets for models share. */

#include "tests/fuzz/network.h"

#include "net/model.h"
#include "tests/support/support.h"

#include <math.h>

#define SIDE 4

static double
cost (const NdModel *model)
{
  const double side = model->align + SIDE + 2.0 * model->halo;
  double weights = 0;

  for (int i = 0; i < model->n_layers; i++)
    {
      const NdLayer *layer = &model->layers[i];
      weights += (double) layer->in_channels * layer->out_channels * layer->kernel * layer->kernel;
    }
  return weights * side * side;
}

static void
run (const char *path)
{
  static NdRecipe *recipe;
  const NdEngineOptions options = { .device = "cpu", .model = path, .threads = 1 };
  g_autoptr (GError) error = NULL;
  g_autoptr (NdEngine) engine = nd_engine_new (&options, &error);
  float pixels[SIDE * SIDE * 3];

  if (!recipe)
    {
      const NdSettings settings = scene_settings ();
      g_autoptr (NdMosaic) mosaic = scene_mosaic (SIDE, SIDE, ND_SAMPLE_U16, 1);
      recipe = analysed (mosaic, &settings);
    }

  const gboolean done =
      engine && nd_render (engine, recipe, NULL, pixels, sizeof pixels / SIDE, NULL, &error);
  check_outcome (done, error);
  for (gsize i = 0; done && i < G_N_ELEMENTS (pixels); i++)
    g_assert_true (isfinite (pixels[i]));
}

void
check_model (GBytes *file, double budget)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (NdModel) model = nd_model_from_bytes (file, "fuzz", &error);

  check_outcome (model != NULL, error);
  if (model && cost (model) < budget)
    run (fuzz_file (file));
}
