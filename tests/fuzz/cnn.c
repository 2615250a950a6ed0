/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A classic network. Only one length is read, so the input is repeated up to it. */

#include "tests/fuzz/network.h"

#define FILE_SIZE 492044

void
fuzz (GBytes *input)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (input, &size);
  guint8 *repeated = g_malloc (FILE_SIZE);
  g_autoptr (GBytes) file = g_bytes_new_take (repeated, FILE_SIZE);

  memcpy (repeated, data, MIN (size, FILE_SIZE));
  for (gsize filled = size; filled < FILE_SIZE; filled *= 2)
    memcpy (repeated + filled, repeated, MIN (filled, FILE_SIZE - filled));
  check_model (input, 0);
  /* Running the network takes far longer than reading it. */
  check_model (file, size % 16 == 0 ? G_MAXDOUBLE : 0);
}
