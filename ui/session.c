/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The state of an open dialog. */

#include "ui/session.h"

G_DEFINE_FINAL_TYPE (NdSession, nd_session, G_TYPE_OBJECT)

static guint changed_signal;

static void queue_update (gpointer session);

/* What the thread needs. The session's pointers in it stay valid until the analysis has ended. */
typedef struct
{
  NdRequest request;
  const NdSubject *subject;
  const NdAssessment *earlier;
} Order;

static void
run_analysis (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  const Order *order = data;

  g_task_return_pointer (task, nd_assessment_new (&order->request, order->subject, order->earlier),
                         (GDestroyNotify) nd_assessment_unref);
}

static void
end_analysis (GObject *object, GAsyncResult *result, gpointer data)
{
  NdSession *self = data;

  self->analysing = FALSE;
  g_clear_pointer (&self->latest, nd_assessment_unref);
  self->latest = g_task_propagate_pointer (G_TASK (result), NULL);
  queue_update (self);
}

static void
start_analysis (NdSession *self)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, end_analysis, self);
  Order *order = g_new (Order, 1);

  *order = (Order) { self->request, &self->subject, self->latest };
  self->analysing = TRUE;
  g_task_set_task_data (task, order, g_free);
  g_task_run_in_thread (task, run_analysis);
}

static gboolean
update (gpointer data)
{
  NdSession *self = data;
  NdRequest request;

  self->idle = 0;
  g_clear_error (&self->invalid);
  if (self->subject.read_request (&request, &self->format, self->subject.data, &self->invalid))
    {
      self->request = request;
      self->request.settings.develop.depth = ND_DEPTH_FLOAT;
    }

  /* An analysis cannot be interrupted, so a newer one waits for its turn. */
  self->stale =
      !self->latest || !nd_assessment_serves (self->latest, &self->request, self->subject.mosaic);
  if (self->stale && !self->analysing && !self->invalid)
    start_analysis (self);

  if (self->latest && self->latest->recipe)
    {
      g_clear_pointer (&self->analysis, nd_assessment_unref);
      self->analysis = nd_assessment_ref (self->latest);
    }
  g_clear_pointer (&self->recipe, nd_recipe_unref);
  if (self->analysis)
    self->recipe = nd_recipe_adjust (self->analysis->recipe, &self->request.settings.develop, NULL);
  if (self->recipe)
    nd_renderer_follow (self->renderer, &self->request.engine, self->analysis->recipe, self->recipe,
                        self->stale ? &(NdRect) { 0 } : &self->area);

  g_signal_emit (self, changed_signal, 0);
  return G_SOURCE_REMOVE;
}

/* After the pending input and before the next redraw, so that a burst of changes costs one. */
static void
queue_update (gpointer session)
{
  NdSession *self = session;

  if (!self->idle && self->renderer)
    self->idle = g_idle_add_full (G_PRIORITY_HIGH_IDLE, update, self, NULL);
}

void
nd_session_remark (NdSession *self, const char *text)
{
  g_free (self->remark);
  self->remark = g_strdup (text);
  queue_update (self);
}

static void
config_changed (NdSession *self)
{
  nd_session_remark (self, NULL);
}

NdSession *
nd_session_new (const NdSubject *subject, GObject *config)
{
  NdSession *self = g_object_new (ND_TYPE_SESSION, NULL);

  self->subject = *subject;
  self->config = config;
  self->stretch = subject->stretch;
  self->renderer = nd_renderer_new (queue_update, self);
  nd_settings_init (&self->request.settings);
  g_signal_connect_swapped (config, "notify", G_CALLBACK (config_changed), self);
  update (self);
  return self;
}

NdEngine *
nd_session_close (NdSession *self)
{
  NdRenderer *renderer = g_steal_pointer (&self->renderer);
  NdRequest request = { 0 };

  g_signal_handlers_disconnect_by_data (self->config, self);
  g_clear_handle_id (&self->idle, g_source_remove);
  self->subject.read_request (&request, &self->format, self->subject.data, NULL);

  NdEngine *engine = nd_renderer_close (renderer, &request.engine);
  while (self->analysing)
    g_main_context_iteration (NULL, TRUE);
  return engine;
}

void
nd_session_set_area (NdSession *self, const NdRect *area)
{
  self->area = *area;
  queue_update (self);
}

void
nd_session_set_stretch (NdSession *self, gboolean stretch)
{
  self->stretch = stretch;
  queue_update (self);
}

const GError *
nd_session_get_problem (NdSession *self)
{
  if (self->invalid || self->stale)
    return self->invalid;
  return self->latest->problem ? self->latest->problem
                               : nd_renderer_get_state (self->renderer).error;
}

gboolean
nd_session_is_busy (NdSession *self)
{
  return !nd_session_get_problem (self)
         && (self->stale || !nd_renderer_get_state (self->renderer).current);
}

void
nd_session_watch (NdSession *self, NdFollow follow, gpointer widget)
{
  g_signal_connect_object (self, "changed", G_CALLBACK (follow), widget, G_CONNECT_SWAPPED);
  follow (widget, self);
}

void
nd_session_redraw (NdSession *self, GtkWidget *widget)
{
  g_signal_connect_object (self, "changed", G_CALLBACK (gtk_widget_queue_draw), widget,
                           G_CONNECT_SWAPPED);
}

static void
finalize (GObject *object)
{
  NdSession *self = ND_SESSION (object);

  g_clear_pointer (&self->analysis, nd_assessment_unref);
  g_clear_pointer (&self->latest, nd_assessment_unref);
  g_clear_pointer (&self->recipe, nd_recipe_unref);
  g_clear_error (&self->invalid);
  g_free (self->remark);
  G_OBJECT_CLASS (nd_session_parent_class)->finalize (object);
}

static void
nd_session_class_init (NdSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  changed_signal = g_signal_new ("changed", ND_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
nd_session_init (NdSession *self)
{
}
