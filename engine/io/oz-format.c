#include "engine/io/oz-format.h"

#include <glib/gi18n-lib.h>

#include "engine/dicom/oz-dicom.h"
#include "engine/io/oz-label-table-private.h"
#include "engine/io/oz-metaimage.h"
#include "engine/io/oz-mgh.h"
#include "engine/io/oz-nifti.h"
#include "engine/io/oz-nrrd.h"
#include "engine/mesh/oz-stl.h"

#define READ OZ_SUFFIX_READ
#define IN_FOLDER OZ_SUFFIX_IN_FOLDER
#define FOR_IMAGE OZ_SUFFIX_FOR_IMAGE
#define FOR_MASK OZ_SUFFIX_FOR_MASK

/* The writers of SEG and STL lie in lower layers, which do not know OzOutput. */

static gboolean write_seg(const OzOutput *output, GError **error) {
  return oz_dicom_save_seg((const OzMask *const *)output->masks->pdata, (int)output->masks->len,
                           output->image, output->path, output->warnings, output->cancellable,
                           error);
}

static gboolean write_stl(const OzOutput *output, GError **error) {
  return oz_stl_save(output->masks->pdata[0], output->frame, output->label, output->path,
                     output->cancellable, error);
}

/* Messages and the Export dialog list the formats in this order. */
static const OzFormat formats[] = {
    {
        .name = "NIfTI",
        .kind = OZ_FORMAT_VOLUME,
        .suffixes = {{".nii.gz", READ | FOR_IMAGE | FOR_MASK, "application/x-nifti+gzip"},
                     {".nii", READ | IN_FOLDER | FOR_IMAGE | FOR_MASK, "application/x-nifti"},
                     {".hdr", READ | IN_FOLDER, NULL},
                     {".img", READ, NULL}},
        .recognise = oz_nifti_recognise,
        .read_header = oz_nifti_read_header,
        .may_be_gzipped = TRUE,
        .write_image = oz_nifti_write_image,
        .write_masks = oz_nifti_write_mask,
        .holds_forms = TRUE,
        .mask_export = {N_("Mask as NIfTI"), N_("For ITK-SNAP, nnU-Net and scripts. Names and "
                                                "colours travel inside the file.")},
        .image_export = {N_("Scan as NIfTI"), N_("The voxels and their place, without the "
                                                 "patient’s name or any dates.")},
    },
    {
        .name = "NRRD",
        .kind = OZ_FORMAT_VOLUME,
        .suffixes = {{".seg.nrrd", FOR_MASK, NULL},
                     {".nrrd", READ | IN_FOLDER | FOR_IMAGE, "application/x-nrrd"},
                     {".nhdr", READ | IN_FOLDER, "application/x-nrrd"}},
        .recognise = oz_nrrd_recognise,
        .read_header = oz_nrrd_read_header,
        .write_image = oz_nrrd_write_image,
        .write_masks = oz_nrrd_write_masks,
        .holds_layers = TRUE,
        .holds_one_frame = TRUE,
        .mask_export = {N_("Mask for 3D Slicer"),
                        N_("A segmentation with names, colours and anatomy codes.")},
    },
    {
        .name = "MetaImage",
        .kind = OZ_FORMAT_VOLUME,
        .suffixes = {{".mha", READ | IN_FOLDER, "application/x-metaimage"},
                     {".mhd", READ | IN_FOLDER, "application/x-metaimage"}},
        .recognise = oz_metaimage_recognise,
        .read_header = oz_metaimage_read_header,
    },
    {
        .name = "MGH",
        .kind = OZ_FORMAT_VOLUME,
        .suffixes = {{".mgz", READ, NULL}, {".mgh", READ, NULL}},
        .recognise = oz_mgh_recognise,
        .read_header = oz_mgh_read_header,
        .may_be_gzipped = TRUE,
        .unrecognised_message =
            N_("This is named like FreeSurfer’s MGH format, but does not start as that does"),
    },
    {
        .name = "DICOM",
        .kind = OZ_FORMAT_DICOM,
        .suffixes = {{".dcm", READ | FOR_MASK, "application/dicom"},
                     {".dcm.gz", READ, NULL},
                     {".zip", READ, NULL}},
        .write_masks = write_seg,
        .check_image = oz_dicom_check_seg_source,
        .holds_layers = TRUE,
        .mask_export = {N_("Mask as DICOM SEG"), N_("For a PACS. It refers to this series, and "
                                                    "names the patient as the series does.")},
    },
    {
        .name = "STL",
        .kind = OZ_FORMAT_SURFACE,
        .suffixes = {{".stl", FOR_MASK, NULL}},
        .write_masks = write_stl,
        .holds_one_frame = TRUE,
        .mask_export = {N_("Surfaces as STL"),
                        N_("Closed meshes in patient millimetres, for printing and planning.")},
    },
    {
        .name = "ITK-SNAP label descriptions",
        .kind = OZ_FORMAT_LABEL_TABLE,
        .suffixes = {{".label", READ | FOR_MASK, NULL}, {".txt", READ | FOR_MASK, NULL}},
        .print_table = oz_label_table_print_itk_snap,
        .mask_export = {N_("Label Table for ITK-SNAP"),
                        N_("The structures’ numbers, names and colours.")},
    },
    {
        .name = "3D Slicer colour table",
        .kind = OZ_FORMAT_LABEL_TABLE,
        .suffixes = {{".ctbl", READ | FOR_MASK, NULL}},
        .print_table = oz_label_table_print_ctbl,
        .mask_export = {N_("Label Table for 3D Slicer"),
                        N_("The structures’ numbers, names and colours.")},
    },
    {
        .name = "CSV",
        .kind = OZ_FORMAT_LABEL_TABLE,
        .suffixes = {{".csv", READ | FOR_MASK, NULL}, {".tsv", READ, NULL}},
        .print_table = oz_label_table_print_csv,
        .mask_export = {N_("Label Table as CSV"), N_("The structures’ numbers, names and colours, "
                                                     "for 3D Slicer or a spreadsheet.")},
    },
    {
        .name = "nnU-Net labels",
        .kind = OZ_FORMAT_LABEL_TABLE,
        .suffixes = {{".json", READ | FOR_MASK, NULL}},
        .print_table = oz_label_table_print_json,
        .mask_export = {N_("Labels for nnU-Net"), N_("The “labels” entry of a dataset.json.")},
    },
};

