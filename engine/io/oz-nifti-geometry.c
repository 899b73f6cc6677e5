/* A header can place its voxels three times over: by sform, by qform and by pixdim alone.
 * docs/reference/files.md says which we believe. Lengths here are in the file's unit until the end.
 */
#include "engine/io/oz-nifti-private.h"

#include <glib/gi18n-lib.h>

/* Of a length. Single precision alone turns a qform by up to a thousandth of a radian. */
#define AGREEMENT 2e-3
/* Of the angle between an axis by one form and by the other: 60 degrees. */
#define LEAST_COSINE 0.5

static void add_warning(GPtrArray *warnings, const char *text) {
  g_ptr_array_add(warnings, g_strdup(text));
}

static gboolean is_near(double a, double b) {
  return fabs(a - b) <= AGREEMENT * b;
}

static void scale_axis(OzGrid *grid, int axis, double factor) {
  for (int row = 0; row < 3; row++)
    grid->affine[row][axis] *= factor;
}

/* The size of a voxel by pixdim, or 0 where that gives none. */
static double stated_spacing(const OzSourceGeometry *source, int axis) {
  return isfinite(source->pixdim[axis + 1]) ? fabs(source->pixdim[axis + 1]) : 0;
}

static double spacing_or_one(const OzSourceGeometry *source, int axis) {
  return stated_spacing(source, axis) > 0 ? stated_spacing(source, axis) : 1;
}

static gboolean place_by_sform(const OzSourceGeometry *source, OzGrid *grid) {
  memcpy(grid->affine, source->sform, sizeof grid->affine);
  if (grid->size[2] == 1 && oz_grid_spacing(grid, 2) == 0)
    oz_grid_set_normal(grid, spacing_or_one(source, 2));
  return source->sform_code > 0 && oz_grid_is_usable(grid);
}

static gboolean place_by_qform(const OzSourceGeometry *source, OzGrid *grid) {
  const double *q = source->quaternion, *offset = source->offset;
  nifti_dmat44 matrix = nifti_quatern_to_dmat44(
      q[0], q[1], q[2], offset[0], offset[1], offset[2], spacing_or_one(source, 0),
      spacing_or_one(source, 1), spacing_or_one(source, 2), source->pixdim[0]);
  memcpy(grid->affine, matrix.m, sizeof grid->affine);
  return source->qform_code > 0 && hypot(hypot(q[0], q[1]), q[2]) <= 1 + AGREEMENT &&
         oz_grid_is_usable(grid);
}

static void place_by_pixdim(const OzSourceGeometry *source, OzGrid *grid) {
  memset(grid->affine, 0, sizeof grid->affine);
  for (int axis = 0; axis < 3; axis++)
    grid->affine[axis][axis] = spacing_or_one(source, axis);
}

static gboolean contradicts_pixdim(const OzSourceGeometry *source, const OzGrid *grid) {
  for (int axis = 0; axis < 3; axis++)
    if (grid->size[axis] > 1 && stated_spacing(source, axis) > 0 &&
        !is_near(oz_grid_spacing(grid, axis), stated_spacing(source, axis)))
      return TRUE;
  return FALSE;
}

/* As in the ACDC data set, whose sform holds directions and leaves the spacing to pixdim. */
static gboolean lacks_spacing(const OzSourceGeometry *source, const OzGrid *sform) {
  for (int axis = 0; axis < 3; axis++)
    if (!is_near(oz_grid_spacing(sform, axis), 1))
      return FALSE;
  return contradicts_pixdim(source, sform);
}

/* Whether one is the other mirrored or turned over, which no registration to a template does. */
static gboolean orientations_differ(const OzGrid *a, const OzGrid *b) {
  for (int axis = 0; axis < 3; axis++) {
    double product = 0;
    for (int row = 0; row < 3; row++)
      product += a->affine[row][axis] * b->affine[row][axis];
    if (a->size[axis] > 1 &&
        product < LEAST_COSINE * oz_grid_spacing(a, axis) * oz_grid_spacing(b, axis))
      return TRUE;
  }
  return FALSE;
}

