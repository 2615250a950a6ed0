/* SPDX-License-Identifier: GPL-3.0-or-later */
/* platform.h for Windows. Names are UTF-8, as everywhere in GLib. */

#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdio.h>
#include <windows.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define LONGEST_PATH 32768
#define STANDARD_INPUT "<standard input>"
/* Virus scanners and indexers hold a new file for a moment. */
#define REPLACE_TRIES 20
#define REPLACE_PAUSE_MS 50

/* Sets errno from the last error, and returns -1. */
static int
fail (void)
{
  switch (GetLastError ())
    {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
      errno = ENOENT;
      break;
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS:
      errno = EEXIST;
      break;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case ERROR_DISK_QUOTA_EXCEEDED:
      errno = ENOSPC;
      break;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
      errno = EBUSY;
      break;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
      errno = EACCES;
      break;
    case ERROR_FILENAME_EXCED_RANGE:
      errno = ENAMETOOLONG;
      break;
    case ERROR_INVALID_NAME:
      errno = EINVAL;
      break;
    default:
      errno = EIO;
    }
  return -1;
}

/* A name that is no UTF-8 becomes one that no file has. */
static wchar_t *
widen (const char *path)
{
  wchar_t *wide = g_utf8_to_utf16 (path, -1, NULL, NULL, NULL);

  return wide ? wide : g_new0 (wchar_t, 1);
}

/* Opens folders too, and keeps nobody from writing, renaming or deleting. */
static HANDLE
open_shared (const char *path, DWORD access)
{
  g_autofree wchar_t *wide = widen (path);

  return CreateFileW (wide, access, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS,
                      NULL);
}

const NdPlatformNames *
nd_platform_names (void)
{
  static const NdPlatformNames names = {
    .cuda_driver = "nvcuda.dll",
    .cudnn = "cudnn64_9.dll",
    .vulkan_loader = "vulkan-1.dll",
    .darktable_data = { "C:/Program Files/darktable/share" },
  };

  return &names;
}

int
nd_platform_cpu_quota (void)
{
  return 0;
}

guint64
nd_platform_free_memory (void)
{
  MEMORYSTATUSEX status = { .dwLength = sizeof status };

  return GlobalMemoryStatusEx (&status) ? MIN (status.ullAvailPhys, status.ullAvailPageFile) : 0;
}

char *
nd_platform_own_folder (void)
{
  static const wchar_t anchor;
  g_autofree wchar_t *wide = g_new (wchar_t, LONGEST_PATH);
  HMODULE module;

  if (!GetModuleHandleExW (GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS
                               | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                           &anchor, &module)
      || !GetModuleFileNameW (module, wide, LONGEST_PATH))
    return NULL;

  g_autofree char *path = g_utf16_to_utf8 (wide, -1, NULL, NULL, NULL);
  if (!path)
    return NULL;

  /* Windows has no links for everyone, so a copy in a host's folder has a note of its home. */
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *note = g_build_filename (folder, "home.ini", NULL);
  g_autofree wchar_t *wide_note = widen (note);
  return GetPrivateProfileStringW (L"Neural Demosaic", L"bin", L"", wide, LONGEST_PATH, wide_note)
             ? g_utf16_to_utf8 (wide, -1, NULL, NULL, NULL)
             : g_steal_pointer (&folder);
}

/* Large pages need a privilege that users do not have. */
void
nd_platform_prefer_large_pages (void *memory, gsize size)
{
}

gboolean
nd_platform_allow_tiles (void)
{
  const int tile_data = 18;

  return GetEnabledXStateFeatures () >> tile_data & 1;
}

int
nd_platform_open_to_read (const char *path)
{
  HANDLE file = open_shared (path, GENERIC_READ);

  return file == INVALID_HANDLE_VALUE
             ? fail ()
             : _open_osfhandle ((intptr_t) file, _O_RDONLY | _O_BINARY | _O_NOINHERIT);
}

int
nd_platform_open_temporary (char *name_with_xxxxxx)
{
  return g_mkstemp_full (name_with_xxxxxx, _O_RDWR | _O_BINARY | _O_NOINHERIT, 0666);
}

gssize
nd_platform_write_at (int fd, const void *data, gsize size, guint64 offset)
{
  OVERLAPPED place = { .Offset = (DWORD) offset, .OffsetHigh = (DWORD) (offset >> 32) };
  DWORD count;

  return WriteFile ((HANDLE) _get_osfhandle (fd), data, (DWORD) MIN (size, 1 << 30), &count, &place)
             ? (gssize) count
             : fail ();
}

int
nd_platform_close (int fd)
{
  return _close (fd);
}

