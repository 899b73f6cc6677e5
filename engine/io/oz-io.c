#include "io/oz-io.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "base/oz-error.h"
#include "io/oz-atomic-file.h"
#include "io/oz-nifti.h"

#define SIGNATURE_BYTES 256

/* What users bring that we know but do not read. */
static const struct {
  size_t offset;
  const char *signature, *message;
} foreign_formats[] = {
    {128, "DICM", N_("This is a DICOM file; convert its series to NIfTI, as with dcm2niix")},
    {0, "NRRD0", N_("This is a NRRD file; convert it to NIfTI (.nii or .nii.gz)")},
    {0, "ObjectType", N_("This is a MetaImage file; convert it to NIfTI (.nii or .nii.gz)")},
    {0, "\x89PNG", N_("This is a PNG picture, not a NIfTI volume (.nii or .nii.gz)")},
    {0, "\xff\xd8\xff", N_("This is a JPEG picture, not a NIfTI volume (.nii or .nii.gz)")},
    {0, "PK\x03\x04", N_("This is a ZIP archive; unpack it and open the NIfTI file inside")},
    {0, "\x1f\x8b", N_("This file was compressed twice; unpack it once with gunzip")},
    {0, "version https://git-lfs", N_("This is a Git LFS pointer; fetch the file it stands for")},
};

static gboolean check_format(OzReader *reader, GError **error) {
  char start[SIGNATURE_BYTES] = {0};
  if (oz_reader_peek(reader, start, sizeof start, error) < 0)
    return FALSE;
  if (oz_nifti_version(start) != 0)
    return TRUE;
  for (size_t i = 0; i < G_N_ELEMENTS(foreign_formats); i++) {
    const char *signature = foreign_formats[i].signature;
    if (memcmp(start + foreign_formats[i].offset, signature, strlen(signature)) == 0)
      return oz_fail(error, OZ_ERROR_UNSUPPORTED, "%s", _(foreign_formats[i].message));
  }
  return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("This is not a NIfTI file (.nii or .nii.gz), or its header is corrupt"));
}

static OzReader *open_nifti(const char *path, GCancellable *cancellable, GError **error) {
  if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED,
            _("This is a folder; open a NIfTI file (.nii or .nii.gz). DICOM must be converted "
              "first, as with dcm2niix"));
    return NULL;
  }
  g_autoptr(OzReader) reader = oz_reader_open(path, cancellable, error);
  return reader != NULL && check_format(reader, error) ? g_steal_pointer(&reader) : NULL;
}

OzImage *oz_io_load_image(const char *path, GCancellable *cancellable, GError **error) {
  g_autoptr(OzReader) reader = open_nifti(path, cancellable, error);
  OzImage *image = reader != NULL ? oz_nifti_read_image(reader, error) : NULL;
  if (image == NULL)
    oz_error_name_file(error, path);
  return image;
}

OzMask *oz_io_load_mask(const char *path, GCancellable *cancellable, GError **error) {
  g_autoptr(OzReader) reader = open_nifti(path, cancellable, error);
  OzMask *mask = reader != NULL ? oz_nifti_read_mask(reader, error) : NULL;
  if (mask == NULL)
    oz_error_name_file(error, path);
  return mask;
}

static gboolean has_suffix(const char *path, const char *suffix) {
  g_autofree char *lower = g_ascii_strdown(path, -1);
  return g_str_has_suffix(lower, suffix);
}

static gboolean check_suffix(const char *path, GError **error) {
  return has_suffix(path, ".nii") || has_suffix(path, ".nii.gz") ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A mask's name must end in .nii.gz or .nii"));
}

gboolean oz_io_check_mask_path(const char *path, GError **error) {
  if (check_suffix(path, error) && oz_atomic_file_check(path, error))
    return TRUE;
  oz_error_name_file(error, path);
  return FALSE;
}

static gboolean save_nifti(const OzMask *mask, const char *path, GCancellable *cancellable,
                           GError **error) {
  g_autoptr(OzWriter) writer = oz_writer_new(path, has_suffix(path, ".gz"), cancellable, error);
  return writer != NULL && oz_nifti_write_mask(mask, writer, error) &&
         oz_writer_commit(writer, error);
}

gboolean oz_io_save_mask(const OzMask *mask, const char *path, GCancellable *cancellable,
                         GError **error) {
  if (check_suffix(path, error) && save_nifti(mask, path, cancellable, error))
    return TRUE;
  oz_error_name_file(error, path);
  return FALSE;
}

gboolean oz_io_same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}
