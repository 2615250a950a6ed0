/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The dialog's parts, one to a file, and the rows that they are made of. */

#pragma once

#include "ui/preview.h"

GtkWidget *nd_navigator_new (NdPreview *preview);
GtkWidget *nd_view_bar_new (NdPreview *preview);
GtkWidget *nd_status_new (NdSession *session);
GtkWidget *nd_histogram_new (NdSession *session);
GtkWidget *nd_controls_new (NdPreview *preview);

/* These add rows to a form. */
void nd_form_add_balance (GtkGrid *form, GtkGrid *sensor, NdPreview *preview);
void nd_form_add_patterns (GtkGrid *form, NdSession *session);
void nd_form_add_lens (GtkGrid *form, NdSession *session);
void nd_form_add_colour (GtkGrid *form, NdSession *session);
void nd_form_add_sensor (GtkGrid *form, NdSession *session);
void nd_form_add_engine (GtkGrid *form, NdSession *session);

/* A form is a grid of labels and controls. */
GtkGrid *nd_form_new (void);
/* Without a label the control takes the whole row. */
void nd_form_add (GtkGrid *form, const char *label, const char *tooltip, GtkWidget *control);
/* With the tooltip of an argument. The label has the mnemonic. */
void nd_form_add_argument (GtkGrid *form, GObject *config, const char *name, const char *label,
                           GtkWidget *control);
/* These three are for a setting of that name. An empty entry is automatic. */
GtkWidget *nd_form_add_choice (GtkGrid *form, NdSession *session, const char *name,
                               const char *label);
GtkWidget *nd_form_add_entry (GtkGrid *form, NdSession *session, const char *name,
                              const char *label);
GtkWidget *nd_form_add_slider (GtkGrid *form, NdSession *session, const char *name,
                               const char *label, double step, int digits);
/* An entry for a folder, or for `files` too, and the paths that it stands for. */
GtkWidget *nd_form_add_paths (GtkGrid *form, const char *label, const char *tooltip,
                              const char *path, gboolean files);
GStrv nd_paths_get (GtkWidget *entry);

/* A combo box whose long texts do not widen the dialog. */
GtkWidget *nd_combo_new (void);
/* Renames the first row, which is the automatic choice. */
void nd_combo_name_first (GtkWidget *combo, const char *label);
/* Small, dimmed text that wraps. */
GtkWidget *nd_hint_new (void);

/* "RGGB (detected)": a value with where it came from. */
char *nd_describe_field (NdSession *session, NdField field, const char *value);
/* Numbers with four digits, and with the decimal point that the arguments take in any locale. */
char *nd_format_briefly (const double *values, int count);
