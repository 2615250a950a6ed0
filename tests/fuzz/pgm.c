/* SPDX-License-Identifier: GPL-3.0-or-later */
/* PGM and PPM. */

#include "io/format.h"
#include "tests/fuzz/fuzz.h"

void
fuzz (GBytes *input)
{
  const NdInput file = { NULL, g_bytes_get_data (input, NULL), g_bytes_get_size (input) };
  g_autoptr (GError) error = NULL;
  g_autoptr (NdSource) source = NULL;

  if (file.size < 3)
    return;
  source = nd_read_pnm (&file, &error);
  check_source (source, error);

  const gint64 length = nd_pnm_get_length (file.data, file.size);
  g_assert_true (!source || (length != 0 && length <= (gint64) file.size)
                 || !nd_is_pnm (file.data, file.size));
  check_pictures (input);
}
