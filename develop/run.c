/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The way from a file to a recipe and a safely named result. */

#include "develop/run.h"
#include "develop/lens.h"

#include "develop/context.h"
#include "develop/crop.h"
#include "develop/stamp.h"

NdRun *
nd_run_new (const NdRequest *request, const char *const *paths, NdEngineFunc resume, gpointer data,
            GError **error)
{
  g_autoptr (NdRun) run = g_new0 (NdRun, 1);

  run->inputs = nd_inputs_new (paths, request, error);
  run->context = run->inputs ? nd_context_new (request, run->inputs, error) : NULL;
  run->outputs =
      run->context ? nd_outputs_new (run->context, run->inputs, resume, data, error) : NULL;
  return run->outputs ? g_steal_pointer (&run) : NULL;
}

void
nd_run_free (NdRun *run)
{
  g_clear_pointer (&run->outputs, nd_outputs_free);
  g_clear_pointer (&run->context, nd_context_free);
  g_clear_pointer (&run->inputs, nd_inputs_free);
  g_free (run);
}

NdItem *
nd_run_next (NdRun *run)
{
  NdItem *item = nd_inputs_next (run->inputs);

  if (item && !item->output)
    nd_outputs_assign (run->outputs, item);
  return item;
}

typedef struct
{
  const NdOutputs *outputs;
  NdItem *item;
} Claim;

static const char *
give_way (gpointer data)
{
  const Claim *claim = data;

  return nd_outputs_give_way (claim->outputs, claim->item);
}

gboolean
nd_run_develop (const NdRun *run, NdItem *item, const NdWorker *worker, GBytes **result)
{
  const NdRequest *request = run->context->request;
  const NdFormat format = nd_request_get_format (request, item->kind);
  const gboolean upright = format != ND_FORMAT_DNG && format != ND_FORMAT_FITS;
  g_auto (NdPrepared) prepared = { 0 };
  gboolean contended = FALSE;
  NdRect part;

  const gboolean ready = nd_request_check (request, item->kind, &item->error)
                         && nd_prepare (run->context, item, upright, &prepared, &item->error)
                         && nd_crop_locate (request, prepared.source, &part, &item->error);
  g_clear_pointer (&item->bytes, g_bytes_unref);
  NdEngine *engine = ready ? worker->take_engine (worker->monitor.data, &contended) : NULL;
  if (!engine)
    return FALSE;

  const char *unaligned = nd_lens_check_model (engine, prepared.recipe);
  if (unaligned)
    g_ptr_array_add (item->notes, g_strdup (unaligned));
  item->model = g_strdup (nd_engine_get_model (engine, prepared.recipe));
  g_free (item->digest);
  item->digest = nd_stamp_digest_request (run->context, item, engine);

  g_autofree char *stamp = nd_stamp_new (item);
  Claim claim = { run->outputs, item };
  const NdDelivery delivery = {
    .request = request,
    .item = item,
    .prepared = &prepared,
    .engine = engine,
    .write = {
      .provenance = stamp,
      .quality = request->quality,
      .threads = item->threads ? item->threads : request->engine.threads,
      .buffered = contended,
      .dng = request->dng,
      .give_way = give_way,
      .give_way_data = &claim,
      .part = part,
      .long_side = request->resize,
    },
    .monitor = worker->monitor,
  };
  const gboolean done = nd_deliver (&delivery, result, &item->error);

  item->device = nd_engine_get_device (engine);
  return done;
}

gboolean
nd_develop_open (const NdRequest *request, const char *path, NdPrepared *prepared, GError **error)
{
  int count;
  g_autoptr (NdItem) item = nd_inputs_open_one (path, &request->layout, &count, error);
  g_autoptr (NdContext) context = item ? nd_context_new (request, NULL, error) : NULL;

  return context && nd_prepare (context, item, TRUE, prepared, error);
}
