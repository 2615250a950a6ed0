/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One call into cuDNN, described as a graph. */

#include "gpu/cudnn/operation.h"

#include <stdbool.h>

/* The attributes that mean the same in each direction's descriptor. */
static const struct
{
  cudnnBackendDescriptorType_t type;
  cudnnBackendAttributeName_t x, w, y, convolution, alpha, beta;
} directions[] = {
  [ND_DIRECTION_FORWARD] = {
    CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA,
  },
  [ND_DIRECTION_BACKWARD_DATA] = {
    CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA,
  },
  [ND_DIRECTION_BACKWARD_FILTER] = {
    CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA,
  },
};

static const cudnnDataType_t sum_type = CUDNN_DATA_FLOAT;

int
nd_operation_count_slots (const NdOperation *operation)
{
  return operation->fusion == ND_FUSION_BIAS_RELU ? ND_N_SLOTS : ND_SLOT_Z;
}

/* An id beyond the slots makes a tensor that lives only inside a fused kernel. */
static NdDescriptor
tensor (NdBuilder *b, const NdOperation *operation, int id, NdCudnnShape shape)
{
  const bool is_virtual = id >= ND_N_SLOTS;
  const cudnnDataType_t type = is_virtual || !operation->half ? sum_type : CUDNN_DATA_HALF;
  const int64_t row = (int64_t) shape.width * shape.channels;
  const int64_t sizes[] = { shape.batch, shape.channels, shape.height, shape.width };
  const int64_t strides[] = { shape.height * row, 1, row, shape.channels };
  NdDescriptor d = nd_builder_create (b, CUDNN_BACKEND_TENSOR_DESCRIPTOR);

  nd_builder_set (b, d, CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &type);
  nd_builder_set (b, d, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 4, sizes);
  nd_builder_set (b, d, CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, 4, strides);
  nd_builder_set (b, d, CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, 1, &is_virtual);
  nd_builder_set_int (b, d, CUDNN_ATTR_TENSOR_UNIQUE_ID, id);
  nd_builder_set_int (b, d, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, 32);
  return nd_builder_finalize (b, d, "tensor");
}

static void
set_pair (NdBuilder *b, NdDescriptor d, cudnnBackendAttributeName_t name, int64_t y, int64_t x)
{
  nd_builder_set (b, d, name, CUDNN_TYPE_INT64, 2, (int64_t[]) { y, x });
}

static void
set_float (NdBuilder *b, NdDescriptor d, cudnnBackendAttributeName_t name, int value)
{
  nd_builder_set (b, d, name, CUDNN_TYPE_FLOAT, 1, &(float) { (float) value });
}

static NdDescriptor
geometry (NdBuilder *b, const NdOperation *operation)
{
  const cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
  NdDescriptor d = nd_builder_create (b, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);

  nd_builder_set (b, d, CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &sum_type);
  nd_builder_set (b, d, CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, 1, &mode);
  nd_builder_set_int (b, d, CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, 2);
  set_pair (b, d, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, operation->padding_y, operation->padding_x);
  set_pair (b, d, CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, operation->padding_y, operation->padding_x);
  set_pair (b, d, CUDNN_ATTR_CONVOLUTION_DILATIONS, operation->dilation, operation->dilation);
  set_pair (b, d, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, operation->stride, operation->stride);
  return nd_builder_finalize (b, d, "convolution");
}

static NdDescriptor
convolution (NdBuilder *b, const NdOperation *operation, NdDescriptor y)
{
  /* cuDNN tells the groups from the channels. */
  const NdCudnnShape filter = { operation->y.channels, operation->kernel, operation->kernel,
                                operation->x.channels / operation->groups };
  const NdDirection i = operation->direction;
  NdDescriptor d = nd_builder_create (b, directions[i].type);

  nd_builder_link (b, d, directions[i].x, tensor (b, operation, ND_SLOT_X, operation->x));
  nd_builder_link (b, d, directions[i].w, tensor (b, operation, ND_SLOT_W, filter));
  nd_builder_link (b, d, directions[i].y, y);
  nd_builder_link (b, d, directions[i].convolution, geometry (b, operation));
  set_float (b, d, directions[i].alpha, 1);
  set_float (b, d, directions[i].beta, operation->fusion == ND_FUSION_ACCUMULATE);
  return nd_builder_finalize (b, d, "convolution operation");
}

/* y = mode (x, weight * other); an activation has no `other`. */
static NdDescriptor
pointwise (NdBuilder *b, cudnnPointwiseMode_t mode, NdDescriptor x, NdDescriptor other, int weight,
           NdDescriptor y)
{
  NdDescriptor function = nd_builder_create (b, CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
  NdDescriptor d = nd_builder_create (b, CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);

  nd_builder_set (b, function, CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, 1, &mode);
  nd_builder_set (b, function, CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, 1, &sum_type);
  nd_builder_finalize (b, function, "pointwise");

  nd_builder_link (b, d, CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, function);
  nd_builder_link (b, d, CUDNN_ATTR_OPERATION_POINTWISE_XDESC, x);
  nd_builder_link (b, d, CUDNN_ATTR_OPERATION_POINTWISE_YDESC, y);
  if (other)
    nd_builder_link (b, d, CUDNN_ATTR_OPERATION_POINTWISE_BDESC, other);
  set_float (b, d, CUDNN_ATTR_OPERATION_POINTWISE_ALPHA1, 1);
  set_float (b, d, CUDNN_ATTR_OPERATION_POINTWISE_ALPHA2, weight);
  return nd_builder_finalize (b, d, "pointwise operation");
}

/* The precompiled kernels know this chain of four, so z is there, weighted with 0. */
static int
fused_chain (NdBuilder *b, const NdOperation *operation, NdDescriptor *nodes)
{
  const NdCudnnShape y = operation->y;
  NdDescriptor z = tensor (b, operation, ND_SLOT_Z, y);
  NdDescriptor bias = tensor (b, operation, ND_SLOT_BIAS, (NdCudnnShape) { 1, 1, 1, y.channels });
  NdDescriptor convolved = tensor (b, operation, ND_N_SLOTS, y);
  NdDescriptor added = tensor (b, operation, ND_N_SLOTS + 1, y);
  NdDescriptor biased = tensor (b, operation, ND_N_SLOTS + 2, y);

  nodes[0] = convolution (b, operation, convolved);
  nodes[1] = pointwise (b, CUDNN_POINTWISE_ADD, convolved, z, 0, added);
  nodes[2] = pointwise (b, CUDNN_POINTWISE_ADD, added, bias, 1, biased);
  nodes[3] =
      pointwise (b, CUDNN_POINTWISE_RELU_FWD, biased, NULL, 1, tensor (b, operation, ND_SLOT_Y, y));
  return 4;
}

NdDescriptor
nd_operation_build (NdBuilder *builder, cudnnHandle_t handle, const NdOperation *operation)
{
  NdDescriptor nodes[4];
  int count = 1;

  if (operation->fusion == ND_FUSION_BIAS_RELU)
    count = fused_chain (builder, operation, nodes);
  else
    nodes[0] =
        convolution (builder, operation, tensor (builder, operation, ND_SLOT_Y, operation->y));

  NdDescriptor graph = nd_builder_create (builder, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  nd_builder_set (builder, graph, CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                  count, (void *) nodes);
  nd_builder_set (builder, graph, CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, 1,
                  (void *) &handle);
  return nd_builder_finalize (builder, graph, "operation graph");
}
