/* nnU-Net's label "ignore", which marks the voxels that nobody has annotated. */
#include "engine/base/oz-error.h"
#include "engine/metrics/oz-compare-private.h"

GPtrArray *oz_ignore_sort_out(const GPtrArray *structures, guint8 ignored[OZ_N_LABELS]) {
  GPtrArray *others = g_ptr_array_new();
  for (guint i = 0; i < structures->len; i++) {
    OzStructure *structure = structures->pdata[i];
    if (oz_structure_is_ignore(structure))
      ignored[structure->number] = TRUE;
    else
      g_ptr_array_add(others, structure);
  }
  return others;
}

size_t oz_ignore_drop_overlaps(const OzScores *table, OzLabelMaps *maps) {
  g_autoptr(GArray) all = g_steal_pointer(&maps->overlaps);
  maps->overlaps = g_array_sized_new(FALSE, FALSE, sizeof(OzOverlap), all->len);
  size_t dropped = 0;
  for (guint i = 0; i < all->len; i++) {
    const OzOverlap *overlap = &g_array_index(all, OzOverlap, i);
    const guint16 ours = overlap->labels[OZ_ROLE_MASK], theirs = overlap->labels[OZ_ROLE_TRUTH];
    if (table->ignored[OZ_ROLE_TRUTH][theirs])
      dropped += overlap->count;
    else if (table->ignored[OZ_ROLE_MASK][ours])
      oz_overlap_adjust(maps->overlaps, 0, theirs, (ptrdiff_t)overlap->count);
    else
      g_array_append_vals(maps->overlaps, overlap, 1);
  }
  return dropped;
}

guint16 *oz_ignore_clear_mask(const OzScores *table, const OzLabelMaps *maps, GError **error) {
  const size_t count = oz_grid_count(maps->grid);
  const guint16 *mask = maps->labels[OZ_ROLE_MASK], *truth = maps->labels[OZ_ROLE_TRUTH];
  guint16 *cleared = oz_try_alloc(count, sizeof *cleared, error);
  for (size_t i = 0; cleared != NULL && i < count; i++)
    if (mask[i] != 0 && !table->ignored[OZ_ROLE_TRUTH][truth[i]])
      cleared[i] = mask[i];
  return cleared;
}
