#include "engine/dicom/oz-spans.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-warnings.h"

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

void oz_spans_of_slabs(const OzSlab *slabs, int count, int n_slices, OzSpan *spans) {
  for (int i = 0; i < count; i++) {
    const OzSlab *slab = &slabs[i];
    spans[i] = span_between(MIN(slab->from, slab->to), MAX(slab->from, slab->to));
    if (n_slices > 0 && slab->depth > -0.5 && slab->depth < n_slices - 0.5)
      spans[i] = (OzSpan){MAX(spans[i].first, 0), MIN(spans[i].last, n_slices - 1)};
  }
}

static gboolean any_adjoin(const OzSpan *spans, int count) {
  for (int i = 1; i < count; i++)
    if (spans[i].first == spans[i - 1].last + 1 || spans[i].last == spans[i - 1].first - 1)
      return TRUE;
  return FALSE;
}

/* A SEG of thicker slices can refer to the series that it was computed from. */
static gboolean states_thicker(const OzSlab *slab, const OzTargetSlices *target) {
  if (slab->pitch > 0)
    return slab->pitch > 1.5;
  OzDataset source = oz_dataset_view(target->image->dicom->attributes);
  double thickness = oz_dataset_number(source, OZ_TAG_SLICE_THICKNESS, 0) / target->step_mm;
  return slab->thickness > 1.5 * MAX(thickness, 1);
}

/* Where the UIDs were changed or the image is a copy, the length of the series still tells. */
static gboolean were_drawn_on(const OzSlab *slabs, const OzReferences *references,
                              const OzTargetSlices *target) {
  if (oz_references_name(references, target->image))
    return !states_thicker(slabs, target);
  return (int)g_hash_table_size(references->listed) == target->count;
}

static void warn_of_slabs(const OzSpan *spans, int count, GPtrArray *warnings) {
  int most = 0;
  for (int i = 0; i < count; i++)
    most = MAX(most, spans[i].last - spans[i].first + 1);
  if (most > 1)
    oz_warn(warnings,
            _("The structures were drawn on thicker slices, each of which fills up to %d of the "
              "image’s"),
            most);
}

void oz_spans_find(OzSlab *slabs, int count, const OzReferences *references,
                   const OzTargetSlices *target, OzSpan *spans, GPtrArray *warnings) {
  const OzImage *image = target->image;
  g_autofree double *depths = g_new(double, count);
  for (int i = 0; i < count; i++)
    depths[i] = slabs[i].depth;
  gboolean is_named = oz_references_name(references, image);
  gboolean on_source = oz_spans_on_source(image, depths, count, spans);
  if (on_source && (is_named || any_adjoin(spans, count)))
    return;
  if (!on_source && target->count > 0 && were_drawn_on(slabs, references, target) &&
      oz_spans_on_slices(depths, count, spans))
    return;
  gboolean is_foreign =
      image != NULL && image->dicom != NULL && !is_named && *references->series_uid != '\0';
  if (!oz_slabs_measure(slabs, count, references, target->step_mm, is_foreign) && on_source)
    return;
  oz_spans_of_slabs(slabs, count, target->count, spans);
  if (target->count > 0)
    warn_of_slabs(spans, count, warnings);
}

int oz_axis_across(const OzGrid *grid, OzVec3 normal) {
  for (int axis = 2; axis >= 0; axis--) {
    OzVec3 across =
        oz_vec3_cross(oz_vec3_of_grid(grid, (axis + 1) % 3), oz_vec3_of_grid(grid, (axis + 2) % 3));
    if (oz_vec3_length(oz_vec3_cross(oz_vec3_unit(across), normal)) < 5e-3)
      return axis;
  }
  return -1;
}
