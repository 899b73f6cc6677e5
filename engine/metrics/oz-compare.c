#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/oz-error.h"
#include "metrics/oz-compare-private.h"
#include "volume/oz-resample.h"

/* One structure of the result, in voxels. */
typedef struct {
  guint16 label, mask_label;
  size_t in_mask, in_truth, in_both;
  gboolean drawn;
} Tally;

/* The structures that either mask draws, each in a slot of its own. Slot 0 is the background. */
typedef struct {
  OzMask *mask, *truth;
  int *mask_slots, *truth_slots; /* for each label */
  GArray *tallies;               /* Tally for each slot */
} Table;

static void table_clear(Table *table) {
  g_free(table->mask_slots);
  g_free(table->truth_slots);
  g_clear_pointer(&table->tallies, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

static Tally *tally_at(const Table *table, guint slot) {
  return &g_array_index(table->tallies, Tally, slot);
}

static int add_slot(Table *table, guint16 label) {
  Tally tally = {.label = label};
  g_array_append_val(table->tallies, tally);
  return (int)table->tallies->len - 1;
}

/* Gives out slots by the truth's numbers, and then to the mask's unpaired labels. */
static void assign_slots(Table *table, const GArray *overlaps, const int *targets) {
  int *mask_slots = table->mask_slots = g_new0(int, OZ_N_LABELS);
  int *truth_slots = table->truth_slots = g_new0(int, OZ_N_LABELS);
  table->tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
  for (guint i = 0; i < overlaps->len; i++) {
    const OzOverlap *overlap = &g_array_index(overlaps, OzOverlap, i);
    mask_slots[overlap->mask] = TRUE;
    truth_slots[overlap->truth] = truth_slots[MAX(targets[overlap->mask], 0)] = TRUE;
  }
  mask_slots[0] = truth_slots[0] = add_slot(table, 0);
  for (int label = 1; label < OZ_N_LABELS; label++)
    if (truth_slots[label])
      truth_slots[label] = add_slot(table, label);
  for (int label = 1; label < OZ_N_LABELS; label++)
    if (mask_slots[label])
      mask_slots[label] =
          targets[label] == OZ_UNPAIRED ? add_slot(table, 0) : truth_slots[targets[label]];
}

/* Of the mask's labels in a slot, the lowest that it draws, or else one that it only lists. */
static void find_mask_labels(Table *table, const int *targets) {
  for (guint i = 0; i < table->mask->structures->len; i++) {
    const OzStructure *structure = table->mask->structures->pdata[i];
    int slot = table->truth_slots[MAX(targets[structure->number], 0)];
    tally_at(table, slot)->mask_label = structure->number;
  }
  for (int label = G_MAXUINT16; label > 0; label--)
    tally_at(table, table->mask_slots[label])->mask_label = label;
}

static void fill_tallies(Table *table, const GArray *overlaps) {
  for (guint slot = 0; slot < table->tallies->len; slot++) {
    Tally *tally = tally_at(table, slot);
    *tally = (Tally){.label = tally->label, .mask_label = tally->mask_label};
  }
  for (guint i = 0; i < overlaps->len; i++) {
    const OzOverlap *overlap = &g_array_index(overlaps, OzOverlap, i);
    Tally *ours = tally_at(table, table->mask_slots[overlap->mask]);
    Tally *theirs = tally_at(table, table->truth_slots[overlap->truth]);
    ours->drawn = theirs->drawn = TRUE;
    ours->in_mask += overlap->count;
    theirs->in_truth += overlap->count;
    ours->in_both += ours == theirs ? overlap->count : 0;
  }
}

static double ratio(double part, size_t whole) {
  return whole > 0 ? part / (double)whole : NAN;
}

static double iou_of(const Tally *tally) {
  return ratio(tally->in_both, tally->in_mask + tally->in_truth - tally->in_both);
}

static char *name_of(const Table *table, const Tally *tally) {
  const OzStructure *theirs = oz_mask_find_structure(table->truth, tally->label);
  const OzStructure *ours = oz_mask_find_structure(table->mask, tally->mask_label);
  if (theirs != NULL && theirs->name != NULL)
    return oz_structure_display_name(theirs);
  if (ours != NULL && ours->name != NULL)
    return oz_structure_display_name(ours);
  OzStructure nameless = {.number = tally->label != 0 ? tally->label : tally->mask_label};
  return oz_structure_display_name(&nameless);
}

/* Without distances, as for a miss. */
static OzScore score_overlap(const Tally *tally, double voxel_ml) {
  return (OzScore){
      .label = tally->label,
      .mask_label = tally->mask_label,
      .dice =
          tally->in_both > 0 ? ratio(2.0 * tally->in_both, tally->in_mask + tally->in_truth) : 0,
      .iou = tally->in_both > 0 ? iou_of(tally) : 0,
      .precision = ratio(tally->in_both, tally->in_mask),
      .recall = ratio(tally->in_both, tally->in_truth),
      .hd95_mm = NAN,
      .hd_mm = NAN,
      .assd_mm = NAN,
      .volume_ml = voxel_ml * tally->in_mask,
      .truth_volume_ml = voxel_ml * tally->in_truth,
  };
}

/* `scores` has one for each slot. */
static gboolean add_distances(const Table *table, const OzLabelMaps *maps, OzScore *scores,
                              GCancellable *cancellable, GError **error) {
  const guint n_slots = table->tallies->len;
  g_autofree OzSurface *ours = g_new0(OzSurface, n_slots), *theirs = g_new0(OzSurface, n_slots);
  gboolean collected[2], measured = TRUE;
#pragma omp parallel
  {
#pragma omp sections
    {
#pragma omp section
      collected[0] = oz_surface_collect(maps, maps->mask, table->mask_slots, ours, cancellable);
#pragma omp section
      collected[1] = oz_surface_collect(maps, maps->truth, table->truth_slots, theirs, cancellable);
    }
#pragma omp for schedule(dynamic) reduction(& : measured)
    for (guint slot = 1; slot < n_slots; slot++) {
      if (collected[0] && collected[1] && ours[slot].count > 0 && theirs[slot].count > 0 &&
          !g_cancellable_is_cancelled(cancellable))
        measured &= oz_distance_measure(&ours[slot], &theirs[slot], &scores[slot], cancellable);
      g_free(ours[slot].points);
      g_free(theirs[slot].points);
    }
  }
  if (!collected[0] || !collected[1] || !measured)
    return oz_fail(error, OZ_ERROR_NO_MEMORY, _("Not enough memory to measure the surfaces"));
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

static gboolean score_frame(Table *table, const OzLabelMaps *maps, int frame,
                            OzComparison *comparison, GCancellable *cancellable, GError **error) {
  g_autofree OzScore *scores = g_new(OzScore, table->tallies->len);
  fill_tallies(table, maps->overlaps);
  for (guint slot = 1; slot < table->tallies->len; slot++)
    scores[slot] = score_overlap(tally_at(table, slot), oz_grid_voxel_ml(maps->grid));
  if (!add_distances(table, maps, scores, cancellable, error))
    return FALSE;

  for (guint slot = 1; slot < table->tallies->len; slot++) {
    if (!tally_at(table, slot)->drawn)
      continue;
    scores[slot].frame = frame;
    scores[slot].name = name_of(table, tally_at(table, slot));
    g_array_append_val(comparison->scores, scores[slot]);
  }
  return TRUE;
}

static void average_scores(OzComparison *comparison) {
  const GArray *scores = comparison->scores;
  double dice = 0, hd95 = 0;
  for (guint i = 0; i < scores->len; i++) {
    const OzScore *score = &g_array_index(scores, OzScore, i);
    dice += score->dice;
    if (isnan(score->hd95_mm))
      comparison->misses++;
    else
      hd95 += score->hd95_mm;
  }
  comparison->mean_dice = ratio(dice, scores->len);
  comparison->mean_hd95_mm = ratio(hd95, scores->len - comparison->misses);
}

/* The background counts as a class. */
static void score_case(Table *table, const GArray *overlaps, size_t n_voxels,
                       OzComparison *comparison) {
  fill_tallies(table, overlaps);
  size_t empty = n_voxels, agreed = 0, n_classes = 0;
  for (guint slot = 0; slot < table->tallies->len; slot++)
    empty -= tally_at(table, slot)->in_mask;
  Tally *background = tally_at(table, 0);
  background->in_mask += empty;
  background->in_truth += empty;
  background->in_both += empty;

  double iou = 0;
  for (guint slot = 0; slot < table->tallies->len; slot++) {
    const Tally *tally = tally_at(table, slot);
    if (tally->in_mask + tally->in_truth == 0)
      continue;
    agreed += tally->in_both;
    iou += iou_of(tally);
    n_classes++;
  }
  comparison->pixel_accuracy = ratio(agreed, n_voxels);
  comparison->mean_iou = ratio(iou, n_classes);
}

/* The frames that have a label map, as int. `drawn_only` leaves out the empty ones of a series,
 * unless all are. */
static GArray *frames_of(const OzMask *mask, gboolean drawn_only) {
  GArray *frames = g_array_new(FALSE, FALSE, sizeof(int));
  for (int frame = 0; frame < mask->n_frames; frame++)
    if (drawn_only && mask->n_frames > 1 ? !oz_mask_frame_is_empty(mask, frame)
                                         : mask->labels[frame] != NULL)
      g_array_append_val(frames, frame);
  if (frames->len > 0 || !drawn_only)
    return frames;
  g_array_unref(frames);
  return frames_of(mask, FALSE);
}

/* Appends an OzLabelMaps to `frames`, and its number to `numbers`, for each frame to compare. */
static gboolean pair_frames(const OzMask *mask, const OzMask *truth, GArray *frames,
                            GArray *numbers, GPtrArray *warnings, GError **error) {
  /* A truth is often drawn on only some frames, but an empty frame of the mask is a miss. */
  const gboolean in_step = mask->n_frames == truth->n_frames;
  g_autoptr(GArray) ours = frames_of(mask, !in_step), theirs = frames_of(truth, TRUE);
  if (!in_step && (ours->len != 1 || theirs->len != 1))
    return oz_fail(error, OZ_ERROR_MISMATCH,
                   _("The frames cannot be paired: the mask has %d and the truth has %d"),
                   mask->n_frames, truth->n_frames);

  for (guint i = 0; i < theirs->len; i++) {
    int their_frame = g_array_index(theirs, int, i);
    int our_frame = in_step ? their_frame : g_array_index(ours, int, 0);
    int number = truth->n_frames > 1 ? their_frame : our_frame;
    OzLabelMaps maps = {&truth->grid, mask->labels[our_frame], truth->labels[their_frame], 0, 0};
    if (maps.mask != NULL) {
      g_array_append_val(frames, maps);
      g_array_append_val(numbers, number);
    }
  }
  if (frames->len == 0)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("The mask and the truth have no frame in common"));
  if (frames->len < MAX(ours->len, theirs->len))
    g_ptr_array_add(warnings, g_strdup(_("Frames that only one of the two covers were left out.")));
  return TRUE;
}

/* A thin structure can fall between the truth's voxels. It then stays as an overlap of no voxels,
 * and is scored as a miss. */
static void add_vanished(const OzMask *as_stored, const OzMask *mask, OzLabelMaps *maps,
                         GArray *all_overlaps) {
  int frame = 0;
  while (mask->labels[frame] != maps->mask)
    frame++;
  g_autofree guint64 *counts = oz_mask_count_labels(as_stored, frame);
  for (guint i = 0; i < maps->overlaps->len; i++)
    counts[g_array_index(maps->overlaps, OzOverlap, i).mask] = 0;
  for (int label = 1; label < OZ_N_LABELS; label++) {
    OzOverlap vanished = {.mask = label};
    if (counts[label] > 0) {
      g_array_append_val(maps->overlaps, vanished);
      g_array_append_val(all_overlaps, vanished);
    }
  }
}

/* Of two masks on one grid. */
static gboolean compare_aligned(OzMask *mask, OzMask *truth, const OzMask *as_stored,
                                const GArray *mapping, GArray **proposal, OzComparison *comparison,
                                GCancellable *cancellable, GError **error) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(OzLabelMaps));
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(int));
  g_array_set_clear_func(frames, (GDestroyNotify)oz_overlap_clear);
  if (!pair_frames(mask, truth, frames, numbers, comparison->warnings, error))
    return FALSE;
  OzLabelMaps *maps = &g_array_index(frames, OzLabelMaps, 0);
  for (guint i = 0; i < frames->len; i++)
    if (!oz_overlap_count(&maps[i], cancellable, error))
      return FALSE;

  g_autoptr(GArray) overlaps = oz_overlap_sum(maps, frames->len);
  g_autofree int *targets =
      mapping != NULL
          ? oz_pairing_from_mapping(mapping)
          : oz_pairing_find(mask, truth, overlaps, comparison->warnings, proposal, error);
  if (targets == NULL)
    return FALSE;
  for (guint i = 0; mask != as_stored && i < frames->len; i++)
    add_vanished(as_stored, mask, &maps[i], overlaps);

  g_auto(Table) table = {.mask = mask, .truth = truth};
  assign_slots(&table, overlaps, targets);
  find_mask_labels(&table, targets);
  for (guint i = 0; i < frames->len; i++)
    if (!score_frame(&table, &maps[i], g_array_index(numbers, int, i), comparison, cancellable,
                     error))
      return FALSE;
  average_scores(comparison);
  score_case(&table, overlaps, oz_grid_count(&truth->grid) * frames->len, comparison);
  return TRUE;
}

