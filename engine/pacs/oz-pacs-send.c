/* C-STORE, and the list that is shown before it. */
#include <errno.h>
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/dicom/oz-dicom-file.h"
#include "engine/os/oz-file.h"
#include "engine/os/oz-unpacker.h"
#include "engine/pacs/oz-pacs-private.h"

#define MOST_FILES 100000
#define DICOMDIR_CLASS "1.2.840.10008.1.3.10"

static void outgoing_free(gpointer data) {
  OzPacsOutgoing *outgoing = data;
  oz_pacs_study_free(outgoing->study);
  g_free(outgoing->modality);
  g_free(outgoing->description);
  g_ptr_array_unref(outgoing->paths);
  g_free(outgoing);
}

static gboolean fail_as_packed(GError **error) {
  return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("ZIP and gzip files must be unpacked before they are sent"));
}

static gboolean is_gzipped(const char *path) {
  char start[4];
  return oz_unpacker_is_gzip(start, oz_file_read_start(path, start, sizeof start));
}

static gboolean add_paths(GPtrArray *paths, const char *path, GCancellable *cancellable,
                          GError **error) {
  const guint before = paths->len;
  if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, g_strerror(ENOENT));
    return FALSE;
  }
  if (oz_dicom_recognise_zip(path))
    return fail_as_packed(error);
  if (!g_file_test(path, G_FILE_TEST_IS_DIR) && oz_dicom_recognise(path))
    g_ptr_array_add(paths, g_strdup(path));
  else if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
           !oz_dicom_find_files(path, OZ_ANY_DEPTH, MOST_FILES + 1, paths, cancellable, error))
    return FALSE;
  if (paths->len > MOST_FILES)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("At most %d files are sent at a time"),
                   MOST_FILES);
  return paths->len > before || oz_fail(error, OZ_ERROR_UNSUPPORTED,
                                        _("This is not DICOM, and a PACS takes nothing else"));
}

static gboolean check_file(const OzDicomFile *file, GError **error) {
  if (file->problem != NULL)
    g_propagate_error(error, g_error_copy(file->problem));
  else if (is_gzipped(file->path))
    fail_as_packed(error);
  else if (*oz_dataset_text(file->dataset, OZ_TAG_CLASS_UID) == '\0' ||
           *oz_dataset_text(file->dataset, OZ_TAG_INSTANCE_UID) == '\0')
    oz_fail(error, OZ_ERROR_CORRUPT, _("This file lacks the UIDs under which it would be stored"));
  else
    return TRUE;
  oz_error_name_file(error, file->path);
  return FALSE;
}

static void add_file(GPtrArray *list, GHashTable *by_key, const OzDicomFile *file) {
  const OzDataset dataset = file->dataset;
  g_autofree char *key = g_strjoin("\n", oz_dataset_text(dataset, OZ_TAG_PATIENT_ID),
                                   oz_dataset_text(dataset, OZ_TAG_PATIENT_NAME),
                                   oz_dataset_text(dataset, OZ_TAG_STUDY_UID),
                                   oz_dataset_text(dataset, OZ_TAG_SERIES_UID), NULL);
  OzPacsOutgoing *outgoing = g_hash_table_lookup(by_key, key);
  if (outgoing == NULL) {
    outgoing = g_new(OzPacsOutgoing, 1);
    *outgoing = (OzPacsOutgoing){oz_pacs_study_read(dataset),
                                 g_strdup(oz_dataset_text(dataset, OZ_TAG_MODALITY)),
                                 g_strdup(oz_dataset_text(dataset, OZ_TAG_SERIES_DESCRIPTION)),
                                 g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(list, outgoing);
    g_hash_table_insert(by_key, g_steal_pointer(&key), outgoing);
  }
  g_ptr_array_add(outgoing->paths, g_strdup(file->path));
}

GPtrArray *oz_pacs_list_outgoing(const char *const *paths, GCancellable *cancellable,
                                 GError **error) {
  g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
  for (const char *const *path = paths; *path != NULL; path++) {
    if (!add_paths(found, *path, cancellable, error)) {
      oz_error_name_file(error, *path);
      return NULL;
    }
  }
  const OzDicomOptions options = {0};
  g_autoptr(OzDecoderPool) decoders = oz_decoder_pool_new(&options, cancellable, error);
  g_autoptr(GPtrArray) files =
      decoders != NULL ? oz_dicom_read_files(decoders, found, 1, error) : NULL;
  if (files == NULL)
    return NULL;
  g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(outgoing_free);
  g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < files->len; i++) {
    const OzDicomFile *file = files->pdata[i];
    if (file->problem == NULL && g_str_equal(oz_dicom_file_class(file), DICOMDIR_CLASS))
      continue;
    if (!check_file(file, error))
      return NULL;
    add_file(list, by_key, file);
  }
  if (list->len > 0)
    return g_steal_pointer(&list);
  oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A DICOMDIR is not sent. Name its folder"));
  return NULL;
}

typedef struct {
  OzProgress progress;
  guint n_files;
} Sending;

static gboolean progress_cb(const OzPacsReply *reply, OzDataset match, gpointer data) {
  const Sending *sending = data;
  oz_progress_report(sending->progress, reply->n_done / (double)sending->n_files);
  return TRUE;
}

static const OzPacsOutgoing *find_outgoing(const GPtrArray *list, guint file) {
  guint place = 0;
  while (place + 1 < list->len && file >= ((OzPacsOutgoing *)list->pdata[place])->paths->len)
    file -= ((OzPacsOutgoing *)list->pdata[place++])->paths->len;
  return list->pdata[place];
}

gboolean oz_pacs_send(const OzPacsServer *server, const GPtrArray *outgoing, OzProgress progress,
                      GCancellable *cancellable, GError **error) {
  g_autoptr(GByteArray) files = g_byte_array_new();
  Sending sending = {progress, 0};
  for (guint i = 0; i < outgoing->len; i++) {
    const GPtrArray *paths = ((const OzPacsOutgoing *)outgoing->pdata[i])->paths;
    for (guint j = 0; j < paths->len; j++, sending.n_files++)
      oz_dataset_put(files, OZ_TAG_TEXT_VALUE, paths->pdata[j]);
  }
  OzPacsCall call = {server, OZ_PACS_STORE, files, .listen = progress_cb, .data = &sending};
  g_autoptr(GError) failure = NULL;
  if (oz_pacs_call(&call, cancellable, &failure))
    return TRUE;
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  if (call.last.event == OZ_PACS_NOT_OFFERED)
    return oz_fail(error, OZ_ERROR_DEVICE,
                   _("The server does not take these %s files, so nothing was sent"),
                   find_outgoing(outgoing, call.last.code)->modality);
  return oz_fail(error, OZ_ERROR_DEVICE,
                 /* Translators: the first %s is the cause, as a sentence. */
                 ngettext("%s. It confirmed %u of %u file", "%s. It confirmed %u of %u files",
                          sending.n_files),
                 failure->message, call.last.n_done, sending.n_files);
}
