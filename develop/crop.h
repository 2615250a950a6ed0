/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The part of a picture that a user asks for, as WxH+X+Y. */

#pragma once

#include "develop/request.h"

/* Fails if the request's crop is misspelt. */
gboolean nd_crop_check (const NdRequest *request, GError **error);
/* Finds it in the source's picture. Without a crop, the part is empty. */
gboolean nd_crop_locate (const NdRequest *request, const NdSource *source, NdRect *part,
                         GError **error);
