/* Window attention, from rotation to the weighted sum. A block takes one head of one window, or
 * as many of its queries as it has threads. Keys and values pass through shared memory a tile at a
 * time, and the softmax is kept as a running sum, so no scores are ever stored. */

#define TILE 64

typedef struct {
  int top, left, columns, tokens, head, first_query;
} Window;

static __host__ __device__ int windows_along(OzAttention attention, int length) {
  int before = (attention.window - attention.shift) % attention.window;
  return (before + length + attention.window - 1) / attention.window;
}

static __host__ __device__ int blocks_per_head(OzAttention attention) {
  return (attention.window * attention.window + BLOCK - 1) / BLOCK;
}

static __device__ __forceinline__ Window find_window(const OzNode *node) {
  const int side = node->attention.window, before = (side - node->attention.shift) % side;
  const int heads = node->shape.channels / node->attention.head_width;
  const int across = windows_along(node->attention, node->shape.size[2]);
  const int parts = blocks_per_head(node->attention), number = (int)blockIdx.x / parts / heads;
  const int top = number / across * side - before, left = number % across * side - before;
  Window window;
  window.head = (int)blockIdx.x / parts % heads;
  window.first_query = (int)blockIdx.x % parts * BLOCK;
  window.top = MAX(top, 0);
  window.left = MAX(left, 0);
  window.columns = MIN(left + side, node->shape.size[2]) - window.left;
  window.tokens = (MIN(top + side, node->shape.size[1]) - window.top) * window.columns;
  return window;
}

static __device__ __forceinline__ size_t position_of(const OzNode *node, Window window, int token) {
  size_t row = window.top + token / window.columns;
  return row * node->shape.size[2] + window.left + token % window.columns;
}

/* Channels c and c + 1 of a token's query (part 0), key (1) or value (2), rotated if need be. They
 * are zero past the head's width. */
static __device__ __forceinline__ void read_pair(const OzCudaCall *call, Window window, int token,
                                                 int part, int c, float *pair) {
  const OzNode *node = &call->node;
  const int width = node->attention.head_width, half_width = width / 2;
  pair[0] = pair[1] = 0;
  if (c >= width)
    return;
  const OzCudaValue *in = call->a + sample_start(call->a_shape) +
                          (position_of(node, window, token) * 3 + part) * node->shape.channels +
                          (size_t)window.head * width + c;
  float cosine = 1, sine = 0;
  if (part < 2 && node->weight != NULL) {
    int entry = c < half_width ? token / window.columns * half_width + c
                               : token % window.columns * half_width + c - half_width;
    cosine = node->weight[entry];
    sine = node->weight[entry + 1];
  }
  float even = load(in), odd = load(in + 1);
  pair[0] = even * cosine - odd * sine;
  pair[1] = even * sine + odd * cosine;
}

static __device__ __forceinline__ float position_bias(const OzNode *node, Window window, int query,
                                                      int key) {
  if (node->bias == NULL)
    return 0;
  const int last = node->attention.window - 1, span = 2 * last + 1;
  const int down = query / window.columns - key / window.columns + last;
  const int across = query % window.columns - key % window.columns + last;
  return node->bias[(window.head * span + down) * span + across];
}

/* `width` is a constant at least the head's, so that a thread's arrays become registers. */
static __device__ __forceinline__ void attend(const OzCudaCall *call, const int width, float *keys,
                                              float *values) {
  const OzNode *node = &call->node;
  const Window window = find_window(node);
  const int token = window.first_query + (int)threadIdx.x, has_query = token < window.tokens;
  const float scale = 1 / sqrtf((float)node->attention.head_width);
  float query[OZ_MAX_HEAD_WIDTH] = {0}, sum[OZ_MAX_HEAD_WIDTH] = {0};
  float peak = -INFINITY, total = 0;
  UNROLLED
  for (int c = 0; c < width; c += 2)
    if (has_query)
      read_pair(call, window, token, 0, c, query + c);

  for (int first = 0; first < window.tokens; first += TILE) {
    const int count = MIN(TILE, window.tokens - first);
    __syncthreads();
    for (int i = 2 * (int)threadIdx.x; i < count * width; i += 2 * (int)blockDim.x) {
      read_pair(call, window, first + i / width, 1, i % width, keys + i);
      read_pair(call, window, first + i / width, 2, i % width, values + i);
    }
    __syncthreads();
    for (int key = 0; has_query && key < count; key++) {
      float score = 0;
      UNROLLED
      for (int c = 0; c < width; c++)
        score += query[c] * keys[key * width + c];
      score = score * scale + position_bias(node, window, token, first + key);
      if (score > peak) {
        float shrink = expf(peak - score);
        peak = score;
        total *= shrink;
        UNROLLED
        for (int c = 0; c < width; c++)
          sum[c] *= shrink;
      }
      float weight = expf(score - peak);
      total += weight;
      UNROLLED
      for (int c = 0; c < width; c++)
        sum[c] += weight * values[key * width + c];
    }
  }

  if (!has_query)
    return;
  OzCudaValue *out = call->out + sample_start(node->shape) +
                     position_of(node, window, token) * node->shape.channels +
                     (size_t)window.head * node->attention.head_width;
  const float share = 1 / total;
  UNROLLED
  for (int c = 0; c < width; c++)
    if (c < node->attention.head_width)
      store(out + c, sum[c] * share);
}

#define DEFINE_ATTENTION(width)                                                                    \
  KERNEL(attention_##width, OzCudaCall, call) {                                                    \
    __shared__ float keys[TILE * (width)] __attribute__((aligned(16)));                            \
    __shared__ float values[TILE * (width)] __attribute__((aligned(16)));                          \
    attend(&call, width, keys, values);                                                            \
  }
DEFINE_ATTENTION(16)
DEFINE_ATTENTION(32)
DEFINE_ATTENTION(64)

static void launch_attention(const OzCudaCall *call, cudaStream_t stream) {
  const OzAttention attention = call->node.attention;
  const OzTensorShape shape = call->node.shape;
  unsigned blocks = windows_along(attention, shape.size[1]) *
                    windows_along(attention, shape.size[2]) *
                    (shape.channels / attention.head_width) * blocks_per_head(attention);
  unsigned threads = MIN(32 * blocks_for((size_t)attention.window * attention.window, 32), BLOCK);
  if (attention.head_width <= 16)
    LAUNCH(attention_16, blocks, call->batch, threads, stream, *call);
  else if (attention.head_width <= 32)
    LAUNCH(attention_32, blocks, call->batch, threads, stream, *call);
  else
    LAUNCH(attention_64, blocks, call->batch, threads, stream, *call);
}
