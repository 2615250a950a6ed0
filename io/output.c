/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A file that appears whole or not at all. */

#include "io/output.h"

#include "base/i18n.h"
#include "base/platform.h"
#include "io/io.h"

#include <errno.h>
#include <glib/gstdio.h>

struct NdOutput
{
  char *path;
  char *temporary; /* NULL once there is nothing to remove */
  int fd;
  GMutex lock;
  guint64 end;
};

static gboolean
fail (const NdOutput *output, int code, GError **error)
{
  g_autofree char *name = g_filename_display_name (output->path);

  if (nd_platform_is_disk_full (code))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                 _ ("cannot write %s: the disk is full. Free some space or choose another folder."),
                 name);
  else if (code == EBUSY)
    g_set_error (error, ND_ERROR, ND_ERROR_OUTPUT,
                 _ ("cannot write %s: another program has it open. Close it there."), name);
  else
    g_set_error (error, ND_ERROR, ND_ERROR_OUTPUT, _ ("cannot write %s: %s"), name,
                 g_strerror (code));
  return FALSE;
}

NdOutput *
nd_output_new (const char *path, const char *tag, GError **error)
{
  g_autoptr (NdOutput) output = g_new0 (NdOutput, 1);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *hidden = g_strconcat (ND_TEMPORARY_PREFIX, tag ? tag : "", "XXXXXX", NULL);
  g_autofree char *temporary = g_build_filename (folder, hidden, NULL);

  output->path = g_strdup (path);
  output->fd = -1;
  g_mutex_init (&output->lock);

  /* Renaming would replace a device or a pipe itself. */
  if (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    {
      g_autofree char *name = g_filename_display_name (path);
      g_set_error (error, ND_ERROR, ND_ERROR_OUTPUT,
                   _ ("cannot write %s: it is not an ordinary file. Choose another name."), name);
      return NULL;
    }

  output->fd = nd_platform_open_temporary (temporary);
  if (output->fd < 0)
    {
      fail (output, errno, error);
      return NULL;
    }
  output->temporary = g_steal_pointer (&temporary);
  return g_steal_pointer (&output);
}

gboolean
nd_output_write_at (NdOutput *output, guint64 offset, const void *data, gsize size, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      const gssize count =
          nd_platform_write_at (output->fd, (const char *) data + done, size - done, offset + done);
      if (count > 0)
        done += count;
      else if (count == 0 || errno != EINTR)
        return fail (output, count == 0 ? ENOSPC : errno, error);
    }
  return TRUE;
}

guint64
nd_output_reserve (NdOutput *output, guint64 size)
{
  g_mutex_lock (&output->lock);
  const guint64 start = output->end;
  output->end += size;
  g_mutex_unlock (&output->lock);
  return start;
}

gboolean
nd_output_write (NdOutput *output, const void *data, gsize size, GError **error)
{
  return nd_output_write_at (output, nd_output_reserve (output, size), data, size, error);
}

static int
take_name (NdOutput *output, const char *(*give_way) (gpointer data), gpointer data)
{
  while (give_way)
    {
      const int status = nd_platform_claim (output->temporary, output->path);
      if (status == 0 || errno != EEXIST)
        return status;

      const char *other = give_way (data);
      if (!other)
        break;
      g_free (output->path);
      output->path = g_strdup (other);
    }
  return nd_platform_replace (output->temporary, output->path);
}

gboolean
nd_output_claim (NdOutput *output, const char *(*give_way) (gpointer data), gpointer data,
                 GError **error)
{
  const int fd = output->fd;

  /* A network disk may report that it is full only now. Some file systems cannot sync. */
  if (g_fsync (fd) != 0 && errno != EINVAL && errno != ENOTSUP)
    return fail (output, errno, error);
  output->fd = -1;
  if (nd_platform_close (fd) != 0 || take_name (output, give_way, data) != 0)
    return fail (output, errno, error);
  g_clear_pointer (&output->temporary, g_free);
  return TRUE;
}

gboolean
nd_output_commit (NdOutput *output, GError **error)
{
  return nd_output_claim (output, NULL, NULL, error);
}

void
nd_output_free (NdOutput *output)
{
  if (!output)
    return;
  if (output->fd >= 0)
    nd_platform_close (output->fd);
  if (output->temporary)
    g_unlink (output->temporary);
  g_mutex_clear (&output->lock);
  g_free (output->temporary);
  g_free (output->path);
  g_free (output);
}

gboolean
nd_same_file (const char *a, const char *b)
{
  return a && b && nd_platform_same_file (a, b);
}
