/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The way from a file to a recipe and a safely named result. */

#include "develop/run.h"

#include "develop/context.h"
#include "develop/crop.h"
#include "develop/digest.h"
#include "develop/lease.h"
#include "develop/lens.h"
#include "develop/stamp.h"
#include "io/dng/data.h"

#define LONGEST_PAUSE (200 * G_TIME_SPAN_MILLISECOND)

NdRun *
nd_run_new (const NdRequest *request, const char *const *paths, NdEngineFunc resume, gpointer data,
            GError **error)
{
  g_autoptr (NdRun) run = g_new0 (NdRun, 1);

  run->leftovers = nd_leftovers_new ();
  run->inputs = nd_inputs_new (paths, request, error);
  run->context = run->inputs ? nd_context_new (request, run->inputs, error) : NULL;
  run->outputs =
      run->context ? nd_outputs_new (run->context, run->inputs, resume, data, error) : NULL;
  return run->outputs ? g_steal_pointer (&run) : NULL;
}

void
nd_run_free (NdRun *run)
{
  g_queue_clear_full (&run->waiting, (GDestroyNotify) nd_item_free);
  nd_leftovers_remove (run->leftovers);
  g_clear_pointer (&run->outputs, nd_outputs_free);
  g_clear_pointer (&run->context, nd_context_free);
  g_clear_pointer (&run->inputs, nd_inputs_free);
  g_free (run);
}

/* FALSE while another process has the frame. */
static gboolean
take (NdRun *run, NdItem *item)
{
  if (item->status != ND_STATUS_PENDING || !item->tag)
    return TRUE;
  if (!nd_lease_take (item))
    return FALSE;
  nd_outputs_look_again (run->outputs, item);
  if (item->status != ND_STATUS_PENDING)
    nd_lease_release (item);
  return TRUE;
}

static NdItem *
wait_for_others (NdRun *run, GCancellable *cancellable)
{
  while (run->waiting.length > 0 && !g_cancellable_is_cancelled (cancellable))
    {
      for (guint i = 0; i < run->waiting.length; i++)
        if (take (run, g_queue_peek_nth (&run->waiting, i)))
          return g_queue_pop_nth (&run->waiting, i);
      /* Two that ask at the same moment may both be refused. */
      g_usleep (g_random_int_range (LONGEST_PAUSE / 4, LONGEST_PAUSE));
    }
  return NULL;
}

NdItem *
nd_run_next (NdRun *run, GCancellable *cancellable)
{
  for (NdItem *item; (item = nd_inputs_next (run->inputs));)
    {
      if (!item->output)
        nd_outputs_assign (run->outputs, item);
      if (!nd_request_takes (run->context->request, run->seen++))
        {
          nd_item_free (item);
          continue;
        }
      nd_leftovers_watch (run->leftovers, item);
      if (take (run, item))
        return item;
      g_queue_push_tail (&run->waiting, item);
    }
  return wait_for_others (run, cancellable);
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

static char *
digest_moment (const NdSource *source)
{
  g_autofree char *date =
      source->dng ? nd_ifd_get_text (source->dng->exif, ND_TAG_DATE_TAKEN) : NULL;

  return date ? nd_digest (date, -1) : NULL;
}

static gboolean
develop (const NdRun *run, NdItem *item, const NdWorker *worker, GBytes **result)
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
  item->digest = nd_stamp_digest_request (run->context, item, engine);
  item->moment = item->place ? digest_moment (prepared.source) : NULL;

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
      .tag = item->tag,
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
nd_run_develop (const NdRun *run, NdItem *item, const NdWorker *worker, GBytes **result)
{
  const gboolean done = develop (run, item, worker, result);

  nd_lease_release (item);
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
