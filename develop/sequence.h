/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sorts a run's frames into sequences, and elects the values that each of those shares. */

#pragma once

#include "develop/prepare.h"

/* Fills the context's sequences. It may read ahead in a pipe. */
void nd_sequences_decide (NdContext *context, NdInputs *inputs);
/* NULL if the frame is in none. */
const NdShared *nd_sequence_find (const NdContext *context, const NdItem *item);
