/* Adds, subtracts and intersects structures, of one mask or of two. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/edit/oz-operation-private.h"

static void append(const OzOperationInput *input, const GArray *runs, guint16 from, guint16 to,
                   GArray *edit) {
  oz_row_runs_to_edit((const OzRowRun *)runs->data, runs->len, input->grid, from, to, edit);
}

/* Structures of one mask share no voxel, but one can lie in the other. */
static void combine_within_mask(const OzOperationInput *input, GArray *edit) {
  const OzOperation *operation = input->operation;
  const guint16 label = operation->label, other = operation->other_label;
  if (label == 0 || other == 0 || label == other)
    return;
  if (operation->kind == OZ_OPERATION_ADD) {
    g_autoptr(GArray) theirs = oz_operation_find_runs(input, other);
    append(input, theirs, other, label, edit);
    return;
  }
  g_autoptr(GArray) own = oz_operation_find_runs(input, label);
  g_autoptr(GArray) erased = oz_runs_new();
  append(input, own, label, 0, erased);
  /* Without locks, which say nothing of where a structure lies. */
  g_autoptr(OzNesting) nesting =
      oz_nesting_new(input->mask, operation->frame, input->context->label_stats, NULL);
  g_autoptr(GArray) hosts = oz_nesting_give_back(nesting, erased);
  for (guint i = 0; i < hosts->len; i++) {
    const OzRun *run = &g_array_index(hosts, OzRun, i);
    if ((run->to == other) == (operation->kind == OZ_OPERATION_SUBTRACT))
      oz_runs_add(edit, run->start, run->length, label, 0);
  }
}

/* For each label of the edited mask, the one that it is combined with, or 0. Numbers differ between
 * masks, so whole masks go by names. NULL if there is no pair. */
static guint16 *find_partners(const OzOperationInput *input, const OzMask *other) {
  g_autofree guint16 *partners = g_new0(guint16, G_MAXUINT16 + 1);
  if (input->operation->label != 0) {
    partners[input->operation->label] = input->operation->other_label;
    return g_steal_pointer(&partners);
  }
  g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < other->structures->len; i++)
    g_hash_table_insert(by_name, oz_structure_display_name(other->structures->pdata[i]),
                        other->structures->pdata[i]);
  gboolean has_pair = FALSE;
  for (guint i = 0; i < input->mask->structures->len; i++) {
    const OzStructure *structure = input->mask->structures->pdata[i];
    g_autofree char *name = oz_structure_display_name(structure);
    const OzStructure *partner = g_hash_table_lookup(by_name, name);
    partners[structure->number] = partner != NULL ? partner->number : 0;
    has_pair |= partner != NULL;
    g_hash_table_remove(by_name, name);
  }
  return has_pair ? g_steal_pointer(&partners) : NULL;
}

typedef struct {
  const OzOperationInput *input;
  const guint16 *others;   /* the other mask's labels, or NULL */
  const guint16 *partners; /* by the labels that are scanned */
  GArray *edit;
} Combining;

static void add_run_cb(guint16 other, OzRowRun run, gpointer data) {
  const Combining *self = data;
  if (self->partners[other] != 0)
    oz_runs_add(self->edit, oz_row_run_start(&run, self->input->grid), run.length, 0,
                self->partners[other]);
}

static void remove_run_cb(guint16 label, OzRowRun run, gpointer data) {
  const Combining *self = data;
  const gboolean subtracts = self->input->operation->kind == OZ_OPERATION_SUBTRACT;
  const size_t first = oz_row_run_start(&run, self->input->grid), limit = first + run.length;
  for (size_t start = first, end; self->partners[label] != 0 && start < limit; start = end) {
    end = self->others != NULL ? oz_runs_find_end(self->others, start, limit) : limit;
    if ((self->others != NULL && self->others[start] == self->partners[label]) == subtracts)
      oz_runs_add(self->edit, start, end - start, label, 0);
  }
}

gboolean oz_combination_compute(const OzOperationInput *input, GArray *edit, GError **error) {
  const OzOperation *operation = input->operation;
  if (operation->operand == NULL || operation->operand->other == NULL) {
    combine_within_mask(input, edit);
    return TRUE;
  }
  const OzMask *other = oz_snapshot_get_on_image(operation->operand->other, error);
  if (other == NULL)
    return FALSE;
  g_autofree guint16 *partners = find_partners(input, other);
  if (partners == NULL)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("The masks have no structure of the same name"));
  Combining combining = {input, other->labels[operation->frame], partners, edit};
  const OzBox all = oz_box_of_grid(input->grid);
  if (operation->kind != OZ_OPERATION_ADD) {
    oz_row_runs_scan(input->labels, input->grid, &all, remove_run_cb, &combining);
  } else if (combining.others != NULL) {
    g_autofree guint16 *heirs = g_new0(guint16, G_MAXUINT16 + 1);
    for (int label = 1; label <= G_MAXUINT16; label++)
      heirs[partners[label]] = label;
    combining.partners = heirs;
    oz_row_runs_scan(combining.others, input->grid, &all, add_run_cb, &combining);
  }
  return TRUE;
}
