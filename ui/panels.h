/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The dialog's parts, one to a file, and the rows that they are made of. */

#pragma once

#include "ui/preview.h"

GtkWidget *nd_navigator_new (NdPreview *preview);
GtkWidget *nd_view_bar_new (NdPreview *preview);
GtkWidget *nd_status_new (NdSession *session);
GtkWidget *nd_presets_new (GObject *config);
GtkWidget *nd_patterns_new (NdSession *session);

/* These add rows to a form. */
void nd_form_add_balance (GtkGrid *form, GtkGrid *folded, NdPreview *preview);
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
GtkWidget *nd_form_add_choice (GtkGrid *form, GObject *config, const char *name, const char *label);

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
