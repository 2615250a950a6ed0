/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Compiles the built-in models' shaders and runs none, for a driver that has no card behind it. */

#include "core/engine/models.h"
#include "gpu/vulkan/stages.h"

int
main (void)
{
  g_autoptr (GError) error = NULL;
  NdVkAdapter adapter;
  g_autoptr (NdVkDevice) device =
      nd_vk_get_adapter (0, &adapter, &error) ? nd_vk_device_open (&adapter, &error) : NULL;

  g_assert_no_error (error);
  for (const char *const *name = nd_list_models (); *name; name++)
    {
      g_autoptr (NdModels) models = nd_models_load (*name, NULL);
      const NdModel *model = nd_models_pick (models, NULL, NULL);
      g_autoptr (NdVkProgram) program =
          nd_vk_program_compile (device, model, model->n_layers, &error);

      g_assert_no_error (error);
    }
  for (NdTransformKind kind = 0; kind < ND_N_TRANSFORMS; kind++)
    {
      NdVkEnds ends;

      nd_vk_ends_init (&ends, device, &(NdModel) { .transform.kind = kind }, &error);
      g_assert_no_error (error);
    }
  nd_vk_stages_init (&(NdVkStages) { 0 }, device, &error);
  g_assert_no_error (error);
  g_print ("%s\n", adapter.path == ND_VK_MATRIX ? "matrices"
                   : adapter.path == ND_VK_HALF ? "halves"
                                                : "floats");
  return 0;
}
