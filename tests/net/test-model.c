/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Model files: what a sound one gives, and how a damaged one is refused. */

#include "net/half.h"
#include "tests/support/support.h"

static NdModel *
from_bytes (GBytes *bytes, GError **error)
{
  return nd_model_from_bytes (bytes, "test", error);
}

/* The fixture with the first `before` in its header replaced. Quotes are written as '. */
static GBytes *
edited (const char *before, const char *after)
{
  g_autoptr (GBytes) bytes = fixture_bytes ("unet.safetensors");
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  guint64 length;

  memcpy (&length, data, sizeof length);
  g_autofree char *original = g_strndup (data + sizeof length, length);
  g_autoptr (GString) header = g_string_new (g_strdelimit (original, "\"", '\''));
  g_assert_cmpuint (g_string_replace (header, before, after, 1), ==, 1);

  const guint64 new_length = header->len;
  GString *file = g_string_new_len ((const char *) &new_length, sizeof new_length);
  g_string_append (file, g_strdelimit (header->str, "'", '"'));
  g_string_append_len (file, data + sizeof length + length,
                       (gssize) (size - sizeof length - length));
  return g_string_free_to_bytes (file);
}

static void
test_version_1 (void)
{
  g_autoptr (NdModel) model = nd_model_load (fixture_path ("unet.safetensors"), NULL);

  g_assert_cmpint (model->n_layers, ==, 12);
  g_assert_cmpint (model->layers[1].activation, ==, ND_ACTIVATION_RELU);
  g_assert_cmpint (model->layers[2].residual, ==, 1);
  g_assert_cmpint (model->layers[7].op, ==, ND_OP_DECONV);
  g_assert_cmpint (model->layers[7].residual, ==, 4);
  g_assert_cmpfloat (model->transform.sigma_scale, ==, 8);
  g_assert_cmpint (model->align, ==, 8);
  g_assert_cmpint (model->halo, ==, 40);
}

static void
test_classic (void)
{
  g_autoptr (NdModel) model = nd_model_load (fixture_path ("classic.cnn"), NULL);

  g_assert_cmpint (model->transform.kind, ==, ND_TRANSFORM_CLASSIC);
  g_assert_cmpint (model->layers[1].activation, ==, ND_ACTIVATION_PRELU);
  g_assert_cmpint (model->align, ==, 2);
  g_assert_cmpint (model->halo, ==, 12);
}

static void
test_refusals (void)
{
  static const struct
  {
    const char *before, *after;
    NdError code;
    const char *cause;
  } cases[] = {
    { "'neural-demosaic'", "'other'", ND_ERROR_MODEL, "not a Neural Demosaic model" },
    { "'version':'1'", "'version':'2'", ND_ERROR_UNSUPPORTED, "format version 2" },
    { "packed-sqrt", "packed-log", ND_ERROR_UNSUPPORTED, "packed-log" },
    { "packed-sqrt", "masked-sqrt", ND_ERROR_MODEL, "sensors" },
    { "sigma_scale", "sigma", ND_ERROR_MODEL, "sigma_scale" },
    { "\\'relu\\'", "\\'gelu\\'", ND_ERROR_UNSUPPORTED, "gelu" },
    { "[\\'input\\']", "[\\'tail\\']", ND_ERROR_MODEL, "no earlier layer" },
    { "'head.weight'", "'hat.weight'", ND_ERROR_MODEL, "head.weight" },
    { "[16,8,3,3]", "[8,16,3,3]", ND_ERROR_MODEL, "does not fit" },
    { "[16,8,3,3]", "[16000000,8000000,3,3]", ND_ERROR_MODEL, "does not match its shape" },
    { "[16,8,3,3]", "[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]", ND_ERROR_MODEL, "nested" },
    { "F16", "I16", ND_ERROR_MODEL, "neither F16 nor F32" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GBytes) bytes = edited (cases[i].before, cases[i].after);
      g_autoptr (GError) error = NULL;

      g_assert_null (from_bytes (bytes, &error));
      g_assert_error (error, ND_ERROR, (int) cases[i].code);
      g_assert_nonnull (strstr (error->message, cases[i].cause));
    }
}

static void
test_cut_off (void)
{
  static const char *const names[] = { "unet.safetensors", "classic.cnn" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (GBytes) whole = fixture_bytes (names[i]);
      for (gsize size = g_bytes_get_size (whole) - 1; size > 0; size = size * 2 / 3)
        {
          g_autoptr (GBytes) part = g_bytes_new (g_bytes_get_data (whole, NULL), size);
          g_autoptr (GError) error = NULL;
          g_assert_null (from_bytes (part, &error));
          g_assert_error (error, ND_ERROR, ND_ERROR_MODEL);
        }
    }
}

