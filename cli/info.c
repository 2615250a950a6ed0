/* SPDX-License-Identifier: GPL-3.0-or-later */
/* `neural-demosaic info`: what is read and detected, without running the network. */

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/json.h"
#include "develop/context.h"

int
nd_command_info (const NdOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (NdInputs) inputs =
      nd_inputs_new ((const char **) options->arguments + 1, &options->request, &error);
  g_autoptr (NdContext) context =
      inputs ? nd_context_new (&options->request, inputs, &error) : NULL;
  int status = ND_EXIT_DONE;

  if (!context)
    return nd_console_fail (error);

  for (guint index = 0;; index++)
    {
      g_autoptr (NdItem) item = nd_inputs_next (inputs);
      g_auto (NdPrepared) prepared = { 0 };

      if (!item)
        return status;
      if (!nd_request_takes (&options->request, index))
        continue;

      g_autofree char *name = nd_item_get_name (item);
      if (item->error || !nd_prepare (context, item, FALSE, &prepared, &item->error))
        {
          nd_console_error (name, item->error->message);
          status = ND_EXIT_FAILED;
          continue;
        }

      g_autofree char *line = nd_json_describe_input (item, prepared.source);
      if (!nd_console_print (line))
        return ND_EXIT_FAILED;
      for (guint i = 0; i < item->notes->len; i++)
        nd_console_note (name, item->notes->pdata[i]);
    }
}
