#include "engine/edit/oz-journal.h"

#include "engine/case/oz-mask-layer-edit.h"
#include "engine/edit/oz-history.h"
#include "engine/edit/oz-journal-reader.h"

/* A journal starts afresh when its later entries outweigh the first by so many bytes. */
#define MOST_GROWTH ((size_t)64 << 20)

/* What the file has of a layer. The references keep addresses from being used again. */
typedef struct {
  OzMaskLayer *layer;
  int id;
  OzGrid grid;
  GPtrArray *structures;
} Known;

struct _OzJournal {
  const OzCase *open_case;
  OzJournalFile *file;
  OzImageSignature signature;
  OzJournal *beside; /* that of the other of two scans, or NULL */
  gboolean is_prior;
  OzAlignment prior_alignment;
  OzImage *fused; /* whose signature this is, or NULL */
  OzImageSignature fused_signature;
  GArray *known;        /* Known */
  OzFindings *findings; /* that the file has; NULL when the next entry must start a new file */
  int next_id;
  char *last_text;
  size_t size, size_limit;
};

static void known_clear(gpointer data) {
  Known *known = data;
  oz_mask_layer_unref(known->layer);
  g_ptr_array_unref(known->structures);
}

static GArray *known_list_new(void) {
  GArray *list = g_array_new(FALSE, FALSE, sizeof(Known));
  g_array_set_clear_func(list, known_clear);
  return list;
}

OzJournal *oz_journal_new(const OzCase *open_case, OzJournalFile *file) {
  OzJournal *self = g_new0(OzJournal, 1);
  self->open_case = open_case;
  self->file = file;
  self->signature = oz_image_signature_take(open_case->image, open_case->path);
  self->known = known_list_new();
  return self;
}

static void leave_beside(OzJournal *self) {
  if (self->beside != NULL)
    self->beside->beside = NULL;
  self->beside = NULL;
}

void oz_journal_set_prior(OzJournal *self, OzJournal *prior, const OzAlignment *alignment) {
  leave_beside(self);
  self->beside = prior;
  self->prior_alignment = *alignment;
  prior->beside = self;
  prior->is_prior = TRUE;
}

void oz_journal_free(OzJournal *self) {
  leave_beside(self);
  g_clear_pointer(&self->fused, oz_image_unref);
  oz_journal_file_free(self->file);
  g_array_unref(self->known);
  g_clear_pointer(&self->findings, oz_findings_unref);
  g_free(self->last_text);
  g_free(self);
}

static void start_afresh(OzJournal *self) {
  g_array_set_size(self->known, 0);
  g_clear_pointer(&self->findings, oz_findings_unref);
}

static void remove_file(OzJournal *self) {
  oz_journal_file_remove(self->file);
  g_clear_pointer(&self->fused, oz_image_unref);
  start_afresh(self);
}

void oz_journal_remove(OzJournal *self) {
  leave_beside(self);
  remove_file(self);
}

/* Descriptions */

static void set_text(JsonObject *object, const char *name, const char *text) {
  g_autofree char *valid = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
  if (valid != NULL)
    json_object_set_string_member(object, name, valid);
}

static JsonArray *add_array(JsonObject *object, const char *name) {
  JsonArray *array = json_array_new();
  json_object_set_array_member(object, name, array);
  return array;
}

/* As a URI, since a name need not be UTF-8. */
static void describe_file(JsonObject *object, const char *path, OzFileStamp stamp) {
  if (path == NULL)
    return;
  g_autofree char *folder = g_get_current_dir();
  g_autofree char *absolute =
      g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
  g_autofree char *uri = g_filename_to_uri(absolute, NULL, NULL);
  set_text(object, "uri", uri);
  json_object_set_int_member(object, "bytes", stamp.size);
  json_object_set_int_member(object, "modified", stamp.modified);
}

static JsonObject *describe_image(const OzImage *image, const char *path, const char *answers,
                                  OzImageSignature signature) {
  JsonObject *object = json_object_new();
  describe_file(object, path, signature.stamp);
  set_text(object, "answers", answers);
  json_object_set_int_member(object, "frames", image->n_frames);
  json_object_set_int_member(object, "sample", signature.sample);
  return object;
}

static void describe_fusion(OzJournal *self, JsonObject *entry) {
  const OzFusion *fusion = self->open_case->fusion;
  g_autoptr(OzImage) earlier = g_steal_pointer(&self->fused);
  if (fusion == NULL || fusion->path == NULL)
    return;
  if (fusion->image != earlier)
    self->fused_signature = oz_image_signature_take(fusion->image, fusion->path);
  self->fused = oz_image_ref(fusion->image);
  JsonObject *object =
      describe_image(self->fused, fusion->path, fusion->answers, self->fused_signature);
  json_object_set_object_member(object, "alignment", oz_alignment_to_json(&fusion->alignment));
  json_object_set_object_member(entry, "fused", object);
}

