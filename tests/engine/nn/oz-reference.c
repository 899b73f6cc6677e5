#include "tests/engine/nn/oz-reference.h"

#include <math.h>

typedef struct {
  OzTensorShape shape;
  double *values;
} Tensor;

typedef struct {
  int z, y, x, c;
} Place;

static double at(Tensor t, int z, int y, int x, int c) {
  const int *size = t.shape.size;
  if (z < 0 || y < 0 || x < 0 || z >= size[0] || y >= size[1] || x >= size[2])
    return 0;
  return t.values[(((size_t)z * size[1] + y) * size[2] + x) * t.shape.channels + c];
}

static double activate(OzActivation activation, double x) {
  switch (activation) {
  case OZ_RELU:
    return fmax(x, 0);
  case OZ_LEAKY_RELU:
    return x < 0 ? x / 100 : x;
  case OZ_GELU:
    return x * erfc(-x / sqrt(2)) / 2;
  case OZ_SIGMOID:
    return 1 / (1 + exp(-x));
  default:
    return x;
  }
}

static double convolve(const OzNode *node, Tensor a, Place p) {
  const OzConv *conv = &node->conv;
  int inputs = a.shape.channels / conv->groups, group = p.c / (node->shape.channels / conv->groups);
  const float *weight = node->weight + node->n_weights / node->shape.channels * p.c;
  double sum = node->bias[p.c];
  for (int c = 0; c < inputs; c++)
    for (int k = 0; k < conv->kernel[0]; k++)
      for (int j = 0; j < conv->kernel[1]; j++)
        for (int i = 0; i < conv->kernel[2]; i++)
          sum += *weight++ * at(a, p.z * conv->stride[0] + k * conv->dilation[0] - conv->padding[0],
                                p.y * conv->stride[1] + j * conv->dilation[1] - conv->padding[1],
                                p.x * conv->stride[2] + i * conv->dilation[2] - conv->padding[2],
                                group * inputs + c);
  return sum;
}

/* Sums over every input voxel and tap that land on this output. */
static double convolve_transposed(const OzNode *node, Tensor a, Place p) {
  const OzConv *conv = &node->conv;
  const int inputs = a.shape.channels / conv->groups, outputs = node->shape.channels / conv->groups;
  const int taps = conv->kernel[0] * conv->kernel[1] * conv->kernel[2], place[3] = {p.z, p.y, p.x};
  double sum = node->bias[p.c];
  for (int tap = 0; tap < taps; tap++) {
    int from[3], lands = TRUE;
    for (int axis = 2, rest = tap; axis >= 0; rest /= conv->kernel[axis--]) {
      int strides =
          place[axis] + conv->padding[axis] - rest % conv->kernel[axis] * conv->dilation[axis];
      lands = lands && strides % conv->stride[axis] == 0;
      from[axis] = strides / conv->stride[axis];
    }
    for (int c = p.c / outputs * inputs; lands && c < (p.c / outputs + 1) * inputs; c++)
      sum += node->weight[(c * outputs + p.c % outputs) * taps + tap] *
             at(a, from[0], from[1], from[2], c);
  }
  return sum;
}

static double normalise(const OzNode *node, Tensor a, Place p) {
  double mean = 0, variance = 0;
  for (int c = 0; c < a.shape.channels; c++)
    mean += at(a, p.z, p.y, p.x, c) / a.shape.channels;
  for (int c = 0; c < a.shape.channels; c++)
    variance += pow(at(a, p.z, p.y, p.x, c) - mean, 2) / a.shape.channels;
  return (at(a, p.z, p.y, p.x, p.c) - mean) / sqrt(variance + 1e-5) * node->weight[p.c] +
         node->bias[p.c];
}

/* By the paper's equation 5: only the offset between query and key enters the rotation. */
static double attention_score(const OzNode *node, Tensor a, Place query, int y, int x) {
  const OzAttention *attention = &node->attention;
  int width = attention->head_width, head = query.c / width, pairs = width / 4;
  double score = 0;
  for (int pair = 0; pair < 2 * pairs; pair++) {
    int offset = pair < pairs ? y - query.y : x - query.x, c = head * width + 2 * pair;
    double angle = attention->rope_base > 0
                       ? offset / pow(attention->rope_base, (double)(pair % pairs) / pairs)
                       : 0;
    double q0 = at(a, 0, query.y, query.x, c), q1 = at(a, 0, query.y, query.x, c + 1);
    double k0 = at(a, 0, y, x, node->shape.channels + c);
    double k1 = at(a, 0, y, x, node->shape.channels + c + 1);
    score += (q0 * k0 + q1 * k1) * cos(angle) + (q1 * k0 - q0 * k1) * sin(angle);
  }
  score /= sqrt(width);
  int last = attention->window - 1, span = 2 * last + 1;
  if (node->bias != NULL)
    score += node->bias[(head * span + query.y - y + last) * span + query.x - x + last];
  return score;
}

static int window_of(const OzAttention *attention, int position) {
  return (position + attention->window - attention->shift) / attention->window;
}

static double attend(const OzNode *node, Tensor a, Place p) {
  const OzAttention *attention = &node->attention;
  double sum = 0, total = 0;
  for (int y = 0; y < a.shape.size[1]; y++) {
    for (int x = 0; x < a.shape.size[2] && window_of(attention, y) == window_of(attention, p.y);
         x++) {
      if (window_of(attention, x) != window_of(attention, p.x))
        continue;
      double weight = exp(attention_score(node, a, p, y, x));
      sum += weight * at(a, 0, y, x, 2 * node->shape.channels + p.c);
      total += weight;
    }
  }
  return sum / total;
}

