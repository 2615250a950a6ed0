/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows that the dialog's parts are made of. */

#include "ui/panels.h"

#include "base/i18n.h"

GtkGrid *
nd_form_new (void)
{
  return g_object_new (GTK_TYPE_GRID, "row-spacing", 4, "column-spacing", 8, NULL);
}

void
nd_form_add (GtkGrid *form, const char *label, const char *tooltip, GtkWidget *control)
{
  if (tooltip)
    gtk_widget_set_tooltip_text (control, tooltip);
  gtk_widget_set_hexpand (control, TRUE);
  if (!label)
    {
      gtk_grid_attach_next_to (form, control, NULL, GTK_POS_BOTTOM, 2, 1);
      return;
    }

  g_autoptr (GList) parts =
      GTK_IS_BOX (control) ? gtk_container_get_children (GTK_CONTAINER (control)) : NULL;
  GtkWidget *text = g_object_new (GTK_TYPE_LABEL, "label", label, "use-underline", TRUE, "xalign",
                                  0.0, "mnemonic-widget", parts ? parts->data : control,
                                  "tooltip-text", tooltip, NULL);

  gtk_grid_attach_next_to (form, text, NULL, GTK_POS_BOTTOM, 1, 1);
  gtk_grid_attach_next_to (form, control, text, GTK_POS_RIGHT, 1, 1);
}

void
nd_form_add_argument (GtkGrid *form, GObject *config, const char *name, const char *label,
                      GtkWidget *control)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (config), name);

  nd_form_add (form, label, g_param_spec_get_blurb (spec), control);
}

GtkWidget *
nd_form_add_choice (GtkGrid *form, GObject *config, const char *name, const char *label)
{
  GimpChoice *choice = gimp_param_spec_choice_get_choice (
      g_object_class_find_property (G_OBJECT_GET_CLASS (config), name));
  GtkWidget *combo = nd_combo_new ();

  for (GList *nick = gimp_choice_list_nicks (choice); nick; nick = nick->next)
    gtk_combo_box_text_append (GTK_COMBO_BOX_TEXT (combo), nick->data,
                               gimp_choice_get_label (choice, nick->data));
  g_object_bind_property (config, name, combo, "active-id",
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  nd_form_add_argument (form, config, name, label, combo);
  return combo;
}

GtkWidget *
nd_combo_new (void)
{
  GtkWidget *combo = g_object_new (GTK_TYPE_COMBO_BOX_TEXT, "popup-fixed-width", FALSE, NULL);
  g_autoptr (GList) cells = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (combo));

  g_object_set (cells->data, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  return combo;
}

void
nd_combo_name_first (GtkWidget *combo, const char *label)
{
  GtkTreeModel *rows = gtk_combo_box_get_model (GTK_COMBO_BOX (combo));
  g_autofree char *old = NULL;
  GtkTreeIter first;

  gtk_tree_model_get_iter_first (rows, &first);
  gtk_tree_model_get (rows, &first, 0, &old, -1);
  if (g_strcmp0 (old, label) != 0)
    gtk_list_store_set (GTK_LIST_STORE (rows), &first, 0, label, -1);
}

GtkWidget *
nd_hint_new (void)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "yalign", 0.0, "wrap", TRUE,
                                   "wrap-mode", PANGO_WRAP_WORD_CHAR, "max-width-chars", 30, NULL);

  gimp_label_set_attributes (GTK_LABEL (label), PANGO_ATTR_SCALE, 0.9, -1);
  return label;
}

char *
nd_describe_field (NdSession *session, NdField field, const char *value)
{
  switch (nd_recipe_get_origin (session->recipe, field))
    {
    case ND_ORIGIN_READ:
      return g_strdup_printf (_ ("%s (from the file)"), value);
    case ND_ORIGIN_GUESSED:
      return g_strdup_printf (_ ("%s (detected)"), value);
    default:
      return g_strdup (value);
    }
}

char *
nd_format_briefly (const double *values, int count)
{
  GString *text = g_string_new (NULL);
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  for (int i = 0; i < count; i++)
    g_string_append_printf (text, "%s%s", i ? ", " : "",
                            g_ascii_formatd (digits, sizeof digits,
                                             ABS (values[i]) < 1000 ? "%.4g" : "%.0f", values[i]));
  return g_string_free (text, FALSE);
}
