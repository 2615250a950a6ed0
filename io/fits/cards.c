/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Looks up values in a FITS header's cards. */

#include "io/fits/fits.h"

#include <fitsio.h>
#include <string.h>

#define KEYWORD_SIZE 8

gboolean
nd_is_fits (const guint8 *data, gsize size)
{
  return size >= 9 && memcmp (data, "SIMPLE  =", 9) == 0;
}

gboolean
nd_fits_card_is (const char *card, const char *keyword)
{
  char padded[KEYWORD_SIZE + 1];

  g_snprintf (padded, sizeof padded, "%-8s", keyword);
  return g_ascii_strncasecmp (card, padded, KEYWORD_SIZE) == 0;
}

static char *
value_of (const char *card)
{
  char line[FLEN_CARD] = "";
  char value[FLEN_CARD] = "";
  int status = 0;

  /* A card is ASCII by the standard, and its value may be shown. */
  for (int i = 0; i < ND_FITS_CARD; i++)
    line[i] = card[i] & 0x80 ? '?' : card[i];
  /* cfitsio takes the text of a CONTINUE card for a comment. */
  memcpy (line, "VALUE   = ", nd_fits_card_is (card, "CONTINUE") ? KEYWORD_SIZE + 2 : 0);
  fits_parse_value (line, value, NULL, &status);

  const gsize length = strlen (value);
  if (length >= 2 && value[0] == '\'')
    return g_strchomp (g_strndup (value + 1, length - 2));
  return g_strdup (value);
}

char *
nd_fits_get_value (GBytes *cards, const char *keyword)
{
  gsize size = 0;
  const char *data = cards ? g_bytes_get_data (cards, &size) : NULL;
  GString *value = NULL;

  for (gsize at = 0; at + ND_FITS_CARD <= size && !nd_fits_card_is (data + at, "END");
       at += ND_FITS_CARD)
    {
      if (value && !(g_str_has_suffix (value->str, "&") && nd_fits_card_is (data + at, "CONTINUE")))
        break;
      if (!value && !nd_fits_card_is (data + at, keyword))
        continue;

      g_autofree char *part = value_of (data + at);
      value = value ? g_string_append (g_string_truncate (value, value->len - 1), part)
                    : g_string_new (part);
    }
  return value ? g_strstrip (g_string_free (value, FALSE)) : NULL;
}

/* Ours is the header's last keyword. A program that saves the file again adds its own after it, and
 * then the file is no longer ours to replace. */
char *
nd_fits_read_provenance (const guint8 *data, gsize size)
{
  const char *last = NULL;
  const char *card = (const char *) data;

  if (!nd_is_fits (data, size))
    return NULL;
  for (; size >= ND_FITS_CARD && !nd_fits_card_is (card, "END");
       card += ND_FITS_CARD, size -= ND_FITS_CARD)
    if (!nd_fits_card_is (card, "CONTINUE"))
      last = card;

  g_autoptr (GBytes) cards = g_bytes_new_static (last, last ? card - last : 0);
  return nd_fits_get_value (cards, ND_FITS_PROVENANCE);
}