static int
move (const char *from, const char *to, DWORD flags)
{
  g_autofree wchar_t *source = widen (from);
  g_autofree wchar_t *target = widen (to);

  for (int tries = 1; !MoveFileExW (source, target, flags); tries++)
    {
      fail ();
      /* An open file is refused with the same code as a protected one. */
      if (errno == EACCES && !(GetFileAttributesW (target) & FILE_ATTRIBUTE_READONLY))
        errno = EBUSY;
      if (errno != EBUSY || tries == REPLACE_TRIES)
        return -1;
      Sleep (REPLACE_PAUSE_MS);
    }
  return 0;
}

int
nd_platform_replace (const char *from, const char *to)
{
  return move (from, to, MOVEFILE_REPLACE_EXISTING);
}

int
nd_platform_claim (const char *from, const char *to)
{
  return move (from, to, 0);
}

gboolean
nd_platform_lock_byte (int fd, guint64 offset)
{
  OVERLAPPED place = { .Offset = (DWORD) offset, .OffsetHigh = (DWORD) (offset >> 32) };

  return LockFileEx ((HANDLE) _get_osfhandle (fd),
                     LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place)
         || GetLastError () != ERROR_LOCK_VIOLATION;
}

static void *(*on_lost_page) (const void *address, gsize *size);

/* A view is replaced only as a whole, and by another view, so that it can be unmapped as usual. */
static gboolean
replace_view (void *start, gsize size)
{
  HANDLE zeros = CreateFileMappingW (INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE,
                                     (DWORD) ((guint64) size >> 32), (DWORD) size, NULL);

  if (!zeros)
    return FALSE;
  const gboolean replaced =
      UnmapViewOfFile (start) && MapViewOfFileEx (zeros, FILE_MAP_WRITE, 0, 0, size, start);
  CloseHandle (zeros);
  return replaced;
}

/* Wine reports a lost page as an access violation. So is a read by another thread while the view
 * is replaced, which then waits here. */
static LONG WINAPI
on_exception (EXCEPTION_POINTERS *exception)
{
  static SRWLOCK lock = SRWLOCK_INIT;
  const EXCEPTION_RECORD *record = exception->ExceptionRecord;
  MEMORY_BASIC_INFORMATION view;
  gsize size;

  if (record->ExceptionCode != EXCEPTION_IN_PAGE_ERROR
      && record->ExceptionCode != EXCEPTION_ACCESS_VIOLATION)
    return EXCEPTION_CONTINUE_SEARCH;

  void *start = on_lost_page ((void *) record->ExceptionInformation[1], &size);
  if (!start)
    return EXCEPTION_CONTINUE_SEARCH;

  AcquireSRWLockExclusive (&lock);
  /* No view of a file is open to write, so such a one has been replaced already. */
  const gboolean mended =
      (VirtualQuery (start, &view, sizeof view) && view.Protect == PAGE_READWRITE
       && view.AllocationProtect == PAGE_READWRITE)
      || replace_view (start, size);
  ReleaseSRWLockExclusive (&lock);
  return mended ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_CONTINUE_SEARCH;
}

void
nd_platform_catch_lost_pages (void *(*give_up) (const void *address, gsize *size))
{
  on_lost_page = give_up;
  AddVectoredExceptionHandler (TRUE, on_exception);
}

gboolean
nd_platform_is_disk_full (int code)
{
  return code == ENOSPC;
}

static gboolean
identify (const char *path, BY_HANDLE_FILE_INFORMATION *identity)
{
  if (g_str_equal (path, STANDARD_INPUT))
    return GetFileInformationByHandle (GetStdHandle (STD_INPUT_HANDLE), identity);

  HANDLE file = open_shared (path, FILE_READ_ATTRIBUTES);
  if (file == INVALID_HANDLE_VALUE)
    return FALSE;
  const gboolean known = GetFileInformationByHandle (file, identity);
  CloseHandle (file);
  return known;
}

gboolean
nd_platform_same_file (const char *a, const char *b)
{
  BY_HANDLE_FILE_INFORMATION first;
  BY_HANDLE_FILE_INFORMATION second;

  /* Some shares give every file the index 0. */
  return identify (a, &first) && identify (b, &second)
         && first.dwVolumeSerialNumber == second.dwVolumeSerialNumber
         && first.nFileIndexHigh == second.nFileIndexHigh
         && first.nFileIndexLow == second.nFileIndexLow && first.nFileSizeLow == second.nFileSizeLow
         && CompareFileTime (&first.ftLastWriteTime, &second.ftLastWriteTime) == 0;
}

