/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kind of colour filter, and its likely patterns as thumbnails. A person sees at once what
 * measuring often cannot. */

#include "ui/panels.h"

#include "base/i18n.h"
#include "ui/paint.h"

#define THUMBNAIL_HEIGHT 44

typedef struct
{
  NdSession *session;
  GtkWidget *kinds; /* automatic, and then each NdCfaKind */
  GtkWidget *buttons[ND_MOST_CANDIDATES], *labels[ND_MOST_CANDIDATES];
  gboolean following; /* so that showing a value is not taken for choosing it */
} Panel;

static int
index_of (GtkWidget *widget)
{
  return GPOINTER_TO_INT (g_object_get_data (G_OBJECT (widget), "nd-index"));
}

static NdCfa
cfa_of (const NdRecipe *recipe)
{
  return nd_sensor_get_cfa (&nd_recipe_get_settings (recipe)->sensor);
}

static gboolean
draw (GtkWidget *area, cairo_t *cr, NdSession *session)
{
  const cairo_rectangle_t place = nd_paint_fit (session, area);

  nd_paint_into (cr, nd_paint_candidate (session, area, index_of (area)), &place, TRUE);
  return TRUE;
}

static void
set_pattern (Panel *panel, const NdCfa *cfa)
{
  g_autofree char *text = cfa ? nd_cfa_format (cfa) : g_strdup ("auto");

  g_object_set (panel->session->config, "pattern", text, NULL);
}

static void
choose (GtkWidget *button, Panel *panel)
{
  if (panel->following)
    return;

  const NdCfa cfa = cfa_of (panel->session->analysis->candidates[index_of (button)]);
  set_pattern (panel, &cfa);
}

/* The cell that is on show stays, if it is of that kind. */
static void
kind_chosen (GtkComboBox *combo, Panel *panel)
{
  const int kind = gtk_combo_box_get_active (combo) - 1;
  if (panel->following)
    return;

  NdCfa cfa =
      panel->session->recipe ? cfa_of (panel->session->recipe) : nd_cfa_from_kind (ND_CFA_BAYER);
  if (kind >= 0 && (int) nd_cfa_get_kind (&cfa) != kind)
    cfa = nd_cfa_from_kind (kind);
  set_pattern (panel, kind >= 0 ? &cfa : NULL);
}

static void
show_candidates (Panel *panel, const NdAssessment *analysis, const NdCfa *chosen)
{
  for (int i = 0; i < ND_MOST_CANDIDATES; i++)
    {
      const NdRecipe *candidate = analysis ? analysis->candidates[i] : NULL;

      gtk_widget_set_visible (panel->buttons[i], candidate != NULL);
      if (!candidate)
        continue;

      const NdCfa cfa = cfa_of (candidate);
      g_autofree char *rows = nd_cfa_format (&cfa);
      gtk_label_set_text (GTK_LABEL (panel->labels[i]), g_strdelimit (rows, "/", 0));
      g_object_set (panel->buttons[i], "active", chosen && nd_cfa_equal (&cfa, chosen), NULL);
    }
}

static void
follow (gpointer row, NdSession *session)
{
  Panel *panel = g_object_get_data (row, "nd-panel");
  const NdSensor *asked = &session->request.settings.sensor;
  const gboolean given = (asked->known & ND_FIELD_PATTERN) != 0;
  const gboolean found =
      !given && session->recipe && !session->analysis->problem
      && nd_recipe_get_origin (session->recipe, ND_FIELD_PATTERN) != ND_ORIGIN_GIVEN;
  const NdCfa cfa = found ? cfa_of (session->recipe) : nd_sensor_get_cfa (asked);
  const NdCfaKind kind = nd_cfa_get_kind (&cfa);
  g_autofree char *value =
      found ? nd_describe_field (session, ND_FIELD_PATTERN, nd_cfa_kind_name (kind)) : NULL;

  panel->following = TRUE;
  nd_combo_name_first (panel->kinds, found ? value : _ ("Automatic"));
  gtk_combo_box_set_active (GTK_COMBO_BOX (panel->kinds), given ? (int) kind + 1 : 0);
  show_candidates (panel, session->analysis, given || found ? &cfa : NULL);
  panel->following = FALSE;
}

static GtkWidget *
thumbnail_new (Panel *panel, int index)
{
  GtkWidget *button = gtk_toggle_button_new ();
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);
  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "height-request", THUMBNAIL_HEIGHT, NULL);
  GtkWidget *label = panel->labels[index] = gtk_label_new (NULL);
  g_autoptr (GtkCssProvider) css = gtk_css_provider_new ();

  gtk_css_provider_load_from_data (css,
                                   "button { padding: 2px; border: 2px solid transparent; }"
                                   "button:checked { border-color: #3584e4; font-weight: bold; }",
                                   -1, NULL);
  gtk_style_context_add_provider (gtk_widget_get_style_context (button), GTK_STYLE_PROVIDER (css),
                                  GTK_STYLE_PROVIDER_PRIORITY_USER + 1);
  gtk_widget_set_tooltip_text (button, _ ("Click the picture whose colours look right"));
  gimp_label_set_attributes (GTK_LABEL (label), PANGO_ATTR_SCALE, 0.85, -1);

  g_object_set_data (G_OBJECT (area), "nd-index", GINT_TO_POINTER (index));
  g_object_set_data (G_OBJECT (button), "nd-index", GINT_TO_POINTER (index));
  g_signal_connect (area, "draw", G_CALLBACK (draw), panel->session);
  g_signal_connect (button, "clicked", G_CALLBACK (choose), panel);
  nd_session_redraw (panel->session, area);

  gtk_container_add (GTK_CONTAINER (box), area);
  gtk_container_add (GTK_CONTAINER (box), label);
  gtk_container_add (GTK_CONTAINER (button), box);
  gtk_widget_show_all (box);
  gtk_widget_set_no_show_all (button, TRUE);
  return button;
}

void
nd_form_add_patterns (GtkGrid *form, NdSession *session)
{
  GtkWidget *row = g_object_new (GTK_TYPE_BOX, "homogeneous", TRUE, "spacing", 2, NULL);
  Panel *panel = g_new0 (Panel, 1);

  panel->session = session;
  panel->kinds = nd_combo_new ();
  gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (panel->kinds), "");
  for (NdCfaKind kind = 0; kind < ND_CFA_OTHER; kind++)
    gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (panel->kinds), nd_cfa_kind_name (kind));
  g_signal_connect (panel->kinds, "changed", G_CALLBACK (kind_chosen), panel);
  nd_form_add (form, _ ("Pattern"),
               _ ("The sensor's colour filter. It is read from the file, or measured."),
               panel->kinds);

  for (int i = 0; i < ND_MOST_CANDIDATES; i++)
    {
      panel->buttons[i] = thumbnail_new (panel, i);
      gtk_container_add (GTK_CONTAINER (row), panel->buttons[i]);
    }
  nd_form_add (form, NULL, NULL, row);
  g_object_set_data_full (G_OBJECT (row), "nd-panel", panel, g_free);
  nd_session_watch (session, follow, row);
}
