/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The corrections of the lens's flaws, and where their data comes from. */

#include "ui/panels.h"

#include "base/i18n.h"

#define GIVEN_ID "given"

static void
fringes_chosen (GtkComboBox *combo, NdSession *session)
{
  const char *id = gtk_combo_box_get_active_id (combo);

  if (id && !g_str_equal (id, GIVEN_ID))
    g_object_set (session->config, "fringes", id, NULL);
}

/* Numbers, which a script or a preset may give, have a row only while they hold. */
static void
follow_fringes (gpointer combo, NdSession *session)
{
  const NdSettings *asked = &session->request.settings;
  const NdSettings *done = session->recipe ? nd_recipe_get_settings (session->recipe) : asked;
  g_autofree char *corner = nd_format_briefly (done->fringes.corner, 2);
  g_autofree char *measured = g_strdup_printf (_ ("Correct (%s pixels)"), corner);

  g_signal_handlers_block_by_func (combo, fringes_chosen, session);
  gtk_combo_box_text_remove (combo, 2);
  nd_combo_name_first (combo, asked->fringe_mode == ND_FRINGES_AUTO
                                      && done->fringe_mode == ND_FRINGES_GIVEN
                                  ? measured
                                  : _ ("Correct"));
  if (asked->fringe_mode == ND_FRINGES_GIVEN)
    gtk_combo_box_text_append (combo, GIVEN_ID, corner);
  gtk_combo_box_set_active_id (combo, asked->fringe_mode == ND_FRINGES_GIVEN  ? GIVEN_ID
                                      : asked->fringe_mode == ND_FRINGES_AUTO ? "auto"
                                                                              : "no");
  g_signal_handlers_unblock_by_func (combo, fringes_chosen, session);
}

static void
follow_lens (gpointer entry, NdSession *session)
{
  const NdLens *lens =
      session->recipe ? nd_mosaic_get_lens (nd_recipe_get_mosaic (session->recipe)) : NULL;

  gtk_entry_set_placeholder_text (entry, lens ? lens->source : _ ("Type part of a name"));
}

void
nd_form_add_lens (GtkGrid *form, NdSession *session)
{
  GtkWidget *fringes = nd_combo_new ();

  gtk_combo_box_text_append (GTK_COMBO_BOX_TEXT (fringes), "auto", "");
  gtk_combo_box_text_append (GTK_COMBO_BOX_TEXT (fringes), "no", _ ("Keep"));
  g_signal_connect (fringes, "changed", G_CALLBACK (fringes_chosen), session);
  nd_session_watch (session, follow_fringes, fringes);
  nd_form_add (form, _ ("Fr_inges"),
               _ ("Red and blue edges that the lens makes. The numbers are how far each is out in "
                  "a corner."),
               fringes);

  nd_form_add_choice (form, session, "distortion", _ ("Distortion"));
  nd_form_add_choice (form, session, "vignetting", _ ("Vignetting"));
  nd_session_watch (session, follow_lens, nd_form_add_entry (form, session, "lens", _ ("Lens")));
}
