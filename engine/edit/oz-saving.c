#include "edit/oz-saving.h"

#include <glib/gi18n-lib.h>

#include "base/oz-error.h"
#include "io/oz-io.h"

static gboolean would_destroy(const char *path, const char *source) {
  return source != NULL && oz_io_is_part_of(path, source);
}

OzHazard oz_saving_find_hazard(const OzCase *open_case, const OzLayer *layer, const char *path) {
  if (would_destroy(path, open_case->path))
    return OZ_HAZARD_IMAGE;
  OzHazard hazard = g_file_test(path, G_FILE_TEST_EXISTS) ? OZ_HAZARD_FILE : OZ_HAZARD_NONE;
  if (layer->path != NULL && oz_io_same_file(path, layer->path)) {
    hazard = layer->is_partial ? OZ_HAZARD_MORE : OZ_HAZARD_NONE;
    if (!oz_stamp_equal(layer->stamp, oz_stamp_take(path)))
      hazard = OZ_HAZARD_CHANGED;
  }
  for (guint i = 0; i < open_case->layers->len; i++) {
    const OzLayer *other = open_case->layers->pdata[i];
    if (other != layer && would_destroy(path, other->path))
      hazard = MAX(hazard, other->role == OZ_ROLE_TRUTH ? OZ_HAZARD_TRUTH : OZ_HAZARD_OTHER_MASK);
  }
  return hazard;
}

OzSaving *oz_saving_new(const OzCase *open_case, OzLayer *layer, const char *path, GError **error) {
  if (would_destroy(path, open_case->path)) {
    oz_fail(error, OZ_ERROR_MISMATCH, _("This is the scan itself. Choose another name."));
    oz_error_name_file(error, path);
    return NULL;
  }
  OzSaving *self = g_new(OzSaving, 1);
  *self = (OzSaving){
      oz_layer_ref(layer), g_strdup(path), oz_layer_snapshot(layer), layer->content, {0}};
  return self;
}

void oz_saving_free(OzSaving *self) {
  oz_layer_unref(self->layer);
  g_free(self->path);
  g_object_unref(self->snapshot);
  g_free(self);
}

gboolean oz_saving_write(OzSaving *self, GError **error) {
  if (!oz_snapshot_save(self->snapshot, self->path, error))
    return FALSE;
  self->stamp = oz_stamp_take(self->path);
  return TRUE;
}

void oz_saving_finish(OzSaving *self, OzCase *open_case) {
  OzLayer *layer = self->layer;
  oz_layer_mark_saved(layer, self->path);
  layer->stamp = self->stamp;
  layer->is_partial = FALSE;
  layer->saved_content = self->content;
  layer->unsaved = layer->content != self->content;
  for (guint i = 0; i < open_case->layers->len; i++) {
    OzLayer *other = open_case->layers->pdata[i];
    if (other != layer && other->role == OZ_ROLE_MASK && would_destroy(self->path, other->path)) {
      oz_layer_mark_saved(other, NULL);
      oz_layer_mark_unsaved(other);
    }
  }
}
