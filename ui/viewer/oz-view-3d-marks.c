/* What the 3D pane says about itself: letters, the cube, the crosshair and structures' names. */
#include "ui/viewer/oz-view-3d-private.h"

#include <glib/gi18n.h>

#include "engine/mesh/oz-callouts.h"
#include "engine/report/oz-orientation-marker.h"
#include "ui/core/oz-annotations.h"

#define CROSSHAIR_COLOR 0x8fd3ff
#define CROSSHAIR_GAP 7  /* pixels left clear around its centre */
#define CROSSHAIR_STEP 3 /* pixels between looks at whether it is hidden */

#define MARKER_SHARE 0.075 /* of the pane's shorter side */
#define MIN_MARKER 24
#define MARGIN 6

#define MOST_NAMES 40
#define LEADER_DOT 1.5 /* its radius in pixels */

/* Labels */

static void set_text(GtkLabel *label, const char *text) {
  gtk_label_set_text(label, text);
  gtk_widget_set_visible(GTK_WIDGET(label), *text != '\0');
}

static const char *describe_status(OzView3d *self) {
  if (oz_frame_results_get_layer(self->results) == NULL)
    return _("Surfaces appear here once there is a mask");
  if (oz_frame_results_get_problem(self->results) != NULL)
    return oz_frame_results_get_problem(self->results);
  if (self->meshes == NULL)
    return _("Building the surfaces…");
  if ((self->previewed != NULL ? self->previewed : self->meshes)->len == 0)
    return _("Nothing is labelled here");
  return self->scene->len == 0 ? _("Every structure is hidden") : "";
}

void oz_view_3d_update_labels(OzView3d *self) {
  const OzMaskLayer *layer = oz_frame_results_get_layer(self->results);
  const gboolean is_oriented = layer != NULL && layer->image->oriented;
  GtkLabel *letters[OZ_N_SIDES] = {self->left_letter, self->right_letter, self->top_letter,
                                   self->bottom_letter};
  for (OzSide side = 0; side < OZ_N_SIDES; side++) {
    g_autofree char *text = is_oriented && self->picture != NULL
                                ? oz_orientation_marker_side_letters(&self->shown_camera, side)
                                : g_strdup("");
    set_text(letters[side], text);
  }
  const char *title = self->previewed != NULL ? _("3D · Preview") : _("3D");
  set_text(self->title_label,
           layer != NULL && layer->role == OZ_ROLE_TRUTH ? _("3D · Ground truth") : title);
  set_text(self->status_label, describe_status(self));
  gtk_widget_set_visible(self->buttons,
                         oz_view_3d_has_actors(self) && !oz_state_get_presenting(self->state));
  /* Among four panes, the axial one says so. The case can have gone before its layer. */
  const OzCase *open_case = oz_state_get_case(self->state);
  gtk_widget_set_visible(self->synthetic_label,
                         layer != NULL && open_case != NULL && open_case->path == NULL &&
                             oz_state_get_display(self->state)->layout != OZ_PANE_LAYOUT_FOUR);
  gtk_widget_set_visible(self->sides_button, is_oriented);
}

/* Marks */

/* The parts of an arm that are hidden, or the others. */
static void trace_arm(OzView3d *self, OzVec centre, OzVec direction, gboolean hidden, cairo_t *cr) {
  const OzCamera *camera = &self->shown_camera;
  const OzProjection projection = oz_camera_get_projection(camera);
  const float length = MIN(camera->radius * projection.pixels_per_mm, 2.0F * camera->size[0]);
  gboolean is_tracing = FALSE;
  for (int pixel = CROSSHAIR_GAP; pixel < length; pixel += CROSSHAIR_STEP) {
    OzVec place = centre + direction * (pixel / projection.pixels_per_mm);
    OzVec seen = oz_projection_place(&projection, place);
    gboolean belongs = oz_render_3d_hides(self->picture, place) == hidden;
    if (is_tracing && (!belongs || pixel + CROSSHAIR_STEP >= length))
      cairo_line_to(cr, seen[0], seen[1]);
    else if (!is_tracing && belongs)
      cairo_move_to(cr, seen[0], seen[1]);
    is_tracing = belongs;
  }
}

/* Its arms are where the three slices meet, and are faint behind the surfaces. */
static void draw_crosshair(OzView3d *self, const OzGrid *grid, cairo_t *cr) {
  const OzVec3 mm = oz_state_get_crosshair(self->state);
  const OzVec centre = {mm.x, mm.y, mm.z};
  cairo_set_line_width(cr, 1);
  for (int hidden = FALSE; hidden <= TRUE; hidden++) {
    for (int axis = 0; axis < 3; axis++) {
      OzVec direction =
          oz_unit((OzVec){grid->affine[0][axis], grid->affine[1][axis], grid->affine[2][axis]});
      trace_arm(self, centre, direction, hidden, cr);
      trace_arm(self, centre, -direction, hidden, cr);
    }
    oz_draw_set_color(cr, CROSSHAIR_COLOR, hidden ? 0.22 : 0.65);
    cairo_stroke(cr);
  }
  const OzProjection projection = oz_camera_get_projection(&self->shown_camera);
  OzVec seen = oz_projection_place(&projection, centre);
  cairo_arc(cr, seen[0], seen[1], CROSSHAIR_GAP / 2.0, 0, 2 * G_PI);
  oz_mark_stroke(cr, CROSSHAIR_COLOR, 1);
}

