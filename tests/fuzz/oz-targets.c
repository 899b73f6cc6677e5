#include "tests/fuzz/oz-targets.h"

#include <isa-l/crc.h>
#include <math.h>
#include <unistd.h>
#include <zip.h>

#include "engine/edit/oz-journal-reader.h"
#include "engine/io/oz-io.h"
#include "engine/io/oz-label-table.h"
#include "engine/models/import/oz-import.h"
#include "engine/models/oz-model.h"
#include "engine/os/oz-unpacker.h"

/* Larger volumes are valid, but only slow the search down. */
#define MOST_VOXELS (1 << 22)
#define JOURNAL_HEADER_BYTES 12

static void write_file(const char *path, const void *data, size_t size) {
  g_assert_true(g_file_set_contents_full(path, size > 0 ? data : "", (gssize)size,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  g_assert_cmpint(truncate(path, (off_t)size), ==, 0);
}

static gboolean check_outcome(gconstpointer result, const GError *error) {
  g_assert_true((result == NULL) == (error != NULL));
  g_assert_true(error == NULL || g_utf8_validate(error->message, -1, NULL));
  return result != NULL;
}

static void check_structures(const GPtrArray *structures) {
  int last = 0;
  for (guint i = 0; i < structures->len; i++) {
    const OzStructure *structure = structures->pdata[i];
    g_assert_cmpint(structure->number, >, last);
    g_assert_true(structure->name == NULL || g_utf8_validate(structure->name, -1, NULL));
    last = structure->number;
  }
}

static void check_mask(const OzMask *mask) {
  g_assert_true(isnormal(oz_grid_voxel_ml(&mask->grid)));
  check_structures(mask->structures);
  for (int frame = 0; frame < mask->n_frames; frame++) {
    const guint16 *labels = mask->labels[frame];
    for (size_t i = 0; labels != NULL && i < oz_grid_count(&mask->grid); i++)
      g_assert_true(labels[i] == 0 || oz_mask_find_structure(mask, labels[i]) != NULL);
  }
}

static gboolean run_volume(GBytes *bytes, const char *path) {
  write_file(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  g_autoptr(GError) image_error = NULL, error = NULL;
  g_autoptr(OzImage) image = oz_io_load_image(path, NULL, &image_error);
  if (!check_outcome(image, image_error))
    return FALSE;
  g_autoptr(GPtrArray) masks =
      oz_io_open_masks(path, NULL, &(OzIoOptions){.answers = "round"}, NULL, &error);
  for (guint i = 0; check_outcome(masks, error) && i < masks->len; i++)
    check_mask(masks->pdata[i]);
  return TRUE;
}

static void append_number(GByteArray *zip, guint32 number, guint size) {
  g_byte_array_append(zip, (const guint8 *)&number, size);
}

/* As a whole ZIP or gzip file, and as the one file in a sound ZIP file, since hardly any change
 * would get past its checksum. */
static gboolean run_packed(GBytes *bytes, const char *path) {
  gsize size;
  const guint8 *data = g_bytes_get_data(bytes, &size);
  const char name[] = "a.nrrd";
  g_autoptr(GByteArray) zip = g_byte_array_new();
  guint32 directory = 0;
  for (int is_central = 0; is_central < 2; is_central++) {
    directory = zip->len;
    g_byte_array_append(zip, (const guint8 *)(is_central ? "PK\1\2\12\0" : "PK\3\4"),
                        4 + 2 * is_central);
    g_byte_array_append(zip, (const guint8[10]){10}, 10);
    append_number(zip, crc32_gzip_refl(0, data, size), 4);
    append_number(zip, size, 4);
    append_number(zip, size, 4);
    append_number(zip, strlen(name), 4);
    g_byte_array_append(zip, (const guint8[14]){0}, 14 * is_central);
    g_byte_array_append(zip, (const guint8 *)name, strlen(name));
    if (!is_central && size > 0)
      g_byte_array_append(zip, data, size);
  }
  const guint32 length = zip->len - directory;
  g_byte_array_append(zip, (const guint8 *)"PK\5\6\0\0\0\0\1\0\1\0", 12);
  append_number(zip, length, 4);
  append_number(zip, directory, 4);
  append_number(zip, 0, 2);
  g_autoptr(GBytes) zipped = g_bytes_new(zip->data, zip->len);
  const gboolean is_volume = run_volume(zipped, path) | run_volume(bytes, path);

  g_autoptr(OzUnpacker) unpacker = oz_unpacker_new();
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) unpacked = oz_unpacker_unpack(unpacker, path, OZ_UNPACK_WHOLE, NULL, &error);
  return check_outcome(unpacked, error) && is_volume;
}

static gboolean run_label_table(GBytes *bytes, const char *path) {
  const size_t size = g_bytes_get_size(bytes);
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) table =
      oz_label_table_parse(size > 0 ? g_bytes_get_data(bytes, NULL) : "", size, &error);
  if (check_outcome(table, error))
    check_structures(table);
  return table != NULL;
}

/* Models */

static gboolean load_model(const char *path) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzModel) model = oz_model_load(path, &error);
  if (check_outcome(model, error))
    check_structures(oz_model_get_structures(model));
  return model != NULL;
}

