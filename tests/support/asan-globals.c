/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Keeps a module from registering its globals with ASan.
 *
 * GCC 14's runtime takes the records of globals and of new threads from one allocator under two
 * locks, so a module that loads while another thread starts can overwrite that thread's record. The
 * process then dies, mostly without a word. LLVM's fix: github.com/llvm/llvm-project/pull/88177
 *
 * The module's heap and stack are still checked, and so are the globals of the library and the
 * command, which are registered before any thread starts.
 */

#include <glib.h>

G_GNUC_INTERNAL void __asan_register_globals (gpointer globals, gssize count);
G_GNUC_INTERNAL void __asan_unregister_globals (gpointer globals, gssize count);

void
__asan_register_globals (gpointer globals, gssize count)
{
}

void
__asan_unregister_globals (gpointer globals, gssize count)
{
}
