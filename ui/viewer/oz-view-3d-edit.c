/* What editing needs of the 3D pane: surfaces that follow a preview, and the pointer for a tool. */
#include "engine/labels/oz-polygon.h"
#include "engine/mesh/oz-mesh-preview.h"
#include "ui/core/oz-annotations.h"
#include "ui/viewer/oz-view-3d-private.h"

/* A label edit with more runs, as a threshold in noise has, takes too long to mesh. */
#define MOST_RUNS (1 << 20)

typedef struct {
  GArray *meshes, *label_edit;
  OzGrid grid;
  GArray *result;
} Meshing;

static void meshing_free(gpointer data) {
  Meshing *meshing = data;
  g_array_unref(meshing->meshes);
  g_array_unref(meshing->label_edit);
  g_clear_pointer(&meshing->result, g_array_unref);
  g_free(meshing);
}

static void mesh_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Meshing *meshing = data;
  meshing->result =
      oz_mesh_preview_new(meshing->meshes, &meshing->grid, meshing->label_edit, cancellable, error);
}

/* Takes them. */
static void show(OzView3d *self, GArray *meshes) {
  if (meshes == self->previewed)
    return;
  g_clear_pointer(&self->previewed, g_array_unref);
  self->previewed = meshes;
  /* A camera that drew back for a preview returns after it. */
  if (meshes == NULL && self->is_aimed_at_preview)
    self->is_aimed = FALSE;
  const float radius = self->camera.radius;
  oz_view_3d_set_scene(self);
  self->is_aimed_at_preview =
      meshes != NULL && (self->is_aimed_at_preview || self->camera.radius != radius);
  oz_view_3d_update_labels(self);
}

static void meshed_cb(gpointer self, gpointer data, const GError *error) {
  show(self, g_steal_pointer(&((Meshing *)data)->result));
}

void oz_view_3d_update_preview(OzView3d *self) {
  static const OzJobKind kind = {mesh_worker, meshed_cb, meshing_free};
  const OzMaskLayer *layer = oz_frame_results_get_layer(self->results);
  oz_job_cancel(&self->previewing);
  const guint n_runs = self->label_edit != NULL ? self->label_edit->len : 0;
  if (n_runs == 0 || n_runs > MOST_RUNS || self->meshes == NULL || layer == NULL ||
      layer->role != OZ_ROLE_MASK || !gtk_widget_get_mapped(GTK_WIDGET(self)) ||
      !oz_grid_equal(&layer->mask->grid, &layer->image->grid)) {
    show(self, NULL);
    return;
  }
  Meshing *meshing = g_new(Meshing, 1);
  *meshing =
      (Meshing){g_array_ref(self->meshes), g_array_ref(self->label_edit), layer->image->grid, NULL};
  oz_job_start(&self->previewing, &kind, self, meshing);
}

void oz_view_3d_set_preview(OzFeatureHost *host, GArray *label_edit) {
  OzView3d *self = g_object_get_data(G_OBJECT(host), OZ_VIEW_3D_KEY);
  if (self == NULL || self->label_edit == label_edit)
    return;
  g_clear_pointer(&self->label_edit, g_array_unref);
  self->label_edit = label_edit != NULL ? g_array_ref(label_edit) : NULL;
  oz_view_3d_update_preview(self);
}

/* Tools */

static void drop_outline(OzView3d *self) {
  g_clear_pointer(&self->outline, g_array_unref);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void oz_view_3d_set_tool(OzFeatureHost *host, const OzView3dTool *tool, gpointer data) {
  OzView3d *self = g_object_get_data(G_OBJECT(host), OZ_VIEW_3D_KEY);
  if (self == NULL)
    return;
  self->tool = tool != NULL ? *tool : (OzView3dTool){0};
  self->tool_data = data;
  drop_outline(self);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), tool != NULL ? "crosshair" : NULL);
}

void oz_view_3d_extend_outline(OzView3d *self, double x, double y) {
  if (self->outline == NULL)
    self->outline = g_array_new(FALSE, FALSE, sizeof(OzPixelPoint));
  g_array_append_val(self->outline, ((OzPixelPoint){x, y}));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void oz_view_3d_end_outline(OzView3d *self) {
  g_autoptr(GArray) outline = g_steal_pointer(&self->outline);
  const OzProjection projection = oz_camera_get_projection(&self->shown_camera);
  drop_outline(self);
  if (outline != NULL && self->has_dragged && self->picture != NULL)
    self->tool.outlined(self->tool_data, &projection, outline);
}

void oz_view_3d_draw_outline(OzView3d *self, cairo_t *cr) {
  if (self->outline == NULL)
    return;
  cairo_new_path(cr);
  for (guint i = 0; i < self->outline->len; i++) {
    const OzPixelPoint corner = g_array_index(self->outline, OzPixelPoint, i);
    cairo_line_to(cr, corner.x, corner.y);
  }
  cairo_close_path(cr);
  oz_mark_stroke(cr, 0xffffff, 1.5);
}
