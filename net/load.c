/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds and loads a model, whichever its format. */

#include "base/i18n.h"
#include "net/model-parts.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Longer than a .cnn file. */
#define HEAD_SIZE (1 << 20)

NdModel *
nd_model_from_bytes (GBytes *bytes, const char *name, GError **error)
{
  g_autoptr (NdModel) model = g_new0 (NdModel, 1);
  gboolean read = FALSE;

  model->name = g_strdup (name);
  if (nd_tensor_file_recognise (bytes))
    read = nd_model_file_read (model, bytes, error);
  else if (nd_cnn_recognise (bytes))
    read = nd_cnn_read (model, bytes, error);
  else
    g_set_error (error, ND_ERROR, ND_ERROR_MODEL,
                 _ ("this is neither a .safetensors model nor a whole .cnn file (492044 bytes)"));
  return read && nd_model_measure (model, error) ? g_steal_pointer (&model) : NULL;
}

static GBytes *
read_start (const char *path, gsize most, GError **error)
{
  FILE *file = g_fopen (path, "rb");
  void *content = file ? g_try_malloc (most) : NULL;
  gsize size = content ? fread (content, 1, most, file) : 0;
  g_autoptr (GBytes) bytes = g_bytes_new_take (content, size);
  gboolean read = content && !ferror (file);

  if (!read)
    g_set_error (error, ND_ERROR, ND_ERROR_MODEL, _ ("cannot read the model: %s"),
                 g_strerror (errno));
  if (file)
    fclose (file);
  return read ? g_steal_pointer (&bytes) : NULL;
}

/* Of a large file that is no model, only enough to refuse it. */
static GBytes *
read_file (const char *path, GError **error)
{
  GStatBuf status = { 0 };
  g_autoptr (GBytes) head = NULL;

  if (g_stat (path, &status) == 0
      && (!g_file_test (path, G_FILE_TEST_IS_REGULAR) || status.st_size > ND_MAX_MODEL_SIZE))
    g_set_error (error, ND_ERROR, ND_ERROR_MODEL, _ ("a model is a file of at most %d MB"),
                 ND_MAX_MODEL_SIZE >> 20);
  else if ((head = read_start (path, HEAD_SIZE, error)) && status.st_size > HEAD_SIZE
           && nd_tensor_file_recognise (head))
    return read_start (path, status.st_size, error);
  return g_steal_pointer (&head);
}

NdModel *
nd_model_load (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autoptr (GBytes) bytes = read_file (path, error);
  NdModel *model = bytes ? nd_model_from_bytes (bytes, name, error) : NULL;

  if (!model)
    {
      g_autofree char *shown = g_filename_display_name (path);
      g_prefix_error (error, "%s: ", shown);
    }
  return model;
}

char *
nd_model_user_folder (void)
{
  return g_build_filename (g_get_user_data_dir (), "neural-demosaic", "models", NULL);
}
