/* Between a scan and a network's patches. A scan can have more than 2^32 values. */

static __device__ __forceinline__ size_t wide_thread_number(void) {
  return (size_t)blockIdx.x * BLOCK + threadIdx.x;
}

static __host__ __device__ __forceinline__ size_t volume_of(const int size[3]) {
  return (size_t)size[0] * size[1] * size[2];
}

/* The place of element `i` in a box of fewer than 2^32, whose last axis runs fastest. */
static __device__ __forceinline__ void locate(unsigned i, const int size[3], int place[3]) {
  place[2] = (int)(i % size[2]);
  place[1] = (int)(i / size[2] % size[1]);
  place[0] = (int)(i / size[2] / size[1]);
}

/* Each product is rounded before it is added, since that decides the cut between equal neighbours.
 */
KERNEL(zoom, OzZooming, job) {
  const size_t i = wide_thread_number(), row = i / job.size[0];
  if (i >= volume_of(job.size))
    return;
  const OzVoxelPair *x = job.pairs[0] + i % job.size[0], *y = job.pairs[1] + row % job.size[1];
  const OzVoxelPair *z = job.pairs[2] + row / job.size[1];
  double sum = 0;
  for (int n = 0; n < 8; n++) {
    float value = read_voxel(&job.voxels, job.axes.origin + x->at[n / 4] * job.axes.stride[0] +
                                              y->at[n / 2 % 2] * job.axes.stride[1] +
                                              z->at[n % 2] * job.axes.stride[2]);
    value = isfinite(value) ? value : 0;
    value = job.cuts_before ? truncf(value) : value;
    sum += __dmul_rn(value * x->share[n / 4] * y->share[n / 2 % 2], z->share[n % 2]);
  }
  job.values[i] = (float)(job.cuts_after ? trunc(sum) : sum);
}

void oz_cuda_zoom(const OzZooming *zooming, cudaStream_t stream) {
  LAUNCH(zoom, blocks_for(volume_of(zooming->size), BLOCK), 1, BLOCK, stream, *zooming);
}

KERNEL(normalise, OzCudaReading, reading) {
  const OzPatchChannel *channel = &reading.channel;
  const int *size = reading.axes.size;
  const size_t i = wide_thread_number(), row = i / size[2];
  if (i >= volume_of(size))
    return;
  const ptrdiff_t index = reading.axes.origin + (int)(row / size[1]) * reading.axes.stride[0] +
                          (int)(row % size[1]) * reading.axes.stride[1] +
                          (int)(i % size[2]) * reading.axes.stride[2];
  float value = read_voxel(&channel->voxels, index);
  value = isfinite(value) ? value : 0;
  if (channel->holes == NULL || value != 0 || channel->holes[index])
    value = (fminf(fmaxf(value, channel->low), channel->high) - channel->offset) / channel->divisor;
  reading.out[i] = value;
}

void oz_cuda_normalise(const OzCudaReading *reading, cudaStream_t stream) {
  LAUNCH(normalise, blocks_for(volume_of(reading->axes.size), BLOCK), 1, BLOCK, stream, *reading);
}

typedef struct {
  const float *values;
  size_t length;
  float *ranges;
} Ranging;

KERNEL(find_range, Ranging, ranging) {
  const float *values = ranging.values + blockIdx.x * ranging.length;
  float low = INFINITY, high = -INFINITY;
  for (size_t i = threadIdx.x; i < ranging.length; i += BLOCK) {
    low = fminf(low, values[i]);
    high = fmaxf(high, values[i]);
  }
  low = -combine(-low, 1, 0, 1, BLOCK);
  high = combine(high, 1, 0, 1, BLOCK);
  if (threadIdx.x == 0) {
    ranging.ranges[2 * (size_t)blockIdx.x] = low;
    ranging.ranges[2 * (size_t)blockIdx.x + 1] = high;
  }
}

void oz_cuda_find_ranges(const float *values, size_t length, int count, float *ranges,
                         cudaStream_t stream) {
  const Ranging ranging = {values, length, ranges};
  LAUNCH(find_range, count, 1, BLOCK, stream, ranging);
}

KERNEL(filter_axis, OzCudaFiltering, job) {
  const OzFilter *filter = &job.filter;
  const size_t i = wide_thread_number(), line = i / job.inner;
  if (line >= job.outer * filter->count)
    return;
  const size_t n = line % filter->count;
  const float *in =
      job.in + (line / filter->count * job.n_inputs + filter->first[n]) * job.inner + i % job.inner;
  float sum = 0;
  for (int tap = 0; tap < filter->taps; tap++)
    sum += filter->weights[n * filter->taps + tap] * in[tap * job.inner];
  if (job.ranges != NULL) {
    const float *range = job.ranges + 2 * (i / job.per_range);
    sum = fminf(fmaxf(sum, range[0]), range[1]);
  }
  job.out[i] = sum;
}

void oz_cuda_filter(const OzCudaFiltering *job, cudaStream_t stream) {
  LAUNCH(filter_axis, blocks_for(job->outer * job->filter.count * job->inner, BLOCK), 1, BLOCK,
         stream, *job);
}

