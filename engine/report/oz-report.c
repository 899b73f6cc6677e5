#include "config.h"

#include "engine/report/oz-report-private.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/measure/oz-display-structures.h"
#include "engine/render/oz-reslice.h"

static gboolean is_labelled(const OzMaskLayer *layer, int frame) {
  return frame >= 0 && ((const GArray *)layer->label_stats->pdata[frame])->len > 0;
}

static int choose_frame(const OzMaskLayer *layer, const OzCine *cine, int wanted) {
  if (is_labelled(layer, wanted))
    return wanted;
  if (cine->heart.diastole >= 0)
    return cine->heart.diastole;
  for (int frame = 0; frame < cine->n_frames; frame++)
    if (is_labelled(layer, frame))
      return frame;
  return MAX(wanted, 0);
}

static guint32 *palette_new(const GPtrArray *structures) {
  guint32 *palette = g_new0(guint32, OZ_PALETTE_SIZE);
  for (guint i = 0; i < structures->len; i++) {
    const OzStructure *structure = structures->pdata[i];
    palette[structure->number] = 0xff000000 | structure->color;
  }
  return palette;
}

static void forget_file_names(GPtrArray *structures) {
  for (guint i = 0; i < structures->len; i++) {
    OzStructure *structure = structures->pdata[i];
    if (structure->is_file_name)
      g_clear_pointer(&structure->name, g_free);
  }
}

static void add_comparison(OzReport *report, const OzCase *open_case, gboolean identify) {
  const OzComparison *comparison = open_case->comparison;
  OzMaskLayer *truth = oz_case_get_layer(open_case, OZ_ROLE_TRUTH);
  g_autoptr(GPtrArray) structures = oz_display_structures_list(open_case, truth);
  report->snapshots[OZ_ROLE_TRUTH] = oz_mask_layer_snapshot(truth);
  report->palettes[OZ_ROLE_TRUTH] = palette_new(structures);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    report->paired[role] = g_memdup2(comparison->paired[role], OZ_PALETTE_SIZE * sizeof(guint16));
  report->scores = oz_report_tabulate_scores(open_case, identify);
  report->score_notes = oz_report_list_score_notes(comparison);
}

static void add_layer(OzReport *report, const OzCase *open_case, OzMaskLayer *layer,
                      const OzReportOptions *options) {
  report->snapshots[OZ_ROLE_MASK] = oz_mask_layer_snapshot(layer);
  report->structures = oz_display_structures_list(open_case, layer);
  report->as_lesions = options->as_lesions != NULL ? g_array_copy((GArray *)options->as_lesions)
                                                   : g_array_new(FALSE, FALSE, sizeof(guint16));
  oz_lesion_list_add_labels(report->as_lesions, report->findings, report->structures);
  if (!options->identify)
    forget_file_names(report->structures);
  report->palettes[OZ_ROLE_MASK] = palette_new(report->structures);
  report->cine = oz_cine_new_for_case(open_case, report->structures);
  report->frame = choose_frame(layer, report->cine, options->frame);
}

static OzReport *report_new(const OzCase *open_case, const OzReportOptions *options) {
  OzMaskLayer *layer = oz_display_structures_choose_layer(open_case);
  OzReport *report = g_new0(OzReport, 1);
  report->image = oz_image_ref(open_case->image);
  report->findings = oz_findings_ref(open_case->findings);
  report->contrast = options->contrast;
  if (layer != NULL)
    add_layer(report, open_case, layer, options);
  return report;
}

/* Two CTs are shown in the same window, so that their lesions can be compared by eye. */
static void add_prior(OzReport *report, const OzReportOptions *options) {
  const OzCase *prior = options->prior;
  const gboolean are_ct = oz_measure_intensity_unit(prior->image) != NULL &&
                          oz_measure_intensity_unit(report->image) != NULL;
  g_autoptr(GPtrArray) structures =
      oz_display_structures_list(prior, oz_display_structures_choose_layer(prior));
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(guint16));
  oz_lesion_list_add_labels(labels, report->findings, structures);
  report->prior = report_new(
      prior, &(OzReportOptions){.frame = options->prior_frame,
                                .contrast = are_ct ? options->contrast : options->prior_contrast,
                                .as_lesions = labels,
                                .identify = options->identify});
  report->alignment = *options->alignment;
}

OzReport *oz_report_new(const OzCase *open_case, const OzReportOptions *options) {
  const OzMaskLayer *layer = oz_display_structures_choose_layer(open_case);
  const OzFusion *fusion = open_case->fusion;
  OzReport *report = report_new(open_case, options);
  if (layer != NULL && options->prior != NULL &&
      oz_display_structures_choose_layer(options->prior) != NULL)
    add_prior(report, options);
  if (fusion != NULL) {
    report->fusion = g_memdup2(fusion, sizeof *fusion);
    oz_image_ref(fusion->image);
    report->fusion->path = report->fusion->answers = NULL;
    report->fusion->is_hidden = FALSE;
  }
  report->facts =
      oz_report_list_facts(open_case, layer, report->frame,
                           report->prior != NULL ? options->prior : NULL, options->identify);
  report->warnings = oz_report_list_warnings(open_case, options->identify);
  if (open_case->comparison != NULL)
    add_comparison(report, open_case, options->identify);
  return report;
}

