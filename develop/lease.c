/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Keeps two processes from developing one frame into one result at once. */

#include "develop/lease.h"

#include "base/platform.h"
#include "develop/digest.h"

/* Where locks keep others from reading, they must lie beyond every file's end. */
#define FIRST_BYTE ((guint64) 1 << 48)

char *
nd_lease_make_tag (const NdItem *item, const char *output)
{
  g_autofree char *from = g_canonicalize_filename (item->path, NULL);
  g_autofree char *to = g_canonicalize_filename (output, NULL);
  gsize common = 0;

  for (gsize i = 0; from[i] && from[i] == to[i]; i++)
    common = G_IS_DIR_SEPARATOR (from[i]) ? i : common;

  g_autofree char *text =
      g_strdup_printf ("%s %d %s %s", item->content, item->number, from + common, to + common);
  return nd_digest (text, -1);
}

gboolean
nd_lease_take (NdItem *item)
{
  const guint64 byte = FIRST_BYTE + g_ascii_strtoull (item->tag, NULL, 16) % FIRST_BYTE;

  /* If it cannot be opened, its reader says why. */
  item->lease = nd_platform_open_to_read (item->path);
  if (item->lease < 0 || nd_platform_lock_byte (item->lease, byte))
    return TRUE;
  nd_lease_release (item);
  return FALSE;
}

void
nd_lease_release (NdItem *item)
{
  if (item->lease >= 0)
    nd_platform_close (item->lease);
  item->lease = -1;
}
