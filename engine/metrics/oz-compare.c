#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/labels/oz-cut-off.h"
#include "engine/metrics/oz-compare-private.h"
#include "engine/volume/oz-resample.h"

/* Appends an OzLabelMaps to `frames` for each frame to compare. A truth is often drawn on only some
 * frames of a series, but an empty frame of the mask is a miss. */
static gboolean pair_frames(const OzMask *mask, const OzMask *truth, GArray *frames,
                            GPtrArray *warnings, GError **error) {
  gboolean truth_is_empty = TRUE, any_left_out = FALSE;
  for (int frame = 0; truth_is_empty && frame < truth->n_frames; frame++)
    truth_is_empty = oz_mask_frame_is_empty(truth, frame);
  for (int frame = 0; frame < truth->n_frames; frame++) {
    const OzLabelMaps maps = {&truth->grid,
                              {mask->labels[frame], truth->labels[frame]},
                              .frame = frame,
                              .masks = {mask, truth}};
    const gboolean in_mask = mask->labels[frame] != NULL;
    const gboolean in_truth =
        truth_is_empty ? truth->labels[frame] != NULL : !oz_mask_frame_is_empty(truth, frame);
    if (in_mask && in_truth)
      g_array_append_val(frames, maps);
    any_left_out |= in_mask != in_truth;
  }
  if (frames->len == 0)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("The mask and the truth have no frame in common"));
  if (any_left_out)
    g_ptr_array_add(warnings, g_strdup(_("Frames that only one of the two covers were left out.")));
  return TRUE;
}

/* A thin structure can fall between the truth's voxels. It then stays as an overlap of no voxels,
 * and is scored as a miss. */
static void add_vanished(const OzMask *as_stored, OzLabelMaps *maps) {
  g_autofree guint64 *counts = oz_mask_count_labels(as_stored, maps->frame);
  for (guint i = 0; i < maps->overlaps->len; i++)
    counts[g_array_index(maps->overlaps, OzOverlap, i).labels[OZ_ROLE_MASK]] = 0;
  for (int label = 1; label < OZ_N_LABELS; label++)
    if (counts[label] > 0)
      oz_overlap_adjust(maps->overlaps, label, 0, 0);
}

static gboolean pair_structures(OzComparison *self, const OzCompareOptions *options,
                                OzPairing **proposal, GError **error) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    if (!oz_pairing_set_numbering(self->pairing, role, options->numberings[role], error))
      return FALSE;
  if (options->mapping != NULL) {
    oz_pairing_set_mapping(self->pairing, options->mapping);
    return TRUE;
  }
  if (oz_pairing_find(self->pairing, self->warnings))
    return TRUE;
  if (proposal != NULL) {
    oz_pairing_propose(self->pairing);
    oz_pairing_recognise(self->pairing);
    *proposal = g_steal_pointer(&self->pairing);
  }
  oz_fail(error, OZ_ERROR_AMBIGUOUS,
          _("The mask and the truth seem to number their structures differently"));
  return FALSE;
}

/* A lesion that the truth lists but never draws is no reason to count lesions. */
static gboolean has_lesions(const OzPairing *pairing, const OzGrouping *parts) {
  for (int label = 1; label < OZ_N_LABELS; label++) {
    const OzSlot *ours = oz_grouping_slot(parts, parts->slot_of[OZ_ROLE_MASK][label]);
    const OzSlot *theirs = oz_grouping_slot(parts, parts->slot_of[OZ_ROLE_TRUTH][label]);
    if (ours->public.is_lesion ||
        (theirs->public.is_lesion && pairing->counts[OZ_ROLE_TRUTH][label] > 0))
      return TRUE;
  }
  return FALSE;
}

static gboolean group_structures(OzComparison *self, GError **error) {
  OzGrouping *groupings = self->table->groupings;
  if (!oz_grouping_init(&groupings[OZ_PARTS], self->pairing, error))
    return FALSE;
  oz_grouping_init_unions(&groupings[OZ_UNIONS], &groupings[OZ_PARTS], self->pairing);
  if (has_lesions(self->pairing, &groupings[OZ_PARTS]))
    self->lesions = g_array_new(FALSE, FALSE, sizeof(OzLesionScore));
  return TRUE;
}

static gboolean measure_frame(OzComparison *self, OzLabelMaps *maps, OzDistanceCache *cache,
                              GCancellable *cancellable, GError **error) {
  OzScores *table = self->table;
  g_autofree guint16 *cleared = NULL;
  if (maps->n_ignored > 0) {
    if ((cleared = oz_ignore_clear_mask(table, maps, error)) == NULL)
      return FALSE;
    maps->labels[OZ_ROLE_MASK] = cleared;
  }
  OzScoresFrame entry = {.frame = maps->frame, .overlaps = g_array_ref(maps->overlaps)};
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    entry.cut_off[role] = oz_cut_off_find(maps->masks[role], maps->frame);
  g_array_append_val(table->frames, entry);
  OzScoresFrame *frame = &g_array_index(table->frames, OzScoresFrame, table->frames->len - 1);
  for (int kind = 0; kind < OZ_N_GROUPINGS; kind++) {
    frame->distances[kind] =
        oz_surfaces_measure(maps, &table->groupings[kind], cache, cancellable, error);
    if (frame->distances[kind] == NULL)
      return FALSE;
  }
  return self->lesions == NULL ||
         oz_lesions_score(maps, &table->groupings[OZ_PARTS], self->lesions, cancellable, error);
}

