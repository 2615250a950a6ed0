/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The white balance controls. All of them show the present balance, and whichever is touched
 * rewrites the one argument "wb" in its own terms. */

#include "ui/panels.h"

#include "base/i18n.h"

#include <math.h>

/* The ids of the list's rows are texts of the argument, but for these. */
#define TEMPERATURE "temperature"
#define MULTIPLIERS "multipliers"

static const struct
{
  const char *text, *label;
} lights[] = {
  { "5500K,10", N_ ("Daylight") }, { "6500K,10", N_ ("Cloudy") },      { "7500K,10", N_ ("Shade") },
  { "2850K,0", N_ ("Tungsten") },  { "3800K,21", N_ ("Fluorescent") }, { "5500K,0", N_ ("Flash") },
};

/* What the list offers. */
enum
{
  OFFERS_AS_SHOT = 1,
  OFFERS_LIGHTS = 2, /* without a camera's daylight gains, temperatures are only relative */
};

typedef struct
{
  NdPreview *preview;
  GtkWidget *mode;
  int offers;         /* -1 until the list is filled */
  GtkWidget *rows[4]; /* none of them serves a monochrome sensor */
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
  const char *id = gtk_combo_box_get_active_id (combo);
  const NdRecipe *recipe = panel->preview->session->recipe;

  if (!id)
    return;
  if (g_str_equal (id, TEMPERATURE))
    use_temperature (panel);
  else if (!g_str_equal (id, MULTIPLIERS))
    set_balance (panel, id);
  else if (recipe)
    set_gains (panel, nd_recipe_get_settings (recipe)->develop.wb);
}

/* Where the file records no balance, "camera" is the estimate. */
static void
fill_modes (Panel *panel, int offers)
{
  GtkComboBoxText *combo = GTK_COMBO_BOX_TEXT (panel->mode);

  panel->offers = offers;
  gtk_combo_box_text_remove_all (combo);
  if (offers & OFFERS_AS_SHOT)
    gtk_combo_box_text_append (combo, "camera", _ ("As shot"));
  gtk_combo_box_text_append (combo, offers & OFFERS_AS_SHOT ? "auto" : "camera", _ ("Automatic"));
  for (gsize i = 0; offers & OFFERS_LIGHTS && i < G_N_ELEMENTS (lights); i++)
    gtk_combo_box_text_append (combo, lights[i].text, _ (lights[i].label));
  gtk_combo_box_text_append (combo, TEMPERATURE, _ ("Temperature"));
  gtk_combo_box_text_append (combo, MULTIPLIERS, _ ("Multipliers"));
}

static void
show_mode (Panel *panel, NdSession *session)
{
  const NdSettings *asked = &session->request.settings;
  const NdWbMode mode = asked->develop.wb_mode;
  const guint known = nd_mosaic_get_sensor (session->subject.mosaic)->known | asked->sensor.known;
  const gboolean calibrated =
      session->recipe && nd_recipe_get_settings (session->recipe)->sensor.daylight[1] > 0;
  const int offers = (known & ND_FIELD_WB ? OFFERS_AS_SHOT : 0) | (calibrated ? OFFERS_LIGHTS : 0);
  g_autofree char *text = nd_settings_format (asked, "wb");

  if (offers != panel->offers)
    fill_modes (panel, offers);
  if (!gtk_combo_box_set_active_id (GTK_COMBO_BOX (panel->mode), text))
    gtk_combo_box_set_active_id (GTK_COMBO_BOX (panel->mode), mode == ND_WB_TEMPERATURE
                                                                  ? TEMPERATURE
                                                              : mode == ND_WB_CUSTOM ? MULTIPLIERS
                                                                                     : "camera");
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
  const NdWbMode mode = request->settings.develop.wb_mode;
  g_autofree char *text = NULL;

  /* Text that is not valid yet is still being typed. */
  g_object_get (session->config, "wb", &text, NULL);
  if (session->invalid)
    return;

  panel->following = TRUE;
  gtk_entry_set_text (GTK_ENTRY (panel->multipliers), mode == ND_WB_CUSTOM ? text : "");
  show_mode (panel, session);
  if (session->recipe)
    {
      const NdSettings *resolved = nd_recipe_get_settings (session->recipe);
      g_autofree char *gains = nd_format_briefly (resolved->develop.wb, 3);
      double temperature = request->settings.develop.wb[0];
      double tint = request->settings.develop.wb[1];
      const NdCfa cfa = nd_sensor_get_cfa (&resolved->sensor);

      for (gsize i = 0; i < G_N_ELEMENTS (panel->rows); i++)
        gtk_widget_set_sensitive (panel->rows[i], nd_cfa_get_kind (&cfa) != ND_CFA_MONO);
      if (mode != ND_WB_TEMPERATURE)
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

  panel->mode = nd_combo_new ();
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
nd_form_add_balance (GtkGrid *form, GtkGrid *sensor, NdPreview *preview)
{
  Panel *panel = g_new0 (Panel, 1);
  GtkWidget **row = panel->rows;

  panel->preview = preview;
  panel->offers = -1;
  *row = mode_row_new (panel);
  nd_form_add (form, _ ("_White balance"), _ ("Which light is to look white"), *row++);

  panel->temperature = adjustment_new (panel, 6500, ND_MIN_KELVIN, ND_MAX_KELVIN, 50);
  *row = gimp_spin_scale_new (panel->temperature, _ ("Te_mperature"), 0);
  gimp_spin_scale_set_gamma (GIMP_SPIN_SCALE (*row), 1.7);
  nd_form_add (form, NULL, _ ("The light's colour in kelvin. Higher makes the picture warmer."),
               *row++);

  panel->tint = adjustment_new (panel, 0, -ND_MAX_TINT, ND_MAX_TINT, 1);
  *row = gimp_spin_scale_new (panel->tint, _ ("T_int"), 0);
  nd_form_add (form, NULL, _ ("Lower makes the picture greener, higher more magenta"), *row++);

  *row = panel->multipliers = g_object_new (GTK_TYPE_ENTRY, "width-chars", 8, NULL);
  g_signal_connect (*row, "changed", G_CALLBACK (multipliers_typed), panel);
  nd_form_add (sensor, _ ("Mult_ipliers"), _ ("The white balance as gains for red, green and blue"),
               *row);

  g_object_set_data_full (G_OBJECT (panel->mode), "nd-panel", panel, g_free);
  nd_session_watch (preview->session, follow, panel->mode);
}
