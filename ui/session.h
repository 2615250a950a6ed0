/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The state of an open dialog. Controls write to the config, the session catches up with it, and
 * widgets redraw when it emits "changed". */

#pragma once

#include "ui/assessment.h"
#include "ui/dialog.h"
#include "ui/renderer.h"

#include <libgimp/gimpui.h>

#define ND_TYPE_SESSION (nd_session_get_type ())
G_DECLARE_FINAL_TYPE (NdSession, nd_session, ND, SESSION, GObject)

struct _NdSession
{
  GObject parent;

  /* Widgets may read these. */
  NdSubject subject;
  GObject *config;
  NdRequest request;      /* the last that was valid; its depth is float */
  const Babl *format;     /* of its pixels */
  GError *invalid;        /* why the config is not valid now, or NULL */
  NdAssessment *analysis; /* the last that gave a recipe, or NULL */
  NdRecipe *recipe;       /* that recipe as requested, or NULL */
  gboolean stale;         /* the request needs a new analysis */
  NdRenderer *renderer;
  NdRect area; /* that the network is to render */
  gboolean stretch;
  char *remark; /* shown until the settings next change, or NULL */

  /* private */
  NdAssessment *latest;
  gboolean analysing;
  guint idle;
};

NdSession *nd_session_new (const NdSubject *subject, GObject *config);
/* Waits for the threads, and returns the engine if the request can use it. */
NdEngine *nd_session_close (NdSession *session);

void nd_session_set_area (NdSession *session, const NdRect *area);
void nd_session_set_stretch (NdSession *session, gboolean stretch);
void nd_session_remark (NdSession *session, const char *text);

/* Why OK would fail, or NULL. */
const GError *nd_session_get_problem (NdSession *session);
gboolean nd_session_is_busy (NdSession *session);

/* Calls `follow` now and after each change, for as long as the widget lives. */
typedef void (*NdFollow) (gpointer widget, NdSession *session);
void nd_session_watch (NdSession *session, NdFollow follow, gpointer widget);
/* Redraws a widget after each change. */
void nd_session_redraw (NdSession *session, GtkWidget *widget);
