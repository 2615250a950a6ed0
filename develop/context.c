/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Works out what all frames of a run share. */

#include "develop/context.h"

#include "base/error.h"
#include "base/i18n.h"
#include "develop/calibration/average.h"
#include "develop/digest.h"
#include "develop/sequence.h"
#include "develop/sharing.h"
#include "develop/stamp.h"

static gboolean
load_flat (NdContext *context, GError **error)
{
  const NdRequest *request = context->request;
  g_autoptr (NdSource) flat = nd_read_master (request, request->flat, context->master_files, error);
  g_autoptr (NdSource) dark =
      flat && request->flat_dark
          ? nd_read_master (request, request->flat_dark, context->master_files, error)
          : NULL;

  if (!flat || (request->flat_dark && !dark))
    return FALSE;
  if (nd_calibration_set_flat (context->calibration, flat, dark, &request->settings.sensor, error))
    return TRUE;
  nd_name_error (error, flat->path);
  return FALSE;
}

/* A file that a flag names by itself counts with that flag. */
static char *
digest_masters (const NdContext *context)
{
  const NdRequest *request = context->request;
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < context->master_files->len; i++)
    {
      const char *path = context->master_files->pdata[i];
      g_autofree char *state = nd_file_state (path);

      if (state && g_strcmp0 (path, request->dark) && g_strcmp0 (path, request->flat)
          && g_strcmp0 (path, request->flat_dark))
        g_string_append (text, state);
    }
  return text->len ? nd_digest (text->str, -1) : NULL;
}

static gboolean
load_calibration (NdContext *context, GError **error)
{
  const NdRequest *request = context->request;

  if (request->dark || request->flat)
    context->calibration = nd_calibration_new ();
  if (request->dark)
    {
      g_autoptr (NdSource) dark =
          nd_read_master (request, request->dark, context->master_files, error);
      if (!dark)
        return FALSE;
      nd_calibration_set_dark (context->calibration, dark);
    }
  if (request->flat && !load_flat (context, error))
    return FALSE;
  context->master_state = digest_masters (context);
  return TRUE;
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
  nd_shared_init (&context->same_as, item, ND_ALL_FIELDS);
  return TRUE;
}

static void
free_sequence (gpointer sequence)
{
  nd_shared_clear (sequence);
  g_free (sequence);
}

NdContext *
nd_context_new (const NdRequest *request, NdInputs *inputs, GError **error)
{
  g_autoptr (NdContext) context = g_new0 (NdContext, 1);

  context->request = request;
  context->master_files = g_ptr_array_new_with_free_func (g_free);
  context->sequences = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_sequence);
  if (!load_calibration (context, error)
      || (request->same_as && !load_same_as (context, request->same_as, error)))
    return NULL;
  if (!request->same_as && inputs)
    nd_sequences_decide (context, inputs);
  return g_steal_pointer (&context);
}

void
nd_context_free (NdContext *context)
{
  g_clear_pointer (&context->calibration, nd_calibration_free);
  g_ptr_array_unref (context->master_files);
  g_free (context->master_state);
  nd_shared_clear (&context->same_as);
  g_hash_table_unref (context->sequences);
  g_free (context);
}
