#include "engine/io/oz-io-private.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "engine/dicom/oz-dicom.h"
#include "engine/io/oz-frame-match.h"
#include "engine/io/oz-label-table.h"
#include "engine/io/oz-nifti.h"
#include "engine/io/oz-nrrd.h"
#include "engine/mesh/oz-stl.h"
#include "engine/os/oz-atomic-file.h"

static const struct {
  const char *suffix;
  OzFormat format;
} suffixes[] = {
    {".nii", OZ_FORMAT_NIFTI},       {".nii.gz", OZ_FORMAT_NIFTI},
    {".nrrd", OZ_FORMAT_NRRD},       {".dcm", OZ_FORMAT_DICOM_SEG},
    {".stl", OZ_FORMAT_STL},         {".label", OZ_FORMAT_LABEL_TABLE},
    {".txt", OZ_FORMAT_LABEL_TABLE}, {".ctbl", OZ_FORMAT_LABEL_TABLE},
    {".csv", OZ_FORMAT_LABEL_TABLE}, {".json", OZ_FORMAT_LABEL_TABLE},
};

gboolean oz_io_has_suffix(const char *path, const char *suffix) {
  g_autofree char *lower = g_ascii_strdown(path, -1);
  return g_str_has_suffix(lower, suffix);
}

OzFormat oz_io_format_for_name(const char *path) {
  for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
    if (oz_io_has_suffix(path, suffixes[i].suffix))
      return suffixes[i].format;
  return OZ_FORMAT_UNKNOWN;
}

gboolean oz_io_is_label_table(const char *path) {
  return oz_io_format_for_name(path) == OZ_FORMAT_LABEL_TABLE || oz_io_has_suffix(path, ".tsv");
}

gboolean oz_io_format_holds_voxels(OzFormat format) {
  return format == OZ_FORMAT_NIFTI || format == OZ_FORMAT_NRRD;
}

gboolean oz_io_format_holds_layers(OzFormat format) {
  return format == OZ_FORMAT_NRRD || format == OZ_FORMAT_DICOM_SEG;
}

static gboolean name_file(gboolean succeeded, const char *path, GError **error) {
  if (!succeeded)
    oz_error_name_file(error, path);
  return succeeded;
}

static OzWriter *start_writing(const char *path, GCancellable *cancellable, GError **error) {
  OzWriter *writer = oz_writer_new(path, cancellable, error);
  if (writer != NULL && oz_io_has_suffix(path, ".gz"))
    oz_writer_start_gzip(writer);
  return writer;
}

static gboolean save_image(const OzImage *image, const char *path, GCancellable *cancellable,
                           GError **error) {
  if (!oz_io_format_holds_voxels(oz_io_format_for_name(path)))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("An image’s name must end in .nii.gz, .nii or .nrrd"));
  g_autoptr(OzWriter) writer = start_writing(path, cancellable, error);
  return writer != NULL &&
         (oz_io_format_for_name(path) == OZ_FORMAT_NIFTI
              ? oz_nifti_write_image
              : oz_nrrd_write_image)(image, writer, error) &&
         oz_writer_commit(writer, error);
}

gboolean oz_io_save_image(const OzImage *image, const char *path, GCancellable *cancellable,
                          GError **error) {
  return name_file(save_image(image, path, cancellable, error), path, error);
}

/* Masks */

static gboolean check_mask_suffix(const char *path, GError **error) {
  return oz_io_format_holds_voxels(oz_io_format_for_name(path)) ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("A mask's name must end in .nii.gz, .nii or .seg.nrrd"));
}

gboolean oz_io_check_mask_path(const char *path, GError **error) {
  return name_file(check_mask_suffix(path, error) && oz_atomic_file_check(path, error), path,
                   error);
}

gboolean oz_io_check_export_path(const char *path, GError **error) {
  if (oz_io_format_for_name(path) == OZ_FORMAT_UNKNOWN)
    oz_fail(error, OZ_ERROR_UNSUPPORTED,
            _("The name must end in .nii.gz, .nii, .seg.nrrd or .nrrd; in .dcm for DICOM SEG; in "
              ".stl; or in .label, .txt, .ctbl, .csv or .json for a label table"));
  else if (oz_atomic_file_check(path, error))
    return TRUE;
  return name_file(FALSE, path, error);
}

/* Returns how many frames have labels, and sets *frame to the last of them. */
static int count_labelled_frames(const GPtrArray *masks, int *frame) {
  const int n_frames = ((const OzMask *)masks->pdata[0])->n_frames;
  int count = 0;
  *frame = 0;
  for (int candidate = 0; n_frames > 1 && candidate < n_frames; candidate++) {
    gboolean labelled = FALSE;
    for (guint i = 0; i < masks->len; i++)
      labelled |= !oz_mask_frame_is_empty(masks->pdata[i], candidate);
    count += labelled;
    *frame = labelled ? candidate : *frame;
  }
  return count;
}

