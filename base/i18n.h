/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Translation macros, bound to the project's own text domain. */

#pragma once

#include "config.h"

#include <glib/gi18n-lib.h>
