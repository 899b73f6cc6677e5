#include "engine/cohort/oz-cohort-numbering.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-json.h"
#include "engine/base/oz-warnings.h"
#include "engine/cohort/oz-cohort-private.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/io/oz-io.h"
#include "engine/io/oz-label-table.h"

#define FILE_NAME_MEMBER "is_file_name"

static const char *const groups[OZ_N_ROLES] = {"Masks", "Truths"};

typedef struct {
  GHashTable *by_number;   /* OzStructure; one without a name only keeps its number taken */
  GHashTable *by_identity; /* the same ones */
  guint16 highest;
  GKeyFile *keys; /* as stored, with what has been added since */
  gboolean has_news;
} Numbering;

static void numbering_free(Numbering *self) {
  g_hash_table_unref(self->by_identity);
  g_hash_table_unref(self->by_number);
  g_key_file_unref(self->keys);
  g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Numbering, numbering_free)

/* Names */

static gboolean is_named(const OzStructure *structure) {
  g_autofree char *identity = structure != NULL ? oz_protocol_identify(structure) : NULL;
  return identity != NULL;
}

static const OzStructure *find_number(const Numbering *self, guint16 number) {
  return g_hash_table_lookup(self->by_number, GUINT_TO_POINTER(number));
}

static const OzStructure *find_name(const Numbering *self, const OzStructure *structure) {
  g_autofree char *identity = oz_protocol_identify(structure);
  return identity != NULL ? g_hash_table_lookup(self->by_identity, identity) : NULL;
}

/* Adding */

static void store(Numbering *self, const char *group, const OzStructure *structure) {
  g_autoptr(JsonObject) object = oz_structure_to_json(structure);
  if (structure->is_file_name)
    json_object_set_boolean_member(object, FILE_NAME_MEMBER, TRUE);
  g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), object);
  g_autofree char *key = g_strdup_printf("%d", structure->number);
  g_autofree char *text = json_to_string(node, FALSE);
  oz_state_file_set_text(self->keys, group, key, text);
  self->has_news = TRUE;
}

/* Unless its name or its number is taken. It is also stored in `group`, unless that is NULL. */
static void add(Numbering *self, const char *group, const OzStructure *structure) {
  g_autofree char *identity = oz_protocol_identify(structure);
  const OzStructure *there = find_number(self, structure->number);
  if (identity != NULL ? g_hash_table_contains(self->by_identity, identity) || is_named(there)
                       : there != NULL)
    return;
  OzStructure *copy = oz_structure_copy(structure);
  g_hash_table_insert(self->by_number, GUINT_TO_POINTER(copy->number), copy);
  if (identity != NULL)
    g_hash_table_insert(self->by_identity, g_steal_pointer(&identity), copy);
  self->highest = MAX(self->highest, copy->number);
  if (group != NULL)
    store(self, group, copy);
}

static guint16 find_free_number(const Numbering *self, const OzMask *mask) {
  for (guint step = 0; step < G_MAXUINT16; step++) {
    const guint16 number = (self->highest + step) % G_MAXUINT16 + 1;
    if (find_number(self, number) == NULL &&
        (mask == NULL || oz_mask_find_structure(mask, number) == NULL))
      return number;
  }
  return 0;
}

/* A new name whose number is taken gets another, which `mask` lacks too. */
static void add_by_name(Numbering *self, const char *group, const OzStructure *structure,
                        const OzMask *mask) {
  g_autoptr(OzStructure) copy = oz_structure_copy(structure);
  if (is_named(copy) && is_named(find_number(self, copy->number))) {
    g_autoptr(OzStructure) before = oz_structure_new(copy->number);
    copy->number = find_free_number(self, mask);
    g_autoptr(OzStructure) after = oz_structure_new(copy->number);
    if (copy->color == before->color)
      copy->color = after->color;
  }
  if (copy->number != 0)
    add(self, group, copy);
}

/* The file */

static char *get_path(const OzWorklist *worklist) {
  return g_build_filename(worklist->folder, OZ_RESULTS_RECORDS, "numbering", NULL);
}

static char *name_model_group(const OzWorklist *worklist) {
  return g_strdup_printf("Model " OZ_DIGEST_FORMAT, worklist->settings.model);
}

static void add_stored(Numbering *self, const char *group) {
  g_auto(GStrv) numbers = g_key_file_get_keys(self->keys, group, NULL, NULL);
  for (char **number = numbers; number != NULL && *number != NULL; number++) {
    g_autofree char *text = oz_state_file_get_text(self->keys, group, *number);
    g_autoptr(JsonObject) object = text != NULL ? oz_json_parse(text, strlen(text), NULL) : NULL;
    g_autoptr(OzStructure) structure = object != NULL ? oz_structure_from_json(object, NULL) : NULL;
    if (structure == NULL)
      continue;
    structure->is_file_name = json_object_has_member(object, FILE_NAME_MEMBER);
    add(self, NULL, structure);
  }
}

typedef enum { ADD_NOTHING, ADD_AS_MODEL, ADD_AS_NUMBERED, ADD_BY_NAME } Manner;

