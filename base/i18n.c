/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds the translations: in the build folder, in an installation, or in one that was moved. */

#include "base/i18n.h"

#include "base/platform.h"

#include <errno.h>
#include <glib/gstdio.h>

#define DOMAIN_NAME "neural-demosaic"

static gboolean
has_catalogue (const char *folder)
{
  for (const char *const *language = g_get_language_names (); *language; language++)
    {
      g_autofree char *path =
          g_build_filename (folder, *language, "LC_MESSAGES", DOMAIN_NAME ".mo", NULL);
      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    }
  return FALSE;
}

/* Catalogues hold format strings, so none is taken from a shared place such as /tmp. */
static gboolean
is_shared (const char *folder)
{
  const int sticky = 01000;
  GStatBuf status;

  return g_stat (folder, &status) != 0 || (status.st_mode & sticky) != 0;
}

/* Looks in `start` and in each folder above it. */
static char *
search_from (const char *start)
{
  static const char *const places[] = { "po", "locale", "share/locale" };

  if (!start || is_shared (start))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    {
      g_autofree char *folder = g_build_filename (start, places[i], NULL);
      if (has_catalogue (folder))
        return g_steal_pointer (&folder);
    }

  g_autofree char *parent = g_path_get_dirname (start);
  return g_str_equal (parent, start) ? NULL : search_from (parent);
}

const char *
nd_text_domain (void)
{
  static gsize bound;

  if (g_once_init_enter (&bound))
    {
      /* Callers pass _() and g_strerror (errno) to one function, in no fixed order. */
      const int callers_errno = errno;
      g_autofree char *own = nd_platform_own_folder ();
      g_autofree char *found = search_from (own);

      /* Each binary has a copy of this code. One that finds nothing leaves the others' choice. */
      if (found || has_catalogue (ND_LOCALE_DIR))
        bindtextdomain (DOMAIN_NAME, found ? found : ND_LOCALE_DIR);
      bind_textdomain_codeset (DOMAIN_NAME, "UTF-8");
      g_once_init_leave (&bound, 1);
      errno = callers_errno;
    }
  return DOMAIN_NAME;
}
