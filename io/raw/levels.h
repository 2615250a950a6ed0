/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Checks the levels and the active area that a raw file states against its samples. */

#pragma once

#include "io/raw/frame.h"

/* Lowers the white level if the sensor plainly clips under it. A `trusted` one gets a note. */
void nd_frame_check_white (NdFrame *frame, gboolean trusted, int threads);
/* Takes masked or empty bars off the active area's edges. */
void nd_frame_trim_bars (NdFrame *frame);
/* Takes the black level from the masked border if they disagree; a `trusted` level gives way only
 * to more evidence. `masked` is a part that the file declares as such, or NULL. FALSE if there is
 * no border. */
gboolean nd_frame_check_black (NdFrame *frame, gboolean trusted, const NdRect *masked);