/* What to add to the numbering of one role. */
typedef struct {
  const OzCohortCase *cohort_case;
  const OzWorklist *worklist;
  OzRole role;
  Manner manner;
  const GPtrArray *structures;
  const OzMask *beside; /* as add_by_name() takes it */
} Addition;

/* Takes `keys`. What comes first here wins. */
static Numbering *numbering_new(GKeyFile *keys, const Addition *addition) {
  const OzRole role = addition->role;
  const OzNumberingStart *start = &addition->cohort_case->numbering_starts[role];
  const gboolean has_model = role == OZ_ROLE_MASK && addition->worklist->settings.model != 0;
  g_autofree char *model_group = name_model_group(addition->worklist);
  Numbering *self = g_new(Numbering, 1);
  *self = (Numbering){g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)oz_structure_free),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), 0, keys, FALSE};
  const OzProtocol *protocol = role == OZ_ROLE_MASK ? addition->worklist->protocol : NULL;
  for (guint i = 0; protocol != NULL && i < protocol->structures->len; i++)
    add(self, NULL, protocol->structures->pdata[i]);
  for (guint i = 0; i < start->declared->len; i++)
    add(self, NULL, start->declared->pdata[i]);
  if (has_model)
    add_stored(self, model_group);
  for (guint i = 0; addition->manner == ADD_AS_MODEL && i < addition->structures->len; i++)
    add(self, model_group, addition->structures->pdata[i]);
  add_stored(self, groups[role]);
  for (guint i = 0; !has_model && i < start->listed->len; i++)
    add_by_name(self, groups[role], start->listed->pdata[i], NULL);
  for (guint i = 0; addition->manner == ADD_AS_NUMBERED && i < addition->structures->len; i++)
    add(self, groups[role], addition->structures->pdata[i]);
  for (guint i = 0; addition->manner == ADD_BY_NAME && i < addition->structures->len; i++)
    add_by_name(self, groups[role], addition->structures->pdata[i], addition->beside);
  return self;
}

/* A file that cannot be read counts as empty here, and is an error when something is stored. */
static Numbering *load(const Addition *addition) {
  g_autofree char *path = get_path(addition->worklist);
  GKeyFile *keys = oz_state_file_load(path, NULL);
  return numbering_new(keys != NULL ? keys : oz_state_file_new(), addition);
}

static Numbering *load_and_store(const Addition *addition, GError **error) {
  g_autofree char *path = get_path(addition->worklist);
  g_autoptr(OzStateFileLock) lock = oz_state_file_lock(addition->worklist->folder, error);
  GKeyFile *keys = lock != NULL ? oz_state_file_load(path, error) : NULL;
  g_autoptr(Numbering) self = keys != NULL ? numbering_new(keys, addition) : NULL;
  return self != NULL && oz_state_file_save(keys, path, error) ? g_steal_pointer(&self) : NULL;
}

/* Someone who only looks makes no folder, and a read-only one will do. */
static Numbering *update(const Addition *addition) {
  g_autoptr(Numbering) self = load(addition);
  Numbering *stored = self->has_news && oz_folder_holds_results(addition->worklist->folder)
                          ? load_and_store(addition, NULL)
                          : NULL;
  return stored != NULL ? stored : g_steal_pointer(&self);
}

/* Using it */

GPtrArray *oz_cohort_list_structures(const OzCohortCase *cohort_case, const OzWorklist *worklist) {
  if (worklist->protocol != NULL)
    return g_ptr_array_copy(worklist->protocol->structures, (GCopyFunc)(GCallback)oz_structure_copy,
                            NULL);
  g_autoptr(Numbering) self = load(&(Addition){cohort_case, worklist, .role = OZ_ROLE_MASK});
  g_autoptr(GList) named = g_hash_table_get_values(self->by_identity);
  GPtrArray *structures = g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  for (const GList *each = named; each != NULL; each = each->next)
    g_ptr_array_add(structures, oz_structure_copy(each->data));
  g_ptr_array_sort(structures, oz_order_structures);
  return structures;
}

OzProtocol *oz_cohort_get_protocol(const OzCohortCase *cohort_case, const OzWorklist *worklist) {
  return worklist->protocol != NULL
             ? oz_protocol_copy(worklist->protocol)
             : oz_protocol_new(oz_cohort_list_structures(cohort_case, worklist));
}

void oz_cohort_name_bare_labels(const OzCohortCase *cohort_case, OzRole role, OzMask *mask) {
  const GPtrArray *declared = cohort_case->numbering_starts[role].declared;
  /* A mask that has one of those names under another number was not numbered by them. */
  if (oz_label_table_numbers_otherwise(declared, mask))
    return;
  for (guint i = 0; i < declared->len; i++) {
    const OzStructure *own =
        oz_mask_find_structure(mask, ((const OzStructure *)declared->pdata[i])->number);
    if (own != NULL && !is_named(own))
      oz_mask_set_structure(mask, oz_structure_copy(declared->pdata[i]));
  }
}

gboolean oz_cohort_applies_protocol(const OzWorklist *worklist) {
  return worklist->protocol != NULL && worklist->settings.compare.mapping == NULL;
}