static void describe_beside(const OzJournal *self, JsonObject *entry) {
  if (self->beside == NULL)
    return;
  JsonObject *object = json_object_new();
  g_autofree char *name = oz_journal_file_get_name(self->beside->file);
  set_text(object, "journal", name);
  if (!self->is_prior)
    json_object_set_object_member(object, "alignment",
                                  oz_alignment_to_json(&self->prior_alignment));
  json_object_set_object_member(entry, "beside", object);
}

/* In every entry, since a case can join its cohort after it has opened. */
static void describe_cohort(JsonObject *entry, const OzCase *open_case) {
  const char *folder = oz_case_get_cohort_folder(open_case);
  g_autofree char *uri = folder != NULL ? g_filename_to_uri(folder, NULL, NULL) : NULL;
  set_text(entry, "cohort", uri != NULL ? uri : "");
}

static void describe_grid(JsonObject *object, const OzMask *mask) {
  JsonArray *size = add_array(object, "size"), *affine = add_array(object, "affine");
  for (int row = 0; row < 3; row++) {
    json_array_add_int_element(size, mask->grid.size[row]);
    for (int column = 0; column < 4; column++)
      json_array_add_double_element(affine, mask->grid.affine[row][column]);
  }
  json_object_set_boolean_member(object, "oriented", mask->oriented);
  oz_caveats_write(&mask->caveats, object);
}

static void describe_structures(JsonObject *object, const OzMask *mask) {
  JsonArray *structures = add_array(object, "structures");
  for (guint i = 0; i < mask->structures->len; i++)
    json_array_add_object_element(structures, oz_structure_to_json(mask->structures->pdata[i]));
}

static JsonObject *describe_layer(const OzCase *open_case, const OzMaskLayer *layer, int id) {
  JsonObject *object = json_object_new();
  json_object_set_int_member(object, "id", id);
  set_text(object, "role", oz_journal_roles[layer->role]);
  set_text(object, "origin", oz_journal_origins[layer->mask->origin]);
  set_text(object, "model", layer->mask->model);
  json_object_set_boolean_member(object, "current",
                                 layer == oz_case_get_layer(open_case, layer->role));
  json_object_set_boolean_member(object, "unsaved", oz_case_holds_work(open_case, layer));
  json_object_set_boolean_member(object, "partial", layer->is_partial);
  describe_file(object, layer->path, layer->stamp);
  JsonArray *frames = add_array(object, "frames"), *locked = add_array(object, "locked");
  for (int frame = 0; frame < layer->mask->n_frames; frame++)
    if (layer->mask->labels[frame] != NULL)
      json_array_add_int_element(frames, frame);
  for (guint i = 0; i < layer->locked->len; i++)
    json_array_add_int_element(locked, g_array_index(layer->locked, guint16, i));
  return object;
}

/* Entries */

static void put_number(GByteArray *bytes, guint32 number) {
  number = GUINT32_TO_LE(number);
  g_byte_array_append(bytes, (const guint8 *)&number, sizeof number);
}

static void put_part(GByteArray *bytes, const void *data, size_t size) {
  put_number(bytes, size);
  g_byte_array_append(bytes, data, size);
}

static void put_chunk(GByteArray *chunks, int id, int frame, GBytes *code) {
  put_number(chunks, id);
  put_number(chunks, frame);
  put_part(chunks, g_bytes_get_data(code, NULL), g_bytes_get_size(code));
}

static void put_labels(GByteArray *chunks, int id, OzMaskLayer *layer) {
  const OzRleMask *packed = oz_mask_layer_get_packed(layer);
  for (int frame = 0; frame < layer->mask->n_frames; frame++) {
    const GPtrArray *blocks = oz_rle_mask_get_blocks(packed, frame);
    for (guint i = 0; blocks != NULL && i < blocks->len; i++)
      if (blocks->pdata[i] != NULL)
        put_chunk(chunks, id, frame, blocks->pdata[i]);
  }
}

/* NULL also for a layer that has moved to another grid since. */
static const Known *find_known(const GArray *list, const OzMaskLayer *layer) {
  for (guint i = 0; i < list->len; i++) {
    const Known *known = &g_array_index(list, Known, i);
    if (known->layer == layer && oz_grid_equal(&known->grid, &layer->mask->grid))
      return known;
  }
  return NULL;
}

/* Describes the layers, adds what the file lacks of their labels to `chunks`, and notes that it
 * will have them. */
