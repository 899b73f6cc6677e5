#include "ui/edit/oz-edit-preview.h"

#include <glib/gi18n.h>

#include "engine/report/oz-draw.h"
#include "ui/core/oz-live-result.h"
#include "ui/edit/oz-preview-summary.h"

/* Premultiplied ARGB. What would go is darkened, and what would come has the structure's colour;
 * stripes tell both from what is there. */
#define REMOVED 0xc0000000U
#define ADDED_ALPHA 0xc0
#define STRIPE_PITCH 5 /* pixels */

/* One slice of the label edit, with a pixel for each voxel, or where it is resliced for each of
 * the pane's. */
typedef struct {
  cairo_surface_t *surface;
  OzView view;
  int frame;
} Picture;

struct _OzEditPreview {
  OzEdit *edit;
  void (*changed)(OzEdit *edit);

  OzMaskLayer *layer; /* NULL while stopped */
  guint64 revision;
  OzSnapshot *snapshot; /* kept, so that other settings need not expand it again */
  OzOperation operation;
  gboolean applies, is_provisional;

  OzLiveResult *live;
  GArray *label_edit;
  GPtrArray *frames; /* a label edit for each, where the operand has frames; else NULL */
  int axis;          /* across the slices that it was made for, or OZ_ALL_SLICES */
  GError *error;
  Picture pictures[OZ_N_PLANES];
};

typedef struct {
  OzOperation operation;
  OzImage *image;
  OzOperationContext *context;
  GArray *label_edit;
  GPtrArray *frames;
} Computing;

static void drop_label_edit(OzEditPreview *self) {
  g_clear_pointer(&self->label_edit, g_array_unref);
  g_clear_pointer(&self->frames, g_ptr_array_unref);
  g_clear_error(&self->error);
  for (int axis = 0; axis < 3; axis++)
    g_clear_pointer(&self->pictures[axis].surface, cairo_surface_destroy);
}

static void reset(OzEditPreview *self) {
  oz_live_result_cancel(self->live);
  drop_label_edit(self);
  g_clear_pointer(&self->layer, oz_mask_layer_unref);
  g_clear_object(&self->snapshot);
  g_clear_pointer(&self->operation.operand, oz_operand_unref);
}

void oz_edit_preview_free(OzEditPreview *self) {
  reset(self);
  oz_live_result_free(self->live);
  g_free(self);
}

void oz_edit_preview_stop(OzEditPreview *self) {
  if (self->layer == NULL)
    return;
  reset(self);
  self->applies = self->is_provisional = FALSE;
  self->changed(self->edit);
}

gboolean oz_edit_preview_is_started(const OzEditPreview *self) {
  return self->layer != NULL;
}

gboolean oz_edit_preview_is_of_mask_on_view(const OzEditPreview *self) {
  return self->layer == oz_edit_get_mask(self->edit);
}

void oz_edit_preview_set_provisional(OzEditPreview *self, gboolean is_provisional) {
  self->is_provisional = is_provisional;
}

gboolean oz_edit_preview_is_computing(const OzEditPreview *self) {
  return oz_live_result_is_busy(self->live);
}

gboolean oz_edit_preview_is_working(const OzEditPreview *self) {
  return self->is_provisional || oz_edit_preview_is_computing(self);
}

gboolean oz_edit_preview_is_applying(const OzEditPreview *self) {
  return self->applies && oz_edit_preview_is_working(self);
}

static gboolean changes_something(const OzEditPreview *self) {
  for (guint i = 0; self->frames != NULL && i < self->frames->len; i++)
    if (((const GArray *)self->frames->pdata[i])->len > 0)
      return TRUE;
  return self->label_edit != NULL && self->label_edit->len > 0;
}

gboolean oz_edit_preview_has_change(const OzEditPreview *self) {
  return oz_edit_preview_is_working(self) || changes_something(self);
}

const OzOperation *oz_edit_preview_get_operation(const OzEditPreview *self) {
  return self->layer != NULL ? &self->operation : NULL;
}

/* Computing */

static void computing_free(gpointer data) {
  Computing *computing = data;
  oz_image_unref(computing->image);
  g_clear_pointer(&computing->label_edit, g_array_unref);
  g_clear_pointer(&computing->frames, g_ptr_array_unref);
  oz_operand_unref(computing->operation.operand);
  oz_operation_context_free(computing->context);
  g_free(computing);
}

static gpointer prepare_cb(gpointer owner, OzMaskLayer *layers[OZ_N_ROLES]) {
  OzEditPreview *self = owner;
  Computing *computing = g_new(Computing, 1);
  *computing = (Computing){self->operation, oz_image_ref(self->layer->image),
                           oz_editor_get_context(self->edit->editor, &self->operation), NULL, NULL};
  oz_operand_ref(self->operation.operand);
  layers[OZ_ROLE_MASK] = self->layer;
  return computing;
}

