/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs a program alone, without a tile: to check it, and to time it. */

#pragma once

#include "gpu/vulkan/tensors.h"
#include "net/backend.h"

typedef struct
{
  const NdVkProgram *program;
  NdVkStream stream;
  NdVkBuffer memory, staging;
  NdVkTensor tensors[ND_MAX_LAYERS + 1];
} NdVkProbe;

NdVkProbe *nd_vk_probe_new (const NdVkProgram *program, const NdRect *wanted, GError **error);
void nd_vk_probe_free (NdVkProbe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdVkProbe, nd_vk_probe_free)

/* As NdBackend.probe. The output's rect lies within the wanted one, and may be empty. */
gboolean nd_vk_probe_run (NdVkProbe *probe, const NdPlane *input, NdPlane *output, GError **error);
/* The seconds that a step takes, among `repeats` in one submission. */
gboolean nd_vk_probe_time (NdVkProbe *probe, const NdVkStep *step, int repeats, double *seconds,
                           GError **error);

/* Sets device->rate from a typical layer. It is measured once and then read from disk, so that the
 * model that "auto" means does not change from run to run. */
gboolean nd_vk_find_rate (NdVkDevice *device, GError **error);
