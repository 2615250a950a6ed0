/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A file's content, mapped into memory. */

#include "io/map.h"

#include "base/i18n.h"
#include "base/platform.h"
#include "neural-demosaic.h"

#include <errno.h>
#include <stdatomic.h>

/* A signal handler walks the list of these, so they are reused and never freed. */
typedef struct Mapping
{
  struct Mapping *next;
  atomic_bool taken, lost;
  _Atomic (char *) start; /* NULL while nothing is mapped */
  atomic_size_t size;
  GMappedFile *file;
  GFile *name;
  char *time;
} Mapping;

static _Atomic (Mapping *) mappings;

static Mapping *
find_mapping (const void *address)
{
  for (Mapping *mapping = mappings; mapping; mapping = mapping->next)
    {
      const char *start = mapping->start;

      if (start && (guintptr) address - (guintptr) start < mapping->size && start == mapping->start)
        return mapping;
    }
  return NULL;
}

static void *
give_up (const void *address, gsize *size)
{
  Mapping *mapping = find_mapping (address);

  if (!mapping)
    return NULL;
  mapping->lost = TRUE;
  *size = mapping->size;
  return mapping->start;
}

static Mapping *
take_mapping (void)
{
  static gsize caught;

  if (g_once_init_enter (&caught))
    {
      nd_platform_catch_lost_pages (give_up);
      g_once_init_leave (&caught, 1);
    }
  for (Mapping *mapping = mappings; mapping; mapping = mapping->next)
    if (!atomic_exchange (&mapping->taken, TRUE))
      return mapping;

  Mapping *mapping = g_new0 (Mapping, 1);
  mapping->taken = TRUE;
  while (!atomic_compare_exchange_weak (&mappings, &mapping->next, mapping))
    ;
  return mapping;
}

static void
release (gpointer data)
{
  Mapping *mapping = data;

  mapping->start = NULL;
  g_clear_pointer (&mapping->file, g_mapped_file_unref);
  g_clear_object (&mapping->name);
  g_clear_pointer (&mapping->time, g_free);
  mapping->lost = FALSE;
  mapping->taken = FALSE;
}

/* When the file was last changed, or NULL if it is gone. */
static char *
query (GFile *name, gsize *size)
{
  g_autoptr (GFileInfo) info =
      g_file_query_info (name, "standard::size,etag::value", G_FILE_QUERY_INFO_NONE, NULL, NULL);

  *size = info ? (gsize) g_file_info_get_size (info) : 0;
  return info ? g_strdup (g_file_info_get_etag (info)) : NULL;
}

static GBytes *
guard (GMappedFile *file, const char *path)
{
  Mapping *mapping = take_mapping ();
  gsize size;

  mapping->file = g_mapped_file_ref (file);
  mapping->name = g_file_new_for_path (path);
  mapping->time = query (mapping->name, &size);
  mapping->size = g_mapped_file_get_length (file);
  mapping->start = g_mapped_file_get_contents (file);
  return g_bytes_new_with_free_func (mapping->start, mapping->size, release, mapping);
}

static GBytes *
map (const char *path, gboolean writable, GError **error)
{
  const int fd = nd_platform_open_to_read (path);
  if (fd < 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT, _ ("cannot open the file: %s"),
                   g_strerror (errno));
      return NULL;
    }

  const gboolean regular = g_file_test (path, G_FILE_TEST_IS_REGULAR);
  g_autoptr (GError) problem = NULL;
  g_autoptr (GMappedFile) file =
      regular ? g_mapped_file_new_from_fd (fd, writable, &problem) : NULL;
  nd_platform_close (fd);

  if (file)
    return guard (file, path);
  if (regular)
    g_set_error (error, ND_ERROR, ND_ERROR_INPUT, _ ("cannot open the file: %s"), problem->message);
  else
    g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                         _ ("this is a folder, pipe or device, not a file"));
  return NULL;
}

GBytes *
nd_map_file (const char *path, GError **error)
{
  return map (path, FALSE, error);
}

GBytes *
nd_map_file_copy (const char *path, GError **error)
{
  return map (path, TRUE, error);
}

static gboolean
set_lost (GError **error)
{
  if (error)
    g_clear_error (error);
  g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                       _ ("the file changed or vanished while it was read. Check its disk, and run "
                          "this again."));
  return FALSE;
}

gboolean
nd_map_check (GBytes *content, GError **error)
{
  const Mapping *mapping = find_mapping (g_bytes_get_data (content, NULL));
  gsize size;

  if (!mapping)
    return TRUE;

  /* A cut within the last page causes no fault. A recording may grow. */
  g_autofree char *time = query (mapping->name, &size);
  const gboolean same = size == mapping->size && g_strcmp0 (time, mapping->time) == 0;
  return (!mapping->lost && (same || size > mapping->size)) || set_lost (error);
}

gboolean
nd_file_check_size (const char *path, gsize least, GError **error)
{
  g_autoptr (GBytes) content = nd_map_file (path, NULL);

  return content && g_bytes_get_size (content) >= least ? nd_map_check (content, error)
                                                        : set_lost (error);
}
