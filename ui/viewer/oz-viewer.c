#include "ui/viewer/oz-viewer.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/core/oz-state-scans.h"
#include "ui/core/oz-widget.h"
#include "ui/viewer/oz-legend.h"
#include "ui/viewer/oz-scan-heading.h"
#include "ui/viewer/oz-scan-link.h"
#include "ui/viewer/oz-view-3d.h"

#define PICTURE_SCALE 2
#define CAPTION_PADDING 3 /* pixels */

struct _OzViewer {
  GtkBox parent_instance;

  OzPane *axial, *coronal, *sagittal;
  GtkBox *fourth_pane, *scans, *own_side;
  GtkGrid *grid;
  OzLegend *legend;
  GtkWidget *picture_area, *play_bar, *play_button, *frame_scale, *leave_button;
  GtkLabel *frame_label;
  GtkAdjustment *frame;

  OzState *state; /* the player keeps it */
  OzPlayer *player;
  int picture_scale; /* of the picture that is being taken */

  /* These are made for the first prior. */
  GtkBox *other_side;
  GtkGrid *other_grid;
  OzPane *other_panes[OZ_N_PLANES];
  OzScanLink *link;
};

G_DEFINE_FINAL_TYPE(OzViewer, oz_viewer, GTK_TYPE_BOX)

OzPane *oz_viewer_get_pane(OzViewer *self, OzPlane plane) {
  return (OzPane *[]){self->axial, self->coronal, self->sagittal}[plane];
}

OzPane *oz_viewer_get_other_pane(OzViewer *self, OzPlane plane) {
  return self->other_panes[plane];
}

GtkBox *oz_viewer_get_fourth_pane(OzViewer *self) {
  return self->fourth_pane;
}

OzPlayer *oz_viewer_get_player(OzViewer *self) {
  return self->player;
}

static OzSliceView *slice_view(OzViewer *self, OzPlane plane, OzRole role) {
  return oz_pane_get_slice_view(oz_viewer_get_pane(self, plane), role);
}

void oz_viewer_focus(OzViewer *self) {
  if (oz_state_get_display(self->state)->layout == OZ_PANE_LAYOUT_3D)
    gtk_widget_grab_focus(gtk_widget_get_first_child(GTK_WIDGET(self->fourth_pane)));
  else
    gtk_widget_grab_focus(
        GTK_WIDGET(slice_view(self, oz_state_get_plane(self->state), OZ_ROLE_MASK)));
}

/* The layout */

static void place_pane(GtkGrid *grid, OzPane *pane, int column, int row) {
  GtkLayoutManager *manager = gtk_widget_get_layout_manager(GTK_WIDGET(grid));
  g_object_set(gtk_layout_manager_get_layout_child(manager, GTK_WIDGET(pane)), "column", column,
               "row", row, NULL);
}

/* Two scans stand side by side in one plane, and one over the other in three. The current scan
 * comes first, whichever is worked on. */
static void arrange_scans(OzViewer *self, OzPaneLayout layout) {
  const gboolean has_prior = oz_state_has_prior(self->state);
  const gboolean is_four = layout == OZ_PANE_LAYOUT_FOUR;
  GtkWidget *other = GTK_WIDGET(self->other_side);
  gtk_widget_set_visible(other, has_prior && layout != OZ_PANE_LAYOUT_3D);
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self->scans),
                                 is_four ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL);
  const gboolean is_current = oz_state_get_scan_role(self->state) == OZ_SCAN_CURRENT;
  gtk_box_reorder_child_after(self->scans, other, is_current ? GTK_WIDGET(self->own_side) : NULL);
  /* A grid asks for the width of all its columns, even of those whose panes are hidden. */
  const int step = is_four ? 1 : 0;
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    gtk_widget_set_visible(GTK_WIDGET(self->other_panes[plane]),
                           is_four || (int)layout == (int)plane);
    place_pane(self->other_grid, self->other_panes[plane], step * (int)plane, 0);
  }
  place_pane(self->grid, self->coronal, has_prior ? step : 0, has_prior ? 0 : 1);
  place_pane(self->grid, self->sagittal, has_prior ? 2 * step : 1, 0);
}

