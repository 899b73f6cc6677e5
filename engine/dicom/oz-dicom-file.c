#include "engine/dicom/oz-dicom-file.h"

#include "engine/base/oz-error.h"
#include "engine/os/oz-file.h"
#include "engine/os/oz-string.h"
#include "engine/os/oz-unpacker.h"
#include "engine/os/oz-zip.h"

#define PREAMBLE 128

/* Old files have no preamble, and start with a short element of group 2 or 8. */
static gboolean starts_with_element(const guint8 *start) {
  gboolean has_vr = g_ascii_isupper(start[4]) && g_ascii_isupper(start[5]);
  return (start[0] == 2 || start[0] == 8) && start[1] == 0 && start[2] <= 0x20 && start[3] == 0 &&
         start[7] == 0 && (has_vr || (start[5] == 0 && start[6] == 0));
}

static gboolean is_dicom_start(const guint8 *start, size_t size) {
  return size == PREAMBLE + 4 &&
         (memcmp(start + PREAMBLE, "DICM", 4) == 0 || starts_with_element(start));
}

/* What cannot be unpacked may be a slice, and must be named as damaged rather than passed over. In
 * a folder that holds only for a file whose name says so. */
static gboolean unpacks_to_dicom(OzUnpacker *unpacker, const char *path, gboolean is_zipped) {
  g_autoptr(GBytes) start = oz_unpacker_unpack(unpacker, path, PREAMBLE + 4, NULL, NULL);
  if (start != NULL)
    return is_dicom_start(g_bytes_get_data(start, NULL), g_bytes_get_size(start));
  g_autofree char *name = g_ascii_strdown(path, -1);
  return g_str_has_suffix(name, ".dcm.gz") || (is_zipped && !g_str_has_suffix(name, ".gz"));
}

static gboolean starts_as_dicom(const char *path) {
  guint8 start[PREAMBLE + 4];
  const size_t size = oz_file_read_start(path, start, sizeof start);
  if (is_dicom_start(start, size))
    return TRUE;
  g_autoptr(OzUnpacker) unpacker = oz_unpacker_new();
  return oz_unpacker_is_gzip(start, size) && unpacks_to_dicom(unpacker, path, FALSE);
}

typedef struct {
  guint most;
  GPtrArray *paths;
  GHashTable *seen; /* files and folders, since links can lead in circles */
  GCancellable *cancellable;
} Search;

static GPtrArray *list_folder(const char *folder, GError **error) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
  if (listing == NULL)
    return NULL;
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; (name = g_dir_read_name(listing)) != NULL;)
    g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  g_ptr_array_sort(paths, oz_order_strings_naturally);
  return paths;
}

static gboolean is_new(Search *search, const OzFileInfo *info) {
  return g_hash_table_add(search->seen, g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT,
                                                        info->device, info->number));
}

static gboolean search_folder(Search *search, const char *folder, int depth, GError **error) {
  g_autoptr(GPtrArray) entries = list_folder(folder, error);
  for (guint i = 0; entries != NULL && i < entries->len; i++) {
    const char *path = entries->pdata[i];
    OzFileInfo info;
    if (search->paths->len >= search->most || g_cancellable_is_cancelled(search->cancellable))
      break;
    if (!oz_file_query(path, &info))
      continue;
    /* A folder that cannot be entered, such as lost+found, is no reason to stop. */
    if (info.is_folder && depth > 0 && is_new(search, &info))
      search_folder(search, path, depth - 1, NULL);
    else if (info.is_regular && starts_as_dicom(path) && is_new(search, &info))
      g_ptr_array_add(search->paths, g_strdup(path));
  }
  return entries != NULL;
}

static gboolean search_zip(Search *search, const char *path, GError **error) {
  g_autoptr(OzUnpacker) unpacker = oz_unpacker_new();
  g_autoptr(GPtrArray) entries = oz_unpacker_list(unpacker, path, error);
  for (guint i = 0; entries != NULL && i < entries->len; i++) {
    if (search->paths->len >= search->most || g_cancellable_is_cancelled(search->cancellable))
      break;
    if (unpacks_to_dicom(unpacker, entries->pdata[i], TRUE))
      g_ptr_array_add(search->paths, g_strdup(entries->pdata[i]));
  }
  return entries != NULL;
}

gboolean oz_dicom_is_folder(const char *path) {
  return g_file_test(path, G_FILE_TEST_IS_DIR) || oz_zip_is_zip(path);
}

gboolean oz_dicom_find_files(const char *folder, int depth, guint most, GPtrArray *paths,
                             GCancellable *cancellable, GError **error) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Search search = {most, paths, seen, cancellable};
  const gboolean is_found = oz_zip_is_zip(folder) ? search_zip(&search, folder, error)
                                                  : search_folder(&search, folder, depth, error);
  return is_found && !g_cancellable_set_error_if_cancelled(cancellable, error);
}

