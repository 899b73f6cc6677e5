#include "engine/segment/trust/oz-agreement.h"

#include "engine/labels/oz-components.h"
#include "engine/volume/oz-union.h"

/* How far around a lesion another run's voxels count as the same lesion. */
#define LESION_MARGIN_MM 5.0

/* The voxels of one structure or union that a run takes from it, and gives to it. */
typedef struct {
  guint64 lost, gained;
} Change;

typedef struct {
  const OzMask *mask;
  const GPtrArray *runs;
  GArray *unions;
  guint16 *union_of; /* for each label, the first label of its union, or 0 */
  OzAssessment *assessment;
} Work;

static void work_clear(Work *work) {
  g_array_unref(work->unions);
  g_free(work->union_of);
  g_clear_pointer(&work->assessment, oz_assessment_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

static const guint16 *get_labels(const Work *work, guint run, int frame) {
  return ((const OzMask *)work->runs->pdata[run])->labels[frame];
}

/* Structures and unions */

/* `changes` has the labels, and then the unions by their first labels. */
static void find_changes(const Work *work, int frame, const guint16 *other, Change *changes) {
  const OzGrid *grid = &work->mask->grid;
  const guint16 *labels = work->mask->labels[frame];
  guint16 *unsure = work->assessment->unsure->labels[frame];
  Change *of_unions = changes + G_MAXUINT16 + 1;
  const size_t count = oz_grid_count(grid), row = grid->size[0];
  for (size_t start = 0; start < count; start += row) {
    if (memcmp(labels + start, other + start, row * sizeof *labels) == 0)
      continue;
    for (size_t i = start; i < start + row; i++) {
      const guint16 from = labels[i], to = other[i];
      if (from == to)
        continue;
      changes[from].lost++;
      changes[to].gained++;
      if (work->union_of[from] != work->union_of[to]) {
        of_unions[work->union_of[from]].lost++;
        of_unions[work->union_of[to]].gained++;
      }
      unsure[i] = from != 0 ? from : to;
    }
  }
}

/* A run that finds nothing where the mask has nothing agrees fully, once any run finds something.
 */
static void add_estimate(const Work *work, OzEstimate estimate, guint64 count,
                         const GPtrArray *changes) {
  double sum = 0;
  gboolean is_found = count > 0;
  for (guint run = 0; run < changes->len; run++) {
    const Change *all = changes->pdata[run];
    const Change change = all[estimate.label + (estimate.is_union ? G_MAXUINT16 + 1 : 0)];
    const guint64 both = 2 * count - change.lost + change.gained;
    sum += both > 0 ? 2.0 * (double)(count - change.lost) / (double)both : 1;
    is_found |= both > 0;
  }
  estimate.agreement = is_found ? sum / changes->len : NAN;
  estimate.expected_dice = NAN;
  g_array_append_val(work->assessment->estimates, estimate);
}

static void measure_structures(const Work *work, int frame) {
  g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(g_free);
  for (guint run = 0; run < work->runs->len; run++) {
    g_ptr_array_add(changes, g_new0(Change, 2 * ((size_t)G_MAXUINT16 + 1)));
    find_changes(work, frame, get_labels(work, run, frame), changes->pdata[run]);
  }
  g_autofree guint64 *counts = oz_mask_count_labels(work->mask, frame);
  for (guint i = 0; i < work->mask->structures->len; i++) {
    const guint16 label = ((const OzStructure *)work->mask->structures->pdata[i])->number;
    add_estimate(work, (OzEstimate){.frame = frame, .label = label}, counts[label], changes);
  }
  for (guint i = 0; i < work->unions->len; i++) {
    const GArray *labels = g_array_index(work->unions, OzUnion, i).labels;
    guint64 count = 0;
    for (guint k = 0; k < labels->len; k++)
      count += counts[g_array_index(labels, guint16, k)];
    const OzEstimate whole = {
        .frame = frame, .label = g_array_index(labels, guint16, 0), .is_union = TRUE};
    add_estimate(work, whole, count, changes);
  }
}

/* Lesions */

/* Its Dice against what another run has there, less what the mask gives to neighbouring lesions. */
static double compare_lesion(const OzComponent *component, guint16 label, const OzGrid *grid,
                             const guint16 *labels, const guint16 *other) {
  size_t shared = 0, gained = 0;
  for (const OzRowRun *run = component->runs; run < component->runs + component->n_runs; run++)
    for (size_t i = oz_row_run_start(run, grid), end = i + run->length; i < end; i++)
      shared += other[i] == label;
  OzBox box = component->box;
  oz_box_widen(&box, grid, LESION_MARGIN_MM);
  for (int z = box.first[2]; z <= box.last[2]; z++) {
    for (int y = box.first[1]; y <= box.last[1]; y++) {
      const size_t start = oz_grid_row_start(grid, y, z);
      for (size_t i = start + box.first[0]; i <= start + box.last[0]; i++)
        gained += other[i] == label && labels[i] != label;
    }
  }
  return 2.0 * (double)shared / (double)(component->n_voxels + shared + gained);
}

static int compare_sizes(gconstpointer a, gconstpointer b) {
  const size_t first = ((const OzComponent *)a)->n_voxels;
  const size_t second = ((const OzComponent *)b)->n_voxels;
  return (first < second) - (first > second);
}

static void measure_lesions(const Work *work, int frame, guint16 label) {
  const OzGrid *grid = &work->mask->grid;
  const OzBox all = oz_box_of_grid(grid);
  const guint16 *labels = work->mask->labels[frame];
  g_autoptr(GArray) runs = oz_row_runs_of_label(labels, grid, &all, label);
  g_autoptr(GArray) components = oz_components_find(runs, OZ_CONNECT_CORNERS);
  g_array_sort(components, compare_sizes);
  for (guint i = 0; i < components->len; i++) {
    const OzComponent *component = &g_array_index(components, OzComponent, i);
    OzLesionEstimate lesion = {
        .frame = frame,
        .label = label,
        .centre = oz_row_runs_find_centre(component->runs, component->n_runs, grid),
        .volume_ml = (double)component->n_voxels * oz_grid_voxel_ml(grid),
        .confidence = NAN};
    for (guint run = 0; run < work->runs->len; run++)
      lesion.agreement +=
          compare_lesion(component, label, grid, labels, get_labels(work, run, frame)) /
          work->runs->len;
    g_array_append_val(work->assessment->lesions, lesion);
  }
}

OzAssessment *oz_agreement_measure(const OzMask *mask, const GPtrArray *runs, GError **error) {
  g_auto(Work) work = {mask, runs, oz_unions_find(mask->structures),
                       g_new0(guint16, G_MAXUINT16 + 1), oz_assessment_new()};
  for (guint i = 0; i < work.unions->len; i++) {
    const GArray *labels = g_array_index(work.unions, OzUnion, i).labels;
    for (guint k = 0; k < labels->len; k++)
      work.union_of[g_array_index(labels, guint16, k)] = g_array_index(labels, guint16, 0);
  }
  work.assessment->unsure = oz_mask_new(&mask->grid, mask->n_frames);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    if (oz_mask_ensure_frame(work.assessment->unsure, frame, error) == NULL)
      return NULL;
    measure_structures(&work, frame);
    for (guint i = 0; i < mask->structures->len; i++) {
      const OzStructure *structure = mask->structures->pdata[i];
      if (oz_structure_is_lesion(structure))
        measure_lesions(&work, frame, structure->number);
    }
  }
  return g_steal_pointer(&work.assessment);
}
