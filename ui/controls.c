/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The controls: presets and strength, and the rest on four pages. */

#include "ui/panels.h"

#include "base/i18n.h"
#include "ui/presets.h"

/* So that the controls of all the pages start in one column. */
static void
align_label (GtkWidget *child, gpointer group)
{
  if (GTK_IS_LABEL (child) && gtk_label_get_mnemonic_widget (GTK_LABEL (child)))
    gtk_size_group_add_widget (group, child);
}

static GtkGrid *
add_page (GtkWidget *book, const char *label)
{
  GtkGrid *form = nd_form_new ();
  GtkWidget *window = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                                    "overlay-scrolling", FALSE, NULL);

  g_object_set (form, "margin-top", 6, NULL);
  gtk_container_add (GTK_CONTAINER (window), GTK_WIDGET (form));
  gtk_notebook_append_page (GTK_NOTEBOOK (book), window, gtk_label_new_with_mnemonic (label));
  gtk_container_child_set (GTK_CONTAINER (book), window, "tab-expand", TRUE, NULL);
  return form;
}

static void
fill_light (GtkGrid *form, GtkGrid *sensor, NdPreview *preview)
{
  NdSession *session = preview->session;

  gimp_spin_scale_set_scale_limits (
      GIMP_SPIN_SCALE (nd_form_add_slider (form, session, "exposure", _ ("E_xposure"), 0.1, 2)), -5,
      5);
  nd_form_add_slider (form, session, "highlights", _ ("Highlights"), 1, 0);
  nd_form_add_slider (form, session, "shadows", _ ("Shadows"), 1, 0);
  nd_form_add_slider (form, session, "contrast", _ ("Contrast"), 1, 0);
  nd_form_add_slider (form, session, "saturation", _ ("Saturation"), 1, 0);
  nd_form_add_balance (form, sensor, preview);
  nd_form_add_choice (form, session, "look", _ ("Loo_k"));
}

static void
fill_detail (GtkGrid *form, NdSession *session)
{
  nd_form_add_slider (form, session, "sharpen", _ ("Sharpening"), 1, 0);
  nd_form_add_slider (form, session, "grain", _ ("Grain"), 1, 0);
  nd_form_add_entry (form, session, "softness", _ ("Softness"));
  nd_form_add_lens (form, session);
  nd_form_add_choice (form, session, "repair-highlights", _ ("Clipped colours"));
  nd_form_add_choice (form, session, "repair-hot-pixels", _ ("Hot pixels"));
  nd_form_add_choice (form, session, "repair-patterns", _ ("Stripes"));
}

static void
fill_output (GtkGrid *form, NdSession *session)
{
  nd_form_add_choice (form, session, "space", _ ("Colour space"));
  nd_form_add_choice (form, session, "depth", _ ("Precision"));
  nd_form_add_engine (form, session);
  nd_form_add (form, NULL, NULL, gimp_prop_check_button_new (session->config, "editable", NULL));
}

GtkWidget *
nd_controls_new (NdPreview *preview)
{
  NdSession *session = preview->session;
  const gboolean recorded =
      nd_mosaic_get_sensor (session->subject.mosaic)->known & ND_FIELD_PATTERN;
  GtkGrid *top = nd_form_new ();
  GtkWidget *book = g_object_new (GTK_TYPE_NOTEBOOK, "show-border", FALSE, "vexpand", TRUE, NULL);
  GtkGrid *light = add_page (book, _ ("Li_ght"));
  GtkGrid *detail = add_page (book, _ ("_Detail"));
  GtkGrid *sensor = add_page (book, _ ("Se_nsor"));
  GtkGrid *output = add_page (book, _ ("O_utput"));

  nd_form_add (top, _ ("Pr_esets"), _ ("Settings that you have saved under a name"),
               nd_presets_new (session->config));
  nd_form_add_slider (top, session, "strength", _ ("S_trength"), 1, 0);
  nd_form_add (top, NULL, NULL, book);

  nd_form_add_sensor (sensor, session);
  fill_light (light, sensor, preview);
  fill_detail (detail, session);
  fill_output (output, session);
  nd_form_add_colour (sensor, session);
  /* A pattern that has to be guessed is the first thing to check. */
  nd_form_add_patterns (recorded ? sensor : light, session);
  gtk_entry_set_placeholder_text (
      GTK_ENTRY (nd_form_add_entry (sensor, session, "pattern", _ ("Cell"))),
      _ ("Rows, such as RG/GB"));

  g_autoptr (GtkSizeGroup) labels = gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL);
  GtkGrid *const forms[] = { top, light, detail, sensor, output };
  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    gtk_container_foreach (GTK_CONTAINER (forms[i]), align_label, labels);
  return GTK_WIDGET (top);
}