static gboolean corners_agree(const OzGrid *a, const OzGrid *b) {
  for (int corner = 0; corner < 8; corner++) {
    double voxel[3], in_a[3], in_b[3];
    for (int axis = 0; axis < 3; axis++)
      voxel[axis] = (corner >> axis & 1) * (a->size[axis] - 1);
    oz_grid_to_patient(a, voxel, in_a);
    oz_grid_to_patient(b, voxel, in_b);
    for (int axis = 0; axis < 3; axis++)
      if (fabs(in_a[axis] - in_b[axis]) > AGREEMENT * oz_grid_longest_side(a))
        return FALSE;
  }
  return TRUE;
}

static void warn_of_pixdim(const OzSourceGeometry *source, const OzGrid *grid,
                           GPtrArray *warnings) {
  gboolean missing = FALSE, negative = FALSE;
  for (int axis = 0; axis < 3; axis++) {
    missing |= stated_spacing(source, axis) == 0 && grid->size[axis] > 1;
    negative |= source->pixdim[axis + 1] < 0;
  }
  if (missing)
    add_warning(warnings, _("The header gives no voxel spacing along an axis. It was taken as 1, "
                            "so volumes and distances may be wrong."));
  if (negative)
    add_warning(warnings, _("The header gives a negative voxel spacing. Its sign was ignored; "
                            "check that the picture is not mirrored."));
}

/* `qform` is NULL when there is no usable one. One that lacks only the tilt says all it can. */
static OzGrid weigh_sform(const OzSourceGeometry *source, OzGrid sform, const OzGrid *qform,
                          GPtrArray *warnings) {
  const OzGrid untilted = oz_grid_untilted(&sform);
  if (qform != NULL && !corners_agree(&sform, qform) && corners_agree(&untilted, qform))
    return sform;
  gboolean unscaled = lacks_spacing(source, &sform);
  if (unscaled && qform != NULL) {
    add_warning(warnings, _("The header's sform lacks the voxel spacing. The qform was used."));
    return *qform;
  }
  if (unscaled) {
    add_warning(warnings, _("The header's sform lacks the voxel spacing, which was taken from "
                            "pixdim."));
    for (int axis = 0; axis < 3; axis++)
      scale_axis(&sform, axis, spacing_or_one(source, axis));
  } else if (qform != NULL && !corners_agree(&sform, qform)) {
    add_warning(warnings, _("The header's qform and sform put the voxels in different places. "
                            "The sform was used."));
  } else if (contradicts_pixdim(source, &sform)) {
    add_warning(warnings, _("The header's pixdim and sform give different voxel spacings. The "
                            "sform was used."));
  }
  return sform;
}

/* Of two that disagree about the orientation. Unless one was chosen, the grid is only a guess. */
static OzGrid take_one_form(OzSourceGeometry *source, const OzGrid *sform, const OzGrid *qform,
                            GPtrArray *warnings) {
  if (!source->is_chosen)
    source->form = lacks_spacing(source, sform) ? OZ_FORM_QFORM : OZ_FORM_SFORM;
  const char *cause = _("The header’s qform and sform disagree about the orientation.");
  const char *outcome = _("Until one is chosen, left and right are unknown.");
  if (source->is_chosen && source->form == OZ_FORM_QFORM)
    outcome = _("The qform was chosen; other programs may swap left and right.");
  else if (source->is_chosen)
    outcome = _("The sform was chosen; other programs may swap left and right.");
  g_ptr_array_add(warnings, g_strjoin(" ", cause, outcome, NULL));
  return source->form == OZ_FORM_QFORM ? *qform : weigh_sform(source, *sform, NULL, warnings);
}

/* Returns whether a form was usable. */
static gboolean place(OzSourceGeometry *source, OzGrid *grid, GPtrArray *warnings) {
  OzGrid sform = *grid, qform = *grid;
  gboolean has_sform = place_by_sform(source, &sform), has_qform = place_by_qform(source, &qform);
  if (source->sform_code > 0 && !has_sform)
    add_warning(warnings, _("The header's sform is singular or not finite, and was ignored."));
  if (source->qform_code > 0 && !has_qform)
    add_warning(warnings, _("The header's qform is invalid, and was ignored."));
  if (has_sform && has_qform && orientations_differ(&sform, &qform)) {
    *grid = take_one_form(source, &sform, &qform, warnings);
    return TRUE;
  }
  source->form = OZ_FORM_EITHER;
  source->is_chosen = FALSE;
  if (has_sform) {
    *grid = weigh_sform(source, sform, has_qform ? &qform : NULL, warnings);
    return TRUE;
  }
  warn_of_pixdim(source, grid, warnings);
  if (has_qform) {
    *grid = qform;
    return TRUE;
  }
  place_by_pixdim(source, grid);
  return FALSE;
}