/* Where a voxel of the network's patch lies in the patch that was not mirrored. */
static __device__ __forceinline__ void locate_in_patch(const OzCudaPass *pass, unsigned voxel,
                                                       int place[3]) {
  locate(voxel, pass->patch, place);
  UNROLLED
  for (int axis = 0; axis < 3; axis++)
    place[axis] = pass->mirror >> axis & 1 ? pass->patch[axis] - 1 - place[axis] : place[axis];
}

KERNEL(cut, OzCudaPass, pass) {
  const unsigned i = thread_number();
  if (i >= volume_of(pass.patch) * pass.n_channels)
    return;
  int place[3], is_inside = 1;
  locate_in_patch(&pass, i / pass.n_channels, place);
  size_t index = i % pass.n_channels * volume_of(pass.size);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int at = pass.start[axis] + place[axis];
    is_inside &= at >= 0 && at < pass.size[axis];
    index += at * pass.stride[axis];
  }
  store(pass.input + i, is_inside ? pass.values[index] : 0);
}

void oz_cuda_cut(const OzCudaPass *pass, cudaStream_t stream) {
  LAUNCH(cut, blocks_for(volume_of(pass->patch) * pass->n_channels, BLOCK), 1, BLOCK, stream,
         *pass);
}

/* A voxel's value in the ring's first channel. */
static __device__ __forceinline__ float *in_ring(const OzCudaRing *ring, const int place[3]) {
  const size_t row = (size_t)(place[0] % ring->size[0]) * ring->size[1] + place[1] % ring->size[1];
  return ring->values + row * ring->size[2] + place[2] % ring->size[2];
}

/* A thread takes one voxel, and one panel of its features or of its scores. No two threads of a
 * patch add to the same sum. */
KERNEL(blend, OzCudaPass, pass) {
  const unsigned voxel = thread_number(), first = blockIdx.y * OZ_PANEL;
  if (voxel >= volume_of(pass.patch))
    return;
  int place[3];
  locate_in_patch(&pass, voxel, place);
  float weight = pass.share;
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    weight *= pass.weights[axis][place[axis]];
    place[axis] += pass.start[axis];
    if (place[axis] < 0 || place[axis] >= pass.size[axis])
      return;
  }

  const OzCudaValue *features =
      pass.features + (pass.is_uniform ? 0 : (size_t)voxel * pass.n_features);
  float panel[OZ_PANEL] = {0};
  if (pass.classifier == NULL) {
    UNROLLED
    for (int c = 0; c < OZ_PANEL; c++)
      panel[c] = load(features + first + c);
  }
  for (int f = 0; pass.classifier != NULL && f < pass.n_features; f++) {
    const float feature = load(features + f);
    UNROLLED
    for (int c = 0; c < OZ_PANEL; c++)
      panel[c] += feature * pass.classifier[f * pass.padded_classes + first + c];
  }
  float *sums = in_ring(&pass.sums, place);
  UNROLLED
  for (int c = 0; c < OZ_PANEL; c++)
    if (first + c < (unsigned)pass.sums.channels)
      sums[(first + c) * volume_of(pass.sums.size)] += weight * panel[c];
}

void oz_cuda_blend(const OzCudaPass *pass, cudaStream_t stream) {
  LAUNCH(blend, blocks_for(volume_of(pass->patch), BLOCK),
         blocks_for(pass->sums.channels, OZ_PANEL), BLOCK, stream, *pass);
}

/* A block takes one channel of one patch. */
KERNEL(find_peak, OzCudaPeaks, job) {
  const OzCudaPass *pass = &job.pass;
  const float *values = pass->values + blockIdx.y * volume_of(pass->size);
  int window[3], size[3];
  locate(blockIdx.x, job.n_windows, window);
  UNROLLED
  for (int axis = 0; axis < 3; axis++) {
    const int start = job.starts[axis][window[axis]], first = MAX(start, 0);
    size[axis] = MIN(start + pass->patch[axis], pass->size[axis]) - first;
    values += first * pass->stride[axis];
  }
  float peak = -INFINITY;
  for (unsigned i = threadIdx.x; i < volume_of(size); i += BLOCK) {
    int at[3];
    locate(i, size, at);
    peak = fmaxf(
        peak, values[at[0] * pass->stride[0] + at[1] * pass->stride[1] + at[2] * pass->stride[2]]);
  }
  peak = combine(peak, 1, 0, 1, BLOCK);
  if (threadIdx.x == 0)
    job.peaks[(size_t)blockIdx.x * pass->n_channels + blockIdx.y] = peak;
}

void oz_cuda_find_peaks(const OzCudaPeaks *job, cudaStream_t stream) {
  LAUNCH(find_peak, (unsigned)volume_of(job->n_windows), job->pass.n_channels, BLOCK, stream, *job);
}

