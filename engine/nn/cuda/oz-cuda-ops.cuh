/* The operations whose cost is that of moving their operands. */

/* Threads that share a position, when reducing over channels. */
#define TEAM 8
/* Channels that share a block, when reducing over positions. */
#define POOL_CHANNELS 16

static __device__ __forceinline__ float activate(OzActivation activation, float x) {
  switch (activation) {
  case OZ_RELU:
    return x < 0 ? 0 : x;
  case OZ_LEAKY_RELU:
    return x < 0 ? OZ_LEAKY_SLOPE * x : x;
  case OZ_GELU:
    return 0.5f * x * (1 + erff(x * 0.70710678f));
  case OZ_SIGMOID:
    return 1 / (1 + expf(-x));
  default:
    return x;
  }
}

/* What follows a convolution's products, or an instance norm's statistics, for channel `c`. */
static __device__ __forceinline__ float finish(const OzCudaCall *call, unsigned c, float value,
                                               float residual) {
  const OzNode *node = &call->node;
  if (node->op == OZ_OP_CONV)
    return activate(node->activation, value + node->bias[c]) + residual;
  value = (value - call->scratch[c]) * call->scratch[node->shape.channels + c] + node->bias[c];
  return activate(node->activation, value + residual);
}

/* Memory is quickest in loads of 16 bytes. */
#define VECTOR 8
typedef struct __attribute__((aligned(16))) {
  OzCudaValue values[VECTOR];
} Vector;

/* For channels in whole vectors. */
KERNEL(finish_vectors, OzCudaCall, call) {
  const unsigned channels = call.node.shape.channels, i = thread_number();
  if (i >= positions_in(call.node.shape) * channels / VECTOR)
    return;
  const size_t at = sample_start(call.node.shape) + (size_t)i * VECTOR;
  const int is_conv = call.node.op == OZ_OP_CONV;
  const int adds = call.b != NULL && !(is_conv && call.b == call.out);
  Vector vector = *(const Vector *)((is_conv ? call.out : call.a) + at), residual = vector;
  if (adds)
    residual = *(const Vector *)(call.b + at);
  UNROLLED
  for (unsigned n = 0; n < VECTOR; n++)
    store(&vector.values[n], finish(&call, i * VECTOR % channels + n, load(&vector.values[n]),
                                    adds ? load(&residual.values[n]) : 0));
  *(Vector *)(call.out + at) = vector;
}

KERNEL(elementwise, OzCudaCall, call) {
  const OzNode *node = &call.node;
  const unsigned channels = node->shape.channels, i = thread_number();
  if (i >= positions_in(node->shape) * channels)
    return;
  const size_t at = sample_start(node->shape) + i;
  float value;
  if (node->op == OZ_OP_CONV) {
    value = finish(&call, i % channels, load(call.out + at),
                   call.b != NULL && call.b != call.out ? load(call.b + at) : 0);
  } else if (node->op == OZ_OP_ADD_CONSTANT) {
    value = load(call.a + at) + node->weight[i];
  } else if (node->op == OZ_OP_MUL) {
    unsigned gate = positions_in(call.b_shape) > 1 ? i / channels : i % call.b_shape.channels;
    value = load(call.a + at) * load(call.b + sample_start(call.b_shape) + gate);
  } else {
    value =
        activate(node->activation, load(call.a + at) + (call.b != NULL ? load(call.b + at) : 0));
  }
  store(call.out + at, value);
}

/* Rows run on through the depth. */
KERNEL(rearrange, OzCudaCall, call) {
  const OzNode *node = &call.node;
  const unsigned channels = node->shape.channels, i = thread_number();
  if (i >= positions_in(node->shape) * channels)
    return;
  const unsigned c = i % channels, position = i / channels, f = node->factor;
  const unsigned row = position / node->shape.size[2], column = position % node->shape.size[2];
  const unsigned in_width = call.a_shape.size[2], in_channels = call.a_shape.channels;
  const OzCudaValue *a = call.a + sample_start(call.a_shape);
  OzCudaValue *out = call.out + sample_start(node->shape) + i;

  if (node->op == OZ_OP_CONCAT) {
    *out = c < in_channels ? a[position * in_channels + c]
                           : call.b[sample_start(call.b_shape) +
                                    (position * call.b_shape.channels + c - in_channels)];
  } else if (node->op == OZ_OP_DEPTH_TO_SPACE) {
    *out = a[(row / f * in_width + column / f) * in_channels +
             (row % f * f + column % f) * channels + c];
  } else if (node->op == OZ_OP_MIRROR) {
    const unsigned y = node->mirror & OZ_MIRROR_ROWS ? node->shape.size[1] - 1 - row : row;
    const unsigned x = node->mirror & OZ_MIRROR_COLUMNS ? in_width - 1 - column : column;
    *out = a[(y * in_width + x) * channels + c];
  } else if (node->op == OZ_OP_SPACE_TO_DEPTH) {
    const unsigned run = f * in_channels;
    *out = a[((row * f + c / run) * in_width + column * f) * in_channels + c % run];
  } else {
    float sum = 0;
    for (unsigned y = row * f; y < (row + 1) * f; y++)
      for (unsigned x = column * f; x < (column + 1) * f; x++)
        sum += load(&a[(y * in_width + x) * channels + c]);
    store(out, sum / (float)(f * f));
  }
}

