/* The report's tables of scores, measurements and the heart's function. */
#include "engine/report/oz-report-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/labels/oz-cut-off.h"
#include "engine/metrics/oz-metric-table.h"
#include "engine/render/oz-instance.h"
#include "engine/report/oz-plot.h"

/* Of one structure; more than these are specks. */
#define MAX_LESIONS 1000
/* More would not fit across the page. */
#define MAX_CURVES_IN_TABLE 6

static char *format_figure(double value, int decimals) {
  return isnan(value) ? g_strdup("–") : g_strdup_printf("%.*f", decimals, value);
}

static void print_note(OzPages *pages, const char *text) {
  oz_pages_add_paragraph(pages, OZ_FONT_SMALL, OZ_PAGES_FAINT_COLOR, text);
}

/* Scores */

static void add_metrics(OzPdfTable *table, const OzScore *score) {
  for (const OzMetric *metric = oz_metrics; metric < oz_metrics + OZ_N_METRICS; metric++) {
    double value = score->stale && metric->of_surfaces ? NAN : oz_metric_get(metric, score);
    oz_pdf_table_take_figure(table, oz_cut_off_mark(format_figure(value, metric->decimals),
                                                    oz_metric_is_cut_off(metric, score)));
  }
}

/* By number where the name would be that of a file. */
static char *name_score(const OzCase *open_case, const OzScore *score, gboolean identify) {
  for (OzRole role = 0; !identify && role < OZ_N_ROLES; role++) {
    const GArray *labels = score->group->labels[role];
    for (guint i = 0; i < labels->len; i++) {
      const OzStructure *structure = oz_mask_find_structure(
          oz_case_get_layer(open_case, role)->mask, g_array_index(labels, guint16, i));
      if (structure != NULL && structure->is_file_name && strstr(score->name, structure->name))
        return g_strdup_printf(_("Label %d"), structure->number);
    }
  }
  return g_strdup(score->name);
}

OzPdfTable *oz_report_tabulate_scores(const OzCase *open_case, gboolean identify) {
  const OzComparison *comparison = open_case->comparison;
  const gboolean has_frames = oz_metric_table_has_frames(comparison);
  OzPdfTable *table = oz_pdf_table_new(_("Structure"));
  if (has_frames)
    oz_pdf_table_add_heading(table, _("Frame"));
  for (int i = 0; i < OZ_N_METRICS; i++)
    oz_pdf_table_add_heading(table, _(oz_metrics[i].heading));

  g_autoptr(GPtrArray) rows = oz_metric_table_rows(comparison);
  OzScore mean = comparison->mean;
  for (guint i = 0; i < rows->len; i++) {
    const OzScore *score = rows->pdata[i];
    gboolean is_aside = score->left_out || score->group->is_union;
    g_autofree char *own = name_score(open_case, score, identify);
    g_autofree char *name =
        is_aside ? g_strdup_printf(_("%s (not in the mean)"), own) : g_strdup(own);
    oz_pdf_table_add_row(table, is_aside ? OZ_ROW_ASIDE : OZ_ROW_PLAIN, score->group->color, name);
    if (has_frames)
      oz_pdf_table_take_figure(table, g_strdup_printf("%d", score->frame + 1));
    add_metrics(table, score);
    mean.stale |= score->stale;
  }
  oz_pdf_table_add_row(table, OZ_ROW_TOTAL, OZ_NO_SWATCH, _("Mean"));
  if (has_frames)
    oz_pdf_table_take_figure(table, g_strdup(""));
  add_metrics(table, &mean);
  return table;
}