KERNEL(judge, OzCudaJudging, job) {
  if (thread_number() >= positions_in(job.shape))
    return;
  const OzCudaValue *features = job.features + (size_t)thread_number() * job.shape.channels;
  float limit = -job.margin;
  for (int c = 0; c < job.classes; c++) {
    float score = job.bias[c];
    for (int f = 0; f < job.shape.channels; f++)
      score += load(features + f) * job.classifier[f * job.padded_classes + c];
    if (c == 0 && !job.has_regions)
      limit += score;
    else if (!(score < limit))
      *job.is_doubtful = 1;
  }
}

void oz_cuda_judge(const OzCudaJudging *job, cudaStream_t stream) {
  LAUNCH(judge, blocks_for(oz_shape_positions(job->shape), BLOCK), 1, BLOCK, stream, *job);
}

/* To the digits of half precision, but not to its range, so that scores tie where nnU-Net's do. */
static __device__ __forceinline__ float round_as_half(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits = (bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffu;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* FALSE for a thread beyond the box. */
static __device__ __forceinline__ int locate_in_box(const OzCudaLabelling *job, int place[3]) {
  const size_t i = wide_thread_number(), row = i / job->size[2];
  place[0] = job->first[0] + (int)(row / job->size[1]);
  place[1] = job->first[1] + (int)(row % job->size[1]);
  place[2] = job->first[2] + (int)(i % job->size[2]);
  return i < volume_of(job->size);
}

KERNEL(take_scores, OzCudaLabelling, job) {
  int place[3];
  if (!locate_in_box(&job, place))
    return;
  float *sums = in_ring(&job.sums, place), *scores = in_ring(&job.scores, place);
  const size_t step = volume_of(job.sums.size);
  for (int c = 0; c < job.scores.channels; c++) {
    float score = job.classifier == NULL ? sums[c * step] : 0;
    for (int f = 0; job.classifier != NULL && f < job.sums.channels; f++)
      score += sums[f * step] * job.classifier[f * job.padded_classes + c];
    if (!isfinite(score))
      *job.overflowed = 1;
    scores[c * volume_of(job.scores.size)] = round_as_half(score + job.bias[c]);
  }
  for (int c = 0; c < job.sums.channels; c++)
    sums[c * step] = 0;
}

void oz_cuda_take_scores(const OzCudaLabelling *job, cudaStream_t stream) {
  LAUNCH(take_scores, blocks_for(volume_of(job->size), BLOCK), 1, BLOCK, stream, *job);
}

KERNEL(choose_label, OzCudaLabelling, job) {
  int voxel[3];
  if (!locate_in_box(&job, voxel))
    return;
  /* A corner that a filter has no tap for gets no weight, and is never read. */
  const float *corners[8];
  float weights[8];
  UNROLLED
  for (int n = 0; n < 8; n++) {
    int place[3];
    weights[n] = 1;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
      const OzFilter *filter = &job.back[axis];
      const int tap = n >> axis & 1;
      place[axis] = filter->first[voxel[axis]] + tap;
      weights[n] *= tap < filter->taps ? filter->weights[voxel[axis] * filter->taps + tap] : 0;
    }
    corners[n] = in_ring(&job.scores, place);
  }
  guint16 chosen = 0;
  float best = -INFINITY;
  for (int c = 0; c < job.scores.channels; c++) {
    float score = 0;
    UNROLLED
    for (int n = 0; n < 8; n++)
      if (weights[n] != 0)
        score += weights[n] * corners[n][c * volume_of(job.scores.size)];
    if (score > (job.has_regions ? 0 : best)) {
      best = score;
      chosen = job.class_labels[c];
    }
  }
  job.labels[job.axes.origin + voxel[0] * job.axes.stride[0] + voxel[1] * job.axes.stride[1] +
             voxel[2] * job.axes.stride[2]] = chosen;
}

void oz_cuda_choose_labels(const OzCudaLabelling *job, cudaStream_t stream) {
  LAUNCH(choose_label, blocks_for(volume_of(job->size), BLOCK), 1, BLOCK, stream, *job);
}

typedef struct {
  const float *from;
  OzCudaValue *to;
  size_t count;
} Conversion;

KERNEL(convert, Conversion, job) {
  const size_t i = wide_thread_number();
  if (i < job.count)
    store(job.to + i, job.from[i]);
}

void oz_cuda_convert(const float *from, OzCudaValue *to, size_t count, cudaStream_t stream) {
  const Conversion job = {from, to, count};
  LAUNCH(convert, blocks_for(count, BLOCK), 1, BLOCK, stream, job);
}

KERNEL(lay_out, OzCudaPanels, job) {
  const size_t i = wide_thread_number(), last = job.transposed ? job.outputs : job.inputs;
  if (i >= job.outputs * job.taps * job.inputs)
    return;
  const size_t first = i / last / job.taps, tap = i / last % job.taps;
  const size_t output = job.transposed ? i % last : first,
               input = job.transposed ? first : i % last;
  store(job.out + i,
        job.panels[(output / OZ_PANEL * job.length + tap * job.inputs + input) * OZ_PANEL +
                   output % OZ_PANEL]);
}

void oz_cuda_lay_out(const OzCudaPanels *job, cudaStream_t stream) {
  LAUNCH(lay_out, blocks_for(job->outputs * job->taps * job->inputs, BLOCK), 1, BLOCK, stream,
         *job);
}
