/* Which slices a report shows: first those that make a point, then those that show the most. */
#include "engine/report/oz-report-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/metrics/oz-error-profile.h"

/* Of a picture's side, which the labels' box fills when they are small in the image. */
#define LABELLED_SHARE 0.68
#define MAX_ZOOM 4.0

typedef struct {
  const OzReportInput *input;
  const GPtrArray *regions; /* on the image's grid */
  OzBox box;                /* around them all */
  int side;
  GArray *slices;
} Choice;

static void key_slice_clear(gpointer data) {
  g_free(((OzKeySlice *)data)->reason);
}

static void find_box(Choice *choice) {
  choice->box = OZ_BOX_EMPTY;
  for (guint i = 0; i < choice->regions->len; i++)
    oz_box_union(&choice->box, &((const OzRegion *)choice->regions->pdata[i])->box);
  if (oz_box_is_empty(&choice->box))
    choice->box = oz_box_of_grid(&choice->input->report->image->grid);
}

static OzView whole_view(const Choice *choice, OzPlane plane) {
  return oz_view_new(choice->input->report->image, plane, choice->side, choice->side);
}

static OzView close_view(const Choice *choice, OzPlane plane) {
  OzView view = whole_view(choice, plane);
  double a[2], b[2];
  oz_view_voxel_to_screen(&view, choice->box.first, a);
  oz_view_voxel_to_screen(&view, choice->box.last, b);
  double zoom = LABELLED_SHARE * choice->side / MAX(MAX(fabs(a[0] - b[0]), fabs(a[1] - b[1])), 1);
  if (zoom > 1.1) {
    oz_view_pan(&view, (choice->side - a[0] - b[0]) / 2, (choice->side - a[1] - b[1]) / 2);
    oz_view_zoom_at(&view, MIN(zoom, MAX_ZOOM), choice->side / 2.0, choice->side / 2.0);
  }
  return view;
}

/* With logarithms, one more structure outweighs more of the same one. */
static double *score_slices(const Choice *choice, int axis, int count) {
  double *scores = g_new0(double, count);
  g_autofree guint *areas = g_new0(guint, count);
  for (guint i = 0; i < choice->regions->len; i++) {
    const OzRegion *region = choice->regions->pdata[i];
    for (guint j = 0; j < region->runs->len; j++) {
      const OzRowRun *run = oz_region_run(region, j);
      for (int x = run->x; axis == 0 && x < run->x + run->length; x++)
        areas[x]++;
      if (axis != 0)
        areas[axis == 1 ? run->y : run->z] += run->length;
    }
    for (int slice = region->box.first[axis]; slice <= region->box.last[axis]; slice++) {
      scores[slice] += log1p(areas[slice]);
      areas[slice] = 0;
    }
  }
  return scores;
}

/* The slice that shows the most, between two shares of the way through the labels. */
static OzView richest_view(const Choice *choice, OzPlane plane, double from, double to) {
  OzView view = close_view(choice, plane);
  const int axis = oz_view_get_grid_axis(&view, OZ_VIEW_THROUGH), low = choice->box.first[axis];
  const int span = choice->box.last[axis] - low;
  g_autofree double *scores = score_slices(choice, axis, oz_view_count(&view, OZ_VIEW_THROUGH));
  int best = low + (int)lround(span * (from + to) / 2);
  for (int slice = low + (int)ceil(span * from); slice <= low + (int)(span * to); slice++)
    best = scores[slice] > scores[best] ? slice : best;
  oz_view_set_slice(&view, oz_view_index_to_slice(&view, best));
  return view;
}

static OzKeySlice *add_slice(Choice *choice, OzView view, int frame, const char *reason) {
  OzKeySlice slice = {.view = view, .frame = frame, .reason = g_strdup(reason)};
  g_array_append_val(choice->slices, slice);
  return &g_array_index(choice->slices, OzKeySlice, choice->slices->len - 1);
}