static void score_clear(gpointer score) {
  g_free(((OzScore *)score)->name);
}

OzComparison *oz_compare(OzMask *mask, OzMask *truth, const GArray *mapping, GArray **proposal,
                         GCancellable *cancellable, GError **error) {
  g_autoptr(OzMask) placed_mask =
      oz_resample_inherit_spacing(mask, &truth->grid, &truth->source, error);
  g_autoptr(OzMask) placed_truth =
      placed_mask != NULL
          ? oz_resample_inherit_spacing(truth, &placed_mask->grid, &placed_mask->source, error)
          : NULL;
  if (placed_truth == NULL)
    return NULL;

  g_autoptr(OzComparison) comparison = g_new0(OzComparison, 1);
  comparison->scores = g_array_new(FALSE, FALSE, sizeof(OzScore));
  g_array_set_clear_func(comparison->scores, score_clear);
  comparison->warnings = g_ptr_array_new_with_free_func(g_free);

  OzGrid joint;
  if (!oz_lattice_join(placed_mask, placed_truth, &joint, comparison->warnings, error))
    return NULL;
  g_autoptr(OzMask) ours = oz_resample_mask(placed_mask, &joint, error);
  if (ours == NULL || g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  g_autoptr(OzMask) theirs = oz_resample_mask(placed_truth, &joint, error);
  if (theirs == NULL || !compare_aligned(ours, theirs, placed_mask, mapping, proposal, comparison,
                                         cancellable, error))
    return NULL;
  return g_steal_pointer(&comparison);
}

void oz_comparison_free(OzComparison *comparison) {
  g_array_unref(comparison->scores);
  g_ptr_array_unref(comparison->warnings);
  g_free(comparison);
}
