/* The table of structures, and which of them are selected and hidden. */
#include "ui/core/oz-state-private.h"

#define OPAQUE 0xff000000U
#define HIDDEN 0x00000001U /* drawn no more than an unknown label's 0, but told from it */

/* A key stands for a row from frame to frame: by its label in the mask, or else in the truth. A
 * union takes the key of its first part, raised by this. */
#define UNIONS (OZ_N_ROLES * OZ_PALETTE_SIZE)

static guint label_key(OzRole role, guint16 label) {
  return label != 0 ? role * OZ_PALETTE_SIZE + label : 0;
}

static guint16 part_at(const OzStructureTableRow *row, OzRole role, guint index) {
  return g_array_index(row->parts[role], guint16, index);
}

static OzRole leading_role(const OzStructureTableRow *row) {
  return row->parts[OZ_ROLE_MASK]->len > 0 ? OZ_ROLE_MASK : OZ_ROLE_TRUTH;
}

static guint row_key(const OzStructureTableRow *row) {
  OzRole role = leading_role(row);
  return label_key(role, part_at(row, role, 0)) + (row->is_union ? UNIONS : 0);
}

static gboolean has_part(const OzStructureTableRow *row, OzRole role, guint16 label) {
  for (guint i = 0; i < row->parts[role]->len; i++)
    if (part_at(row, role, i) == label)
      return TRUE;
  return FALSE;
}

static const OzStructureTableRow *row_at(OzState *self, guint index) {
  return &g_array_index(self->table, OzStructureTableRow, index);
}

static const OzStructureTableRow *find_key(OzState *self, guint key) {
  OzRole role = key % UNIONS / OZ_PALETTE_SIZE;
  for (guint i = 0; key != 0 && i < self->table->len; i++)
    if (row_at(self, i)->is_union == (key >= UNIONS) &&
        has_part(row_at(self, i), role, key % OZ_PALETTE_SIZE))
      return row_at(self, i);
  return NULL;
}

const OzStructureTableRow *oz_state_find_row(OzState *self, OzRole role, guint16 label) {
  return find_key(self, label_key(role, label));
}

const GArray *oz_state_get_table(OzState *self) {
  return self->table;
}

static gboolean selection_exists(OzState *self) {
  const OzMaskLayer *layer = oz_state_get_layer(self, self->selected % UNIONS / OZ_PALETTE_SIZE);
  return layer != NULL && oz_mask_find_structure(layer->mask, self->selected % OZ_PALETTE_SIZE);
}

gboolean oz_state_withholds_names(OzState *self) {
  for (OzRole role = 0; self->hide_identity && role < OZ_N_ROLES; role++) {
    const OzMaskLayer *layer = oz_state_get_layer(self, role);
    for (guint i = 0; layer != NULL && i < layer->mask->structures->len; i++)
      if (((OzStructure *)layer->mask->structures->pdata[i])->is_file_name)
        return TRUE;
  }
  return FALSE;
}

/* A row without a name of its own has that of its partner. */
static gboolean has_file_name(OzState *self, const OzStructureTableRow *row) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    for (guint i = 0; i < row->parts[role]->len; i++) {
      const OzStructure *structure =
          oz_mask_find_structure(oz_state_get_layer(self, role)->mask, part_at(row, role, i));
      if (structure != NULL && structure->name != NULL && role == OZ_ROLE_MASK &&
          !structure->is_file_name)
        return FALSE;
      if (structure != NULL && structure->is_file_name)
        return TRUE;
    }
  }
  return FALSE;
}

static void withhold_names(OzState *self) {
  for (guint i = 0; i < self->table->len; i++) {
    OzStructureTableRow *row = &g_array_index(self->table, OzStructureTableRow, i);
    if (row->is_union || !has_file_name(self, row))
      continue;
    g_free(row->name);
    row->name =
        oz_structure_display_name(&(OzStructure){.number = part_at(row, leading_role(row), 0)});
  }
}

void oz_state_refresh_table(OzState *self) {
  g_clear_pointer(&self->table, g_array_unref);
  self->table = self->document != NULL
                    ? oz_structure_table_new(oz_state_get_case(self), self->frame)
                    : g_array_new(FALSE, FALSE, sizeof(OzStructureTableRow));
  if (self->hide_identity)
    withhold_names(self);
  oz_state_mark(self, OZ_STATE_TABLE);
  if (self->selected == 0 || selection_exists(self))
    return;
  self->selected = 0;
  self->alone = FALSE;
  oz_state_mark(self, OZ_STATE_SELECTION);
}

/* Colours */

static void paint_row(guint32 *palette, const OzStructureTableRow *row, OzRole role,
                      gboolean hidden) {
  for (guint i = 0; i < row->parts[role]->len; i++)
    palette[part_at(row, role, i)] = hidden ? HIDDEN : OPAQUE | row->color;
}

