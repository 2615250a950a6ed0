/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The parts of nd_settings_check (). */

#pragma once

#include "neural-demosaic.h"

/* Checks the fields that are known. */
gboolean nd_sensor_check (const NdSensor *sensor, GError **error);
gboolean nd_develop_check (const NdDevelop *develop, GError **error);
