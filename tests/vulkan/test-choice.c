/* SPDX-License-Identifier: GPL-3.0-or-later */
/* When "auto" takes a device of any make, and what it says when it does not. */

#include "tests/support/support.h"

typedef struct
{
  const char *fault;
  const char *device; /* that "auto" takes */
  const char *reason; /* a pattern, or NULL for none */
  gboolean by_name;   /* whether it can be had that way */
} Case;

static const Case cases[] = {
  { "none", "vulkan:0", NULL, TRUE },
  { "wrong", "cpu", "using the CPU: the * computes a test picture wrongly*", FALSE },
  { "slow", "cpu", "using the CPU: the * is slower than the CPU", TRUE },
  { "software", "cpu", "using the CPU: this build has no cuda engine*", TRUE },
};

static void
test_case (gconstpointer data)
{
  const Case *c = data;

  g_setenv ("ND_MODULE_PATH", g_test_get_filename (G_TEST_BUILT, "vulkan", NULL), TRUE);
  g_setenv ("FAULT", c->fault, TRUE);
  g_autoptr (NdEngine) automatic = nd_engine_new (&(NdEngineOptions) { .threads = 4 }, NULL);
  g_autoptr (NdEngine) named = nd_engine_new (&(NdEngineOptions) { .device = "vulkan" }, NULL);
  const char *reason = nd_engine_get_fallback_reason (automatic);

  g_assert_cmpstr (nd_engine_get_device (automatic), ==, c->device);
  g_assert_cmpstr (nd_engine_get_model (automatic, NULL), ==, "fast");
  g_assert_true (c->reason ? reason && g_pattern_match_simple (c->reason, reason) : !reason);
  g_assert_cmpint (named != NULL, ==, c->by_name);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/choice/", cases[i].fault, NULL);
      g_test_add_data_func (path, &cases[i], test_case);
    }
  return g_test_run ();
}
