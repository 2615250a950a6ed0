/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A model in memory: a graph of fused layers and the transform around it.
 *
 * Every tensor is an endless plane whose origin is the picture's. A layer's padding therefore pads
 * nothing: it only says where the kernel sits, and nd_model_plan () says which part of each plane
 * a result needs. Tensor 0 is the graph's input and tensor i + 1 the output of layer i.
 */

#pragma once

#include "neural-demosaic.h"

G_BEGIN_DECLS

#define ND_MAX_LAYERS 256
#define ND_MAX_CHANNELS 1024
#define ND_NO_TENSOR (-1)

typedef enum
{
  ND_OP_CONV,   /* out[y] = sum over k of w[k] in[y stride + k - padding] */
  ND_OP_DECONV, /* out[y stride + k] = w[k] in[y]; the kernel is as large as the stride */
} NdOp;

typedef enum
{
  ND_ACTIVATION_NONE,
  ND_ACTIVATION_RELU,
  ND_ACTIVATION_PRELU,
} NdActivation;

/* output = activation (op (input) + bias) + residual */
typedef struct
{
  char *name; /* of the last operation in the file that was fused into this layer */
  NdOp op;
  NdActivation activation;
  int input;
  int residual; /* or ND_NO_TENSOR */
  int in_channels, out_channels;
  int kernel, stride, padding;
  int scale;      /* pixels of the graph's input to one of this layer's output */
  float *weights; /* [out][row][column][in], for both operations */
  float *bias;    /* or NULL */
  float *slopes;  /* for ND_ACTIVATION_PRELU */
} NdLayer;

typedef enum
{
  ND_TRANSFORM_PACKED,  /* 8 channels in and 12 out, at half size: see pack.h */
  ND_TRANSFORM_CLASSIC, /* 3 channels in and out, at full size: see classic.h */
} NdTransformKind;

typedef struct
{
  NdTransformKind kind;
  float input_scale, sigma_scale, output_scale, lift_sigmas;
} NdTransform;

typedef struct
{
  char *name;
  NdTransform transform;
  NdLayer *layers;
  int n_layers;
  int cell;  /* mosaic pixels to one pixel of the graph's input */
  int align; /* mosaic pixels after which the strides repeat; even, and a divisor of ND_GRID */
  int halo;  /* mosaic pixels that an aligned tile needs on each side; a multiple of `align` */
} NdModel;

/* Reads a .safetensors or a classic .cnn file, whatever its name. */
NdModel *nd_model_load (const char *path, GError **error);
NdModel *nd_model_from_bytes (GBytes *bytes, const char *name, GError **error);
void nd_model_free (NdModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdModel, nd_model_free)

int nd_model_channels (const NdModel *model, int tensor);
int nd_model_scale (const NdModel *model, int tensor);
/* The last layer that reads the tensor, or -1. */
int nd_model_last_use (const NdModel *model, int tensor);

/* Fills rects[0 .. tensor] with the part of each tensor, in its own pixels, that `wanted` of
 * `tensor` depends on. A tensor that plays no part gets width 0. */
void nd_model_plan (const NdModel *model, int tensor, const NdRect *wanted, NdRect *rects);

G_END_DECLS
