/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Translation macros, bound to the project's own text domain. */

#pragma once

#include "config.h"

#include <glib.h>

G_BEGIN_DECLS

/* The domain's name. The first call tells gettext where the catalogues are, so a program need
 * only call setlocale (). */
const char *nd_text_domain (void);

G_END_DECLS

#undef GETTEXT_PACKAGE
#define GETTEXT_PACKAGE (nd_text_domain ())

#include <glib/gi18n-lib.h>
