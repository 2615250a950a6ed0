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
} NdAssessment;

/* Takes the proxies from `earlier`, which may be NULL. */
NdAssessment *nd_assessment_new (const NdRequest *request, const NdSubject *subject,
                                 const NdAssessment *earlier);
NdAssessment *nd_assessment_ref (NdAssessment *analysis);
void nd_assessment_unref (NdAssessment *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdAssessment, nd_assessment_unref)

/* Whether analysing for this request would find the same. */
gboolean nd_assessment_serves (const NdAssessment *analysis, const NdRequest *request,
                               const NdMosaic *mosaic);
