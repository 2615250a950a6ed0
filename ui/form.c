/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows that the dialog's parts are made of. */

#include "ui/panels.h"

#include "base/i18n.h"
#include "base/text.h"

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

static void
slider_moved (GtkAdjustment *adjustment, NdSession *session)
{
  g_object_set (session->config, g_object_get_data (G_OBJECT (adjustment), "nd-name"),
                gtk_adjustment_get_value (adjustment), NULL);
}

/* An argument below its setting's range leaves the value to the job, and the slider shows that. */
static void
follow_slider (gpointer slider, NdSession *session)
{
  GtkAdjustment *adjustment = gtk_spin_button_get_adjustment (slider);
  const char *name = g_object_get_data (G_OBJECT (adjustment), "nd-name");
  g_autofree char *settled = nd_settings_format (&session->request.settings, name);
  double value = 0;

  g_object_get (session->config, name, &value, NULL);
  if (value < gtk_adjustment_get_lower (adjustment))
    value = g_ascii_strtod (settled, NULL);
  g_signal_handlers_block_by_func (adjustment, slider_moved, session);
  gtk_adjustment_set_value (adjustment, value);
  g_signal_handlers_unblock_by_func (adjustment, slider_moved, session);
}

GtkWidget *
nd_form_add_slider (GtkGrid *form, NdSession *session, const char *name, const char *label,
                    double step, int digits)
{
  const NdSettingInfo *info = nd_setting_find (name);
  GtkAdjustment *adjustment = gtk_adjustment_new (0, info->low, info->high, step, 10 * step, 0);
  GtkWidget *slider = gimp_spin_scale_new (adjustment, label, digits);

  g_object_set_data (G_OBJECT (adjustment), "nd-name", (gpointer) info->name);
  g_signal_connect (adjustment, "value-changed", G_CALLBACK (slider_moved), session);
  nd_session_watch (session, follow_slider, slider);
  nd_form_add (form, NULL, _ (info->help), slider);
  return slider;
}

/* The automatic choice says what it comes to. */
static void
follow_choice (gpointer combo, NdSession *session)
{
  const NdSettingInfo *info = g_object_get_data (combo, "nd-setting");
  if (!session->recipe || gtk_combo_box_get_active (combo) > 0)
    {
      nd_combo_name_first (combo, _ ("Automatic"));
      return;
    }

  const NdSettings *settings = nd_recipe_get_settings (session->recipe);
  g_autofree char *word = nd_settings_format (settings, info->name);
  const char *label = _ (info->word_labels[nd_find_name (info->words, word)]);
  g_autofree char *text = info->field ? nd_describe_field (session, info->field, label)
                                      : g_strdup_printf (_ ("%s (automatic)"), label);
  nd_combo_name_first (combo, text);
}

GtkWidget *
nd_form_add_choice (GtkGrid *form, NdSession *session, const char *name, const char *label)
{
  GObject *config = session->config;
  GimpChoice *choice = gimp_param_spec_choice_get_choice (
      g_object_class_find_property (G_OBJECT_GET_CLASS (config), name));
  GtkWidget *combo = nd_combo_new ();

  for (GList *nick = gimp_choice_list_nicks (choice); nick; nick = nick->next)
    gtk_combo_box_text_append (GTK_COMBO_BOX_TEXT (combo), nick->data,
                               gimp_choice_get_label (choice, nick->data));
  g_object_bind_property (config, name, combo, "active-id",
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
  nd_form_add_argument (form, config, name, label, combo);

  /* A preview is made of floats, whatever the result is. */
  g_object_set_data (G_OBJECT (combo), "nd-setting", (gpointer) nd_setting_find (name));
  if (!g_str_equal (name, "depth"))
    nd_session_watch (session, follow_choice, combo);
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
