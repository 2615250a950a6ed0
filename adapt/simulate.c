/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Light, colours and noise for one example. The ranges are those of train/conditions.py. */

#include "adapt/simulate.h"

#include "adapt/dice.h"
#include "adapt/fringes.h"
#include "io/raw/matrix.h"
#include "net/half.h"

/* The sensor's gain varies by this factor, for the ISOs between those of the profile. */
#define GAIN_SPREAD 1.4
#define MISJUDGED 1.12
#define HELD_OUT_DARKS 8 /* one crop in so many */

static const double typical_matrix[9] = {
  1.70, -0.58, -0.12, -0.18, 1.56, -0.38, 0.03, -0.52, 1.49
};

typedef struct
{
  const NdLevel *level;
  double gain;      /* of the noise, over the level's */
  double misjudged; /* the sigma that the network is told, over the true one */
  double read_seen; /* the share of the read noise's sigma that it is told */
  double wb[3];
  double to_camera[9];
  double to_display[9];
  float shifts[2][2];
} Conditions;

NdShot *
nd_shot_new (int side)
{
  NdShot *shot = g_new0 (NdShot, 1);

  shot->mosaic = g_new (float, side *side);
  shot->target = g_new (float, side *side * 3);
  return shot;
}

void
nd_shot_free (NdShot *shot)
{
  g_free (shot->mosaic);
  g_free (shot->target);
  g_free (shot);
}

static void
choose_noise (const NdSimulatedCamera *camera, gboolean exact, GRand *random, Conditions *c)
{
  c->level = &camera->levels[g_rand_int_range (random, 0, (int) camera->n_levels)];
  c->gain = c->misjudged = c->read_seen = 1;
  if (exact)
    return;
  c->gain = nd_log_uniform (random, 1 / GAIN_SPREAD, GAIN_SPREAD);
  c->misjudged = nd_log_uniform (random, 1 / MISJUDGED, MISJUDGED);
  /* Where noise is measured from the picture, the part that neighbours share is missed. */
  if (c->level->darks->len > 0 && nd_chance (random, 0.25))
    c->read_seen = pow (g_rand_double (random), 2);
}

static void
choose_colours (const NdSensor *known, GRand *random, Conditions *c)
{
  const double strength = nd_chance (random, 0.2) ? 0 : g_rand_double_range (random, 0.4, 1.3);
  const gboolean unbalanced = nd_chance (random, 0.1);

  for (int i = 0; i < 3; i++)
    if (known->known & ND_FIELD_WB)
      c->wb[i] = CLAMP (known->wb[i] / known->wb[1] * nd_log_uniform (random, 0.75, 1.33), 0.5, 5);
    else
      c->wb[i] = unbalanced ? 1 : g_rand_double_range (random, 1.2, 2.7);
  c->wb[1] = 1;

  for (int i = 0; i < 9; i++)
    {
      const double identity = i % 4 == 0;
      const double invented = identity + strength * (typical_matrix[i] - identity);
      c->to_display[i] =
          (known->known & ND_FIELD_MATRIX ? known->matrix[i] : invented) * c->wb[i % 3];
    }
}

static void
expose (GRand *random, Conditions *c)
{
  const NdSensor *noise = &c->level->sensor;
  const double wanted = nd_chance (random, 0.2) ? nd_log_uniform (random, 0.02, 0.25)
                                                : nd_log_uniform (random, 0.25, 1.5);
  /* Below this nothing of the picture is left to learn from. */
  const double exposure =
      MAX (wanted, MIN (MAX (noise->shot / 0.12, sqrt (noise->read) / 0.15), 1));

  for (int i = 0; i < 9; i++)
    c->to_display[i] /= exposure;
  nd_matrix_invert (c->to_display, c->to_camera);
}

/* From a random place of the crop, flipped and transposed. The light is not clipped yet. */
static void
project (const NdTruth *truth, const Conditions *c, int side, GRand *random, float *light)
{
  const int left = g_rand_int_range (random, 0, ND_CROP - side + 1);
  const int top = g_rand_int_range (random, 0, ND_CROP - side + 1);
  const guint32 turn = g_rand_int (random);

  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x++)
      {
        const int row = top + (turn & 1 ? side - 1 - y : y);
        const int column = left + (turn & 2 ? side - 1 - x : x);
        const guint16 *pixel = turn & 4 ? truth->pixels[column][row] : truth->pixels[row][column];
        const float rgb[3] = { nd_half_to_float (pixel[0]), nd_half_to_float (pixel[1]),
                               nd_half_to_float (pixel[2]) };

        for (const double *m = c->to_camera; m < c->to_camera + 9; m += 3)
          *light++ = nd_max ((float) (m[0] * rgb[0] + m[1] * rgb[1] + m[2] * rgb[2]), 0);
      }
}

