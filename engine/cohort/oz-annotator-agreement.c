#include "engine/cohort/oz-annotator-agreement.h"

#include <math.h>

/* One structure of one pair. */
typedef struct {
  guint64 n_drawn, n_shared; /* the first counts both annotators' voxels */
  GHashTable *slices;        /* OzDifference by its place among all frames' slices */
} Tally;

typedef struct {
  const OzGrid *grid;
  int axis, frame;
  GHashTable *tallies;  /* Tally by label */
  OzDifference *slices; /* of all pairs, for each slice of each frame */
} Counting;

static void tally_free(gpointer data) {
  g_hash_table_unref(((Tally *)data)->slices);
  g_free(data);
}

static Tally *get_tally(const Counting *counting, guint16 label) {
  Tally *tally = g_hash_table_lookup(counting->tallies, GUINT_TO_POINTER(label));
  if (tally == NULL) {
    tally = g_new0(Tally, 1);
    tally->slices = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(counting->tallies, GUINT_TO_POINTER(label), tally);
  }
  return tally;
}

static void add_run(const Counting *counting, OzDifference *difference, const int first[3],
                    int length) {
  difference->frame = counting->frame;
  difference->slice = first[counting->axis];
  difference->n_voxels += length;
  if (length <= difference->longest)
    return;
  difference->longest = length;
  memcpy(difference->voxel, first, sizeof difference->voxel);
  difference->voxel[0] += length / 2;
}

static void count_run(const Counting *counting, const guint16 labels[2], const int first[3],
                      int length) {
  const int place = counting->frame * counting->grid->size[counting->axis] + first[counting->axis];
  if (labels[0] != labels[1])
    add_run(counting, &counting->slices[place], first, length);
  for (int side = 0; side < 2; side++) {
    if (labels[side] == 0)
      continue;
    Tally *tally = get_tally(counting, labels[side]);
    tally->n_drawn += length;
    if (labels[0] == labels[1]) {
      tally->n_shared += length;
      continue;
    }
    OzDifference *difference = g_hash_table_lookup(tally->slices, GINT_TO_POINTER(place));
    if (difference == NULL)
      g_hash_table_insert(tally->slices, GINT_TO_POINTER(place),
                          difference = g_new0(OzDifference, 1));
    add_run(counting, difference, first, length);
  }
}

static void count_frame(const Counting *counting, const guint16 *ours, const guint16 *theirs) {
  const int *size = counting->grid->size;
  for (int z = 0; z < size[2]; z++) {
    for (int y = 0; y < size[1]; y++) {
      const guint16 *a = ours + oz_grid_row_start(counting->grid, y, z);
      const guint16 *b = theirs + oz_grid_row_start(counting->grid, y, z);
      for (int x = 0, end; x < size[0]; x = end) {
        end = x + 1;
        if ((a[x] | b[x]) == 0)
          continue;
        /* A run stays within one slice. */
        while (counting->axis != 0 && end < size[0] && a[end] == a[x] && b[end] == b[x])
          end++;
        count_run(counting, (const guint16[]){a[x], b[x]}, (const int[]){x, y, z}, end - x);
      }
    }
  }
}

static int compare_differences(gconstpointer first, gconstpointer second) {
  const OzDifference *a = first, *b = second;
  if (a->n_voxels != b->n_voxels)
    return a->n_voxels > b->n_voxels ? -1 : 1;
  return a->frame != b->frame ? a->frame - b->frame : a->slice - b->slice;
}

static void add_pairs(OzAnnotatorAgreement *self, const Counting *counting, guint first,
                      guint second) {
  for (guint i = 0; i < self->structures->len; i++) {
    const OzStructure *structure = self->structures->pdata[i];
    const Tally *tally =
        g_hash_table_lookup(counting->tallies, GUINT_TO_POINTER(structure->number));
    if (tally == NULL || oz_structure_is_ignore(structure))
      continue;
    OzPairAgreement pair = {structure, first, second,
                            .dice = (double)tally->n_shared / (double)tally->n_drawn};
    g_autoptr(GList) slices = g_hash_table_get_values(tally->slices);
    for (const GList *each = slices; each != NULL; each = each->next)
      if (compare_differences(each->data, &pair.worst) < 0)
        pair.worst = *(const OzDifference *)each->data;
    g_array_append_val(self->pairs, pair);
  }
}

