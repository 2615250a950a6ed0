/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Removes the unfinished files that killed processes have left of a run's results. */

#include "develop/leftovers.h"

#include "base/platform.h"
#include "develop/digest.h"
#include "develop/lease.h"
#include "io/output.h"

#include <glib/gstdio.h>
#include <string.h>

struct NdLeftovers
{
  GHashTable *inputs; /* paths by tag */
  GHashTable *folders;
};

NdLeftovers *
nd_leftovers_new (void)
{
  NdLeftovers *leftovers = g_new (NdLeftovers, 1);

  leftovers->inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  leftovers->folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return leftovers;
}

void
nd_leftovers_watch (NdLeftovers *leftovers, const NdItem *item)
{
  if (!item->tag)
    return;
  g_hash_table_insert (leftovers->inputs, g_strdup (item->tag), g_strdup (item->path));
  g_hash_table_add (leftovers->folders, g_path_get_dirname (item->output));
}

static void
remove_if_abandoned (GHashTable *inputs, const char *folder, const char *name)
{
  g_autofree char *tag = g_strndup (name + strlen (ND_TEMPORARY_PREFIX), ND_DIGEST_LENGTH);
  const char *input = g_hash_table_lookup (inputs, tag);

  if (!input)
    return;

  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (NdItem) item = nd_item_new (input);
  item->tag = g_steal_pointer (&tag);
  if (nd_lease_take (item))
    g_unlink (path);
}

static void
search (gpointer folder, gpointer unused, gpointer inputs)
{
  g_auto (GStrv) names = nd_platform_list_folder (folder);

  for (char **name = names; name && *name; name++)
    if (g_str_has_prefix (*name, ND_TEMPORARY_PREFIX))
      remove_if_abandoned (inputs, folder, *name);
}

void
nd_leftovers_remove (NdLeftovers *leftovers)
{
  g_hash_table_foreach (leftovers->folders, search, leftovers->inputs);
  g_hash_table_unref (leftovers->inputs);
  g_hash_table_unref (leftovers->folders);
  g_free (leftovers);
}