static void report_free(OzReport *report) {
  oz_findings_unref(report->findings);
  g_clear_pointer(&report->fusion, oz_fusion_free);
  oz_image_unref(report->image);
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_clear_object(&report->snapshots[role]);
    g_free(report->palettes[role]);
    g_free(report->paired[role]);
  }
  g_clear_pointer(&report->structures, g_ptr_array_unref);
  g_clear_pointer(&report->as_lesions, g_array_unref);
  g_clear_pointer(&report->cine, oz_cine_free);
  g_strfreev(report->facts);
  g_clear_pointer(&report->scores, oz_pdf_table_free);
  g_strfreev(report->score_notes);
  g_strfreev(report->warnings);
  g_free(report);
}

void oz_report_free(OzReport *report) {
  g_clear_pointer(&report->prior, report_free);
  report_free(report);
}

static void print_notes(OzPages *pages, GStrv notes) {
  for (char **note = notes; *note != NULL; note++)
    oz_pages_add_paragraph(pages, OZ_FONT_SMALL, OZ_PAGES_FAINT_COLOR, *note);
}

static gboolean print(const OzReportInput *input, const OzReportInput *prior, const char *path,
                      GError **error) {
  const OzReport *report = input->report;
  const char *title = input->mask != NULL ? _("Segmentation report") : _("Report");
  g_autofree char *footer =
      g_strdup_printf(_("Organza %s · Research software, not a medical device"), OZ_VERSION);
  g_autoptr(OzPages) pages = oz_pages_new(path, title, footer, input->cancellable, error);
  if (pages == NULL)
    return FALSE;
  oz_pages_add_paragraph(pages, OZ_FONT_TITLE, OZ_PAGES_TEXT_COLOR, title);
  for (char **fact = report->facts; *fact != NULL; fact += 2)
    oz_pages_add_fact(pages, fact[0], fact[1]);
  oz_report_print_comment(report, pages);
  if (input->mask != NULL)
    oz_report_print_follow_up(input, prior, pages);
  oz_report_print_drawn(report, pages);
  oz_report_print_key_images(input, pages);
  if (input->mask != NULL && !oz_report_print_figures(input, pages, error))
    return FALSE;
  if (report->scores != NULL) {
    oz_pages_add_heading(pages, _("Agreement with the truth"), 70);
    oz_pdf_table_print(report->scores, pages);
    print_notes(pages, report->score_notes);
  }
  if (input->mask != NULL) {
    oz_report_print_estimates(input, pages);
    oz_report_print_cine(report->cine, pages);
    oz_report_print_measurements(input, pages);
  }
  if (report->warnings[0] != NULL) {
    oz_pages_add_heading(pages, _("Warnings"), 20);
    print_notes(pages, report->warnings);
  }
  return oz_pages_commit(pages, error);
}

static void input_clear(OzReportInput *input) {
  g_clear_pointer(&input->lesions, oz_lesion_list_free);
  g_clear_pointer(&input->measurements, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzReportInput, input_clear)

static gboolean measure(OzReportInput *input, GError **error) {
  const OzReport *report = input->report;
  if (report == NULL || report->snapshots[OZ_ROLE_MASK] == NULL)
    return TRUE;
  input->mask = oz_snapshot_get_mask(report->snapshots[OZ_ROLE_MASK], error);
  if (input->mask == NULL)
    return FALSE;
  for (OzRole role = 0; role < OZ_N_ROLES && report->snapshots[role] != NULL; role++) {
    input->on_image[role] = oz_snapshot_get_on_image(report->snapshots[role], error);
    if (input->on_image[role] == NULL)
      return FALSE;
  }
  input->measurements =
      oz_measure(&(OzMeasureInput){report->image, input->mask, input->on_image[OZ_ROLE_MASK],
                                   report->frame, report->structures, report->as_lesions},
                 input->cancellable, error);
  if (input->measurements == NULL)
    return FALSE;
  input->lesions =
      oz_lesion_list_new(report->image, report->frame, report->structures,
                         input->mask->caveats.kinds, input->measurements, report->findings);
  return TRUE;
}

static gboolean save(const OzReport *report, const char *path, GCancellable *cancellable,
                     GError **error) {
  g_auto(OzReportInput) input = {.report = report, .cancellable = cancellable};
  g_auto(OzReportInput) prior = {.report = report->prior, .cancellable = cancellable};
  return measure(&input, error) && measure(&prior, error) &&
         print(&input, report->prior != NULL ? &prior : NULL, path, error);
}

gboolean oz_report_save(const OzReport *report, const char *path, GCancellable *cancellable,
                        GError **error) {
  if (save(report, path, cancellable, error))
    return TRUE;
  oz_error_name_file(error, path);
  return FALSE;
}
