/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Names each frame's result so that no file is lost, and finds the results that are up to date. */

#pragma once

#include "cli/engines.h"
#include "cli/prepare.h"

typedef struct NdOutputs NdOutputs;

/* Fails if several inputs are meant for one file. */
NdOutputs *nd_outputs_new (const NdContext *context, const NdInputs *inputs, NdEngines *engines,
                           GError **error);
void nd_outputs_free (NdOutputs *outputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdOutputs, nd_outputs_free)

/* Sets a pending frame's output, and may skip or fail it. Where a result is there already, it
 * waits for the engines, to learn the model. */
void nd_outputs_assign (NdOutputs *outputs, NdItem *item);
