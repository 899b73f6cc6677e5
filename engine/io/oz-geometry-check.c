/* Whether a mask belongs on an image or on another mask, as docs/reference/files.md defines. */
#include "engine/io/oz-io-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/io/oz-frame-match.h"
#include "engine/io/oz-nifti.h"
#include "engine/labels/oz-cut-off.h"
#include "engine/labels/oz-row-runs.h"

/* In voxels. A header that was rounded this much still names the same voxels. */
#define ROUNDING 0.25
/* In the coarser voxels. Resampling rounds the size, and may align corners or centres. */
#define EXTENT_SLACK 1.5
#define WIDEST_CROP_MARGIN_MM 32

/* One of the two. An image is a mask without label maps. */
typedef struct {
  OzMask *const *layers;
  guint n_layers;
  const OzMask *first;
  gboolean has_labels;
  OzGrid labelled; /* the box around them */
} Side;

static Side side_of(OzMask *const *layers, guint n_layers) {
  return (Side){.layers = layers, .n_layers = n_layers, .first = layers[0]};
}

static void find_labelled_extent(Side *side) {
  const OzGrid *grid = &side->first->grid;
  const OzBox whole = oz_box_of_grid(grid);
  OzBox box = OZ_BOX_EMPTY;
  for (guint layer = 0; layer < side->n_layers; layer++)
    for (int frame = 0; frame < side->first->n_frames; frame++)
      if (side->layers[layer]->labels[frame] != NULL)
        oz_row_runs_scan(side->layers[layer]->labels[frame], grid, &whole, oz_row_run_include_cb,
                         &box);
  side->has_labels = !oz_box_is_empty(&box);
  side->labelled = side->has_labels ? oz_box_to_grid(&box, grid) : *grid;
}

static gboolean adopt_geometry(const Side *side, const OzMask *model) {
  for (guint layer = 0; layer < side->n_layers; layer++) {
    oz_caveats_move(&side->layers[layer]->caveats, &side->layers[layer]->grid, &model->grid);
    side->layers[layer]->grid = model->grid;
    side->layers[layer]->source = model->source;
    side->layers[layer]->oriented = model->oriented;
  }
  return TRUE;
}

static void warn(const Side *side, const char *sentence) {
  g_ptr_array_add(side->first->warnings, g_strdup(sentence));
}

/* How two grids relate */

static gboolean same_size(const OzGrid *a, const OzGrid *b) {
  return memcmp(a->size, b->size, sizeof a->size) == 0;
}

static gboolean same_spacing(const OzGrid *a, const OzGrid *b) {
  for (int axis = 0; axis < 3; axis++)
    if (fabs(oz_grid_spacing(a, axis) / oz_grid_spacing(b, axis) - 1) * (a->size[axis] - 1) >
        ROUNDING)
      return FALSE;
  return TRUE;
}

/* Whether `inner` lies in `outer`, or reaches no more than `slack` millimetres beyond it. */
static gboolean lies_within(const OzGrid *inner, const OzGrid *outer, const double slack[3]) {
  double low[3], high[3];
  oz_grid_extent_in(inner, outer, low, high);
  for (int axis = 0; axis < 3; axis++) {
    double voxels = OZ_SAME_PLACE + slack[axis] / oz_grid_spacing(outer, axis);
    if (low[axis] < -0.5 - voxels || high[axis] > outer->size[axis] - 0.5 + voxels)
      return FALSE;
  }
  return TRUE;
}

static gboolean is_covered_by(const OzGrid *a, const OzGrid *b) {
  double map[3][4], slack[3];
  oz_grid_map(a, b, map);
  for (int row = 0; row < 3; row++)
    slack[row] = EXTENT_SLACK * oz_grid_spacing(b, row) *
                 fmax(1, fabs(map[row][0]) + fabs(map[row][1]) + fabs(map[row][2]));
  return lies_within(a, b, slack);
}

static gboolean reaches_into(const OzGrid *from, const OzGrid *to) {
  double low[3], high[3];
  oz_grid_extent_in(from, to, low, high);
  for (int axis = 0; axis < 3; axis++)
    if (high[axis] < -0.5 + OZ_SAME_PLACE || low[axis] > to->size[axis] - 0.5 - OZ_SAME_PLACE)
      return FALSE;
  return TRUE;
}

