/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Freeing a model, and reporting a damaged one. */

#include "base/i18n.h"
#include "net/model-parts.h"

gboolean
nd_model_damaged (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (error, ND_ERROR, ND_ERROR_MODEL, _ ("the model is damaged: %s"), reason);
  return FALSE;
}

JsonNode *
nd_model_parse_json (const char *text, gssize length, GError **error)
{
  g_autoptr (GError) cause = NULL;
  JsonNode *root = nd_json_parse (text, length, &cause);

  if (!root)
    nd_model_damaged (error, "%s", cause->message);
  return root;
}

void
nd_model_free (NdModel *model)
{
  for (int i = 0; i < model->n_layers; i++)
    {
      g_free (model->layers[i].name);
      g_free (model->layers[i].weights);
      g_free (model->layers[i].bias);
      g_free (model->layers[i].slopes);
    }
  g_free (model->layers);
  g_free (model->name);
  g_free (model);
}
