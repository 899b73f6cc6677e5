/* Telling NIfTI, NRRD, MetaImage and MGH apart by their content, and reading masks from them. */
#include "engine/io/oz-io-private.h"

#include <glib/gi18n-lib.h>

#include "engine/io/oz-data-files.h"
#include "engine/io/oz-metaimage.h"
#include "engine/io/oz-mgh.h"
#include "engine/io/oz-nifti.h"
#include "engine/io/oz-nrrd.h"

#define SIGNATURE_BYTES 1024
#define TIFF_MESSAGE                                                                               \
  N_("This is a TIFF file, which does not place its voxels in a patient; convert it to NIfTI or "  \
     "NRRD")

typedef OzVolumeHeader *(*HeaderReader)(const char *path, GError **error);

/* What users bring that we know but do not read. */
static const struct {
  const char *signature, *message;
} foreign_formats[] = {
    {"\x89PNG", N_("This is a PNG picture, not a volume")},
    {"\xff\xd8\xff", N_("This is a JPEG picture, not a volume")},
    {"PK\x03\x04", N_("This is a ZIP archive; unpack it and open what is inside")},
    {"II*", TIFF_MESSAGE},
    {"II+", TIFF_MESSAGE},
    {"\x89HDF", N_("This is an HDF5 file, such as MINC 2 or MATLAB’s; convert it to NIfTI")},
    {"CDF\x01", N_("This is a MINC 1 or NetCDF file; convert it to NIfTI")},
    {"MATLAB", N_("This is a MATLAB file; convert it to NIfTI")},
    {"\x93NUMPY", N_("This is a NumPy array, which has no geometry; save it as NIfTI")},
    {"# vtk DataFile", N_("This is a VTK file; convert it to NIfTI or NRRD")},
    {"7z\xbc\xaf", N_("This is a 7-Zip archive; unpack it and open what is inside")},
    {"Rar!", N_("This is a RAR archive; unpack it and open what is inside")},
    {"\x1f\x8b", N_("This file was compressed twice; unpack it once with gunzip")},
    {"NRRD0", N_("This is a NRRD file inside gzip; unpack it with gunzip")},
    {"ObjectType", N_("This is a MetaImage file inside gzip; unpack it with gunzip")},
    {"version https://git-lfs", N_("This is a Git LFS pointer; fetch the file it stands for")},
};

