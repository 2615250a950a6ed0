/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Gives a frame the values of --same-as, or of its sequence. */

#pragma once

#include "develop/prepare.h"

#define ND_ALL_FIELDS (2 * ND_FIELD_BASELINE - 1)

/* Shares those fields of an analysed frame. */
void nd_shared_init (NdShared *shared, const NdItem *item, guint fields);
void nd_shared_clear (NdShared *shared);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdShared, nd_shared_clear)

/* What a frame would share of its filter, levels and balance. Far quicker than the analysis. */
gboolean nd_glance (const NdSource *source, const NdSettings *settings, NdShared *own);
/* Whether no one would see which of two glances a frame was developed with. */
gboolean nd_glances_agree (const NdShared *a, const NdShared *b);
/* Whether they differ at most in red against blue. */
gboolean nd_cfas_share_greens (const NdCfa *a, const NdCfa *b);

/* Adds to `settings`, and to the frame's notes. Returns the fields that its sequence decided. */
guint nd_sharing_apply (const NdContext *context, const NdSource *source, NdItem *item,
                        NdSettings *settings);
/* Whether a result with those values, and that standing, fits into a sequence whose values are no
 * part of its digest. So a folder may grow without all being redone. */
gboolean nd_sharing_admits (const NdShared *sequence, const NdValues *values, NdStanding standing);
