/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A mosaic's analysis, with reduced copies that are quick enough to follow a slider. */

#pragma once

#include "ui/dialog.h"

#define ND_MOST_CANDIDATES 4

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
  GPtrArray *notes; /* of the lens and of the recipe */
  int period;       /* of the filter that the proxies keep */
  NdMosaic *proxies[ND_PROXY_COUNT];
  NdRecipe *overviews[ND_PROXY_COUNT];      /* of the proxies */
  NdRecipe *candidates[ND_MOST_CANDIDATES]; /* of the small proxy: the filters to choose from */
} NdAnalysis;

/* Takes the proxies from `earlier`, which may be NULL. */
NdAnalysis *nd_analysis_new (const NdRequest *request, const NdSubject *subject,
                             const NdAnalysis *earlier);
NdAnalysis *nd_analysis_ref (NdAnalysis *analysis);
void nd_analysis_unref (NdAnalysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdAnalysis, nd_analysis_unref)

/* Whether analysing for this request would find the same. */
gboolean nd_analysis_serves (const NdAnalysis *analysis, const NdRequest *request,
                             const NdMosaic *mosaic);
