#include "engine/report/oz-report-dicom.h"

#include <glib/gstdio.h>

#include "engine/dicom/oz-object.h"
#include "engine/dicom/oz-pdf-object.h"
#include "engine/dicom/oz-sr.h"
#include "engine/io/oz-export.h"
#include "engine/measure/oz-lesion-list.h"
#include "engine/measure/oz-measurement.h"
#include "engine/os/oz-path.h"
#include "engine/report/oz-report-private.h"

static gboolean name_file(gboolean succeeded, const char *path, GError **error) {
  if (!succeeded)
    oz_error_name_file(error, path);
  return succeeded;
}

/* The PDF */

/* It passes through a folder that only the user can read. */
static GBytes *print_to_memory(const OzReport *report, GCancellable *cancellable, GError **error) {
  g_autofree char *folder = g_dir_make_tmp("organza-XXXXXX", error);
  if (folder == NULL)
    return NULL;
  g_autofree char *path = g_build_filename(folder, "report.pdf", NULL);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  GBytes *pdf = oz_report_save(report, path, cancellable, error)
                    ? g_file_load_bytes(file, cancellable, NULL, error)
                    : NULL;
  g_unlink(path);
  g_rmdir(folder);
  return pdf;
}

gboolean oz_report_dicom_save_pdf(const OzReport *report, const char *path, GPtrArray *warnings,
                                  GCancellable *cancellable, GError **error) {
  if (!oz_object_check_source(report->image, error))
    return name_file(FALSE, path, error);
  g_autoptr(GBytes) pdf = print_to_memory(report, cancellable, error);
  return pdf != NULL &&
         name_file(oz_pdf_object_write(report->image, pdf, path, warnings, cancellable, error),
                   path, error);
}

/* The mask */

static gboolean has_mask(const OzReport *report) {
  return report->snapshots[OZ_ROLE_MASK] != NULL && report->structures->len > 0;
}

static gboolean save_mask(const OzReport *report, gboolean as_rtstruct, const char *path,
                          GPtrArray *warnings, GCancellable *cancellable, GError **error) {
  OzMask *on_image = oz_snapshot_get_on_image(report->snapshots[OZ_ROLE_MASK], error);
  if (on_image == NULL)
    return name_file(FALSE, path, error);
  /* The structures are named as the report names them. */
  g_autoptr(OzMask) mask = oz_mask_new_sharing(on_image);
  for (guint i = 0; i < report->structures->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(report->structures->pdata[i]));
  g_autofree char *answers = oz_answers_add_number(NULL, "frame", report->frame);
  const OzExport export = {.path = path,
                           .format = as_rtstruct ? &oz_export_rtstruct
                                                 : oz_format_for_name(".dcm", OZ_SUFFIX_WRITTEN),
                           .image = report->image,
                           .is_on_image = TRUE,
                           .answers = answers,
                           .warnings = warnings,
                           .cancellable = cancellable};
  return oz_export_masks(&export, &mask, 1, error);
}

/* The structured report. Its own words are English, as it declares. */

static void begin_group(OzSr *sr, const OzImage *image, const char *name, int frame,
                        guint16 label) {
  g_autofree char *in_frame = g_strdup_printf("%s, frame %d", name, frame + 1);
  oz_sr_begin_group(sr, image->n_frames > 1 ? in_frame : name, label);
}

static void remark_if_cut_off(OzSr *sr, gboolean is_cut_off) {
  if (is_cut_off)
    oz_sr_add_remark(sr, "Cut off by the edge of what was scanned or segmented, so its true size "
                         "can be larger.");
}

static void add_axis(OzSr *sr, const OzLesionList *list, OzSrQuantity quantity, double length,
                     const double ends[2][3]) {
  const OzGrid *grid = &list->image->grid;
  const OzSrPlace place = {
      list->frame,
      2,
      {oz_vec3_of_coordinates(grid, ends[0]), oz_vec3_of_coordinates(grid, ends[1])},
      FALSE};
  oz_sr_add_figure(sr, quantity, length, &place);
}

static void add_lesion(OzSr *sr, const OzLesionList *list, const OzListedLesion *listed) {
  const OzLesion *lesion = listed->lesion;
  g_autofree char *name = oz_listed_lesion_get_name(listed);
  begin_group(sr, list->image, name, list->frame, 0);
  oz_sr_add_figure(sr, OZ_SR_VOLUME, lesion->volume_ml, NULL);
  add_axis(sr, list, OZ_SR_LONG_AXIS, lesion->diameter_mm, lesion->ends);
  add_axis(sr, list, OZ_SR_SHORT_AXIS, lesion->short_axis_mm, lesion->short_ends);
  oz_sr_add_figure(sr, OZ_SR_MEAN, lesion->mean, NULL);
  remark_if_cut_off(sr, lesion->is_cut_off);
  if (listed->note->decision != OZ_LESION_UNDECIDED)
    oz_sr_add_remark(sr, listed->note->decision == OZ_LESION_ACCEPTED ? "Accepted by the reader."
                                                                      : "Rejected by the reader.");
  oz_sr_end_group(sr);
}