/* The sum or maximum over the `count` threads from `first` in steps of `step`. All threads of the
 * block must call it. */
static __device__ __forceinline__ float combine(float value, int maximum, unsigned first,
                                                unsigned step, unsigned count) {
  __shared__ float parts[BLOCK];
  __syncthreads();
  parts[threadIdx.x] = value;
  __syncthreads();
  float result = parts[first];
  for (unsigned i = 1; i < count; i++)
    result = maximum ? fmaxf(result, parts[first + i * step]) : result + parts[first + i * step];
  return result;
}

/* Layer norm, or the mean and maximum over channels. */
KERNEL(across_channels, OzCudaCall, call) {
  const unsigned position = thread_number() / TEAM, member = threadIdx.x % TEAM;
  const unsigned leader = threadIdx.x - member, width = call.a_shape.channels;
  /* Threads past the end have nothing to read, but must still reach the barriers. */
  const unsigned channels = position < positions_in(call.a_shape) ? width : 0;
  const size_t start = sample_start(call.a_shape) + (size_t)position * width;
  float sum = 0, peak = -INFINITY, squares = 0;
  for (unsigned c = member; c < channels; c += TEAM) {
    float value = load(call.a + start + c);
    sum += value;
    peak = fmaxf(peak, value);
  }
  const float mean = combine(sum, 0, leader, 1, TEAM) / (float)width;

  if (call.node.op == OZ_OP_MEAN_AND_MAX) {
    peak = combine(peak, 1, leader, 1, TEAM);
    if (channels > 0 && member < 2)
      store(call.out + sample_start(call.node.shape) + (2 * position + member),
            member ? peak : mean);
    return;
  }
  for (unsigned c = member; c < channels; c += TEAM) {
    float deviation = load(call.a + start + c) - mean;
    squares += deviation * deviation;
  }
  const float scale =
      1 / sqrtf(combine(squares, 0, leader, 1, TEAM) / (float)width + OZ_NORM_EPSILON);
  for (unsigned c = member; c < channels; c += TEAM)
    store(call.out + start + c,
          (load(call.a + start + c) - mean) * scale * call.node.weight[c] + call.node.bias[c]);
}

KERNEL(across_positions, OzCudaCall, call) {
  const unsigned channels = call.a_shape.channels, positions = positions_in(call.a_shape);
  const unsigned column = threadIdx.x % POOL_CHANNELS, c = blockIdx.x * POOL_CHANNELS + column;
  const unsigned rows = BLOCK / POOL_CHANNELS;
  const int maximum = call.node.op == OZ_OP_GLOBAL_MAX;
  float result = maximum ? -INFINITY : 0;
  for (unsigned p = threadIdx.x / POOL_CHANNELS; c < channels && p < positions; p += rows) {
    float value = load(call.a + sample_start(call.a_shape) + (p * channels + c));
    result = maximum ? fmaxf(result, value) : result + value;
  }
  result = combine(result, maximum, column, POOL_CHANNELS, rows);
  if (c < channels && threadIdx.x == column)
    store(call.out + sample_start(call.node.shape) + c,
          maximum ? result : result / (float)positions);
}

/* An instance norm's scratch holds each channel's mean, then its scale, then a sum and a sum of
 * squares from each of so many threads. Those are taken about the first position, which keeps their
 * rounding small however far the mean lies from zero. */
static __host__ __device__ __forceinline__ unsigned norm_parts(OzTensorShape shape) {
  const unsigned positions = (unsigned)shape.size[0] * shape.size[1] * shape.size[2];
  const unsigned most = OZ_CUDA_SCRATCH_BYTES / 32 / shape.channels, wanted = positions / 32 + 1;
  return wanted < most ? wanted : most;
}

KERNEL(sum_parts, OzCudaCall, call) {
  const unsigned channels = call.a_shape.channels, i = thread_number();
  const unsigned step = norm_parts(call.a_shape) * channels;
  if (i >= step)
    return;
  const float origin = load(call.a + i % channels);
  float sum = 0, squares = 0;
  for (unsigned at = i; at < positions_in(call.a_shape) * channels; at += step) {
    const float value = load(call.a + at) - origin;
    sum += value;
    squares += value * value;
  }
  call.scratch[2 * channels + i] = sum;
  call.scratch[2 * channels + step + i] = squares;
}