static gboolean name_matches(const char *path, const char *pattern) {
  return g_regex_match_simple(pattern, path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static void explain_refusal(const char *path, const char *start, GError **error) {
  const char *message = _("This is not a NIfTI, NRRD, MetaImage or DICOM file, or its header is "
                          "corrupt");
  if (name_matches(path, "\\.(z?raw|img)(\\.gz)?$"))
    message = _("This file holds voxels without a header; open the .mhd, .nhdr or .hdr file that "
                "belongs to it");
  else if (memcmp(start, "MM\0*", 4) == 0 || memcmp(start, "MM\0+", 4) == 0)
    message = _(TIFF_MESSAGE);
  else if (name_matches(path, "\\.(tar|tar\\.gz|tgz)$"))
    message = _("This is a tar archive; unpack it and open what is inside");
  else if (name_matches(path, "\\.mg[hz]$"))
    message = _("This is named like FreeSurfer’s MGH format, but its header is corrupt or unknown");
  else if (oz_io_is_label_table(path))
    message = _("This is not a volume; by its name, it is a label table");
  for (size_t i = 0; i < G_N_ELEMENTS(foreign_formats); i++)
    if (g_str_has_prefix(start, foreign_formats[i].signature))
      message = _(foreign_formats[i].message);
  oz_fail(error, OZ_ERROR_UNSUPPORTED, "%s", message);
}

static HeaderReader find_reader(const char *path, GError **error) {
  g_autoptr(GBytes) plain = oz_read_start(path, SIGNATURE_BYTES, OZ_COMPRESSION_NONE, error);
  if (plain == NULL)
    return NULL;
  if (g_str_has_prefix(g_bytes_get_data(plain, NULL), "NRRD0"))
    return oz_nrrd_read_header;
  if (oz_metaimage_recognise(g_bytes_get_data(plain, NULL)))
    return oz_metaimage_read_header;

  char start[32] = {0};
  g_autoptr(OzReader) reader = oz_reader_open(path, 0, OZ_COMPRESSION_MAYBE_GZIP, NULL, error);
  if (reader == NULL || oz_reader_read_up_to(reader, start, sizeof start - 1, error) < 0)
    return NULL;
  if (oz_nifti_version(start) != 0)
    return oz_nifti_read_header;
  if (oz_mgh_recognise(start))
    return oz_mgh_read_header;
  explain_refusal(path, start, error);
  return NULL;
}

gboolean oz_io_is_volume_file(const char *path) {
  g_autofree char *header_path = oz_nifti_find_header(path);
  return find_reader(header_path != NULL ? header_path : path, NULL) != NULL;
}

OzVolumeHeader *oz_io_read_header(const char *path, const char *answers, GError **error) {
  g_autofree char *partner = oz_nifti_find_header(path);
  const char *header_path =
      partner != NULL && g_file_test(path, G_FILE_TEST_EXISTS) ? partner : path;
  HeaderReader read_header = find_reader(header_path, error);
  g_autoptr(OzVolumeHeader) header = read_header != NULL ? read_header(header_path, error) : NULL;
  return header != NULL && oz_nifti_choose_form(header, answers, error) &&
                 oz_data_files_check(&header->layout, header_path, answers, error)
             ? g_steal_pointer(&header)
             : NULL;
}

/* `answers` are for the label converter. */
static GPtrArray *read_masks(const OzVolumeHeader *header, const OzImage *image,
                             const char *answers, const OzIoOptions *options,
                             GCancellable *cancellable, GError **error) {
  g_autoptr(OzLabelConverter) converter = oz_label_converter_new(answers);
  g_autoptr(OzMask) mask = oz_volume_read_mask(header, converter, options, cancellable, error);
  if (mask == NULL)
    return NULL;
  const gboolean thresholded = oz_answers_have(answers, "threshold");
  if (oz_nrrd_has_segments(header->pairs) && !thresholded)
    return oz_nrrd_split_layers(mask, header->pairs, error);
  if (oz_nrrd_has_groups(header->pairs) && !thresholded)
    return oz_nrrd_merge_groups(mask, header, error);
  const guint64 *counts = oz_label_converter_get_counts(converter);
  g_autoptr(GPtrArray) masks = oz_masks_new();
  if (!oz_one_hot_read(masks, mask, counts, header, image, options->answers, error))
    return NULL;
  if (masks->len > 0)
    return g_steal_pointer(&masks);
  if (!thresholded)
    oz_nifti_read_structures(mask, counts, header);
  oz_label_converter_list_unnamed(counts, mask);
  g_ptr_array_add(masks, g_steal_pointer(&mask));
  return g_steal_pointer(&masks);
}

GPtrArray *oz_io_read_volume_masks(const char *path, const OzImage *image,
                                   const OzIoOptions *options, GCancellable *cancellable,
                                   GError **error) {
  g_autoptr(OzVolumeHeader) header = oz_io_read_header(path, options->answers, error);
  if (header == NULL)
    return NULL;
  /* A true label map is read as it is, so that one threshold can serve a command with two files. */
  g_autoptr(GError) refusal = NULL;
  GPtrArray *masks = read_masks(header, image, NULL, options, cancellable, &refusal);
  if (g_error_matches(refusal, OZ_QUESTION, OZ_QUESTION_NOT_LABELS) &&
      oz_label_converter_is_answered(options->answers))
    return read_masks(header, image, options->answers, options, cancellable, error);
  if (masks == NULL)
    g_propagate_error(error, g_steal_pointer(&refusal));
  return masks;
}
