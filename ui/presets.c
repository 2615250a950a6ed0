/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lists, loads and saves presets. */

#include "ui/presets.h"

#include "base/i18n.h"
#include "ui/panels.h"

#include <glib/gstdio.h>

/* The ending carries the format's version. */
#define ENDING ".preset1"

typedef struct
{
  GObject *config;
  GtkWidget *combo, *entry, *popover, *remove;
  gboolean loading;
} Panel;

static char *
get_folder (void)
{
  return g_build_filename (gimp_directory (), "neural-demosaic", "presets", NULL);
}

static GFile *
get_file (const char *name)
{
  g_autofree char *folder = get_folder ();
  g_autofree char *escaped = g_uri_escape_string (name, " ", TRUE);
  g_autofree char *base = g_strconcat (escaped, ENDING, NULL);

  return g_file_new_build_filename (folder, base, NULL);
}

guint
nd_presets_list (GtkComboBoxText *combo)
{
  g_autofree char *folder = get_folder ();
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_autoptr (GList) names = NULL;
  const char *base = NULL;

  while (dir && (base = g_dir_read_name (dir)))
    {
      /* Those of a later release are listed too, so that choosing one says why it is refused. */
      char *name = g_regex_match_simple ("\\.preset[0-9]+$", base, G_REGEX_RAW, 0)
                       ? g_uri_unescape_segment (base, strrchr (base, '.'), NULL)
                       : NULL;
      if (name && !g_list_find_custom (names, name, (GCompareFunc) strcmp))
        names = g_list_insert_sorted (names, name, (GCompareFunc) g_utf8_collate);
      else
        g_free (name);
    }

  for (GList *name = names; name; name = name->next)
    {
      gtk_combo_box_text_append (combo, name->data, name->data);
      g_free (name->data);
    }
  return g_list_length (names);
}

static void
list_presets (Panel *panel)
{
  gtk_combo_box_text_remove_all (GTK_COMBO_BOX_TEXT (panel->combo));
  gtk_widget_set_sensitive (panel->combo, nd_presets_list (GTK_COMBO_BOX_TEXT (panel->combo)) > 0);
}

gboolean
nd_preset_load (const char *name, GObject *config, GError **error)
{
  g_autoptr (GFile) file = get_file (name);
  g_autoptr (GObject) loaded = gimp_config_duplicate (GIMP_CONFIG (config));

  if (!g_file_query_exists (file, NULL))
    {
      g_set_error_literal (
          error, ND_ERROR, ND_ERROR_UNSUPPORTED,
          _ ("A newer release of Neural Demosaic saved this preset. Please update."));
      return FALSE;
    }
  gimp_config_reset (GIMP_CONFIG (loaded));
  if (!gimp_config_deserialize_file (GIMP_CONFIG (loaded), file, NULL, error))
    return FALSE;
  gimp_config_copy (GIMP_CONFIG (loaded), GIMP_CONFIG (config), 0);
  return TRUE;
}

static void
load (GtkComboBox *combo, Panel *panel)
{
  const char *name = gtk_combo_box_get_active_id (combo);
  g_autoptr (GError) error = NULL;

  gtk_widget_set_sensitive (panel->remove, name != NULL);
  panel->loading = TRUE;
  if (name && !nd_preset_load (name, panel->config, &error))
    gimp_message (error->message);
  panel->loading = FALSE;
}

static void
save (Panel *panel)
{
  g_autofree char *name = g_strstrip (g_strdup (gtk_entry_get_text (GTK_ENTRY (panel->entry))));
  if (!*name)
    return;

  g_autofree char *folder = get_folder ();
  g_autoptr (GFile) file = get_file (name);
  g_autoptr (GError) error = NULL;

  g_mkdir_with_parents (folder, 0755);
  if (!gimp_config_serialize_to_file (GIMP_CONFIG (panel->config), file, "Neural Demosaic preset",
                                      NULL, NULL, &error))
    gimp_message (error->message);
  gtk_popover_popdown (GTK_POPOVER (panel->popover));
  list_presets (panel);
  gtk_combo_box_set_active_id (GTK_COMBO_BOX (panel->combo), name);
}

static void
remove_preset (Panel *panel)
{
  g_autoptr (GFile) file = get_file (gtk_combo_box_get_active_id (GTK_COMBO_BOX (panel->combo)));
  g_autoptr (GError) error = NULL;

  if (!g_file_trash (file, NULL, NULL) && !g_file_delete (file, NULL, &error))
    gimp_message (error->message);
  list_presets (panel);
}

static void
deselect (GObject *box)
{
  Panel *panel = g_object_get_data (box, "nd-panel");

  if (!panel->loading)
    gtk_combo_box_set_active (GTK_COMBO_BOX (panel->combo), -1);
}

static GtkWidget *
add_button (GtkWidget *box, GType type, const char *icon, const char *tooltip)
{
  GtkWidget *button =
      g_object_new (type, "image", gtk_image_new_from_icon_name (icon, GTK_ICON_SIZE_MENU),
                    "relief", GTK_RELIEF_NONE, "tooltip-text", tooltip, NULL);

  gtk_container_add (GTK_CONTAINER (box), button);
  return button;
}

GtkWidget *
nd_presets_new (GObject *config)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 2);
  Panel *panel = g_new0 (Panel, 1);

  g_object_set_data_full (G_OBJECT (box), "nd-panel", panel, g_free);
  panel->config = config;
  panel->combo = nd_combo_new ();
  gtk_box_pack_start (GTK_BOX (box), panel->combo, TRUE, TRUE, 0);

  GtkWidget *add = add_button (box, GTK_TYPE_MENU_BUTTON, GIMP_ICON_LIST_ADD,
                               _ ("Saves the settings as a named preset"));
  panel->remove =
      add_button (box, GTK_TYPE_BUTTON, GIMP_ICON_LIST_REMOVE, _ ("Deletes this preset"));
  panel->entry = g_object_new (GTK_TYPE_ENTRY, "margin", 6, "visible", TRUE, "tooltip-text",
                               _ ("Type a name and press Enter"), NULL);
  panel->popover = gtk_popover_new (add);
  gtk_container_add (GTK_CONTAINER (panel->popover), panel->entry);
  gtk_menu_button_set_popover (GTK_MENU_BUTTON (add), panel->popover);
  gtk_widget_set_sensitive (panel->remove, FALSE);

  list_presets (panel);
  g_signal_connect (panel->combo, "changed", G_CALLBACK (load), panel);
  g_signal_connect_swapped (panel->entry, "activate", G_CALLBACK (save), panel);
  g_signal_connect_swapped (panel->remove, "clicked", G_CALLBACK (remove_preset), panel);
  g_signal_connect_object (config, "notify", G_CALLBACK (deselect), box, G_CONNECT_SWAPPED);
  return box;
}
