#include "engine/edit/oz-journal-reader.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/io/oz-volume-header.h"

/* Against damaged journals. */
#define LONGEST_SIDE (1 << 20)
#define MOST_MASKS 1000

#define SAMPLE_CHUNKS 1024
#define SAMPLE_CHUNK_BYTES 4096

const char *const oz_journal_roles[] = {[OZ_ROLE_MASK] = "mask", [OZ_ROLE_TRUTH] = "truth", NULL};
const char *const oz_journal_origins[] = {[OZ_ORIGIN_LOADED] = "unknown",
                                          [OZ_ORIGIN_MODEL] = "model",
                                          [OZ_ORIGIN_CORRECTED] = "corrected",
                                          [OZ_ORIGIN_SYNTHETIC] = "synthetic",
                                          NULL};

/* Runs to write to a frame, in the order of the journal. */
typedef struct {
  guint32 frame;
  GBytes *code;
} Chunk;

/* Part of the journal's bytes. */
typedef struct {
  GBytes *bytes;
  size_t next, end;
} Cursor;

static void chunk_clear(gpointer chunk) {
  g_bytes_unref(((Chunk *)chunk)->code);
}

static void recorded_mask_free(gpointer data) {
  OzRecordedMask *mask = data;
  g_free(mask->path);
  g_clear_pointer(&mask->model, oz_mask_unref);
  g_array_unref(mask->frames);
  g_array_unref(mask->locked);
  g_array_unref(mask->chunks);
  g_free(mask);
}

static OzRecordedMask *recorded_mask_new(int id) {
  OzRecordedMask *mask = g_new0(OzRecordedMask, 1);
  mask->id = id;
  mask->frames = g_array_new(FALSE, FALSE, sizeof(int));
  mask->locked = g_array_new(FALSE, FALSE, sizeof(guint16));
  mask->chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
  g_array_set_clear_func(mask->chunks, chunk_clear);
  return mask;
}

void oz_journal_contents_free(OzJournalContents *self) {
  g_free(self->path);
  g_free(self->answers);
  g_free(self->cohort);
  g_free(self->fusion.path);
  g_free(self->fusion.answers);
  g_free(self->beside);
  g_ptr_array_unref(self->masks);
  g_clear_pointer(&self->findings, oz_findings_unref);
  g_free(self);
}

static gboolean fail_damaged(GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The recovery journal is damaged"));
}

/* Descriptions */

static gboolean read_choice(JsonObject *object, const char *name, const char *const *choices,
                            int *choice) {
  const char *text = oz_json_string(object, name, NULL);
  for (*choice = 0; choices[*choice] != NULL; ++*choice)
    if (g_strcmp0(text, choices[*choice]) == 0)
      return TRUE;
  return FALSE;
}

/* An array of whole numbers, as int. */
static gboolean read_numbers(JsonObject *object, const char *name, int least, int most,
                             GArray *numbers) {
  JsonNode *node = json_object_get_member(object, name);
  if (node == NULL || !JSON_NODE_HOLDS_ARRAY(node))
    return FALSE;
  JsonArray *array = json_node_get_array(node);
  g_array_set_size(numbers, json_array_get_length(array));
  for (guint i = 0; i < numbers->len; i++) {
    JsonNode *element = json_array_get_element(array, i);
    if (json_node_get_value_type(element) != G_TYPE_INT64 || json_node_get_int(element) < least ||
        json_node_get_int(element) > most)
      return FALSE;
    g_array_index(numbers, int, i) = (int)json_node_get_int(element);
  }
  return TRUE;
}

static gboolean read_int64(JsonObject *object, const char *name, gint64 *number) {
  JsonNode *node = json_object_get_member(object, name);
  if (node == NULL || json_node_get_value_type(node) != G_TYPE_INT64)
    return FALSE;
  *number = json_node_get_int(node);
  return TRUE;
}

static gboolean read_file(JsonObject *object, char **path, OzFileStamp *stamp) {
  g_clear_pointer(path, g_free);
  *stamp = (OzFileStamp){0};
  if (!json_object_has_member(object, "uri"))
    return TRUE;
  const char *uri = oz_json_string(object, "uri", NULL);
  *path = uri != NULL ? g_filename_from_uri(uri, NULL, NULL) : NULL;
  return *path != NULL && read_int64(object, "bytes", &stamp->size) &&
         read_int64(object, "modified", &stamp->modified);
}

