/* SPDX-License-Identifier: GPL-3.0-or-later */
/* --arguments, with which a script keeps file names away from the shell. */

#pragma once

#include <glib.h>

/* The command line, with the file's arguments in the flag's place. */
GStrv nd_arguments_file_expand (char **argv, GError **error);
