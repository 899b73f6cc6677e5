#include "engine/cohort/oz-protocol-check.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-statistics.h"
#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-cohort-numbering.h"
#include "engine/cohort/oz-final-mask.h"
#include "engine/labels/oz-components.h"
#include "engine/labels/oz-cut-off.h"

#define FRAGMENT_SHARE 0.1 /* of the structure's largest component */
#define FEWEST_VOLUMES 5
/* A volume is outlying if its logarithm is so many robust standard deviations from the median's,
 * and it differs from the median by this factor too. */
#define OUTLYING_SCORE 3.5
#define OUTLYING_FACTOR 1.5
#define MAD_TO_SD 1.4826

const char *const oz_deviation_keys[OZ_N_DEVIATION_KINDS] = {"unreadable", "stray", "missing",
                                                             "fragments", "volume"};

typedef struct {
  OzDeviation place; /* borrows its structure, and has no text */
  double ml;
} Volume;

typedef struct {
  const OzWorklist *worklist;
  OzProtocol *protocol;
  OzProtocol *met; /* the same, and what else the masks have */
  GArray *deviations;
  GHashTable *volumes; /* a GArray of Volume by each label of `met` */
  GCancellable *cancellable;
} Check;

static void deviation_clear(gpointer data) {
  OzDeviation *self = data;
  g_clear_pointer(&self->structure, oz_structure_free);
  g_free(self->text);
}

/* Takes `text`. */
static void add(const Check *self, OzDeviation place, OzDeviationKind kind, char *text) {
  place.kind = kind;
  place.structure = place.structure != NULL ? oz_structure_copy(place.structure) : NULL;
  place.text = text;
  g_array_append_val(self->deviations, place);
}

/* One case */

static void collect_cb(guint16 label, OzRowRun run, gpointer by_label) {
  GArray *runs = g_hash_table_lookup(by_label, GUINT_TO_POINTER(label));
  if (runs == NULL)
    g_hash_table_insert(by_label, GUINT_TO_POINTER(label), runs = oz_row_runs_new());
  oz_row_runs_add(runs, run);
}

static OzDeviation point_into(OzDeviation place, const OzComponent *component) {
  const OzRowRun *run = &component->runs[component->n_runs / 2];
  place.has_voxel = TRUE;
  place.voxel[0] = run->x + run->length / 2;
  place.voxel[1] = run->y;
  place.voxel[2] = run->z;
  return place;
}

static int compare_components(gconstpointer first, gconstpointer second) {
  const OzComponent *a = first, *b = second;
  return (a->n_voxels < b->n_voxels) - (a->n_voxels > b->n_voxels);
}

/* `components` has the largest first. */
static void check_fragments(const Check *self, OzDeviation place, const GArray *components,
                            double voxel_ml) {
  const OzComponent *all = (const OzComponent *)components->data;
  guint first = 1;
  while (first < components->len &&
         (double)all[first].n_voxels >= FRAGMENT_SHARE * (double)all[0].n_voxels)
    first++;
  const guint count = components->len - first;
  if (count > 0)
    add(self, point_into(place, &all[first]), OZ_DEVIATION_FRAGMENTS,
        g_strdup_printf(ngettext("It has %u fragment, of %.3g ml.",
                                 "It has %u fragments, the largest of %.3g ml.", count),
                        count, (double)all[first].n_voxels * voxel_ml));
}

static void check_structure(const Check *self, OzDeviation place, GArray *runs, double voxel_ml,
                            gboolean is_cut_off) {
  const OzStructure *listed = oz_protocol_find(self->protocol, place.structure);
  const double ml = (double)oz_row_runs_count(runs) * voxel_ml;
  g_autoptr(GArray) components = oz_components_find(runs, OZ_CONNECT_CORNERS);
  g_array_sort(components, compare_components);
  place = point_into(place, &g_array_index(components, OzComponent, 0));
  /* A cohort that names no structure at all has nothing to stray from. */
  if (self->protocol->structures->len > 0 &&
      (listed == NULL || listed->number != place.structure->number)) {
    add(self, place, OZ_DEVIATION_STRAY,
        g_strdup_printf(_("It is not in the protocol, and has %.3g ml."), ml));
    return;
  }
  /* Lesions come in any number and size. */
  if (oz_structure_is_lesion(place.structure))
    return;
  check_fragments(self, place, components, voxel_ml);
  if (is_cut_off)
    return;
  gpointer label = GUINT_TO_POINTER(place.structure->number);
  GArray *volumes = g_hash_table_lookup(self->volumes, label);
  if (volumes == NULL)
    g_hash_table_insert(self->volumes, label, volumes = g_array_new(FALSE, FALSE, sizeof(Volume)));
  place.structure = NULL;
  g_array_append_vals(volumes, &(Volume){place, ml}, 1);
}

static void check_frame(const Check *self, guint index, const OzMask *mask, int frame) {
  g_autoptr(GHashTable) by_label =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  const OzBox box = oz_box_of_grid(&mask->grid);
  if (mask->labels[frame] != NULL)
    oz_row_runs_scan(mask->labels[frame], &mask->grid, &box, collect_cb, by_label);
  if (mask->n_frames > 1 && g_hash_table_size(by_label) == 0)
    return;
  g_autofree guint8 *cut_off = oz_cut_off_find(mask, frame);
  for (guint i = 0; i < self->met->structures->len; i++) {
    OzStructure *structure = self->met->structures->pdata[i];
    GArray *runs = g_hash_table_lookup(by_label, GUINT_TO_POINTER(structure->number));
    const OzDeviation place = {.index = index, .structure = structure, .frame = frame};
    if (runs != NULL && !oz_structure_is_ignore(structure))
      check_structure(self, place, runs, oz_grid_voxel_ml(&mask->grid), cut_off[structure->number]);
    else if (runs == NULL && oz_label_set_has(&self->protocol->required, structure->number))
      add(self, place, OZ_DEVIATION_MISSING, g_strdup(_("It is required, but not labelled.")));
  }
}