/* A label without a row, as the truth's are until the comparison ends, keeps its own colour. */
static void fill_palette(OzState *self, OzRole role, guint32 *palette) {
  const OzMaskLayer *layer = oz_state_get_layer(self, role);
  for (guint i = 0; layer != NULL && i < layer->mask->structures->len; i++) {
    const OzStructure *structure = layer->mask->structures->pdata[i];
    guint key = label_key(role, structure->number);
    gboolean hidden = self->alone ? key != self->selected : gtk_bitset_contains(self->hidden, key);
    palette[structure->number] = hidden ? HIDDEN : OPAQUE | structure->color;
  }
  /* Where several rows share a label of the truth, it shows as long as one of them does. */
  const OzStructureTableRow *selected = oz_state_get_selected_row(self);
  for (int pass = 0; pass < 2; pass++) {
    for (guint i = 0; i < self->table->len; i++) {
      const OzStructureTableRow *row = row_at(self, i);
      if (row->is_union)
        continue;
      OzRole lead = leading_role(row);
      gboolean hidden = self->alone
                            ? selected == NULL || !has_part(selected, lead, part_at(row, lead, 0))
                            : gtk_bitset_contains(self->hidden, row_key(row));
      if (hidden == (pass == 0))
        paint_row(palette, row, role, hidden);
    }
  }
}

/* A mask that stays on view goes on hiding what it hid as the current one. */
static void note_hidden_labels(OzState *self) {
  OzMaskLayer *layer = oz_state_get_layer(self, OZ_ROLE_MASK);
  self->noted_mask = layer;
  if (layer == NULL)
    return;
  g_array_set_size(layer->hidden_labels, 0);
  for (guint i = 0; i < layer->mask->structures->len; i++) {
    const guint16 label = ((OzStructure *)layer->mask->structures->pdata[i])->number;
    if (oz_state_is_hidden(self, OZ_ROLE_MASK, label))
      g_array_append_val(layer->hidden_labels, label);
  }
}

void oz_state_refresh_palettes(OzState *self) {
  static guint32 palette[OZ_PALETTE_SIZE];
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    memset(palette, 0, sizeof palette);
    fill_palette(self, role, palette);
    if (memcmp(palette, self->palettes[role], sizeof palette) == 0)
      continue;
    memcpy(self->palettes[role], palette, sizeof palette);
    oz_state_mark(self, OZ_STATE_PALETTE);
  }
  note_hidden_labels(self);
}

const guint32 *oz_state_get_palette(OzState *self, OzRole role) {
  return self->palettes[role];
}

/* The selection */

const OzStructureTableRow *oz_state_get_selected_row(OzState *self) {
  return find_key(self, self->selected);
}

guint16 oz_state_get_selected(OzState *self, OzRole role) {
  if (self->selected / OZ_PALETTE_SIZE == role)
    return self->selected % OZ_PALETTE_SIZE;
  const OzStructureTableRow *row = oz_state_get_selected_row(self);
  return row != NULL ? row->label[role] : 0;
}

static void select_key(OzState *self, guint key) {
  if (key == self->selected)
    return;
  self->selected = key;
  self->alone &= key != 0;
  oz_state_tell(self, OZ_STATE_SELECTION);
}

void oz_state_select(OzState *self, OzRole role, guint16 label) {
  select_key(self, label_key(role, label));
}

void oz_state_select_row(OzState *self, const OzStructureTableRow *row) {
  select_key(self, row != NULL ? row_key(row) : 0);
}

void oz_state_go_to_row(OzState *self, const OzStructureTableRow *row) {
  int voxel[3];
  gboolean present =
      oz_structure_table_row_locate(row, oz_state_get_case(self), self->frame, voxel);
  oz_state_select_row(self, row);
  if (present)
    oz_state_set_crosshair_voxel(self, voxel);
}

void oz_state_go_to(OzState *self, OzRole role, guint16 label) {
  const OzStructureTableRow *row = oz_state_find_row(self, role, label);
  if (row != NULL)
    oz_state_go_to_row(self, row);
}

/* Hiding */

gboolean oz_state_is_hidden(OzState *self, OzRole role, guint16 label) {
  return self->palettes[role][label] == HIDDEN;
}

gboolean oz_state_row_is_hidden(OzState *self, const OzStructureTableRow *row) {
  OzRole role = leading_role(row);
  for (guint i = 0; i < row->parts[role]->len; i++)
    if (!oz_state_is_hidden(self, role, part_at(row, role, i)))
      return FALSE;
  return TRUE;
}

