/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A model's file. An input that starts with "{" is a header, a zero byte and the tensors, and gets
 * the length in front, which few mutations would keep right. */

#include "tests/fuzz/network.h"

void
fuzz (GBytes *input)
{
  gsize size;
  const char *data = g_bytes_get_data (input, &size);
  const gsize length = strnlen (data, size);
  const guint64 stated = GUINT64_TO_LE (length);

  if (data[0] != '{' || length == size)
    {
      check_model (input, 1e7);
      return;
    }

  g_autoptr (GString) text = g_string_new_len ((const char *) &stated, sizeof stated);
  g_string_append_len (text, data, (gssize) size);
  g_string_erase (text, (gssize) (sizeof stated + length), 1);

  g_autoptr (GBytes) file = g_bytes_new (text->str, text->len);
  check_model (file, 1e7);
}
