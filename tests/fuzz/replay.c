/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Stands in for libFuzzer in an ordinary build: runs a target on the files that are named. */

#include "tests/fuzz/fuzz.h"

int
main (int argc, char **argv)
{
  for (int i = 1; i < argc; i++)
    {
      g_autofree char *data = NULL;
      gsize size;

      g_printerr ("Running: %s\n", argv[i]);
      g_assert_true (g_file_get_contents (argv[i], &data, &size, NULL));
      LLVMFuzzerTestOneInput ((const guint8 *) data, size);
    }
  return 0;
}
