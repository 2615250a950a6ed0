/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The choice of model and device. */

#include "ui/panels.h"

#include "base/i18n.h"

/* No path is called this. */
#define BROWSE_ID ""

static void
append_file (GtkComboBoxText *combo, const char *path)
{
  g_autofree char *label = g_filename_display_basename (path);

  gtk_combo_box_text_append (combo, path, label);
}

/* Selects the argument's value. One that is not listed, such as a file, gets a row. */
static void
follow_argument (GtkComboBox *combo)
{
  GObject *config = g_object_get_data (G_OBJECT (combo), "nd-config");
  g_autofree char *value = NULL;

  g_object_get (config, gtk_widget_get_name (GTK_WIDGET (combo)), &value, NULL);
  const char *id = value && *value ? value : "auto";
  if (gtk_combo_box_set_active_id (combo, id))
    return;

  append_file (GTK_COMBO_BOX_TEXT (combo), id);
  gtk_combo_box_set_active_id (combo, id);
}

static char *
browse (GtkWidget *combo)
{
  g_autoptr (GtkFileChooserNative) chooser = gtk_file_chooser_native_new (
      _ ("Choose a Model"), GTK_WINDOW (gtk_widget_get_toplevel (combo)),
      GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);

  return gtk_native_dialog_run (GTK_NATIVE_DIALOG (chooser)) == GTK_RESPONSE_ACCEPT
             ? gtk_file_chooser_get_filename (GTK_FILE_CHOOSER (chooser))
             : NULL;
}

static void
chosen (GtkComboBox *combo, GObject *config)
{
  const char *name = gtk_widget_get_name (GTK_WIDGET (combo));
  const char *id = gtk_combo_box_get_active_id (combo);
  if (!id)
    return;

  g_autofree char *value =
      g_str_equal (id, BROWSE_ID) ? browse (GTK_WIDGET (combo)) : g_strdup (id);
  if (value)
    g_object_set (config, name, value, NULL);
  else
    follow_argument (combo);
}

static GtkComboBoxText *
add_combo (GtkGrid *form, GObject *config, const char *name, const char *label, const char *tooltip)
{
  GtkWidget *combo = nd_combo_new ();
  g_autofree char *signal = g_strconcat ("notify::", name, NULL);

  gtk_widget_set_name (combo, name);
  g_object_set_data (G_OBJECT (combo), "nd-config", config);
  gtk_combo_box_text_append (GTK_COMBO_BOX_TEXT (combo), "auto", _ ("Automatic"));
  g_signal_connect (combo, "changed", G_CALLBACK (chosen), config);
  g_signal_connect_object (config, signal, G_CALLBACK (follow_argument), combo, G_CONNECT_SWAPPED);
  nd_form_add (form, label, tooltip, combo);
  return GTK_COMBO_BOX_TEXT (combo);
}

static void
list_devices (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  g_task_return_pointer (task, nd_list_devices (), (GDestroyNotify) g_ptr_array_unref);
}

/* What cannot be used is not offered; the hint says why. */
static void
show_devices (GObject *combo, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkLabel) hint = data;
  g_autoptr (GPtrArray) devices = g_task_propagate_pointer (G_TASK (result), NULL);
  g_autoptr (GString) problems = g_string_new (NULL);

  if (!gtk_widget_get_parent (GTK_WIDGET (combo)))
    return;

  for (guint i = 0; i < devices->len; i++)
    {
      const NdDeviceInfo *info = devices->pdata[i];
      g_autofree char *label =
          info->name ? g_strdup_printf ("%s (%s)", info->name, info->device) : NULL;

      if (label)
        gtk_combo_box_text_append (GTK_COMBO_BOX_TEXT (combo), info->device, label);
      else
        g_string_append_printf (problems, "%s%s: %s", problems->len ? "\n" : "", info->device,
                                info->problem);
    }
  gtk_label_set_text (hint, problems->str);
  gtk_widget_set_visible (GTK_WIDGET (hint), problems->len > 0);
  follow_argument (GTK_COMBO_BOX (combo));
}

/* Asking starts the GPU's driver, which takes a while, so it waits until the list is on show. */
static void
find_devices (GtkWidget *combo, GtkWidget *hint)
{
  g_autoptr (GTask) task = g_task_new (combo, NULL, show_devices, g_object_ref (hint));

  g_signal_handlers_disconnect_by_func (combo, find_devices, hint);
  g_task_run_in_thread (task, list_devices);
}

void
nd_form_add_engine (GtkGrid *form, NdSession *session)
{
  GtkComboBoxText *model =
      add_combo (form, session->config, "model", _ ("_Model"),
                 _ ("Automatic uses the best model on a graphics card, and the fast one without"));
  for (const char *const *name = nd_list_models (); *name; name++)
    gtk_combo_box_text_append (model, *name, *name);
  g_auto (GStrv) own = nd_list_user_models ();
  for (char **path = own; *path; path++)
    append_file (model, *path);
  gtk_combo_box_text_append (model, BROWSE_ID, _ ("From a file…"));
  follow_argument (GTK_COMBO_BOX (model));

  GtkComboBoxText *device = add_combo (form, session->config, "device", _ ("Dev_ice"),
                                       _ ("What runs the network. Automatic takes the fastest."));
  GtkWidget *hint = nd_hint_new ();
  nd_form_add (form, NULL, NULL, hint);
  g_signal_connect (device, "map", G_CALLBACK (find_devices), hint);
}
