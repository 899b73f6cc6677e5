/* What the reader has added to a report: the comment, the measurements and the follow-up. */
#include "engine/report/oz-report-private.h"

#include <glib/gi18n-lib.h>

#include "engine/measure/oz-key-image.h"
#include "engine/measure/oz-measurement.h"

/* In characters. A longer paragraph would be cut short, so it is printed as several. */
#define LONGEST_PARAGRAPH 1600

static void print_paragraph(OzPages *pages, const char *text) {
  while (g_utf8_strlen(text, -1) > LONGEST_PARAGRAPH) {
    const char *end = g_utf8_offset_to_pointer(text, LONGEST_PARAGRAPH);
    const char *space = g_strrstr_len(text, end - text, " ");
    end = space != NULL ? space + 1 : end;
    g_autofree char *part = g_strndup(text, end - text);
    oz_pages_add_paragraph(pages, OZ_FONT_BODY, OZ_PAGES_TEXT_COLOR, part);
    text = end;
  }
  oz_pages_add_paragraph(pages, OZ_FONT_BODY, OZ_PAGES_TEXT_COLOR, text);
}

void oz_report_print_comment(const OzReport *report, OzPages *pages) {
  if (report->findings->comment == NULL)
    return;
  g_auto(GStrv) lines = g_strsplit(report->findings->comment, "\n", -1);
  oz_pages_add_heading(pages, _("Comment"), 20);
  for (char **line = lines; *line != NULL; line++)
    print_paragraph(pages, *line);
}

void oz_report_print_drawn(const OzReport *report, OzPages *pages) {
  const GArray *measurements = report->findings->measurements;
  const OzImage *image = report->image;
  if (measurements->len == 0)
    return;
  g_autoptr(OzPdfTable) table = oz_pdf_table_new(_("Name"));
  oz_pdf_table_add_heading(table, _("Tool"));
  oz_pdf_table_add_heading(table, _("Slice"));
  if (image->n_frames > 1)
    oz_pdf_table_add_heading(table, _("Frame"));
  oz_pdf_table_add_heading(table, _("Result"));
  for (guint i = 0; i < measurements->len; i++) {
    const OzMeasurement *measurement = &g_array_index(measurements, OzMeasurement, i);
    const OzView view = oz_plane_axes_make_view(&measurement->axes, image,
                                                oz_measurement_get_centre(measurement), 1);
    g_autofree char *name = oz_measurement_get_name(measurement);
    oz_pdf_table_add_row(table, OZ_ROW_PLAIN, OZ_NO_SWATCH, name);
    oz_pdf_table_take_figure(table, g_strdup(oz_measurement_kind_name(measurement->kind)));
    oz_pdf_table_take_figure(table, oz_plane_axes_describe_view(&view));
    if (image->n_frames > 1)
      oz_pdf_table_take_figure(table, g_strdup_printf("%d", measurement->frame + 1));
    oz_pdf_table_take_figure(table, oz_measurement_format(measurement, image));
  }
  oz_pages_add_heading(pages, _("Drawn measurements"), 40);
  oz_pdf_table_print(table, pages);
}

/* The follow-up */

static void add_sizes(OzPdfTable *table, const double sizes[OZ_N_VISITS], gboolean has_prior) {
  if (has_prior)
    oz_pdf_table_take_figure(table, oz_follow_up_format_mm(sizes[OZ_VISIT_PRIOR]));
  oz_pdf_table_take_figure(table, oz_follow_up_format_mm(sizes[OZ_VISIT_CURRENT]));
  if (has_prior)
    oz_pdf_table_take_figure(table, oz_follow_up_format_percent(sizes));
}

static void add_change(OzPdfTable *table, const OzLesionChange *change, gboolean has_prior) {
  oz_pdf_table_add_row(table, OZ_ROW_PLAIN, OZ_NO_SWATCH, change->name);
  add_sizes(table, change->size_mm, has_prior);
  if (has_prior)
    oz_pdf_table_take_figure(table, oz_measure_format_ml(change->volume_ml[OZ_VISIT_PRIOR]));
  oz_pdf_table_take_figure(table, oz_measure_format_ml(change->volume_ml[OZ_VISIT_CURRENT]));
  oz_pdf_table_take_figure(table, oz_lesion_change_describe(change));
}

static void print_changes(const OzFollowUp *follow_up, OzPages *pages) {
  const gboolean has_prior = follow_up->lists[OZ_VISIT_PRIOR] != NULL;
  const char *const *headings =
      has_prior ? (const char *[]){_("Prior mm"), _("Now mm"), _("Change"), _("Prior ml"),
                                   _("Now ml"),   "",          NULL}
                : (const char *[]){_("Size mm"), _("Volume ml"), "", NULL};
  g_autoptr(OzPdfTable) table = oz_pdf_table_new(_("Lesion"));
  for (; *headings != NULL; headings++)
    oz_pdf_table_add_heading(table, *headings);
  for (int is_target = TRUE; is_target >= !has_prior; is_target--)
    for (guint i = 0; i < follow_up->changes->len; i++)
      if (oz_follow_up_get(follow_up, i)->is_target == is_target)
        add_change(table, oz_follow_up_get(follow_up, i), has_prior);
  oz_pdf_table_print(table, pages);
}

void oz_report_print_follow_up(const OzReportInput *input, const OzReportInput *prior,
                               OzPages *pages) {
  g_autoptr(OzFollowUp) follow_up = oz_follow_up_new(
      input->lesions, prior != NULL ? prior->lesions : NULL, &input->report->alignment);
  const gboolean has_prior = follow_up->lists[OZ_VISIT_PRIOR] != NULL;
  if (follow_up->n_targets == 0 && (prior == NULL || follow_up->changes->len == 0))
    return;
  oz_pages_add_heading(pages, prior != NULL ? _("Change since the prior") : _("Targets"), 80);
  g_autofree char *sum = oz_follow_up_describe_sum(follow_up);
  g_autofree char *counts = has_prior ? oz_follow_up_describe_counts(follow_up) : NULL;
  if (sum != NULL)
    oz_pages_add_paragraph(pages, OZ_FONT_BODY, OZ_PAGES_TEXT_COLOR, sum);
  if (counts != NULL)
    oz_pages_add_paragraph(pages, OZ_FONT_BODY, OZ_PAGES_TEXT_COLOR, counts);
  g_auto(GStrv) cautions = oz_follow_up_list_cautions(follow_up);
  for (char **caution = cautions; *caution != NULL; caution++)
    oz_pages_add_paragraph(pages, OZ_FONT_SMALL_BOLD, OZ_PAGES_TEXT_COLOR, *caution);
  print_changes(follow_up, pages);
  oz_pages_add_paragraph(pages, OZ_FONT_SMALL, OZ_PAGES_FAINT_COLOR,
                         oz_follow_up_explain(follow_up));
  if (has_prior)
    oz_report_print_targets((const OzReportInput *[]){input, prior}, follow_up, pages);
}