static gboolean choose_frame(const GPtrArray *masks, const char *answers, int *frame,
                             GError **error) {
  const int n_frames = ((const OzMask *)masks->pdata[0])->n_frames;
  if (count_labelled_frames(masks, frame) <= 1 &&
      (n_frames == 1 || !oz_answers_have(answers, "frame")))
    return TRUE;
  return oz_frame_match_choose(
      n_frames, answers, _("The mask has several frames, and this format holds one"), frame, error);
}

static gboolean save_voxels(const GPtrArray *masks, int frame, const char *path,
                            GCancellable *cancellable, GError **error) {
  g_autoptr(OzWriter) writer = start_writing(path, cancellable, error);
  return writer != NULL &&
         (oz_io_format_for_name(path) == OZ_FORMAT_NIFTI
              ? oz_nifti_write_mask(masks->pdata[0], writer, error)
              : oz_nrrd_write_masks(masks, frame, writer, error)) &&
         oz_writer_commit(writer, error);
}

static gboolean save_mask(const OzMask *mask, const char *path, GCancellable *cancellable,
                          GError **error) {
  g_autoptr(GPtrArray) masks = g_ptr_array_new();
  g_ptr_array_add(masks, (OzMask *)mask);
  int frame = 0;
  if (oz_io_format_for_name(path) == OZ_FORMAT_NRRD && count_labelled_frames(masks, &frame) > 1)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("The mask has several frames, and this format holds one. Save it as .nii.gz"));
  return check_mask_suffix(path, error) && save_voxels(masks, frame, path, cancellable, error);
}

gboolean oz_io_save_mask(const OzMask *mask, const char *path, GCancellable *cancellable,
                         GError **error) {
  return name_file(save_mask(mask, path, cancellable, error), path, error);
}

static gboolean save_seg(const GPtrArray *masks, const OzImage *image, const char *path,
                         GPtrArray *warnings, GCancellable *cancellable, GError **error) {
  if (image == NULL) {
    oz_ask(error, OZ_QUESTION_NEEDS_IMAGE,
           _("A DICOM SEG refers to the series that it was drawn on"));
    oz_question_add_blank(error, "image", _("IMAGE"), _("Name that series"));
    return FALSE;
  }
  return oz_dicom_check_seg_source(image, error) &&
         oz_dicom_save_seg((const OzMask *const *)masks->pdata, (int)masks->len, image, path,
                           warnings, cancellable, error);
}

gboolean oz_io_export(const GPtrArray *masks, const OzImage *image, const char *path,
                      const OzIoOptions *options, GCancellable *cancellable, GError **error) {
  const OzFormat format = oz_io_format_for_name(path);
  const OzMask *first = masks->pdata[0];
  g_assert(masks->len == 1 || oz_io_format_holds_layers(format));
  int frame = 0;
  if ((format == OZ_FORMAT_NRRD || format == OZ_FORMAT_STL) &&
      !choose_frame(masks, options != NULL ? options->answers : NULL, &frame, error))
    return name_file(FALSE, path, error);
  switch (format) {
  case OZ_FORMAT_NIFTI:
  case OZ_FORMAT_NRRD:
    return name_file(save_voxels(masks, frame, path, cancellable, error), path, error);
  case OZ_FORMAT_DICOM_SEG:
    return name_file(save_seg(masks, image, path, options != NULL ? options->warnings : NULL,
                              cancellable, error),
                     path, error);
  case OZ_FORMAT_STL:
    return oz_stl_save(first, frame, 0, path, cancellable, error);
  case OZ_FORMAT_LABEL_TABLE:
    return oz_label_table_save(first->structures, path, error);
  case OZ_FORMAT_UNKNOWN:
    break;
  }
  return oz_io_check_export_path(path, error);
}

gboolean oz_io_same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

static gboolean is_among(const char *target, const GPtrArray *paths) {
  for (guint i = 0; i < paths->len; i++)
    if (oz_io_same_file(target, paths->pdata[i]))
      return TRUE;
  return FALSE;
}

gboolean oz_io_is_part_of(const char *target, const char *source) {
  if (!g_file_test(target, G_FILE_TEST_EXISTS))
    return FALSE;
  g_autofree char *header_path = oz_nifti_find_header(source);
  if (oz_io_same_file(target, source) ||
      (header_path != NULL && oz_io_same_file(target, header_path)))
    return TRUE;
  g_autoptr(OzVolumeHeader) header = oz_io_read_header(source, "trust-data-path", NULL);
  if (header != NULL)
    return is_among(target, header->layout.paths);
  /* Any slice counts, as telling its series would take reading them all. */
  if (oz_dicom_recognise(source))
    return !oz_io_is_volume_file(target) && oz_dicom_recognise(target) && !oz_dicom_is_mask(target);
  g_autoptr(GPtrArray) volumes = oz_io_list_volumes(source);
  return is_among(target, volumes);
}