const OzFormat *oz_formats_get(size_t *count) {
  *count = G_N_ELEMENTS(formats);
  return formats;
}

/* Names */

static gboolean ends_in(const char *name, size_t length, const char *suffix) {
  const size_t suffix_length = strlen(suffix);
  return length >= suffix_length &&
         g_ascii_strncasecmp(name + length - suffix_length, suffix, suffix_length) == 0;
}

/* Looks at the first `length` bytes of `name`. The first suffix that fits decides, so that
 * ".seg.nrrd" is not taken for ".nrrd". */
static const OzSuffix *find_suffix(const char *name, size_t length, OzSuffixUse uses,
                                   const OzFormat **format) {
  for (*format = formats; *format < formats + G_N_ELEMENTS(formats); ++*format)
    for (const OzSuffix *suffix = (*format)->suffixes; suffix->text != NULL; suffix++)
      if ((suffix->uses & uses) != 0 && ends_in(name, length, suffix->text))
        return suffix;
  *format = NULL;
  return NULL;
}

const OzFormat *oz_format_for_name(const char *path, OzSuffixUse uses) {
  const OzFormat *format;
  find_suffix(path, strlen(path), uses, &format);
  return format;
}

OzFormatKind oz_format_kind_for_output(const char *path) {
  const OzFormat *format = oz_format_for_name(path, OZ_SUFFIX_WRITTEN);
  return format != NULL ? format->kind : OZ_FORMAT_NONE;
}

gboolean oz_format_is_only_for_masks(const char *path) {
  const OzFormat *format;
  const OzSuffix *suffix = find_suffix(path, strlen(path), OZ_SUFFIX_WRITTEN, &format);
  return suffix != NULL && (suffix->uses & FOR_IMAGE) == 0;
}

