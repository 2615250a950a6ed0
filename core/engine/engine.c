/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses a device and a model, and falls back when a device cannot do the work. */

#include "core/engine/engine.h"

#include "base/i18n.h"
#include "base/parallel.h"
#include "core/engine/models.h"
#include "core/engine/registry.h"
#include "core/engine/trial.h"
#include "core/recipe.h"

#define SMALLEST_TILE 128

struct NdEngine
{
  GMutex mutex; /* held for a whole render */
  gboolean automatic;
  int tile;
  int threads;
  NdModels *models;

  const NdEngineKind *kind;
  NdDevice *device;
  int shrunk; /* how often this device has run out of memory */

  /* Interned, and read without the mutex. */
  const char *device_id;
  const char *device_name;
  const char *fallback_reason;
};

static gboolean
is_auto (const char *choice)
{
  return !choice || !*choice || g_str_equal (choice, "auto");
}

/* "auto" is settled by the first device that opens, and never changes within a picture. */
static gboolean
switch_to (NdEngine *engine, const NdEngineKind *kind, int index, GError **error)
{
  const NdBackend *backend = nd_backend_get (kind, error);
  g_autofree char *name = backend ? backend->describe (index, error) : NULL;
  g_autoptr (NdDevice) device =
      name ? nd_device_open (backend, index, engine->threads, error) : NULL;
  g_autoptr (NdModels) loaded = NULL;

  if (!device)
    return FALSE;
  if (backend->rate && !nd_backend_is_software (backend, index)
      && !nd_device_try (device, name, engine->automatic, error))
    return FALSE;
  if (!engine->models)
    loaded = nd_models_load (nd_models_default (backend->speed (device->device) == ND_SPEED_FAST),
                             error);
  const NdModels *models = engine->models ? engine->models : loaded;
  const NdModel *known = models ? nd_models_peek (models) : NULL;
  if (!models || (known && !nd_device_prepare (device, known, error)))
    return FALSE;

  if (loaded)
    engine->models = g_steal_pointer (&loaded);
  g_clear_pointer (&engine->device, nd_device_close);
  engine->device = g_steal_pointer (&device);
  engine->kind = kind;
  engine->shrunk = 0;

  g_autofree char *id = nd_backend_format (kind, index);
  g_atomic_pointer_set (&engine->device_id, g_intern_string (id));
  g_atomic_pointer_set (&engine->device_name, g_intern_string (name));
  return TRUE;
}

/* Whether the engine has a real device at all. */
static gboolean
has_card (const NdEngineKind *kind, GError **error)
{
  const NdBackend *backend = nd_backend_get (kind, error);

  if (!backend || backend->count (error) == 0)
    return FALSE;
  if (!nd_backend_is_software (backend, 0))
    return TRUE;
  g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, _ ("the %s engine finds no GPU"), kind->name);
  return FALSE;
}

/* Opens the first engine that works, from `kind` on. `cause` is why an earlier one was left. */
static gboolean
switch_to_next (NdEngine *engine, const NdEngineKind *kind, const GError *cause, GError **error)
{
  g_autoptr (GError) fault = cause ? g_error_copy (cause) : NULL;
  g_autoptr (GError) absence = NULL;

  while (!kind->built_in
         && !(has_card (kind, absence ? NULL : &absence)
              && switch_to (engine, kind, 0, fault ? NULL : &fault)))
    kind++;
  if (kind->built_in && !switch_to (engine, kind, 0, error))
    return FALSE;

  /* The owner of another make of card need not hear that NVIDIA's driver is missing. */
  const GError *first = fault || kind->any_make ? fault : absence;
  if (first)
    {
      g_autofree char *reason =
          kind->built_in
              ? g_strdup_printf (_ ("using the CPU: %s"), first->message)
              : g_strdup_printf (_ ("using the %s engine: %s"), kind->name, first->message);
      g_atomic_pointer_set (&engine->fallback_reason, g_intern_string (reason));
    }
  return TRUE;
}

