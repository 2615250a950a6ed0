/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A run's state in a .safetensors file: weights, Adam's moments, and how far it has come. */

#include "adapt/tuner.h"

#include "base/i18n.h"
#include "base/json.h"
#include "io/map.h"
#include "net/safetensors.h"

#define FORMAT "neural-demosaic checkpoint 1"

static const char *const part_names[] = {
  [ND_TRAINER_WEIGHTS] = "weights",
  [ND_TRAINER_MEAN] = "mean",
  [ND_TRAINER_VARIANCE] = "variance",
};

static char *
digest_model (const NdModel *model)
{
  g_autofree float *values = nd_model_get_parameters (model);

  return g_compute_checksum_for_data (G_CHECKSUM_MD5, (const guchar *) values,
                                      nd_model_count_parameters (model) * sizeof (float));
}

static char *
describe (const NdPosition *position, const NdTrainerState *state)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);

  json_object_set_int_member (object, "steps", position->steps);
  json_object_set_double_member (object, "seconds", position->seconds);
  json_object_set_int_member (object, "examples", position->examples);
  json_object_set_int_member (object, "updates", state->steps);
  json_object_set_int_member (object, "skipped", state->skipped);
  json_object_set_int_member (object, "streak", state->streak);
  json_object_set_double_member (object, "loss-scale", state->loss_scale);
  return json_to_string (node, FALSE);
}

static gboolean
parse (const char *text, NdPosition *position, NdTrainerState *state)
{
  static const char *const counts[] = { "steps", "updates", "skipped", "streak" };
  int *const places[] = { &position->steps, &state->steps, &state->skipped, &state->streak };
  g_autoptr (JsonNode) node = text ? nd_json_parse (text, -1, NULL) : NULL;
  double scale = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    {
      gint64 value;
      if (!nd_json_integer (nd_json_member (node, counts[i]), 0, G_MAXINT / 2, &value))
        return FALSE;
      *places[i] = (int) value;
    }
  if (!nd_json_number (nd_json_member (node, "loss-scale"), 1e-30, 1e30, &scale))
    return FALSE;
  state->loss_scale = (float) scale;
  return nd_json_number (nd_json_member (node, "seconds"), 0, 1e9, &position->seconds)
         && nd_json_integer (nd_json_member (node, "examples"), 0, G_MAXINT64 / 2,
                             &position->examples);
}

gboolean
nd_tuner_save (NdTuner *tuner, const char *path, GError **error)
{
  const NdTrainer *table = tuner->tuning.table;
  const NdShape shape = { 1, { (int) nd_model_count_parameters (tuner->start) } };
  g_autofree float *values = g_new (float, shape.shape[0]);
  g_autofree char *start = digest_model (tuner->start);
  NdTrainerState state = { 0 };
  gboolean read = table->get_state (tuner->trainer, &state, error);
  g_autofree char *position = describe (&tuner->position, &state);
  NdTensorWriter *writer = nd_tensor_writer_new (FALSE);

  nd_tensor_writer_set_metadata (writer, "format", FORMAT);
  nd_tensor_writer_set_metadata (writer, "start", start);
  nd_tensor_writer_set_metadata (writer, "position", position);
  for (NdTrainerPart part = 0; read && part < G_N_ELEMENTS (part_names); part++)
    if ((read = table->read (tuner->trainer, part, values, error)))
      nd_tensor_writer_add (writer, part_names[part], &shape, values);

  g_autoptr (GBytes) bytes = nd_tensor_writer_finish (writer);
  return read
         && g_file_set_contents (path, g_bytes_get_data (bytes, NULL),
                                 (gssize) g_bytes_get_size (bytes), error);
}

static gboolean
refuse (const char *path, const char *reason, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, ND_ERROR, ND_ERROR_INPUT, "%s: %s", name, reason);
  return FALSE;
}

gboolean
nd_tuner_resume (NdTuner *tuner, const char *path, GError **error)
{
  const char *damaged = _ ("this is no whole checkpoint. Start again with --overwrite.");
  g_autoptr (GError) cause = NULL;
  g_autoptr (GBytes) bytes = nd_map_file (path, &cause);
  if (!bytes)
    return refuse (path, cause->message, error);

  g_autoptr (NdTensorFile) file = nd_tensor_file_new (bytes, NULL);
  g_autofree char *start = digest_model (tuner->start);
  NdTrainerState state;
  if (!file || g_strcmp0 (nd_tensor_file_metadata (file, "format"), FORMAT) != 0
      || !parse (nd_tensor_file_metadata (file, "position"), &tuner->position, &state))
    return refuse (path, damaged, error);
  if (g_strcmp0 (nd_tensor_file_metadata (file, "start"), start) != 0)
    return refuse (path, _ ("its run started from another model. Give the same --model."), error);

  for (NdTrainerPart part = 0; part < G_N_ELEMENTS (part_names); part++)
    {
      NdShape shape;
      g_autofree float *values = nd_tensor_file_read (file, part_names[part], &shape, NULL);

      if (!values || shape.rank != 1
          || (gsize) shape.shape[0] != nd_model_count_parameters (tuner->start))
        return refuse (path, damaged, error);
      if (!tuner->tuning.table->write (tuner->trainer, part, values, error))
        return FALSE;
    }
  return tuner->tuning.table->set_state (tuner->trainer, &state, error);
}