static void compute_worker(gpointer data, OzSnapshot *const snapshots[OZ_N_ROLES],
                           GCancellable *cancellable, GError **error) {
  Computing *computing = data;
  const OzMask *mask = oz_snapshot_get_on_image(snapshots[OZ_ROLE_MASK], error);
  if (mask == NULL)
    return;
  if (computing->context->all_label_stats == NULL) {
    computing->label_edit = oz_operation_compute(&computing->operation, computing->image, mask,
                                                 computing->context, cancellable, error);
    return;
  }
  computing->frames = oz_operation_compute_frames(&computing->operation, computing->image, mask,
                                                  computing->context, cancellable, error);
  if (computing->frames != NULL)
    computing->label_edit = g_array_ref(computing->frames->pdata[computing->operation.frame]);
}

static void computed_cb(gpointer owner, gpointer data, const GError *error) {
  OzEditPreview *self = owner;
  Computing *computing = data;
  drop_label_edit(self);
  self->label_edit = g_steal_pointer(&computing->label_edit);
  self->frames = g_steal_pointer(&computing->frames);
  self->axis = computing->context->axis;
  self->error = error != NULL ? g_error_copy(error) : NULL;
  self->changed(self->edit);
  if (self->applies)
    oz_edit_preview_apply(self);
}

OzEditPreview *oz_edit_preview_new(OzEdit *edit, void (*changed)(OzEdit *edit)) {
  static const OzLiveResultKind kind = {prepare_cb, compute_worker, computed_cb, computing_free,
                                        NULL};
  OzEditPreview *self = g_new0(OzEditPreview, 1);
  self->edit = edit;
  self->changed = changed;
  self->live = oz_live_result_new(&kind, self);
  return self;
}

static gboolean is_current(const OzEditPreview *self) {
  return self->layer != NULL && self->layer == oz_edit_get_mask(self->edit) &&
         self->revision == self->layer->revision;
}

/* The last label edit stays on view until the next is ready, so that nothing flickers. */
void oz_edit_preview_start(OzEditPreview *self, const OzOperation *operation) {
  OzMaskLayer *layer = oz_edit_get_mask(self->edit);
  OzOperation prepared = *operation;
  GError *error = NULL;
  OzEdit *edit = self->edit;
  oz_editor_prepare(edit->editor, &prepared, &error);
  if (self == edit->preview && self->layer == NULL) {
    edit->preview_tool = edit->tool;
    edit->preview_tool_id = oz_toolbox_get_active(oz_state_get_toolbox(edit->state))->id;
  } else if (self == edit->preview && edit->tool != edit->preview_tool) {
    /* The editor has the setting of another tool by now. */
    prepared.rules.over = self->operation.rules.over;
    prepared.rules.over_label = self->operation.rules.over_label;
  }
  if (error == NULL && is_current(self) && oz_operation_equal(&prepared, &self->operation)) {
    if (self->is_provisional)
      self->changed(edit);
    return;
  }
  oz_operand_ref(prepared.operand);
  if (!is_current(self)) {
    reset(self);
    self->layer = oz_mask_layer_ref(layer);
    self->revision = layer->revision;
    self->snapshot = oz_mask_layer_snapshot(layer);
  }
  oz_operand_unref(self->operation.operand);
  self->operation = prepared;
  if (error != NULL) {
    oz_live_result_cancel(self->live);
    drop_label_edit(self);
    self->error = error;
  } else {
    oz_live_result_refresh(self->live);
  }
  self->applies &= error == NULL;
  self->changed(self->edit);
}

void oz_edit_preview_apply(OzEditPreview *self) {
  OzEdit *edit = self->edit;
  if (self->layer != oz_edit_get_mask(edit)) {
    oz_edit_preview_stop(self);
    return;
  }
  /* The user has gone on drawing meanwhile. */
  if (!is_current(self))
    oz_edit_preview_start(self, &self->operation);
  self->applies = TRUE;
  /* Prompts outlast a refusal, so that the user can unlock the structure and try again. */
  if (self->error != NULL && self->operation.kind == OZ_OPERATION_PROMPT) {
    self->applies = FALSE;
    oz_edit_report(edit, self->error);
    return;
  }
  if (oz_edit_preview_is_working(self))
    return;
  const gboolean has_change = changes_something(self);
  const OzOperation operation = self->operation;
  g_autoptr(GPtrArray) frames = g_steal_pointer(&self->frames);
  g_autoptr(GArray) label_edit = g_steal_pointer(&self->label_edit);
  g_autoptr(GError) error = g_steal_pointer(&self->error);
  oz_edit_preview_stop(self);
  /* These would at once preview doing the same again. */
  if (self == edit->preview && edit->tool == edit->preview_tool &&
      oz_edit_tool_previews_at_once(edit->tool) && error == NULL)
    oz_feature_host_choose_tool(edit->host, edit->last_tool);
  if (label_edit != NULL && !has_change)
    oz_feature_host_show_toast(edit->host, _("There was nothing to change"));
  else if (frames != NULL)
    oz_editor_apply_frames(edit->editor, &operation, frames, &error);
  else if (label_edit != NULL)
    oz_editor_apply_operation(edit->editor, &operation, label_edit, &error);
  oz_edit_report(edit, error);
}

