/* SPDX-License-Identifier: GPL-3.0-or-later */
/* When the preview runs the network, and when it must not. This needs no display. */

#include "tests/support/support.h"
#include "ui/renderer.h"

typedef struct
{
  NdRequest request;
  NdRecipe *analysed;
  NdRenderer *renderer;
  int finished;
} Fixture;

static const NdRect first = { 3, 5, 60, 41 };
static const NdRect second = { 70, 20, 50, 60 };

static void
count (gpointer data)
{
  ((Fixture *) data)->finished++;
}

static void
set_up (Fixture *f, gconstpointer data)
{
  g_autoptr (NdMosaic) mosaic = scene_mosaic (130, 90, ND_SAMPLE_U16, 1);

  f->request.settings = scene_settings ();
  f->request.settings.develop.space = ND_SPACE_SRGB;
  f->request.engine.device = g_intern_string ("cpu");
  f->request.engine.model = g_intern_string (fixture_path ("unet.safetensors"));
  /* A render then runs the network on a patch's own rectangle, and so rounds alike. */
  f->request.settings.develop.sharpen = 100;
  f->analysed = analysed (mosaic, &f->request.settings);
  f->renderer = nd_renderer_new (count, f);
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  g_autoptr (NdEngine) engine = nd_renderer_close (f->renderer, &f->request.engine);
  nd_recipe_unref (f->analysed);
}

static NdRendererState
follow (Fixture *f, const NdRect *area)
{
  g_autoptr (NdRecipe) recipe = nd_recipe_adjust (f->analysed, &f->request.settings.develop, NULL);

  nd_renderer_follow (f->renderer, &f->request.engine, f->analysed, recipe, area);
  return nd_renderer_get_state (f->renderer);
}

static NdRendererState
settle (Fixture *f, const NdRect *area)
{
  NdRendererState state;

  while (state = follow (f, area), !state.current && !state.error)
    g_main_context_iteration (NULL, TRUE);
  return state;
}

static void
assert_final_pixels (Fixture *f, const NdRect *wanted)
{
  NdRect area;
  g_autoptr (NdEngine) engine = engine_for ("cpu", "unet.safetensors", 0);
  g_autoptr (NdRecipe) recipe = nd_recipe_adjust (f->analysed, &f->request.settings.develop, NULL);
  g_autofree float *final = rendered (engine, recipe, wanted);
  g_autofree float *shown = nd_renderer_develop (f->renderer, &f->request, &area);

  g_assert_cmpmem (&area, sizeof area, wanted, sizeof area);
  assert_close (shown, final, (gsize) 3 * area.width * area.height, 1e-5);
}

static void
test_sliders (Fixture *f, gconstpointer data)
{
  NdDevelop *develop = &f->request.settings.develop;

  settle (f, &first);
  develop->strength = 35;
  develop->grain = 60;
  develop->exposure = -1;
  develop->look = ND_LOOK_STANDARD;
  g_assert_true (nd_settings_parse (&f->request.settings, "wb", "3200K", NULL));
  g_assert_true (follow (f, &first).current);
  assert_final_pixels (f, &first);

  develop->strength = 160;
  g_assert_false (follow (f, &first).current);
  settle (f, &first);
  assert_final_pixels (f, &first);
}

static void
test_stale_work (Fixture *f, gconstpointer data)
{
  /* A drag: only the work that had begun, and the last place's two passes, ever end. */
  for (int x = 0; x < 20; x++)
    follow (f, &(NdRect) { x, 0, 64, 64 });
  settle (f, &second);
  g_assert_cmpint (f->finished, ==, 3);
  assert_final_pixels (f, &second);
}

static void
test_failure (Fixture *f, gconstpointer data)
{
  const char *model = f->request.engine.model;

  f->request.engine.model = g_intern_string ("no-such-model");
  g_assert_error (settle (f, &first).error, ND_ERROR, ND_ERROR_MODEL);
  g_assert_cmpint (f->finished, ==, 1);

  f->request.engine.model = model;
  g_assert_no_error (settle (f, &first).error);
  assert_final_pixels (f, &first);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/renderer/sliders", Fixture, NULL, set_up, test_sliders, tear_down);
  g_test_add ("/renderer/stale-work", Fixture, NULL, set_up, test_stale_work, tear_down);
  g_test_add ("/renderer/failure", Fixture, NULL, set_up, test_failure, tear_down);
  return g_test_run ();
}
