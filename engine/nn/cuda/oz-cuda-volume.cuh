/* Between a scan's slices and the network's planes. */

static __device__ __forceinline__ float read_windowed(const OzSampling *sampling, ptrdiff_t index) {
  float value = read_voxel(&sampling->voxels, index);
  value = (value - sampling->window[0]) / (sampling->window[1] - sampling->window[0]);
  return value > 0 ? fminf(value, 1) : 0;
}

KERNEL(resample, OzCudaSlab, slab) {
  const OzFilter *columns = &slab.sampling.columns, *rows = &slab.sampling.rows;
  const OzAxes *axes = &slab.sampling.axes;
  const int pixel = (int)thread_number(), pixels = columns->count * rows->count,
            z = (int)blockIdx.y;
  if (pixel >= pixels)
    return;
  const int x = pixel % columns->count, y = pixel / columns->count;
  const ptrdiff_t corner = axes->origin + columns->first[x] * axes->stride[0] +
                           rows->first[y] * axes->stride[1] + z * axes->stride[2];
  float sum = 0;
  for (int j = 0; j < rows->taps; j++)
    for (int i = 0; i < columns->taps; i++)
      sum += rows->weights[y * rows->taps + j] * columns->weights[x * columns->taps + i] *
             read_windowed(&slab.sampling, corner + i * axes->stride[0] + j * axes->stride[1]);
  slab.slices[(size_t)((slab.first_slice + z) % slab.n_slices) * pixels + pixel] = sum;
}

void oz_cuda_resample(const OzCudaSlab *slab, cudaStream_t stream) {
  size_t pixels = (size_t)slab->sampling.columns.count * slab->sampling.rows.count;
  LAUNCH(resample, blocks_for(pixels, BLOCK), slab->sampling.axes.size[2], BLOCK, stream, *slab);
}

typedef struct {
  OzCudaSlab slab;
  int first_plane;
} Gathering;

KERNEL(gather, Gathering, gathering) {
  const OzCudaSlab *slab = &gathering.slab;
  const OzFilter *filter = &slab->sampling.neighbours;
  const unsigned pixels = slab->sampling.columns.count * slab->sampling.rows.count;
  const unsigned i = thread_number(), channels = slab->channels;
  if (i >= pixels * channels)
    return;
  const size_t n = (size_t)(gathering.first_plane + blockIdx.y) * channels + i % channels;
  float sum = 0;
  for (int t = 0; t < filter->taps; t++)
    sum += filter->weights[n * filter->taps + t] *
           slab->slices[(size_t)((filter->first[n] + t) % slab->n_slices) * pixels + i / channels];
  store(slab->input + (size_t)blockIdx.y * pixels * channels + i, sum);
}

void oz_cuda_gather(const OzCudaSlab *slab, int first_plane, int count, cudaStream_t stream) {
  const Gathering gathering = {*slab, first_plane};
  size_t pixels = (size_t)slab->sampling.columns.count * slab->sampling.rows.count;
  LAUNCH(gather, blocks_for(pixels * slab->channels, BLOCK), count, BLOCK, stream, gathering);
}

/* Where the slab's element `index` lies along an axis. */
static __device__ __forceinline__ int coordinate(const OzAxes *axes, int axis, unsigned index) {
  const int steps = (int)(index / (unsigned)ABS(axes->stride[axis]) % axes->size[axis]);
  return axes->stride[axis] < 0 ? axes->size[axis] - 1 - steps : steps;
}

/* The score at `at` between its neighbours to the right and below, which are so far on. */
static __device__ __forceinline__ float interpolate(const OzCudaValue *at, int right, int below,
                                                    float tx, float ty) {
  const float top = load(at) + tx * (load(at + right) - load(at));
  const float bottom = load(at + below) + tx * (load(at + below + right) - load(at + below));
  return top + ty * (bottom - top);
}

KERNEL(label, OzCudaSlab, slab) {
  const OzSampling *sampling = &slab.sampling;
  const OzAxes *axes = &sampling->axes;
  const unsigned i = thread_number();
  if (i >= (unsigned)axes->size[0] * axes->size[1] * axes->size[2])
    return;
  const float at_x = sampling->score_x[coordinate(axes, 0, i)];
  const float at_y = sampling->score_y[coordinate(axes, 1, i)];
  if (at_x < 0 || at_y < 0) {
    slab.labels[i] = 0;
    return;
  }

  const int classes = slab.score_shape.channels, width = slab.score_shape.size[2];
  const int slice = slab.first_slice + coordinate(axes, 2, i), plane = slice / sampling->plane_step;
  const int x = (int)at_x, y = (int)at_y;
  const float tx = at_x - (float)x, ty = at_y - (float)y;
  const float tz = (float)(slice % sampling->plane_step) / (float)sampling->plane_step;
  const int right = x + 1 < width ? classes : 0;
  const int below = y + 1 < slab.score_shape.size[1] ? width * classes : 0;
  const size_t positions = positions_in(slab.score_shape), corner = (size_t)y * width + x;
  const OzCudaValue *here = slab.scores + (plane % slab.n_scores * positions + corner) * classes;
  const OzCudaValue *next =
      slab.scores + ((plane + 1) % slab.n_scores * positions + corner) * classes;

  int best = 0;
  float best_score = -INFINITY;
  for (int c = 0; c < classes; c++) {
    float score = interpolate(here + c, right, below, tx, ty);
    if (tz > 0)
      score += tz * (interpolate(next + c, right, below, tx, ty) - score);
    if (!isfinite(score))
      *slab.overflowed = 1;
    if (score > best_score) {
      best_score = score;
      best = c;
    }
  }
  slab.labels[i] = sampling->class_labels[best];
}

void oz_cuda_label(const OzCudaSlab *slab, cudaStream_t stream) {
  const int *size = slab->sampling.axes.size;
  LAUNCH(label, blocks_for((size_t)size[0] * size[1] * size[2], BLOCK), 1, BLOCK, stream, *slab);
}
