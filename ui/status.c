/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The lines under the preview: what stands in the way, or else the analysis's notes. */

#include "ui/panels.h"

/* A fixed height, since a preview that changed size would have to be rendered again. */
#define HEIGHT 48

static void
follow (gpointer box, NdSession *session)
{
  g_autoptr (GList) parts = gtk_container_get_children (box);
  const GError *error = nd_session_get_problem (session);
  const char *problem = error ? error->message : session->remark;
  g_autofree char *notes = session->recipe
                               ? g_strjoinv ("\n", (char **)nd_recipe_get_notes (session->recipe))
                               : g_strdup ("");
  g_autofree char *markup =
      problem ? g_markup_printf_escaped ("<b>%s</b>", problem) : g_markup_escape_text (notes, -1);

  gtk_image_set_from_icon_name (parts->data,
                                problem ? GIMP_ICON_DIALOG_WARNING : GIMP_ICON_DIALOG_INFORMATION,
                                GTK_ICON_SIZE_MENU);
  gtk_widget_set_opacity (parts->data, *markup ? 1 : 0);
  gtk_label_set_markup (parts->next->data, markup);
}

GtkWidget *
nd_status_new (NdSession *session)
{
  GtkWidget *window = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                                    "min-content-height", HEIGHT, NULL);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);

  gtk_container_add (GTK_CONTAINER (box),
                     g_object_new (GTK_TYPE_IMAGE, "valign", GTK_ALIGN_START, NULL));
  gtk_box_pack_start (GTK_BOX (box), nd_hint_new (), TRUE, TRUE, 0);
  gtk_container_add (GTK_CONTAINER (window), box);
  nd_session_watch (session, follow, box);
  return window;
}
