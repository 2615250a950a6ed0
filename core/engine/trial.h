/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tries a device of unknown make against the CPU, before it is given a picture. */

#pragma once

#include "core/engine/device.h"

/* Fails if it computes a small tile wrongly, or if it `must_be_faster` than the CPU and is not.
 * Its backend has a `rate`. The device is left without a network. */
gboolean nd_device_try (NdDevice *device, const char *name, gboolean must_be_faster,
                        GError **error);