static void layout_changed_cb(OzViewer *self) {
  OzPaneLayout layout = oz_state_get_display(self->state)->layout;
  gboolean had_focus = gtk_widget_get_focus_child(self->picture_area) != NULL;
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    gtk_widget_set_visible(GTK_WIDGET(oz_viewer_get_pane(self, plane)),
                           layout == OZ_PANE_LAYOUT_FOUR || (int)layout == (int)plane);
  gtk_widget_set_visible(GTK_WIDGET(self->fourth_pane),
                         (layout == OZ_PANE_LAYOUT_FOUR && !oz_state_has_prior(self->state)) ||
                             layout == OZ_PANE_LAYOUT_3D);
  if (self->other_side != NULL)
    arrange_scans(self, layout);
  if (had_focus)
    oz_viewer_focus(self);
}

static void fourth_pane_pressed_cb(OzViewer *self, int n_press) {
  OzDisplaySettings *display = oz_state_get_display(self->state);
  if (n_press == 2)
    g_object_set(display, "layout",
                 display->layout == OZ_PANE_LAYOUT_FOUR ? OZ_PANE_LAYOUT_3D : OZ_PANE_LAYOUT_FOUR,
                 NULL);
}

/* A prior */

static void laid_out_cb(OzViewer *self) {
  if (self->link != NULL)
    oz_scan_link_follow_sizes(self->link);
}

static void realized_cb(OzViewer *self) {
  g_signal_connect_object(gtk_widget_get_frame_clock(GTK_WIDGET(self)), "layout",
                          G_CALLBACK(laid_out_cb), self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

/* They must hear of the prior's case as any pane does, and so come before it. */
static void add_other_side(OzViewer *self) {
  OzState *other = oz_state_get_other(self->state);
  self->other_grid = g_object_new(GTK_TYPE_GRID, "vexpand", TRUE, "column-homogeneous", TRUE,
                                  "column-spacing", 1, NULL);
  gtk_widget_add_css_class(GTK_WIDGET(self->other_grid), "panes");
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    self->other_panes[plane] = g_object_new(OZ_TYPE_PANE, NULL);
    oz_pane_bind(self->other_panes[plane], other, plane);
    gtk_grid_attach(self->other_grid, GTK_WIDGET(self->other_panes[plane]), plane, 0, 1, 1);
  }
  self->other_side = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
  gtk_box_append(self->other_side, oz_scan_heading_new(other, FALSE));
  gtk_box_append(self->other_side, GTK_WIDGET(self->other_grid));
  gtk_box_prepend(self->own_side, oz_scan_heading_new(self->state, TRUE));
  gtk_box_append(self->scans, GTK_WIDGET(self->other_side));
  self->link = oz_scan_link_new(
      self->state, (OzPane *[]){self->axial, self->coronal, self->sagittal}, self->other_panes);
}

static void prior_coming_cb(OzViewer *self) {
  if (self->other_side == NULL)
    add_other_side(self);
}

static void prior_changed_cb(OzViewer *self) {
  if (self->other_side != NULL)
    layout_changed_cb(self);
}

/* The play bar */

static void slider_moved_cb(OzViewer *self) {
  oz_state_set_frame(self->state, (int)lround(gtk_adjustment_get_value(self->frame)));
}

static void playing_changed_cb(OzViewer *self) {
  gboolean playing = oz_player_get_playing(self->player);
  const char *name = playing ? _("Pause") : _("Play");
  gtk_button_set_icon_name(GTK_BUTTON(self->play_button), playing
                                                              ? "media-playback-pause-symbolic"
                                                              : "media-playback-start-symbolic");
  oz_widget_set_tooltip(self->play_button, name);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->play_button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 name, -1);
}

