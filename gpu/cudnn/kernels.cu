/* SPDX-License-Identifier: GPL-3.0-or-later */
/* All that the cudnn engine computes without cuDNN. */

#include "gpu/cudnn/layers/epilogue.cuh"
#include "gpu/cudnn/layers/frame.cuh"
#include "gpu/cudnn/layers/pool.cuh"
#include "gpu/cudnn/layers/shuffle.cuh"
#include "gpu/cudnn/train/adam.cuh"
#include "gpu/cudnn/train/input.cuh"
#include "gpu/cudnn/train/loss.cuh"
