/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs the network for the preview, off the GTK thread, and drops work that has gone stale. */

#pragma once

#include "develop/request.h"

typedef struct NdRenderer NdRenderer;

/* `finished` is called on the GTK thread after each piece of work. It should lead to another
 * nd_renderer_follow (). */
NdRenderer *nd_renderer_new (void (*finished) (gpointer data), gpointer data);
/* Stops the work. Returns the engine if it is the one that `options` ask for, or else NULL. */
NdEngine *nd_renderer_close (NdRenderer *renderer, const NdEngineOptions *options);

/* Starts whatever the area still needs. `analysed` must be the same recipe for as long as the
 * analysis is the same; `recipe` is that one, adjusted. An empty area needs nothing. */
void nd_renderer_follow (NdRenderer *renderer, const NdEngineOptions *options, NdRecipe *analysed,
                         NdRecipe *recipe, const NdRect *area);

/* The latest result, developed as asked, or NULL. Until newer work is done it may be of another
 * area or an earlier analysis. */
float *nd_renderer_develop (NdRenderer *renderer, const NdRequest *request, NdRect *area);

typedef struct
{
  gboolean current;     /* no work is outstanding */
  const GError *error;  /* of the work that is wanted now, or NULL */
  const char *device;   /* NULL before the first result, as are the next two */
  const char *fallback; /* why no GPU is used, or NULL */
  const char *model;
} NdRendererState;

NdRendererState nd_renderer_get_state (const NdRenderer *renderer);