static gboolean is_at_origin(const OzGrid *grid, double part_of_size) {
  double voxel[3], patient[3];
  for (int axis = 0; axis < 3; axis++)
    voxel[axis] = part_of_size * (grid->size[axis] - 1);
  oz_grid_to_patient(grid, voxel, patient);
  return hypot(hypot(patient[0], patient[1]), patient[2]) <
         OZ_SAME_PLACE * oz_grid_spacing(grid, 0);
}

static gboolean is_diagonal(const OzGrid *grid) {
  for (int axis = 0; axis < 3; axis++)
    if (fabs(grid->affine[axis][axis]) < (1 - 1e-6) * oz_grid_spacing(grid, axis))
      return FALSE;
  return TRUE;
}

/* As when an array was saved with a header made from nothing. */
static gboolean looks_reset(const OzMask *mask) {
  return !mask->oriented || (is_diagonal(&mask->grid) && is_at_origin(&mask->grid, 0));
}

/* nibabel gives a file without orientation this affine, and writes it when saving again. */
static gboolean has_nibabel_default(const OzMask *mask) {
  const OzGrid *grid = &mask->grid;
  return is_diagonal(grid) && is_at_origin(grid, 0.5) && grid->affine[0][0] < 0 &&
         grid->affine[1][1] > 0 && grid->affine[2][2] > 0;
}

/* A header's sform can lack the spacing, which we then take from elsewhere in it. A mask saved with
 * only that sform has lost the spacing for good. */
static gboolean has_only_sform_of(const OzMask *mask, const OzMask *other) {
  OzGrid as_stated = other->grid;
  memcpy(as_stated.affine, other->source.sform, sizeof as_stated.affine);
  return other->source.sform_code > 0 && oz_grid_is_usable(&as_stated) &&
         oz_grid_equal(&mask->grid, &as_stated);
}

/* Whether `mask` lies where `other` would by the form that it does not use. */
static gboolean lies_by_other_form_of(const OzMask *mask, const OzMask *other) {
  OzGrid grid = other->grid;
  return same_size(&mask->grid, &grid) && oz_nifti_place_by_other_form(&other->source, &grid) &&
         oz_grid_drift(&mask->grid, &grid) <= ROUNDING;
}

/* Whether, wherever its grid ends elsewhere than `other`, its labels come close to that end. */
static gboolean is_cropped_to_labels(const Side *side, const OzGrid *other) {
  const OzGrid *grid = &side->first->grid;
  double low[3], high[3], other_low[3], other_high[3];
  oz_grid_extent_in(&side->labelled, grid, low, high);
  oz_grid_extent_in(other, grid, other_low, other_high);
  for (int axis = 0; axis < 3; axis++) {
    const double margin = WIDEST_CROP_MARGIN_MM / oz_grid_spacing(grid, axis);
    const double end = grid->size[axis] - 0.5;
    if ((fabs(other_low[axis] + 0.5) > ROUNDING && low[axis] + 0.5 > margin) ||
        (fabs(other_high[axis] - end) > ROUNDING && end - high[axis] > margin))
      return FALSE;
  }
  return side->has_labels;
}

/* Data sets that have lost their positions start or centre every scan at the origin, so that two
 * patients can share a lattice by chance. */
static gboolean is_crop(const Side *ours, const Side *theirs) {
  const OzGrid *a = &ours->first->grid, *b = &theirs->first->grid;
  const double none[3] = {0};
  if (same_size(a, b) || !oz_grid_shares_lattice(a, b))
    return FALSE;
  const gboolean placed_alike =
      (is_at_origin(a, 0) && is_at_origin(b, 0)) || (is_at_origin(a, 0.5) && is_at_origin(b, 0.5));
  return is_cropped_to_labels(ours, b) || is_cropped_to_labels(theirs, a) ||
         (!placed_alike && (lies_within(a, b, none) || lies_within(b, a, none)));
}

/* Questions */

typedef struct {
  Side ours, theirs;
  gboolean on_image;
  const char *answers;
} Meeting;

