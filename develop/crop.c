/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The part of a picture that a user asks for, as WxH+X+Y. */

#include "develop/crop.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/rect.h"

#define LENGTH "([1-9][0-9]{0,7})"
#define PLACE "\\+(?:([0-9]{1,8})|(100|[0-9]{1,2})%)"

/* Gives the text, the width, the height, and for x and y the pixels or else the per cent. */
static GStrv
parse (const NdRequest *request, GError **error)
{
  g_autoptr (GRegex) form =
      g_regex_new (LENGTH "x" LENGTH PLACE PLACE "\\z", G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (g_regex_match (form, request->crop, 0, &match))
    return g_match_info_fetch_all (match);
  nd_usage_error (error, _ ("%scrop takes WxH+X+Y, such as 3000x2000+120+0 or 800x800+50%%+50%%"),
                  request->prefix);
  return NULL;
}

gboolean
nd_crop_check (const NdRequest *request, GError **error)
{
  g_auto (GStrv) words = request->crop ? parse (request, error) : NULL;

  return words || !request->crop;
}

static int
to_number (const char *digits)
{
  return (int) g_ascii_strtoll (digits, NULL, 10);
}

static void
locate_side (char **words, int axis, int whole, int *start, int *length)
{
  const char *pixels = words[3 + 2 * axis];

  *length = to_number (words[1 + axis]);
  *start = to_number (pixels);
  if (*pixels)
    return;
  *length = MIN (*length, whole);
  *start = (whole - *length) * to_number (words[4 + 2 * axis]) / 100;
}

gboolean
nd_crop_locate (const NdRequest *request, const NdSource *source, NdRect *part, GError **error)
{
  g_auto (GStrv) words = request->crop ? parse (request, error) : NULL;
  NdRect whole = { 0 };

  *part = whole;
  if (!words)
    return !request->crop;

  nd_source_get_picture_size (source, &whole.width, &whole.height);
  locate_side (words, 0, whole.width, &part->x, &part->width);
  locate_side (words, 1, whole.height, &part->y, &part->height);
  if (nd_rect_holds (&whole, part))
    return TRUE;
  g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
               _ ("%scrop %s reaches outside the picture, which is %d×%d when upright"),
               request->prefix, request->crop, whole.width, whole.height);
  return FALSE;
}
