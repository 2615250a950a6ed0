/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One engine for each device that the user names. They start while the first file is read. */

#pragma once

#include "cli/options.h"

typedef struct NdEngines NdEngines;

/* It refers to the options. Any thread may call the functions between these two. */
NdEngines *nd_engines_start (const NdOptions *options);

/* Fails, as often as it is called, if any engine could not start. */
gboolean nd_engines_wait (NdEngines *engines, GError **error);
/* The rest need a wait that has succeeded. */
int nd_engines_count (const NdEngines *engines);
NdEngine *nd_engines_get (const NdEngines *engines, int index);
gboolean nd_engine_is_cpu (NdEngine *engine);
/* The engine that the fewest pictures use. */
NdEngine *nd_engines_take (NdEngines *engines);
void nd_engines_give_back (NdEngines *engines, NdEngine *engine);

void nd_engines_free (NdEngines *engines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdEngines, nd_engines_free)
