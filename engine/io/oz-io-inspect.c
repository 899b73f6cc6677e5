/* What names and headers tell of a file or folder, without its voxels. */
#include "engine/io/oz-io-private.h"

#include "engine/dicom/oz-dicom.h"
#include "engine/dicom/oz-object.h"
#include "engine/io/oz-format.h"
#include "engine/io/oz-nifti.h"
#include "engine/io/oz-nrrd.h"
#include "engine/os/oz-path.h"
#include "engine/os/oz-string.h"

/* NULL for what is no volume. Nothing is read from its data files, so they need not be trusted. */
static OzVolumeHeader *peek_header(const char *path) {
  return oz_io_read_header(path, "trust-data-path", NULL);
}

gboolean oz_io_is_dicom(const char *path) {
  return !oz_io_is_volume_file(path) && (oz_dicom_recognise(path) || oz_dicom_recognise_zip(path));
}

GPtrArray *oz_io_list_volumes(const char *folder) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  /* macOS leaves a hidden "._liver.nii.gz" beside each file on a memory stick. */
  for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
    g_autofree char *stem = name[0] != '.' ? oz_format_get_stem_in_folder(name) : NULL;
    if (stem != NULL)
      g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  }
  g_ptr_array_sort(paths, oz_order_strings);
  return paths;
}

static OzContent identify_folder(const char *path) {
  g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
  gboolean has_dicom_mask = FALSE;
  for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
    g_autofree char *entry = g_build_filename(path, name, NULL);
    if (oz_io_is_volume_file(entry) || !oz_dicom_recognise(entry))
      continue;
    if (g_file_test(entry, G_FILE_TEST_IS_DIR) || !oz_dicom_is_mask(entry))
      return OZ_CONTENT_VOLUME;
    has_dicom_mask = TRUE;
  }
  g_autoptr(GPtrArray) volumes = oz_io_list_volumes(path);
  return has_dicom_mask || volumes->len > 0 ? OZ_CONTENT_MASKS : OZ_CONTENT_VOLUME;
}

OzContent oz_io_identify(const char *path) {
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return identify_folder(path);
  if (oz_io_is_volume_file(path)) {
    g_autoptr(OzVolumeHeader) header = peek_header(path);
    if (header == NULL || !(header->is_labels || oz_nifti_has_structures(header)))
      return OZ_CONTENT_VOLUME;
    return header->pairs != NULL ? OZ_CONTENT_MASKS : OZ_CONTENT_NAMED_VOLUME;
  }
  if (oz_io_is_dicom(path))
    return oz_dicom_is_mask(path) ? OZ_CONTENT_MASKS : OZ_CONTENT_VOLUME;
  g_autoptr(GPtrArray) zipped = oz_io_list_zipped_volumes(path);
  if (zipped->len > 0)
    return oz_io_identify_zipped_volumes(zipped);
  return oz_format_is_label_table(path) ? OZ_CONTENT_LABEL_TABLE : OZ_CONTENT_VOLUME;
}

GPtrArray *oz_io_list_data_files(const char *path) {
  g_autoptr(OzVolumeHeader) header = peek_header(path);
  return header != NULL ? g_ptr_array_ref(header->layout.paths) : NULL;
}

gboolean oz_io_stores_bytes(const char *path) {
  g_autoptr(OzVolumeHeader) header = peek_header(path);
  return header != NULL && header->layout.type == OZ_UINT8;
}

OzMask *oz_io_read_structures(const char *path, gboolean takes_segments) {
  g_autoptr(OzVolumeHeader) header = peek_header(path);
  if (header == NULL)
    return NULL;
  OzMask *mask = oz_mask_new(&header->grid, 1);
  if (oz_nifti_has_structures(header)) {
    g_autofree guint64 *no_voxels = g_new0(guint64, G_MAXUINT16 + 1);
    oz_nifti_read_structures(mask, no_voxels, header);
  } else if (takes_segments) {
    oz_nrrd_read_first_layer_structures(mask, header->pairs);
  }
  return mask;
}

static gboolean is_among(const char *target, const GPtrArray *paths) {
  for (guint i = 0; i < paths->len; i++)
    if (oz_path_is_same_file(target, paths->pdata[i]))
      return TRUE;
  return FALSE;
}

gboolean oz_io_is_part_of(const char *target, const char *source) {
  if (!g_file_test(target, G_FILE_TEST_EXISTS))
    return FALSE;
  g_autofree char *header_path = oz_nifti_find_header(source);
  if (oz_path_is_same_file(target, source) ||
      (header_path != NULL && oz_path_is_same_file(target, header_path)))
    return TRUE;
  g_autoptr(GPtrArray) data_files = oz_io_list_data_files(source);
  if (data_files != NULL)
    return is_among(target, data_files);
  /* Any slice counts, as telling its series would take reading them all. */
  if (oz_dicom_recognise(source))
    return oz_io_is_dicom(target) && !oz_dicom_is_mask(target) && !oz_object_recognise(target);
  g_autoptr(GPtrArray) volumes = oz_io_list_volumes(source);
  return is_among(target, volumes);
}
