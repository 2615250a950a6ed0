/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What is kept on disk about a device and its driver. Losing it costs only time. */

#pragma once

#include "gpu/vulkan/adapter.h"

/* NULL if the file is missing or damaged. */
GBytes *nd_vk_store_read (const NdVkAdapter *adapter, const char *name);
void nd_vk_store_write (const NdVkAdapter *adapter, const char *name, const void *data, gsize size);