/* Takes the choice that was made, or asks. */
static gboolean settle(const Meeting *meeting, OzQuestion question, const char *cause,
                       GError **error) {
  const Side *ours = &meeting->ours, *theirs = &meeting->theirs;
  const gboolean fits = same_size(&ours->first->grid, &theirs->first->grid);
  const gboolean theirs_is_lost =
      !meeting->on_image && looks_reset(theirs->first) && !looks_reset(ours->first);
  if (fits && oz_answers_have(meeting->answers, "assume-geometry")) {
    warn(ours,
         _("It was matched voxel for voxel, whatever the headers say. Check left and right."));
    return theirs_is_lost ? adopt_geometry(theirs, ours->first)
                          : adopt_geometry(ours, theirs->first);
  }
  if (oz_answers_have(meeting->answers, "trust-position")) {
    warn(ours, _("It was placed by its header, though it may belong to another scan."));
    for (guint layer = 0; layer < ours->n_layers; layer++)
      ours->layers[layer]->oriented = theirs->first->oriented;
    return TRUE;
  }
  oz_ask(error, question, "%s", cause);
  if (fits)
    oz_question_add_choice(error, "assume-geometry", NULL,
                           meeting->on_image ? _("Give it the image’s geometry, voxel for voxel")
                                             : _("Give both the same geometry, voxel for voxel"));
  oz_question_add_choice(error, "trust-position", NULL, _("Place it where its header says"));
  return FALSE;
}

/* Returns whether the two are, or have been put, on one grid. */
static gboolean unite_alike(const Meeting *meeting) {
  const OzMask *ours = meeting->ours.first, *theirs = meeting->theirs.first;
  if (!same_size(&ours->grid, &theirs->grid))
    return FALSE;
  if (oz_grid_drift(&ours->grid, &theirs->grid) <= ROUNDING || has_only_sform_of(ours, theirs))
    return adopt_geometry(&meeting->ours, theirs);
  if (!meeting->on_image && has_only_sform_of(theirs, ours))
    return adopt_geometry(&meeting->theirs, ours);
  /* It repeats a header that contradicts itself, or was made here by the other form of that. */
  if (lies_by_other_form_of(ours, theirs) &&
      (lies_by_other_form_of(theirs, ours) ||
       (meeting->on_image && ours->origin != OZ_ORIGIN_LOADED)))
    return adopt_geometry(&meeting->ours, theirs);
  if (!same_spacing(&ours->grid, &theirs->grid) ||
      !(theirs->oriented ? !ours->oriented && has_nibabel_default(theirs)
                         : looks_reset(ours) || has_nibabel_default(ours)))
    return FALSE;
  return adopt_geometry(&meeting->ours, theirs);
}

/* 3D Slicer saves a segmentation without labels as one voxel, wherever the scan lies. */
static gboolean is_placeholder(const Side *side) {
  if (oz_grid_count(&side->first->grid) > 1)
    return FALSE;
  for (guint layer = 0; layer < side->n_layers; layer++)
    for (int frame = 0; frame < side->first->n_frames; frame++)
      if (!oz_mask_frame_is_empty(side->layers[layer], frame))
        return FALSE;
  return TRUE;
}

