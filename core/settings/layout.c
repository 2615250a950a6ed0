/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Programs that were built against an earlier header must find every field where it was. A new
 * field takes the place of reserved ones. */

#include "neural-demosaic.h"

#define SIZE(type, bytes) G_STATIC_ASSERT (sizeof (type) == (bytes))
#define AT(type, member, offset) G_STATIC_ASSERT (G_STRUCT_OFFSET (type, member) == (offset))

#if GLIB_SIZEOF_VOID_P == 8

SIZE (NdSensor, 304);
AT (NdSensor, pattern, 4);
AT (NdSensor, encoding, 8);
AT (NdSensor, black, 16);
AT (NdSensor, white, 48);
AT (NdSensor, wb, 56);
AT (NdSensor, matrix, 80);
AT (NdSensor, shot, 152);
AT (NdSensor, read, 160);
AT (NdSensor, baseline, 168);
AT (NdSensor, daylight, 176);
AT (NdSensor, noise_tolerance, 200);

SIZE (NdDevelop, 208);
AT (NdDevelop, grain, 8);
AT (NdDevelop, wb_mode, 16);
AT (NdDevelop, wb, 24);
AT (NdDevelop, exposure, 48);
AT (NdDevelop, look, 56);
AT (NdDevelop, repair_highlights, 60);
AT (NdDevelop, space, 64);
AT (NdDevelop, depth, 68);
AT (NdDevelop, pedestal, 72);

SIZE (NdSettings, 648);
AT (NdSettings, develop, 304);
AT (NdSettings, repair_hot_pixels, 512);
AT (NdSettings, threads, 516);

SIZE (NdEngineOptions, 88);
AT (NdEngineOptions, model, 8);
AT (NdEngineOptions, tile, 16);
AT (NdEngineOptions, threads, 20);

SIZE (NdGainMap, 48);
AT (NdGainMap, rows, 4);
AT (NdGainMap, x, 8);
AT (NdGainMap, y, 16);
AT (NdGainMap, step_x, 24);
AT (NdGainMap, step_y, 32);
AT (NdGainMap, gains, 40);

SIZE (NdMonitor, 24);
AT (NdMonitor, data, 8);
AT (NdMonitor, cancellable, 16);

SIZE (NdRect, 16);
AT (NdRect, y, 4);
AT (NdRect, width, 8);
AT (NdRect, height, 12);

/* The library makes these two, so they may grow at the end. */
AT (NdColourimetry, red, 8);
AT (NdColourimetry, white, 56);
AT (NdColourimetry, knee, 96);
AT (NdDeviceInfo, name, 8);
AT (NdDeviceInfo, problem, 16);

#endif

G_STATIC_ASSERT (ND_GRID == 128);
