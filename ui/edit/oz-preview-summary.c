#include "ui/edit/oz-preview-summary.h"

#include <glib/gi18n.h>

#define N_LABELS (G_MAXUINT16 + 1)
#define MOST_RANGES 4

char *oz_preview_describe_volume(const GArray *label_edit, const OzGrid *grid, guint16 label) {
  const double ml = oz_grid_voxel_ml(grid);
  double added = 0, removed = 0;
  for (guint i = 0; i < label_edit->len; i++) {
    const OzRun *run = &g_array_index(label_edit, OzRun, i);
    if (oz_preview_adds(run, label))
      added += run->length * ml;
    else
      removed += run->length * ml;
  }
  if (added > 0 && removed > 0)
    return g_strdup_printf(_("+%.2f ml\n−%.2f ml"), added, removed);
  if (added > 0 || removed > 0)
    return g_strdup_printf(added > 0 ? _("+%.2f ml") : _("−%.2f ml"), added + removed);
  return g_strdup(_("No change"));
}

/* Neighbours */

typedef struct {
  const OzStructure *structure;
  gboolean gains;
  size_t count;
} Change;

static int compare_changes(gconstpointer first, gconstpointer second) {
  const Change *a = first, *b = second;
  return (a->count < b->count) - (a->count > b->count);
}

char *oz_preview_describe_neighbours(OzState *state, const GArray *label_edit, const OzMask *mask,
                                     guint16 label) {
  g_autofree size_t *lost = g_new0(size_t, N_LABELS), *gained = g_new0(size_t, N_LABELS);
  for (guint i = 0; i < label_edit->len; i++) {
    const OzRun *run = &g_array_index(label_edit, OzRun, i);
    lost[run->from] += run->length;
    gained[run->to] += run->length;
  }
  g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
  for (guint i = 0; i < 2 * mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i / 2];
    const gboolean gains = i % 2 == 1;
    const Change change = {structure, gains,
                           gains ? gained[structure->number] : lost[structure->number]};
    if (structure->number != label && change.count > 0)
      g_array_append_val(changes, change);
  }
  g_array_sort(changes, compare_changes);
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < changes->len; i++) {
    const Change *change = &g_array_index(changes, Change, i);
    g_autofree char *name = oz_state_name_structure(state, change->structure);
    g_string_append(text, i > 0 ? ", " : "");
    g_string_append_printf(text, change->gains ? _("%s gains %.2f ml") : _("%s loses %.2f ml"),
                           name, (double)change->count * oz_grid_voxel_ml(&mask->grid));
  }
  return g_string_free(text, FALSE);
}

/* Slices, as the view counts them */

typedef struct {
  int first, last;
} Range;

/* The indices along `axis` that a run covers, and its first voxel. */
static Range locate(const OzRun *run, const OzGrid *grid, int axis, int voxel[3]) {
  oz_grid_index_to_voxel(grid, run->start, voxel);
  return (Range){voxel[axis], voxel[axis] + (axis == 0 ? (int)run->length - 1 : 0)};
}

static GArray *find_ranges(const GArray *label_edit, const OzView *view) {
  g_autofree guint8 *used = g_malloc0(oz_view_count(view, OZ_VIEW_THROUGH));
  for (guint i = 0; i < label_edit->len; i++) {
    int voxel[3];
    const Range covered = locate(&g_array_index(label_edit, OzRun, i), &view->grid,
                                 oz_view_get_grid_axis(view, OZ_VIEW_THROUGH), voxel);
    for (int index = covered.first; index <= covered.last; index++)
      used[oz_view_index_to_slice(view, index)] = TRUE;
  }
  GArray *ranges = g_array_new(FALSE, FALSE, sizeof(Range));
  for (int slice = 0; slice < oz_view_count(view, OZ_VIEW_THROUGH); slice++) {
    if (used[slice] && slice > 0 && used[slice - 1])
      g_array_index(ranges, Range, ranges->len - 1).last = slice;
    else if (used[slice])
      g_array_append_vals(ranges, &(Range){slice, slice}, 1);
  }
  return ranges;
}

char *oz_preview_describe_slices(const GArray *label_edit, const OzView *view) {
  g_autoptr(GArray) ranges = find_ranges(label_edit, view);
  g_autoptr(GString) list = g_string_new(NULL);
  guint count = 0;
  for (guint i = 0; i < ranges->len; i++) {
    const Range *range = &g_array_index(ranges, Range, i);
    count += range->last - range->first + 1;
    if (i >= MOST_RANGES - 1 && i < ranges->len - 1) {
      g_string_append(list, i == MOST_RANGES - 1 ? ", …" : "");
      continue;
    }
    g_string_append_printf(list, "%s%d", i > 0 ? ", " : "", range->first + 1);
    if (range->last > range->first)
      g_string_append_printf(list, "–%d", range->last + 1);
  }
  g_autofree char *plane = oz_view_describe_plane(view);
  /* Translators: a plane such as "Axial", and numbers such as "72–74, 80". */
  return g_strdup_printf(ngettext("%s slice %s", "%s slices %s", count), plane, list->str);
}

void oz_preview_find_next(const GArray *label_edit, const OzView *view, int voxel[3]) {
  g_autoptr(GArray) ranges = find_ranges(label_edit, view);
  guint next = 0;
  while (next < ranges->len && g_array_index(ranges, Range, next).first <= view->slice)
    next++;
  const Range range = g_array_index(ranges, Range, next < ranges->len ? next : 0);
  const int axis = oz_view_get_grid_axis(view, OZ_VIEW_THROUGH),
            index = oz_view_slice_to_index(view, (range.first + range.last) / 2);
  guint32 longest = 0;
  for (guint i = 0; i < label_edit->len; i++) {
    const OzRun *run = &g_array_index(label_edit, OzRun, i);
    int first[3];
    const Range covered = locate(run, &view->grid, axis, first);
    if (index < covered.first || index > covered.last || run->length <= longest)
      continue;
    longest = run->length;
    first[0] += (int)run->length / 2;
    first[axis] = index;
    memcpy(voxel, first, sizeof first);
  }
}
