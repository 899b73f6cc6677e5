#include "oz-slice-view-private.h"

#define OUTLINE_WIDTH 2 /* in the widget's pixels */

enum { CHANGED, POINTER_MOVED, N_SIGNALS };
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE(OzSliceView, oz_slice_view, GTK_TYPE_WIDGET)

static void invalidate(OzSliceView *self) {
  g_clear_object(&self->picture);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void oz_slice_view_changed(OzSliceView *self) {
  invalidate(self);
  g_signal_emit(self, signals[CHANGED], 0);
  oz_slice_view_pointer_moved(self);
}

void oz_slice_view_pointer_moved(OzSliceView *self) {
  g_signal_emit(self, signals[POINTER_MOVED], 0);
}

static const guint16 *labels_on_view(OzSliceView *self, const OzOverlay *overlay) {
  return overlay->mask != NULL ? overlay->mask->labels[self->frame] : NULL;
}

/* GTK would blur the edges of labels if it scaled a texture, so this one has the screen's pixels.
 */
static GdkTexture *render_picture(OzSliceView *self) {
  int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
  OzView view = self->view;
  view.size[0] *= scale;
  view.size[1] *= scale;
  size_t stride = view.size[0] * sizeof(guint32);
  guint32 *pixels = g_malloc_n(view.size[1], stride);

  OzVoxels frame = oz_image_frame(self->image, self->frame);
  oz_render_image(&view, &frame, self->contrast, pixels);
  const guint16 *labels = labels_on_view(self, &self->fill);
  if (labels != NULL)
    oz_render_fill(&view, labels, g_bytes_get_data(self->fill.palette, NULL), self->opacity,
                   pixels);
  labels = labels_on_view(self, &self->outline);
  if (labels != NULL)
    oz_render_outline(&view, labels, g_bytes_get_data(self->outline.palette, NULL),
                      OUTLINE_WIDTH * scale, pixels);

  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, view.size[1] * stride);
  return gdk_memory_texture_new(view.size[0], view.size[1], GDK_MEMORY_DEFAULT, bytes, stride);
}

static void oz_slice_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  OzSliceView *self = OZ_SLICE_VIEW(widget);
  if (self->image == NULL)
    return;
  if (self->picture == NULL)
    self->picture = render_picture(self);
  gtk_snapshot_append_texture(snapshot, self->picture,
                              &GRAPHENE_RECT_INIT(0, 0, self->view.size[0], self->view.size[1]));
}

static void oz_slice_view_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  OzSliceView *self = OZ_SLICE_VIEW(widget);
  if (width == self->view.size[0] && height == self->view.size[1])
    return;
  self->view.size[0] = MAX(width, 1);
  self->view.size[1] = MAX(height, 1);
  invalidate(self);
}

static void set_overlay(OzOverlay *overlay, OzOverlay value) {
  if (value.mask != NULL) {
    oz_mask_ref(value.mask);
    g_bytes_ref(value.palette);
  }
  if (overlay->mask != NULL) {
    oz_mask_unref(overlay->mask);
    g_bytes_unref(overlay->palette);
  }
  *overlay = value;
}

static void oz_slice_view_finalize(GObject *object) {
  OzSliceView *self = OZ_SLICE_VIEW(object);
  set_overlay(&self->fill, (OzOverlay){0});
  set_overlay(&self->outline, (OzOverlay){0});
  g_clear_pointer(&self->image, oz_image_unref);
  g_clear_object(&self->picture);
  G_OBJECT_CLASS(oz_slice_view_parent_class)->finalize(object);
}

static void oz_slice_view_class_init(OzSliceViewClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->finalize = oz_slice_view_finalize;
  widget_class->snapshot = oz_slice_view_snapshot;
  widget_class->size_allocate = oz_slice_view_size_allocate;
  gtk_widget_class_set_css_name(widget_class, "sliceview");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  signals[CHANGED] = g_signal_new("changed", OZ_TYPE_SLICE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
  signals[POINTER_MOVED] = g_signal_new("pointer-moved", OZ_TYPE_SLICE_VIEW, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void oz_slice_view_init(OzSliceView *self) {
  gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), "crosshair");
  g_signal_connect(self, "notify::scale-factor", G_CALLBACK(invalidate), NULL);
  oz_slice_view_init_input(self);
}

void oz_slice_view_set_image(OzSliceView *self, OzImage *image, OzContrast contrast) {
  oz_image_ref(image);
  g_clear_pointer(&self->image, oz_image_unref);
  self->image = image;
  self->view = oz_view_new(image, OZ_PLANE_AXIAL, self->view.size[0], self->view.size[1]);
  self->frame = 0;
  self->contrast = self->first_contrast = self->contrast_before_drag = contrast;
  oz_slice_view_set_overlays(self, (OzOverlay){0}, 0, (OzOverlay){0});
  oz_slice_view_changed(self);
}

void oz_slice_view_set_overlays(OzSliceView *self, OzOverlay fill, double opacity,
                                OzOverlay outline) {
  set_overlay(&self->fill, fill);
  set_overlay(&self->outline, outline);
  self->opacity = opacity;
  invalidate(self);
}

const OzView *oz_slice_view_get_view(OzSliceView *self) {
  return &self->view;
}

OzContrast oz_slice_view_get_contrast(OzSliceView *self) {
  return self->contrast;
}

int oz_slice_view_get_frame(OzSliceView *self) {
  return self->frame;
}

void oz_slice_view_set_frame(OzSliceView *self, int frame) {
  self->frame = CLAMP(frame, 0, self->image->n_frames - 1);
  oz_slice_view_changed(self);
}

void oz_slice_view_set_slice(OzSliceView *self, int slice) {
  oz_view_set_slice(&self->view, slice);
  oz_slice_view_changed(self);
}

void oz_slice_view_show_voxel(OzSliceView *self, const int voxel[3]) {
  oz_view_show_voxel(&self->view, voxel);
  oz_slice_view_changed(self);
}

void oz_slice_view_reset(OzSliceView *self) {
  oz_view_fit(&self->view);
  self->contrast = self->first_contrast;
  oz_slice_view_changed(self);
}

gboolean oz_slice_view_get_pointer_voxel(OzSliceView *self, int voxel[3]) {
  return self->has_pointer &&
         oz_view_screen_to_voxel(&self->view, self->pointer[0], self->pointer[1], voxel);
}
