#include "engine/phantom/oz-noise.h"

#include <math.h>

/* The noise is a cubic B-spline through random values on a lattice. */
#define TAPS 4
#define MAX_NODES (OZ_PHANTOM_SLICE_SIZE / 2 + TAPS)
#define SPLINE_DEVIATION 0.192F /* of that spline, for values uniform in -1 to 1 */

typedef struct {
  int first;
  float weight[TAPS];
} Taps;

static Taps taps_at(float position) {
  float first = floorf(position), t = position - first, u = 1 - t;
  return (Taps){
      (int)first,
      {u * u * u / 6, (4 - t * t * (6 - 3 * t)) / 6, (4 - u * u * (6 - 3 * u)) / 6, t * t * t / 6},
  };
}

/* One row of the lattice, interpolated in z and along x. */
static void lattice_row(const OzNoise *noise, const Taps *up, const Taps *across, int row,
                        float *values) {
  float nodes[MAX_NODES] = {0};
  int n_nodes = across[OZ_PHANTOM_SLICE_SIZE - 1].first + TAPS;
  for (int tap = 0; tap < TAPS; tap++) {
    guint32 start = ((up->first + tap) * MAX_NODES + row) * MAX_NODES;
    float weight = up->weight[tap] * noise->deviation / SPLINE_DEVIATION;
    for (int node = 0; node < n_nodes; node++)
      nodes[node] += weight * oz_noise_at(noise->seed, start + node);
  }
  for (int x = 0; x < OZ_PHANTOM_SLICE_SIZE; x++) {
    const float *near = nodes + across[x].first, *weight = across[x].weight;
    values[x] =
        near[0] * weight[0] + near[1] * weight[1] + near[2] * weight[2] + near[3] * weight[3];
  }
}

void oz_noise_add(const OzNoise *noise, float z, OzPhantomSlice plane) {
  g_assert(noise->width >= 2 * OZ_PHANTOM_SLICE_PIXEL_MM);
  Taps up = taps_at(z / noise->height), across[OZ_PHANTOM_SLICE_SIZE];
  for (int i = 0; i < OZ_PHANTOM_SLICE_SIZE; i++)
    across[i] = taps_at(i * OZ_PHANTOM_SLICE_PIXEL_MM / noise->width);

  float recent[TAPS][OZ_PHANTOM_SLICE_SIZE] = {0}; /* lattice row r is at r % TAPS */
  int next_row = 0;
  for (int y = 0; y < OZ_PHANTOM_SLICE_SIZE; y++) {
    const Taps down = across[y];
    for (; next_row < down.first + TAPS; next_row++)
      lattice_row(noise, &up, across, next_row, recent[next_row % TAPS]);
    float weight[TAPS];
    for (int tap = 0; tap < TAPS; tap++)
      weight[(down.first + tap) % TAPS] = down.weight[tap];
    for (int x = 0; x < OZ_PHANTOM_SLICE_SIZE; x++)
      plane[y][x] += weight[0] * recent[0][x] + weight[1] * recent[1][x] +
                     weight[2] * recent[2][x] + weight[3] * recent[3][x];
  }
}
