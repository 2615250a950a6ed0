/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Removes the unfinished files that killed processes have left of a run's results. */

#pragma once

#include "develop/item.h"

typedef struct NdLeftovers NdLeftovers;

NdLeftovers *nd_leftovers_new (void);
/* Remembers a frame that has its output. */
void nd_leftovers_watch (NdLeftovers *leftovers, const NdItem *item);
/* Removes those of the remembered frames that nobody has leased, and frees `leftovers`. */
void nd_leftovers_remove (NdLeftovers *leftovers);