static gboolean grow_placeholder(const Side *side, const OzMask *model, GError **error) {
  adopt_geometry(side, model);
  for (guint layer = 0; layer < side->n_layers; layer++) {
    OzMask *mask = side->layers[layer];
    for (int frame = 0; frame < mask->n_frames; frame++) {
      g_clear_pointer(&mask->labels[frame], g_free);
      if (oz_mask_ensure_frame(mask, frame, error) == NULL)
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean relate(Meeting *meeting, GError **error) {
  const OzMask *ours = meeting->ours.first, *theirs = meeting->theirs.first;
  if (is_placeholder(&meeting->ours))
    return grow_placeholder(&meeting->ours, theirs, error);
  if (!meeting->on_image && is_placeholder(&meeting->theirs))
    return grow_placeholder(&meeting->theirs, ours, error);
  const gboolean on_image = meeting->on_image, oriented = ours->oriented && theirs->oriented;
  const gboolean referenced =
      ours->frame_of_reference != NULL && theirs->frame_of_reference != NULL;
  if (referenced && !g_str_equal(ours->frame_of_reference, theirs->frame_of_reference))
    return settle(meeting, OZ_QUESTION_UNRELATED,
                  _("It was drawn in another frame of reference, so on another scan, which may be "
                    "another patient’s"),
                  error);
  if (unite_alike(meeting))
    return TRUE;
  /* A program that goes by that form may have drawn it, or the scan was flipped afterwards. */
  if (lies_by_other_form_of(ours, theirs) || lies_by_other_form_of(theirs, ours))
    return settle(meeting, OZ_QUESTION_RESET_HEADER,
                  _("One file’s qform and sform disagree about the orientation, and the other file "
                    "lies by the form that is not in use, so it may be mirrored"),
                  error);
  if (oriented && is_covered_by(&ours->grid, &theirs->grid) &&
      is_covered_by(&theirs->grid, &ours->grid))
    return TRUE;
  if (same_size(&ours->grid, &theirs->grid) &&
      (!oriented || looks_reset(ours) || (!on_image && looks_reset(theirs))))
    return settle(meeting, OZ_QUESTION_RESET_HEADER,
                  on_image ? _("It has the image’s size but not its geometry: one of the headers "
                               "seems to have been reset")
                           : _("It has the truth’s size but not its geometry: one of the headers "
                               "seems to have been reset"),
                  error);
  if (!oriented)
    return settle(meeting, OZ_QUESTION_UNRELATED,
                  _("The grids differ, and one file does not say where it lies in the patient"),
                  error);

  find_labelled_extent(&meeting->ours);
  find_labelled_extent(&meeting->theirs);
  /* Between two masks, labels that miss each other are a result. */
  const OzGrid *place = on_image ? &meeting->ours.labelled : &ours->grid;
  if (!reaches_into(place, &theirs->grid) || !reaches_into(&theirs->grid, place))
    return settle(meeting, OZ_QUESTION_NO_OVERLAP,
                  on_image
                      ? _("Its labels do not overlap the image. It may belong to another scan, "
                          "or have lost its position")
                      : _("The mask and the truth do not overlap in space. They may be of "
                          "different scans, or one has lost its position"),
                  error);
  if (!referenced && !is_crop(&meeting->ours, &meeting->theirs))
    return settle(meeting, OZ_QUESTION_UNRELATED,
                  on_image ? _("Its grid is unrelated to the image’s, so it may belong to another "
                               "scan or another patient")
                           : _("Its grid is unrelated to the truth’s, so it may belong to another "
                               "scan or another patient"),
                  error);
  const double half_voxel[3] = {oz_grid_spacing(&theirs->grid, 0) / 2,
                                oz_grid_spacing(&theirs->grid, 1) / 2,
                                oz_grid_spacing(&theirs->grid, 2) / 2};
  if (on_image && meeting->ours.has_labels && !lies_within(place, &theirs->grid, half_voxel))
    warn(&meeting->ours, _("Some of its labels lie outside the image. A mask saved on the image’s "
                           "grid lacks those."));
  return TRUE;
}

gboolean oz_place_on_image(GPtrArray *masks, const OzImage *image, const char *answers,
                           GError **error) {
  g_autoptr(OzMask) blank = oz_mask_new_for_image(image);
  blank->frame_of_reference = g_strdup(image->frame_of_reference);
  Meeting meeting = {
      .ours = side_of((OzMask **)masks->pdata, masks->len),
      .theirs = side_of(&blank, 1),
      .on_image = TRUE,
      .answers = answers,
  };
  if (!oz_place_on_itk_geometry(meeting.ours.layers, masks->len, &image->grid, image, error) ||
      !relate(&meeting, error))
    return FALSE;
  for (guint i = 0; i < masks->len; i++) {
    if (!oz_frame_match(masks->pdata[i], image->n_frames, answers, error))
      return FALSE;
    oz_mask_add_caveats(masks->pdata[i], &blank->caveats);
  }
  oz_cut_off_limit_to_grid(meeting.ours.layers, masks->len);
  return TRUE;
}

/* Without their scan, one mask can know of its gaps, or of its edges, where the other does not. */
static void share_scan(OzMask *mask, const OzMask *other) {
  const gboolean lacks_edges = oz_caveats_count_limits(&mask->caveats) == 0;
  for (guint i = 0; i < oz_caveats_count_limits(&other->caveats); i++) {
    const OzLimit *limit = oz_caveats_get_limit(&other->caveats, i);
    if (limit->kind == OZ_LIMIT_GAP || (limit->kind == OZ_LIMIT_SCAN && lacks_edges))
      oz_caveats_add_limit(&mask->caveats, limit->kind, &limit->grid);
  }
}

gboolean oz_place_together(OzMask *mask, OzMask *truth, const char *answers, GError **error) {
  Meeting meeting = {.ours = side_of(&mask, 1), .theirs = side_of(&truth, 1), .answers = answers};
  if (!oz_place_on_itk_geometry(&mask, 1, &truth->grid, NULL, error) ||
      !oz_place_on_itk_geometry(&truth, 1, &mask->grid, NULL, error) || !relate(&meeting, error))
    return FALSE;
  oz_cut_off_limit_to_grid(&mask, 1);
  oz_cut_off_limit_to_grid(&truth, 1);
  share_scan(mask, truth);
  share_scan(truth, mask);
  return TRUE;
}
