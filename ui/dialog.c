/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lays the dialog out: the preview on the left, the controls on the right. */

#include "ui/dialog.h"

#include "base/i18n.h"
#include "ui/panels.h"

#define CONTROLS_WIDTH 350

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

static GtkWidget *
add_slider (GtkGrid *form, NdSession *session, const char *name, const char *label, double step,
            int digits)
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

/* What has just been unfolded should be seen without scrolling. */
static void
reveal (GtkWidget *expander, GtkAllocation *place)
{
  GtkWidget *window = gtk_widget_get_ancestor (expander, GTK_TYPE_SCROLLED_WINDOW);

  g_signal_handlers_disconnect_by_func (expander, reveal, NULL);
  gtk_adjustment_clamp_page (gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (window)),
                             place->y, place->y + place->height);
}

static void
unfolded (GtkExpander *expander, GParamSpec *spec, GtkWidget *folded)
{
  gtk_widget_set_visible (folded, gtk_expander_get_expanded (expander));
  gtk_widget_grab_focus (GTK_WIDGET (expander));

  if (gtk_expander_get_expanded (expander))
    g_signal_connect_after (expander, "size-allocate", G_CALLBACK (reveal), NULL);
}

static GtkGrid *
add_fold (GtkGrid *form, const char *label, const char *tooltip, GtkGrid *folded)
{
  GtkWidget *expander = gtk_expander_new_with_mnemonic (label);

  /* Hidden as well, or its mnemonics would compete with those on show. */
  g_object_set (folded, "margin-top", 4, "margin-bottom", 4, NULL);
  g_signal_connect_swapped (expander, "realize", G_CALLBACK (gtk_widget_hide), folded);
  gtk_widget_set_tooltip_text (gtk_expander_get_label_widget (GTK_EXPANDER (expander)), tooltip);
  gtk_container_add (GTK_CONTAINER (expander), GTK_WIDGET (folded));
  g_signal_connect (expander, "notify::expanded", G_CALLBACK (unfolded), folded);
  nd_form_add (form, NULL, NULL, expander);
  return folded;
}

static void
follow_look (gpointer combo, NdSession *session)
{
  const gboolean given =
      gimp_procedure_config_get_choice_id (GIMP_PROCEDURE_CONFIG (session->config), "look") >= 0;
  const gboolean standard = session->request.settings.develop.look == ND_LOOK_STANDARD;

  nd_combo_name_first (combo, given      ? _ ("Automatic")
                              : standard ? _ ("Automatic (standard)")
                                         : _ ("Automatic (none)"));
}

static void
follow_hot_pixels (gpointer combo, NdSession *session)
{
  const gboolean given = gimp_procedure_config_get_choice_id (
                             GIMP_PROCEDURE_CONFIG (session->config), "repair-hot-pixels")
                         >= 0;
  const gboolean repair = session->request.settings.repair_hot_pixels;

  nd_combo_name_first (combo, given    ? _ ("Automatic")
                              : repair ? _ ("Automatic (repair)")
                                       : _ ("Automatic (keep)"));
}

/* So that the controls of all the folds start in one column. */
static void
align_label (GtkWidget *child, gpointer group)
{
  if (GTK_IS_LABEL (child) && gtk_label_get_mnemonic_widget (GTK_LABEL (child)))
    gtk_size_group_add_widget (group, child);
}

static GtkWidget *
controls_new (NdPreview *preview)
{
  NdSession *session = preview->session;
  GObject *config = session->config;
  GtkGrid *form = nd_form_new ();
  GtkGrid *colour = nd_form_new ();

  nd_form_add (form, _ ("Pr_esets"), _ ("Settings that you have saved under a name"),
               nd_presets_new (config));
  add_slider (form, session, "strength", _ ("S_trength"), 1, 0);
  add_slider (form, session, "grain", _ ("_Grain"), 1, 0);
  gimp_spin_scale_set_scale_limits (
      GIMP_SPIN_SCALE (add_slider (form, session, "exposure", _ ("E_xposure"), 0.1, 2)), -5, 5);
  nd_session_watch (session, follow_look, nd_form_add_choice (form, config, "look", _ ("Loo_k")));
  nd_form_add_balance (form, colour, preview);
  nd_form_add (form, NULL, NULL, nd_patterns_new (session));
  nd_form_add (form, NULL, NULL, gimp_prop_check_button_new (config, "editable", NULL));

  GtkGrid *sensor =
      add_fold (form, _ ("Sensor _data"), _ ("Levels, encoding and noise"), nd_form_new ());
  nd_form_add_sensor (sensor, session);

  add_fold (form, _ ("Colo_ur"), _ ("Multipliers, camera, matrix and the output's colours"),
            colour);
  nd_form_add_colour (colour, session);
  nd_form_add_choice (colour, config, "space", _ ("Colour sp_ace"));
  nd_form_add_choice (colour, config, "depth", _ ("Precisio_n"));

  GtkGrid *processing =
      add_fold (form, _ ("_Processing"), _ ("Repairs, model and device"), nd_form_new ());
  nd_combo_name_first (
      nd_form_add_choice (processing, config, "repair-highlights", _ ("_Highlights")),
      _ ("Automatic (repair)"));
  nd_session_watch (
      session, follow_hot_pixels,
      nd_form_add_choice (processing, config, "repair-hot-pixels", _ ("Ho_t pixels")));
  nd_form_add_engine (processing, session);

  g_autoptr (GtkSizeGroup) labels = gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL);
  gtk_container_foreach (GTK_CONTAINER (sensor), align_label, labels);
  gtk_container_foreach (GTK_CONTAINER (colour), align_label, labels);
  gtk_container_foreach (GTK_CONTAINER (processing), align_label, labels);

  GtkWidget *window = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                                    "overlay-scrolling", FALSE, "width-request", CONTROLS_WIDTH,
                                    "hexpand", FALSE, "vexpand", TRUE, NULL);
  gtk_container_add (GTK_CONTAINER (window), GTK_WIDGET (form));
  return window;
}

static GtkWidget *
content_new (NdSession *session)
{
  GtkWidget *canvas = nd_preview_new (session);
  NdPreview *preview = ND_PREVIEW (canvas);
  GtkWidget *left = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *right = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6);
  GtkWidget *content = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);

  nd_preview_connect_input (preview);
  gtk_container_add (GTK_CONTAINER (left), canvas);
  gtk_container_add (GTK_CONTAINER (left), nd_view_bar_new (preview));
  gtk_container_add (GTK_CONTAINER (left), nd_status_new (session));
  gtk_container_add (GTK_CONTAINER (right), nd_navigator_new (preview));
  gtk_container_add (GTK_CONTAINER (right), controls_new (preview));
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

/* GIMP gives its two buttons for saved settings a row of their own. The preview needs the height.
 */
static void
join_button_rows (GtkDialog *dialog)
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
        gtk_container_add_with_properties (GTK_CONTAINER (actions), buttons, "secondary", TRUE,
                                           "non-homogeneous", TRUE, NULL);
      }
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
  join_button_rows (GTK_DIALOG (dialog));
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
