#include <glib/gi18n.h>
#include <math.h>

#include "app/cli/oz-cli-compare-pairing.h"
#include "app/cli/oz-cli-input.h"
#include "app/cli/oz-cli-output.h"
#include "engine/dicom/oz-sr.h"
#include "engine/io/oz-format.h"
#include "engine/os/oz-atomic-file.h"
#include "engine/os/oz-signals.h"
#include "engine/report/oz-report-dicom.h"
#include "engine/review/oz-review-file.h"

typedef enum { AS_PDF, AS_DICOM, AS_SR } Format;

typedef struct {
  OzCliInput input;
  OzCliPairing pairing;
  char *paths[OZ_N_ROLES], *output;
  char *window, *lesions;
  char *format_name;
  gboolean identify;

  /* Read from those. */
  Format format;
  OzContrast contrast; /* of width 0 to suit the image */
  GArray *as_lesions;
} Request;

static void request_clear(Request *request) {
  oz_cli_input_clear(&request->input);
  oz_cli_pairing_clear(&request->pairing);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_free(request->paths[role]);
  g_free(request->output);
  g_free(request->window);
  g_free(request->format_name);
  g_free(request->lesions);
  g_clear_pointer(&request->as_lesions, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static gboolean check_output(const Request *request, const char *image_path, GError **error) {
  const char *inputs[] = {image_path, request->paths[OZ_ROLE_MASK], request->paths[OZ_ROLE_TRUTH],
                          request->input.tables[0], request->input.tables[1]};
  gboolean is_free = TRUE;
  for (size_t i = 0; is_free && i < G_N_ELEMENTS(inputs); i++)
    if (inputs[i] != NULL && oz_io_is_part_of(request->output, inputs[i]))
      is_free = oz_fail(error, OZ_ERROR_MISMATCH,
                        _("This is one of the files to read; give the report another name"));
  if (is_free && oz_atomic_file_check(request->output, error))
    return TRUE;
  oz_error_name_file(error, request->output);
  return FALSE;
}

/* With a truth, comparing does this. */
static gboolean apply_numbering(OzMask *mask, const OzNumbering *numbering, GError **error) {
  g_autoptr(GPtrArray) named = oz_numbering_list_structures(numbering);
  for (guint i = 0; i < mask->structures->len; i++) {
    guint16 label = ((const OzStructure *)mask->structures->pdata[i])->number;
    if (label > named->len)
      return oz_fail(error, OZ_ERROR_MISMATCH, _("It has label %d, which %s does not use"), label,
                     numbering->title);
    oz_mask_set_structure(mask, oz_structure_copy(named->pdata[label - 1]));
  }
  return TRUE;
}

static gboolean add_layer(OzCase *open_case, const Request *request, OzRole role,
                          GCancellable *cancellable, GError **error) {
  const char *path = request->paths[role];
  g_autoptr(OzMask) mask = oz_cli_open_mask(
      &request->input, role == OZ_ROLE_MASK ? OZ_CLI_READS_MASK : OZ_CLI_READS_TRUTH, path,
      open_case->image, cancellable, error);
  if (mask == NULL)
    return FALSE;
  const OzNumbering *numbering =
      request->paths[OZ_ROLE_TRUTH] == NULL ? request->pairing.options.numberings[role] : NULL;
  g_autoptr(OzMaskLayer) layer = numbering == NULL || apply_numbering(mask, numbering, error)
                                     ? oz_mask_layer_new(open_case->image, mask, role, error)
                                     : NULL;
  if (layer == NULL) {
    oz_error_name_file(error, path);
    return FALSE;
  }
  layer->path = g_strdup(path);
  oz_case_add_layer(open_case, layer);
  return TRUE;
}

static OzCase *read_case(const Request *request, const char *image_path, GCancellable *cancellable,
                         GError **error) {
  g_autoptr(OzImage) image = oz_cli_open_image(&request->input, image_path, cancellable, error);
  if (image == NULL)
    return NULL;
  g_autoptr(OzCase) open_case = oz_case_new(image, image_path);
  for (OzRole role = 0; role < OZ_N_ROLES && request->paths[role] != NULL; role++)
    if (!add_layer(open_case, request, role, cancellable, error))
      return NULL;
  return g_steal_pointer(&open_case);
}

static gboolean compare(OzCase *open_case, const Request *request, GCancellable *cancellable) {
  oz_case_set_comparison(
      open_case,
      oz_cli_pairing_compare(&request->pairing, open_case->current[OZ_ROLE_MASK]->mask,
                             open_case->current[OZ_ROLE_TRUTH]->mask, request->paths[OZ_ROLE_MASK],
                             request->paths[OZ_ROLE_TRUTH], cancellable));
  return open_case->comparison != NULL;
}

static gboolean save(const Request *request, const OzReport *report, GCancellable *cancellable,
                     GError **error) {
  const char *path = request->output, *mask = request->paths[OZ_ROLE_MASK];
  if (request->format == AS_PDF)
    return oz_report_save(report, path, cancellable, error);
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *seg = NULL;
  gboolean is_saved;
  if (request->format == AS_DICOM)
    is_saved = oz_report_dicom_save_pdf(report, path, warnings, cancellable, error);
  else if (mask != NULL && oz_sr_can_refer_to(mask))
    is_saved = oz_report_dicom_save_sr(report, mask, path, warnings, cancellable, error);
  else
    is_saved = oz_report_dicom_save_sr_and_seg(report, path, &seg, warnings, cancellable, error);
  oz_cli_warn(path, warnings);
  if (seg != NULL)
    oz_cli_tell(_("The SEG that it refers to was written to %s"), seg);
  return is_saved;
}

static OzExit write_report(const Request *request, const char *image_path) {
  GCancellable *cancellable = oz_signals_cancel_on_stop();
  g_autoptr(GError) error = NULL;
  g_autoptr(OzCase) open_case = check_output(request, image_path, &error)
                                    ? read_case(request, image_path, cancellable, &error)
                                    : NULL;
  if (open_case == NULL)
    return oz_cli_fail(error);
  const double frame = oz_answers_get_number(request->input.answers[0], "frame");
  if (frame >= open_case->image->n_frames) {
    oz_fail(&error, OZ_ERROR_MISMATCH, _("It has no frame %.0f; frames count from 0"), frame);
    oz_error_name_file(&error, image_path);
    return oz_cli_fail(error);
  }
  if (request->paths[OZ_ROLE_TRUTH] != NULL && !compare(open_case, request, cancellable))
    return OZ_EXIT_FAILURE;

  const OzReportOptions options = {
      .frame = isnan(frame) ? -1 : (int)frame,
      .contrast =
          request->contrast.width > 0 ? request->contrast : oz_contrast_for_image(open_case->image),
      .as_lesions = request->as_lesions,
      /* A page in a PACS must say whose it is, as the object around it does. */
      .identify = request->identify || request->format != AS_PDF,
  };
  g_autoptr(OzReport) report = oz_report_new(open_case, &options);
  return save(request, report, cancellable, &error) ? OZ_EXIT_SUCCESS : oz_cli_fail(error);
}

/* Nobody can be asked here, so a review must be as it was saved. */
static gboolean load_review(OzReviewFile *review, const Request *request, GCancellable *cancellable,
                            GError **error) {
  if (!check_output(request, review->path, error))
    return FALSE;
  for (guint i = 0; i < review->parts->len; i++)
    if (!check_output(request, ((const OzReviewPart *)review->parts->pdata[i])->path, error))
      return FALSE;
  if (!oz_review_file_load(review, (OzProgress){0}, cancellable, error))
    return FALSE;
  const OzReviewPart *part = oz_review_file_find_problem(review);
  return part == NULL ||
         oz_fail(error, OZ_ERROR_MISMATCH,
                 _("%s. Open the review in the window to settle that, and save it."),
                 part->problem->message);
}

static gboolean compare_as_saved(OzDocument *document, GCancellable *cancellable, GError **error) {
  OzCase *open_case = oz_document_get_case(document);
  OzPairingChoices *choices = oz_document_get_pairing_choices(document);
  if (open_case->current[OZ_ROLE_MASK] == NULL || open_case->current[OZ_ROLE_TRUTH] == NULL)
    return TRUE;
  OzCompareOptions options = oz_pairing_choices_recall(choices);
  options.leave_out = oz_pairing_choices_get_leave_out(choices);
  oz_case_set_comparison(open_case, oz_compare(open_case->current[OZ_ROLE_MASK]->mask,
                                               open_case->current[OZ_ROLE_TRUTH]->mask, &options,
                                               NULL, cancellable, error));
  g_clear_pointer(&options.mapping, g_array_unref);
  return open_case->comparison != NULL;
}

static OzExit write_report_of_review(const Request *request, const char *path) {
  GCancellable *cancellable = oz_signals_cancel_on_stop();
  g_autoptr(GError) error = NULL;
  g_autoptr(OzReviewFile) review = oz_review_file_read(path, &error);
  if (review == NULL || !load_review(review, request, cancellable, &error))
    return oz_cli_fail(error);
  g_autoptr(OzDocument) current = oz_review_file_make_document(review, FALSE, NULL);
  g_autoptr(OzDocument) prior = oz_review_file_get_scan(review, TRUE) != NULL
                                    ? oz_review_file_make_document(review, TRUE, NULL)
                                    : NULL;
  if (!compare_as_saved(current, cancellable, &error))
    return oz_cli_fail(error);
  const OzAlignment alignment = oz_review_file_get_alignment(review);
  OzReportOptions options = {.as_lesions = request->as_lesions,
                             .identify = request->identify || request->format != AS_PDF,
                             .prior = prior != NULL ? oz_document_get_case(prior) : NULL,
                             .alignment = &alignment};
  oz_review_file_get_view(review, FALSE, &options.frame, &options.contrast);
  if (prior != NULL)
    oz_review_file_get_view(review, TRUE, &options.prior_frame, &options.prior_contrast);
  if (request->contrast.width > 0)
    options.contrast = request->contrast;
  g_autoptr(OzReport) report = oz_report_new(oz_document_get_case(current), &options);
  return save(request, report, cancellable, &error) ? OZ_EXIT_SUCCESS : oz_cli_fail(error);
}

static gboolean parse_window(const char *text, OzContrast *contrast) {
  char *slash, *end;
  contrast->width = g_ascii_strtod(text, &slash);
  if (*slash != '/')
    return FALSE;
  contrast->level = g_ascii_strtod(slash + 1, &end);
  return end > slash + 1 && *end == '\0' && contrast->width > 0 && isfinite(contrast->width) &&
         isfinite(contrast->level);
}

static GArray *parse_labels(const char *text) {
  g_auto(GStrv) words = g_strsplit(text, ",", -1);
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(guint16));
  for (char **word = words; *word != NULL; word++) {
    guint64 number;
    if (!g_ascii_string_to_unsigned(g_strstrip(*word), 10, 1, G_MAXUINT16, &number, NULL))
      return NULL;
    g_array_append_vals(labels, &(guint16){number}, 1);
  }
  return g_steal_pointer(&labels);
}

static gboolean parse_format(Request *request) {
  static const char *const names[] = {[AS_PDF] = "pdf", [AS_DICOM] = "dicom", [AS_SR] = "sr"};
  request->format =
      oz_format_kind_for_output(request->output) == OZ_FORMAT_DICOM ? AS_DICOM : AS_PDF;
  for (Format format = 0; format < G_N_ELEMENTS(names); format++)
    if (g_strcmp0(request->format_name, names[format]) == 0)
      request->format = format;
  return request->format_name == NULL || g_str_equal(request->format_name, names[request->format]);
}

static OzExit read_options(Request *request, const OzCliCommand *command, gboolean is_review) {
  if (is_review && (request->paths[OZ_ROLE_MASK] != NULL || request->paths[OZ_ROLE_TRUTH] != NULL))
    return oz_cli_misuse(command, _("A review brings its own mask and truth"));
  if (!is_review && request->paths[OZ_ROLE_MASK] == NULL)
    return oz_cli_misuse(command, _("Name the mask with --mask"));
  if (request->output == NULL)
    return oz_cli_misuse(command, _("Name the PDF to write with -o"));
  if (!parse_format(request))
    return oz_cli_misuse(command, _("--format takes pdf, dicom or sr"));
  if (request->window != NULL && !parse_window(request->window, &request->contrast))
    return oz_cli_misuse(command, _("--window takes a width and a level, as in 400/40, not “%s”"),
                         request->window);
  request->as_lesions = parse_labels(request->lesions != NULL ? request->lesions : "");
  if (request->as_lesions == NULL)
    return oz_cli_misuse(command, _("--lesions takes labels, as in 2,3, not “%s”"),
                         request->lesions);
  const OzExit status = oz_cli_pairing_read(&request->pairing, command);
  const OzCompareOptions *pairing = &request->pairing.options;
  if (status == OZ_EXIT_SUCCESS && is_review &&
      (pairing->mapping != NULL || pairing->leave_out != 0 ||
       pairing->numberings[OZ_ROLE_MASK] != NULL || pairing->numberings[OZ_ROLE_TRUTH] != NULL ||
       request->input.answers[0] != NULL || request->input.tables[0] != NULL ||
       request->input.tables[1] != NULL))
    return oz_cli_misuse(command, _("A review says itself how its files are read and paired"));
  return status;
}

static OzExit run(const OzCliCommand *command, char **arguments) {
  g_auto(Request) request = {.input.reads =
                                 OZ_CLI_READS_IMAGE | OZ_CLI_READS_MASK | OZ_CLI_READS_TRUTH};
  const GOptionEntry options[] = {
      {"mask", 0, 0, G_OPTION_ARG_FILENAME, &request.paths[OZ_ROLE_MASK],
       N_("The mask to show and measure"), N_("MASK")},
      {"truth", 0, 0, G_OPTION_ARG_FILENAME, &request.paths[OZ_ROLE_TRUTH],
       N_("A truth to score it against"), N_("TRUTH")},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.output, N_("Where to save the report"),
       N_("REPORT.pdf")},
      {"format", 0, 0, G_OPTION_ARG_STRING, &request.format_name,
       N_("Write pdf, dicom or sr: the PDF, that as a DICOM document, or a structured report"),
       N_("NAME")},
      {"identify", 0, 0, G_OPTION_ARG_NONE, &request.identify,
       N_("Include the patient’s name and ID, the study, and the files’ names"), NULL},
      {"window", 0, 0, G_OPTION_ARG_STRING, &request.window,
       N_("The slices’ contrast, as in 400/40"), N_("WIDTH/LEVEL")},
      {"lesions", 0, 0, G_OPTION_ARG_STRING, &request.lesions,
       N_("List these labels lesion by lesion, whatever their names"), N_("LABEL,…")},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) paths =
      oz_cli_parse_with_input(command, oz_cli_pairing_options(&request.pairing, options),
                              &request.input, arguments, &status);
  const gboolean is_review =
      paths != NULL && oz_review_format_has_suffix(paths[0], OZ_REVIEW_SUFFIX);
  if (paths == NULL || (status = read_options(&request, command, is_review)) != OZ_EXIT_SUCCESS)
    return status;
  return is_review ? write_report_of_review(&request, paths[0]) : write_report(&request, paths[0]);
}

const OzCliCommand oz_cli_report = {"report", N_("IMAGE --mask MASK [--truth TRUTH] -o REPORT.pdf"),
                                    N_("Write a PDF with key slices, scores and measurements"), 1,
                                    run};
