#include "engine/io/oz-export.h"

#include <glib/gi18n-lib.h>

#include "engine/dicom/oz-object.h"
#include "engine/dicom/oz-rtstruct-write.h"
#include "engine/io/oz-frame-match.h"
#include "engine/io/oz-io-private.h"
#include "engine/io/oz-label-table-private.h"
#include "engine/os/oz-atomic-file.h"
#include "engine/volume/oz-resample.h"

static gboolean write_rtstruct(const OzOutput *output, GError **error) {
  return oz_rtstruct_write((const OzMask *const *)output->masks->pdata, (int)output->masks->len,
                           output->image, output->frame, output->path, output->warnings,
                           output->cancellable, error);
}

const OzFormat oz_export_rtstruct = {
    .name = "RTSTRUCT",
    .kind = OZ_FORMAT_DICOM,
    .suffixes = {{".dcm", OZ_SUFFIX_FOR_MASK, NULL}},
    .write_masks = write_rtstruct,
    .check_image = oz_object_check_source,
    .holds_layers = TRUE,
    .holds_one_frame = TRUE,
    .mask_export = {N_("Mask as RTSTRUCT"),
                    N_("Contours for radiotherapy planning. They refer to this series, and name "
                       "the patient as the series does.")},
};

static gboolean name_file(gboolean succeeded, const char *path, GError **error) {
  if (!succeeded)
    oz_error_name_file(error, path);
  return succeeded;
}

static const char *get_origin(const OzExport *self) {
  return self->origin != NULL ? self->origin : self->path;
}

static const OzFormat *get_format(const OzExport *self) {
  return self->format != NULL ? self->format : oz_format_for_name(self->path, OZ_SUFFIX_WRITTEN);
}

/* The target. These errors do not name it. */

static gboolean refuse_mask_suffix(GError **error) {
  g_autofree char *suffixes = oz_formats_describe_suffixes(OZ_FORMAT_VOLUME, OZ_SUFFIX_FOR_MASK);
  return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A mask's name must end in %s"), suffixes);
}

static gboolean check_suffix(const OzExport *self, GError **error) {
  const OzFormatKind kind = oz_format_kind_for_output(self->path);
  /* DICOM files often have no suffix, but another format's would mislead. */
  if (self->format != NULL)
    return kind == OZ_FORMAT_NONE || kind == self->format->kind ||
           oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The name has the suffix of another format"));
  if (self->is_saving)
    return (kind & (OZ_FORMAT_VOLUME | OZ_FORMAT_DICOM)) != 0 || refuse_mask_suffix(error);
  if (kind != OZ_FORMAT_NONE)
    return TRUE;
  g_autofree char *volumes = oz_formats_describe_suffixes(OZ_FORMAT_VOLUME, OZ_SUFFIX_WRITTEN);
  g_autofree char *segs = oz_formats_describe_suffixes(OZ_FORMAT_DICOM, OZ_SUFFIX_WRITTEN);
  g_autofree char *surfaces = oz_formats_describe_suffixes(OZ_FORMAT_SURFACE, OZ_SUFFIX_WRITTEN);
  g_autofree char *tables = oz_formats_describe_suffixes(OZ_FORMAT_LABEL_TABLE, OZ_SUFFIX_WRITTEN);
  return oz_fail(
      error, OZ_ERROR_UNSUPPORTED,
      /* Translators: each %s is one or more suffixes, such as ".nii.gz or .nii". */
      _("The name must end in %s; in %s for DICOM SEG; in %s; or in %s for a label table"), volumes,
      segs, surfaces, tables);
}

static gboolean check_inputs(const OzExport *self, const char *path, GError **error) {
  for (size_t i = 0; i < self->n_inputs; i++)
    if (self->inputs[i] != NULL && oz_io_is_part_of(path, self->inputs[i]))
      return oz_fail(error, OZ_ERROR_MISMATCH, "%s", self->input_message);
  return TRUE;
}

static gboolean check_name(const OzExport *self, GError **error) {
  return check_inputs(self, self->path, error) && check_suffix(self, error);
}

gboolean oz_export_check(const OzExport *self, GError **error) {
  return name_file(check_name(self, error) && oz_atomic_file_check(self->path, error), self->path,
                   error);
}

/* Images and label tables */

static gboolean check_image_suffix(const OzFormat *format, GError **error) {
  if (format != NULL && format->write_image != NULL)
    return TRUE;
  g_autofree char *suffixes = oz_formats_describe_suffixes(OZ_FORMAT_ANY, OZ_SUFFIX_FOR_IMAGE);
  return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("An image’s name must end in %s"), suffixes);
}