static void update_play_bar(OzViewer *self, const OzImage *image) {
  int frame = oz_state_get_frame(self->state);
  gboolean cine = image->n_frames > 1, presenting = oz_state_get_presenting(self->state);
  g_autofree char *text = g_strdup_printf(_("Frame %d of %d"), frame + 1, image->n_frames);
  gtk_label_set_label(self->frame_label, text);
  g_signal_handlers_block_by_func(self->frame, slider_moved_cb, self);
  gtk_adjustment_set_upper(self->frame, image->n_frames - 1);
  gtk_adjustment_set_value(self->frame, frame);
  g_signal_handlers_unblock_by_func(self->frame, slider_moved_cb, self);
  gtk_widget_set_visible(self->frame_scale, cine);
  gtk_widget_set_visible(self->leave_button, presenting);
  gtk_widget_set_hexpand(self->leave_button, !cine);
  gtk_widget_set_visible(self->play_bar, cine || presenting);
}

static void frame_changed_cb(OzViewer *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  if (open_case != NULL)
    update_play_bar(self, open_case->image);
}

/* The pane that was large for the last scan may cut across this one's slices, and surfaces would
 * show nothing of it. */
static void case_changed_cb(OzViewer *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  OzDisplaySettings *display = oz_state_get_display(self->state);
  if (open_case != NULL && display->layout != OZ_PANE_LAYOUT_FOUR &&
      !oz_state_is_swapping(self->state))
    g_object_set(display, "layout", oz_view_acquired_plane(open_case->image), NULL);
}

/* Pictures */

static void add_to_picture(OzViewer *self, GtkSnapshot *snapshot, gpointer widget) {
  graphene_rect_t bounds;
  if (!gtk_widget_get_mapped(widget) ||
      !gtk_widget_compute_bounds(widget, self->picture_area, &bounds))
    return;
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot, &bounds.origin);
  if (OZ_IS_SLICE_VIEW(widget))
    oz_slice_view_export(widget, snapshot, self->picture_scale);
  else if (OZ_IS_SCAN_HEADING(widget))
    oz_scan_heading_export(widget, snapshot);
  else if (OZ_IS_VIEW_3D(widget))
    oz_view_3d_export(widget, snapshot, self->picture_scale);
  else
    GTK_WIDGET_GET_CLASS(widget)->snapshot(widget, snapshot);
  gtk_snapshot_restore(snapshot);
}

/* Under a node that scales, cairo 1.16 loses part of what the panes drew with it. */
static GdkTexture *render_node(GskRenderNode *node, int scale, int width, int height) {
  const int stride = width * (int)sizeof(guint32);
  guchar *pixels = g_malloc0_n(height, stride);
  cairo_surface_t *surface =
      cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, width, height, stride);
  cairo_surface_set_device_scale(surface, scale, scale);
  cairo_t *cr = cairo_create(surface);
  cairo_paint(cr);
  gsk_render_node_draw(node, cr);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, (gsize)height * stride);
  return gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, bytes, stride);
}

/* Below the panes. Returns the height that it adds. */
static int add_frame_number(OzViewer *self, GtkSnapshot *snapshot) {
  if (oz_state_get_case(self->state)->image->n_frames == 1)
    return 0;
  g_autoptr(PangoLayout) text =
      gtk_widget_create_pango_layout(GTK_WIDGET(self), gtk_label_get_text(self->frame_label));
  int width, height;
  pango_layout_get_pixel_size(text, &width, &height);
  gtk_snapshot_translate(
      snapshot, &GRAPHENE_POINT_INIT((gtk_widget_get_width(self->picture_area) - width) / 2.0f,
                                     gtk_widget_get_height(self->picture_area) + CAPTION_PADDING));
  gtk_snapshot_append_layout(snapshot, text, &(GdkRGBA){1, 1, 1, 1});
  return height + 2 * CAPTION_PADDING;
}

