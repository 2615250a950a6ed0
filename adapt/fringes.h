/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Colour fringes for one example: red and blue see the scene beside where green does. */

#pragma once

#include <glib.h>

/* Red's dy and dx, then blue's; often zeros. The ranges are those of train/lens.py. */
void nd_fringes_draw (GRand *random, float shifts[2][2]);

/* The light on each site of a square RGGB mosaic, from the aligned `picture` as
 * [row][column][3]. Free it with g_free (). */
float *nd_fringes_project (const float *picture, int side, float shifts[2][2]);
