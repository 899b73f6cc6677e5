#include "engine/cohort/oz-reviewed-slices.h"

typedef struct {
  int frame, axis, slice;
} Slice;

struct OzReviewedSlices {
  GTree *slices; /* a set of Slice */
};

static int compare_slices(gconstpointer first, gconstpointer second, gpointer unused) {
  const Slice *a = first, *b = second;
  if (a->frame != b->frame)
    return a->frame - b->frame;
  return a->axis != b->axis ? a->axis - b->axis : a->slice - b->slice;
}

OzReviewedSlices *oz_reviewed_slices_new(void) {
  OzReviewedSlices *self = g_new(OzReviewedSlices, 1);
  self->slices = g_tree_new_full(compare_slices, NULL, g_free, NULL);
  return self;
}

void oz_reviewed_slices_free(OzReviewedSlices *self) {
  g_tree_unref(self->slices);
  g_free(self);
}

void oz_reviewed_slices_add(OzReviewedSlices *self, int frame, int axis, int slice) {
  g_tree_insert(self->slices, g_memdup2(&(Slice){frame, axis, slice}, sizeof(Slice)), NULL);
}

gboolean oz_reviewed_slices_have(const OzReviewedSlices *self, int frame, int axis, int slice) {
  return g_tree_lookup_node(self->slices, &(Slice){frame, axis, slice}) != NULL;
}

/* What lies outside the image is passed over, and so are ranges that are not well formed. */
static void add_range(OzReviewedSlices *self, const char *text, const OzImage *image) {
  g_auto(GStrv) parts = g_strsplit_set(text, ":-", -1);
  guint64 frame, axis, first, last;
  if (g_strv_length(parts) != 4 ||
      !g_ascii_string_to_unsigned(parts[0], 10, 0, image->n_frames - 1, &frame, NULL) ||
      !g_ascii_string_to_unsigned(parts[1], 10, 0, 2, &axis, NULL) ||
      !g_ascii_string_to_unsigned(parts[2], 10, 0, G_MAXINT, &first, NULL) ||
      !g_ascii_string_to_unsigned(parts[3], 10, 0, image->grid.size[axis] - 1, &last, NULL))
    return;
  for (guint64 slice = first; slice <= last; slice++)
    oz_reviewed_slices_add(self, (int)frame, (int)axis, (int)slice);
}

OzReviewedSlices *oz_reviewed_slices_of_review(const OzReview *review, const OzImage *image) {
  OzReviewedSlices *self = oz_reviewed_slices_new();
  for (guint i = 0; i < oz_review_count_changes(review); i++) {
    const char *text = ((const OzWorklistChange *)review->changes->pdata[i])->slices;
    g_auto(GStrv) ranges = g_strsplit(text != NULL ? text : "", " ", -1);
    for (char **range = ranges; *range != NULL; range++)
      add_range(self, *range, image);
  }
  return self;
}

int oz_reviewed_slices_find_axis(const OzReviewedSlices *self, int frame) {
  int counts[3] = {0}, best = 2;
  for (GTreeNode *at = g_tree_node_first(self->slices); at != NULL; at = g_tree_node_next(at)) {
    const Slice *slice = g_tree_node_key(at);
    counts[slice->axis] += slice->frame == frame;
  }
  for (int axis = 1; axis >= 0; axis--)
    best = counts[axis] > counts[best] ? axis : best;
  return counts[best] > 0 ? best : -1;
}

char *oz_reviewed_slices_to_text(const OzReviewedSlices *self) {
  if (g_tree_nnodes(self->slices) == 0)
    return NULL;
  GString *text = g_string_new(NULL);
  for (GTreeNode *at = g_tree_node_first(self->slices); at != NULL; at = g_tree_node_next(at)) {
    const Slice *each = g_tree_node_key(at);
    if (!oz_reviewed_slices_have(self, each->frame, each->axis, each->slice - 1))
      g_string_append_printf(text, "%s%d:%d:%d", text->len > 0 ? " " : "", each->frame, each->axis,
                             each->slice);
    if (!oz_reviewed_slices_have(self, each->frame, each->axis, each->slice + 1))
      g_string_append_printf(text, "-%d", each->slice);
  }
  return g_string_free(text, FALSE);
}
