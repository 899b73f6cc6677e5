#include "engine/edit/oz-key-outlines.h"

#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/labels/oz-flood.h"

#define THIN 2      /* slices of a component that can be a sparse drawing's */
#define MUCH_MORE 3 /* times as many voxels */

/* What the history says of a voxel. */
#define BY_HAND(axis) (1 << (axis))
#define ANY_HAND 7
#define EDITED 8 /* by any tool */
#define NEW 16   /* since the structure was last interpolated */

typedef enum {
  KEYS_DRAWN, /* in this history */
  KEYS_FLAT,  /* those and the flat components */
  KEYS_ALL,   /* of a structure that consists of flat components */
} Keys;

typedef struct {
  OzComponent voxels;
  size_t n_unedited;
  guint8 marks; /* of all its voxels */
} Component;

typedef struct {
  const OzOperationInput *input;
  const OzGrid *grid;
  OzBox box;
  guint16 label;
  OzOutlineRules rules;
  guint8 *marks;      /* for each voxel of the box */
  GArray *components; /* Component */

  int axis; /* of the outlines that are being looked for */
} Search;

void oz_key_outline_free(gpointer outline) {
  g_array_unref(((OzKeyOutline *)outline)->runs);
  g_free(outline);
}

static guint8 *mark_at(const Search *self, const int voxel[3]) {
  const OzBox *box = &self->box;
  const size_t row =
      (size_t)(voxel[2] - box->first[2]) * oz_box_size(box, 1) + voxel[1] - box->first[1];
  return self->marks + row * oz_box_size(box, 0) + voxel[0] - box->first[0];
}

static void mark_edit(Search *self, const OzPastEdit *edit) {
  const guint8 mark =
      EDITED |
      (edit->axis == OZ_ALL_SLICES ? 0 : BY_HAND(edit->axis) | (edit->is_interpolated ? 0 : NEW));
  g_autoptr(GArray) runs = oz_delta_get_runs(&edit->delta);
  for (guint i = 0; i < runs->len; i++) {
    const OzRun *run = &g_array_index(runs, OzRun, i);
    if (run->to != edit->label)
      continue;
    int voxel[3];
    oz_grid_index_to_voxel(self->grid, run->start, voxel);
    for (size_t n = 0; n < run->length; n++, voxel[0]++)
      if (oz_box_contains(&self->box, voxel))
        *mark_at(self, voxel) |= mark;
  }
}

static void test_structure(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const Search *self = data;
  const guint16 *labels = self->input->labels + oz_grid_index(self->grid, first);
  for (int i = 0; i < count; i++)
    passes[i] = labels[i] == self->label;
}

/* A stroke in another plane only crosses this slice. */
static void test_edited(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const Search *self = data;
  const guint8 *marks = mark_at(self, first);
  test_structure(self, first, count, passes);
  for (int i = 0; i < count; i++)
    passes[i] &= (marks[i] & BY_HAND(self->axis)) != 0 || (marks[i] & ~NEW) == EDITED;
}

/* Returns the marks of all the runs' voxels. */
static guint8 read_marks(const Search *self, const OzRowRun *runs, guint n_runs,
                         size_t *n_unedited) {
  guint8 all = 0;
  *n_unedited = 0;
  for (const OzRowRun *run = runs; run < runs + n_runs; run++) {
    const guint8 *marks = mark_at(self, (int[]){run->x, run->y, run->z});
    for (int n = 0; n < run->length; n++) {
      all |= marks[n];
      *n_unedited += marks[n] == 0;
    }
  }
  return all;
}

/* They point into the structure's runs. */
static void find_components(Search *self, GArray *runs) {
  g_autoptr(GArray) found = oz_components_find(runs, OZ_CONNECT_CORNERS);
  for (guint i = 0; i < found->len; i++) {
    Component component = {.voxels = g_array_index(found, OzComponent, i)};
    component.marks =
        read_marks(self, component.voxels.runs, component.voxels.n_runs, &component.n_unedited);
    g_array_append_val(self->components, component);
  }
}

static gboolean is_flat(const Component *component, int axis, int most) {
  const int thickness = oz_box_size(&component->voxels.box, axis);
  return thickness <= most && thickness < oz_box_size(&component->voxels.box, (axis + 1) % 3) &&
         thickness < oz_box_size(&component->voxels.box, (axis + 2) % 3);
}

/* In thick slices many real lesions are that thin. */
static gboolean is_thin(const Search *self, const Component *component, int axis) {
  return is_flat(component, axis, self->rules.is_lesion ? 1 : THIN);
}

