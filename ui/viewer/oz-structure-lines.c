#include "ui/viewer/oz-structure-lines.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/viewer/oz-structure-list.h"

#define FEWEST_MEMBERS 4

static const OzStructureTableRow *row_at(const GArray *table, const GArray *places, guint i) {
  return &g_array_index(table, OzStructureTableRow, g_array_index(places, guint, i));
}

static void add_row(GArray *lines, const GArray *places, guint i) {
  g_array_append_vals(lines, &(OzStructureLine){g_array_index(places, guint, i), NULL}, 1);
}

GArray *oz_structure_lines_list_members(const GArray *table, const OzTermGroup *group) {
  GArray *members = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < table->len; i++)
    if (g_array_index(table, OzStructureTableRow, i).group == group)
      g_array_append_val(members, i);
  return members;
}

void oz_structure_lines_fill(GArray *lines, const GArray *table, const GArray *places,
                             GHashTable *unfolded) {
  const gboolean has_groups = unfolded != NULL && table->len > OZ_STRUCTURES_AT_A_GLANCE;
  g_array_set_size(lines, 0);
  for (guint i = 0; i < places->len; i++) {
    const OzTermGroup *group = has_groups ? row_at(table, places, i)->group : NULL;
    g_autoptr(GArray) members =
        group != NULL ? oz_structure_lines_list_members(table, group) : NULL;
    if (members == NULL || members->len < FEWEST_MEMBERS) {
      add_row(lines, places, i);
    } else if (row_at(table, members, 0) == row_at(table, places, i)) {
      g_array_append_vals(lines, &(OzStructureLine){G_MAXUINT, group}, 1);
      for (guint n = 0; g_hash_table_contains(unfolded, group) && n < members->len; n++)
        add_row(lines, members, n);
    }
  }
}

OzStructureTableRow oz_structure_lines_sum(const GArray *table, const GArray *members,
                                           const OzTermGroup *group) {
  OzStructureTableRow sum = {.name = g_strdup_printf("%s (%u)", _(group->name), members->len),
                             .dice = NAN,
                             .hd95_mm = NAN,
                             .estimate = *oz_assessment_find(NULL, 0, 0)};
  for (guint i = 0; i < members->len; i++) {
    const OzStructureTableRow *row = row_at(table, members, i);
    sum.volume_ml += row->volume_ml;
    sum.is_cut_off |= row->is_cut_off;
    sum.estimate.flags |= row->estimate.flags;
  }
  return sum;
}
