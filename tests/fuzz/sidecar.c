/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An XMP sidecar. */

#include "io/metadata/metadata.h"
#include "tests/fuzz/fuzz.h"

#include <glib/gstdio.h>

void
fuzz (GBytes *input)
{
  const char *written = fuzz_file (input);
  g_autofree char *path = g_strconcat (written, ".xmp", NULL);
  g_auto (NdMetadata) metadata = { g_byte_array_new (), nd_ifd_new () };

  g_assert_cmpint (g_rename (written, path), ==, 0);
  nd_metadata_add_sidecars (&metadata, written);
  g_unlink (path);
  g_assert_true (!metadata.xmp || g_utf8_validate (metadata.xmp, -1, NULL));
}