static void add_prior_to_picture(OzViewer *self, GtkSnapshot *snapshot) {
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    for (OzRole role = 0; role < OZ_N_ROLES; role++)
      add_to_picture(self, snapshot, oz_pane_get_slice_view(self->other_panes[plane], role));
  add_to_picture(self, snapshot, gtk_widget_get_first_child(GTK_WIDGET(self->own_side)));
  add_to_picture(self, snapshot, gtk_widget_get_first_child(GTK_WIDGET(self->other_side)));
}

GdkTexture *oz_viewer_take_picture(OzViewer *self) {
  return oz_viewer_take_scaled_picture(self, PICTURE_SCALE);
}

GdkTexture *oz_viewer_take_scaled_picture(OzViewer *self, int scale) {
  self->picture_scale = scale;
  GtkSnapshot *snapshot = gtk_snapshot_new();
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    for (OzRole role = 0; role < OZ_N_ROLES; role++)
      add_to_picture(self, snapshot, slice_view(self, plane, role));
  add_to_picture(self, snapshot, gtk_widget_get_first_child(GTK_WIDGET(self->fourth_pane)));
  if (self->other_side != NULL)
    add_prior_to_picture(self, snapshot);
  add_to_picture(self, snapshot, self->legend);
  const int height = gtk_widget_get_height(self->picture_area) + add_frame_number(self, snapshot);
  g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
  return render_node(node, scale, scale * gtk_widget_get_width(self->picture_area), scale * height);
}

/* The type */

static void oz_viewer_dispose(GObject *object) {
  g_clear_pointer(&OZ_VIEWER(object)->link, oz_scan_link_free);
  G_OBJECT_CLASS(oz_viewer_parent_class)->dispose(object);
}

static void oz_viewer_finalize(GObject *object) {
  g_clear_object(&OZ_VIEWER(object)->player);
  G_OBJECT_CLASS(oz_viewer_parent_class)->finalize(object);
}

static void oz_viewer_class_init(OzViewerClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_viewer_dispose;
  G_OBJECT_CLASS(klass)->finalize = oz_viewer_finalize;
  g_type_ensure(OZ_TYPE_LEGEND);
  g_type_ensure(OZ_TYPE_PANE);
  gtk_widget_class_set_css_name(widget_class, "viewer");
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/viewer/oz-viewer.ui");
#define BIND(name) gtk_widget_class_bind_template_child(widget_class, OzViewer, name)
  BIND(axial);
  BIND(coronal);
  BIND(sagittal);
  BIND(fourth_pane);
  BIND(scans);
  BIND(own_side);
  BIND(grid);
  BIND(legend);
  BIND(picture_area);
  BIND(play_bar);
  BIND(play_button);
  BIND(frame_scale);
  BIND(leave_button);
  BIND(frame_label);
  BIND(frame);
#undef BIND
  gtk_widget_class_bind_template_callback(widget_class, fourth_pane_pressed_cb);
  gtk_widget_class_bind_template_callback(widget_class, slider_moved_cb);
}

static void oz_viewer_init(OzViewer *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

void oz_viewer_bind(OzViewer *self, OzState *state) {
  self->state = state;
  self->player = oz_player_new(state);
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    oz_pane_bind(oz_viewer_get_pane(self, plane), state, plane);
  oz_legend_bind(self->legend, state);
  oz_state_connect_object(state, "notify::case", G_CALLBACK(case_changed_cb), self);
  oz_state_connect_object(state, "notify::frame notify::presenting", G_CALLBACK(frame_changed_cb),
                          self);
  g_signal_connect_object(oz_state_get_display(state), "notify::layout",
                          G_CALLBACK(layout_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->player, "notify::playing", G_CALLBACK(playing_changed_cb), self,
                          G_CONNECT_SWAPPED);
  oz_state_connect_object(state, "prior-coming", G_CALLBACK(prior_coming_cb), self);
  oz_state_connect_object(state, "prior-changed", G_CALLBACK(prior_changed_cb), self);
  g_signal_connect(self, "realize", G_CALLBACK(realized_cb), NULL);
  playing_changed_cb(self);
}
