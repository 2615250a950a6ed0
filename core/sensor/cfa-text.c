/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Colour filters as text. */

#include "base/i18n.h"
#include "core/sensor/cfa.h"

#include <math.h>
#include <string.h>

#define MONO "mono"

static const char letters[] = "RGB";

static gboolean
parse_rows (NdCfa *cfa, const char *text)
{
  const gboolean has_rows = strchr (text, '/') != NULL;
  const int width = has_rows ? (int) strcspn (text, "/") : (int) sqrt ((double) strlen (text));
  guint8 colours[ND_MAX_PERIOD * ND_MAX_PERIOD];
  int count = 0;

  if (width < 1 || width > ND_MAX_PERIOD)
    return FALSE;
  for (const char *at = text; *at; at++)
    {
      if (has_rows && count > 0 && count % width == 0)
        {
          if (at[0] != '/' || !at[1])
            return FALSE;
          at++;
        }

      const char *letter = strchr (letters, g_ascii_toupper (*at));
      if (!letter || count == width * ND_MAX_PERIOD)
        return FALSE;
      colours[count++] = (guint8) (letter - letters);
    }
  return (has_rows ? count % width == 0 : count == width * width)
         && nd_cfa_init (cfa, width, count / width, colours);
}

gboolean
nd_cfa_parse (NdCfa *cfa, const char *text, GError **error)
{
  if (parse_rows (cfa, g_ascii_strcasecmp (text, MONO) == 0 ? "G" : text))
    return TRUE;
  g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS,
               _ ("the pattern must be RGGB, BGGR, GRBG, GBRG, mono, or up to %d equally long "
                  "rows like RRGG/RRGG/GGBB/GGBB"),
               ND_MAX_PERIOD);
  return FALSE;
}

char *
nd_cfa_format (const NdCfa *cfa)
{
  if (nd_cfa_get_kind (cfa) == ND_CFA_MONO)
    return g_strdup (MONO);

  /* A lone row would be read back as a square, so it stands twice. */
  const int height = cfa->width > 1 ? MAX (cfa->height, 2) : cfa->height;
  const gboolean one_run = cfa->width == 2 && height == 2;
  GString *text = g_string_new (NULL);

  for (int y = 0; y < height; y++)
    {
      if (y > 0 && !one_run)
        g_string_append_c (text, '/');
      for (int x = 0; x < cfa->width; x++)
        g_string_append_c (text, letters[nd_cfa_at (cfa, x, y)]);
    }
  return g_string_free (text, FALSE);
}

const char *
nd_cfa_kind_name (NdCfaKind kind)
{
  return kind == ND_CFA_BAYER        ? "Bayer"
         : kind == ND_CFA_XTRANS     ? "X-Trans"
         : kind == ND_CFA_QUAD_BAYER ? "Quad Bayer"
         : kind == ND_CFA_MONO       ? _ ("monochrome")
                                     : _ ("unknown colour filter");
}
