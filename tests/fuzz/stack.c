/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Files of several pictures. Nothing is developed, which leaves the time to the readers. */

#include "tests/fuzz/fuzz.h"

void
fuzz (GBytes *input)
{
  const gint64 pixels = nd_estimate_pixels (input);

  g_assert_true (pixels >= 0 && pixels <= ND_MAX_PIXELS);
  check_pictures (input);
}