static gboolean add_frame(OzSr *sr, const OzReport *report, const OzMeasureInput *input,
                          GCancellable *cancellable, GError **error) {
  g_autoptr(GArray) all = oz_measure(input, cancellable, error);
  if (all == NULL)
    return FALSE;
  for (guint i = 0; i < all->len; i++) {
    const OzStructureFigures *figures = &g_array_index(all, OzStructureFigures, i);
    begin_group(sr, report->image, figures->name, input->frame, figures->label);
    oz_sr_add_figure(sr, OZ_SR_VOLUME, figures->volume_ml, NULL);
    oz_sr_add_figure(sr, OZ_SR_MEAN, figures->mean, NULL);
    oz_sr_add_figure(sr, OZ_SR_DEVIATION, figures->deviation, NULL);
    remark_if_cut_off(sr, figures->is_cut_off);
    oz_sr_end_group(sr);
  }
  g_autoptr(OzLesionList) list =
      oz_lesion_list_new(report->image, input->frame, report->structures,
                         input->mask->caveats.kinds, all, report->findings);
  for (guint i = 0; i < list->lesions->len; i++)
    add_lesion(sr, list, oz_lesion_list_get(list, i));
  return TRUE;
}

static void add_ventricle(OzSr *sr, const char *name, const double *figures, const char *gaps) {
  static const OzSrQuantity quantities[OZ_N_HEART_FIGURES] = {
      [OZ_HEART_DIASTOLIC] = OZ_SR_DIASTOLIC_VOLUME,
      [OZ_HEART_SYSTOLIC] = OZ_SR_SYSTOLIC_VOLUME,
      [OZ_HEART_STROKE] = OZ_SR_STROKE_VOLUME,
      [OZ_HEART_EJECTION] = OZ_SR_EJECTION_FRACTION,
      [OZ_HEART_MASS] = OZ_SR_MASS};
  if (isnan(figures[OZ_HEART_DIASTOLIC]) && isnan(figures[OZ_HEART_MASS]))
    return;
  oz_sr_begin_group(sr, name, 0);
  for (OzHeartFigure figure = 0; figure < OZ_N_HEART_FIGURES; figure++)
    oz_sr_add_figure(sr, quantities[figure], figures[figure], NULL);
  if (gaps != NULL)
    oz_sr_add_remark(sr, gaps);
  oz_sr_end_group(sr);
}

static gboolean add_mask(OzSr *sr, const OzReport *report, GStrvBuilder *remarks,
                         GCancellable *cancellable, GError **error) {
  OzSnapshot *snapshot = report->snapshots[OZ_ROLE_MASK];
  OzMeasureInput input = {report->image, .structures = report->structures,
                          .as_lesions = report->as_lesions};
  if ((input.mask = oz_snapshot_get_mask(snapshot, error)) == NULL ||
      (input.on_image = oz_snapshot_get_on_image(snapshot, error)) == NULL)
    return FALSE;
  for (input.frame = 0; input.frame < input.mask->n_frames; input.frame++)
    if (input.mask->labels[input.frame] != NULL &&
        !add_frame(sr, report, &input, cancellable, error))
      return FALSE;
  if (report->cine->is_heart) {
    g_autofree char *gaps = oz_cine_describe_gaps(report->cine);
    add_ventricle(sr, "Left ventricular function", report->cine->heart.left, gaps);
    add_ventricle(sr, "Right ventricular function", report->cine->heart.right, gaps);
  }
  if (input.mask->model != NULL) {
    g_autofree char *origin = g_strdup_printf(input.mask->origin == OZ_ORIGIN_MODEL
                                                  ? "Labelled by the model %s, and not corrected."
                                                  : "Labelled by the model %s, and then edited.",
                                              input.mask->model);
    g_strv_builder_add(remarks, origin);
  }
  return TRUE;
}