/* The cairo_rectangle_t of the pane's labels, its buttons and the cube. */
static GArray *list_reserved(OzView3d *self, const cairo_rectangle_t *cube) {
  GArray *boxes = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *cube), cube, 1);
  for (GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(self)); child != NULL;
       child = gtk_widget_get_next_sibling(child)) {
    graphene_rect_t bounds;
    if (!gtk_widget_get_visible(child) || GTK_IS_NATIVE(child) ||
        !gtk_widget_compute_bounds(child, GTK_WIDGET(self), &bounds))
      continue;
    cairo_rectangle_t box = {bounds.origin.x, bounds.origin.y, bounds.size.width,
                             bounds.size.height};
    g_array_append_val(boxes, box);
  }
  return boxes;
}

static void draw_leader(const OzCallout *callout, cairo_t *cr) {
  cairo_move_to(cr, callout->start[0], callout->start[1]);
  cairo_line_to(cr, callout->target[0], callout->target[1]);
  cairo_new_sub_path(cr);
  cairo_arc(cr, callout->target[0], callout->target[1], LEADER_DOT, 0, 2 * G_PI);
  oz_mark_stroke(cr, 0xffffff, 1);
}

/* As in the slices: the selected structure's, or all that fit. */
static void draw_names(OzView3d *self, const cairo_rectangle_t *cube, cairo_t *cr) {
  const OzRole role = oz_view_3d_get_role(self);
  const guint16 selected = oz_state_get_selected(self->state, role);
  const gboolean all = oz_state_get_display(self->state)->show_names;
  const int *size = self->shown_camera.size;
  const double scale = (double)size[0] / self->picture->camera.size[0];
  const GArray *anchors = self->picture->anchors;
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_object_unref);
  OzCallout callouts[MOST_NAMES];
  for (guint i = 0; i < anchors->len && texts->len < MOST_NAMES; i++) {
    const OzCaptionAnchor *anchor = &g_array_index(anchors, OzCaptionAnchor, i);
    const OzStructureTableRow *row = oz_state_find_row(self->state, role, anchor->label);
    if (row == NULL || !(all || anchor->label == selected))
      continue;
    PangoLayout *text = oz_mark_name_new(GTK_WIDGET(self));
    pango_layout_set_text(text, row->name, -1);
    const GdkRectangle box = oz_mark_text_box(text, 0, 0, size);
    callouts[texts->len] = (OzCallout){.target = {scale * anchor->x, scale * anchor->y},
                                       .box = {0, 0, box.width, box.height}};
    g_ptr_array_add(texts, text);
  }

  g_autoptr(GArray) reserved = list_reserved(self, cube);
  const OzCalloutArea area = {&self->picture->actors,
                              scale,
                              {size[0], size[1]},
                              (const cairo_rectangle_t *)reserved->data,
                              reserved->len};
  oz_callouts_place(callouts, texts->len, &area);
  for (guint i = 0; i < texts->len; i++)
    if (callouts[i].is_placed)
      draw_leader(&callouts[i], cr);
  for (guint i = 0; i < texts->len; i++) {
    const cairo_rectangle_t *box = &callouts[i].box;
    if (callouts[i].is_placed)
      oz_mark_text(cr, texts->pdata[i],
                   &(GdkRectangle){(int)lround(box->x), (int)lround(box->y), (int)box->width,
                                   (int)box->height},
                   0xffffff);
  }
}

void oz_view_3d_draw_marks(OzView3d *self, cairo_t *cr) {
  const OzImage *image = oz_frame_results_get_layer(self->results)->image;
  const OzDisplaySettings *display = oz_state_get_display(self->state);
  if (display->show_crosshair && display->layout == OZ_PANE_LAYOUT_FOUR)
    draw_crosshair(self, &image->grid, cr);

  const int *size = self->shown_camera.size;
  const double radius = MAX(MARKER_SHARE * MIN(size[0], size[1]), MIN_MARKER);
  const cairo_rectangle_t cube = {MARGIN, size[1] - MARGIN - 2 * radius, 2 * radius, 2 * radius};
  draw_names(self, &cube, cr);

  g_autoptr(PangoLayout) letters =
      gtk_widget_create_pango_layout(GTK_WIDGET(self->top_letter), NULL);
  if (image->oriented)
    oz_orientation_marker_draw(&self->shown_camera, cr, letters, cube.x + radius, cube.y + radius,
                               radius);
}
