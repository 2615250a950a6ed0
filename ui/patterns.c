/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The four Bayer patterns as thumbnails. A person sees at once what measuring often cannot. */

#include "ui/panels.h"

#include "base/i18n.h"
#include "ui/paint.h"

#define THUMBNAIL_HEIGHT 52

typedef struct
{
  NdSession *session;
  GtkWidget *automatic;
  GtkWidget *buttons[4];
  gboolean following; /* so that showing a value is not taken for choosing it */
} Panel;

static NdPattern
pattern_of (GtkWidget *widget)
{
  return GPOINTER_TO_INT (g_object_get_data (G_OBJECT (widget), "nd-pattern"));
}

static const char *
name_pattern (NdPattern pattern)
{
  return nd_setting_find ("pattern")->words[pattern];
}

static gboolean
draw (GtkWidget *area, cairo_t *cr, NdSession *session)
{
  const cairo_rectangle_t place = nd_paint_fit (session, area);

  nd_paint_into (cr, nd_paint_pattern (session, area, pattern_of (area)), &place, TRUE);
  return TRUE;
}

static void
choose (GtkWidget *button, Panel *panel)
{
  if (!panel->following)
    g_object_set (panel->session->config, "pattern", name_pattern (pattern_of (button)), NULL);
}

static void
automatic_toggled (GtkToggleButton *check, Panel *panel)
{
  const NdRecipe *recipe = panel->session->recipe;
  g_autofree char *shown = recipe ? nd_settings_format (nd_recipe_get_settings (recipe), "pattern")
                                  : g_strdup (name_pattern (ND_PATTERN_RGGB));

  if (!panel->following)
    g_object_set (panel->session->config, "pattern",
                  gtk_toggle_button_get_active (check) ? "auto" : shown, NULL);
}

static void
follow (gpointer box, NdSession *session)
{
  Panel *panel = g_object_get_data (box, "nd-panel");
  const NdSensor *asked = &session->request.settings.sensor;
  const gboolean given = (asked->known & ND_FIELD_PATTERN) != 0;
  const gboolean found =
      !given && session->recipe && !session->analysis->problem
      && nd_recipe_get_origin (session->recipe, ND_FIELD_PATTERN) != ND_ORIGIN_GIVEN;
  const NdSensor *sensor = found ? &nd_recipe_get_settings (session->recipe)->sensor : asked;
  const NdCfa cfa = nd_sensor_get_cfa (sensor);
  const NdCfaKind kind = nd_cfa_get_kind (&cfa);
  const int shown = (given || found) && kind == ND_CFA_BAYER ? (int) sensor->pattern : -1;
  g_autofree char *value =
      found ? nd_describe_field (session, ND_FIELD_PATTERN,
                                 shown >= 0 ? name_pattern (shown) : nd_cfa_kind_name (kind))
            : NULL;
  g_autofree char *label = found ? g_strdup_printf (_ ("Automatic patter_n: %s"), value)
                                 : g_strdup (_ ("Automatic patter_n"));

  panel->following = TRUE;
  g_object_set (panel->automatic, "label", label, "active", !given, NULL);
  gtk_label_set_ellipsize (GTK_LABEL (gtk_bin_get_child (GTK_BIN (panel->automatic))),
                           PANGO_ELLIPSIZE_END);
  for (int pattern = 0; pattern < 4; pattern++)
    g_object_set (panel->buttons[pattern], "active", pattern == shown, NULL);
  panel->following = FALSE;
}

static GtkWidget *
thumbnail_new (Panel *panel, NdPattern pattern)
{
  GtkWidget *button = gtk_toggle_button_new ();
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);
  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "height-request", THUMBNAIL_HEIGHT, NULL);
  GtkWidget *label = gtk_label_new (name_pattern (pattern));
  g_autoptr (GtkCssProvider) css = gtk_css_provider_new ();

  gtk_css_provider_load_from_data (css,
                                   "button { padding: 2px; border: 2px solid transparent; }"
                                   "button:checked { border-color: #3584e4; font-weight: bold; }",
                                   -1, NULL);
  gtk_style_context_add_provider (gtk_widget_get_style_context (button), GTK_STYLE_PROVIDER (css),
                                  GTK_STYLE_PROVIDER_PRIORITY_USER + 1);
  gtk_widget_set_tooltip_text (button, _ ("Click the picture whose colours look right"));
  gimp_label_set_attributes (GTK_LABEL (label), PANGO_ATTR_SCALE, 0.85, -1);

  g_object_set_data (G_OBJECT (area), "nd-pattern", GINT_TO_POINTER (pattern));
  g_object_set_data (G_OBJECT (button), "nd-pattern", GINT_TO_POINTER (pattern));
  g_signal_connect (area, "draw", G_CALLBACK (draw), panel->session);
  g_signal_connect (button, "clicked", G_CALLBACK (choose), panel);
  nd_session_redraw (panel->session, area);

  gtk_container_add (GTK_CONTAINER (box), area);
  gtk_container_add (GTK_CONTAINER (box), label);
  gtk_container_add (GTK_CONTAINER (button), box);
  return button;
}

GtkWidget *
nd_patterns_new (NdSession *session)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);
  GtkWidget *row = g_object_new (GTK_TYPE_BOX, "homogeneous", TRUE, "spacing", 2, NULL);
  Panel *panel = g_new0 (Panel, 1);

  panel->session = session;
  panel->automatic = g_object_new (
      GTK_TYPE_CHECK_BUTTON, "use-underline", TRUE, "tooltip-text",
      _ ("Takes the order of the sensor's colours from the file, or measures it"), NULL);
  g_signal_connect (panel->automatic, "toggled", G_CALLBACK (automatic_toggled), panel);
  for (int pattern = 0; pattern < 4; pattern++)
    {
      panel->buttons[pattern] = thumbnail_new (panel, pattern);
      gtk_container_add (GTK_CONTAINER (row), panel->buttons[pattern]);
    }

  gtk_container_add (GTK_CONTAINER (box), panel->automatic);
  gtk_container_add (GTK_CONTAINER (box), row);
  g_object_set_data_full (G_OBJECT (box), "nd-panel", panel, g_free);
  nd_session_watch (session, follow, box);
  return box;
}
