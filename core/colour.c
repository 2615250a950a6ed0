/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The output spaces. */

#include "core/colour.h"

static const struct
{
  NdColourimetry description;
  double from_srgb[9]; /* follows from the primaries, by Bradford's adaptation for D50 */
  double luminance[3];
} spaces[] = {
  [ND_SPACE_SRGB] = {
    { "sRGB", { 0.64, 0.33 }, { 0.30, 0.60 }, { 0.15, 0.06 }, { 0.3127, 0.3290 },
      2.4, 0.055, 12.92, 0.04045 },
    { 1, 0, 0, 0, 1, 0, 0, 0, 1 },
    { 0.2126, 0.7152, 0.0722 },
  },
  [ND_SPACE_LINEAR_SRGB] = {
    { "Linear sRGB", { 0.64, 0.33 }, { 0.30, 0.60 }, { 0.15, 0.06 }, { 0.3127, 0.3290 },
      1, 0, 1, 0 },
    { 1, 0, 0, 0, 1, 0, 0, 0, 1 },
    { 0.2126, 0.7152, 0.0722 },
  },
  [ND_SPACE_REC2020] = {
    { "Rec. 2020", { 0.708, 0.292 }, { 0.170, 0.797 }, { 0.131, 0.046 }, { 0.3127, 0.3290 },
      1 / 0.45, 0.0992968, 4.5, 0.0812429 },
    { 0.62740390, 0.32928304, 0.04331307, 0.06909729, 0.91954040, 0.01136232, 0.01639144, 0.08801331, 0.89559525 },
    { 0.2627, 0.6780, 0.0593 },
  },
  [ND_SPACE_PROPHOTO] = {
    { "ProPhoto RGB", { 0.7347, 0.2653 }, { 0.1596, 0.8404 }, { 0.0366, 0.0001 }, { 0.3457, 0.3585 },
      1.8, 0, 16, 1.0 / 32 },
    { 0.52928041, 0.33015299, 0.14056661, 0.09836622, 0.87346395, 0.02816982, 0.01687534, 0.11765941, 0.86546524 },
    { 0.2683, 0.7151, 0.0166 },
  },
  [ND_SPACE_ADOBE_RGB] = {
    { "Compatible with Adobe RGB (1998)", { 0.64, 0.33 }, { 0.21, 0.71 }, { 0.15, 0.06 }, { 0.3127, 0.3290 },
      563.0 / 256, 0, 1, 0 },
    { 0.71512561, 0.28487439, 0, 0, 1, 0, 0, 0.04116195, 0.95883805 },
    { 0.2973, 0.6274, 0.0753 },
  },
  [ND_SPACE_DISPLAY_P3] = {
    { "Display P3", { 0.68, 0.32 }, { 0.265, 0.69 }, { 0.15, 0.06 }, { 0.3127, 0.3290 },
      2.4, 0.055, 12.92, 0.04045 },
    { 0.82246197, 0.17753803, 0, 0.03319420, 0.96680580, 0, 0.01708263, 0.07239744, 0.91051993 },
    { 0.2290, 0.6917, 0.0793 },
  },
};

const NdColourimetry *
nd_space_describe (NdSpace space)
{
  return (guint) space < G_N_ELEMENTS (spaces) && !nd_space_is_camera (space)
             ? &spaces[space].description
             : NULL;
}

const double *
nd_space_from_srgb (NdSpace space)
{
  return spaces[space].from_srgb;
}

const double *
nd_space_luminance (NdSpace space)
{
  return spaces[space].luminance;
}