gboolean oz_export_image(const OzExport *self, const OzImage *image, GError **error) {
  const OzFormat *format = get_format(self);
  if (!check_inputs(self, self->path, error) || !check_image_suffix(format, error))
    return name_file(FALSE, self->path, error);
  if (!format->holds_forms && !oz_io_check_forms(image, error))
    return name_file(FALSE, get_origin(self), error);
  /* The writers read only these fields, which are borrowed. */
  OzImage written = {.grid = image->grid,
                     .source = image->source,
                     .oriented = image->oriented,
                     .n_frames = image->n_frames,
                     .frame_times = image->frame_times,
                     .voxels = image->voxels};
  /* The copy gets a header that every program reads alike. */
  if (image->source.is_chosen &&
      (oz_answers_have(self->answers, "use-sform") || oz_answers_have(self->answers, "use-qform")))
    written.source = (OzSourceGeometry){0};
  if (oz_answers_have(self->answers, "frame")) {
    int frame;
    if (!oz_frame_match_choose(image->n_frames, self->answers, _("The image has no such frame"),
                               &frame, error))
      return FALSE;
    written.voxels = oz_image_frame(image, frame);
    written.n_frames = 1;
  }
  const OzOutput output = {.path = self->path, .image = &written, .cancellable = self->cancellable};
  return name_file(format->write_image(&output, error), self->path, error);
}

gboolean oz_export_label_table(const OzExport *self, const GPtrArray *table, GError **error) {
  if (!check_name(self, error))
    return name_file(FALSE, self->path, error);
  if (get_format(self)->print_table != NULL)
    return name_file(oz_label_table_write(table, get_format(self)->print_table, self->path, error),
                     self->path, error);
  oz_fail(error, OZ_ERROR_UNSUPPORTED,
          _("This is a label table, which has no voxels. To name a mask’s labels, give it with "
            "--labels"));
  return name_file(FALSE, get_origin(self), error);
}

/* Preparing masks */

gboolean oz_export_resamples(const OzExport *self, const OzMask *mask) {
  return self->image != NULL && !oz_grid_shares_lattice(&mask->grid, &self->image->grid);
}

/* A mask of our own, on the image or in the chosen frame. It shares what voxels it can. */
static OzMask *place_mask(const OzExport *self, OzMask *mask, GError **error) {
  const OzImage *image = self->image;
  if (image == NULL) {
    g_autoptr(OzMask) placed = oz_mask_new_sharing(mask);
    if (oz_answers_have(self->answers, "frame") && !oz_frame_match(placed, 1, self->answers, error))
      return NULL;
    return g_steal_pointer(&placed);
  }
  g_autoptr(OzMask) resampled = oz_resample_mask(mask, &image->grid, error);
  if (resampled == NULL)
    return NULL;
  OzMask *placed = oz_mask_new_sharing(resampled);
  if (self->is_on_image)
    placed->grid = image->grid;
  placed->source = image->source;
  placed->oriented = image->oriented;
  return placed;
}

static OzMask *extract_structure(const OzMask *mask, const OzStructure *structure, GError **error) {
  g_autoptr(OzMask) extracted = oz_mask_new_like(mask);
  g_ptr_array_set_size(extracted->structures, 0);
  oz_mask_set_structure(extracted, oz_structure_copy(structure));
  const size_t count = oz_grid_count(&mask->grid);
  const guint16 label = structure->number;
  for (int frame = 0; frame < mask->n_frames; frame++) {
    const guint16 *from = mask->labels[frame];
    if (from == NULL)
      continue;
    guint16 *to = oz_mask_ensure_frame(extracted, frame, error);
    if (to == NULL)
      return NULL;
    /* Pages of background stay untouched, and so take no memory. */
    for (size_t i = 0; i < count; i++)
      if (from[i] == label)
        to[i] = label;
  }
  return g_steal_pointer(&extracted);
}

static gboolean keep_label(const OzExport *self, GPtrArray *masks, GError **error) {
  for (guint i = 0; i < masks->len; i++) {
    const OzStructure *structure = oz_mask_find_structure(masks->pdata[i], self->label);
    if (structure == NULL)
      continue;
    OzMask *extracted = extract_structure(masks->pdata[i], structure, error);
    if (extracted == NULL)
      return FALSE;
    g_ptr_array_set_size(masks, 0);
    g_ptr_array_add(masks, extracted);
    return TRUE;
  }
  oz_fail(error, OZ_ERROR_MISMATCH, _("It has no label %d"), self->label);
  return name_file(FALSE, get_origin(self), error);
}

/* Writing masks */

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

static gboolean choose_frame(const OzExport *self, const GPtrArray *masks, int *frame,
                             GError **error) {
  const int n_frames = ((const OzMask *)masks->pdata[0])->n_frames;
  if (count_labelled_frames(masks, frame) <= 1 &&
      (n_frames == 1 || !oz_answers_have(self->answers, "frame")))
    return TRUE;
  if (self->is_saving)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("The mask has several frames, and this format holds one. Save it as .nii.gz"));
  return oz_frame_match_choose(n_frames, self->answers,
                               _("The mask has several frames, and this format holds one"), frame,
                               error);
}