static gboolean load_parts(const char *path, const char *header, guint64 length,
                           const char *weights, size_t size) {
  g_autoptr(GString) file = g_string_new_len((const char *)&length, sizeof length);
  g_string_append_len(g_string_append_len(file, header, (gssize)length), weights, (gssize)size);
  write_file(path, file->str, file->len);
  return load_model(path);
}

/* As a whole file, and as the header of one. */
static gboolean run_safetensors(GBytes *bytes, const char *path) {
  const char weights[64] = {0};
  write_file(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  return load_model(path) | load_parts(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                       weights, sizeof weights);
}

/* The bytes replace the description of a small true model, whose checksum is then mended. */
static gboolean run_model(GBytes *bytes, const char *path) {
  g_autofree char *description = g_strndup(
      g_bytes_get_size(bytes) > 0 ? g_bytes_get_data(bytes, NULL) : "", g_bytes_get_size(bytes));
  const char *fixture =
      strstr(description, "RDCTrans") != NULL          ? OZ_MODEL_FIXTURES "/rdctrans.safetensors"
      : strstr(description, "ResidualEncoder") != NULL ? OZ_MODEL_FIXTURES
          "/../../segment/patches/fixtures/residual-3d.safetensors"
                                                       : OZ_MODEL_FIXTURES "/compact.safetensors";
  g_autofree char *file = NULL;
  gsize size;
  guint64 length;
  g_assert_true(g_file_get_contents(fixture, &file, &size, NULL));
  memcpy(&length, file, sizeof length);
  g_autofree char *original = g_strchomp(g_strndup(file + sizeof length, length));
  const char *weights = file + sizeof length + length;
  size -= weights - file;

  g_autoptr(JsonNode) text = json_node_init_string(json_node_alloc(), description);
  g_autofree char *quoted = json_to_string(text, FALSE);
  guint32 checksum = crc32_gzip_refl(0, (const guint8 *)description, strlen(description));
  /* The later of two members with one name counts. */
  g_autofree char *header = g_strdup_printf(
      "%.*s,\"__metadata__\":{\"organza_model_version\":\"%d\",\"description\":%s,\"crc32\":\"%"
      "08x\"}}",
      (int)strlen(original) - 1, original, strstr(original, "version\":\"1") != NULL ? 1 : 2,
      quoted, crc32_gzip_refl(checksum, (const guint8 *)weights, size));
  return load_parts(path, header, strlen(header), weights, size);
}

/* Importing */

static void add_entry(zip_t *zip, const char *name, const void *data, size_t size) {
  const zip_int64_t index = zip_file_add(zip, name, zip_source_buffer(zip, data, size, 0), 0);
  zip_set_file_compression(zip, index, ZIP_CM_STORE, 0);
}

/* As the pickle of a checkpoint that has two storages. */
static gboolean run_checkpoint(GBytes *bytes, const char *path) {
  const float storage[64] = {0};
  zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
  add_entry(zip, "a/data.pkl", g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  add_entry(zip, "a/data/0", storage, sizeof storage);
  add_entry(zip, "a/data/1", storage, 13);
  g_assert_cmpint(zip_close(zip), ==, 0);
  g_autoptr(GError) error = NULL;
  g_autoptr(OzCheckpoint) checkpoint =
      oz_checkpoint_new(oz_zip_open(path, OZ_CHECKPOINT_LIMITS, NULL), NULL, &error);
  for (guint i = 0; check_outcome(checkpoint, error) && i < checkpoint->tensors->len; i++) {
    g_autoptr(GError) failure = NULL;
    g_autofree float *values = oz_checkpoint_read(
        checkpoint, &g_array_index(checkpoint->tensors, OzStoredTensor, i), NULL, &failure);
    check_outcome(values, failure);
  }
  return checkpoint != NULL;
}

/* As both plans.json and dataset.json beside a small true checkpoint. */
static gboolean run_plans(GBytes *bytes, const char *path) {
  g_autoptr(OzZip) exported =
      oz_zip_open(OZ_MODEL_FIXTURES "/../import/fixtures/exported.zip", OZ_CHECKPOINT_LIMITS, NULL);
  guint entry = 0;
  while (!g_str_has_suffix(oz_zip_get_name(exported, entry), ".pth"))
    entry++;
  g_autoptr(GBytes) weights = oz_zip_read(exported, entry, NULL, NULL);
  zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
  add_entry(zip, "plans.json", g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  add_entry(zip, "dataset.json", g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  add_entry(zip, "fold_0/checkpoint_final.pth", g_bytes_get_data(weights, NULL),
            g_bytes_get_size(weights));
  g_assert_cmpint(zip_close(zip), ==, 0);
  g_autoptr(GError) error = NULL;
  g_autoptr(OzImport) import = oz_import_open(path, &error);
  g_autofree char *target = g_strconcat(path, OZ_MODEL_SUFFIX, NULL);
  const gboolean written =
      import != NULL &&
      oz_import_write(import, import->models->pdata[0], &(OzImportOptions){.orientation = "LPS"},
                      target, NULL, &error);
  return check_outcome(written ? target : NULL, error);
}

/* The journal */

/* Each entry is a checksum, a size and a body. Without this, no change would get past the first. */
static void mend_checksums(GByteArray *journal) {
  guint32 prefix[2];
  for (size_t at = JOURNAL_HEADER_BYTES; at + sizeof prefix <= journal->len;
       at += sizeof prefix + prefix[1]) {
    memcpy(prefix, journal->data + at, sizeof prefix);
    if (prefix[1] > journal->len - at - sizeof prefix)
      return;
    prefix[0] = oz_journal_checksum(0, journal->data + at + sizeof prefix, prefix[1]);
    memcpy(journal->data + at, prefix, sizeof prefix);
  }
}

static gboolean run_journal(GBytes *bytes, const char *path) {
  GByteArray *copy = g_bytes_unref_to_array(g_bytes_ref(bytes));
  mend_checksums(copy);
  g_autoptr(GBytes) mended = g_byte_array_free_to_bytes(copy);
  g_autoptr(GError) error = NULL;
  g_autoptr(OzJournalContents) record = oz_journal_contents_parse(mended, &error);
  for (guint i = 0; check_outcome(record, error) && i < record->masks->len; i++) {
    const OzRecordedMask *recorded = record->masks->pdata[i];
    if ((double)oz_grid_count(&recorded->model->grid) * recorded->model->n_frames > MOST_VOXELS)
      continue;
    g_autoptr(GError) failure = NULL;
    g_autoptr(OzMask) mask = oz_recorded_mask_expand(recorded, &failure);
    if (check_outcome(mask, failure))
      check_mask(mask);
  }
  return record != NULL;
}

const OzFuzzTarget oz_fuzz_targets[] = {
    {"nifti", run_volume},
    {"nrrd", run_volume},
    {"metaimage", run_volume},
    {"packed", run_packed},
    {"label-table", run_label_table},
    {"safetensors", run_safetensors},
    {"model", run_model},
    {"checkpoint", run_checkpoint},
    {"plans", run_plans},
    {"journal", run_journal},
    {NULL, NULL},
};
