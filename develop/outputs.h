/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Names each frame's result so that no file is lost, and finds the results that are up to date. */

#pragma once

#include "develop/prepare.h"

typedef struct NdOutputs NdOutputs;

/* Waits for the engine, and gives NULL if it cannot start. */
typedef NdEngine *(*NdEngineFunc) (gpointer data);

/* With `resume`, an input that is repeated or has an up-to-date result is skipped; the engine tells
 * the model. Fails if several inputs are meant for one file. */
NdOutputs *nd_outputs_new (const NdContext *context, const NdInputs *inputs, NdEngineFunc resume,
                           gpointer data, GError **error);
void nd_outputs_free (NdOutputs *outputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdOutputs, nd_outputs_free)

/* Sets a pending frame's output, and may skip or fail it. */
void nd_outputs_assign (NdOutputs *outputs, NdItem *item);
/* For a frame that has just been leased: skips it if another process has made its result. */
void nd_outputs_look_again (NdOutputs *outputs, NdItem *item);
/* For a finished frame whose name a file has, which another process may just have written. Moves
 * the frame to its next name and returns that, or NULL if the file may be replaced. Any thread. */
const char *nd_outputs_give_way (const NdOutputs *outputs, NdItem *item);
