/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lays the dialog out: the preview on the left, the controls on the right. */

#include "ui/dialog.h"

#include "base/i18n.h"
#include "ui/panels.h"
#include "ui/preferences.h"

#define CONTROLS_WIDTH 350

static GtkWidget *
content_new (NdSession *session)
{
  GtkWidget *canvas = nd_preview_new (session);
  NdPreview *preview = ND_PREVIEW (canvas);
  GtkWidget *left = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *right = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *overview = g_object_new (GTK_TYPE_BOX, "homogeneous", TRUE, "spacing", 6, NULL);
  GtkWidget *content = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);

  nd_preview_connect_input (preview);
  gtk_container_add (GTK_CONTAINER (left), canvas);
  gtk_container_add (GTK_CONTAINER (left), nd_view_bar_new (preview));
  gtk_container_add (GTK_CONTAINER (left), nd_status_new (session));
  gtk_container_add (GTK_CONTAINER (overview), nd_navigator_new (preview));
  gtk_container_add (GTK_CONTAINER (overview), nd_histogram_new (session));
  gtk_container_add (GTK_CONTAINER (right), overview);
  gtk_container_add (GTK_CONTAINER (right), nd_controls_new (preview));
  g_object_set (right, "width-request", CONTROLS_WIDTH, "hexpand", FALSE, NULL);
  gtk_container_add (GTK_CONTAINER (content), left);
  gtk_container_add (GTK_CONTAINER (content), right);
  gtk_widget_show_all (content);
  return content;
}

/* As large as suits the screen, with room for a title bar and a panel. */
static void
choose_size (GtkWindow *window)
{
  GdkRectangle screen;

  gdk_monitor_get_workarea (gimp_get_monitor_at_pointer (), &screen);
  gtk_window_set_default_size (window, MIN (screen.width - 200, 1400),
                               MIN (screen.height - 68, 900));
}

static void
skip_toggled (GtkToggleButton *check)
{
  nd_preference_set (ND_PREFERENCE_SKIP, gtk_toggle_button_get_active (check) ? "yes" : "");
}

static GtkWidget *
skip_check_new (void)
{
  g_autofree char *skip = nd_preference_get (ND_PREFERENCE_SKIP, "");
  GtkWidget *check = gtk_check_button_new_with_mnemonic (_ ("Open raws wit_hout asking"));

  g_object_set (check, "active", *skip != 0, "visible", TRUE, "tooltip-text",
                _ ("File > Open then develops with the saved settings. Filters > Enhance > Neural "
                   "Demosaic brings this dialog back."),
                NULL);
  g_signal_connect (check, "toggled", G_CALLBACK (skip_toggled), NULL);
  return check;
}

static void
add_at_left (GtkWidget *actions, GtkWidget *widget)
{
  gtk_container_add_with_properties (GTK_CONTAINER (actions), widget, "secondary", TRUE,
                                     "non-homogeneous", TRUE, NULL);
}

/* GIMP gives its two buttons for saved settings a row of their own. The preview needs the height.
 */
static void
join_button_rows (GtkDialog *dialog, gboolean opened)
{
  GtkWidget *actions =
      gtk_widget_get_parent (gtk_dialog_get_widget_for_response (dialog, GTK_RESPONSE_OK));
  g_autoptr (GList) rows =
      gtk_container_get_children (GTK_CONTAINER (gtk_dialog_get_content_area (dialog)));

  for (GList *row = rows; row && GTK_IS_BUTTON_BOX (actions); row = row->next)
    if (GTK_IS_BUTTON_BOX (row->data) && row->data != actions)
      {
        g_autoptr (GtkWidget) buttons = g_object_ref (row->data);

        gtk_container_remove (GTK_CONTAINER (gtk_widget_get_parent (buttons)), buttons);
        add_at_left (actions, buttons);
      }
  if (opened && GTK_IS_BUTTON_BOX (actions))
    add_at_left (actions, skip_check_new ());
}

static void
follow_problem (gpointer dialog, NdSession *session)
{
  gtk_widget_set_sensitive (gtk_dialog_get_widget_for_response (dialog, GTK_RESPONSE_OK),
                            !nd_session_get_problem (session));
}

gboolean
nd_dialog_run (GimpProcedure *procedure, GimpProcedureConfig *config, const NdSubject *subject,
               NdEngine **engine)
{
  gimp_ui_init ("neural-demosaic");

  g_autoptr (NdSession) session = nd_session_new (subject, G_OBJECT (config));
  GtkWidget *dialog = gimp_procedure_dialog_new (procedure, config, _ ("Neural Demosaic"));

  gtk_box_pack_start (GTK_BOX (gtk_dialog_get_content_area (GTK_DIALOG (dialog))),
                      content_new (session), TRUE, TRUE, 0);
  join_button_rows (GTK_DIALOG (dialog), subject->opened);
  choose_size (GTK_WINDOW (dialog));
  nd_session_watch (session, follow_problem, dialog);

  const gboolean accepted = gimp_procedure_dialog_run (GIMP_PROCEDURE_DIALOG (dialog));

  /* A number that is still being typed is taken as the window loses its focus. */
  gtk_window_set_focus (GTK_WINDOW (dialog), NULL);
  gtk_widget_destroy (dialog);
  gdk_display_flush (gdk_display_get_default ());
  *engine = nd_session_close (session);
  return accepted;
}
