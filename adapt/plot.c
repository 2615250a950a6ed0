/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Draws a profile's variance against signal, on logarithmic axes. */

#include "adapt/profile.h"
#include "base/i18n.h"

#include <math.h>

/* The drawing counts in tenths of a pixel, so that all its numbers are whole in every locale. */
enum
{
  LEFT = 800,
  RIGHT = 6900,
  TOP = 500,
  BOTTOM = 4800,
  DECADES = 4, /* of signal; darker points stand on the axis */
};

typedef struct
{
  GString *svg;
  int low, high; /* the variance axis, in powers of ten */
} Plot;

static int
x_of (double level)
{
  return RIGHT + (int) (fmin (fmax (log10 (level), -DECADES), 0) / DECADES * (RIGHT - LEFT));
}

static int
y_of (const Plot *plot, double variance)
{
  const double share = (log10 (variance) - plot->low) / (plot->high - plot->low);

  return BOTTOM - (int) (fmin (fmax (share, 0), 1) * (BOTTOM - TOP));
}

static double
variance_at (JsonNode *entry, double level)
{
  return fmax (nd_json_get (entry, "shot") * level + nd_json_get (entry, "read"), 1e-15);
}

static void
write_text (const Plot *plot, int x, int y, const char *attributes, const char *text)
{
  g_autofree char *escaped = g_markup_escape_text (text, -1);

  g_string_append_printf (plot->svg, "<text x='%d' y='%d' %s>%s</text>\n", x, y, attributes,
                          escaped);
}

static void
draw_decade (const Plot *plot, int power, gboolean signal)
{
  const int x = x_of (pow (10, power)), y = y_of (plot, pow (10, power));
  g_autofree char *label = power ? g_strdup_printf ("1e%d", power) : g_strdup ("1");

  g_string_append_printf (plot->svg, "<path d='M%d %d%c%d' stroke='#ddd'/>\n", signal ? x : LEFT,
                          signal ? TOP : y, signal ? 'V' : 'H', signal ? BOTTOM : RIGHT);
  write_text (plot, signal ? x : LEFT - 80, signal ? BOTTOM + 200 : y + 40,
              signal ? "text-anchor='middle'" : "text-anchor='end'", label);
}

static void
draw_entry (const Plot *plot, JsonNode *entry)
{
  static const char *const colours[][2] = { { "red", "#d62728" },
                                            { "green", "#2ca02c" },
                                            { "blue", "#1f5fd6" } };
  const double iso = nd_json_get (entry, "iso");
  g_autofree char *label = g_strdup_printf ("ISO %.0f", iso);
  JsonNode *point;

  g_string_append (plot->svg, "<polyline fill='none' stroke='#333' points='");
  for (int step = 0; step <= 10 * DECADES; step++)
    {
      const double level = pow (10, -step / 10.0);
      g_string_append_printf (plot->svg, "%d,%d ", x_of (level),
                              y_of (plot, variance_at (entry, level)));
    }
  g_string_append (plot->svg, "'/>\n");
  if (iso > 0)
    write_text (plot, RIGHT + 80, y_of (plot, variance_at (entry, 1)) + 40, "", label);

  for (gsize c = 0; c < G_N_ELEMENTS (colours); c++)
    {
      JsonNode *channel = nd_json_member (nd_json_member (entry, "channels"), colours[c][0]);
      for (guint i = 0; (point = nd_json_element (nd_json_member (channel, "points"), i)); i++)
        g_string_append_printf (
            plot->svg, "<circle cx='%d' cy='%d' r='32' fill='%s' opacity='.7'/>\n",
            x_of (nd_json_value (nd_json_element (point, 0))),
            y_of (plot, nd_json_value (nd_json_element (point, 1))), colours[c][1]);
    }
}

char *
nd_profile_plot (JsonNode *profile)
{
  JsonNode *entries = nd_json_member (profile, "isos"), *entry;
  const char *camera = nd_json_string (nd_json_member (profile, "camera"));
  Plot plot = { g_string_new ("<svg xmlns='http://www.w3.org/2000/svg' width='800' height='540' "
                              "viewBox='0 0 8000 5400' font-family='sans-serif' font-size='130' "
                              "stroke-width='12'>\n" ND_PLOT_MARK "\n"
                              "<rect width='8000' height='5400' fill='#fff'/>\n"),
                0, -15 };

  for (guint i = 0; (entry = nd_json_element (entries, i)); i++)
    if (nd_profile_entry_is_measured (entry))
      {
        plot.low = MIN (plot.low, (int) floor (log10 (variance_at (entry, pow (10, -DECADES)))));
        plot.high = MAX (plot.high, (int) floor (log10 (variance_at (entry, 1))) + 1);
      }
  for (int power = -DECADES; power <= 0; power++)
    draw_decade (&plot, power, TRUE);
  for (int power = plot.low; power <= plot.high; power++)
    draw_decade (&plot, power, FALSE);
  write_text (&plot, LEFT, TOP - 200, "font-size='170'", camera ? camera : _ ("Sensor noise"));
  write_text (&plot, (LEFT + RIGHT) / 2, BOTTOM + 450, "text-anchor='middle'",
              _ ("Signal (black 0, white 1)"));
  write_text (&plot, -(TOP + BOTTOM) / 2, 220, "text-anchor='middle' transform='rotate(-90)'",
              _ ("Variance"));
  for (guint i = 0; (entry = nd_json_element (entries, i)); i++)
    if (nd_profile_entry_is_measured (entry))
      draw_entry (&plot, entry);
  return g_string_free (g_string_append (plot.svg, "</svg>\n"), FALSE);
}
