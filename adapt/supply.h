/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Threads that keep simulated examples ready. */

#pragma once

#include "adapt/simulate.h"

typedef struct NdSupply NdSupply;

/* Makes the examples from number `first` on. The simulator outlives it. */
NdSupply *nd_supply_new (const NdSimulator *simulator, guint32 first, int threads);
void nd_supply_free (NdSupply *supply);

/* NULL if none is ready and `wait` is not set. */
NdShot *nd_supply_take (NdSupply *supply, gboolean wait);
/* Hands the shot's memory back, for the next example. */
void nd_supply_give (NdSupply *supply, NdShot *shot);
