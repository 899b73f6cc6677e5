#include "engine/dicom/oz-series-index.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-string.h"

#define MOST_FILES 500000
/* The share of a load that reading the headers takes. */
#define PROGRESS 0.15
#define DICOMDIR_CLASS "1.2.840.10008.1.3.10"

void oz_series_index_free(OzSeriesIndex *series_index) {
  g_free(series_index->path);
  g_clear_pointer(&series_index->stacks, g_ptr_array_unref);
  g_clear_pointer(&series_index->planes, g_array_unref);
  g_clear_pointer(&series_index->files, g_ptr_array_unref);
  g_free(series_index);
}

static gboolean should_have_pixels(const OzDicomFile *file) {
  static const char *const scans[] = {"2", "2.1", "2.2", "4", "4.1", "4.4", "128", "130", NULL};
  const char *class = oz_dicom_file_class(file);
  return *class == '\0' || (g_str_has_prefix(class, OZ_STORAGE) &&
                            g_strv_contains(scans, class + strlen(OZ_STORAGE)));
}

/* A file that is no image adds nothing; one that fails to be one gets a problem. */
static void add_planes(GArray *planes, OzDicomFile *file) {
  if (file->problem != NULL || oz_dicom_file_is_seg(file))
    return;
  if (*oz_dataset_text(file->dataset, OZ_TAG_PIXEL_DATA) != '\0')
    oz_dicom_planes_append(planes, file, &file->problem);
  else if (should_have_pixels(file))
    oz_fail(&file->problem, OZ_ERROR_CORRUPT,
            _("This DICOM file is truncated or damaged: it has no pixels"));
}

static int compare_stacks(gconstpointer a, gconstpointer b) {
  static const OzDicomTag tags[] = {OZ_TAG_PATIENT_ID, OZ_TAG_PATIENT_NAME, OZ_TAG_STUDY_DATE,
                                    OZ_TAG_STUDY_UID, OZ_TAG_SERIES_NUMBER};
  const OzStack *first = *(OzStack *const *)a, *second = *(OzStack *const *)b;
  int order = 0;
  for (size_t i = 0; order == 0 && i < G_N_ELEMENTS(tags); i++)
    order = oz_string_compare_natural(oz_dicom_plane_text(first->first, tags[i]),
                                      oz_dicom_plane_text(second->first, tags[i]));
  if (order == 0 && first->variant != NULL && second->variant != NULL)
    order = oz_string_compare_natural(first->variant, second->variant);
  return order;
}

static gboolean find_files(const char *folder, int depth, GPtrArray *paths,
                           GCancellable *cancellable, GError **error) {
  if (!oz_dicom_find_files(folder, depth, MOST_FILES + 1, paths, cancellable, error))
    return FALSE;
  return paths->len <= MOST_FILES ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("This folder holds more than %d DICOM files; open one of the folders in it"),
                 MOST_FILES);
}

/* A DICOMDIR stands for its folder, whose files say more about themselves than it does. */
static gboolean find_neighbours(OzDecoderPool *decoders, OzSeriesIndex *series_index,
                                GPtrArray *paths, GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) named = oz_dicom_read_file(decoders, series_index->path, error);
  if (named == NULL)
    return FALSE;
  g_autofree char *folder = g_path_get_dirname(series_index->path);
  if (g_str_equal(oz_dicom_file_class(named->pdata[0]), DICOMDIR_CLASS)) {
    g_free(series_index->path);
    series_index->path = g_strdup(folder);
    return find_files(folder, OZ_ANY_DEPTH, paths, cancellable, error);
  }
  if (!find_files(folder, 0, paths, cancellable, error))
    return FALSE;
  g_autofree char *name = g_path_get_basename(series_index->path);
  g_autofree char *listed = g_build_filename(folder, name, NULL);
  guint index;
  if (g_ptr_array_find_with_equal_func(paths, listed, g_str_equal, &index))
    g_ptr_array_remove_index(paths, index);
  g_ptr_array_insert(paths, 0, g_strdup(series_index->path));
  return TRUE;
}

/* Takes `taken`. */
static OzSeriesIndex *fill(OzDecoderPool *decoders, OzSeriesIndex *taken, const GPtrArray *paths,
                           GError **error) {
  g_autoptr(OzSeriesIndex) series_index = taken;
  if ((series_index->files = oz_dicom_read_files(decoders, paths, PROGRESS, error)) == NULL)
    return NULL;
  series_index->planes = g_array_new(FALSE, FALSE, sizeof(OzDicomPlane));
  for (guint i = 0; i < series_index->files->len; i++)
    add_planes(series_index->planes, series_index->files->pdata[i]);
  series_index->stacks = oz_stacks_gather(series_index->planes);
  g_ptr_array_sort(series_index->stacks, compare_stacks);
  return g_steal_pointer(&series_index);
}

OzSeriesIndex *oz_series_index_read_files(OzDecoderPool *decoders, const char *path,
                                          const GPtrArray *paths, GError **error) {
  OzSeriesIndex *series_index = g_new0(OzSeriesIndex, 1);
  series_index->path = g_strdup(path);
  return fill(decoders, series_index, paths, error);
}

OzSeriesIndex *oz_series_index_read(OzDecoderPool *decoders, const char *path, int depth,
                                    GCancellable *cancellable, GError **error) {
  g_autoptr(OzSeriesIndex) series_index = g_new0(OzSeriesIndex, 1);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  series_index->path = g_strdup(path);
  if (!(oz_dicom_is_folder(path)
            ? find_files(path, depth, paths, cancellable, error)
            : find_neighbours(decoders, series_index, paths, cancellable, error)))
    return NULL;
  return fill(decoders, g_steal_pointer(&series_index), paths, error);
}

char *oz_dicom_format_date(const char *date) {
  if (strlen(date) != 8 || strspn(date, "0123456789") != 8)
    return NULL;
  return g_strdup_printf("%.4s-%.2s-%.2s", date, date + 4, date + 6);
}

char *oz_dicom_format_name(const char *name) {
  name += strspn(name, "=^ ");
  g_autofree char *script = g_strndup(name, strcspn(name, "="));
  g_auto(GStrv) parts = g_strsplit(script, "^", -1);
  GString *text = g_string_new(NULL);
  for (int i = 0; parts[i] != NULL; i++)
    if (*g_strstrip(parts[i]) != '\0')
      g_string_append_printf(text, "%s%s", i == 0 ? "" : i == 1 ? ", " : " ", parts[i]);
  return g_string_free(text, text->len == 0);
}