static void add_unless_shown(Choice *choice, OzView view) {
  const int frame = choice->input->report->frame;
  for (guint i = 0; i < choice->slices->len; i++) {
    const OzKeySlice *shown = &g_array_index(choice->slices, OzKeySlice, i);
    if (shown->view.plane == view.plane && shown->view.slice == view.slice &&
        shown->frame == frame && !shown->error_map)
      return;
  }
  add_slice(choice, view, frame, NULL);
}

static void add_phases(Choice *choice, OzPlane plane) {
  const OzHeart *heart = &choice->input->report->cine->heart;
  if (heart->diastole < 0)
    return;
  OzView view = richest_view(choice, plane, 0.4, 0.6);
  add_slice(choice, view, heart->diastole, _("End-diastole"));
  add_slice(choice, view, heart->systole, _("End-systole"));
}

static void add_largest_lesion(Choice *choice) {
  const OzLesionList *list = choice->input->lesions;
  const OzLesion *largest = NULL;
  for (guint i = 0; i < list->lesions->len; i++) {
    const OzListedLesion *listed = oz_lesion_list_get(list, i);
    if (listed->lesion->in_image && listed->note->decision != OZ_LESION_REJECTED &&
        (largest == NULL || listed->lesion->volume_ml > largest->volume_ml))
      largest = listed->lesion;
  }
  if (largest == NULL)
    return;
  OzView view = close_view(choice, OZ_PLANE_AXIAL);
  oz_view_show_voxel(&view, largest->voxel);
  add_slice(choice, view, choice->input->report->frame, _("Largest lesion"))->lesion = largest;
}

static void add_worst(Choice *choice, OzPlane plane) {
  const OzReportInput *input = choice->input;
  const int frame = input->report->frame;
  const OzMask *mask = input->on_image[OZ_ROLE_MASK], *truth = input->on_image[OZ_ROLE_TRUTH];
  if (truth == NULL || truth->labels[frame] == NULL || mask->labels[frame] == NULL)
    return;
  g_autoptr(OzErrorProfile) profile = oz_error_profile_new(&mask->grid, input->report->paired);
  oz_error_profile_count(profile, mask->labels[frame], truth->labels[frame], input->cancellable);
  /* What the mask missed can lie far from what it has. */
  OzView view = whole_view(choice, plane);
  int worst =
      oz_error_profile_find_worst(profile, oz_view_get_grid_axis(&view, OZ_VIEW_THROUGH), NULL);
  if (worst < 0)
    return;
  oz_view_set_slice(&view, oz_view_index_to_slice(&view, worst));
  add_slice(choice, view, frame, _("Most errors"))->error_map = TRUE;
}

GArray *oz_report_choose_slices(const OzReportInput *input, guint count, int side, GError **error) {
  const OzMask *mask = input->on_image[OZ_ROLE_MASK];
  g_autoptr(GPtrArray) regions =
      oz_regions_find(mask->labels[input->report->frame], &mask->grid, input->cancellable, error);
  if (regions == NULL)
    return NULL;
  Choice choice = {input, regions, .side = side,
                   .slices = g_array_new(FALSE, FALSE, sizeof(OzKeySlice))};
  g_array_set_clear_func(choice.slices, key_slice_clear);
  find_box(&choice);

  const OzPlane acquired = oz_view_acquired_plane(input->report->image);
  add_phases(&choice, acquired);
  add_largest_lesion(&choice);
  add_worst(&choice, acquired);
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    OzView view = richest_view(&choice, (acquired + plane) % OZ_N_PLANES, 0, 1);
    /* Across a single slice there is nothing to see. */
    if (plane == 0 ||
        MIN(oz_view_count(&view, OZ_VIEW_ACROSS), oz_view_count(&view, OZ_VIEW_DOWN)) > 1)
      add_unless_shown(&choice, view);
  }
  add_unless_shown(&choice, richest_view(&choice, acquired, 0.7, 0.8));
  add_unless_shown(&choice, richest_view(&choice, acquired, 0.2, 0.3));
  add_unless_shown(&choice, richest_view(&choice, acquired, 0.45, 0.55));
  return g_array_set_size(choice.slices, MIN(choice.slices->len, count));
}