static gboolean read_image(OzJournalContents *self, JsonObject *entry) {
  JsonObject *image = oz_json_object(entry, "image", NULL);
  gint64 sample;
  if (image == NULL || !read_file(image, &self->path, &self->signature.stamp) ||
      !oz_json_int(image, "frames", 1, OZ_LONGEST_AXIS, &self->n_frames, NULL) ||
      !read_int64(image, "sample", &sample))
    return FALSE;
  self->signature.sample = (guint32)sample;
  self->answers = g_strdup(oz_json_string(image, "answers", NULL));
  return TRUE;
}

static void read_cohort(OzJournalContents *self, JsonObject *entry) {
  const char *uri = oz_json_string(entry, "cohort", NULL);
  g_free(self->cohort);
  self->cohort = uri != NULL && *uri != '\0' ? g_filename_from_uri(uri, NULL, NULL) : g_strdup(uri);
}

/* The masks come back without these two, so what is wrong with them is passed over. */

static void read_fusion(OzRecordedFusion *fusion, JsonObject *entry) {
  JsonObject *object = oz_json_object(entry, "fused", NULL);
  gint64 sample = 0;
  g_clear_pointer(&fusion->answers, g_free);
  if (object == NULL || !read_file(object, &fusion->path, &fusion->signature.stamp) ||
      !read_int64(object, "sample", &sample) ||
      !oz_alignment_from_json(oz_json_object(object, "alignment", NULL), &fusion->alignment)) {
    g_clear_pointer(&fusion->path, g_free);
    return;
  }
  fusion->signature.sample = (guint32)sample;
  fusion->answers = g_strdup(oz_json_string(object, "answers", NULL));
}

static void read_beside(OzJournalContents *self, JsonObject *entry) {
  JsonObject *object = oz_json_object(entry, "beside", NULL);
  g_free(self->beside);
  self->beside = object != NULL ? g_strdup(oz_json_string(object, "journal", NULL)) : NULL;
  self->has_prior =
      self->beside != NULL &&
      oz_alignment_from_json(oz_json_object(object, "alignment", NULL), &self->prior_alignment);
}

/* A grid starts the mask afresh. */
static gboolean read_grid(OzRecordedMask *mask, JsonObject *object, int n_frames) {
  g_autoptr(GArray) size = g_array_new(FALSE, FALSE, sizeof(int));
  OzGrid grid;
  double affine[12];
  gboolean oriented;
  if (!read_numbers(object, "size", 1, LONGEST_SIDE, size) || size->len != 3 ||
      oz_json_numbers(object, "affine", affine, 12, NULL) != 12 ||
      !oz_json_boolean(object, "oriented", &oriented, NULL))
    return FALSE;
  memcpy(grid.size, size->data, sizeof grid.size);
  memcpy(grid.affine, affine, sizeof grid.affine);
  if (!isnormal(oz_grid_voxel_ml(&grid)))
    return FALSE;
  g_clear_pointer(&mask->model, oz_mask_unref);
  mask->model = oz_mask_new(&grid, n_frames);
  mask->model->oriented = oriented;
  oz_mask_read_caveats(mask->model, object);
  g_array_set_size(mask->chunks, 0);
  return TRUE;
}

static gboolean read_structures(OzMask *model, JsonObject *object) {
  JsonArray *structures = oz_json_objects(object, "structures", NULL);
  if (structures == NULL)
    return FALSE;
  g_ptr_array_set_size(model->structures, 0);
  for (guint i = 0; i < json_array_get_length(structures); i++) {
    OzStructure *structure =
        oz_structure_from_json(json_array_get_object_element(structures, i), NULL);
    if (structure == NULL)
      return FALSE;
    oz_mask_set_structure(model, structure);
  }
  return TRUE;
}

static gboolean read_mask(OzRecordedMask *mask, JsonObject *object, int n_frames) {
  g_autoptr(GArray) locked = g_array_new(FALSE, FALSE, sizeof(int));
  int role, origin;
  if ((json_object_has_member(object, "size") && !read_grid(mask, object, n_frames)) ||
      mask->model == NULL ||
      (json_object_has_member(object, "structures") && !read_structures(mask->model, object)) ||
      !read_choice(object, "role", oz_journal_roles, &role) ||
      !read_choice(object, "origin", oz_journal_origins, &origin) ||
      !oz_json_boolean(object, "current", &mask->current, NULL) ||
      !oz_json_boolean(object, "unsaved", &mask->unsaved, NULL) ||
      !oz_json_boolean(object, "partial", &mask->partial, NULL) ||
      !read_file(object, &mask->path, &mask->stamp) ||
      !read_numbers(object, "frames", 0, n_frames - 1, mask->frames) ||
      !read_numbers(object, "locked", 1, G_MAXUINT16, locked))
    return FALSE;
  mask->role = role;
  mask->model->origin = origin;
  g_free(mask->model->model);
  mask->model->model = g_strdup(oz_json_string(object, "model", NULL));
  g_array_set_size(mask->locked, locked->len);
  for (guint i = 0; i < locked->len; i++)
    g_array_index(mask->locked, guint16, i) = g_array_index(locked, int, i);
  return TRUE;
}

