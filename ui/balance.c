/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The white balance controls. All of them show the present balance, and whichever is touched
 * rewrites the one argument "wb" in its own terms. */

#include "ui/panels.h"

#include "base/i18n.h"

#include <math.h>

typedef enum
{
  MODE_CAMERA,
  MODE_AUTO,
  MODE_TEMPERATURE,
  MODE_MULTIPLIERS,
} Mode;

typedef struct
{
  NdPreview *preview;
  GtkWidget *mode;
  GtkAdjustment *temperature, *tint;
  GtkWidget *multipliers;
  gboolean following; /* so that showing a value is not taken for choosing it */
} Panel;

static void
set_balance (Panel *panel, const char *text)
{
  if (!panel->following)
    g_object_set (panel->preview->session->config, "wb", text, NULL);
}

static void
set_gains (Panel *panel, const double gains[3])
{
  g_autofree char *text = nd_format_briefly (gains, 3);
  set_balance (panel, text);
}

static void
multipliers_typed (GtkEntry *entry, Panel *panel)
{
  set_balance (panel, gtk_entry_get_text_length (entry) ? gtk_entry_get_text (entry) : "camera");
}

static void
use_temperature (Panel *panel)
{
  g_autofree char *text =
      g_strdup_printf ("%ldK,%ld", lround (gtk_adjustment_get_value (panel->temperature)),
                       lround (gtk_adjustment_get_value (panel->tint)));
  set_balance (panel, text);
}

static void
mode_changed (GtkComboBox *combo, Panel *panel)
{
  const int mode = gtk_combo_box_get_active (combo);
  const NdRecipe *recipe = panel->preview->session->recipe;

  if (mode == MODE_TEMPERATURE)
    use_temperature (panel);
  else if (mode == MODE_MULTIPLIERS && recipe)
    set_gains (panel, nd_recipe_get_settings (recipe)->develop.wb);
  else
    set_balance (panel, mode == MODE_AUTO ? "auto" : "camera");
}

static void
picked (NdPreview *preview, const NdRect *spot, Panel *panel)
{
  g_autoptr (GError) error = NULL;
  double gains[3];

  if (!preview->session->recipe)
    return;
  if (nd_wb_from_area (preview->session->recipe, spot, gains, &error))
    {
      set_gains (panel, gains);
      g_object_set (preview, "picking", FALSE, NULL);
    }
  else
    nd_session_remark (preview->session, error->message);
}

static void
follow (gpointer combo, NdSession *session)
{
  Panel *panel = g_object_get_data (combo, "nd-panel");
  const NdRequest *request = &session->request;
  const NdWbMode asked = request->settings.develop.wb_mode;
  const Mode mode = asked == ND_WB_TEMPERATURE ? MODE_TEMPERATURE
                    : asked == ND_WB_CUSTOM    ? MODE_MULTIPLIERS
                    : asked == ND_WB_AUTO      ? MODE_AUTO
                                               : MODE_CAMERA;

  const guint known =
      nd_mosaic_get_sensor (session->subject.mosaic)->known | request->settings.sensor.known;

  g_autofree char *text = NULL;

  /* Text that is not valid yet is still being typed. */
  g_object_get (session->config, "wb", &text, NULL);
  if (session->invalid)
    return;

  panel->following = TRUE;
  gtk_entry_set_text (GTK_ENTRY (panel->multipliers), mode == MODE_MULTIPLIERS ? text : "");
  nd_combo_name_first (combo, known & ND_FIELD_WB ? _ ("As shot") : _ ("Estimated"));
  gtk_combo_box_set_active (combo, mode);
  if (session->recipe)
    {
      const NdSettings *resolved = nd_recipe_get_settings (session->recipe);
      g_autofree char *gains = nd_format_briefly (resolved->develop.wb, 3);
      double temperature = request->settings.develop.wb[0];
      double tint = request->settings.develop.wb[1];

      if (mode != MODE_TEMPERATURE)
        nd_wb_to_temperature (&resolved->sensor, resolved->develop.wb, &temperature, &tint);
      gtk_adjustment_set_value (panel->temperature, round (temperature));
      gtk_adjustment_set_value (panel->tint, round (tint) + 0.0); /* never "-0" */
      gtk_entry_set_placeholder_text (GTK_ENTRY (panel->multipliers), gains);
    }
  panel->following = FALSE;
}

static GtkAdjustment *
adjustment_new (Panel *panel, double value, double low, double high, double step)
{
  GtkAdjustment *adjustment = gtk_adjustment_new (value, low, high, step, 10 * step, 0);

  g_signal_connect_swapped (adjustment, "value-changed", G_CALLBACK (use_temperature), panel);
  return adjustment;
}

static GtkWidget *
mode_row_new (Panel *panel)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *picker = gtk_toggle_button_new_with_mnemonic (_ ("Gre_y"));
  const char *const modes[] = { "", _ ("Automatic"), _ ("Temperature"), _ ("Multipliers") };

  panel->mode = nd_combo_new ();
  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
    gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (panel->mode), modes[i]);
  g_signal_connect (panel->mode, "changed", G_CALLBACK (mode_changed), panel);

  g_object_set (picker, "image",
                gtk_image_new_from_icon_name (GIMP_ICON_COLOR_PICKER_GRAY, GTK_ICON_SIZE_MENU),
                "always-show-image", TRUE, "tooltip-text",
                _ ("Then click something grey or white in the preview"), NULL);
  g_object_bind_property (picker, "active", panel->preview, "picking", G_BINDING_BIDIRECTIONAL);
  g_signal_connect (panel->preview, "picked", G_CALLBACK (picked), panel);

  gtk_box_pack_start (GTK_BOX (row), panel->mode, TRUE, TRUE, 0);
  gtk_box_pack_start (GTK_BOX (row), picker, FALSE, FALSE, 0);
  return row;
}

void
nd_form_add_balance (GtkGrid *form, GtkGrid *folded, NdPreview *preview)
{
  Panel *panel = g_new0 (Panel, 1);

  panel->preview = preview;
  nd_form_add (form, _ ("_White balance"), _ ("Which light is to look white"),
               mode_row_new (panel));

  panel->temperature = adjustment_new (panel, 6500, ND_MIN_KELVIN, ND_MAX_KELVIN, 50);
  GtkWidget *temperature = gimp_spin_scale_new (panel->temperature, _ ("Te_mperature"), 0);
  gimp_spin_scale_set_gamma (GIMP_SPIN_SCALE (temperature), 1.7);
  nd_form_add (form, NULL, _ ("The light's colour in kelvin. Higher makes the picture warmer."),
               temperature);

  panel->tint = adjustment_new (panel, 0, -ND_MAX_TINT, ND_MAX_TINT, 1);
  nd_form_add (form, NULL, _ ("Lower makes the picture greener, higher more magenta"),
               gimp_spin_scale_new (panel->tint, _ ("T_int"), 0));

  panel->multipliers = g_object_new (GTK_TYPE_ENTRY, "width-chars", 8, NULL);
  g_signal_connect (panel->multipliers, "changed", G_CALLBACK (multipliers_typed), panel);
  nd_form_add (folded, _ ("Mult_ipliers"), _ ("The white balance as gains for red, green and blue"),
               panel->multipliers);

  g_object_set_data_full (G_OBJECT (panel->mode), "nd-panel", panel, g_free);
  nd_session_watch (preview->session, follow, panel->mode);
}