/* Returns whether the case has a mask, and that was read. */
static gboolean check_case(const Check *self, guint index, const OzCohortCase *cohort_case,
                           GError **error) {
  if (!oz_final_mask_is_possible(cohort_case, self->worklist, FALSE))
    return FALSE;
  g_autoptr(OzReviewCase) review_case =
      oz_review_case_new_without_case(cohort_case, self->worklist, self->cancellable, error);
  if (review_case == NULL)
    return FALSE;
  const OzFinalMask final = oz_final_mask_of(review_case, cohort_case, self->worklist);
  g_autoptr(OzImage) image =
      final.kind != OZ_FINAL_NONE
          ? oz_cohort_case_open_image(cohort_case, self->worklist, self->cancellable, error)
          : NULL;
  g_autoptr(OzMask) mask = image != NULL
                               ? oz_final_mask_open(&final, review_case, cohort_case,
                                                    self->worklist, image, self->cancellable, error)
                               : NULL;
  if (mask == NULL)
    return FALSE;
  oz_protocol_absorb(self->met, mask);
  oz_caveats_add_scan(&mask->caveats, image);
  for (int frame = 0; frame < mask->n_frames; frame++)
    check_frame(self, index, mask, frame);
  return TRUE;
}

/* All cases */

static void check_volumes(const Check *self, OzStructure *structure) {
  const GArray *volumes = g_hash_table_lookup(self->volumes, GUINT_TO_POINTER(structure->number));
  if (volumes == NULL || volumes->len < FEWEST_VOLUMES)
    return;
  g_autofree double *values = g_new(double, volumes->len);
  for (guint i = 0; i < volumes->len; i++)
    values[i] = log(g_array_index(volumes, Volume, i).ml);
  const double median = oz_quantile(values, volumes->len, 0.5);
  for (guint i = 0; i < volumes->len; i++)
    values[i] = fabs(values[i] - median);
  const double spread = MAD_TO_SD * oz_quantile(values, volumes->len, 0.5);
  for (guint i = 0; i < volumes->len; i++) {
    Volume volume = g_array_index(volumes, Volume, i);
    volume.place.structure = structure;
    if (fabs(log(volume.ml) - median) > fmax(OUTLYING_SCORE * spread, log(OUTLYING_FACTOR)))
      add(self, volume.place, OZ_DEVIATION_VOLUME,
          g_strdup_printf(_("It has %.4g ml, where the cases’ median is %.4g ml."), volume.ml,
                          exp(median)));
  }
}

static int compare_deviations(gconstpointer first, gconstpointer second) {
  const OzDeviation *a = first, *b = second;
  return a->index != b->index ? (a->index > b->index) - (a->index < b->index)
                              : (int)a->kind - (int)b->kind;
}

GArray *oz_protocol_check(const OzCohort *cohort, const OzWorklist *worklist, guint *n_checked,
                          OzProgress progress, GCancellable *cancellable, GError **error) {
  g_autoptr(OzProtocol) protocol = oz_cohort_get_protocol(cohort->cases->pdata[0], worklist);
  g_autoptr(OzProtocol) met = oz_cohort_get_protocol(cohort->cases->pdata[0], worklist);
  met->first_spare = OZ_PROTOCOL_FAR_SPARE;
  g_autoptr(GArray) deviations = g_array_new(FALSE, FALSE, sizeof(OzDeviation));
  g_array_set_clear_func(deviations, deviation_clear);
  g_autoptr(GHashTable) volumes =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  const Check self = {worklist, protocol, met, deviations, volumes, cancellable};
  *n_checked = 0;
  for (guint i = 0; i < cohort->cases->len; i++) {
    const OzCohortCase *cohort_case = cohort->cases->pdata[i];
    g_autoptr(GError) failure = NULL;
    *n_checked += check_case(&self, i, cohort_case, &failure);
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    if (failure != NULL)
      add(&self, (OzDeviation){.index = i}, OZ_DEVIATION_UNREADABLE,
          oz_patients_hide_in_message(cohort_case->patients, failure->message));
    oz_progress_report(progress, (i + 1.0) / cohort->cases->len);
  }
  for (guint i = 0; i < met->structures->len; i++)
    check_volumes(&self, met->structures->pdata[i]);
  g_array_sort(deviations, compare_deviations);
  return g_steal_pointer(&deviations);
}

char *oz_protocol_check_describe(const GArray *deviations, guint n_checked) {
  g_autofree char *checked =
      g_strdup_printf(ngettext("Checked %u case.", "Checked %u cases.", n_checked), n_checked);
  g_autofree char *found =
      deviations->len > 0 ? g_strdup_printf(ngettext("%u thing needs a look.",
                                                     "%u things need a look.", deviations->len),
                                            deviations->len)
                          : g_strdup(_("Nothing stands out."));
  return g_strjoin(" ", checked, found, NULL);
}
