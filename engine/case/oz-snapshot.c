#include "engine/case/oz-snapshot.h"

#include "engine/io/oz-io.h"

struct _OzSnapshot {
  GObject parent_instance;
  OzImage *image;
  OzMask *model; /* all but the labels of `packed` */
  OzRleMask *packed;

  GMutex lock; /* for these, which are NULL until `packed` has been expanded */
  OzMask *mask, *on_image;
};

G_DEFINE_FINAL_TYPE(OzSnapshot, oz_snapshot, G_TYPE_OBJECT)

static void oz_snapshot_finalize(GObject *object) {
  OzSnapshot *self = OZ_SNAPSHOT(object);
  oz_image_unref(self->image);
  g_clear_pointer(&self->model, oz_mask_unref);
  g_clear_pointer(&self->packed, oz_rle_mask_free);
  g_clear_pointer(&self->mask, oz_mask_unref);
  g_clear_pointer(&self->on_image, oz_mask_unref);
  g_mutex_clear(&self->lock);
  G_OBJECT_CLASS(oz_snapshot_parent_class)->finalize(object);
}

static void oz_snapshot_class_init(OzSnapshotClass *class) {
  G_OBJECT_CLASS(class)->finalize = oz_snapshot_finalize;
}

static void oz_snapshot_init(OzSnapshot *self) {
  g_mutex_init(&self->lock);
}

OzSnapshot *oz_snapshot_new_shared(OzImage *image, OzMask *mask, OzMask *on_image) {
  OzSnapshot *self = g_object_new(OZ_TYPE_SNAPSHOT, NULL);
  self->image = oz_image_ref(image);
  self->mask = oz_mask_ref(mask);
  self->on_image = oz_mask_ref(on_image);
  return self;
}

OzSnapshot *oz_snapshot_new_packed(OzImage *image, const OzMask *mask, const OzRleMask *packed) {
  OzSnapshot *self = g_object_new(OZ_TYPE_SNAPSHOT, NULL);
  self->image = oz_image_ref(image);
  self->model = oz_mask_new_like(mask);
  self->packed = oz_rle_mask_copy(packed);
  return self;
}

OzMask *oz_snapshot_get_mask(OzSnapshot *self, GError **error) {
  g_mutex_lock(&self->lock);
  if (self->mask == NULL) {
    self->mask = oz_rle_mask_expand(self->packed, self->model, error);
    self->on_image = self->mask != NULL ? oz_mask_ref(self->mask) : NULL;
  }
  OzMask *mask = self->mask;
  g_mutex_unlock(&self->lock);
  return mask;
}

OzMask *oz_snapshot_get_on_image(OzSnapshot *self, GError **error) {
  return oz_snapshot_get_mask(self, error) != NULL ? self->on_image : NULL;
}

gboolean oz_snapshot_save(OzSnapshot *self, const char *path, GError **error) {
  const OzMask *on_image = oz_snapshot_get_on_image(self, error);
  if (on_image == NULL)
    return FALSE;
  OzMask borrowed = *on_image;
  borrowed.grid = self->image->grid;
  borrowed.source = self->image->source;
  borrowed.oriented = self->image->oriented;
  return oz_io_save_mask(&borrowed, path, NULL, error);
}
