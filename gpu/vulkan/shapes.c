/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How a layer is cut up among threads, for each path and make of device. */

#include "gpu/vulkan/shapes.h"

#define VENDOR_AMD 0x1002
#define VENDOR_NVIDIA 0x10de
/* Without matrices, a team is this many threads, each with a column of pixels. */
#define TEAM 16

static const guint32 float_code[] = {
#include "gpu/vulkan/float.spv.h"
};
static const guint32 half_code[] = {
#include "gpu/vulkan/half.spv.h"
};
static const guint32 matrix_code[] = {
#include "gpu/vulkan/matrix.spv.h"
};

const char *const nd_vk_family_names[] = { "conv", "down", "up", "block", "wide" };

/* Each list is in the order of preference. `vulkan-tune` in bench/ times the candidates. */

/* clang-format off */
static const NdVkShape nvidia_matrices[] = {
  /* family, outputs, rows, outs, across, down, deep, depth, habits */
  { ND_VK_BLOCK, 32, 4, 32, 2, 4, 1, 1, 7 },
  { ND_VK_CONV, 0, 8, 32, 1, 2, 2, 1, 5 },
  { ND_VK_CONV, 0, 4, 32, 2, 2, 1, 1, 7 },
  { ND_VK_DOWN, 0, 4, 32, 1, 2, 2, 4, 3 },
  { ND_VK_UP, 0, 4, 32, 1, 2, 2, 4, 3 },
  { 0 },
};

static const NdVkShape amd_matrices[] = {
  { ND_VK_CONV, 0, 4, 32, 1, 4, 2, 1, 3 },
  { ND_VK_CONV, 0, 4, 32, 2, 2, 1, 1, 1 },
  { ND_VK_DOWN, 0, 4, 32, 1, 2, 2, 2, 3 },
  { ND_VK_UP, 0, 4, 32, 1, 2, 2, 2, 3 },
  { 0 },
};

static const NdVkShape amd_halves[] = {
  { ND_VK_CONV, 0, 4, 8, 2, 2, 4, 1, 5 },
  { ND_VK_CONV, 0, 4, 8, 2, 2, 2, 1, 5 },
  { ND_VK_DOWN, 0, 4, 8, 2, 1, 8, 2, 5 },
  { ND_VK_UP, 0, 4, 8, 2, 1, 8, 2, 5 },
  { 0 },
};

/* These need few registers, and the last of each family only what Vulkan promises. */
static const NdVkShape any_matrices[] = {
  { ND_VK_CONV, 0, 4, 16, 2, 2, 2, 1, 1 },
  { ND_VK_CONV, 0, 4, 16, 2, 2, 1, 1, 1 },
  { ND_VK_CONV, 0, 4, 16, 1, 2, 1, 1, 1 },
  { ND_VK_DOWN, 0, 4, 16, 1, 2, 4, 2, 1 },
  { ND_VK_DOWN, 0, 4, 16, 1, 2, 1, 2, 1 },
  { ND_VK_UP, 0, 4, 16, 1, 2, 4, 2, 1 },
  { ND_VK_UP, 0, 4, 16, 1, 2, 1, 1, 1 },
  { ND_VK_WIDE, 0, 2, 16, 1, 4, 2, 1, 0 },
  { ND_VK_WIDE, 0, 2, 16, 1, 2, 1, 1, 0 },
  { 0 },
};

static const NdVkShape nvidia_halves[] = {
  { ND_VK_CONV, 0, 8, 8, 2, 1, 4, 1, 1 },
  { ND_VK_CONV, 0, 8, 8, 2, 2, 2, 1, 1 },
  { ND_VK_DOWN, 0, 8, 8, 2, 1, 8, 2, 1 },
  { ND_VK_UP, 0, 8, 8, 2, 1, 8, 2, 1 },
  { 0 },
};

static const NdVkShape any_vectors[] = {
  { ND_VK_CONV, 0, 4, 8, 2, 2, 4, 1, 1 },
  { ND_VK_CONV, 0, 4, 8, 1, 2, 2, 1, 1 },
  { ND_VK_DOWN, 0, 4, 8, 2, 1, 8, 2, 1 },
  { ND_VK_DOWN, 0, 4, 8, 2, 1, 2, 2, 1 },
  { ND_VK_UP, 0, 4, 8, 2, 1, 8, 2, 1 },
  { ND_VK_UP, 0, 4, 8, 2, 1, 4, 1, 1 },
  { ND_VK_WIDE, 0, 2, 8, 1, 2, 2, 1, 0 },
  { 0 },
};
/* clang-format on */

static int
team_columns (const NdVkAdapter *adapter)
{
  return adapter->path == ND_VK_MATRIX ? adapter->m : TEAM;
}

static int
team_threads (const NdVkAdapter *adapter)
{
  return adapter->path == ND_VK_MATRIX ? adapter->subgroup : TEAM;
}

static int
group_threads (const NdVkAdapter *adapter, const NdVkShape *shape)
{
  return team_threads (adapter) * shape->across * shape->down * shape->deep;
}