/* Showing */

char *oz_edit_preview_describe(const OzEditPreview *self) {
  if (self->label_edit == NULL || (self->is_provisional && self->label_edit->len == 0))
    return g_strdup(self->error != NULL ? self->error->message : "");
  return oz_preview_describe_volume(self->label_edit, &self->layer->image->grid,
                                    self->operation.label);
}

const GArray *oz_edit_preview_get_label_edit(const OzEditPreview *self) {
  return self->label_edit != NULL && self->label_edit->len > 0 &&
                 self->layer == oz_edit_get_mask(self->edit)
             ? self->label_edit
             : NULL;
}

GArray *oz_edit_preview_get_shown(const OzEditPreview *self) {
  const int frame = oz_state_get_frame(self->edit->state);
  if (self->frames != NULL)
    return (guint)frame < self->frames->len ? self->frames->pdata[frame] : NULL;
  return frame == self->operation.frame ? self->label_edit : NULL;
}

OzView oz_edit_preview_get_view(const OzEditPreview *self) {
  OzState *state = self->edit->state;
  const gboolean has_seed = self->operation.kind < OZ_OPERATION_KEEP_LARGEST;
  const int axis = has_seed ? self->edit->seed_axis : self->axis;
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    const OzView view = oz_state_get_grid_view(state, plane);
    if (oz_view_get_grid_axis(&view, OZ_VIEW_THROUGH) == axis)
      return view;
  }
  return oz_state_get_grid_view(state, oz_view_acquired_plane(self->layer->image));
}

static guint32 added_pixel(guint32 color) {
  guint32 pixel = ADDED_ALPHA;
  for (int shift = 16; shift >= 0; shift -= 8)
    pixel = pixel << 8 | (color >> shift & 0xff) * ADDED_ALPHA / 0xff;
  return pixel;
}

static cairo_surface_t *draw_slice(const OzEditPreview *self, int axis, int slice,
                                   const int across[2]) {
  const GArray *label_edit = oz_edit_preview_get_shown(self);
  const int *size = self->layer->image->grid.size;
  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_ARGB32, size[across[0]], size[across[1]]);
  guint32 *pixels = (guint32 *)cairo_image_surface_get_data(surface);
  const size_t stride = cairo_image_surface_get_stride(surface) / sizeof *pixels;
  const guint32 added = added_pixel(oz_edit_get_color(self->edit, self->operation.label));
  for (guint i = 0; pixels != NULL && i < label_edit->len; i++) {
    const OzRun *run = &g_array_index(label_edit, OzRun, i);
    const size_t row = run->start / size[0];
    const int voxel[3] = {(int)(run->start % size[0]), (int)(row % size[1]), (int)(row / size[1])};
    if (slice < voxel[axis] || slice >= voxel[axis] + (axis == 0 ? (int)run->length : 1))
      continue;
    guint32 *first = pixels + voxel[across[1]] * stride + voxel[across[0]];
    for (size_t n = 0; n < (axis == 0 ? 1 : run->length); n++)
      first[n] = oz_preview_adds(run, self->operation.label) ? added : REMOVED;
  }
  cairo_surface_mark_dirty(surface);
  return surface;
}

