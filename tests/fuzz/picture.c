/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Any file, as the command meets it: as an input, and as an earlier result. */

#include "develop/stamp.h"
#include "tests/fuzz/fuzz.h"

void
fuzz (GBytes *input)
{
  const gint64 pixels = nd_estimate_pixels (input);
  g_autoptr (GError) error = NULL;
  g_autoptr (NdSource) source = nd_source_read_bytes (input, &(NdReadOptions) { 1 }, &error);

  g_assert_true (pixels >= 0 && pixels <= ND_MAX_PIXELS);
  check_source (source, error);

  g_autofree char *stamp = nd_read_provenance (fuzz_file (input));
  g_autoptr (NdItem) item = nd_item_new ("picture");
  if (stamp && nd_stamp_read_values (stamp, item))
    g_assert_true (nd_settings_check (&item->values.settings, NULL));
}
