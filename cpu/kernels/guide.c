/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Looks a run of samples up in a tile's guide. */

#include "cpu/kernels/kernels.h"

void
nd_run_guide (const NdCursor *at, int count, bool describe, NdSampleRun *restrict run)
{
  const NdGuide guide = *at->guide;
  const NdPack pack = *at->pack;
  const int column = at->column;
  const int row = at->row;

  for (int i = 0; i < count; i++)
    {
      NdSample s = nd_run_get (run, i);

      nd_guide_place (&guide, &pack, column + i, row, &s);
      if (describe)
        nd_guide_describe (&guide, column + i, row, &s);
      nd_run_set (run, i, &s);
    }
}
