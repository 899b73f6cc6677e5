#include "engine/edit/oz-saving.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/case/oz-mask-layer-edit.h"
#include "engine/dicom/oz-dicom.h"
#include "engine/io/oz-export.h"
#include "engine/os/oz-path.h"

static gboolean would_destroy(const char *path, const char *source) {
  return source != NULL && oz_io_is_part_of(path, source);
}

OzOverwriteRisk oz_saving_find_risk(const OzCase *open_case, const OzMaskLayer *layer,
                                    const char *path) {
  if (would_destroy(path, open_case->path))
    return OZ_OVERWRITE_RISK_IMAGE;
  OzOverwriteRisk risk =
      g_file_test(path, G_FILE_TEST_EXISTS) ? OZ_OVERWRITE_RISK_FILE : OZ_OVERWRITE_RISK_NONE;
  if (layer->path != NULL && oz_path_is_same_file(path, layer->path)) {
    risk = layer->is_partial ? OZ_OVERWRITE_RISK_MORE : OZ_OVERWRITE_RISK_NONE;
    if (!oz_file_stamp_equal(layer->stamp, oz_file_stamp_take(path)))
      risk = OZ_OVERWRITE_RISK_CHANGED;
  }
  for (guint i = 0; i < open_case->layers->len; i++) {
    const OzMaskLayer *other = open_case->layers->pdata[i];
    if (other != layer && would_destroy(path, other->path))
      risk = MAX(risk, other->role == OZ_ROLE_TRUTH ? OZ_OVERWRITE_RISK_TRUTH
                                                    : OZ_OVERWRITE_RISK_OTHER_MASK);
  }
  return risk;
}

gboolean oz_saving_takes_format(const OzCase *open_case, const char *path) {
  const OzFormatKind kind = oz_format_kind_for_output(path);
  return kind == OZ_FORMAT_VOLUME ||
         (kind == OZ_FORMAT_DICOM && oz_dicom_check_seg_source(open_case->image, NULL));
}

OzSaving *oz_saving_new(const OzCase *open_case, OzMaskLayer *layer, const char *path,
                        GError **error) {
  if (would_destroy(path, open_case->path)) {
    oz_fail(error, OZ_ERROR_MISMATCH, _("This is the scan itself. Choose another name."));
    oz_error_name_file(error, path);
    return NULL;
  }
  OzSaving *self = g_new(OzSaving, 1);
  *self = (OzSaving){oz_mask_layer_ref(layer), g_strdup(path), oz_mask_layer_snapshot(layer),
                     oz_mask_layer_get_content(layer),
                     .warnings = g_ptr_array_new_with_free_func(g_free)};
  return self;
}

void oz_saving_free(OzSaving *self) {
  oz_mask_layer_unref(self->layer);
  g_clear_pointer(&self->replaced_truth, oz_mask_layer_unref);
  g_free(self->path);
  g_object_unref(self->snapshot);
  g_ptr_array_unref(self->warnings);
  g_free(self);
}

static gboolean write_seg(OzSaving *self, GError **error) {
  const OzImage *image = self->layer->image;
  OzMask *mask = oz_snapshot_get_on_image(self->snapshot, error);
  if (mask == NULL)
    return FALSE;
  const OzExport export = {
      .path = self->path, .image = image, .is_saving = TRUE, .warnings = self->warnings};
  if (!oz_export_masks(&export, &mask, 1, error))
    return FALSE;
  self->is_incomplete = !oz_dicom_seg_holds_mask(mask, image);
  return TRUE;
}

gboolean oz_saving_write(OzSaving *self, GError **error) {
  const gboolean is_seg = oz_format_kind_for_output(self->path) == OZ_FORMAT_DICOM;
  if (is_seg ? !write_seg(self, error) : !oz_snapshot_save(self->snapshot, self->path, error))
    return FALSE;
  self->stamp = oz_file_stamp_take(self->path);
  return TRUE;
}

void oz_saving_finish(OzSaving *self, OzCase *open_case) {
  OzMaskLayer *layer = self->layer;
  if (!self->is_incomplete) {
    oz_mask_layer_mark_saved(layer, self->path);
    layer->stamp = self->stamp;
    layer->is_partial = FALSE;
    oz_mask_layer_set_saved_content(layer, self->content);
  }
  for (guint i = 0; i < open_case->layers->len; i++) {
    OzMaskLayer *other = open_case->layers->pdata[i];
    if ((other != layer || self->is_incomplete) && other->role == OZ_ROLE_MASK &&
        would_destroy(self->path, other->path)) {
      oz_mask_layer_mark_saved(other, NULL);
      oz_mask_layer_mark_unsaved(other);
    }
  }
}