/* The axis across which what the history does not explain is thin, or OZ_ALL_SLICES. */
static int find_sparse_axis(const Search *self) {
  for (int axis = 2; axis >= 0; axis--) {
    size_t flat = 0, all = 0;
    for (guint i = 0; i < self->components->len; i++) {
      const Component *component = &g_array_index(self->components, Component, i);
      all += component->n_unedited;
      flat += is_thin(self, component, axis) ? component->n_unedited : 0;
    }
    if ((double)flat > (self->rules.is_anatomy ? 0.5 : 0.9) * (double)all)
      return axis;
  }
  return OZ_ALL_SLICES;
}

/* Takes the runs. */
static OzKeyOutline *outline_new(const Search *self, GArray *runs) {
  const int axis = self->axis;
  OzKeyOutline *outline = g_new(OzKeyOutline, 1);
  size_t n_unedited;
  const guint8 marks = read_marks(self, (const OzRowRun *)runs->data, runs->len, &n_unedited);
  *outline = (OzKeyOutline){.axis = axis,
                            .runs = runs,
                            .box = OZ_BOX_EMPTY,
                            .is_new = (marks & NEW) != 0 || (marks & ANY_HAND) == 0};
  oz_row_runs_tidy(runs);
  const double count = (double)oz_row_runs_count(runs);
  double area = count;
  for (guint i = 0; i < runs->len; i++) {
    OzRowRun *run = &g_array_index(runs, OzRowRun, i);
    int voxel[3] = {run->x, run->y, run->z};
    oz_box_include(&outline->box, voxel, run->length);
    voxel[axis] = 0;
    *run = (OzRowRun){voxel[0], voxel[1], voxel[2], run->length};
    for (int n = 0; n < 3; n++)
      outline->centre[n] += (voxel[n] + (n == 0 ? (run->length - 1) / 2.0 : 0)) * run->length;
  }
  outline->slice = outline->box.first[axis];
  for (int n = 0; n < 3; n++) {
    outline->centre[n] *= oz_grid_spacing(self->grid, n) / count;
    area *= n != axis ? oz_grid_spacing(self->grid, n) : 1;
  }
  outline->diameter = 2 * sqrt(area / G_PI);
  return outline;
}

/* Which slices of a component are outlines, drawn by hand in this history or not. */
typedef enum { TAKE_DRAWN, TAKE_ENDS, TAKE_ALL } Take;

static Take choose_slices(const Search *self, const Component *component, Keys keys) {
  if (keys == KEYS_DRAWN || component->n_unedited == 0)
    return TAKE_DRAWN;
  if (keys == KEYS_ALL)
    return is_thin(self, component, self->axis) || !self->rules.is_lesion ? TAKE_ALL : TAKE_DRAWN;
  if (is_flat(component, self->axis, 1))
    return TAKE_ALL;
  /* A drawing that goes on from slices that have been filled. */
  return self->rules.is_anatomy && !self->input->context->has_model &&
                 oz_box_size(&component->voxels.box, self->axis) > 1
             ? TAKE_ENDS
             : TAKE_DRAWN;
}

static gboolean is_seed(const Search *self, const Component *component, Take take,
                        const int voxel[3]) {
  const int axis = self->axis;
  if (take == TAKE_ENDS)
    return voxel[axis] == component->voxels.box.first[axis] ||
           voxel[axis] == component->voxels.box.last[axis];
  return take == TAKE_ALL || (*mark_at(self, voxel) & BY_HAND(axis)) != 0;
}

static void flood_free(gpointer flood) {
  oz_flood_free(flood);
}

/* Takes what is joined to the voxel within its slice. `floods` keeps one for each slice. */
static GArray *take_in_slice(const Search *self, const Component *component, GHashTable *floods,
                             OzRowTest test, const int voxel[3]) {
  const int axis = self->axis;
  OzFlood *flood = g_hash_table_lookup(floods, GINT_TO_POINTER(voxel[axis]));
  if (flood == NULL) {
    OzBox slice = component->voxels.box;
    slice.first[axis] = slice.last[axis] = voxel[axis];
    flood = oz_flood_new(&slice, OZ_CONNECT_CORNERS, test, self, NULL);
    g_hash_table_insert(floods, GINT_TO_POINTER(voxel[axis]), flood);
  }
  return oz_flood_take(flood, voxel);
}

/* What was drawn is the outline, or all that is joined to it where that is not much more. */
static GArray *take_outline(const Search *self, const Component *component, Take take,
                            GHashTable *floods[2], const int voxel[3]) {
  g_autoptr(GArray) whole = take_in_slice(self, component, floods[0], test_structure, voxel);
  if (take != TAKE_DRAWN)
    return g_steal_pointer(&whole);
  g_autoptr(GArray) edited = take_in_slice(self, component, floods[1], test_edited, voxel);
  if (whole->len > 0 && oz_row_runs_count(whole) <= MUCH_MORE * oz_row_runs_count(edited))
    return g_steal_pointer(&whole);
  return g_steal_pointer(&edited);
}