static void add_drawn(OzSr *sr, const OzImage *image, const OzMeasurement *drawn) {
  const OzMeasurementFigures figures = oz_measurement_compute(drawn, image);
  g_autofree char *name = oz_measurement_get_name(drawn);
  OzSrPlace place = {drawn->frame, oz_measurement_count_points(drawn->kind),
                     .is_ellipse = drawn->kind == OZ_MEASUREMENT_ELLIPSE};
  /* Of two axes, the longer comes first. */
  const OzVec3 *points = drawn->points;
  const int first = place.n_points == 4 && oz_vec3_distance(points[0], points[1]) <
                                               oz_vec3_distance(points[2], points[3])
                        ? 2
                        : 0;
  for (int i = 0; i < 4; i++)
    place.points[i] = points[(first + i) % 4];
  begin_group(sr, image, name, drawn->frame, 0);
  switch (drawn->kind) {
  case OZ_MEASUREMENT_RULER:
    oz_sr_add_figure(sr, OZ_SR_LENGTH, figures.length_mm, &place);
    break;
  case OZ_MEASUREMENT_CALIPER:
    place.n_points = 2;
    oz_sr_add_figure(sr, OZ_SR_LONG_AXIS, figures.length_mm, &place);
    memcpy(place.points, place.points + 2, sizeof(OzVec3[2]));
    oz_sr_add_figure(sr, OZ_SR_SHORT_AXIS, figures.width_mm, &place);
    break;
  case OZ_MEASUREMENT_ANGLE:
    oz_sr_add_figure(sr, OZ_SR_ANGLE, figures.degrees, &place);
    break;
  case OZ_MEASUREMENT_ELLIPSE:
    oz_sr_add_figure(sr, OZ_SR_AREA, figures.area_mm2, &place);
    oz_sr_add_figure(sr, OZ_SR_MEAN, figures.mean, NULL);
    oz_sr_add_figure(sr, OZ_SR_DEVIATION, figures.deviation, NULL);
    break;
  default:
    place.n_points = 1;
    oz_sr_add_place(sr, &place);
    oz_sr_add_remark(sr, name);
  }
  oz_sr_end_group(sr);
}

static gboolean save_sr(const OzReport *report, const char *seg_path, const char *path,
                        GPtrArray *warnings, GCancellable *cancellable, GError **error) {
  g_autoptr(OzSr) sr = oz_sr_new(report->image, seg_path, cancellable, error);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (sr == NULL || (has_mask(report) && !add_mask(sr, report, builder, cancellable, error)))
    return FALSE;
  const OzFindings *findings = report->findings;
  for (guint i = 0; i < findings->measurements->len; i++)
    add_drawn(sr, report->image, &g_array_index(findings->measurements, OzMeasurement, i));
  if (findings->comment != NULL)
    g_strv_builder_add(builder, findings->comment);
  g_strv_builder_addv(builder, (const char **)report->warnings);
  g_strv_builder_add(builder, "Made with research software, not a medical device.");
  g_auto(GStrv) remarks = g_strv_builder_end(builder);
  return oz_sr_save(sr, (const char *const *)remarks, path, warnings, cancellable, error);
}

gboolean oz_report_dicom_save_sr(const OzReport *report, const char *seg_path, const char *path,
                                 GPtrArray *warnings, GCancellable *cancellable, GError **error) {
  return name_file(save_sr(report, seg_path, path, warnings, cancellable, error), path, error);
}

static char *name_seg(const char *path) {
  const int stem = (int)oz_format_find_output_suffix(path);
  char *name = g_strdup_printf("%.*s_seg.dcm", stem, path);
  for (int number = 2; oz_path_is_taken(name) && number < G_MAXINT16; number++) {
    g_free(name);
    name = g_strdup_printf("%.*s_seg_%d.dcm", stem, path, number);
  }
  return name;
}

gboolean oz_report_dicom_save_sr_and_seg(const OzReport *report, const char *path, char **seg_path,
                                         GPtrArray *warnings, GCancellable *cancellable,
                                         GError **error) {
  g_autofree char *seg = has_mask(report) ? name_seg(path) : NULL;
  *seg_path = NULL;
  if (!oz_object_check_source(report->image, error))
    return name_file(FALSE, path, error);
  if (seg != NULL && !save_mask(report, FALSE, seg, warnings, cancellable, error))
    return FALSE;
  const gboolean is_saved =
      oz_report_dicom_save_sr(report, seg, path, warnings, cancellable, error);
  if (is_saved)
    *seg_path = g_steal_pointer(&seg);
  else if (seg != NULL)
    g_unlink(seg);
  return is_saved;
}

gboolean oz_report_dicom_save_results(const OzReport *report, OzDicomResults results,
                                      const char *folder, GPtrArray *warnings,
                                      GCancellable *cancellable, GError **error) {
  const gboolean has_seg = has_mask(report) && (results & (OZ_RESULT_SEG | OZ_RESULT_SR)) != 0;
  const gboolean has_rtstruct = has_mask(report) && (results & OZ_RESULT_RTSTRUCT) != 0;
  g_autofree char *seg = has_seg ? g_build_filename(folder, "1-seg.dcm", NULL) : NULL;
  g_autofree char *rtstruct = g_build_filename(folder, "2-rtstruct.dcm", NULL);
  g_autofree char *sr = g_build_filename(folder, "3-measurements.dcm", NULL);
  g_autofree char *pdf = g_build_filename(folder, "4-report.dcm", NULL);
  if (has_seg && !save_mask(report, FALSE, seg, warnings, cancellable, error))
    return FALSE;
  if (has_rtstruct && !save_mask(report, TRUE, rtstruct, warnings, cancellable, error))
    return FALSE;
  if ((results & OZ_RESULT_SR) != 0 &&
      !oz_report_dicom_save_sr(report, seg, sr, warnings, cancellable, error))
    return FALSE;
  return (results & OZ_RESULT_PDF) == 0 ||
         oz_report_dicom_save_pdf(report, pdf, warnings, cancellable, error);
}
