/* From counts to scores and means. */
#include <math.h>

#include "engine/labels/oz-runs.h"
#include "engine/metrics/oz-compare-private.h"
#include "engine/metrics/oz-metric-table.h"

static OzScoresFrame *frame_at(const OzScores *self, guint i) {
  return &g_array_index(self->frames, OzScoresFrame, i);
}

static void frame_clear(gpointer data) {
  OzScoresFrame *frame = data;
  g_array_unref(frame->overlaps);
  for (int kind = 0; kind < OZ_N_GROUPINGS; kind++)
    g_free(frame->distances[kind]);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_free(frame->cut_off[role]);
}

OzScores *oz_scores_new(const OzGrid *grid) {
  OzScores *self = g_new0(OzScores, 1);
  self->grid = *grid;
  self->frames = g_array_new(FALSE, FALSE, sizeof(OzScoresFrame));
  g_array_set_clear_func(self->frames, frame_clear);
  return self;
}

void oz_scores_free(OzScores *self) {
  for (int kind = 0; kind < OZ_N_GROUPINGS; kind++)
    oz_grouping_clear(&self->groupings[kind]);
  g_array_unref(self->frames);
  g_free(self);
}

static double ratio(double part, size_t whole) {
  return whole > 0 ? part / (double)whole : NAN;
}

static size_t in_either(const OzConfusionCounts *counts) {
  return counts->in[OZ_ROLE_MASK] + counts->in[OZ_ROLE_TRUTH] - counts->in_both;
}

/* Over all frames. */
static OzConfusionCounts *pool(const OzScores *self, guint16 *const slot_of[OZ_N_ROLES]) {
  OzConfusionCounts *by_slot = g_new0(OzConfusionCounts, self->groupings[OZ_PARTS].slots->len);
  for (guint i = 0; i < self->frames->len; i++)
    oz_confusion_counts_add(by_slot, slot_of, frame_at(self, i)->overlaps);
  return by_slot;
}

/* For each slot, the choice that leaves it out, or 0. */
static OzLeaveOut *find_one_sided(const OzScores *self) {
  const OzGrouping *parts = &self->groupings[OZ_PARTS];
  g_autofree OzConfusionCounts *by_slot = pool(self, parts->slot_of);
  OzLeaveOut *one_sided = g_new0(OzLeaveOut, parts->slots->len);
  for (guint slot = 1; slot < parts->slots->len; slot++) {
    if (by_slot[slot].in[OZ_ROLE_TRUTH] == 0)
      one_sided[slot] = OZ_LEAVE_OUT_UNLABELLED;
    else if (oz_grouping_slot(parts, slot)->public.labels[OZ_ROLE_MASK]->len == 0)
      one_sided[slot] = OZ_LEAVE_OUT_UNKNOWN;
  }
  return one_sided;
}

static OzScore score_slot(const OzSlot *slot, const OzConfusionCounts *counts,
                          const OzDistances *distances, double voxel_ml) {
  const size_t in_mask = counts->in[OZ_ROLE_MASK], in_truth = counts->in[OZ_ROLE_TRUTH];
  const OzDistances *known =
      in_mask > 0 && in_truth > 0 ? distances : &(OzDistances){NAN, NAN, NAN, 0, FALSE};
  return (OzScore){
      .group = &slot->public,
      .name = slot->public.name,
      .label = slot->numbers[OZ_ROLE_TRUTH],
      .mask_label = slot->numbers[OZ_ROLE_MASK],
      .dice = counts->in_both > 0 ? ratio(2.0 * counts->in_both, in_mask + in_truth) : 0,
      .iou = counts->in_both > 0 ? ratio(counts->in_both, in_either(counts)) : 0,
      .precision = ratio(counts->in_both, in_mask),
      .recall = ratio(counts->in_both, in_truth),
      .hd95_mm = known->hd95_mm,
      .hd_mm = known->hd_mm,
      .assd_mm = known->assd_mm,
      .surface_dice = known->surface_dice,
      .volume_ml = voxel_ml * in_mask,
      .truth_volume_ml = voxel_ml * in_truth,
      .stale = distances->stale,
  };
}

static gboolean is_cut_off(const OzScoresFrame *frame, const OzGroup *group, OzRole role) {
  for (guint i = 0; i < group->labels[role]->len; i++)
    if (frame->cut_off[role][g_array_index(group->labels[role], guint16, i)])
      return TRUE;
  return FALSE;
}

/* `one_sided` is NULL for the unions. */
static void list_scores(const OzComparison *self, int kind, const OzLeaveOut *one_sided,
                        GArray *scores) {
  const OzGrouping *grouping = &self->table->groupings[kind];
  g_array_set_size(scores, 0);
  for (guint i = 0; i < self->table->frames->len; i++) {
    const OzScoresFrame *frame = frame_at(self->table, i);
    g_autofree OzConfusionCounts *by_slot = g_new0(OzConfusionCounts, grouping->slots->len);
    oz_confusion_counts_add(by_slot, grouping->slot_of, frame->overlaps);
    for (guint slot = 1; slot < grouping->slots->len; slot++) {
      if (!by_slot[slot].drawn)
        continue;
      OzScore score =
          score_slot(oz_grouping_slot(grouping, slot), &by_slot[slot],
                     &frame->distances[kind][slot], oz_grid_voxel_ml(&self->table->grid));
      score.frame = frame->frame;
      for (OzRole role = 0; role < OZ_N_ROLES; role++)
        score.is_cut_off[role] = is_cut_off(frame, score.group, role);
      score.one_sided = one_sided != NULL ? one_sided[slot] : 0;
      score.left_out = (score.one_sided & self->leave_out) != 0;
      g_array_append_val(scores, score);
    }
  }
}

