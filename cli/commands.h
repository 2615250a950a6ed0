/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The command's jobs. Each returns the exit status. */

#pragma once

#include "cli/options.h"

int nd_command_develop (const NdOptions *options);
int nd_command_info (const NdOptions *options);
int nd_command_devices (const NdOptions *options);
int nd_command_profile (const NdOptions *options);
int nd_command_adapt (const NdOptions *options);
