/* The steps of oz_compare(), in the order that it takes them. */
#pragma once

#include "engine/metrics/oz-distance-cache.h"

#define OZ_N_LABELS (G_MAXUINT16 + 1)

/* oz-common-grid.c */

/* The truth's lattice, extended to cover the mask. Warns when the mask's voxels are not on it. */
gboolean oz_common_grid_join(const OzMask *mask, const OzMask *truth, OzGrid *joint,
                             GPtrArray *warnings, GError **error);

/* oz-overlap.c */

/* Two label maps on one grid, and what a single pass over them counts. */
typedef struct {
  const OzGrid *grid;
  const guint16 *labels[OZ_N_ROLES];
  int frame;
  const OzMask *masks[OZ_N_ROLES]; /* whose maps they are */
  GArray *overlaps; /* OzOverlap for each pair that occurs, except background with background */
  guint8 *row_used; /* for each row of the grid, whether either map has a label in it */
  size_t n_ignored; /* voxels that the truth marks so, which are in no overlap */
} OzLabelMaps;

/* Fills `overlaps` and `row_used`, which oz_overlap_clear() frees even after a failure. */
gboolean oz_overlap_count(OzLabelMaps *maps, GCancellable *cancellable, GError **error);
void oz_overlap_clear(OzLabelMaps *maps);

/* The overlaps of several frames as one list. */
GArray *oz_overlap_sum(const OzLabelMaps *frames, guint n_frames);

/* Changes one pair's count, and keeps the list in order. A pair goes with its last voxel. */
void oz_overlap_adjust(GArray *overlaps, guint16 mask, guint16 truth, ptrdiff_t change);

/* oz-grouping.c */

typedef struct {
  OzGroup public;
  guint16 numbers[OZ_N_ROLES]; /* as a score gives them */
} OzSlot;

/* Each group has a slot. Slot 0 is the background. */
typedef struct {
  GArray *slots;                /* OzSlot */
  guint16 *slot_of[OZ_N_ROLES]; /* for each label */
} OzGrouping;

/* Sets `slot_of` from a pairing's mapping, in the order of the truth's numbers and then of the
 * mask's without a partner. Appends each slot's number in the truth to `numbers`, as guint16. FALSE
 * when there are more structures than slots. */
gboolean oz_grouping_assign(const OzPairing *pairing, guint16 *slot_of[OZ_N_ROLES],
                            GArray *numbers);

gboolean oz_grouping_init(OzGrouping *self, const OzPairing *pairing, GError **error);

/* A union that either side has takes in the partners of its parts. */
void oz_grouping_init_unions(OzGrouping *self, const OzGrouping *parts, const OzPairing *pairing);
void oz_grouping_clear(OzGrouping *self);

static inline OzSlot *oz_grouping_slot(const OzGrouping *self, guint slot) {
  return &g_array_index(self->slots, OzSlot, slot);
}

/* One slot's voxels. */
typedef struct {
  size_t in[OZ_N_ROLES], in_both;
  gboolean drawn; /* also when it fell between the voxels of the common grid */
} OzConfusionCounts;

/* Adds overlaps to the counts of each slot. */
void oz_confusion_counts_add(OzConfusionCounts *by_slot, guint16 *const slot_of[OZ_N_ROLES],
                             const GArray *overlaps);

/* oz-boundary.c and oz-surface-distance.c */

typedef struct {
  double hd95_mm, hd_mm, assd_mm, surface_dice;
  gboolean stale;
} OzDistances;

/* One for each slot: NaN unless both sides draw it. Free with g_free(). `cache` can be NULL. */
OzDistances *oz_surfaces_measure(const OzLabelMaps *maps, const OzGrouping *grouping,
                                 OzDistanceCache *cache, GCancellable *cancellable, GError **error);

/* The centres of a structure's surface voxels, in millimetres along perpendicular axes. */
typedef struct {
  double (*points)[3];
  size_t count, capacity;
} OzBoundary;

/* Of two surfaces that are not empty, whose points it reorders. Threads that are idle in the
 * caller's parallel region join in. FALSE when memory ran out; the result is meaningless after a
 * cancellation. */
gboolean oz_distance_measure(OzBoundary *a, OzBoundary *b, OzDistances *result,
                             GCancellable *cancellable);

/* oz-distance-cache.c */

/* Checksums of a slot's voxels on each side, and of their grid. */
typedef struct {
  guint64 sums[OZ_N_ROLES];
} OzDistanceKey;

/* One for each slot. Free with g_free(). */
OzDistanceKey *oz_distance_keys_new(const OzLabelMaps *maps, const OzGrouping *grouping);

gboolean oz_distance_cache_find(OzDistanceCache *self, OzDistanceKey key, OzDistances *distances);
void oz_distance_cache_add(OzDistanceCache *self, OzDistanceKey key, OzDistances distances);

/* oz-lesions.c */

/* Appends an OzLesionScore for each lesion of the groups that are lesions. */
gboolean oz_lesions_score(const OzLabelMaps *maps, const OzGrouping *grouping, GArray *lesions,
                          GCancellable *cancellable, GError **error);

/* oz-scores.c: the counts that the scores follow from, kept so that they can follow an edit. */

enum { OZ_PARTS, OZ_UNIONS, OZ_N_GROUPINGS };

typedef struct {
  int frame;
  GArray *overlaps;
  OzDistances *distances[OZ_N_GROUPINGS];
  guint8 *cut_off[OZ_N_ROLES]; /* for each label */
} OzScoresFrame;

struct _OzScores {
  OzGrid grid;
  OzGrouping groupings[OZ_N_GROUPINGS];
  GArray *frames;                          /* OzScoresFrame */
  guint8 ignored[OZ_N_ROLES][OZ_N_LABELS]; /* whether a label is called "ignore" */
  size_t n_ignored; /* voxels of the truth with such a label, in all frames */
};

OzScores *oz_scores_new(const OzGrid *grid);
void oz_scores_free(OzScores *self);

/* oz-ignore.c */

/* Marks the labels that are called "ignore", and returns the other structures, which it borrows. */
GPtrArray *oz_ignore_sort_out(const GPtrArray *structures, guint8 ignored[OZ_N_LABELS]);

/* Drops the overlaps with the truth's ignored labels, and returns their number of voxels. The
 * mask's own ignored labels become background. */
size_t oz_ignore_drop_overlaps(const OzScores *table, OzLabelMaps *maps);

/* A copy of the mask's label map with background wherever the truth is ignored. */
guint16 *oz_ignore_clear_mask(const OzScores *table, const OzLabelMaps *maps, GError **error);