NdEngine *
nd_engine_new (const NdEngineOptions *options, GError **error)
{
  static const NdEngineOptions defaults;
  g_autoptr (NdEngine) engine = g_new0 (NdEngine, 1);
  int index = 0;

  g_mutex_init (&engine->mutex);
  if (!options)
    options = &defaults;
  if (options->tile < 0 || options->threads < 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS,
                   _ ("the tile size and the thread count cannot be negative"));
      return NULL;
    }
  engine->automatic = is_auto (options->device);
  engine->tile = options->tile;
  engine->threads = nd_thread_count (options->threads);

  const NdEngineKind *kind =
      engine->automatic ? nd_engine_kinds : nd_backend_parse (options->device, &index, error);
  if (!kind)
    return NULL;
  if (!is_auto (options->model))
    {
      engine->models = nd_models_load (options->model, error);
      if (!engine->models)
        return NULL;
    }

  const gboolean opened = engine->automatic ? switch_to_next (engine, kind, NULL, error)
                                            : switch_to (engine, kind, index, error);
  return opened ? g_steal_pointer (&engine) : NULL;
}

void
nd_engine_free (NdEngine *engine)
{
  g_clear_pointer (&engine->device, nd_device_close);
  g_clear_pointer (&engine->models, nd_models_free);
  g_mutex_clear (&engine->mutex);
  g_free (engine);
}

const char *
nd_engine_get_device (NdEngine *engine)
{
  return g_atomic_pointer_get (&engine->device_id);
}

const char *
nd_engine_get_device_name (NdEngine *engine)
{
  return g_atomic_pointer_get (&engine->device_name);
}

const char *
nd_engine_get_fallback_reason (NdEngine *engine)
{
  return g_atomic_pointer_get (&engine->fallback_reason);
}

const char *
nd_engine_get_model (NdEngine *engine, const NdRecipe *recipe)
{
  return nd_models_name (engine->models, recipe);
}

gboolean
nd_engine_corrects_fringes (NdEngine *engine, const NdRecipe *recipe)
{
  const NdModel *model = nd_models_pick (engine->models, recipe, NULL);

  return model && nd_model_takes_shifts (model);
}

const NdTransform *
nd_engine_get_transform (NdEngine *engine, const NdRecipe *recipe, GError **error)
{
  const NdModel *model = nd_models_pick (engine->models, recipe, error);

  return model ? &model->transform : NULL;
}

int
nd_engine_get_margin (NdEngine *engine)
{
  const NdModel *model = nd_models_pick (engine->models, NULL, NULL);

  /* The halo is that of an aligned tile, and a pixel may lie anywhere in its cell of the grid. */
  return model->halo + model->align + ND_DEFECT_REACH + nd_chain_reach ();
}

/* Each lack of memory first halves the lanes, then the tile's longer side. Returns FALSE once
 * nothing is left to halve. */
static gboolean
choose_tiling (const NdEngine *engine, const NdRect *area, NdTiling *tiling)
{
  const NdDevice *device = engine->device;

  *tiling = device->backend->tiling (device->network, area->width, area->height);
  if (engine->tile > 0)
    tiling->width = tiling->height = MIN (engine->tile, 2 * ND_MAX_SIDE);

  for (int i = 0; i < engine->shrunk; i++)
    {
      int *longer = tiling->width > tiling->height ? &tiling->width : &tiling->height;
      if (tiling->lanes > 1)
        tiling->lanes /= 2;
      else if (*longer > SMALLEST_TILE)
        *longer /= 2;
      else
        return FALSE;
    }
  return TRUE;
}

static gboolean
run_on_device (NdEngine *engine, const NdModel *model, NdRenderJob *job, GError **error)
{
  NdTiling tiling;

  if (!nd_device_prepare (engine->device, model, error))
    return FALSE;

  choose_tiling (engine, &job->area, &tiling);
  for (;;)
    {
      g_autoptr (GError) failure = NULL;
      if (nd_schedule (engine->device, &tiling, job, &failure))
        return TRUE;

      const gboolean full = !job->stopped && g_error_matches (failure, ND_ERROR, ND_ERROR_MEMORY);
      if (full)
        {
          nd_device_drop_lanes (engine->device);
          engine->shrunk++;
        }
      if (!full || !choose_tiling (engine, &job->area, &tiling))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
    }
}

gboolean
nd_engine_run (NdEngine *engine, NdRenderJob *job, GError **error)
{
  G_GNUC_UNUSED g_autoptr (NdHelpers) helpers = nd_helpers_hold ();
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&engine->mutex);
  const NdModel *model = nd_models_pick (engine->models, job->recipe, error);

  if (!model)
    return FALSE;
  for (;;)
    {
      g_autoptr (GError) failure = NULL;
      if (run_on_device (engine, model, job, &failure))
        return TRUE;

      if (job->stopped || !engine->automatic || engine->kind->built_in)
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      if (!switch_to_next (engine, engine->kind + 1, failure, error))
        return FALSE;
    }
}
