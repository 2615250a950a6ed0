/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A model in memory: a graph of fused layers and the transform around it.
 *
 * Every tensor is an endless plane whose origin is the picture's. A layer's padding therefore pads
 * nothing: it only says where the kernel sits, and nd_model_plan () says which part of each plane
 * a result needs. Only training works on finite patches, where padding pads as in PyTorch and a
 * layer's output covers the same part of the picture as its input.
 *
 * Tensor 0 is the graph's input and tensor i + 1 the output of layer i.
 */

#pragma once

#include "net/transform/transform.h"

G_BEGIN_DECLS

#define ND_MAX_LAYERS 256
#define ND_MAX_CHANNELS 1024
#define ND_NO_TENSOR (-1)

/* The formulas are for rows, with k from 0 to kernel - 1 and `top` from the padding. */
typedef enum
{
  ND_OP_CONV,         /* out[y] = sum over k of w[k] in[y stride + k dilation - top] */
  ND_OP_DECONV,       /* out[y stride + k dilation - top] += w[k] in[y] */
  ND_OP_MAX_POOL,     /* out[y] = largest in[y stride + k - top] */
  ND_OP_AVERAGE_POOL, /* out[y] = mean of in[y stride + k - top] */
  ND_OP_SHUFFLE,      /* out[y stride + j][x stride + i][c] = in[y][x][(c stride + j) stride + i] */
  ND_OP_IDENTITY,     /* out = in: an activation or an addition that stands alone */
} NdOp;

/* Around the input, or for ND_OP_DECONV cut from the output. There `bottom` and `right` may be
 * negative, which is PyTorch's output_padding. */
typedef struct
{
  int top, bottom, left, right;
} NdPadding;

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
  int kernel, stride;   /* both are the factor for ND_OP_SHUFFLE, and 1 for ND_OP_IDENTITY */
  int dilation, groups; /* 1 except in convolutions */
  NdPadding padding;
  gboolean count_padding; /* whether an average in a patch divides by the padding's pixels too */
  int scale;              /* pixels of the graph's input to one of this layer's output */
  float *weights;         /* [out][row][column][in / groups] for both convolutions, else NULL */
  float *bias;            /* or NULL; only convolutions have one */
  float *slopes;          /* for ND_ACTIVATION_PRELU */
} NdLayer;

static inline gboolean
nd_layer_convolves (const NdLayer *layer)
{
  return layer->op == ND_OP_CONV || layer->op == ND_OP_DECONV;
}

static inline gboolean
nd_layer_enlarges (const NdLayer *layer)
{
  return layer->op == ND_OP_DECONV || layer->op == ND_OP_SHUFFLE;
}

/* Pixels from the kernel's first tap to its last. */
static inline int
nd_layer_span (const NdLayer *layer)
{
  return (layer->kernel - 1) * layer->dilation + 1;
}

static inline gsize
nd_layer_weight_count (const NdLayer *layer)
{
  const gsize taps = nd_layer_convolves (layer) ? (gsize) layer->kernel * layer->kernel : 0;
  return taps * layer->out_channels * (layer->in_channels / layer->groups);
}

/* Whether it is a dense, centred convolution, or a transposed one whose kernel is its stride. An
 * engine that knows only those must refuse the others with ND_ERROR_UNSUPPORTED. */
static inline gboolean
nd_layer_is_plain (const NdLayer *layer)
{
  const NdPadding *p = &layer->padding;

  return nd_layer_convolves (layer) && layer->dilation == 1 && layer->groups == 1
         && p->top == p->bottom && p->top == p->left && p->top == p->right
         && (layer->op == ND_OP_CONV || (layer->kernel == layer->stride && p->top == 0));
}

static inline NdPadding
nd_padding_all (int pixels)
{
  const NdPadding padding = { pixels, pixels, pixels, pixels };
  return padding;
}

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

/* Whether it undoes colour fringes when it is told the shifts. */
static inline gboolean
nd_model_takes_shifts (const NdModel *model)
{
  return nd_transform_form (&model->transform)->shifts;
}

/* Reads a .safetensors or a classic .cnn file, whatever its name. */
NdModel *nd_model_load (const char *path, GError **error);
NdModel *nd_model_from_bytes (GBytes *bytes, const char *name, GError **error);
void nd_model_free (NdModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdModel, nd_model_free)

/* Where the user's own models are listed from. It need not exist. */
char *nd_model_user_folder (void);

/* The classic three layers with random weights, to be trained. */
NdModel *nd_model_new_classic (guint32 seed);

/* A model's files, which nd_model_from_bytes () reads again. The first rounds to half precision. */
GBytes *nd_model_to_safetensors (const NdModel *model, const char *name, const char *description);
gboolean nd_model_fits_cnn (const NdModel *model);
GBytes *nd_model_to_cnn (const NdModel *model);

/* All that training changes, as one list: each layer's weights, bias and slopes. */
gsize nd_model_count_parameters (const NdModel *model);
float *nd_model_get_parameters (const NdModel *model);
void nd_model_set_parameters (NdModel *model, const float *values);

int nd_model_channels (const NdModel *model, int tensor);
int nd_model_scale (const NdModel *model, int tensor);
/* The last layer that reads the tensor, or -1. */
int nd_model_last_use (const NdModel *model, int tensor);

/* Fills rects[0 .. tensor] with the part of each tensor, in its own pixels, that `wanted` of
 * `tensor` depends on. A tensor that plays no part gets width 0. */
void nd_model_plan (const NdModel *model, int tensor, const NdRect *wanted, NdRect *rects);

/* The floating-point operations of the convolutions behind that much of a layer's or the graph's
 * output, with two to a multiply-add. */
double nd_layer_cost (const NdLayer *layer, const NdRect *output);
double nd_model_cost (const NdModel *model, const NdRect *output);

G_END_DECLS
