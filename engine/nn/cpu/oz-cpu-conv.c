/* Convolutions and linear layers through oneDNN, versions 2 and 3. */
#include "engine/nn/cpu/oz-cpu-private.h"

#define TRY(call)                                                                                  \
  do {                                                                                             \
    dnnl_status_t failure = (call);                                                                \
    if (failure != dnnl_success)                                                                   \
      return failure;                                                                              \
  } while (0)

/* Version 2 describes memory in a struct, version 3 in an object. */
#if DNNL_VERSION_MAJOR < 3
typedef dnnl_memory_desc_t Layout;
typedef const dnnl_memory_desc_t *LayoutRef;
#define LAYOUT_REF(layout) (&(layout))
#define layout_init dnnl_memory_desc_init_by_tag
#define layout_clear(layout) ((void)(layout))
#define append_eltwise(ops, algorithm) dnnl_post_ops_append_eltwise(ops, 1, algorithm, 0, 0)
#else
typedef dnnl_memory_desc_t Layout;
typedef const_dnnl_memory_desc_t LayoutRef;
#define LAYOUT_REF(layout) (layout)
#define layout_init dnnl_memory_desc_create_with_tag
#define layout_clear dnnl_memory_desc_destroy
#define append_eltwise(ops, algorithm) dnnl_post_ops_append_eltwise(ops, algorithm, 0, 0)
#endif

enum { SOURCE, RESULT, SCRATCH, N_OPERANDS };

struct _OzCpuConv {
  dnnl_primitive_t primitive;
  dnnl_memory_t weight, bias;
  size_t scratch_size;
  int n_workers;
  dnnl_memory_t operands[][N_OPERANDS]; /* for each worker */
};

/* What is needed only while making one. */
typedef struct {
  int n_axes;
  Layout source, result, bias, given_weight, any_weight;
  dnnl_post_ops_t post_ops;
  dnnl_primitive_attr_t attributes;
  dnnl_primitive_desc_t description, packing_description;
  dnnl_primitive_t packing;
  dnnl_memory_t unpacked;
  dnnl_stream_t stream;
} Setup;

static void setup_clear(Setup *setup) {
  layout_clear(setup->source);
  layout_clear(setup->result);
  layout_clear(setup->bias);
  layout_clear(setup->given_weight);
  layout_clear(setup->any_weight);
  dnnl_post_ops_destroy(setup->post_ops);
  dnnl_primitive_attr_destroy(setup->attributes);
  dnnl_primitive_desc_destroy(setup->description);
  dnnl_primitive_desc_destroy(setup->packing_description);
  dnnl_primitive_destroy(setup->packing);
  dnnl_memory_destroy(setup->unpacked);
  dnnl_stream_destroy(setup->stream);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Setup, setup_clear)

static void copy_axes(const Setup *setup, const int from[3], int offset, dnnl_dim_t *to) {
  for (int i = 0; i < setup->n_axes; i++)
    to[i] = from[3 - setup->n_axes + i] + offset;
}

static dnnl_status_t describe_tensor(const Setup *setup, OzTensorShape shape, Layout *layout) {
  dnnl_dims_t size = {1, shape.channels};
  copy_axes(setup, shape.size, 0, size + 2);
  return layout_init(layout, 2 + setup->n_axes, size, dnnl_f32,
                     setup->n_axes == 2 ? dnnl_nhwc : dnnl_ndhwc);
}

