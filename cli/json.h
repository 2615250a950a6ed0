/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The JSON lines of `info` and --json. They are UTF-8 and the same in every locale. */

#pragma once

#include "develop/item.h"

char *nd_json_describe_input (const NdItem *item, const NdSource *source);
char *nd_json_describe_result (const NdItem *item);