gboolean oz_dicom_recognise(const char *path) {
  if (!g_file_test(path, G_FILE_TEST_IS_DIR))
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && starts_as_dicom(path);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  oz_dicom_find_files(path, OZ_ANY_DEPTH, 1, paths, NULL, NULL);
  return paths->len > 0;
}

/* The first `most` DICOM files of a ZIP file, and none for anything else. */
static GPtrArray *find_zipped(const char *path, guint most) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  if (oz_zip_is_zip(path))
    oz_dicom_find_files(path, OZ_ANY_DEPTH, most, paths, NULL, NULL);
  return paths;
}

gboolean oz_dicom_recognise_zip(const char *path) {
  g_autoptr(GPtrArray) paths = find_zipped(path, 1);
  return paths->len > 0;
}

static void file_free(gpointer data) {
  OzDicomFile *file = data;
  g_free(file->path);
  g_clear_pointer(&file->header, g_bytes_unref);
  g_clear_error(&file->problem);
  g_free(file);
}

static gboolean read_header_task(OzDecoder *decoder, guint index, gpointer files, GError **error) {
  OzDicomFile *file = g_ptr_array_index((GPtrArray *)files, index);
  file->header =
      oz_decoder_ask(decoder, file->path, &(OzDicomRequest){.kind = OZ_ASK_HEADER}, &file->problem);
  if (file->header != NULL)
    file->dataset = oz_dataset_view(file->header);
  else if (file->problem->domain != OZ_ERROR || file->problem->code == OZ_ERROR_NO_MEMORY) {
    g_propagate_error(error, g_steal_pointer(&file->problem));
    return FALSE;
  }
  return TRUE;
}

GPtrArray *oz_dicom_read_files(OzDecoderPool *decoders, const GPtrArray *paths, double progress,
                               GError **error) {
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(file_free);
  for (guint i = 0; i < paths->len; i++) {
    OzDicomFile *file = g_new0(OzDicomFile, 1);
    file->path = g_strdup(paths->pdata[i]);
    g_ptr_array_add(files, file);
  }
  if (!oz_decoder_pool_run(decoders, files->len, read_header_task, files, progress, error))
    return NULL;
  return g_steal_pointer(&files);
}

GPtrArray *oz_dicom_read_file(OzDecoderPool *decoders, const char *path, GError **error) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  g_ptr_array_add(paths, (gpointer)path);
  g_autoptr(GPtrArray) files = oz_dicom_read_files(decoders, paths, 0, error);
  OzDicomFile *file = files != NULL ? files->pdata[0] : NULL;
  if (file == NULL || file->problem == NULL)
    return g_steal_pointer(&files);
  g_propagate_error(error, g_steal_pointer(&file->problem));
  return NULL;
}

static const char *either(const OzDicomFile *file, OzDicomTag first, OzDicomTag second) {
  const char *text = oz_dataset_text(file->dataset, first);
  return *text != '\0' ? text : oz_dataset_text(file->dataset, second);
}

const char *oz_dicom_file_class(const OzDicomFile *file) {
  return either(file, OZ_TAG_CLASS_UID, OZ_TAG_META_CLASS);
}

const char *oz_dicom_file_instance(const OzDicomFile *file) {
  return either(file, OZ_TAG_INSTANCE_UID, OZ_TAG_META_INSTANCE);
}

gboolean oz_dicom_file_is_seg(const OzDicomFile *file) {
  return g_str_equal(oz_dicom_file_class(file), OZ_STORAGE "66.4") ||
         g_str_equal(oz_dicom_file_class(file), OZ_STORAGE "66.7");
}

gboolean oz_dicom_file_is_rtstruct(const OzDicomFile *file) {
  return g_str_equal(oz_dicom_file_class(file), OZ_STORAGE "481.3");
}

gboolean oz_dicom_is_mask(const char *path) {
  const OzDicomOptions options = {0};
  g_autoptr(GPtrArray) zipped = find_zipped(path, 2);
  if (zipped->len == 1)
    path = zipped->pdata[0];
  else if (g_file_test(path, G_FILE_TEST_IS_DIR) || !oz_dicom_recognise(path))
    return FALSE;
  g_autoptr(OzDecoderPool) decoders = oz_decoder_pool_new(&options, NULL, NULL);
  g_autoptr(GPtrArray) files = decoders != NULL ? oz_dicom_read_file(decoders, path, NULL) : NULL;
  return files != NULL &&
         (oz_dicom_file_is_seg(files->pdata[0]) || oz_dicom_file_is_rtstruct(files->pdata[0]));
}

char *oz_dicom_file_name(const OzDicomFile *file, const char *opened) {
  const char *below = g_str_has_prefix(file->path, opened) ? file->path + strlen(opened) : "";
  if (*below != '\0' && (*below == G_DIR_SEPARATOR || below[-1] == G_DIR_SEPARATOR))
    return g_filename_display_name(below + (*below == G_DIR_SEPARATOR));
  return g_filename_display_basename(file->path);
}
