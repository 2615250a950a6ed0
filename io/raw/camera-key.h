/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A camera's name, in a form that ignores how it is spelled. */

#pragma once

#include <glib.h>

/* A name without case, blanks and signs, so that two spellings compare equal. `make` may be NULL.
 */
char *nd_camera_key (const char *make, const char *model);
