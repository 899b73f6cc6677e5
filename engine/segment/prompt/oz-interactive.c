#include "engine/segment/prompt/oz-interactive.h"

#include "engine/labels/oz-row-runs-geometry.h"
#include "engine/segment/patches/oz-sliding-window.h"
#include "engine/segment/prompt/oz-interactive-cover.h"
#include "engine/segment/prompt/oz-interactive-marks.h"
#include "engine/segment/prompt/oz-interactive-pass.h"

#define ZOOM_STEP 1.5
#define MOST_ZOOM 4
/* A change that a cube of this radius does not fit into earns no patch of its own. */
#define LEAST_CHANGE_RADIUS 2

struct _OzInteractive {
  const OzGrid *grid;
  OzInteractivePass pass;
  const void *measured; /* the voxels of the frame that the intensity is for */
};

OzInteractive *oz_interactive_new(const OzModel *model, const OzGrid *grid) {
  OzInteractive *self = g_new0(OzInteractive, 1);
  const OzAxes network = oz_sliding_window_find_axes(grid, model);
  self->grid = grid;
  self->pass = (OzInteractivePass){.model = model, .axes = {.origin = network.origin}};
  for (int axis = 0; axis < 3; axis++) {
    self->pass.axes.size[axis] = network.size[2 - axis];
    self->pass.axes.stride[axis] = network.stride[2 - axis];
    self->pass.axes.grid_axis[axis] = network.grid_axis[2 - axis];
    self->pass.patch[axis] = model->plans->patch[2 - axis];
    self->pass.scan.last[axis] = network.size[2 - axis] - 1;
  }
  return self;
}

void oz_interactive_free(OzInteractive *self) {
  g_free(self);
}

/* Whatever its plans say, nnInteractive takes the z-score of the box around what is not 0. */
static gboolean measure(OzInteractive *self, OzVoxels voxels, GError **error) {
  if (self->measured == voxels.data)
    return TRUE;
  const OzPlans plans = {.n_channels = 1, .channels = {{.normalisation = OZ_NORMALISE_Z_SCORE}}};
  const OzChannels channels = {1, {voxels}};
  if (!oz_intensity_measure(self->grid, &channels, &plans, &self->pass.intensity, error))
    return FALSE;
  self->measured = voxels.data;
  return TRUE;
}

/* Returns the zoom that shows the prompt with a third of a patch to spare. */
static double aim(const OzInteractivePass *pass, const OzPrompt *prompt, int centre[3]) {
  const OzBox box =
      oz_interactive_marks_find_box(pass->model->prompt_encoding, &pass->axes, prompt);
  const gboolean is_click = oz_interactive_marks_is_click(prompt);
  double zoom = 1;
  for (int axis = 0; axis < 3; axis++) {
    const int size = oz_box_size(&box, axis), needed = size + pass->patch[axis] / 3;
    centre[axis] = is_click ? box.first[axis] : (int)nearbyint(box.first[axis] + size / 2.0);
    zoom = fmax(zoom, (double)needed / pass->patch[axis]);
  }
  return fmin(zoom, MOST_ZOOM);
}

/* Takes `runs`, and gives them the voxels of `inside` in place of their own in the box. */
static GArray *replace(GArray *runs, const OzBox *box, const GArray *inside) {
  g_autoptr(GArray) before = runs, old = oz_row_runs_clip(before, box);
  g_autoptr(GArray) outside = oz_row_runs_subtract(before, old);
  return oz_row_runs_unite(outside, inside);
}

/* The centres of the patches for what a zoomed answer has changed. There is always one. */
static GArray *plan_patches(const OzInteractivePass *pass, const int centre[3], const OzBox *seen,
                            const GArray *before, const GArray *coarse) {
  g_autoptr(GArray) old = oz_row_runs_clip(before, seen);
  g_autoptr(GArray) gained = oz_row_runs_subtract(coarse, old);
  g_autoptr(GArray) lost = oz_row_runs_subtract(old, coarse);
  g_autoptr(GArray) changed = oz_row_runs_unite(gained, lost);
  g_autoptr(GArray) thick = oz_row_runs_open(changed, LEAST_CHANGE_RADIUS, seen);
  GArray *centres = oz_interactive_cover(thick, pass->patch);
  if (centres->len == 0)
    g_array_append_vals(centres, centre, 1);
  return centres;
}

/* The zoomed answer only guides the patches, each of which also sees those before it. Between them
 * the mask stays as it was. */
static GArray *refine(const OzInteractivePass *pass, const int centre[3], const OzBox *view,
                      const guint8 *zoomed, const GArray *before, GError **error) {
  const OzBox seen = oz_box_intersect(view, &pass->scan);
  g_autoptr(GArray) coarse = oz_interactive_pass_enlarge(pass, view, zoomed, &seen);
  g_autoptr(GArray) centres = plan_patches(pass, centre, &seen, before, coarse);
  g_autoptr(GArray) guide = replace(g_array_copy((GArray *)before), &seen, coarse);
  g_autoptr(GArray) result = g_array_copy((GArray *)before);
  for (guint i = 0; i < centres->len; i++) {
    const int *place = (const int *)centres->data + (size_t)3 * i;
    g_autofree guint8 *labels = oz_interactive_pass_run(pass, place, 1, guide, error);
    if (labels == NULL)
      return NULL;
    const OzBox box = oz_interactive_pass_find_view(pass, place, 1);
    g_autoptr(GArray) found = oz_interactive_pass_enlarge(pass, &box, labels, &box);
    guide = replace(guide, &box, found);
    result = replace(result, &box, found);
  }
  return g_steal_pointer(&result);
}

/* The result can reach beyond the scan. */
static GArray *predict(const OzInteractivePass *pass, const OzPrompt *latest, const GArray *before,
                       GError **error) {
  int centre[3];
  double zoom = aim(pass, latest, centre);
  while (TRUE) {
    const OzBox view = oz_interactive_pass_find_view(pass, centre, zoom);
    g_autofree guint8 *labels = oz_interactive_pass_run(pass, centre, zoom, before, error);
    if (labels == NULL)
      return NULL;
    if (zoom < MOST_ZOOM && oz_interactive_pass_changes_face(pass, &view, labels, before)) {
      zoom = fmin(zoom * ZOOM_STEP, MOST_ZOOM);
    } else if (zoom > 1) {
      return refine(pass, centre, &view, labels, before, error);
    } else {
      g_autoptr(GArray) found = oz_interactive_pass_enlarge(pass, &view, labels, &view);
      return replace(g_array_copy((GArray *)before), &view, found);
    }
  }
}

GArray *oz_interactive_answer(OzInteractive *self, const OzPromptPass *common, const GArray *before,
                              GError **error) {
  if (!measure(self, common->voxels, error))
    return NULL;
  OzInteractivePass pass = self->pass;
  g_autoptr(GArray) marks = oz_interactive_marks_new(pass.model->prompt_encoding, &pass.axes,
                                                     common->prompts, common->n_prompts, error);
  if (marks == NULL)
    return NULL;
  pass.common = common;
  pass.marks = marks;
  g_autoptr(GArray) mask =
      before != NULL ? oz_row_runs_to_axes(before, &pass.axes) : oz_row_runs_new();
  g_autoptr(GArray) found = predict(&pass, common->prompts[common->n_prompts - 1], mask, error);
  if (found == NULL)
    return NULL;
  g_autoptr(GArray) in_scan = oz_row_runs_clip(found, &pass.scan);
  return oz_row_runs_from_axes(in_scan, &pass.axes);
}