static gboolean ask_for_series(gboolean is_seg, GError **error) {
  oz_ask(error, OZ_QUESTION_NEEDS_IMAGE,
         is_seg ? _("A DICOM SEG refers to the series that it was drawn on")
                : _("An RTSTRUCT refers to the series that it was drawn on"));
  oz_question_add_blank(error, "image", _("IMAGE"), _("Name that series"));
  return FALSE;
}

/* The error does not name the file. */
static gboolean write_file(const OzExport *self, const GPtrArray *masks, const char *path,
                           GError **error) {
  const OzFormat *format = get_format(self);
  if (format->print_table != NULL)
    return oz_label_table_write(((const OzMask *)masks->pdata[0])->structures, format->print_table,
                                path, error);
  if (format->kind == OZ_FORMAT_DICOM && self->image == NULL)
    return ask_for_series(format != &oz_export_rtstruct, error);
  if (format->check_image != NULL && !format->check_image(self->image, error))
    return FALSE;
  OzOutput output = {.path = path,
                     .image = self->image,
                     .masks = masks,
                     .label = self->label,
                     .warnings = self->warnings,
                     .cancellable = self->cancellable};
  return (!format->holds_one_frame || choose_frame(self, masks, &output.frame, error)) &&
         format->write_masks(&output, error);
}

/* "liver.nii.gz" becomes "liver_layer2.nii.gz". */
static char *name_layer(const char *path, guint layer) {
  if (layer == 0)
    return g_strdup(path);
  const size_t stem = oz_format_find_output_suffix(path);
  return g_strdup_printf("%.*s_layer%u%s", (int)stem, path, layer + 1, path + stem);
}

/* The user named only the first file, so the others are replaced only along with it. */
static gboolean check_layer_path(const OzExport *self, const char *path, GError **error) {
  if (!check_inputs(self, path, error) || !oz_atomic_file_check(path, error))
    return FALSE;
  return g_file_test(self->path, G_FILE_TEST_EXISTS) || !g_file_test(path, G_FILE_TEST_EXISTS) ||
         oz_fail(error, OZ_ERROR_MISMATCH,
                 _("Overlapping structures would go to this file, which exists. Give the result "
                   "another name, or choose one mask with --layer"));
}

static gboolean write_each_layer(const OzExport *self, const GPtrArray *masks, GError **error) {
  for (guint layer = 1; layer < masks->len; layer++) {
    g_autofree char *path = name_layer(self->path, layer);
    if (!check_layer_path(self, path, error))
      return name_file(FALSE, path, error);
  }
  /* The first comes last, so that its presence shows that all were written. */
  for (guint layer = masks->len; layer-- > 0;) {
    g_autofree char *path = name_layer(self->path, layer);
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, masks->pdata[layer]);
    if (!write_file(self, one, path, error))
      return name_file(FALSE, path, error);
    if (layer > 0 && self->notes != NULL)
      g_ptr_array_add(
          self->notes,
          g_strdup_printf(_("The overlapping structures of layer %u were written to %s"), layer + 1,
                          path));
  }
  return TRUE;
}

gboolean oz_export_masks(const OzExport *self, OzMask *const *masks, guint n_masks,
                         GError **error) {
  if (!check_name(self, error))
    return name_file(FALSE, self->path, error);
  g_autoptr(GPtrArray) placed = oz_masks_new();
  for (guint i = 0; i < n_masks; i++) {
    OzMask *mask = place_mask(self, masks[i], error);
    if (mask == NULL)
      return FALSE;
    g_ptr_array_add(placed, mask);
  }
  if (self->label != 0 && !keep_label(self, placed, error))
    return FALSE;
  if (get_format(self)->holds_layers)
    return name_file(write_file(self, placed, self->path, error), self->path, error);
  return write_each_layer(self, placed, error);
}

/* The short forms of oz-io.h */

gboolean oz_io_save_image(const OzImage *image, const char *path, GCancellable *cancellable,
                          GError **error) {
  return oz_export_image(&(OzExport){.path = path, .cancellable = cancellable}, image, error);
}

gboolean oz_io_save_mask(const OzMask *mask, const char *path, GCancellable *cancellable,
                         GError **error) {
  if (oz_format_kind_for_output(path) != OZ_FORMAT_VOLUME)
    return name_file(refuse_mask_suffix(error), path, error);
  g_autoptr(GPtrArray) masks = g_ptr_array_new();
  g_ptr_array_add(masks, (OzMask *)mask);
  const OzExport export = {.path = path, .is_saving = TRUE, .cancellable = cancellable};
  return name_file(write_file(&export, masks, path, error), path, error);
}