static void
copy_dark (const GPtrArray *darks, NdUse use, int side, GRand *random, float *noise)
{
  /* The last are held out. A single crop must serve for both. */
  const int count = (int) darks->len;
  const int split = count - MAX (count / HELD_OUT_DARKS, 1);
  const NdDark *dark =
      darks->pdata[use == ND_USE_HELD_OUT ? g_rand_int_range (random, split, count)
                                          : g_rand_int_range (random, 0, MAX (split, 1))];
  const int left = g_rand_int_range (random, 0, ND_CROP - side + 1) & ~1;
  const int top = g_rand_int_range (random, 0, ND_CROP - side + 1) & ~1;

  for (int y = 0; y < side; y++)
    memcpy (noise + y * side, &dark->values[top + y][left], side * sizeof (float));
}

static void
invent_dark (const NdLevel *level, int side, GRand *random, float *noise)
{
  const float own = (float) sqrt (level->sensor.read);
  float columns[ND_CROP];

  for (int x = 0; x < side; x++)
    columns[x] = (float) sqrt (level->columns) * nd_normal (random);
  for (int y = 0; y < side; y++)
    {
      const float row = (float) sqrt (level->rows) * nd_normal (random);

      for (int x = 0; x < side; x++)
        *noise++ = own * nd_normal (random) + row + columns[x];
    }
}

/* The mosaic holds the dark noise, and the target the light with its colours aligned. */
static void
record (Conditions *c, int side, GRand *random, NdShot *shot)
{
  const float photon = (float) MAX (c->level->sensor.shot * c->gain, 1e-12);
  g_autofree float *light = nd_fringes_project (shot->target, side, c->shifts);

  for (int i = 0; i < side * side; i++)
    {
      const float counted = photon * nd_poisson (random, light[i] / photon);

      shot->mosaic[i] = MIN (counted + (float) c->gain * shot->mosaic[i], 1.0f);
    }
  for (int i = 0; i < 3 * side * side; i++)
    shot->target[i] = MIN (shot->target[i], 1.0f);
}

static NdExample
describe (const NdTransform *transform, const Conditions *c, NdUse use)
{
  const NdSensor *noise = &c->level->sensor;
  const double shot = noise->shot * c->gain * c->misjudged * c->misjudged;
  const double sigma = sqrt (noise->read) * c->gain * c->misjudged * c->read_seen;
  NdExample example = { .pack = {
                            .ceiling = 1, .shot = (float) shot, .read = (float) (sigma * sigma) } };
  NdPack *pack = &example.pack;

  for (int site = 0; site < 4; site++)
    {
      pack->scale[site] = 1;
      pack->gain[site] = (float) c->wb[(site + 1) / 2];
    }
  nd_transform_complete (transform, MAX (MAX (c->wb[0], c->wb[2]), 1), use != ND_USE_STRENGTH_0,
                         pack);
  for (int i = 0; i < 9; i++)
    example.to_display[i] = (float) c->to_display[i];
  memcpy (example.shifts, c->shifts, sizeof example.shifts);
  return example;
}

void
nd_simulate (const NdSimulator *simulator, NdUse use, guint32 number, NdShot *shot)
{
  g_autoptr (GRand) random = g_rand_new_with_seed_array ((guint32[]) { use, number }, 2);
  const NdSimulatedCamera *camera = simulator->camera;
  const GPtrArray *crops = use == ND_USE_HELD_OUT ? simulator->held_out : simulator->training;
  const NdTruth *truth = crops->pdata[g_rand_int_range (random, 0, (int) crops->len)];
  NdSensor colours = truth->colours;
  Conditions c = { 0 };

  /* A classic network is not told the noise, so it must learn exactly one. */
  choose_noise (camera, use == ND_USE_HELD_OUT || simulator->transform.kind == ND_TRANSFORM_CLASSIC,
                random, &c);
  nd_sensor_copy_fields (&colours, &camera->sensor, ND_FIELD_WB | ND_FIELD_MATRIX);
  choose_colours (&colours, random, &c);
  expose (random, &c);
  if (nd_transform_form (&simulator->transform)->shifts)
    nd_fringes_draw (random, c.shifts);
  project (truth, &c, simulator->side, random, shot->target);

  if (c.level->darks->len > 0)
    copy_dark (c.level->darks, use, simulator->side, random, shot->mosaic);
  else
    invent_dark (c.level, simulator->side, random, shot->mosaic);
  record (&c, simulator->side, random, shot);
  shot->example = describe (&simulator->transform, &c, use);
}