static int find_mask(const GPtrArray *masks, gint64 id) {
  for (guint i = 0; i < masks->len; i++)
    if (((const OzRecordedMask *)masks->pdata[i])->id == id)
      return (int)i;
  return -1;
}

/* An entry lists all masks; any that it leaves out have gone. */
static gboolean read_masks(OzJournalContents *self, JsonObject *entry) {
  JsonArray *objects = oz_json_objects(entry, "masks", NULL);
  if (objects == NULL || json_array_get_length(objects) > MOST_MASKS)
    return FALSE;
  g_autoptr(GPtrArray) earlier = self->masks;
  self->masks = g_ptr_array_new_with_free_func(recorded_mask_free);
  for (guint i = 0; i < json_array_get_length(objects); i++) {
    JsonObject *object = json_array_get_object_element(objects, i);
    int id;
    if (!oz_json_int(object, "id", 0, G_MAXINT, &id, NULL) || find_mask(self->masks, id) >= 0)
      return FALSE;
    const int place = find_mask(earlier, id);
    OzRecordedMask *mask =
        place >= 0 ? g_ptr_array_steal_index(earlier, place) : recorded_mask_new(id);
    g_ptr_array_add(self->masks, mask);
    if (!read_mask(mask, object, self->n_frames))
      return FALSE;
  }
  return TRUE;
}

/* An entry has them only when they have changed, and version 1 has none. */
static gboolean read_findings(OzJournalContents *self, JsonObject *entry) {
  if (json_object_has_member(entry, "findings")) {
    JsonObject *object = oz_json_object(entry, "findings", NULL);
    oz_findings_unref(self->findings);
    self->findings = object != NULL ? oz_findings_from_json(object, self->n_frames, NULL) : NULL;
  }
  return self->findings != NULL &&
         oz_json_flag(entry, "findings_saved", &self->findings_are_saved, NULL);
}

/* Entries */

static const char *peek(const Cursor *cursor) {
  return (const char *)g_bytes_get_data(cursor->bytes, NULL) + cursor->next;
}

static gboolean take_number(Cursor *cursor, guint32 *number) {
  if (cursor->end - cursor->next < sizeof *number)
    return FALSE;
  memcpy(number, peek(cursor), sizeof *number);
  *number = GUINT32_FROM_LE(*number);
  cursor->next += sizeof *number;
  return TRUE;
}

/* A size, and so many bytes. */
static gboolean take_part(Cursor *cursor, Cursor *part) {
  guint32 size;
  if (!take_number(cursor, &size) || size > cursor->end - cursor->next)
    return FALSE;
  *part = (Cursor){cursor->bytes, cursor->next, cursor->next + size};
  cursor->next += size;
  return TRUE;
}

static gboolean read_chunk(OzJournalContents *self, Cursor *cursor) {
  guint32 id, frame;
  Cursor code;
  if (!take_number(cursor, &id) || !take_number(cursor, &frame) || !take_part(cursor, &code))
    return FALSE;
  const int place = find_mask(self->masks, id);
  if (place < 0 || frame >= (guint32)self->n_frames)
    return FALSE;
  OzRecordedMask *mask = self->masks->pdata[place];
  Chunk chunk = {frame, g_bytes_new_from_bytes(code.bytes, code.next, code.end - code.next)};
  g_array_append_val(mask->chunks, chunk);
  return oz_runs_check(chunk.code, oz_grid_count(&mask->model->grid));
}

static gboolean read_entry(OzJournalContents *self, Cursor entry) {
  Cursor text;
  if (!take_part(&entry, &text) || text.next == text.end)
    return FALSE;
  g_autoptr(JsonObject) object = oz_json_parse(peek(&text), text.end - text.next, NULL);
  if (object == NULL || (self->n_frames == 0 && !read_image(self, object)) ||
      !read_masks(self, object) || !read_findings(self, object))
    return FALSE;
  read_cohort(self, object);
  read_fusion(&self->fusion, object);
  read_beside(self, object);
  while (entry.next < entry.end)
    if (!read_chunk(self, &entry))
      return FALSE;
  return TRUE;
}

