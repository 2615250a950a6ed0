/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Works out what all frames of a run share. */

#include "develop/context.h"

#include "base/error.h"
#include "base/i18n.h"
#include "develop/calibration/average.h"
#include "develop/darkness.h"
#include "develop/stamp.h"

#define ALL_FIELDS (2 * ND_FIELD_BASELINE - 1)
/* The first frames of a capture are often black or blown, so later ones get a vote too. */
#define VOTERS 3
/* In a pipe the first frame with light in it decides, if it is among so many. */
#define MAX_READ_AHEAD 16

static gboolean
load_flat (NdContext *context, GError **error)
{
  const NdRequest *request = context->request;
  g_autoptr (NdSource) flat = nd_read_master (request, request->flat, error);
  g_autoptr (NdSource) dark =
      flat && request->flat_dark ? nd_read_master (request, request->flat_dark, error) : NULL;

  if (!flat || (request->flat_dark && !dark))
    return FALSE;
  if (nd_calibration_set_flat (context->calibration, flat, dark, &request->settings.sensor, error))
    return TRUE;
  nd_name_error (error, request->flat);
  return FALSE;
}

static gboolean
load_calibration (NdContext *context, GError **error)
{
  const NdRequest *request = context->request;

  if (request->dark || request->flat)
    context->calibration = nd_calibration_new ();
  if (request->dark)
    {
      g_autoptr (NdSource) dark = nd_read_master (request, request->dark, error);
      if (!dark)
        return FALSE;
      nd_calibration_set_dark (context->calibration, dark);
    }
  return !request->flat || load_flat (context, error);
}

/* An assumed matrix is not shared, so that each frame still says that colour is uncalibrated. */
static void
share_item (NdShared *shared, const NdItem *item, guint fields)
{
  shared->values = item->values;
  shared->notes = g_ptr_array_ref (item->notes);
  shared->fields = fields;
  if (nd_values_get_origin (&item->values, ND_FIELD_MATRIX) == ND_ORIGIN_GUESSED)
    shared->fields &= ~ND_FIELD_MATRIX;
}

static gboolean
load_same_as (NdContext *context, const char *path, GError **error)
{
  int count;
  g_autoptr (NdItem) item = nd_item_new (path);
  g_autofree char *stamp =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? nd_read_provenance (path) : NULL;
  g_auto (NdPrepared) prepared = { 0 };

  if (stamp && nd_stamp_is_newer (stamp))
    {
      g_set_error_literal (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                           _ ("it is a result of a later release. Update Neural Demosaic."));
      nd_name_error (error, path);
      return FALSE;
    }
  if (!stamp || !nd_stamp_read_values (stamp, item))
    {
      nd_item_free (item);
      item = nd_inputs_open_one (path, &context->request->layout, &count, error);
      if (!item || !nd_prepare (context, item, FALSE, &prepared, error))
        {
          nd_name_error (error, path);
          return FALSE;
        }
    }
  share_item (&context->same_as, item, ALL_FIELDS);
  return TRUE;
}

/* Analyses a copy, and adds it to the frames with or without light. NULL if it cannot. */
static const NdItem *
try_item (const NdContext *context, const NdItem *original, GPtrArray *lit, GPtrArray *dark)
{
  g_autoptr (NdItem) item = nd_item_new (original->path);
  g_auto (NdPrepared) prepared = { 0 };

  item->kind = original->kind;
  item->number = original->number;
  item->alone = original->alone;
  item->bytes = original->bytes ? g_bytes_ref (original->bytes) : NULL;
  if (original->error || !nd_prepare (context, item, FALSE, &prepared, NULL))
    return NULL;

  /* What its reader had to say holds for this frame alone. */
  g_ptr_array_remove_range (item->notes, 0, MIN (prepared.source->notes->len, item->notes->len));
  g_ptr_array_add (nd_mosaic_is_dark (prepared.source->mosaic) ? dark : lit, item);
  return g_steal_pointer (&item);
}

/* The one whose pattern most others have; among those, the one with the highest white. */
static const NdItem *
elect (const GPtrArray *voters)
{
  const NdItem *winner = NULL;
  guint most = 0;

  for (guint i = 0; i < voters->len; i++)
    {
      const NdItem *item = voters->pdata[i];
      const NdSensor *sensor = &item->values.settings.sensor;
      const NdCfa cfa = nd_sensor_get_cfa (sensor);
      guint votes = 0;

      for (guint j = 0; j < voters->len; j++)
        {
          const NdCfa other =
              nd_sensor_get_cfa (&((NdItem *) voters->pdata[j])->values.settings.sensor);
          votes += nd_cfa_equal (&cfa, &other);
        }
      if (votes > most || (votes == most && sensor->white > winner->values.settings.sensor.white))
        {
          winner = item;
          most = votes;
        }
    }
  return winner;
}