static void put_layers(OzJournal *self, const OzCase *open_case, const OzMaskLayer *edited,
                       const GArray *deltas, JsonArray *objects, GByteArray *chunks) {
  g_autoptr(GArray) earlier = self->known;
  self->known = known_list_new();
  for (guint i = 0; i < open_case->layers->len; i++) {
    OzMaskLayer *layer = open_case->layers->pdata[i];
    const Known *was = find_known(earlier, layer);
    const Known known = {oz_mask_layer_ref(layer), was != NULL ? was->id : self->next_id++,
                         layer->mask->grid, g_ptr_array_ref(layer->mask->structures)};
    g_array_append_val(self->known, known);
    JsonObject *object = describe_layer(open_case, layer, known.id);
    json_array_add_object_element(objects, object);
    if (was == NULL || was->structures != known.structures)
      describe_structures(object, layer->mask);
    if (was == NULL) {
      describe_grid(object, layer->mask);
      put_labels(chunks, known.id, layer);
    }
    /* After all its labels these change nothing, but they tell where the work was. They are on the
     * image's grid, which an undo may just have moved the mask off. */
    const gboolean takes_deltas =
        layer == edited && oz_grid_equal(&known.grid, &layer->image->grid);
    for (guint n = 0; takes_deltas && n < deltas->len; n++)
      put_chunk(chunks, known.id, g_array_index(deltas, OzDelta, n).frame,
                g_array_index(deltas, OzDelta, n).code);
  }
}

static void put_findings(OzJournal *self, const OzCase *open_case, JsonObject *entry) {
  g_autoptr(OzFindings) earlier = self->findings;
  self->findings = oz_findings_ref(open_case->findings);
  if (earlier != NULL ? earlier != self->findings : !oz_findings_is_empty(self->findings))
    json_object_set_object_member(entry, "findings", oz_findings_to_json(self->findings));
  if (open_case->saved_findings == self->findings)
    json_object_set_boolean_member(entry, "findings_saved", TRUE);
}

static void put_entry(GByteArray *bytes, const char *text, const GByteArray *chunks) {
  g_autoptr(GByteArray) head = g_byte_array_new();
  put_part(head, text, strlen(text));
  const guint32 checksum = oz_journal_checksum(0, head->data, head->len);
  put_number(bytes, oz_journal_checksum(checksum, chunks->data, chunks->len));
  put_number(bytes, head->len + chunks->len);
  g_byte_array_append(bytes, head->data, head->len);
  g_byte_array_append(bytes, chunks->data, chunks->len);
}

static gboolean write_entry(OzJournal *self, gboolean is_first, const char *text,
                            const GByteArray *chunks, GError **error) {
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  if (is_first) {
    g_byte_array_append(bytes, (const guint8 *)OZ_JOURNAL_MAGIC, strlen(OZ_JOURNAL_MAGIC));
    put_number(bytes, OZ_JOURNAL_VERSION);
  }
  put_entry(bytes, text, chunks);
  if (!is_first) {
    self->size += bytes->len;
    return oz_journal_file_append(self->file, bytes, error);
  }
  self->size = bytes->len;
  self->size_limit = 2 * self->size + MOST_GROWTH;
  return oz_journal_file_replace(self->file, bytes, error);
}

static gboolean record(OzJournal *self, const OzMaskLayer *edited, const GArray *deltas,
                       GError **error) {
  const OzCase *open_case = self->open_case;
  if (self->size > self->size_limit || !oz_journal_file_is_sound(self->file))
    start_afresh(self);
  const gboolean is_first = self->findings == NULL;
  g_autoptr(JsonObject) entry = json_object_new();
  g_autoptr(GByteArray) chunks = g_byte_array_new();
  if (is_first)
    json_object_set_object_member(
        entry, "image",
        describe_image(open_case->image, open_case->path, open_case->answers, self->signature));
  put_layers(self, open_case, edited, deltas, add_array(entry, "masks"), chunks);
  describe_cohort(entry, open_case);
  describe_fusion(self, entry);
  describe_beside(self, entry);
  put_findings(self, open_case, entry);

  g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), entry);
  g_autofree char *previous = self->last_text;
  self->last_text = json_to_string(node, FALSE);
  if (!is_first && chunks->len == 0 && g_str_equal(previous, self->last_text))
    return TRUE;
  if (write_entry(self, is_first, self->last_text, chunks, error))
    return TRUE;
  start_afresh(self);
  return FALSE;
}

static gboolean has_work(const OzJournal *self) {
  return self != NULL &&
         (oz_case_is_unsaved(self->open_case) || oz_case_has_unsaved_findings(self->open_case));
}

gboolean oz_journal_record(OzJournal *self, const OzMaskLayer *edited, const GArray *deltas,
                           GError **error) {
  if (!has_work(self) && !has_work(self->beside)) {
    remove_file(self);
    if (self->beside != NULL)
      remove_file(self->beside);
    return TRUE;
  }
  /* Once it is there, the other case's own steps keep it up to date, and tell of its failures. */
  if (self->beside != NULL && self->beside->findings == NULL)
    record(self->beside, NULL, NULL, NULL);
  return record(self, edited, deltas, error);
}