/* The component's runs as a flood from its first voxel meets them. Outlines are found in this
 * order, which settles the ties in pairing them. */
static GArray *walk(const Search *self, const OzComponent *voxels) {
  const OzRowRun *first = &voxels->runs[0];
  g_autoptr(OzFlood) flood =
      oz_flood_new(&voxels->box, OZ_CONNECT_CORNERS, test_structure, self, NULL);
  return oz_flood_take(flood, (int[]){first->x, first->y, first->z});
}

static void outline_component(const Search *self, guint number, Take take, GPtrArray *outlines) {
  const Component *component = &g_array_index(self->components, Component, number);
  if (take == TAKE_DRAWN && (component->marks & BY_HAND(self->axis)) == 0)
    return;
  g_autoptr(GArray) walked = walk(self, &component->voxels);
  const guint16 host = oz_nesting_find_host(self->input->nesting, self->label,
                                            (const OzRowRun *)walked->data, walked->len);
  g_autoptr(GHashTable) whole = g_hash_table_new_full(NULL, NULL, NULL, flood_free);
  g_autoptr(GHashTable) edited = g_hash_table_new_full(NULL, NULL, NULL, flood_free);
  for (guint i = 0; i < walked->len; i++) {
    const OzRowRun *run = &g_array_index(walked, OzRowRun, i);
    for (int voxel[3] = {run->x, run->y, run->z}; voxel[0] < run->x + run->length; voxel[0]++) {
      if (!is_seed(self, component, take, voxel))
        continue;
      g_autoptr(GArray) runs =
          take_outline(self, component, take, (GHashTable *[]){whole, edited}, voxel);
      if (runs->len == 0)
        continue;
      OzKeyOutline *outline = outline_new(self, g_array_ref(runs));
      outline->component = number;
      outline->host = host;
      outline->is_end = take == TAKE_ENDS;
      outline->is_touch_up = take == TAKE_DRAWN && component->n_unedited > oz_row_runs_count(runs);
      g_ptr_array_add(outlines, outline);
    }
  }
}

static gboolean pair_across(Search *self, int axis, Keys keys, GPtrArray *outlines, GArray *pairs) {
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  self->axis = axis;
  self->rules.is_guess = keys == KEYS_FLAT;
  for (guint i = 0; i < self->components->len; i++)
    outline_component(
        self, i, choose_slices(self, &g_array_index(self->components, Component, i), keys), found);
  g_ptr_array_extend(outlines, found, NULL, NULL);
  return oz_outline_pairs_find(found, self->grid, self->rules, pairs);
}

GArray *oz_key_outlines_pair(const OzOperationInput *input, GPtrArray *outlines, GError **error) {
  const OzOperation *operation = input->operation;
  const OzOperationContext *context = input->context;
  const OzBox *box = &operation->box;
  g_autofree guint8 *marks =
      oz_try_alloc((size_t)oz_box_size(box, 1) * oz_box_size(box, 2), oz_box_size(box, 0), error);
  if (marks == NULL)
    return NULL;
  const OzStructure *structure = oz_mask_find_structure(input->mask, operation->label);
  const gboolean is_lesion = oz_nesting_is_lesion(input->nesting, operation->label);
  g_autoptr(GArray) components = g_array_new(FALSE, FALSE, sizeof(Component));
  Search self = {
      .input = input,
      .grid = input->grid,
      .box = *box,
      .label = operation->label,
      .rules = {.is_lesion = is_lesion,
                .is_anatomy = structure != NULL && !is_lesion && oz_structure_term(structure)},
      .marks = marks,
      .components = components};
  for (guint i = 0; context->past_edits != NULL && i < context->past_edits->len; i++)
    mark_edit(&self, &g_array_index(context->past_edits, OzPastEdit, i));
  g_autoptr(GArray) runs = oz_row_runs_of_label(input->labels, self.grid, box, self.label);
  find_components(&self, runs);

  GArray *pairs = g_array_new(FALSE, FALSE, sizeof(OzOutlinePair));
  const int sparse_axis = context->has_model ? OZ_ALL_SLICES : find_sparse_axis(&self);
  gboolean found = FALSE;
  for (int axis = 2; axis >= 0; axis--)
    found |= pair_across(&self, axis, axis == sparse_axis ? KEYS_ALL : KEYS_DRAWN, outlines, pairs);
  /* A saved correction does not say which of its components the user drew. */
  for (int axis = 2; !found && !context->began_as_model && axis >= 0; axis--)
    found = pair_across(&self, axis, KEYS_FLAT, outlines, pairs);
  return pairs;
}