static void list_contradiction(const Numbering *self, const OzMask *mask,
                               const OzStructure *structure, OzWarningList *listing) {
  const OzStructure *there = find_number(self, structure->number);
  const OzStructure *known = find_name(self, structure);
  if (known == there || (is_named(there) && oz_protocol_names_agree(there, structure)))
    return;
  /* Several labels of one mask can share a name. */
  const OzStructure *twin = known != NULL ? oz_mask_find_structure(mask, known->number) : NULL;
  g_autofree char *name = oz_structure_display_name(structure);
  if (known != NULL && (twin == NULL || find_name(self, twin) != known)) {
    oz_warning_list_add(listing, _("“%s” is %d rather than %d"), name, structure->number,
                        known->number);
  } else if (is_named(there)) {
    g_autofree char *other = oz_structure_display_name(there);
    oz_warning_list_add(listing, _("%d is “%s” rather than “%s”"), structure->number, name, other);
  }
}

char *oz_cohort_check_numbering(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                OzRole role, const OzMask *mask) {
  const gboolean is_models = role == OZ_ROLE_MASK && worklist->settings.model != 0 &&
                             mask->origin == OZ_ORIGIN_MODEL &&
                             g_strcmp0(mask->model, worklist->settings.model_id) == 0;
  g_autoptr(Numbering) self =
      update(&(Addition){cohort_case, worklist, role, is_models ? ADD_AS_MODEL : ADD_AS_NUMBERED,
                         mask->structures, NULL});
  if (role == OZ_ROLE_MASK && oz_cohort_applies_protocol(worklist))
    return NULL;
  g_auto(OzWarningList) listing = {0};
  for (guint i = 0; i < mask->structures->len; i++)
    list_contradiction(self, mask, mask->structures->pdata[i], &listing);
  return listing.count > 0 ? g_strdup_printf(_("It contradicts the cohort’s numbering: %s."),
                                             oz_warning_list_text(&listing))
                           : NULL;
}

char *oz_cohort_check_file_numbering(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                     OzRole role, const char *path, gboolean is_models) {
  if (path == NULL || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return NULL;
  g_autoptr(OzMask) mask = oz_io_read_structures(path, role == OZ_ROLE_MASK);
  if (mask == NULL)
    return NULL;
  if (is_models)
    mask->origin = OZ_ORIGIN_MODEL;
  return mask->structures->len > 0 ? oz_cohort_check_numbering(cohort_case, worklist, role, mask)
                                   : NULL;
}

void oz_cohort_renumber(const OzCohortCase *cohort_case, const OzWorklist *worklist, OzRole role,
                        OzMask *mask) {
  for (guint i = 0; i < mask->structures->len; i++) {
    OzStructure *structure = mask->structures->pdata[i];
    if (structure->is_file_name)
      oz_cohort_case_name_structure(cohort_case, structure, structure->name);
  }
  g_autoptr(Numbering) self =
      update(&(Addition){cohort_case, worklist, role, ADD_BY_NAME, mask->structures, NULL});
  /* With the mask's own spellings, and the numbers that others must keep clear of. */
  g_autoptr(OzMask) table = oz_mask_new(&mask->grid, 1);
  g_autoptr(GList) numbers = g_hash_table_get_keys(self->by_number);
  for (const GList *each = numbers; each != NULL; each = each->next)
    oz_mask_set_structure(table, oz_structure_new(GPOINTER_TO_UINT(each->data)));
  gboolean differs = FALSE;
  for (guint i = 0; i < mask->structures->len; i++) {
    OzStructure *own = mask->structures->pdata[i];
    const OzStructure *known = find_name(self, own);
    differs |=
        known != NULL ? known->number != own->number : is_named(find_number(self, own->number));
    if (known == NULL)
      continue;
    own->color = known->color;
    OzStructure *entry = oz_structure_copy(own);
    entry->number = known->number;
    oz_mask_set_structure(table, entry);
  }
  if (differs)
    oz_label_table_renumber(table->structures, mask);
}

guint16 oz_cohort_suggest_number(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                 const OzMask *mask) {
  g_autoptr(Numbering) self = load(&(Addition){cohort_case, worklist, .role = OZ_ROLE_MASK});
  return find_free_number(self, mask);
}

gboolean oz_cohort_number_structure(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                    const OzMask *mask, guint16 own, OzStructure *structure,
                                    GError **error) {
  g_autoptr(GPtrArray) one = g_ptr_array_new();
  g_ptr_array_add(one, structure);
  g_autoptr(Numbering) self = load_and_store(
      &(Addition){cohort_case, worklist, OZ_ROLE_MASK, ADD_BY_NAME, one, mask}, error);
  const OzStructure *known = self != NULL ? find_name(self, structure) : NULL;
  if (known == NULL)
    return self != NULL;
  /* In a mask that contradicts the cohort, the number can be another structure's. */
  const OzStructure *there =
      known->number != own ? oz_mask_find_structure(mask, known->number) : NULL;
  if (there == NULL || (own == 0 && oz_protocol_names_agree(there, structure))) {
    structure->number = known->number;
    structure->color = known->color;
  }
  return TRUE;
}