static void
test_not_a_number (void)
{
  gsize size;
  float *values = g_bytes_unref_to_data (fixture_bytes ("classic.cnn"), &size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (values, size);
  g_autoptr (GError) error = NULL;

  values[1000] = NAN;
  g_assert_null (from_bytes (bytes, &error));
  g_assert_error (error, ND_ERROR, ND_ERROR_MODEL);
}

/* Any damage gives a model or an error, and never a warning or a crash. */
static void
test_scrambled (void)
{
  static const char letters[] = "0123456789-.,:[]{}\"\\ae";
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autoptr (GBytes) whole = fixture_bytes ("unet.safetensors");
  const gsize size = g_bytes_get_size (whole);
  guint32 length;
  int refused = 0;

  memcpy (&length, g_bytes_get_data (whole, NULL), sizeof length);
  for (int round = 0; round < 1500; round++)
    {
      char *data = g_memdup2 (g_bytes_get_data (whole, NULL), size);
      g_autoptr (GBytes) bytes = g_bytes_new_take (data, size);
      g_autoptr (GError) error = NULL;

      data[g_rand_int_range (random, 0, (int) length + 8)] =
          letters[g_rand_int_range (random, 0, sizeof letters)];
      g_autoptr (NdModel) model = from_bytes (bytes, &error);
      g_assert_true ((model == NULL) == (error != NULL));
      refused += model == NULL;
    }
  g_assert_cmpint (refused, >, 1000);
}

static void
test_halves (void)
{
  for (guint half = 0; half <= G_MAXUINT16; half++)
    if ((half & 0x7c00) != 0x7c00)
      g_assert_cmpuint (nd_float_to_half (nd_half_to_float (half)), ==, half);
  g_assert_cmpfloat (nd_half_to_float (0xc100), ==, -2.5f);
  g_assert_cmpuint (nd_float_to_half (2049), ==, nd_float_to_half (2048));
  g_assert_cmpuint (nd_float_to_half (2051), ==, nd_float_to_half (2052));
  g_assert_cmpfloat (nd_half_to_float (nd_float_to_half (1e9f)), ==, ND_HALF_MAX);
}

static void
test_written_again (void)
{
  static const char *const names[] = { "unet.safetensors", "classic.cnn", "shifted.safetensors",
                                       "quad.safetensors" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (NdModel) model = nd_model_load (fixture_path (names[i]), NULL);
      g_autoptr (GBytes) bytes = nd_model_to_safetensors (model, "a \"name\"", "");
      g_autoptr (NdModel) again = from_bytes (bytes, NULL);
      g_autofree float *expected = nd_model_get_parameters (model);
      g_autofree float *actual = nd_model_get_parameters (again);
      const gsize count = nd_model_count_parameters (model);

      g_assert_cmpmem (&again->transform, sizeof (NdTransform), &model->transform,
                       sizeof (NdTransform));
      g_assert_cmpint (again->n_layers, ==, model->n_layers);
      g_assert_cmpint (again->halo, ==, model->halo);
      g_assert_cmpint (nd_model_fits_cnn (again), ==, g_str_has_suffix (names[i], ".cnn"));
      g_assert_cmpuint (nd_model_count_parameters (again), ==, count);
      for (gsize k = 0; k < count; k++)
        g_assert_cmpfloat (actual[k], ==, nd_half_to_float (nd_float_to_half (expected[k])));
    }
}

static void
test_cnn_written_again (void)
{
  g_autoptr (GBytes) original = fixture_bytes ("classic.cnn");
  g_autoptr (NdModel) model = from_bytes (original, NULL);
  g_autoptr (NdModel) fresh = nd_model_new_classic (1);
  g_autofree float *values = nd_model_get_parameters (model);

  nd_model_set_parameters (fresh, values);
  g_autoptr (GBytes) written = nd_model_to_cnn (fresh);
  g_assert_true (g_bytes_equal (written, original));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/model/version-1", test_version_1);
  g_test_add_func ("/model/classic", test_classic);
  g_test_add_func ("/model/refusals", test_refusals);
  g_test_add_func ("/model/cut-off", test_cut_off);
  g_test_add_func ("/model/not-a-number", test_not_a_number);
  g_test_add_func ("/model/scrambled", test_scrambled);
  g_test_add_func ("/model/written-again", test_written_again);
  g_test_add_func ("/model/cnn-written-again", test_cnn_written_again);
  g_test_add_func ("/model/halves", test_halves);
  return g_test_run ();
}