static double average(const GArray *scores, const OzMetric *metric) {
  double sum = 0;
  size_t count = 0;
  for (guint i = 0; i < scores->len; i++) {
    const OzScore *score = &g_array_index(scores, OzScore, i);
    if (!score->left_out && !isnan(oz_metric_get(metric, score))) {
      sum += oz_metric_get(metric, score);
      count++;
    }
  }
  return ratio(sum, count);
}

static void average_scores(OzComparison *self) {
  self->mean = (OzScore){0};
  for (const OzMetric *metric = oz_metrics; metric < oz_metrics + OZ_N_METRICS; metric++)
    G_STRUCT_MEMBER(double, &self->mean, metric->offset) = average(self->scores, metric);
  self->mean.volume_ml = self->mean.truth_volume_ml = NAN;
  self->misses = 0;
  for (guint i = 0; i < self->scores->len; i++) {
    const OzScore *score = &g_array_index(self->scores, OzScore, i);
    self->misses += !score->left_out && (score->volume_ml == 0 || score->truth_volume_ml == 0);
    self->mean.stale |= score->stale;
  }
}

/* The background counts as a class, and takes in what is left out. */
static void score_case(OzComparison *self) {
  const guint n_slots = self->table->groupings[OZ_PARTS].slots->len;
  const size_t n_voxels =
      oz_grid_count(&self->table->grid) * self->table->frames->len - self->table->n_ignored;
  g_autofree OzConfusionCounts *by_slot = pool(self->table, self->paired);
  size_t empty = n_voxels, agreed = 0, n_classes = 0;
  for (guint slot = 0; slot < n_slots; slot++)
    empty -= MIN(empty, by_slot[slot].in[OZ_ROLE_MASK]);
  by_slot[0].in[OZ_ROLE_MASK] += empty;
  by_slot[0].in[OZ_ROLE_TRUTH] += empty;
  by_slot[0].in_both += empty;

  double iou = 0;
  for (const OzConfusionCounts *counts = by_slot; counts < by_slot + n_slots; counts++) {
    agreed += counts->in_both;
    iou += in_either(counts) > 0 ? ratio(counts->in_both, in_either(counts)) : 0;
    n_classes += in_either(counts) > 0;
  }
  self->pixel_accuracy = ratio(agreed, n_voxels);
  self->mean_iou = ratio(iou, n_classes);
}

void oz_comparison_leave_out(OzComparison *self, OzLeaveOut leave_out) {
  const OzGrouping *parts = &self->table->groupings[OZ_PARTS];
  g_autofree OzLeaveOut *one_sided = find_one_sided(self->table);
  self->leave_out = leave_out;
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    for (guint i = 0; i < self->pairing->structures[role]->len; i++) {
      const guint16 label = ((OzStructure *)self->pairing->structures[role]->pdata[i])->number;
      const guint16 slot = parts->slot_of[role][label];
      if (!self->table->ignored[role][label])
        self->paired[role][label] = one_sided[slot] & leave_out ? 0 : slot;
    }
  }
  list_scores(self, OZ_PARTS, one_sided, self->scores);
  list_scores(self, OZ_UNIONS, NULL, self->unions);
  average_scores(self);
  score_case(self);
}

static void move_counts(const OzScores *self, GArray *overlaps, const OzRun *run,
                        const guint16 *truth) {
  const guint16 from = self->ignored[OZ_ROLE_MASK][run->from] ? 0 : run->from;
  const guint16 to = self->ignored[OZ_ROLE_MASK][run->to] ? 0 : run->to;
  const size_t limit = run->start + run->length;
  for (size_t start = run->start, end; start < limit; start = end) {
    end = oz_runs_find_end(truth, start, limit);
    if (self->ignored[OZ_ROLE_TRUTH][truth[start]])
      continue;
    oz_overlap_adjust(overlaps, from, truth[start], -(ptrdiff_t)(end - start));
    oz_overlap_adjust(overlaps, to, truth[start], (ptrdiff_t)(end - start));
  }
}

void oz_comparison_follow_edit(OzComparison *self, int frame, const OzRun *runs, size_t n_runs,
                               const OzMask *truth) {
  OzScores *table = self->table;
  const gboolean countable = oz_grid_shares_lattice(&truth->grid, &table->grid);
  for (guint i = 0; i < table->frames->len; i++) {
    OzScoresFrame *counts = frame_at(table, i);
    for (size_t n = 0; counts->frame == frame && n < n_runs; n++) {
      if (countable) {
        oz_runs_read_ahead(runs, n_runs, n, truth->labels[frame]);
        move_counts(table, counts->overlaps, &runs[n], truth->labels[frame]);
      }
      for (int kind = 0; kind < OZ_N_GROUPINGS; kind++) {
        const guint16 *slot_of = table->groupings[kind].slot_of[OZ_ROLE_MASK];
        counts->distances[kind][slot_of[runs[n].from]].stale = TRUE;
        counts->distances[kind][slot_of[runs[n].to]].stale = TRUE;
      }
    }
  }
  oz_comparison_leave_out(self, self->leave_out);
}