static dnnl_status_t describe_operands(Setup *setup, const OzNode *node, OzTensorShape input) {
  /* By transposed, ungrouped and 3D. oneDNN lists outputs before inputs in either case. */
  const dnnl_format_tag_t orders[2][2][2] = {{{dnnl_goihw, dnnl_goidhw}, {dnnl_oihw, dnnl_oidhw}},
                                             {{dnnl_giohw, dnnl_giodhw}, {dnnl_iohw, dnnl_iodhw}}};
  int groups = node->conv.groups, ungrouped = groups == 1, rank = 3 - ungrouped + setup->n_axes;
  dnnl_dims_t size = {groups, node->shape.channels / groups, input.channels / groups};
  copy_axes(setup, node->conv.kernel, 0, size + 3);
  TRY(layout_init(&setup->given_weight, rank, size + ungrouped, dnnl_f32,
                  orders[node->conv.transposed][ungrouped][setup->n_axes == 3]));
  TRY(layout_init(&setup->any_weight, rank, size + ungrouped, dnnl_f32, dnnl_format_tag_any));
  TRY(layout_init(&setup->bias, 1, (dnnl_dims_t){node->shape.channels}, dnnl_f32, dnnl_a));
  TRY(describe_tensor(setup, input, &setup->source));
  return describe_tensor(setup, node->shape, &setup->result);
}

static dnnl_status_t describe_fusion(Setup *setup, const OzNode *node) {
  const dnnl_alg_kind_t algorithms[] = {[OZ_RELU] = dnnl_eltwise_relu,
                                        [OZ_GELU] = dnnl_eltwise_gelu_erf,
                                        [OZ_SIGMOID] = dnnl_eltwise_logistic};
  TRY(dnnl_post_ops_create(&setup->post_ops));
  if (node->activation != OZ_IDENTITY)
    TRY(append_eltwise(setup->post_ops, algorithms[node->activation]));
  TRY(dnnl_primitive_attr_create(&setup->attributes));
  TRY(dnnl_primitive_attr_set_post_ops(setup->attributes, setup->post_ops));
  return dnnl_primitive_attr_set_scratchpad_mode(setup->attributes, dnnl_scratchpad_mode_user);
}

static dnnl_status_t choose_kernel(Setup *setup, const OzConv *conv, dnnl_engine_t engine) {
  dnnl_alg_kind_t direct = conv->transposed ? dnnl_deconvolution_direct : dnnl_convolution_direct;
  dnnl_dims_t stride, gaps, padding;
  copy_axes(setup, conv->stride, 0, stride);
  copy_axes(setup, conv->dilation, -1, gaps);
  copy_axes(setup, conv->padding, 0, padding);
#if DNNL_VERSION_MAJOR < 3
  dnnl_convolution_desc_t operation;
  __auto_type describe = dnnl_dilated_convolution_forward_desc_init;
  if (conv->transposed)
    describe = dnnl_dilated_deconvolution_forward_desc_init;
  TRY(describe(&operation, dnnl_forward_inference, direct, &setup->source, &setup->any_weight,
               &setup->bias, &setup->result, stride, gaps, padding, padding));
  return dnnl_primitive_desc_create(&setup->description, &operation, setup->attributes, engine,
                                    NULL);
#else
  __auto_type describe = dnnl_convolution_forward_primitive_desc_create;
  if (conv->transposed)
    describe = dnnl_deconvolution_forward_primitive_desc_create;
  return describe(&setup->description, engine, dnnl_forward_inference, direct, setup->source,
                  setup->any_weight, setup->bias, setup->result, stride, gaps, padding, padding,
                  setup->attributes);
#endif
}

static dnnl_status_t pack_weights(Setup *setup, const OzNode *node, dnnl_engine_t engine,
                                  OzCpuConv *conv) {
  LayoutRef given = LAYOUT_REF(setup->given_weight);
  LayoutRef packed = dnnl_primitive_desc_query_md(setup->description, dnnl_query_weights_md, 0);
  TRY(dnnl_memory_create(&conv->bias, LAYOUT_REF(setup->bias), engine, node->bias));
  TRY(dnnl_memory_create(&setup->unpacked, given, engine, node->weight));
  TRY(dnnl_memory_create(&conv->weight, packed, engine, DNNL_MEMORY_ALLOCATE));
  TRY(dnnl_reorder_primitive_desc_create(&setup->packing_description, given, engine, packed, engine,
                                         NULL));
  TRY(dnnl_primitive_create(&setup->packing, setup->packing_description));
  TRY(dnnl_stream_create(&setup->stream, engine, dnnl_stream_default_flags));
  const dnnl_exec_arg_t arguments[] = {{DNNL_ARG_FROM, setup->unpacked},
                                       {DNNL_ARG_TO, conv->weight}};
  TRY(dnnl_primitive_execute(setup->packing, setup->stream, G_N_ELEMENTS(arguments), arguments));
  return dnnl_stream_wait(setup->stream);
}

