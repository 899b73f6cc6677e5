#include "engine/dicom/oz-segment-set.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/dicom/oz-dicom-plane.h"
#include "engine/labels/oz-split-overlaps.h"

#define MOST_MASKS 200

static void segment_free(gpointer data) {
  OzSegment *segment = data;
  oz_structure_free(segment->structure);
  g_array_unref(segment->boxes);
  g_free(segment);
}

void oz_segment_set_init(OzSegmentSet *self) {
  *self = (OzSegmentSet){.n_frames = 1,
                         .segments = g_ptr_array_new_with_free_func(segment_free),
                         .warnings = g_ptr_array_new_with_free_func(g_free)};
}

void oz_segment_set_clear(OzSegmentSet *self) {
  g_ptr_array_unref(self->segments);
  oz_caveats_clear(&self->caveats);
  g_clear_pointer(&self->warnings, g_ptr_array_unref);
}

OzSegment *oz_segment_set_add(OzSegmentSet *self, OzStructure *structure) {
  OzSegment *segment = g_new(OzSegment, 1);
  *segment = (OzSegment){structure, g_array_new(FALSE, FALSE, sizeof(OzFrameBox))};
  g_ptr_array_add(self->segments, segment);
  return segment;
}

void oz_segment_add_run(OzSegment *segment, int frame, OzRowRun run, OzSpan slices) {
  OzFrameBox at = {frame, oz_row_run_box(&run)};
  at.box.first[2] = slices.first;
  at.box.last[2] = slices.last;
  g_array_append_val(segment->boxes, at);
}

static OzBox box_of_runs(const OzSegmentSet *self) {
  OzBox box = OZ_BOX_EMPTY;
  for (guint i = 0; i < self->segments->len; i++) {
    const GArray *boxes = ((OzSegment *)self->segments->pdata[i])->boxes;
    for (guint j = 0; j < boxes->len; j++)
      oz_box_union(&box, &g_array_index(boxes, OzFrameBox, j).box);
  }
  return box;
}

/* The grid and the runs together, or the runs alone when they lie apart from it. */
static gboolean choose_box(const OzSegmentSet *self, OzBox *box, GError **error) {
  const OzBox whole = oz_box_of_grid(&self->grid);
  *box = box_of_runs(self);
  const OzBox shared = oz_box_intersect(box, &whole);
  if (oz_box_is_empty(box) || !oz_box_is_empty(&shared))
    oz_box_union(box, &whole);
  double count = self->n_frames;
  for (int axis = 0; axis < 3; axis++)
    count *= oz_box_size(box, axis);
  return count <= OZ_DICOM_MOST_VOXELS ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("The structures span %.0f billion voxels; the limit is %.0f billion"),
                 count / 1e9, OZ_DICOM_MOST_VOXELS / 1e9);
}

static void move_origin(OzSegment *segment, const int origin[3]) {
  for (guint i = 0; i < segment->boxes->len; i++) {
    OzBox *box = &g_array_index(segment->boxes, OzFrameBox, i).box;
    for (int axis = 0; axis < 3; axis++) {
      box->first[axis] -= origin[axis];
      box->last[axis] -= origin[axis];
    }
  }
}

static gboolean finish_mask(OzMask *mask, const OzSegmentSet *self, GError **error) {
  mask->origin = self->origin;
  mask->model = g_strdup(self->model);
  oz_mask_add_caveats(mask, &self->caveats);
  return mask->n_frames > 1 || oz_mask_ensure_frame(mask, 0, error) != NULL;
}

GPtrArray *oz_segment_set_to_masks(OzSegmentSet *self, GCancellable *cancellable, GError **error) {
  OzBox box;
  if (!choose_box(self, &box, error))
    return NULL;
  self->grid = oz_box_to_grid(&box, &self->grid);
  g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
  g_ptr_array_add(masks, oz_mask_new(&self->grid, self->n_frames));
  for (guint i = 0; i < self->segments->len; i++) {
    OzSegment *segment = self->segments->pdata[i];
    move_origin(segment, box.first);
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        !oz_split_overlaps_add_boxes(masks, segment->boxes, segment->structure, error))
      return NULL;
    if (masks->len > MOST_MASKS) {
      oz_fail(error, OZ_ERROR_UNSUPPORTED, _("More than %d structures overlap each other"),
              MOST_MASKS);
      return NULL;
    }
  }
  for (guint i = 0; i < masks->len; i++)
    if (!finish_mask(masks->pdata[i], self, error))
      return NULL;
  g_ptr_array_extend_and_steal(((OzMask *)masks->pdata[0])->warnings,
                               g_steal_pointer(&self->warnings));
  return g_steal_pointer(&masks);
}