gboolean oz_format_is_label_table(const char *path) {
  const OzFormat *format = oz_format_for_name(path, READ);
  return format != NULL && format->kind == OZ_FORMAT_LABEL_TABLE;
}

size_t oz_format_find_output_suffix(const char *path) {
  const OzFormat *format;
  const OzSuffix *suffix = find_suffix(path, strlen(path), OZ_SUFFIX_WRITTEN, &format);
  return strlen(path) - (suffix != NULL ? strlen(suffix->text) : 0);
}

char *oz_format_get_stem_in_folder(const char *name) {
  size_t length = strlen(name);
  if (ends_in(name, length, ".gz"))
    length -= strlen(".gz");
  const OzFormat *format;
  const OzSuffix *suffix = find_suffix(name, length, IN_FOLDER, &format);
  if (suffix == NULL || length == strlen(suffix->text))
    return NULL;
  return g_strndup(name, length - strlen(suffix->text));
}

/* Content */

const OzFormat *oz_format_recognise(const char *path, GError **error) {
  /* Text headers come first, as their signatures are the more certain. */
  for (gboolean unpacks = FALSE; unpacks <= TRUE; unpacks++) {
    char start[OZ_SIGNATURE_BYTES + 1] = {0};
    g_autoptr(OzReader) reader = oz_reader_open(
        path, 0, unpacks ? OZ_COMPRESSION_MAYBE_GZIP : OZ_COMPRESSION_NONE, NULL, error);
    const size_t size = unpacks ? OZ_UNPACKED_SIGNATURE_BYTES : OZ_SIGNATURE_BYTES;
    if (reader == NULL || oz_reader_read_up_to(reader, start, size, error) < 0)
      return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
      if (formats[i].recognise != NULL && formats[i].may_be_gzipped == unpacks &&
          formats[i].recognise(start))
        return &formats[i];
  }
  return NULL;
}

/* Lists of suffixes */

const char *oz_format_get_suffix(const OzFormat *self, OzSuffixUse uses) {
  const OzSuffix *suffix = self->suffixes;
  while (suffix->text != NULL && (suffix->uses & uses) == 0)
    suffix++;
  return suffix->text;
}

/* `only` is the one format to look at, or NULL for all. */
static GPtrArray *collect_suffixes(const OzFormat *only, OzFormatKind kinds, OzSuffixUse uses) {
  GPtrArray *texts = g_ptr_array_new();
  for (const OzFormat *format = formats; format < formats + G_N_ELEMENTS(formats); format++) {
    if ((only != NULL && format != only) || (format->kind & kinds) == 0)
      continue;
    for (const OzSuffix *suffix = format->suffixes; suffix->text != NULL; suffix++)
      if ((suffix->uses & uses) != 0)
        g_ptr_array_add(texts, (char *)suffix->text);
  }
  return texts;
}

static char *list_suffixes(const OzFormat *only, OzFormatKind kinds, OzSuffixUse uses) {
  g_autoptr(GPtrArray) texts = collect_suffixes(only, kinds, uses);
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < texts->len; i++)
    g_string_append_printf(list, "%s%s", i > 0 ? " " : "", (char *)texts->pdata[i] + strlen("."));
  return g_string_free(list, FALSE);
}

char *oz_format_list_suffixes(const OzFormat *self, OzSuffixUse uses) {
  return list_suffixes(self, OZ_FORMAT_ANY, uses);
}

char *oz_formats_list_suffixes(OzFormatKind kinds, OzSuffixUse uses) {
  return list_suffixes(NULL, kinds, uses);
}

char *oz_formats_describe_suffixes(OzFormatKind kinds, OzSuffixUse uses) {
  g_autoptr(GPtrArray) texts = collect_suffixes(NULL, kinds, uses);
  const char *last = g_ptr_array_steal_index(texts, texts->len - 1);
  if (texts->len == 0)
    return g_strdup(last);
  g_ptr_array_add(texts, NULL);
  g_autofree char *others = g_strjoinv(", ", (char **)texts->pdata);
  /* Translators: suffixes of file names, as in ".nii.gz, .nii or .nrrd". */
  return g_strdup_printf(_("%s or %s"), others, last);
}