GStrv oz_report_list_score_notes(const OzComparison *comparison) {
  g_autoptr(GStrvBuilder) notes = g_strv_builder_new();
  g_auto(GStrv) summary = oz_metric_table_summary(comparison);
  g_autofree char *joined = g_strjoinv(" ", summary);
  g_autofree char *terms = g_strdup_printf(
      _("HD95, HD and ASSD are the 95th percentile, the largest and the mean of the distances "
        "between the two surfaces. Surface Dice allows %g mm."),
      OZ_SURFACE_TOLERANCE_MM);
  g_strv_builder_add_many(notes, joined, terms, NULL);
  g_auto(GStrv) caveats = oz_metric_table_list_caveats(comparison);
  g_strv_builder_addv(notes, (const char **)caveats);
  gboolean any_cut_off = FALSE;
  for (guint i = 0; i < comparison->scores->len; i++)
    for (OzRole role = 0; role < OZ_N_ROLES; role++)
      any_cut_off |= g_array_index(comparison->scores, OzScore, i).is_cut_off[role];
  if (any_cut_off)
    g_strv_builder_add(notes, oz_cut_off_explain());
  for (guint i = 0; i < comparison->scores->len; i++) {
    if (g_array_index(comparison->scores, OzScore, i).stale) {
      g_strv_builder_add(
          notes, _("The mask had just been edited: distances that were not yet "
                   "measured again are left out, and lesions and what is cut off are as before."));
      break;
    }
  }
  return g_strv_builder_end(notes);
}

/* Measurements */

static void add_intensity_heading(OzPdfTable *table, const char *name, const OzImage *image) {
  g_autofree char *heading = g_strjoin(" ", name, oz_measure_intensity_unit(image), NULL);
  oz_pdf_table_add_heading(table, heading);
}

static void print_rejected(const OzListedLesion *listed, guint count, OzPages *pages) {
  guint n_rejected = 0;
  double kept_ml = 0;
  for (guint i = 0; i < count; i++) {
    const gboolean is_rejected = listed[i].note->decision == OZ_LESION_REJECTED;
    n_rejected += is_rejected;
    kept_ml += is_rejected ? 0 : listed[i].lesion->volume_ml;
  }
  g_autofree char *kept = oz_measure_format_ml(kept_ml);
  g_autofree char *note = g_strdup_printf(
      ngettext(
          "%u is rejected, but still part of the mask and its volumes. The others come to %s ml.",
          "%u are rejected, but still part of the mask and its volumes. The others come to %s ml.",
          n_rejected),
      n_rejected, kept);
  if (n_rejected > 0)
    oz_pages_add_paragraph(pages, OZ_FONT_SMALL_BOLD, OZ_PAGES_TEXT_COLOR, note);
}

