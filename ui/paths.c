/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An entry for a path that can be typed or chosen. It may stand for several files. */

#include "ui/panels.h"

#include "base/i18n.h"

#define SEVERAL "nd-several"

static void
forget_several (GtkEntry *entry)
{
  g_object_set_data (G_OBJECT (entry), SEVERAL, NULL);
}

static void
browse (GtkButton *button, GtkEntry *entry)
{
  const GtkFileChooserAction action =
      GPOINTER_TO_INT (g_object_get_data (G_OBJECT (button), "nd-action"));
  g_autoptr (GtkFileChooserNative) dialog = gtk_file_chooser_native_new (
      NULL, GTK_WINDOW (gtk_widget_get_toplevel (GTK_WIDGET (button))), action, NULL, NULL);
  GtkFileChooser *chooser = GTK_FILE_CHOOSER (dialog);
  g_auto (GStrv) before = nd_paths_get (GTK_WIDGET (entry));

  gtk_file_chooser_set_select_multiple (chooser, action == GTK_FILE_CHOOSER_ACTION_OPEN);
  if (before[0] && g_file_test (before[0], G_FILE_TEST_IS_DIR))
    gtk_file_chooser_set_current_folder (chooser, before[0]);
  if (gtk_native_dialog_run (GTK_NATIVE_DIALOG (dialog)) != GTK_RESPONSE_ACCEPT)
    return;

  g_autoptr (GSList) chosen = gtk_file_chooser_get_filenames (chooser);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  const guint count = g_slist_length (chosen);
  g_autofree char *text = count == 1 ? g_filename_display_name (chosen->data)
                                     : g_strdup_printf (_ ("Chosen files: %u"), count);

  for (GSList *path = chosen; path; path = path->next)
    {
      g_strv_builder_add (paths, path->data);
      g_free (path->data);
    }
  gtk_entry_set_text (entry, text);
  g_object_set_data_full (G_OBJECT (entry), SEVERAL, g_strv_builder_end (paths),
                          (GDestroyNotify) g_strfreev);
}

static void
add_button (GtkWidget *row, GtkWidget *entry, const char *label, GtkFileChooserAction action)
{
  GtkWidget *button = gtk_button_new_with_label (label);

  g_object_set_data (G_OBJECT (button), "nd-action", GINT_TO_POINTER (action));
  g_signal_connect (button, "clicked", G_CALLBACK (browse), entry);
  gtk_container_add (GTK_CONTAINER (row), button);
}

GtkWidget *
nd_form_add_paths (GtkGrid *form, const char *label, const char *tooltip, const char *path,
                   gboolean files)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *entry =
      g_object_new (GTK_TYPE_ENTRY, "text", path, "hexpand", TRUE, "width-chars", 36, NULL);

  g_signal_connect (entry, "changed", G_CALLBACK (forget_several), NULL);
  gtk_container_add (GTK_CONTAINER (row), entry);
  if (files)
    add_button (row, entry, _ ("Files…"), GTK_FILE_CHOOSER_ACTION_OPEN);
  add_button (row, entry, _ ("Folder…"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER);
  nd_form_add (form, label, tooltip, row);
  return entry;
}

GStrv
nd_paths_get (GtkWidget *entry)
{
  GStrv several = g_object_get_data (G_OBJECT (entry), SEVERAL);
  if (several)
    return g_strdupv (several);

  const char *text = gtk_entry_get_text (GTK_ENTRY (entry));
  g_autoptr (GFile) file = g_file_parse_name (text);
  GStrv paths = g_new0 (char *, 2);
  paths[0] = *text ? g_file_get_path (file) : NULL;
  return paths;
}
