/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A DNG's matrices and white balance, with what is missing or void made good. */

#include "io/dng/dng.h"
#include "io/dng/light.h"
#include "io/raw/matrix.h"

#include <string.h>

#define TAG_LOOK_TABLE 50982

/* The tags that belong to the first illuminant, and to the second. */
enum
{
  MATRIX,
  ILLUMINANT,
  CALIBRATION,
  FORWARD,
  HUE_MAP,
  ROLES
};
static const guint16 tags[2][ROLES] = {
  { ND_TAG_COLOUR_MATRIX_1, ND_TAG_ILLUMINANT_1, ND_TAG_CALIBRATION_1, ND_TAG_FORWARD_MATRIX_1,
    50938 },
  { ND_TAG_COLOUR_MATRIX_2, ND_TAG_ILLUMINANT_2, ND_TAG_CALIBRATION_2, ND_TAG_FORWARD_MATRIX_2,
    50939 },
};

/* The rest of the profile: signatures, name, tables, tone curve, licence and encodings. */
static const guint16 profile_tags[] = { 50931, 50932, 50934, 50936, 50937, 50940, 50941,
                                        50942, 50981, 50982, 51107, 51108, 51109, 51110 };

/* Of one of Exif's light sources, or 0 if it is unknown. */
static int
kelvin_of (int illuminant)
{
  static const int kelvins[] = {
    [1] = 5500,  [2] = 4200,  [3] = 2850,  [4] = 5500,  [9] = 5500,  [10] = 6500, [11] = 7500,
    [12] = 6400, [13] = 5000, [14] = 4200, [15] = 3500, [16] = 2900, [17] = 2850, [18] = 4900,
    [19] = 6800, [20] = 5500, [21] = 6500, [22] = 7500, [23] = 5000, [24] = 3200,
  };

  return illuminant < (int) G_N_ELEMENTS (kelvins) ? kelvins[illuminant] : 0;
}

static gboolean
get_matrix (const NdIfd *ifd, guint id, double matrix[9])
{
  double values[9];

  if (!nd_ifd_get_numbers (ifd, id, 9, values)
      || !(values[0] > 0 && values[4] > 0 && values[8] > 0))
    return FALSE;
  memcpy (matrix, values, sizeof values);
  return TRUE;
}

/* A calibration holds only for the profile that it was measured against. */
static gboolean
calibration_applies (const NdIfd *ifd)
{
  g_autofree char *camera = nd_ifd_get_text (ifd, ND_TAG_CAMERA_SIGNATURE);
  g_autofree char *profile = nd_ifd_get_text (ifd, ND_TAG_PROFILE_SIGNATURE);

  return g_strcmp0 (camera, profile) == 0;
}

/* Fills in the matrices of one illuminant. FALSE if no camera could have them. */
static gboolean
read_light (const NdIfd *ifd, int slot, const double balance[3], NdDngLight *light)
{
  NdSensor trial = { 0 };

  *light = (NdDngLight) { .calibration = { 1, 0, 0, 0, 1, 0, 0, 0, 1 } };
  if (!get_matrix (ifd, tags[slot][MATRIX], light->matrix))
    return FALSE;
  get_matrix (ifd, tags[slot][FORWARD], light->forward);
  if (calibration_applies (ifd))
    get_matrix (ifd, tags[slot][CALIBRATION], light->calibration);
  for (int i = 0; i < 9; i++)
    light->calibration[i] *= balance[i / 3];
  nd_matrix_multiply (light->calibration, light->matrix, light->matrix);
  return nd_sensor_set_xyz_matrix (&trial, light->matrix);
}

static void
keep_slot (const NdIfd *ifd, int from, int to, int illuminant, NdIfd *kept)
{
  double unused[9];

  for (int role = 0; role < ROLES; role++)
    {
      const NdTag *tag = nd_ifd_find (ifd, tags[from][role]);
      if (tag && (role == HUE_MAP || get_matrix (ifd, tag->id, unused)))
        {
          NdTag moved = *tag;
          moved.id = tags[to][role];
          nd_ifd_copy_tag (kept, &moved);
        }
    }
  nd_ifd_set_number (kept, tags[to][ILLUMINANT], ND_TYPE_SHORT, illuminant);
}

/* `lights` may be NULL. */
static void
read_balance (NdSensor *sensor, const NdIfd *ifd, const NdDngLight *lights)
{
  double neutral[3], xy[2];

  if (nd_ifd_get_numbers (ifd, ND_TAG_AS_SHOT_NEUTRAL, 3, neutral))
    nd_sensor_set_gains (sensor, 1 / neutral[0], 1 / neutral[1], 1 / neutral[2]);
  else if (lights && nd_ifd_get_numbers (ifd, ND_TAG_AS_SHOT_XY, 2, xy))
    nd_dng_balance_for_xy (sensor, lights, xy);
}

void
nd_dng_read_colour (NdSensor *sensor, const NdIfd *first, const NdIfd *raw, NdIfd *kept)
{
  /* These tags belong in the first directory, but some writers put them with the samples. */
  const NdIfd *ifd = nd_ifd_find (raw, ND_TAG_COLOUR_MATRIX_1) ? raw : first;
  double balance[3];
  NdDngLight lights[2];
  gboolean sound[2];
  int illuminants[2];

  const gboolean balanced = nd_ifd_get_numbers (ifd, ND_TAG_ANALOG_BALANCE, 3, balance)
                            && balance[0] > 0 && balance[1] > 0 && balance[2] > 0;
  for (int slot = 0; slot < 2; slot++)
    {
      sound[slot] =
          read_light (ifd, slot, balanced ? balance : (const double[]) { 1, 1, 1 }, &lights[slot]);
      illuminants[slot] = nd_ifd_get_int (ifd, tags[slot][ILLUMINANT], 0);
    }

  /* A lone matrix is for daylight; of two, by custom, the first is for tungsten. */
  for (int slot = 1; slot >= 0; slot--)
    {
      if (kelvin_of (illuminants[slot]) == 0)
        illuminants[slot] = sound[!slot] && kelvin_of (illuminants[!slot]) > ND_WARM_KELVIN
                                ? ND_ILLUMINANT_A
                                : ND_ILLUMINANT_D65;
      lights[slot].kelvin = kelvin_of (illuminants[slot]);
    }

  const int day =
      !sound[0] || (sound[1] && ABS (lights[1].kelvin - 6500) <= ABS (lights[0].kelvin - 6500));
  if (!sound[!day])
    lights[!day] = lights[day];
  read_balance (sensor, nd_ifd_find (raw, ND_TAG_AS_SHOT_NEUTRAL) ? raw : first,
                sound[day] ? lights : NULL);
  if (!sound[day])
    return;

  nd_sensor_set_xyz_matrix (sensor, lights[day].matrix);
  nd_dng_adapt_matrix (sensor, lights,
                       nd_ifd_find (ifd, tags[0][HUE_MAP]) || nd_ifd_find (ifd, TAG_LOOK_TABLE));
  for (int slot = 0, to = 0; slot < 2; slot++)
    if (sound[slot])
      keep_slot (ifd, slot, to++, illuminants[slot], kept);
  if (balanced)
    nd_ifd_copy_tag (kept, nd_ifd_find (ifd, ND_TAG_ANALOG_BALANCE));
  for (gsize i = 0; i < G_N_ELEMENTS (profile_tags); i++)
    nd_ifd_copy_tag (kept, nd_ifd_find (ifd, profile_tags[i]));
}