static gboolean is_in_doubt(const OzSourceGeometry *source) {
  return source->form != OZ_FORM_EITHER && !source->is_chosen;
}

gboolean oz_nifti_geometry_place(OzVolumeHeader *header, GError **error) {
  header->oriented = place(&header->source, &header->grid, header->warnings);
  int unit = XYZT_TO_SPACE(header->source.units);
  double millimetres = unit == NIFTI_UNITS_METER ? 1e3 : unit == NIFTI_UNITS_MICRON ? 1e-3 : 1;
  for (int column = 0; column < 4; column++)
    scale_axis(&header->grid, column, millimetres);
  if (!oz_volume_header_check_grid(header, error))
    return FALSE;
  header->oriented &= !is_in_doubt(&header->source);
  return TRUE;
}

static gboolean place_again(OzVolumeHeader *header, OzForm form, GError **error) {
  header->source.form = form;
  header->source.is_chosen = TRUE;
  g_ptr_array_set_size(header->warnings, 0);
  return oz_nifti_geometry_place(header, error);
}

gboolean oz_nifti_choose_form(OzVolumeHeader *header, const char *answers, GError **error) {
  if (header->source.form == OZ_FORM_EITHER)
    return TRUE;
  if (oz_answers_have(answers, "use-qform"))
    return place_again(header, OZ_FORM_QFORM, error);
  return !oz_answers_have(answers, "use-sform") || place_again(header, OZ_FORM_SFORM, error);
}

gboolean oz_nifti_place_by_other_form(const OzSourceGeometry *source, OzGrid *grid) {
  if (source->form == OZ_FORM_EITHER)
    return FALSE;
  g_autoptr(OzVolumeHeader) header = oz_volume_header_new();
  header->source = *source;
  header->grid = *grid;
  if (!place_again(header, source->form == OZ_FORM_QFORM ? OZ_FORM_SFORM : OZ_FORM_QFORM, NULL))
    return FALSE;
  *grid = header->grid;
  return TRUE;
}

gboolean oz_io_check_forms(const OzImage *image, GError **error) {
  if (!is_in_doubt(&image->source))
    return TRUE;
  oz_ask(error, OZ_QUESTION_FORM,
         _("Left and right are unknown, since the header’s qform and sform disagree about the "
           "orientation"));
  oz_question_add_choice(error, "use-sform", NULL, _("Go by the sform, as nibabel does"));
  oz_question_add_choice(error, "use-qform", NULL,
                         _("Go by the qform, which usually comes from the scanner"));
  return FALSE;
}

OzSourceGeometry oz_nifti_geometry_from_grid(const OzGrid *grid, gboolean oriented) {
  OzSourceGeometry source = {
      .version = 1, .units = NIFTI_UNITS_MM, .pixdim = {1, 1, 1, 1, 1, 1, 1, 1}};
  /* A qform cannot hold a gantry's tilt, and ITK refuses a tilted sform that stands alone. */
  const OzGrid untilted = oz_grid_untilted(grid);
  nifti_dmat44 matrix = {.m[3][3] = 1};
  memcpy(matrix.m, untilted.affine, sizeof untilted.affine);
  memcpy(source.sform, grid->affine, sizeof grid->affine);
  double *q = source.quaternion, *offset = source.offset, *pixdim = source.pixdim;
  nifti_dmat44_to_quatern(matrix, &q[0], &q[1], &q[2], &offset[0], &offset[1], &offset[2],
                          &pixdim[1], &pixdim[2], &pixdim[3], &pixdim[0]);
  if (oriented) {
    source.sform_code = NIFTI_XFORM_SCANNER_ANAT;
    source.qform_code = oz_grid_squareness(&untilted) > 1 - 1e-6 ? NIFTI_XFORM_SCANNER_ANAT : 0;
  }
  return source;
}
