#include "engine/cohort/oz-scan-folder.h"

#include "engine/cohort/oz-cohort-private.h"
#include "engine/dicom/oz-dicom.h"
#include "engine/dicom/oz-object.h"
#include "engine/io/oz-io.h"
#include "engine/os/oz-path.h"

#define DEEPEST_SCAN 3      /* folders, as in "images/patient/series" */
#define MOST_NEIGHBOURS 500 /* that are looked at, since the chooser waits for it */

static gboolean is_named_for_scans(const char *folder) {
  g_autofree char *name = g_filename_display_basename(folder);
  const OzNamingConvention convention = oz_naming_convention_of_folder(name);
  g_free(convention.rest);
  return convention.is_said && convention.kind == OZ_FILE_SCAN;
}

/* Its folder holds the other slices of its series, or other cases for nnU-Net. */
static gboolean lies_among_scans(const OzCase *open_case) {
  const OzDicomSource *dicom = open_case->image->dicom;
  g_autofree char *name = g_filename_display_basename(open_case->path);
  g_autofree char *stem = oz_naming_convention_volume_stem(name);
  if (dicom == NULL)
    return stem != NULL && g_str_has_suffix(stem, "_0000");
  return dicom->slices->len > 1 &&
         g_array_index(dicom->slices, OzSourceSlice, 0).frame_number == 0 &&
         oz_dicom_recognise(open_case->path) &&
         g_file_test(open_case->path, G_FILE_TEST_IS_REGULAR);
}

static gboolean is_named_for_labels(const char *stem) {
  const OzNamingConvention convention = oz_naming_convention_of_file(stem);
  g_free(convention.rest);
  return convention.is_said && convention.kind != OZ_FILE_SCAN;
}

/* The first file of a folder tells whether it is a series. */
static gboolean is_series_folder(const char *folder) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  const char *name = listing != NULL ? g_dir_read_name(listing) : NULL;
  g_autofree char *first = name != NULL ? g_build_filename(folder, name, NULL) : NULL;
  return first != NULL && g_file_test(first, G_FILE_TEST_IS_REGULAR) && oz_dicom_recognise(first);
}

static gboolean is_of_scan(const char *path, const OzCase *open_case) {
  return oz_path_is_same_file(path, open_case->path) ||
         (open_case->image->dicom == NULL && oz_io_is_part_of(path, open_case->path));
}

/* Volumes count beside any scan, and DICOM beside DICOM. */
static gboolean is_other_scan(const OzCase *open_case, const char *path) {
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *stem = oz_naming_convention_volume_stem(name);
  if (name[0] == '.' || is_of_scan(path, open_case))
    return FALSE;
  if (stem != NULL)
    return !is_named_for_labels(stem) && !oz_io_stores_bytes(path) &&
           oz_io_identify(path) == OZ_CONTENT_VOLUME;
  if (open_case->image->dicom == NULL)
    return FALSE;
  if (g_file_test(open_case->path, G_FILE_TEST_IS_DIR))
    return is_series_folder(path);
  return !g_file_test(path, G_FILE_TEST_IS_DIR) &&
         (oz_dicom_recognise(path) || oz_dicom_recognise_zip(path)) && !oz_object_recognise(path) &&
         !oz_dicom_is_mask(path);
}

static gboolean holds_other_scans(const OzCase *open_case, const char *folder) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  int left = MOST_NEIGHBOURS;
  for (const char *name;
       listing != NULL && left-- > 0 && (name = g_dir_read_name(listing)) != NULL;) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (is_other_scan(open_case, path))
      return TRUE;
  }
  return FALSE;
}

/* The nearest folder above the scan that is no folder of scans, nor within one. */
static char *leave_scans(const OzCase *open_case, const char *scan) {
  g_autofree char *folder = g_path_get_dirname(scan);
  char *chosen = lies_among_scans(open_case) ? g_path_get_dirname(folder) : g_strdup(folder);
  for (int depth = 0; depth < DEEPEST_SCAN; depth++) {
    g_autofree char *inner = folder;
    folder = g_path_get_dirname(inner);
    if (is_named_for_scans(inner)) {
      g_free(chosen);
      chosen = g_strdup(folder);
    }
  }
  return chosen;
}

/* Goes up while a folder holds other scans, and puts its name before that of the mask. */
static void leave_other_scans(const OzCase *open_case, char **folder, char **name) {
  for (int depth = 0; depth < DEEPEST_SCAN; depth++) {
    if (oz_path_is_same_file(*folder, g_get_home_dir()) || !holds_other_scans(open_case, *folder))
      return;
    g_autofree char *left = *folder, *own = g_path_get_basename(left), *former = *name;
    *folder = g_path_get_dirname(left);
    *name = strstr(former, own) != NULL ? g_strdup(former) : g_strconcat(own, "_", former, NULL);
  }
}

char *oz_scan_folder_leave(const OzCase *open_case) {
  g_autofree char *scan = g_canonicalize_filename(open_case->path, NULL);
  g_autofree char *beside = g_path_get_dirname(scan), *folder = leave_scans(open_case, scan);
  /* The folders between them tell one "ct" from another. */
  const char *below = strchr(scan + strlen(folder) + 1, G_DIR_SEPARATOR);
  g_autofree char *name = below != NULL && open_case->image->dicom == NULL
                              ? g_strdelimit(g_strdup(below + 1), G_DIR_SEPARATOR_S, '_')
                              : g_path_get_basename(scan);
  if (!oz_path_is_in_cache(scan))
    leave_other_scans(open_case, &folder, &name);
  if (g_str_equal(folder, beside))
    return g_strdup(open_case->path);
  const gboolean is_usable = oz_path_is_writable(folder) && !g_str_equal(folder, G_DIR_SEPARATOR_S);
  return g_build_filename(is_usable ? folder : g_get_home_dir(), name, NULL);
}