static int compare_pairs(gconstpointer a, gconstpointer b) {
  return ((const OzPairAgreement *)a)->structure->number -
         ((const OzPairAgreement *)b)->structure->number;
}

typedef struct {
  const OzGrid *grid;
  const guint16 **labels; /* as oz_ratings_get_frame() gives them */
} Voters;

static void find_disputed_cb(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const Voters *voters = data;
  const size_t start = oz_grid_index(voters->grid, first);
  const guint16 *one = NULL;
  memset(passes, 0, count);
  for (int i = 0; i < OZ_MOST_ANNOTATORS; i++) {
    const guint16 *other = voters->labels[i];
    if (one != NULL && other != NULL &&
        memcmp(one + start, other + start, count * sizeof *one) != 0)
      for (int x = 0; x < count; x++)
        passes[x] |= one[start + x] != other[start + x];
    one = one != NULL ? one : other;
  }
}

OzAnnotatorAgreement *oz_annotator_agreement_new(const OzRatings *ratings,
                                                 GCancellable *cancellable, GError **error) {
  if (!oz_ratings_check_count(ratings, error))
    return NULL;
  const OzMask *any = ratings->masks->pdata[0];
  g_autoptr(OzAnnotatorAgreement) self = g_new(OzAnnotatorAgreement, 1);
  *self = (OzAnnotatorAgreement){g_ptr_array_ref(ratings->names),
                                 g_ptr_array_ref(any->structures),
                                 g_array_new(FALSE, FALSE, sizeof(OzPairAgreement)),
                                 g_array_new(FALSE, FALSE, sizeof(OzDifference)),
                                 g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                                 0};
  const int axis = oz_grid_patient_axes(&any->grid).grid_axis[2];
  const size_t n_slices = (size_t)any->n_frames * any->grid.size[axis];
  g_autofree OzDifference *slices = g_new0(OzDifference, n_slices);
  g_autofree const guint16 **labels =
      g_new0(const guint16 *, (size_t)any->n_frames *OZ_MOST_ANNOTATORS);
  for (int frame = 0; frame < any->n_frames; frame++) {
    const Voters voters = {&any->grid, labels + (size_t)frame * OZ_MOST_ANNOTATORS};
    const OzBox box = oz_box_of_grid(&any->grid);
    oz_ratings_get_frame(ratings, frame, voters.labels);
    g_ptr_array_add(self->disputed, oz_row_runs_select(&box, find_disputed_cb, &voters));
  }
  for (guint first = 0; first < ratings->masks->len; first++) {
    for (guint second = first + 1; second < ratings->masks->len; second++) {
      if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return NULL;
      g_autoptr(GHashTable) tallies = g_hash_table_new_full(NULL, NULL, NULL, tally_free);
      Counting counting = {&any->grid, axis, 0, tallies, slices};
      for (; counting.frame < any->n_frames; counting.frame++) {
        const guint16 **own = labels + (size_t)counting.frame * OZ_MOST_ANNOTATORS;
        if (own[first] != NULL && own[second] != NULL)
          count_frame(&counting, own[first], own[second]);
      }
      add_pairs(self, &counting, first, second);
    }
  }
  g_array_sort(self->pairs, compare_pairs);
  for (guint i = 0; i < self->pairs->len; i++)
    self->mean += g_array_index(self->pairs, OzPairAgreement, i).dice;
  self->mean = self->pairs->len > 0 ? self->mean / self->pairs->len : NAN;
  for (size_t i = 0; i < n_slices; i++)
    if (slices[i].n_voxels > 0)
      g_array_append_val(self->slices, slices[i]);
  g_array_sort(self->slices, compare_differences);
  return g_steal_pointer(&self);
}

void oz_annotator_agreement_free(OzAnnotatorAgreement *self) {
  g_ptr_array_unref(self->names);
  g_ptr_array_unref(self->structures);
  g_array_unref(self->pairs);
  g_array_unref(self->slices);
  g_ptr_array_unref(self->disputed);
  g_free(self);
}
