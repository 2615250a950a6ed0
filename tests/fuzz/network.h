/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the two targets for models share. */

#pragma once

#include "tests/fuzz/fuzz.h"

/* A model that loads must give finite pixels on the CPU, or an error. It is run only if that takes
 * under `budget` multiplications. */
void check_model (GBytes *file, double budget);
