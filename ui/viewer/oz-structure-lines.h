/* The lines of a long list of structures, in which ribs, vertebrae and muscles fold under headings.
 */
#pragma once

#include "engine/case/oz-structure-table.h"

typedef struct {
  guint place;                /* in the table, or G_MAXUINT for a heading */
  const OzTermGroup *heading; /* or NULL */
} OzStructureLine;

/* Sets `lines` to the rows at `places`, which are guint. A group stands where its first row would,
 * and its rows follow only if it is in the set `unfolded`. Without that set there are no groups. */
void oz_structure_lines_fill(GArray *lines, const GArray *table, const GArray *places,
                             GHashTable *unfolded);

/* The places of a group's rows, as guint. */
GArray *oz_structure_lines_list_members(const GArray *table, const OzTermGroup *group);

/* A row for the heading, with the members' volume and all of their flags. Free its name. */
OzStructureTableRow oz_structure_lines_sum(const GArray *table, const GArray *members,
                                           const OzTermGroup *group);
