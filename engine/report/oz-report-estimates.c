/* The report's table of what the model expects of its own mask. It stands apart from the scores, so
 * that nobody takes it for them. */
#include "engine/report/oz-report-private.h"

#include <glib/gi18n-lib.h>

static gboolean says_something(const OzEstimate *estimate) {
  return !isnan(estimate->expected_dice) || estimate->flags != 0;
}

/* Structures that are flagged for one reason share its sentence. */
static void print_reasons(const OzReportInput *input, OzPages *pages) {
  const GPtrArray *structures = input->report->structures;
  for (OzFlagReason reason = OZ_N_REASONS - 1; reason > OZ_REASON_NONE; reason--) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < structures->len; i++) {
      const OzStructure *structure = structures->pdata[i];
      if (oz_assessment_find(input->mask->assessment, input->report->frame, structure->number)
              ->reason != reason)
        continue;
      g_autofree char *name = oz_structure_display_name(structure);
      g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", name);
    }
    g_autofree char *note =
        g_strdup_printf(_("%s: %s"), names->str, _(oz_flag_reason_get_sentence(reason)));
    if (names->len > 0)
      oz_pages_add_paragraph(pages, OZ_FONT_SMALL_BOLD, OZ_PAGES_TEXT_COLOR, note);
  }
}

void oz_report_print_estimates(const OzReportInput *input, OzPages *pages) {
  const GPtrArray *structures = input->report->structures;
  g_autoptr(OzPdfTable) table = oz_pdf_table_new(_("Structure"));
  oz_pdf_table_add_heading(table, _("Expected Dice (an estimate)"));
  oz_pdf_table_add_heading(table, _("Flag"));
  gboolean is_empty = TRUE;
  for (guint i = 0; i < structures->len; i++) {
    const OzStructure *structure = structures->pdata[i];
    const OzEstimate *estimate =
        oz_assessment_find(input->mask->assessment, input->report->frame, structure->number);
    if (!says_something(estimate))
      continue;
    is_empty = FALSE;
    g_autofree char *name = oz_structure_display_name(structure);
    oz_pdf_table_add_row(table, OZ_ROW_PLAIN, structure->color, name);
    oz_pdf_table_take_figure(table,
                             isnan(estimate->expected_dice)
                                 ? g_strdup("–")
                                 : g_strdup_printf(_("about %.2f"), estimate->expected_dice));
    oz_pdf_table_take_figure(table, g_strdup(oz_flags_describe(estimate->flags)));
  }
  if (is_empty)
    return;
  oz_pages_add_heading(pages, _("The model’s check of its own mask"), 60);
  oz_pdf_table_print(table, pages);
  print_reasons(input, pages);
  oz_pages_add_paragraph(pages, OZ_FONT_SMALL, OZ_PAGES_FAINT_COLOR, oz_assessment_explain());
}
