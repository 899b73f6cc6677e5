#include "engine/edit/oz-nesting.h"

#include "engine/labels/oz-flood.h"
#include "engine/volume/oz-union.h"

/* The least share of a component's surface that its host covers, where no name gives the host. */
#define LESION_CONTACT (1.0 / 3)
#define OTHER_CONTACT (2.0 / 3)
/* What is no lesion is at most this share of its host. That keeps a ventricle, which its wall
 * encloses, a structure in its own right. */
#define OTHER_SIZE 0.1

/* What is known of one structure. */
typedef struct {
  guint16 label;
  gboolean is_lesion;
  GArray *organs; /* guint16: the hosts that its name gives */
  size_t largest; /* voxels of the largest component that can have a host */
  OzFlood *flood; /* the components that have not been looked at are open */
  const OzNesting *nesting;
} Inner;

struct _OzNesting {
  const OzMask *mask;
  const OzGrid *grid;
  const guint16 *labels;
  GArray *label_stats;
  const GArray *locked;
  GArray *unions;     /* NULL until needed */
  GHashTable *inners; /* Inner by label */
  GHashTable *rows; /* by a row's start, the runs of components with a host, which is their `to` */
};

static void inner_free(gpointer data) {
  Inner *inner = data;
  g_array_unref(inner->organs);
  g_clear_pointer(&inner->flood, oz_flood_free);
  g_free(inner);
}