/* Raw files and pictures are a sequence only where they are the frames of one file, or become
 * FITS, which is for stacking. */
static NdSourceKind
find_sequence_kind (const NdRequest *request, const NdInputs *inputs)
{
  const NdItem *last = inputs->items->len ? inputs->items->pdata[inputs->items->len - 1] : NULL;

  if (last && last->kind == ND_SOURCE_PICTURE && last->number == (int) inputs->items->len)
    return ND_SOURCE_PICTURE;
  if (inputs->layout.width)
    return ND_SOURCE_DUMP;
  for (guint i = 0; i < inputs->items->len; i++)
    if (((const NdItem *) inputs->items->pdata[i])->kind == ND_SOURCE_FITS)
      return ND_SOURCE_FITS;
  return nd_request_get_format (request, ND_SOURCE_PICTURE) == ND_FORMAT_FITS ? ND_SOURCE_PICTURE
                                                                              : ND_SOURCE_FITS;
}

/* A batch of dumps, or of a night's frames, comes from one sensor. What their files leave open is
 * decided once. Gain may change from one file to the next, so noise is shared only within one. */
static void
decide_sequence (NdContext *context, NdInputs *inputs)
{
  g_autoptr (GPtrArray) members = g_ptr_array_new ();
  g_autoptr (GPtrArray) voters = g_ptr_array_new_with_free_func ((GDestroyNotify) nd_item_free);
  g_autoptr (GPtrArray) dark = g_ptr_array_new_with_free_func ((GDestroyNotify) nd_item_free);
  const NdSourceKind kind = find_sequence_kind (context->request, inputs);
  guint fields = ALL_FIELDS & ~context->request->settings.sensor.known;

  for (guint i = 0; i < inputs->items->len; i++)
    {
      NdItem *item = inputs->items->pdata[i];
      if (item->kind != kind || item->status == ND_STATUS_FAILED)
        continue;
      g_ptr_array_add (members, item);
      if (!g_str_equal (item->path, ((NdItem *) members->pdata[0])->path))
        fields &= ~ND_FIELD_NOISE;
    }
  if (members->len < (inputs->pipe && !nd_pipe_has_ended (inputs->pipe) ? 1 : 2))
    return;

  /* The middle frame comes first, and so wins a tie. */
  const guint count = MIN (members->len, VOTERS);
  for (guint i = 0; i < count; i++)
    {
      const guint part = (i + count / 2) % count;
      const NdItem *item = try_item (
          context, members->pdata[(2 * part + 1) * members->len / (2 * count)], voters, dark);
      if (item && kind != ND_SOURCE_PICTURE
          && nd_values_get_origin (&item->values, ND_FIELD_PATTERN) == ND_ORIGIN_READ)
        return;
    }

  while (voters->len == 0 && inputs->items->len < MAX_READ_AHEAD && nd_inputs_read_ahead (inputs))
    try_item (context, inputs->items->pdata[inputs->items->len - 1], voters, dark);

  const NdItem *winner = elect (voters->len ? voters : dark);
  if (!winner)
    return;
  if (voters->len == 0 && inputs->items->len == MAX_READ_AHEAD && inputs->pipe)
    g_ptr_array_add (winner->notes,
                     g_strdup (_ ("The first frames show nothing, and yet decide the levels and "
                                  "the balance of all. Give --same-as with a typical frame.")));
  if (winner->values.kind == ND_SOURCE_RAW)
    fields &= ND_FIELD_WHITE;
  share_item (&context->sequence, winner, fields & ~winner->values.given);
}

NdContext *
nd_context_new (const NdRequest *request, NdInputs *inputs, GError **error)
{
  g_autoptr (NdContext) context = g_new0 (NdContext, 1);

  context->request = request;
  if (!load_calibration (context, error)
      || (request->same_as && !load_same_as (context, request->same_as, error)))
    return NULL;
  if (!request->same_as && inputs)
    decide_sequence (context, inputs);
  return g_steal_pointer (&context);
}

void
nd_context_free (NdContext *context)
{
  g_clear_pointer (&context->calibration, nd_calibration_free);
  g_clear_pointer (&context->same_as.notes, g_ptr_array_unref);
  g_clear_pointer (&context->sequence.notes, g_ptr_array_unref);
  g_free (context);
}