/* After a power cut a file can end in zeros, which would pass for an empty entry. */
static gboolean take_entry(Cursor *file, Cursor *entry) {
  guint32 checksum;
  return take_number(file, &checksum) && take_part(file, entry) && entry->end > entry->next &&
         oz_journal_checksum(0, peek(entry), entry->end - entry->next) == checksum;
}

static gboolean read_header(Cursor *file, GError **error) {
  const size_t length = strlen(OZ_JOURNAL_MAGIC);
  guint32 version = 0;
  if (file->end < length || memcmp(peek(file), OZ_JOURNAL_MAGIC, length) != 0)
    return fail_damaged(error);
  file->next = length;
  if (!take_number(file, &version) || version == 0)
    return fail_damaged(error);
  return version <= OZ_JOURNAL_VERSION ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("A newer version of Organza wrote the recovery journal"));
}

OzJournalContents *oz_journal_contents_parse(GBytes *bytes, GError **error) {
  Cursor file = {bytes, 0, g_bytes_get_size(bytes)}, entry;
  if (!read_header(&file, error))
    return NULL;
  g_autoptr(OzJournalContents) self = g_new0(OzJournalContents, 1);
  self->masks = g_ptr_array_new_with_free_func(recorded_mask_free);
  self->findings = oz_findings_new();
  gboolean valid = TRUE;
  while (valid && file.next < file.end && !self->is_torn) {
    self->is_torn = !take_entry(&file, &entry);
    valid = self->is_torn || read_entry(self, entry);
  }
  if (valid && self->n_frames > 0)
    return g_steal_pointer(&self);
  fail_damaged(error);
  return NULL;
}

OzMask *oz_recorded_mask_expand(const OzRecordedMask *self, GError **error) {
  g_autoptr(OzMask) mask = oz_mask_new_like(self->model);
  for (guint i = 0; i < self->frames->len; i++)
    if (oz_mask_ensure_frame(mask, g_array_index(self->frames, int, i), error) == NULL)
      return NULL;
  for (guint i = 0; i < self->chunks->len; i++) {
    const Chunk *chunk = &g_array_index(self->chunks, Chunk, i);
    if (mask->labels[chunk->frame] != NULL)
      oz_runs_write(chunk->code, mask->labels[chunk->frame]);
  }
  for (guint i = 0; i < self->frames->len; i++) {
    g_autofree guint64 *counts = oz_mask_count_labels(mask, g_array_index(self->frames, int, i));
    for (int label = 1; label <= G_MAXUINT16; label++)
      if (counts[label] > 0 && oz_mask_find_structure(mask, label) == NULL)
        oz_mask_set_structure(mask, oz_structure_new(label));
  }
  return g_steal_pointer(&mask);
}

gboolean oz_recorded_mask_find_last_edit(const OzRecordedMask *self, const OzGrid *grid, int *frame,
                                         int voxel[3]) {
  if (self->chunks->len == 0)
    return FALSE;
  const Chunk *chunk = &g_array_index(self->chunks, Chunk, self->chunks->len - 1);
  g_autoptr(GArray) runs = oz_runs_decode(chunk->code);
  if (runs->len == 0)
    return FALSE;
  const OzRun *middle = &g_array_index(runs, OzRun, runs->len / 2);
  size_t index = middle->start + middle->length / 2;
  double own[3], map[3][4];
  for (int axis = 0; axis < 3; index /= self->model->grid.size[axis++])
    own[axis] = (double)(index % self->model->grid.size[axis]);
  oz_grid_map(&self->model->grid, grid, map);
  for (int axis = 0; axis < 3; axis++) {
    const double *row = map[axis],
                 at = row[0] * own[0] + row[1] * own[1] + row[2] * own[2] + row[3];
    voxel[axis] = (int)fmin(fmax(round(at), 0), grid->size[axis] - 1);
  }
  *frame = (int)chunk->frame;
  return TRUE;
}

OzImageSignature oz_image_signature_take(const OzImage *image, const char *path) {
  const size_t size =
      oz_grid_count(&image->grid) * image->n_frames * oz_scalar_size(image->voxels.type);
  const size_t step = MAX(size / SAMPLE_CHUNKS, SAMPLE_CHUNK_BYTES);
  OzImageSignature signature = {0};
  for (size_t start = 0; start < size; start += step)
    signature.sample =
        oz_journal_checksum(signature.sample, (const char *)image->voxels.data + start,
                            MIN(SAMPLE_CHUNK_BYTES, size - start));
  if (path != NULL && !g_file_test(path, G_FILE_TEST_IS_DIR))
    signature.stamp = oz_file_stamp_take(path);
  return signature;
}