OzNesting *oz_nesting_new(const OzMask *mask, int frame, GArray *label_stats,
                          const GArray *locked) {
  OzNesting *self = g_new(OzNesting, 1);
  *self =
      (OzNesting){.mask = mask,
                  .grid = &mask->grid,
                  .labels = mask->labels[frame],
                  .label_stats = label_stats,
                  .locked = locked,
                  .inners = g_hash_table_new_full(NULL, NULL, NULL, inner_free),
                  .rows = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
  return self;
}

void oz_nesting_free(OzNesting *self) {
  g_clear_pointer(&self->unions, g_array_unref);
  g_hash_table_unref(self->inners);
  g_hash_table_unref(self->rows);
  g_free(self);
}

static gboolean lists(const GArray *labels, guint16 label) {
  for (guint i = 0; labels != NULL && i < labels->len; i++)
    if (g_array_index(labels, guint16, i) == label)
      return TRUE;
  return FALSE;
}

static const OzLabelStats *find_stats(const OzNesting *self, guint16 label) {
  return self->label_stats != NULL ? oz_label_stats_find(self->label_stats, label) : NULL;
}

static double count_voxels(const OzNesting *self, guint16 label) {
  const OzLabelStats *stats = find_stats(self, label);
  return stats != NULL ? (double)stats->count : 0;
}

/* By name */

gboolean oz_nesting_is_lesion(const OzNesting *self, guint16 label) {
  const GPtrArray *structures = self->mask->structures;
  const OzStructure *structure = oz_mask_find_structure(self->mask, label);
  if (structure == NULL || oz_structure_is_lesion(structure))
    return structure != NULL;
  if (structures->len != 2 || oz_structure_term(structure) != NULL)
    return FALSE;
  const OzStructure *other = structures->pdata[structures->pdata[0] == structure ? 1 : 0];
  return !oz_structure_is_lesion(other) &&
         3 * count_voxels(self, label) < count_voxels(self, other->number);
}

static gboolean is_kind_of(const OzTerm *term, const char *key) {
  return term != NULL && (g_str_equal(term->key, key) || g_strcmp0(term->broader, key) == 0);
}

static gboolean share_a_union(OzNesting *self, guint16 first, guint16 second) {
  if (self->unions == NULL)
    self->unions = oz_unions_find(self->mask->structures);
  for (guint i = 0; i < self->unions->len; i++) {
    const GArray *labels = g_array_index(self->unions, OzUnion, i).labels;
    if (lists(labels, first) && lists(labels, second))
      return TRUE;
  }
  return FALSE;
}

static void find_organs(OzNesting *self, Inner *inner) {
  const OzTerm *term = oz_structure_term(oz_mask_find_structure(self->mask, inner->label));
  for (guint i = 0; i < self->mask->structures->len; i++) {
    const OzStructure *other = self->mask->structures->pdata[i];
    if (oz_structure_is_lesion(other))
      continue;
    if (share_a_union(self, inner->label, other->number) ||
        (term != NULL && term->organ != NULL && is_kind_of(oz_structure_term(other), term->organ)))
      g_array_append_val(inner->organs, other->number);
  }
}

static Inner *get_inner(OzNesting *self, guint16 label) {
  Inner *inner = g_hash_table_lookup(self->inners, GUINT_TO_POINTER(label));
  if (inner != NULL)
    return inner;
  inner = g_new(Inner, 1);
  *inner = (Inner){.label = label,
                   .is_lesion = oz_nesting_is_lesion(self, label),
                   .organs = g_array_new(FALSE, FALSE, sizeof(guint16)),
                   .nesting = self};
  g_hash_table_insert(self->inners, GUINT_TO_POINTER(label), inner);
  if (inner->is_lesion)
    find_organs(self, inner);
  for (guint i = 0; self->label_stats != NULL && i < self->label_stats->len; i++) {
    const OzLabelStats *other = &g_array_index(self->label_stats, OzLabelStats, i);
    const size_t most = inner->is_lesion ? G_MAXSIZE : (size_t)(OTHER_SIZE * (double)other->count);
    if (other->label != label)
      inner->largest = MAX(inner->largest, most);
  }
  return inner;
}

void oz_nesting_find_lesions(OzNesting *self, guint16 label, OzLabelSet *labels, OzBox *box) {
  for (guint i = 0; self->label_stats != NULL && i < self->label_stats->len; i++) {
    const OzLabelStats *stats = &g_array_index(self->label_stats, OzLabelStats, i);
    const Inner *inner = get_inner(self, stats->label);
    if (!inner->is_lesion || !stats->in_image || get_inner(self, label)->is_lesion ||
        (inner->organs->len > 0 && !lists(inner->organs, label)))
      continue;
    oz_label_set_add(labels, stats->label);
    oz_box_union(box, &stats->box);
  }
}

/* By what surrounds a component */

typedef struct {
  guint16 label;
  double area;
} Contact;

static void add_contact(GArray *contacts, guint16 label, double area) {
  for (guint i = 0; i < contacts->len; i++) {
    if (g_array_index(contacts, Contact, i).label == label) {
      g_array_index(contacts, Contact, i).area += area;
      return;
    }
  }
  g_array_append_vals(contacts, &(Contact){label, area}, 1);
}

/* Adds the faces between a run and `length` voxels from `first`. */
static void touch(const OzNesting *self, guint16 label, const int first[3], size_t length,
                  double area, GArray *contacts) {
  if (!oz_grid_contains(self->grid, first))
    return;
  const size_t start = oz_grid_index(self->grid, first);
  for (size_t i = start, end; i < start + length; i = end) {
    end = oz_runs_find_end(self->labels, i, start + length);
    if (self->labels[i] != label)
      add_contact(contacts, self->labels[i], area * (double)(end - i));
  }
}

static GArray *measure_contacts(const OzNesting *self, guint16 label, const OzRowRun *runs,
                                guint n_runs) {
  GArray *contacts = g_array_new(FALSE, FALSE, sizeof(Contact));
  for (int axis = 0; axis < 3; axis++) {
    const double area = 1 / oz_grid_spacing(self->grid, axis); /* as a share of a voxel's volume */
    for (guint i = 0; i < n_runs; i++) {
      const OzRowRun *run = &runs[i];
      const size_t length = axis == 0 ? 1 : run->length;
      int voxel[3] = {run->x, run->y, run->z};
      voxel[axis]--;
      touch(self, label, voxel, length, area, contacts);
      voxel[axis] += 1 + (axis == 0 ? run->length : 1);
      touch(self, label, voxel, length, area, contacts);
    }
  }
  return contacts;
}

guint16 oz_nesting_find_host(OzNesting *self, guint16 label, const OzRowRun *runs, guint n_runs) {
  const Inner *inner = get_inner(self, label);
  size_t count = 0;
  for (guint i = 0; i < n_runs; i++)
    count += runs[i].length;
  if (count > inner->largest)
    return 0;
  g_autoptr(GArray) contacts = measure_contacts(self, label, runs, n_runs);
  Contact best = {0};
  double surface = 0;
  for (guint i = 0; i < contacts->len; i++) {
    const Contact contact = g_array_index(contacts, Contact, i);
    surface += contact.area;
    if (contact.label != 0 && contact.area > best.area &&
        (inner->organs->len == 0 || lists(inner->organs, contact.label)))
      best = contact;
  }
  if (inner->organs->len > 0)
    return best.label;
  if (inner->is_lesion)
    return best.area >= LESION_CONTACT * surface && !oz_nesting_is_lesion(self, best.label)
               ? best.label
               : 0;
  return best.area >= OTHER_CONTACT * surface &&
                 (double)count <= OTHER_SIZE * count_voxels(self, best.label)
             ? best.label
             : 0;
}

void oz_nesting_open_hosts(OzNesting *self, guint16 label, OzPaintRules *rules) {
  const Inner *inner = get_inner(self, label);
  const double total = count_voxels(self, label);
  for (guint i = 0; i < inner->organs->len; i++)
    oz_label_set_add(&rules->hosts, g_array_index(inner->organs, guint16, i));
  if (inner->organs->len > 0 || total == 0 || total > (double)inner->largest)
    return;
  g_autoptr(GArray) runs =
      oz_row_runs_of_label(self->labels, self->grid, &find_stats(self, label)->box, label);
  g_autoptr(GArray) components = oz_components_find(runs, OZ_CONNECT_CORNERS);
  g_autoptr(GArray) hosted = g_array_new(FALSE, FALSE, sizeof(Contact));
  for (guint i = 0; i < components->len; i++) {
    const OzComponent *component = &g_array_index(components, OzComponent, i);
    add_contact(hosted, oz_nesting_find_host(self, label, component->runs, component->n_runs),
                (double)component->n_voxels);
  }
  /* A stray component of the pancreas in the liver does not open the liver to all of it. */
  for (guint i = 0; i < hosted->len; i++) {
    const Contact share = g_array_index(hosted, Contact, i);
    if (inner->is_lesion || 2 * share.area > total)
      oz_label_set_add(&rules->hosts, share.label);
  }
}

/* Giving back */

static void test_inner(gconstpointer data, const int first[3], int count, guint8 *passes) {
  const Inner *inner = data;
  const OzNesting *self = inner->nesting;
  const guint16 *labels = self->labels + oz_grid_index(self->grid, first);
  const guint16 label = inner->label;
  for (int i = 0; i < count; i++)
    passes[i] = labels[i] == label;
}

static OzFlood *flood_new(const OzNesting *self, const Inner *inner) {
  const OzLabelStats *stats = find_stats(self, inner->label);
  g_assert(stats != NULL);
  return oz_flood_new(&stats->box, OZ_CONNECT_CORNERS, test_inner, inner, NULL);
}

static gpointer row_key(const OzNesting *self, int j, int k) {
  return GSIZE_TO_POINTER(oz_grid_row_start(self->grid, j, k));
}

/* The flood stops in a component that is too large to have a host, which spares the eraser a walk
 * through the whole liver. */
static void examine_component(OzNesting *self, Inner *inner, const int seed[3]) {
  if (inner->flood == NULL)
    inner->flood = flood_new(self, inner);
  g_autoptr(GArray) component = oz_flood_take_small(inner->flood, seed, inner->largest);
  if (component == NULL)
    return;
  const OzRowRun *runs = (const OzRowRun *)component->data;
  const guint16 host = oz_nesting_find_host(self, inner->label, runs, component->len);
  if (host == 0 || lists(self->locked, host))
    return;
  /* That may have been only the rest of a large one, which a fresh flood tells. */
  if (inner->largest < (size_t)count_voxels(self, inner->label)) {
    g_autoptr(OzFlood) fresh = flood_new(self, inner);
    g_autoptr(GArray) whole = oz_flood_take_small(fresh, seed, inner->largest);
    if (whole == NULL)
      return;
  }
  for (guint i = 0; i < component->len; i++) {
    gpointer key = row_key(self, runs[i].y, runs[i].z);
    GArray *row = g_hash_table_lookup(self->rows, key);
    if (row == NULL) {
      row = oz_runs_new();
      g_hash_table_insert(self->rows, key, row);
    }
    oz_row_runs_to_edit(&runs[i], 1, self->grid, inner->label, host, row);
  }
}

static guint16 find_host_of_run(OzNesting *self, const OzRun *run, const int first[3]) {
  Inner *inner = get_inner(self, run->from);
  if (inner->largest == 0)
    return 0;
  examine_component(self, inner, first);
  const GArray *row = g_hash_table_lookup(self->rows, row_key(self, first[1], first[2]));
  for (guint i = 0; row != NULL && i < row->len; i++) {
    const OzRun *known = &g_array_index(row, OzRun, i);
    if (run->start >= known->start && run->start < known->start + known->length)
      return known->to;
  }
  return 0;
}

/* The first other label on the line from a voxel, which is 0 beyond the image. */
static guint16 find_end(const OzNesting *self, const int from[3], const int direction[3],
                        int sign) {
  const guint16 label = self->labels[oz_grid_index(self->grid, from)];
  int voxel[3] = {from[0], from[1], from[2]};
  while (TRUE) {
    for (int axis = 0; axis < 3; axis++)
      voxel[axis] += sign * direction[axis];
    if (!oz_grid_contains(self->grid, voxel))
      return 0;
    const guint16 here = self->labels[oz_grid_index(self->grid, voxel)];
    if (here != label)
      return here;
  }
}

static gboolean lies_between(const OzNesting *self, const int voxel[3], const int direction[3],
                             guint16 host) {
  return find_end(self, voxel, direction, 1) == host &&
         find_end(self, voxel, direction, -1) == host;
}

/* Apart from that along the row. */
static gboolean has_line_within(const OzNesting *self, const int voxel[3], guint16 host) {
  static const int directions[][3] = {{0, 1, 0}, {0, 0, 1},  {1, 1, 0},  {1, -1, 0},
                                      {1, 0, 1}, {1, 0, -1}, {0, 1, 1},  {0, 1, -1},
                                      {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};
  for (size_t i = 0; i < G_N_ELEMENTS(directions); i++)
    if (lies_between(self, voxel, directions[i], host))
      return TRUE;
  return FALSE;
}

GArray *oz_nesting_give_back(OzNesting *self, const GArray *runs) {
  GArray *result = oz_runs_new();
  for (guint i = 0; i < runs->len; i++) {
    const OzRun *run = &g_array_index(runs, OzRun, i);
    int voxel[3];
    oz_grid_index_to_voxel(self->grid, run->start, voxel);
    const guint16 host = run->to == 0 ? find_host_of_run(self, run, voxel) : 0;
    if (host == 0 || lies_between(self, voxel, (int[]){1, 0, 0}, host)) {
      oz_runs_add(result, run->start, run->length, run->from, host != 0 ? host : run->to);
      continue;
    }
    for (size_t n = 0; n < run->length; n++, voxel[0]++) {
      const guint16 to = has_line_within(self, voxel, host) ? host : 0;
      if (n > 0 && g_array_index(result, OzRun, result->len - 1).to == to)
        g_array_index(result, OzRun, result->len - 1).length++;
      else
        oz_runs_add(result, run->start + n, 1, run->from, to);
    }
  }
  return result;
}
