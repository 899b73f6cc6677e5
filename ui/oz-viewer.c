#include "oz-viewer.h"

#include <glib/gi18n.h>
#include <math.h>

struct _OzViewer {
  GtkBox parent_instance;

  OzSliceView *slice_view;
  GtkLabel *left_letter, *right_letter, *top_letter, *bottom_letter;
  GtkLabel *slice_label, *contrast_label, *zoom_label, *frame_label;
  GtkWidget *synthetic_label, *frame_bar;
  GtkAdjustment *slice, *frame;
};

static guint frame_changed_signal;

G_DEFINE_FINAL_TYPE(OzViewer, oz_viewer, GTK_TYPE_BOX)

static void take_text(GtkLabel *label, char *text) {
  gtk_label_set_label(label, text);
  gtk_widget_set_visible(GTK_WIDGET(label), *text != '\0');
  g_free(text);
}

static void view_changed_cb(OzViewer *self) {
  const OzView *view = oz_slice_view_get_view(self->slice_view);
  int frame = oz_slice_view_get_frame(self->slice_view);
  OzContrast contrast = oz_slice_view_get_contrast(self->slice_view);
  int decimals = (int)CLAMP(2 - floor(log10(contrast.width)), 0, 9);

  take_text(self->slice_label,
            g_strdup_printf(_("Slice %d of %d"), view->slice + 1, view->axes.size[2]));
  take_text(self->frame_label, g_strdup_printf(_("Frame %d of %d"), frame + 1,
                                               (int)gtk_adjustment_get_upper(self->frame) + 1));
  /* Translators: the width and level of the display window. */
  take_text(self->contrast_label, g_strdup_printf(_("W %.*f  L %.*f"), decimals, contrast.width,
                                                  decimals, contrast.level));
  take_text(self->zoom_label, g_strdup_printf(_("Zoom %.0f%%"), 100 * view->zoom));
  gtk_adjustment_set_value(self->slice, view->slice);
  gtk_adjustment_set_value(self->frame, frame);
}

static void slice_changed_cb(OzViewer *self) {
  int slice = (int)lround(gtk_adjustment_get_value(self->slice));
  if (slice != oz_slice_view_get_view(self->slice_view)->slice)
    oz_slice_view_set_slice(self->slice_view, slice);
}

static void frame_changed_cb(OzViewer *self) {
  int frame = (int)lround(gtk_adjustment_get_value(self->frame));
  if (frame != oz_slice_view_get_frame(self->slice_view))
    oz_slice_view_set_frame(self->slice_view, frame);
  g_signal_emit(self, frame_changed_signal, 0);
}

static void oz_viewer_class_init(OzViewerClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  g_type_ensure(OZ_TYPE_SLICE_VIEW);
  gtk_widget_class_set_css_name(widget_class, "viewer");
  gtk_widget_class_set_template_from_resource(widget_class, "/org/organza/Organza/oz-viewer.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzViewer, name)
  BIND(slice_view);
  BIND(left_letter);
  BIND(right_letter);
  BIND(top_letter);
  BIND(bottom_letter);
  BIND(slice_label);
  BIND(contrast_label);
  BIND(zoom_label);
  BIND(frame_label);
  BIND(synthetic_label);
  BIND(frame_bar);
  BIND(slice);
  BIND(frame);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, view_changed_cb);
  gtk_widget_class_bind_template_callback(widget_class, slice_changed_cb);
  gtk_widget_class_bind_template_callback(widget_class, frame_changed_cb);
  frame_changed_signal = g_signal_new("frame-changed", OZ_TYPE_VIEWER, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 0);
}

static void oz_viewer_init(OzViewer *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  /* A language written from the right must not swap the patient's sides. */
  gtk_widget_set_direction(GTK_WIDGET(self->left_letter), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction(GTK_WIDGET(self->right_letter), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction(gtk_widget_get_parent(GTK_WIDGET(self->slice_view)), GTK_TEXT_DIR_LTR);
}

void oz_viewer_set_image(OzViewer *self, OzImage *image, OzContrast contrast, gboolean synthetic) {
  /* The ranges come first, or the sliders would drag the new view into the old ones. */
  OzAxes axes = oz_grid_patient_axes(&image->grid);
  gtk_adjustment_set_upper(self->slice, axes.size[2] - 1);
  gtk_adjustment_set_upper(self->frame, image->n_frames - 1);
  oz_slice_view_set_image(self->slice_view, image, contrast);

  const OzView *view = oz_slice_view_get_view(self->slice_view);
  take_text(self->left_letter, oz_view_side_letters(view, OZ_SIDE_LEFT));
  take_text(self->right_letter, oz_view_side_letters(view, OZ_SIDE_RIGHT));
  take_text(self->top_letter, oz_view_side_letters(view, OZ_SIDE_TOP));
  take_text(self->bottom_letter, oz_view_side_letters(view, OZ_SIDE_BOTTOM));
  gtk_widget_set_visible(self->frame_bar, image->n_frames > 1);
  gtk_widget_set_visible(self->synthetic_label, synthetic);
}

OzSliceView *oz_viewer_get_slice_view(OzViewer *self) {
  return self->slice_view;
}
