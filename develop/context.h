/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Works out what all frames of a run share: calibration, --same-as, and a sequence's values. */

#pragma once

#include "develop/prepare.h"

/* The context refers to the request. It may read ahead in a pipe. `inputs` is NULL
 * for a single frame. */
NdContext *nd_context_new (const NdRequest *request, NdInputs *inputs, GError **error);
void nd_context_free (NdContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdContext, nd_context_free)