/* Fills the polygon in which the slice cuts each run. */
static cairo_surface_t *draw_resliced(const OzEditPreview *self, const OzView *view) {
  const GArray *label_edit = oz_edit_preview_get_shown(self);
  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_ARGB32, view->size[0], view->size[1]);
  const guint32 color = oz_edit_get_color(self->edit, self->operation.label);
  /* A run that lies further from the slice than half a voxel's depth is not cut. */
  const OzVec3 normal = oz_view_get_normal(view), in_slice = oz_view_screen_to_point(view, 0, 0);
  double reach = 0;
  for (int axis = 0; axis < 3; axis++)
    reach += fabs(oz_vec3_dot(normal, oz_vec3_of_grid(&view->grid, axis))) / 2;
  const double rise = oz_vec3_dot(normal, oz_vec3_of_grid(&view->grid, 0));
  cairo_t *cr = cairo_create(surface);
  cairo_set_antialias(cr, CAIRO_ANTIALIAS_NONE);
  cairo_set_operator(cr, CAIRO_OPERATOR_SOURCE);
  for (guint i = 0; i < label_edit->len; i++) {
    const OzRun *run = &g_array_index(label_edit, OzRun, i);
    OzBox box;
    oz_grid_index_to_voxel(&view->grid, run->start, box.first);
    const double first =
        oz_vec3_dot(normal, oz_vec3_add(oz_vec3_of_voxel(&view->grid, box.first), -1, in_slice));
    const double last = first + (run->length - 1) * rise;
    if (MIN(first, last) > reach || MAX(first, last) < -reach)
      continue;
    oz_grid_index_to_voxel(&view->grid, run->start + run->length - 1, box.last);
    double corners[OZ_VIEW_MOST_CORNERS][2];
    for (int n = oz_view_cut_box(view, &box, corners); n-- > 0;)
      cairo_line_to(cr, corners[n][0], corners[n][1]);
    oz_draw_set_color(cr, oz_preview_adds(run, self->operation.label) ? color : 0,
                      ADDED_ALPHA / 255.0);
    cairo_fill(cr);
  }
  cairo_destroy(cr);
  return surface;
}

static gboolean still_shows(Picture *picture, const OzView *view) {
  if (picture->surface == NULL || !oz_view_has_same_slice(&picture->view, view))
    return FALSE;
  return oz_view_get_grid_axis(view, OZ_VIEW_THROUGH) >= 0 ||
         (memcmp(picture->view.size, view->size, sizeof view->size) == 0 &&
          !oz_view_copy_zoom_and_pan(&picture->view, view));
}

/* From a picture's pixels to the view's. */
static cairo_matrix_t place_picture(const OzView *view, const int across[2]) {
  double screen[3][2];
  for (int i = 0; i < 3; i++) {
    double corner[3] = {0};
    corner[across[0]] = (i == 1) - 0.5;
    corner[across[1]] = (i == 2) - 0.5;
    oz_view_grid_to_screen(view, corner, screen[i]);
  }
  return (cairo_matrix_t){screen[1][0] - screen[0][0],
                          screen[1][1] - screen[0][1],
                          screen[2][0] - screen[0][0],
                          screen[2][1] - screen[0][1],
                          screen[0][0],
                          screen[0][1]};
}

static cairo_pattern_t *stripes_new(void) {
  cairo_surface_t *tile =
      cairo_image_surface_create(CAIRO_FORMAT_ARGB32, STRIPE_PITCH, STRIPE_PITCH);
  guint32 *pixels = (guint32 *)cairo_image_surface_get_data(tile);
  for (int y = 0; y < STRIPE_PITCH; y++)
    pixels[y * STRIPE_PITCH + STRIPE_PITCH - 1 - y] = G_MAXUINT32;
  cairo_surface_mark_dirty(tile);
  cairo_pattern_t *stripes = cairo_pattern_create_for_surface(tile);
  cairo_pattern_set_extend(stripes, CAIRO_EXTEND_REPEAT);
  cairo_surface_destroy(tile);
  return stripes;
}

void oz_edit_preview_draw(gpointer data, const OzView *view, cairo_t *cr) {
  OzEditPreview *self = data;
  const int frame = oz_state_get_frame(self->edit->state);
  if (oz_edit_preview_get_shown(self) == NULL)
    return;
  const int axis = oz_view_get_grid_axis(view, OZ_VIEW_THROUGH);
  const int across[2] = {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2};
  Picture *picture = &self->pictures[view->plane];
  if (picture->frame != frame || !still_shows(picture, view)) {
    picture->frame = frame;
    cairo_surface_destroy(picture->surface);
    picture->view = *view;
    picture->surface =
        axis < 0 ? draw_resliced(self, view)
                 : draw_slice(self, axis, oz_view_slice_to_index(view, view->slice), across);
  }
  cairo_matrix_t matrix =
      axis < 0 ? (cairo_matrix_t){.xx = 1, .yy = 1} : place_picture(view, across);
  cairo_pattern_t *voxels = cairo_pattern_create_for_surface(picture->surface);
  cairo_pattern_t *stripes = stripes_new();
  cairo_matrix_invert(&matrix);
  cairo_pattern_set_matrix(voxels, &matrix);
  cairo_pattern_set_filter(voxels, CAIRO_FILTER_NEAREST);
  cairo_set_source(cr, voxels);
  cairo_paint(cr);
  cairo_set_source(cr, stripes);
  cairo_mask(cr, voxels);
  cairo_pattern_destroy(voxels);
  cairo_pattern_destroy(stripes);
}
