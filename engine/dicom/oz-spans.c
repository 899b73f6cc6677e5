#include "dicom/oz-spans.h"

/* In slices; above the noise that an image's positions may have. */
#define NEAR 0.25

/* A tie goes the same way whatever the rounding. */
static OzSpan span_between(double from, double to) {
  return (OzSpan){(int)ceil(from - 0.01), (int)ceil(to - 0.01) - 1};
}

gboolean oz_spans_on_slices(const double *depths, int count, OzSpan *spans) {
  for (int i = 0; i < count; i++) {
    if (fabs(depths[i] - round(depths[i])) > NEAR)
      return FALSE;
    spans[i].first = spans[i].last = (int)round(depths[i]);
  }
  return TRUE;
}

/* The source slice nearest to a depth, and its neighbours; infinite where there is none. */
static void find_source(const GArray *slices, double depth, double around[3]) {
  around[0] = -INFINITY;
  around[1] = around[2] = INFINITY;
  for (guint i = 0; i < slices->len; i++) {
    double at = g_array_index(slices, OzSourceSlice, i).voxel[2];
    if (fabs(at - depth) < fabs(around[1] - depth))
      around[1] = at;
  }
  for (guint i = 0; i < slices->len; i++) {
    double at = g_array_index(slices, OzSourceSlice, i).voxel[2];
    if (at < around[1])
      around[0] = MAX(around[0], at);
    else if (at > around[1])
      around[2] = MIN(around[2], at);
  }
}

gboolean oz_spans_on_source(const OzImage *image, const double *depths, int count, OzSpan *spans) {
  if (image == NULL || image->dicom == NULL || !image->dicom->resampled)
    return FALSE;
  int n_slices = image->grid.size[2];
  for (int i = 0; i < count; i++) {
    double around[3];
    if (depths[i] < -NEAR || depths[i] > n_slices - 1 + NEAR) {
      spans[i].first = spans[i].last = (int)round(depths[i] + copysign(NEAR, depths[i]));
      continue;
    }
    find_source(image->dicom->slices, depths[i], around);
    if (fabs(around[1] - depths[i]) > NEAR)
      return FALSE;
    OzSpan reach = span_between(MAX((around[0] + around[1]) / 2, 0),
                                MIN((around[1] + around[2]) / 2, n_slices));
    OzSpan *span = &spans[i];
    span->first = span->last = (int)round(around[1]);
    while (span->first > reach.first && !image->dicom->blank[span->first - 1])
      span->first--;
    while (span->last < reach.last && !image->dicom->blank[span->last + 1])
      span->last++;
  }
  return TRUE;
}

void oz_spans_nearest(const double *depths, int count, double pitch, OzSpan *spans) {
  for (int i = 0; i < count; i++) {
    double below = i > 0 ? depths[i] - depths[i - 1] : pitch;
    double above = i + 1 < count ? depths[i + 1] - depths[i] : pitch;
    spans[i] = span_between(depths[i] - (below < 1.9 * pitch ? below : pitch) / 2,
                            depths[i] + (above < 1.9 * pitch ? above : pitch) / 2);
  }
}

int oz_axis_across(const OzGrid *grid, OzVector normal) {
  for (int axis = 2; axis >= 0; axis--) {
    OzVector across = oz_vector_cross(oz_vector_of_grid(grid, (axis + 1) % 3),
                                      oz_vector_of_grid(grid, (axis + 2) % 3));
    if (oz_vector_length(oz_vector_cross(oz_vector_unit(across), normal)) < 5e-3)
      return axis;
  }
  return -1;
}
