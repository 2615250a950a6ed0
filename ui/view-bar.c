/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The buttons that change only how the preview is shown. */

#include "ui/panels.h"

#include "base/i18n.h"

static void
stretch_toggled (GtkToggleButton *button, NdSession *session)
{
  nd_session_set_stretch (session, gtk_toggle_button_get_active (button));
}

/* The canvas takes the focus, so that the arrow keys pan after a mnemonic too. */
static void
zoom_toggled (GtkToggleButton *button, NdPreview *preview)
{
  const NdZoom zoom = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (button), "nd-zoom"));

  if (gtk_toggle_button_get_active (button) && preview->zoom != zoom)
    g_object_set (preview, "zoom", zoom, NULL);
  gtk_widget_grab_focus (GTK_WIDGET (preview));
}

static void
follow_zoom (NdPreview *preview, GParamSpec *spec, GtkToggleButton *button)
{
  if ((int) preview->zoom == GPOINTER_TO_INT (g_object_get_data (G_OBJECT (button), "nd-zoom")))
    gtk_toggle_button_set_active (button, TRUE);
}

static GtkWidget *
zoom_buttons_new (NdPreview *preview)
{
  const char *const labels[] = { _ ("_Fit"), _ ("_100 %"), _ ("_200 %") };
  const char *const tooltips[] = {
    _ ("The whole picture, for judging colour and brightness"),
    _ ("The final pixels. Drag the picture or use the arrow keys to move it."),
    _ ("The final pixels at twice their size"),
  };
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *button = NULL;

  gtk_style_context_add_class (gtk_widget_get_style_context (box), GTK_STYLE_CLASS_LINKED);
  for (int zoom = ND_ZOOM_FIT; zoom <= ND_ZOOM_200; zoom++)
    {
      button =
          gtk_radio_button_new_with_mnemonic_from_widget ((GtkRadioButton *) button, labels[zoom]);
      g_object_set (button, "draw-indicator", FALSE, "tooltip-text", tooltips[zoom], "active",
                    zoom == (int) preview->zoom, NULL);
      g_object_set_data (G_OBJECT (button), "nd-zoom", GINT_TO_POINTER (zoom));
      g_signal_connect (button, "clicked", G_CALLBACK (zoom_toggled), preview);
      g_signal_connect_object (preview, "notify::zoom", G_CALLBACK (follow_zoom), button, 0);
      gtk_container_add (GTK_CONTAINER (box), button);
    }
  return box;
}

static GtkWidget *
add_check (GtkWidget *bar, const char *label, const char *tooltip)
{
  GtkWidget *check = gtk_check_button_new_with_mnemonic (label);

  gtk_widget_set_tooltip_text (check, tooltip);
  gtk_container_add (GTK_CONTAINER (bar), check);
  return check;
}

static void
follow_work (gpointer label, NdSession *session)
{
  const NdRendererState state = nd_renderer_get_state (session->renderer);
  g_autofree char *done
      /* Translators: a model's name, then a processor's or graphics card's. */
      = state.device ? g_strdup_printf (_ ("%s on %s"), state.model, state.device) : NULL;
  const char *text = !nd_session_is_busy (session) ? done
                     : session->stale              ? _ ("Analysing…")
                                                   : _ ("Rendering…");

  gtk_label_set_text (label, text ? text : "");
  gtk_widget_set_tooltip_text (label, state.fallback);
}

GtkWidget *
nd_view_bar_new (NdPreview *preview)
{
  GtkWidget *bar = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);

  gtk_container_add (GTK_CONTAINER (bar), zoom_buttons_new (preview));

  GtkWidget *split = add_check (
      bar, _ ("Split _view"), _ ("Shows plain demosaicing on the left. The line can be dragged."));
  g_object_bind_property (split, "active", preview, "split", G_BINDING_DEFAULT);

  GtkWidget *clipping = add_check (bar, _ ("Cli_pping"),
                                   _ ("Marks what is clipped: red for white, and blue for black"));
  g_object_bind_property (clipping, "active", preview, "clipping", G_BINDING_DEFAULT);

  GtkWidget *stretch = add_check (
      bar, _ ("_Auto stretch"),
      _ ("Brightens the display so that faint things show. The result is not affected."));
  gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (stretch), preview->session->stretch);
  g_signal_connect (stretch, "toggled", G_CALLBACK (stretch_toggled), preview->session);

  GtkWidget *work = g_object_new (GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", 1.0, "ellipsize",
                                  PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
  gtk_container_add (GTK_CONTAINER (bar), work);
  nd_session_watch (preview->session, follow_work, work);
  return bar;
}