/* A patch's channels fill whole blocks. */
KERNEL(join_parts, OzCudaCall, call) {
  const unsigned channels = call.a_shape.channels, parts = norm_parts(call.a_shape);
  const unsigned column = threadIdx.x % POOL_CHANNELS, c = blockIdx.x * POOL_CHANNELS + column;
  const unsigned rows = BLOCK / POOL_CHANNELS;
  float sum = 0, squares = 0;
  for (unsigned part = threadIdx.x / POOL_CHANNELS; part < parts; part += rows) {
    sum += call.scratch[(2 + part) * channels + c];
    squares += call.scratch[(2 + parts + part) * channels + c];
  }
  const float count = (float)positions_in(call.a_shape);
  const float mean = combine(sum, 0, column, POOL_CHANNELS, rows) / count;
  const float variance = combine(squares, 0, column, POOL_CHANNELS, rows) / count - mean * mean;
  if (threadIdx.x != column)
    return;
  call.scratch[c] = load(call.a + c) + mean;
  call.scratch[channels + c] = call.node.weight[c] / sqrtf(fmaxf(variance, 0) + OZ_NORM_EPSILON);
}

KERNEL(pool, OzCudaCall, call) {
  const int *size = call.node.shape.size, *in = call.a_shape.size, *block = call.node.block;
  const unsigned channels = call.a_shape.channels, i = thread_number(), position = i / channels;
  if (position >= positions_in(call.node.shape))
    return;
  const unsigned z = position / size[2] / size[1] * block[0];
  const unsigned y = position / size[2] % size[1] * block[1], x = position % size[2] * block[2];
  float sum = 0;
  for (int dz = 0; dz < block[0]; dz++)
    for (int dy = 0; dy < block[1]; dy++)
      for (int dx = 0; dx < block[2]; dx++)
        sum +=
            load(&call.a[(((z + dz) * in[1] + y + dy) * in[2] + x + dx) * channels + i % channels]);
  store(call.out + i, sum / (float)(block[0] * block[1] * block[2]));
}

void oz_cuda_measure_channels(const OzCudaCall *call, cudaStream_t stream) {
  LAUNCH(sum_parts, blocks_for((size_t)norm_parts(call->a_shape) * call->a_shape.channels, BLOCK),
         1, BLOCK, stream, *call);
  LAUNCH(join_parts, call->a_shape.channels / POOL_CHANNELS, 1, BLOCK, stream, *call);
}

void oz_cuda_compute(const OzCudaCall *call, cudaStream_t stream) {
  const unsigned element_blocks = blocks_for(oz_shape_count(call->node.shape), BLOCK);
  const unsigned vector_blocks = blocks_for(element_blocks, VECTOR);
  switch (call->node.op) {
  case OZ_OP_CONV:
    if (oz_cuda_call_ends_with_products(call))
      break;
    if (call->node.shape.channels % VECTOR == 0)
      LAUNCH(finish_vectors, vector_blocks, call->batch, BLOCK, stream, *call);
    else
      LAUNCH(elementwise, element_blocks, call->batch, BLOCK, stream, *call);
    break;
  case OZ_OP_ACTIVATE:
  case OZ_OP_ADD:
  case OZ_OP_MUL:
  case OZ_OP_ADD_CONSTANT:
    LAUNCH(elementwise, element_blocks, call->batch, BLOCK, stream, *call);
    break;
  case OZ_OP_AVG_POOL_2D:
  case OZ_OP_CONCAT:
  case OZ_OP_DEPTH_TO_SPACE:
  case OZ_OP_SPACE_TO_DEPTH:
  case OZ_OP_MIRROR:
    LAUNCH(rearrange, element_blocks, call->batch, BLOCK, stream, *call);
    break;
  case OZ_OP_LAYER_NORM:
  case OZ_OP_MEAN_AND_MAX:
    LAUNCH(across_channels, blocks_for(oz_shape_positions(call->a_shape), BLOCK / TEAM),
           call->batch, BLOCK, stream, *call);
    break;
  case OZ_OP_GLOBAL_MEAN:
  case OZ_OP_GLOBAL_MAX:
    LAUNCH(across_positions, blocks_for(call->a_shape.channels, POOL_CHANNELS), call->batch, BLOCK,
           stream, *call);
    break;
  case OZ_OP_INSTANCE_NORM:
    oz_cuda_measure_channels(call, stream);
    LAUNCH(finish_vectors, vector_blocks, 1, BLOCK, stream, *call);
    break;
  case OZ_OP_POOL:
    LAUNCH(pool, element_blocks, 1, BLOCK, stream, *call);
    break;
  case OZ_OP_ATTENTION:
    launch_attention(call, stream);
    break;
  case OZ_OP_INPUT:
    break;
  }
}