/* `listed` is the first of a structure's, which the others follow. */
static void print_lesions(const OzListedLesion *listed, const OzReport *report, OzPages *pages) {
  const OzStructureFigures *structure = listed->structure;
  const OzImage *image = report->image;
  OzView view = oz_view_new(image, OZ_PLANE_AXIAL, 1, 1);
  const gboolean has_instances =
      image->dicom != NULL && oz_view_get_grid_axis(&view, OZ_VIEW_THROUGH) == 2;
  const GArray *lesions = structure->lesions;
  g_autofree char *heading = g_strdup_printf(
      ngettext("%s: %u lesion", "%s: %u lesions", lesions->len), structure->name, lesions->len);
  g_autoptr(OzPdfTable) table = oz_pdf_table_new(_("Lesion"));
  oz_pdf_table_add_heading(table, _("Axial slice"));
  if (has_instances)
    oz_pdf_table_add_heading(table, _("DICOM instance"));
  oz_pdf_table_add_heading(table, _("Volume ml"));
  oz_pdf_table_add_heading(table, _("Diameter mm"));
  oz_pdf_table_add_heading(table, _("Short axis mm"));
  add_intensity_heading(table, _("Mean"), image);
  gboolean any_decided = FALSE;
  for (guint i = 0; i < lesions->len; i++)
    any_decided |= listed[i].note->decision != OZ_LESION_UNDECIDED;
  if (any_decided)
    oz_pdf_table_add_heading(table, _("Decision"));
  gboolean has_confidence = FALSE;
  for (guint i = 0; i < lesions->len; i++)
    has_confidence |= !isnan(g_array_index(lesions, OzLesion, i).confidence);
  if (has_confidence)
    oz_pdf_table_add_heading(table, _("Confidence %"));
  if (structure->is_cut_off)
    oz_pdf_table_add_heading(table, "");
  for (guint i = 0; i < MIN(lesions->len, MAX_LESIONS); i++) {
    const OzLesion *lesion = &g_array_index(lesions, OzLesion, i);
    const OzLesionNote *note = listed[i].note;
    g_autofree char *number = g_strdup_printf(_("Lesion %u"), i + 1);
    g_autofree char *name = g_strjoin(": ", number, note->name, NULL);
    int slice = oz_view_voxel_to_screen(&view, lesion->voxel, (double[2]){0});
    oz_pdf_table_add_row(table, note->decision == OZ_LESION_REJECTED ? OZ_ROW_ASIDE : OZ_ROW_PLAIN,
                         OZ_NO_SWATCH, name);
    oz_pdf_table_take_figure(table, format_figure(lesion->in_image ? slice + 1.0 : NAN, 0));
    if (has_instances) {
      oz_view_set_slice(&view, slice);
      char *instance = lesion->in_image ? oz_instance_format(image, report->frame, &view) : NULL;
      oz_pdf_table_take_figure(table, instance != NULL ? instance : format_figure(NAN, 0));
    }
    oz_pdf_table_take_figure(
        table, oz_cut_off_mark(oz_measure_format_ml(lesion->volume_ml), lesion->is_cut_off));
    oz_pdf_table_take_figure(
        table, oz_cut_off_mark(format_figure(lesion->diameter_mm, 1), lesion->is_cut_off));
    oz_pdf_table_take_figure(
        table, oz_cut_off_mark(format_figure(lesion->short_axis_mm, 1), lesion->is_cut_off));
    oz_pdf_table_take_figure(table, oz_measure_format_intensity(lesion->mean, image));
    if (any_decided)
      oz_pdf_table_take_figure(table, g_strdup(oz_lesion_decision_describe(note->decision)));
    if (has_confidence)
      oz_pdf_table_take_figure(table, format_figure(100 * lesion->confidence, 0));
    if (structure->is_cut_off)
      oz_pdf_table_take_figure(table, g_strdup(oz_cut_off_note(lesion->is_cut_off)));
  }
  oz_pages_add_heading(pages, heading, 60);
  oz_pdf_table_print(table, pages);
  print_rejected(listed, lesions->len, pages);
  if (lesions->len > MAX_LESIONS) {
    g_autofree char *cut = g_strdup_printf(_("Only the largest %d are listed."), MAX_LESIONS);
    print_note(pages, cut);
  }
  print_note(
      pages,
      _("The diameter is the longest in any axial slice, from edge to edge, and the short axis the "
        "longest at right angles to it. Voxels that touch, even at a corner, are one lesion."));
  if (has_confidence)
    print_note(pages, oz_assessment_explain_confidence());
}

void oz_report_print_measurements(const OzReportInput *input, OzPages *pages) {
  const OzImage *image = input->report->image;
  const OzStructureFigures *rows = (const OzStructureFigures *)input->measurements->data;
  const guint count = input->measurements->len;
  oz_pages_add_heading(pages, _("Measurements"), 60);
  if (count == 0) {
    oz_pages_add_paragraph(pages, OZ_FONT_BODY, OZ_PAGES_TEXT_COLOR, _("No voxel is labelled."));
    return;
  }
  g_autoptr(OzPdfTable) table = oz_pdf_table_new(_("Structure"));
  oz_pdf_table_add_heading(table, _("Label"));
  oz_pdf_table_add_heading(table, _("Volume ml"));
  add_intensity_heading(table, _("Mean"), image);
  /* Translators: standard deviation. */
  add_intensity_heading(table, _("SD"), image);
  gboolean any_cut_off = FALSE;
  for (const OzStructureFigures *row = rows; row < rows + count; row++)
    any_cut_off |= row->is_cut_off;
  if (any_cut_off)
    oz_pdf_table_add_heading(table, "");
  for (const OzStructureFigures *row = rows; row < rows + count; row++) {
    oz_pdf_table_add_row(table, OZ_ROW_PLAIN, row->label != 0 ? row->color : OZ_NO_SWATCH,
                         row->name);
    oz_pdf_table_take_figure(table, format_figure(row->label != 0 ? row->label : NAN, 0));
    oz_pdf_table_take_figure(
        table, oz_cut_off_mark(oz_measure_format_ml(row->volume_ml), row->is_cut_off));
    oz_pdf_table_take_figure(table, oz_measure_format_intensity(row->mean, image));
    oz_pdf_table_take_figure(table, oz_measure_format_intensity(row->deviation, image));
    if (any_cut_off)
      oz_pdf_table_take_figure(table, g_strdup(oz_cut_off_note(row->is_cut_off)));
  }
  oz_pdf_table_print(table, pages);
  if (any_cut_off)
    print_note(pages, oz_cut_off_explain());
  print_note(pages, _("Mean and standard deviation (SD) are those of the image’s values."));
  for (guint i = 0; i < input->lesions->lesions->len; i++)
    if (oz_lesion_list_get(input->lesions, i)->number == 1)
      print_lesions(oz_lesion_list_get(input->lesions, i), input->report, pages);
}