char **
nd_platform_list_folder (const char *folder)
{
  g_autofree char *all = g_build_filename (folder, "*", NULL);
  g_autofree wchar_t *wide = widen (all);
  WIN32_FIND_DATAW entry;
  HANDLE listing = FindFirstFileW (wide, &entry);

  /* An empty drive has not even ".". */
  if (listing == INVALID_HANDLE_VALUE && GetLastError () == ERROR_FILE_NOT_FOUND)
    return g_new0 (char *, 1);
  if (listing == INVALID_HANDLE_VALUE)
    {
      fail ();
      return NULL;
    }

  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  do
    {
      g_autofree char *name = g_utf16_to_utf8 (entry.cFileName, -1, NULL, NULL, NULL);
      if (name && !g_str_equal (name, ".") && !g_str_equal (name, ".."))
        g_strv_builder_add (names, name);
    }
  while (FindNextFileW (listing, &entry));
  FindClose (listing);
  return g_strv_builder_end (names);
}

const char *
nd_platform_input_path (void)
{
  return STANDARD_INPUT;
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static gboolean
name_matches (const char *pattern, const char *name)
{
  g_autofree char *folded_pattern = g_utf8_casefold (pattern, -1);
  g_autofree char *folded_name = g_utf8_casefold (name, -1);

  return (name[0] != '.' || pattern[0] == '.')
         && g_pattern_match_simple (folded_pattern, folded_name);
}

/* Adds the files that match, looking for wildcards from `fixed` on. Windows' own matching would
 * also take short names, so that *.tif finds a.tiff. */
static void
add_matches (GPtrArray *found, const char *pattern, gsize fixed)
{
  const char *start = strpbrk (pattern + fixed, "*?");

  if (!start)
    {
      if (g_file_test (pattern, G_FILE_TEST_EXISTS))
        g_ptr_array_add (found, g_strdup (pattern));
      return;
    }
  while (start > pattern && !strchr ("\\/:", start[-1]))
    start--;

  const char *rest = start + strcspn (start, "\\/");
  g_autofree char *before = g_strndup (pattern, start - pattern);
  g_autofree char *part = g_strndup (start, rest - start);
  g_auto (GStrv) names = nd_platform_list_folder (before);

  for (char **name = names; name && *name; name++)
    if (name_matches (part, *name))
      {
        g_autofree char *path = g_strconcat (before, *name, rest, NULL);
        add_matches (found, path, strlen (before) + strlen (*name));
      }
}

/* GLib takes "D:name", which is in that drive's current folder, for a name in our own. */
static char *
without_bare_drive (const char *word)
{
  if (!g_ascii_isalpha (word[0]) || word[1] != ':' || G_IS_DIR_SEPARATOR (word[2]))
    return g_strdup (word);

  const char drive[] = { word[0], ':', '\0' };
  g_autofree wchar_t *wide = widen (drive);
  g_autofree wchar_t *full = g_new0 (wchar_t, LONGEST_PATH);
  GetFullPathNameW (wide, LONGEST_PATH, full, NULL);
  g_autofree char *folder = g_utf16_to_utf8 (full, -1, NULL, NULL, NULL);
  return g_build_filename (folder ? folder : drive, word + 2, NULL);
}

char **
nd_platform_begin_command (char **argv)
{
  const char *long_path = "\\\\?\\";
  g_auto (GStrv) given = g_win32_get_command_line ();
  GPtrArray *words = g_ptr_array_new ();

  _setmode (_fileno (stdin), _O_BINARY);
  _setmode (_fileno (stdout), _O_BINARY);

  /* No name on Windows holds a wildcard, so quotes, which PowerShell removes, need not count. */
  for (char **word = given; *word; word++)
    {
      g_autofree char *text = without_bare_drive (*word);
      const gsize fixed = g_str_has_prefix (text, long_path) ? strlen (long_path) : 0;
      GPtrArray *found = g_ptr_array_new ();

      if (*text != '-' && strpbrk (text + fixed, "*?"))
        add_matches (found, text, fixed);
      if (found->len == 0)
        g_ptr_array_add (found, g_strdup (text));
      g_ptr_array_sort (found, compare_paths);
      g_ptr_array_extend_and_steal (words, found);
    }
  g_ptr_array_add (words, NULL);
  return (char **) g_ptr_array_free (words, FALSE);
}

static void (*on_ending) (int number);

/* It runs on a thread of its own. When the window is closed, its return would end the process. */
static BOOL WINAPI
on_console_event (DWORD event)
{
  on_ending (SIGINT);
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
    Sleep (INFINITE);
  return TRUE;
}

void
nd_platform_defer_ending (void (*remember) (int number))
{
  on_ending = remember;
  SetConsoleCtrlHandler (on_console_event, TRUE);
}

void
nd_platform_end_by (int number)
{
  _exit (128 + number);
}
