/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs the network for the preview. One piece of work is in flight at a time. */

#include "ui/renderer.h"

/* All that the network's result depends on. */
typedef struct
{
  NdEngineOptions options;
  NdRecipe *analysed;
  NdSettings settings;
  NdRect area;
} Key;

typedef struct
{
  Key key;
  NdRecipe *recipe;
  const NdPatch *start; /* the patch to complete, or NULL for a new one */
  GCancellable *cancellable;
  NdPatch *patch;
  GError *error;
  const char *device, *fallback, *model;
} Work;

struct NdRenderer
{
  void (*finished) (gpointer data);
  gpointer data;
  Key wanted; /* it borrows its recipe, and is only compared */
  Work *running;
  Work *done;   /* the last that succeeded */
  Work *failed; /* the last that failed, so that it is not tried for ever */

  /* The running work has these to itself. */
  NdEngine *engine;
  NdEngineOptions options;
};

static gboolean
same_options (const NdEngineOptions *a, const NdEngineOptions *b)
{
  return a->device == b->device && a->model == b->model && a->tile == b->tile
         && a->threads == b->threads;
}

static gboolean
serves (const Work *work, const Key *key)
{
  return work && same_options (&work->key.options, &key->options)
         && work->key.analysed == key->analysed
         && !nd_settings_compare (&work->key.settings, &key->settings, 0)
         && memcmp (&work->key.area, &key->area, sizeof key->area) == 0;
}

static void
work_free (Work *work)
{
  nd_recipe_unref (work->key.analysed);
  nd_recipe_unref (work->recipe);
  g_object_unref (work->cancellable);
  g_clear_pointer (&work->patch, nd_patch_free);
  g_clear_error (&work->error);
  g_free (work);
}

static void
run_work (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  NdRenderer *self = data;
  Work *work = self->running;
  const NdMonitor monitor = { .cancellable = work->cancellable };

  if (!self->engine || !same_options (&self->options, &work->key.options))
    {
      g_clear_pointer (&self->engine, nd_engine_free);
      self->options = work->key.options;
      self->engine = nd_engine_new (&self->options, &work->error);
    }
  if (self->engine)
    work->patch =
        work->start
            ? nd_patch_complete (work->start, self->engine, &monitor, &work->error)
            : nd_patch_new (self->engine, work->recipe, &work->key.area, &monitor, &work->error);
  if (work->patch)
    {
      work->device = nd_engine_get_device_name (self->engine);
      work->fallback = nd_engine_get_fallback_reason (self->engine);
      work->model = g_intern_string (nd_engine_get_model (self->engine, work->recipe));
    }
  g_task_return_boolean (task, TRUE);
}

static void
end_work (GObject *object, GAsyncResult *result, gpointer data)
{
  NdRenderer *self = data;
  Work *work = g_steal_pointer (&self->running);

  if (g_error_matches (work->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    work_free (work);
  else
    {
      g_clear_pointer (&self->failed, work_free);
      if (work->patch)
        g_clear_pointer (&self->done, work_free);
      *(work->patch ? &self->done : &self->failed) = work;
    }
  if (self->finished)
    self->finished (self->data);
}

NdRenderer *
nd_renderer_new (void (*finished) (gpointer data), gpointer data)
{
  NdRenderer *self = g_new0 (NdRenderer, 1);

  self->finished = finished;
  self->data = data;
  return self;
}

NdEngine *
nd_renderer_close (NdRenderer *self, const NdEngineOptions *options)
{
  self->finished = NULL;
  if (self->running)
    g_cancellable_cancel (self->running->cancellable);
  while (self->running)
    g_main_context_iteration (NULL, TRUE);

  NdEngine *engine =
      same_options (&self->options, options) ? g_steal_pointer (&self->engine) : NULL;
  g_clear_pointer (&self->engine, nd_engine_free);
  g_clear_pointer (&self->done, work_free);
  g_clear_pointer (&self->failed, work_free);
  g_free (self);
  return engine;
}

void
nd_renderer_follow (NdRenderer *self, const NdEngineOptions *options, NdRecipe *analysed,
                    NdRecipe *recipe, const NdRect *area)
{
  self->wanted = (Key) { *options, analysed, *nd_recipe_get_settings (recipe), *area };
  if (self->running)
    {
      if (!serves (self->running, &self->wanted))
        g_cancellable_cancel (self->running->cancellable);
      return;
    }

  const gboolean begun = serves (self->done, &self->wanted);
  if (area->width <= 0 || area->height <= 0 || serves (self->failed, &self->wanted)
      || (begun && self->done->start))
    return;

  self->running = g_new (Work, 1);
  *self->running = (Work) {
    .key = self->wanted,
    .recipe = nd_recipe_ref (recipe),
    .start = begun ? self->done->patch : NULL,
    .cancellable = g_cancellable_new (),
  };
  nd_recipe_ref (analysed);

  g_autoptr (GTask) task = g_task_new (NULL, NULL, end_work, self);
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, run_work);
}

static gboolean
same_filter (const NdSettings *a, const NdSettings *b)
{
  const NdCfa cfas[2] = { nd_sensor_get_cfa (&a->sensor), nd_sensor_get_cfa (&b->sensor) };

  return nd_cfa_equal (&cfas[0], &cfas[1]);
}

float *
nd_renderer_develop (NdRenderer *self, const NdRequest *request, NdRect *area)
{
  const Work *done = self->done;
  NdDevelop nearest = request->settings.develop;

  if (!done || !self->wanted.analysed || !same_filter (&done->key.settings, &self->wanted.settings))
    return NULL;

  /* The last strength is a better stand-in for one not yet rendered than plain demosaicing. */
  if (nd_settings_compare (&done->key.settings, &request->settings, 0) & ND_REDO_DENOISING)
    nearest.strength = MAX (done->key.settings.develop.strength, 100);

  *area = done->key.area;
  const gsize stride = area->width * nd_pixel_size (ND_DEPTH_FLOAT);
  g_autofree float *pixels = g_malloc_n (area->height, stride);
  g_autoptr (NdRecipe) recipe = nd_recipe_adjust (done->key.analysed, &nearest, NULL);
  if ((recipe && nd_patch_develop (done->patch, recipe, pixels, stride))
      || nd_patch_develop (done->patch, done->recipe, pixels, stride))
    return g_steal_pointer (&pixels);
  return NULL;
}

NdRendererState
nd_renderer_get_state (const NdRenderer *self)
{
  const Work *done = self->done;

  return (NdRendererState) {
    .current = self->wanted.area.width <= 0 || (serves (done, &self->wanted) && done->start),
    .error = serves (self->failed, &self->wanted) ? self->failed->error : NULL,
    .device = done ? done->device : NULL,
    .fallback = done ? done->fallback : NULL,
    .model = done ? done->model : NULL,
  };
}
