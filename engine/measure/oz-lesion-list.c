#include "engine/measure/oz-lesion-list.h"

#include <glib/gi18n-lib.h>

static const OzLesionNote no_note;

/* All lesions of a list are on the grid of one mask. FALSE beside that. */
static gboolean find_voxel(const OzLesionList *self, OzVec3 point, int voxel[3]) {
  if (self->lesions->len == 0)
    return FALSE;
  const OzGrid *grid = &oz_lesion_list_get(self, 0)->lesion->region->grid;
  const OzLocator locator = oz_locator_for(grid);
  for (int axis = 0; axis < 3; axis++)
    voxel[axis] = (int)fmin(fmax(round(oz_locate(&locator, axis, point)), -1), grid->size[axis]);
  return oz_grid_contains(grid, voxel);
}

int oz_lesion_list_find_at(const OzLesionList *self, OzVec3 point) {
  int voxel[3];
  if (!find_voxel(self, point, voxel))
    return -1;
  for (guint i = 0; i < self->lesions->len; i++)
    if (oz_lesion_has_voxel(oz_lesion_list_get(self, i)->lesion, voxel))
      return (int)i;
  return -1;
}

/* A place lies well within its lesion, so it is still within the box of what an edit has left. A
 * lesion that has gone must not hand its note to a large neighbour whose box reaches that far. */
#define NEAR_MM 3.0

int oz_lesion_list_find(const OzLesionList *self, const OzLesionPlace *place) {
  int voxel[3], nearest[3];
  if (place->frame != self->frame || !find_voxel(self, place->point, voxel))
    return -1;
  const int holder = oz_lesion_list_find_at(self, place->point);
  for (guint i = 0; holder < 0 && i < self->lesions->len; i++) {
    const OzRegion *region = oz_lesion_list_get(self, i)->lesion->region;
    if (!oz_box_contains(&region->box, voxel))
      continue;
    oz_region_find_nearest(region, (double[]){place->point.x, place->point.y, place->point.z},
                           &region->grid, nearest);
    if (oz_vec3_distance(oz_vec3_of_voxel(&region->grid, nearest), place->point) <= NEAR_MM)
      return (int)i;
  }
  return holder;
}

OzLesionList *oz_lesion_list_new(OzImage *image, int frame, GPtrArray *structures, OzCaveat caveats,
                                 GArray *figures, const OzFindings *findings) {
  OzLesionList *self = g_new(OzLesionList, 1);
  *self = (OzLesionList){oz_image_ref(image),
                         frame,
                         g_ptr_array_ref(structures),
                         caveats,
                         g_array_ref(figures),
                         oz_findings_ref(findings),
                         g_array_new(FALSE, FALSE, sizeof(OzListedLesion))};
  for (guint i = 0; i < figures->len; i++) {
    const OzStructureFigures *structure = &g_array_index(figures, OzStructureFigures, i);
    for (guint j = 0; structure->lesions != NULL && j < structure->lesions->len; j++) {
      const OzListedLesion listed = {structure, &g_array_index(structure->lesions, OzLesion, j),
                                     j + 1, &no_note};
      g_array_append_val(self->lesions, listed);
    }
  }
  /* Where an edit has joined two lesions, the older note counts. */
  for (guint i = findings->lesion_notes->len; i-- > 0;) {
    const OzLesionNote *note = &g_array_index(findings->lesion_notes, OzLesionNote, i);
    const int index =
        note->place.scan == OZ_OWN_SCAN ? oz_lesion_list_find(self, &note->place) : -1;
    if (index >= 0)
      g_array_index(self->lesions, OzListedLesion, index).note = note;
  }
  return self;
}

void oz_lesion_list_free(OzLesionList *self) {
  oz_image_unref(self->image);
  g_ptr_array_unref(self->structures);
  g_array_unref(self->figures);
  oz_findings_unref(self->findings);
  g_array_unref(self->lesions);
  g_free(self);
}

OzLesionPlace oz_lesion_list_get_place(const OzLesionList *self, guint index, guint32 scan) {
  return (OzLesionPlace){scan, self->frame, oz_lesion_list_get(self, index)->lesion->point};
}

OzLesionNote *oz_lesion_list_edit_note(const OzLesionList *self, guint index, guint32 scan,
                                       OzFindings *findings) {
  GArray *notes = findings->lesion_notes;
  for (guint i = 0; i < notes->len; i++) {
    OzLesionNote *note = &g_array_index(notes, OzLesionNote, i);
    if (note->place.scan == scan && oz_lesion_list_find(self, &note->place) == (int)index)
      return note;
  }
  const OzLesionNote note = {.place = oz_lesion_list_get_place(self, index, scan)};
  g_array_append_val(notes, note);
  return &g_array_index(notes, OzLesionNote, notes->len - 1);
}

int oz_lesion_list_find_undecided(const OzLesionList *self, int index) {
  for (guint step = 1; step <= self->lesions->len; step++) {
    const guint next = (index + step) % self->lesions->len;
    const OzListedLesion *listed = oz_lesion_list_get(self, next);
    if (listed->note->decision == OZ_LESION_UNDECIDED && listed->lesion->in_image)
      return (int)next;
  }
  return -1;
}

void oz_lesion_list_add_labels(GArray *labels, const OzFindings *findings,
                               const GPtrArray *structures) {
  for (guint i = 0; i < structures->len && findings->lesion_structures->len > 0; i++) {
    const OzStructure *structure = structures->pdata[i];
    g_autofree char *name = oz_structure_plain_name(structure);
    if (g_ptr_array_find_with_equal_func(findings->lesion_structures, name, g_str_equal, NULL))
      g_array_append_val(labels, structure->number);
  }
}

char *oz_listed_lesion_get_name(const OzListedLesion *self) {
  if (self->note->name != NULL)
    return g_strdup(self->note->name);
  /* Translators: a structure, such as "Liver tumor", and the number of one of its lesions. */
  return g_strdup_printf(_("%s · %u"), self->structure->name, self->number);
}

gboolean oz_listed_lesion_is_node(const OzListedLesion *self) {
  return self->note->is_node || self->structure->is_node;
}

const char *oz_lesion_decision_describe(OzLesionDecision decision) {
  if (decision == OZ_LESION_UNDECIDED)
    return "";
  return decision == OZ_LESION_ACCEPTED ? _("Accepted") : _("Rejected");
}