dnnl_status_t oz_cpu_conv_new(const OzNode *node, OzTensorShape input, dnnl_engine_t engine,
                              int n_workers, OzCpuConv **result) {
  OzCpuConv *conv = *result = g_malloc0(sizeof *conv + n_workers * sizeof conv->operands[0]);
  conv->n_workers = n_workers;
  g_auto(Setup) setup = {.n_axes = oz_conv_is_flat(&node->conv, input) ? 2 : 3};
  TRY(describe_operands(&setup, node, input));
  TRY(describe_fusion(&setup, node));
  TRY(choose_kernel(&setup, &node->conv, engine));
  TRY(dnnl_primitive_create(&conv->primitive, setup.description));
  TRY(pack_weights(&setup, node, engine, conv));

  LayoutRef scratch = dnnl_primitive_desc_query_md(setup.description, dnnl_query_scratchpad_md, 0);
  LayoutRef layouts[N_OPERANDS] = {LAYOUT_REF(setup.source), LAYOUT_REF(setup.result), scratch};
  conv->scratch_size = dnnl_memory_desc_get_size(scratch);
  for (int worker = 0; worker < n_workers; worker++)
    for (int i = 0; i < N_OPERANDS; i++)
      TRY(dnnl_memory_create(&conv->operands[worker][i], layouts[i], engine, DNNL_MEMORY_NONE));
  return dnnl_success;
}

void oz_cpu_conv_free(OzCpuConv *conv) {
  for (int worker = 0; worker < conv->n_workers; worker++)
    for (int i = 0; i < N_OPERANDS; i++)
      dnnl_memory_destroy(conv->operands[worker][i]);
  dnnl_memory_destroy(conv->weight);
  dnnl_memory_destroy(conv->bias);
  dnnl_primitive_destroy(conv->primitive);
  g_free(conv);
}

size_t oz_cpu_conv_scratch_size(const OzCpuConv *conv) {
  return conv->scratch_size;
}

dnnl_status_t oz_cpu_conv_run(const OzCpuConv *conv, const OzCpuCall *call, int worker,
                              dnnl_stream_t stream, void *scratch) {
  const dnnl_memory_t *operands = conv->operands[worker];
  void *places[N_OPERANDS] = {(void *)call->a, call->out, scratch};
  for (int i = 0; i < N_OPERANDS; i++)
    TRY(dnnl_memory_set_data_handle(operands[i], places[i]));
  const dnnl_exec_arg_t arguments[] = {
      {DNNL_ARG_SRC, operands[SOURCE]},
      {DNNL_ARG_WEIGHTS, conv->weight},
      {DNNL_ARG_BIAS, conv->bias},
      {DNNL_ARG_DST, operands[RESULT]},
      {DNNL_ARG_SCRATCHPAD, operands[SCRATCH]},
  };
  TRY(dnnl_primitive_execute(conv->primitive, stream, G_N_ELEMENTS(arguments), arguments));
  TRY(dnnl_stream_wait(stream));
  /* oneDNN could add the residual too, but on ARM64 its version 2.6 gets that sum wrong. */
  const size_t count = call->b != NULL ? oz_shape_count(call->node->shape) : 0;
  for (size_t i = 0; i < count; i++)
    call->out[i] += call->b[i];
  return dnnl_success;
}