/* Cine */

static void print_heart(const OzCine *cine, OzPages *pages) {
  oz_pages_add_heading(pages, _("Heart"), 110);
  g_autofree char *gaps = oz_cine_describe_gaps(cine), *method = oz_cine_describe_heart(cine);
  if (gaps != NULL)
    oz_pages_add_paragraph(pages, OZ_FONT_SMALL_BOLD, OZ_PAGES_TEXT_COLOR, gaps);
  g_autoptr(OzPdfTable) table = oz_pdf_table_new("");
  OzHeartColumn columns[OZ_MOST_HEART_COLUMNS];
  const guint count = oz_cine_list_columns(cine, columns);
  for (guint i = 0; i < count; i++)
    oz_pdf_table_add_heading(table, columns[i].heading);
  for (OzHeartFigure figure = 0; figure < OZ_N_HEART_FIGURES; figure++) {
    if (!oz_cine_has_figure(cine, figure))
      continue;
    oz_pdf_table_add_row(table, OZ_ROW_PLAIN, OZ_NO_SWATCH, oz_heart_figure_name(figure));
    for (guint i = 0; i < count; i++)
      oz_pdf_table_take_figure(table, oz_heart_figure_format(figure, columns[i].figures[figure]));
    if (isnan(cine->surface_m2) || figure == OZ_HEART_EJECTION)
      continue;
    oz_pdf_table_add_row(table, OZ_ROW_ASIDE, OZ_NO_SWATCH, _("Indexed to body surface"));
    for (guint i = 0; i < count; i++)
      oz_pdf_table_take_figure(table, oz_heart_figure_format_index(
                                          figure, columns[i].figures[figure], cine->surface_m2));
  }
  oz_pdf_table_print(table, pages);
  print_note(pages, method);
}

static void print_curves(const OzCine *cine, OzPages *pages) {
  const OzCurve *curves = (const OzCurve *)cine->curves->data;
  g_autoptr(OzPdfTable) table = oz_pdf_table_new(_("Volume ml"));
  for (guint i = 0; i < cine->curves->len; i++)
    oz_pdf_table_add_heading(table, curves[i].name);
  for (int frame = 0; frame < cine->n_frames; frame++) {
    gboolean is_labelled = FALSE;
    for (guint i = 0; i < cine->curves->len; i++)
      is_labelled |= !isnan(curves[i].volumes_ml[frame]);
    if (!is_labelled)
      continue;
    g_autofree char *name = g_strdup_printf(_("Frame %d"), frame + 1);
    oz_pdf_table_add_row(table, OZ_ROW_PLAIN, OZ_NO_SWATCH, name);
    for (guint i = 0; i < cine->curves->len; i++)
      oz_pdf_table_take_figure(table,
                               oz_cut_off_mark(oz_measure_format_ml(curves[i].volumes_ml[frame]),
                                               curves[i].is_cut_off[frame]));
  }
  oz_pdf_table_print(table, pages);
}

void oz_report_print_cine(const OzCine *cine, OzPages *pages) {
  if (cine->is_heart)
    print_heart(cine, pages);
  if (cine->n_frames == 1 || cine->curves->len == 0)
    return;
  g_autoptr(PangoLayout) layout = pango_layout_copy(oz_pages_get_layout(pages, OZ_FONT_BODY));
  const OzPlot plot = {cine, layout, OZ_PAGES_WIDTH, OZ_PAGES_TEXT_COLOR, .frame = -1};
  double height = oz_plot_get_height(&plot) + 8;
  oz_pages_add_heading(pages, _("Volume over time"), height);
  oz_plot_draw(&plot, oz_pages_take(pages, height));
  if (cine->curves->len <= MAX_CURVES_IN_TABLE)
    print_curves(cine, pages);
}
