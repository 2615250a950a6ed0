/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The lines under the preview: what stands in the way, or else the analysis's notes. */

#include "ui/panels.h"

/* A fixed height, since a preview that changed size would have to be rendered again. */
#define HEIGHT 48

/* The library's lines are written to follow a file's name. */
static void
add_line (GString *text, const char *line)
{
  if (!*line)
    return;
  if (text->len)
    g_string_append_c (text, '\n');
  g_string_append_unichar (text, g_unichar_totitle (g_utf8_get_char (line)));
  g_string_append (text, g_utf8_next_char (line));
}

static void
follow (gpointer box, NdSession *session)
{
  g_autoptr (GList) parts = gtk_container_get_children (box);
  const GError *error = nd_session_get_problem (session);
  const char *problem = error ? error->message : session->remark;
  g_autoptr (GString) text = g_string_new (NULL);

  if (problem)
    add_line (text, problem);
  else if (session->recipe)
    for (guint i = 0; i < session->analysis->notes->len; i++)
      add_line (text, session->analysis->notes->pdata[i]);

  g_autofree char *markup = g_markup_printf_escaped (problem ? "<b>%s</b>" : "%s", text->str);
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