static void mark(OzState *self, guint key, gboolean hidden) {
  if (hidden)
    gtk_bitset_add(self->hidden, key);
  else
    gtk_bitset_remove(self->hidden, key);
}

/* Ends showing one alone, and leaves hidden what that hid. */
static void keep_as_shown(OzState *self) {
  for (guint key = 0; self->alone && key < UNIONS; key++)
    mark(self, key, oz_state_is_hidden(self, key / OZ_PALETTE_SIZE, key % OZ_PALETTE_SIZE));
  self->alone = FALSE;
}

static void mark_row(OzState *self, const OzStructureTableRow *row, gboolean hidden) {
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    for (guint i = 0; i < row->parts[role]->len; i++)
      mark(self, label_key(role, part_at(row, role, i)), hidden);
}

void oz_state_set_row_hidden(OzState *self, const OzStructureTableRow *row, gboolean hidden) {
  keep_as_shown(self);
  mark_row(self, row, hidden);
  oz_state_tell(self, OZ_STATE_PALETTE);
}

void oz_state_set_rows_hidden(OzState *self, const GArray *places, gboolean hidden) {
  keep_as_shown(self);
  for (guint i = 0; i < places->len; i++)
    mark_row(self, row_at(self, g_array_index(places, guint, i)), hidden);
  oz_state_tell(self, OZ_STATE_PALETTE);
}

void oz_state_set_hidden(OzState *self, OzRole role, guint16 label, gboolean hidden) {
  const OzStructureTableRow *row = oz_state_find_row(self, role, label);
  if (row != NULL)
    oz_state_set_row_hidden(self, row, hidden);
}

void oz_state_set_all_hidden(OzState *self, gboolean hidden) {
  self->alone = FALSE;
  gtk_bitset_remove_all(self->hidden);
  for (guint key = 0; hidden && key < UNIONS; key++)
    if (self->palettes[key / OZ_PALETTE_SIZE][key % OZ_PALETTE_SIZE] != 0)
      gtk_bitset_add(self->hidden, key);
  oz_state_tell(self, OZ_STATE_PALETTE);
}

gboolean oz_state_get_alone(OzState *self) {
  return self->alone;
}

void oz_state_set_alone(OzState *self, gboolean alone) {
  self->alone = alone && self->selected != 0;
  oz_state_tell(self, OZ_STATE_PALETTE);
}

/* From one mask to another */

/* For each row, its name and how many before it share that, as a file's lesions often do. */
static GStrv list_distinct_names(OzState *self) {
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
  GStrv names = g_new0(char *, self->table->len + 1);
  for (guint i = 0; i < self->table->len; i++) {
    char *name = row_at(self, i)->name;
    const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
    g_hash_table_insert(counts, name, GUINT_TO_POINTER(count + 1));
    names[i] = g_strdup_printf("%u %s", count, name);
  }
  return names;
}

OzNames oz_state_take_names(OzState *self) {
  const OzStructureTableRow *selected = oz_state_get_selected_row(self);
  g_auto(GStrv) distinct = list_distinct_names(self);
  OzNames names = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), NULL, self->alone};
  for (guint i = 0; i < self->table->len; i++) {
    if (gtk_bitset_contains(self->hidden, row_key(row_at(self, i))))
      g_hash_table_add(names.hidden, g_strdup(distinct[i]));
    if (row_at(self, i) == selected)
      names.selected = g_strdup(distinct[i]);
  }
  gtk_bitset_remove_all(self->hidden);
  self->selected = 0;
  self->alone = FALSE;
  return names;
}

/* A mask that was on view already looks the same as the current one. */
static void restore_hidden_labels(OzState *self) {
  const OzMaskLayer *layer = oz_state_get_layer(self, OZ_ROLE_MASK);
  if (layer == NULL || layer == self->noted_mask || !layer->stays_on_view)
    return;
  gtk_bitset_remove_all(self->hidden);
  for (guint i = 0; i < layer->hidden_labels->len; i++)
    mark(self, label_key(OZ_ROLE_MASK, g_array_index(layer->hidden_labels, guint16, i)), TRUE);
}

void oz_state_apply_names(OzState *self, OzNames names) {
  oz_state_refresh_table(self);
  g_auto(GStrv) distinct = list_distinct_names(self);
  for (guint i = 0; i < self->table->len; i++) {
    if (g_hash_table_contains(names.hidden, distinct[i]))
      gtk_bitset_add(self->hidden, row_key(row_at(self, i)));
    if (g_strcmp0(distinct[i], names.selected) == 0)
      self->selected = row_key(row_at(self, i));
  }
  restore_hidden_labels(self);
  self->alone = names.alone && self->selected != 0;
  g_hash_table_unref(names.hidden);
  g_free(names.selected);
}
