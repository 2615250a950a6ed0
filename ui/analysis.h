/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A mosaic's analysis, with reduced copies that are quick enough to follow a slider. */

#pragma once

#include "develop/request.h"

typedef enum
{
  ND_PROXY_LARGE, /* fills the preview */
  ND_PROXY_SMALL, /* fills the navigator */
  ND_PROXY_COUNT,
} NdProxySize;

/* It never changes, and any thread may hold it. */
typedef struct
{
  NdRequest request;
  GError *problem;  /* why the request cannot be met, or NULL */
  NdRecipe *recipe; /* despite a problem, one with an assumed pattern if that helps; or NULL */
  int period;       /* of the filter that the proxies keep */
  NdMosaic *proxies[ND_PROXY_COUNT];
  NdRecipe *overviews[ND_PROXY_COUNT]; /* of the proxies */
  NdRecipe *patterns[4];               /* of the small proxy, by NdPattern */
} NdAnalysis;

/* Takes the proxies from `earlier`, which may be NULL. */
NdAnalysis *nd_analysis_new (const NdRequest *request, NdMosaic *mosaic, const NdRect *crop,
                             const NdAnalysis *earlier);
NdAnalysis *nd_analysis_ref (NdAnalysis *analysis);
void nd_analysis_unref (NdAnalysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdAnalysis, nd_analysis_unref)

/* Whether analysing for this request would find the same. */
gboolean nd_analysis_serves (const NdAnalysis *analysis, const NdRequest *request,
                             const NdMosaic *mosaic);