static gsize
shared_bytes (const NdVkAdapter *adapter, const NdVkShape *shape, int kernel)
{
  const gsize pixels = (gsize) (shape->across * team_columns (adapter) + kernel - 1)
                       * (shape->down * shape->rows + kernel - 1);
  const int filters = shape->deep * shape->outs * (2 * shape->depth * kernel * kernel + 1);

  return 16
         * (pixels * (2 * shape->depth + 1) + (shape->habits & ND_VK_SHARES_WEIGHTS ? filters : 1));
}

gboolean
nd_vk_shape_fits (const NdVkAdapter *adapter, const NdVkShape *shape, const NdVkWork *work)
{
  const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
  const gboolean matrices = adapter->path == ND_VK_MATRIX;
  const int channels = shape->deep * shape->outs;

  if (shape->family != work->family || (shape->outputs && shape->outputs != work->outputs)
      || (matrices ? shape->outs % ND_VK_PLANE != 0 : shape->outs != 8))
    return FALSE;
  if (work->family == ND_VK_BLOCK
      && !(adapter->fuses && channels == work->outputs && shape->depth == 1 && shape->across > 1
           && (shape->down - 1) * shape->rows >= 2))
    return FALSE;
  return work->outputs % channels == 0 && work->planes % shape->depth == 0
         && shared_bytes (adapter, shape, work->kernel) <= limits->maxComputeSharedMemorySize
         && (guint32) group_threads (adapter, shape)
                <= MIN (limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]);
}

char *
nd_vk_format_shape (const NdVkShape *s)
{
  return g_strdup_printf ("%s,%d,%d,%d,%d,%d,%d,%d,%d", nd_vk_family_names[s->family], s->outputs,
                          s->rows, s->outs, s->across, s->down, s->deep, s->depth, s->habits);
}

static gboolean
parse_shape (const char *text, NdVkShape *s)
{
  int *const numbers[] = { &s->outputs, &s->rows, &s->outs,  &s->across,
                           &s->down,    &s->deep, &s->depth, &s->habits };
  g_auto (GStrv) words = g_strsplit (text, ",", -1);

  if (g_strv_length (words) != 1 + G_N_ELEMENTS (numbers))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      const gboolean may_be_zero = numbers[i] == &s->outputs || numbers[i] == &s->habits;
      guint64 number;

      if (!g_ascii_string_to_unsigned (words[i + 1], 10, !may_be_zero, may_be_zero ? 4096 : 64,
                                       &number, NULL))
        return FALSE;
      *numbers[i] = (int) number;
    }
  for (s->family = 0; s->family < ND_VK_N_FAMILIES; s->family++)
    if (g_str_equal (words[0], nd_vk_family_names[s->family]))
      return TRUE;
  return FALSE;
}

static const NdVkShape *
tuned_shapes (const NdVkAdapter *adapter)
{
  static const NdVkShape *const nvidia[] = { NULL, nvidia_halves, nvidia_matrices };
  static const NdVkShape *const amd[] = { NULL, amd_halves, amd_matrices };
  const guint32 vendor = adapter->properties.vendorID;

  return vendor == VENDOR_NVIDIA ? nvidia[adapter->path]
         : vendor == VENDOR_AMD  ? amd[adapter->path]
                                 : NULL;
}

gboolean
nd_vk_choose_shape (const NdVkAdapter *adapter, const NdVkWork *work, NdVkShape *shape)
{
  const NdVkShape *lists[] = { tuned_shapes (adapter),
                               adapter->path == ND_VK_MATRIX ? any_matrices : any_vectors };
  const char *wishes = g_getenv ("ND_VULKAN_SHAPES");
  g_auto (GStrv) wished = g_strsplit (wishes ? wishes : "", " ", -1);

  for (char **text = wished; *text; text++)
    if (parse_shape (*text, shape) && nd_vk_shape_fits (adapter, shape, work))
      return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const NdVkShape *listed = lists[i]; listed && listed->rows; listed++)
      if (nd_vk_shape_fits (adapter, listed, work))
        {
          *shape = *listed;
          return TRUE;
        }
  return FALSE;
}

NdVkRecipe
nd_vk_shape_recipe (const NdVkAdapter *adapter, const NdVkShape *s, int kernel)
{
  static const NdVkRecipe shaders[] = {
    [ND_VK_FLOAT] = { float_code, sizeof float_code },
    [ND_VK_HALF] = { half_code, sizeof half_code },
    [ND_VK_MATRIX] = { matrix_code, sizeof matrix_code },
  };

  return (NdVkRecipe) {
    shaders[adapter->path].code,
    shaders[adapter->path].size,
    adapter->path == ND_VK_MATRIX ? adapter->subgroup : 0,
    { group_threads (adapter, s), s->family == ND_VK_WIDE ? ND_VK_CONV : (int) s->family, kernel,
      s->rows, s->outs, s->across, s->down, s->deep, s->depth, s->habits, team_threads (adapter),
      team_columns (adapter), adapter->n, adapter->k },
  };
}

void
nd_vk_shape_extent (const NdVkAdapter *adapter, const NdVkShape *shape, int *width, int *height)
{
  const int lost = shape->family == ND_VK_BLOCK ? 2 : 0;

  *width = shape->across * team_columns (adapter) - lost;
  *height = shape->down * shape->rows - lost;
}