static double reduce(const double *values, size_t count, size_t step, gboolean maximum) {
  double sum = 0, peak = -INFINITY;
  for (size_t i = 0; i < count; i++) {
    sum += values[i * step];
    peak = fmax(peak, values[i * step]);
  }
  return maximum ? peak : sum / (double)count;
}

static double block_mean(Tensor a, Place p, int f) {
  double sum = 0;
  for (int i = 0; i < f * f; i++)
    sum += at(a, p.z, p.y * f + i / f, p.x * f + i % f, p.c);
  return sum / (f * f);
}

static double pool(Tensor a, Place p, const int block[3]) {
  double sum = 0;
  for (int z = 0; z < block[0]; z++)
    for (int y = 0; y < block[1]; y++)
      for (int x = 0; x < block[2]; x++)
        sum += at(a, p.z * block[0] + z, p.y * block[1] + y, p.x * block[2] + x, p.c);
  return sum / (block[0] * block[1] * block[2]);
}

static void normalise_instance(const OzNode *node, Tensor a, Tensor b, double *out) {
  const size_t channels = a.shape.channels, positions = oz_shape_positions(a.shape);
  for (size_t c = 0; c < channels; c++) {
    double mean = reduce(a.values + c, positions, channels, FALSE), variance = 0;
    for (size_t i = c; i < positions * channels; i += channels)
      variance += pow(a.values[i] - mean, 2) / (double)positions;
    for (size_t i = c; i < positions * channels; i += channels)
      out[i] = activate(node->activation,
                        (a.values[i] - mean) / sqrt(variance + 1e-5) * node->weight[c] +
                            node->bias[c] + (b.values ? b.values[i] : 0));
  }
}

static double element(const OzNode *node, Tensor a, Tensor b, Place p, size_t i) {
  int channels = a.shape.channels, f = node->factor;
  switch (node->op) {
  case OZ_OP_CONV:
    return activate(node->activation, (node->conv.transposed ? convolve_transposed(node, a, p)
                                                             : convolve(node, a, p))) +
           (b.values ? b.values[i] : 0);
  case OZ_OP_ACTIVATE:
  case OZ_OP_ADD:
    return activate(node->activation, a.values[i] + at(b, p.z, p.y, p.x, p.c));
  case OZ_OP_MUL:
    return a.values[i] * (b.shape.channels == 1 && oz_shape_positions(b.shape) > 1
                              ? at(b, p.z, p.y, p.x, 0)
                              : at(b, 0, 0, 0, MIN(p.c, b.shape.channels - 1)));
  case OZ_OP_LAYER_NORM:
    return normalise(node, a, p);
  case OZ_OP_ATTENTION:
    return attend(node, a, p);
  case OZ_OP_AVG_POOL_2D:
    return block_mean(a, p, f);
  case OZ_OP_GLOBAL_MEAN:
  case OZ_OP_GLOBAL_MAX:
    return reduce(a.values + p.c, oz_shape_positions(a.shape), channels,
                  node->op == OZ_OP_GLOBAL_MAX);
  case OZ_OP_MEAN_AND_MAX:
    return reduce(a.values + i / 2 * channels, channels, 1, p.c == 1);
  case OZ_OP_CONCAT:
    return p.c < channels ? at(a, p.z, p.y, p.x, p.c) : at(b, p.z, p.y, p.x, p.c - channels);
  case OZ_OP_DEPTH_TO_SPACE:
    return at(a, p.z, p.y / f, p.x / f, (p.y % f * f + p.x % f) * node->shape.channels + p.c);
  case OZ_OP_SPACE_TO_DEPTH:
    return at(a, p.z, p.y * f + p.c / channels / f, p.x * f + p.c / channels % f, p.c % channels);
  case OZ_OP_MIRROR:
    return at(a, p.z, node->mirror == OZ_MIRROR_COLUMNS ? p.y : a.shape.size[1] - 1 - p.y,
              node->mirror == OZ_MIRROR_ROWS ? p.x : a.shape.size[2] - 1 - p.x, p.c);
  case OZ_OP_ADD_CONSTANT:
    return a.values[i] + node->weight[i];
  case OZ_OP_POOL:
    return pool(a, p, node->block);
  case OZ_OP_INSTANCE_NORM:
  case OZ_OP_INPUT:
    break;
  }
  g_assert_not_reached();
}

double *oz_reference_run(const OzGraph *graph, const float *input) {
  g_autofree Tensor *tensors = g_new0(Tensor, graph->n_nodes);
  for (int n = 0; n < graph->n_nodes; n++) {
    const OzNode *node = &graph->nodes[n];
    OzTensorShape shape = node->shape;
    Tensor b = node->b != OZ_NO_TENSOR ? tensors[node->b] : (Tensor){0};
    tensors[n] = (Tensor){shape, g_new0(double, oz_shape_count(shape))};
    if (node->op == OZ_OP_INSTANCE_NORM) {
      normalise_instance(node, tensors[node->a], b, tensors[n].values);
      continue;
    }
    size_t i = 0;
    for (Place p = {0}; p.z < shape.size[0]; p.z++)
      for (p.y = 0; p.y < shape.size[1]; p.y++)
        for (p.x = 0; p.x < shape.size[2]; p.x++)
          for (p.c = 0; p.c < shape.channels; p.c++, i++)
            tensors[n].values[i] =
                n == OZ_INPUT ? input[i] : element(node, tensors[node->a], b, p, i);
  }
  for (int n = 0; n < graph->n_nodes - 1; n++)
    g_free(tensors[n].values);
  return tensors[graph->n_nodes - 1].values;
}