static void warn_of_ignored(OzComparison *self, guint n_frames) {
  const OzScores *table = self->table;
  const double share = (double)table->n_ignored / (double)oz_grid_count(&table->grid) / n_frames;
  if (table->n_ignored > 0)
    g_ptr_array_add(self->warnings,
                    g_strdup_printf(_("The truth marks %.3g%% of the voxels as not annotated. The "
                                      "comparison leaves those out."),
                                    100 * share));
}

/* Of two masks on one grid. */
static gboolean compare_aligned(OzComparison *self, OzMask *mask, OzMask *truth,
                                const OzMask *as_stored, const OzCompareOptions *options,
                                OzDistanceCache *cache, OzPairing **proposal,
                                GCancellable *cancellable, GError **error) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(OzLabelMaps));
  g_array_set_clear_func(frames, (GDestroyNotify)oz_overlap_clear);
  if (!pair_frames(mask, truth, frames, self->warnings, error))
    return FALSE;
  OzScores *table = self->table = oz_scores_new(&truth->grid);
  g_autoptr(GPtrArray) ours = oz_ignore_sort_out(mask->structures, table->ignored[OZ_ROLE_MASK]);
  g_autoptr(GPtrArray) theirs =
      oz_ignore_sort_out(truth->structures, table->ignored[OZ_ROLE_TRUTH]);
  OzLabelMaps *maps = &g_array_index(frames, OzLabelMaps, 0);
  for (guint i = 0; i < frames->len; i++) {
    if (!oz_overlap_count(&maps[i], cancellable, error))
      return FALSE;
    if (mask != as_stored)
      add_vanished(as_stored, &maps[i]);
    maps[i].n_ignored = oz_ignore_drop_overlaps(table, &maps[i]);
    table->n_ignored += maps[i].n_ignored;
  }
  warn_of_ignored(self, frames->len);

  g_autoptr(GArray) overlaps = oz_overlap_sum(maps, frames->len);
  self->pairing = oz_pairing_new(ours, theirs, overlaps);
  if (!pair_structures(self, options, proposal, error) || !group_structures(self, error))
    return FALSE;
  for (guint i = 0; i < frames->len; i++)
    if (!measure_frame(self, &maps[i], cache, cancellable, error))
      return FALSE;
  for (int label = 1; label < OZ_N_LABELS; label++)
    if (table->ignored[OZ_ROLE_TRUTH][label])
      self->paired[OZ_ROLE_TRUTH][label] = OZ_PAIRED_IGNORED;
  oz_comparison_leave_out(self, options->leave_out);
  return TRUE;
}

static OzComparison *comparison_new(void) {
  OzComparison *self = g_new0(OzComparison, 1);
  self->scores = g_array_new(FALSE, FALSE, sizeof(OzScore));
  self->unions = g_array_new(FALSE, FALSE, sizeof(OzScore));
  self->warnings = g_ptr_array_new_with_free_func(g_free);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    self->paired[role] = g_new0(guint16, OZ_N_LABELS);
  return self;
}

OzComparison *oz_compare(OzMask *mask, OzMask *truth, const OzCompareOptions *options,
                         OzPairing **proposal, GCancellable *cancellable, GError **error) {
  return oz_compare_with_cache(mask, truth, options, NULL, proposal, cancellable, error);
}

OzComparison *oz_compare_with_cache(OzMask *mask, OzMask *truth, const OzCompareOptions *options,
                                    OzDistanceCache *cache, OzPairing **proposal,
                                    GCancellable *cancellable, GError **error) {
  static const OzCompareOptions defaults = {0};
  g_assert(mask->n_frames == truth->n_frames);
  g_autoptr(OzComparison) self = comparison_new();
  self->caveats[OZ_ROLE_MASK] = mask->caveats.kinds;
  self->caveats[OZ_ROLE_TRUTH] = truth->caveats.kinds;
  OzGrid joint;
  if (!oz_common_grid_join(mask, truth, &joint, self->warnings, error))
    return NULL;
  g_autoptr(OzMask) ours = oz_resample_mask(mask, &joint, error);
  if (ours == NULL || g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  g_autoptr(OzMask) theirs = oz_resample_mask(truth, &joint, error);
  if (theirs == NULL ||
      !compare_aligned(self, ours, theirs, mask, options != NULL ? options : &defaults, cache,
                       proposal, cancellable, error))
    return NULL;
  return g_steal_pointer(&self);
}

void oz_comparison_free(OzComparison *self) {
  g_array_unref(self->scores);
  g_array_unref(self->unions);
  g_clear_pointer(&self->lesions, g_array_unref);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_free(self->paired[role]);
  g_clear_pointer(&self->pairing, oz_pairing_free);
  g_clear_pointer(&self->table, oz_scores_free);
  g_ptr_array_unref(self->warnings);
  g_free(self);
}
