/* SPDX-License-Identifier: GPL-3.0-or-later */
/* TIFF directories, and a DNG's tags, lossless JPEG and opcodes. */

#include "io/tiff/ifd.h"
#include "tests/fuzz/fuzz.h"

void
fuzz (GBytes *input)
{
  g_autoptr (GPtrArray) ifds =
      nd_ifd_parse_all (g_bytes_get_data (input, NULL), g_bytes_get_size (input));
  g_autoptr (GError) error = NULL;
  g_autoptr (NdSource) source = NULL;

  if (ifds->len == 0 || !nd_ifd_find (ifds->pdata[0], ND_TAG_DNG_VERSION))
    return;
  source = nd_source_read_bytes (input, &(NdReadOptions) { .threads = 1 }, &error);
  check_source (source, error);
}
