/* SPDX-License-Identifier: GPL-3.0-or-later */
/* GEGL unloads idle modules, but our threads and error messages may outlive that. */

#include "neural-demosaic.h"

#include <gmodule.h>

ND_API const char *g_module_check_init (GModule *module);

const char *
g_module_check_init (GModule *module)
{
  g_module_make_resident (module);
  return NULL;
}
