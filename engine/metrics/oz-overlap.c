/* One pass over two label maps that counts every pair of labels. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/metrics/oz-compare-private.h"

/* Far more than real masks have, and a bound on what two images taken for masks can cost. */
#define MAX_PAIRS 1000000

/* Neighbouring labels would otherwise crowd into one part of the table. */
static guint hash_pair(gconstpointer key) {
  return GPOINTER_TO_UINT(key) * 2654435761U;
}

/* A table from mask << 16 | truth to a count. */
static GHashTable *table_new(void) {
  return g_hash_table_new(hash_pair, NULL);
}

static void table_add(GHashTable *table, guint16 mask, guint16 truth, size_t count) {
  gpointer key = GUINT_TO_POINTER((guint)mask << 16 | truth);
  count += GPOINTER_TO_SIZE(g_hash_table_lookup(table, key));
  g_hash_table_insert(table, key, GSIZE_TO_POINTER(count));
}

static void table_add_all(GHashTable *table, const GArray *overlaps) {
  for (guint i = 0; i < overlaps->len; i++) {
    const OzOverlap *overlap = &g_array_index(overlaps, OzOverlap, i);
    table_add(table, overlap->labels[OZ_ROLE_MASK], overlap->labels[OZ_ROLE_TRUTH], overlap->count);
  }
}

static int compare_overlaps(gconstpointer first, gconstpointer second) {
  const OzOverlap *a = first, *b = second;
  const OzRole role =
      a->labels[OZ_ROLE_MASK] != b->labels[OZ_ROLE_MASK] ? OZ_ROLE_MASK : OZ_ROLE_TRUTH;
  return a->labels[role] - b->labels[role];
}

/* Sorted, so that nothing later depends on the order in which threads finished. */
static GArray *table_list(GHashTable *table) {
  GArray *overlaps = g_array_new(FALSE, FALSE, sizeof(OzOverlap));
  GHashTableIter iter;
  gpointer key, count;
  g_hash_table_iter_init(&iter, table);
  while (g_hash_table_iter_next(&iter, &key, &count)) {
    guint pair = GPOINTER_TO_UINT(key);
    OzOverlap overlap = {{pair >> 16, pair & G_MAXUINT16}, GPOINTER_TO_SIZE(count)};
    g_array_append_val(overlaps, overlap);
  }
  g_array_sort(overlaps, compare_overlaps);
  return overlaps;
}

/* Returns whether the row holds any label. */
static gboolean count_row(const guint16 *mask, const guint16 *truth, int width, GHashTable *table) {
  guint16 any = 0;
  for (int i = 0; i < width; i++)
    any |= mask[i] | truth[i];
  if (any == 0)
    return FALSE;

  for (int start = 0, end = 0; start < width; start = end) {
    while (end < width && mask[end] == mask[start] && truth[end] == truth[start])
      end++;
    if (mask[start] != 0 || truth[start] != 0)
      table_add(table, mask[start], truth[start], end - start);
  }
  return TRUE;
}

gboolean oz_overlap_count(OzLabelMaps *maps, GCancellable *cancellable, GError **error) {
  const int width = maps->grid->size[0];
  const size_t n_rows = oz_grid_count(maps->grid) / width;
  maps->row_used = oz_try_alloc(n_rows, 1, error);
  if (maps->row_used == NULL)
    return FALSE;

  g_autoptr(GHashTable) total = table_new();
#pragma omp parallel
  {
    g_autoptr(GHashTable) table = table_new();
#pragma omp for schedule(dynamic, 1024) nowait
    for (size_t row = 0; row < n_rows; row++)
      if (g_hash_table_size(table) <= MAX_PAIRS && !g_cancellable_is_cancelled(cancellable))
        maps->row_used[row] = count_row(maps->labels[OZ_ROLE_MASK] + row * width,
                                        maps->labels[OZ_ROLE_TRUTH] + row * width, width, table);
    g_autoptr(GArray) overlaps = table_list(table);
#pragma omp critical(oz_overlap)
    table_add_all(total, overlaps);
  }
  if (g_hash_table_size(total) > MAX_PAIRS)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("Their labels meet in more than a million ways: one may be an image"));
  maps->overlaps = table_list(total);
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

void oz_overlap_clear(OzLabelMaps *maps) {
  g_clear_pointer(&maps->overlaps, g_array_unref);
  g_clear_pointer(&maps->row_used, g_free);
}

GArray *oz_overlap_sum(const OzLabelMaps *frames, guint n_frames) {
  g_autoptr(GHashTable) table = table_new();
  for (guint i = 0; i < n_frames; i++)
    table_add_all(table, frames[i].overlaps);
  return table_list(table);
}

void oz_overlap_adjust(GArray *overlaps, guint16 mask, guint16 truth, ptrdiff_t change) {
  if (mask == 0 && truth == 0)
    return;
  const OzOverlap wanted = {.labels = {mask, truth}};
  guint place = 0;
  for (guint high = overlaps->len; place < high;) {
    const guint middle = (place + high) / 2;
    if (compare_overlaps(&g_array_index(overlaps, OzOverlap, middle), &wanted) < 0)
      place = middle + 1;
    else
      high = middle;
  }
  if (place == overlaps->len ||
      compare_overlaps(&g_array_index(overlaps, OzOverlap, place), &wanted) != 0)
    g_array_insert_val(overlaps, place, wanted);
  OzOverlap *overlap = &g_array_index(overlaps, OzOverlap, place);
  overlap->count = MAX((ptrdiff_t)overlap->count + change, 0);
  if (change < 0 && overlap->count == 0)
    g_array_remove_index(overlaps, place);
}
