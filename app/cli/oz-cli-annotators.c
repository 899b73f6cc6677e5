/* The commands on the cases that several annotators have labelled. */
#include <glib/gi18n.h>
#include <math.h>

#include "app/cli/oz-cli-cohort.h"
#include "app/cli/oz-cli-json.h"
#include "app/cli/oz-cli-output.h"
#include "app/cli/oz-cli-table.h"
#include "engine/cohort/oz-annotator-agreement.h"
#include "engine/cohort/oz-annotator.h"
#include "engine/cohort/oz-cohort-case-load.h"
#include "engine/cohort/oz-correction.h"
#include "engine/cohort/oz-final-mask.h"
#include "engine/os/oz-signals.h"

typedef struct Run Run;
struct Run {
  OzCliCohort opened;
  GCancellable *cancellable;
  gboolean (*work)(Run *self, GError **error);

  /* The case at hand. */
  const OzCohortCase *cohort_case;
  const OzReviewCase *review_case;
  const OzImage *image;
  const OzRatings *ratings;

  OzCliJson *json; /* or NULL */
  OzCliTable *table;
  gboolean makes_consensus;
  OzConsensusMethod method;
  guint n_done;
};

static gboolean work_on_case(Run *self, GError **error) {
  const OzWorklist *worklist = self->opened.worklist;
  if (!oz_final_mask_is_possible(self->cohort_case, worklist,
                                 self->cohort_case->annotators->len == 0))
    return TRUE;
  g_autoptr(OzReviewCase) review_case =
      oz_review_case_new_without_case(self->cohort_case, worklist, self->cancellable, error);
  if (review_case == NULL)
    return FALSE;
  const GPtrArray *masks = review_case->annotator_masks;
  if (oz_annotator_masks_count(masks) < 2)
    return TRUE;
  /* A consensus that is there may have been edited, and a decision stands. */
  if (self->makes_consensus &&
      (oz_annotator_masks_find(masks, OZ_RESULTS_CONSENSUS) != NULL ||
       oz_final_mask_of(review_case, self->cohort_case, worklist).decision == OZ_CASE_ACCEPTED))
    return TRUE;
  g_autoptr(OzImage) image =
      oz_cohort_case_open_image(self->cohort_case, worklist, self->cancellable, error);
  g_autoptr(OzRatings) ratings = image != NULL ? oz_ratings_open(masks, self->cohort_case, worklist,
                                                                 image, self->cancellable, error)
                                               : NULL;
  self->review_case = review_case;
  self->image = image;
  self->ratings = ratings;
  const gboolean is_done = ratings != NULL && self->work(self, error);
  self->n_done += is_done;
  self->review_case = NULL;
  self->image = NULL;
  self->ratings = NULL;
  return is_done;
}

/* A broken case is told, and the others go on. */
static OzExit work_on_all(Run *self) {
  const GPtrArray *cases = self->opened.cohort->cases;
  OzExit status = OZ_EXIT_SUCCESS;
  for (guint i = 0; i < cases->len; i++) {
    g_autoptr(GError) error = NULL;
    self->cohort_case = cases->pdata[i];
    oz_cli_progress(_("Comparing annotators"), (double)i / cases->len);
    if (!g_cancellable_set_error_if_cancelled(self->cancellable, &error) &&
        work_on_case(self, &error))
      continue;
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
      return oz_cli_fail(error);
    g_autofree char *cause =
        oz_patients_hide_in_message(self->cohort_case->patients, error->message);
    oz_cli_tell("organza-cli: %s: %s", self->cohort_case->id, cause);
    status = OZ_EXIT_FAILURE;
  }
  return status;
}

/* agreement */

static void add_to_json(const Run *self, const OzPairAgreement *pair) {
  g_autofree char *name = oz_structure_plain_name(pair->structure);
  oz_cli_json_open(self->json, NULL, '{');
  oz_cli_json_string(self->json, "case", self->cohort_case->id);
  oz_cli_json_string(self->json, "name", name);
  oz_cli_json_string(self->json, "first", self->ratings->names->pdata[pair->first]);
  oz_cli_json_string(self->json, "second", self->ratings->names->pdata[pair->second]);
  oz_cli_json_number(self->json, "dice", pair->dice);
  oz_cli_json_number(self->json, "worst_frame",
                     pair->worst.n_voxels > 0 ? (double)pair->worst.frame : NAN);
  oz_cli_json_number(self->json, "worst_slice",
                     pair->worst.n_voxels > 0 ? (double)pair->worst.slice : NAN);
  oz_cli_json_close(self->json, '}');
}

static void add_to_table(const Run *self, const OzPairAgreement *pair) {
  g_autofree char *name = oz_structure_display_name(pair->structure);
  gpointer *names = self->ratings->names->pdata;
  oz_cli_table_add(self->table, "%s", self->cohort_case->id);
  oz_cli_table_add(self->table, "%s", name);
  oz_cli_table_add(self->table, "%s, %s", oz_annotator_describe(names[pair->first]),
                   oz_annotator_describe(names[pair->second]));
  oz_cli_table_add_number(self->table, pair->dice, 3);
}

static gboolean list_agreement(Run *self, GError **error) {
  g_autoptr(OzAnnotatorAgreement) agreement =
      oz_annotator_agreement_new(self->ratings, self->cancellable, error);
  for (guint i = 0; agreement != NULL && i < agreement->pairs->len; i++) {
    if (self->json != NULL)
      add_to_json(self, &g_array_index(agreement->pairs, OzPairAgreement, i));
    else
      add_to_table(self, &g_array_index(agreement->pairs, OzPairAgreement, i));
  }
  return agreement != NULL;
}

static OzExit print_agreement_as_json(Run *self) {
  OzCliJson json = oz_cli_json_start();
  self->json = &json;
  oz_cli_json_open(&json, "pairs", '[');
  const OzExit status = work_on_all(self);
  self->json = NULL;
  oz_cli_json_close(&json, ']');
  oz_cli_json_close(&json, '}');
  return status;
}

static OzExit print_agreement_as_table(Run *self) {
  g_autoptr(OzCliTable) table = self->table = oz_cli_table_new("lllr");
  const char *const headings[] = {_("Case"), _("Structure"), _("Annotators"), _("Dice")};
  for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
    oz_cli_table_add(table, "%s", headings[i]);
  const OzExit status = work_on_all(self);
  if (self->n_done > 0)
    oz_cli_table_print(table);
  else if (status == OZ_EXIT_SUCCESS)
    oz_cli_print("%s", _("No case has masks from two annotators."));
  return status;
}

static OzExit run_agreement(const OzCliCommand *command, char **arguments) {
  gboolean as_json = FALSE;
  OzExit status;
  g_auto(GStrv) folders = oz_cli_parse_json_only(command, arguments, &as_json, &status);
  if (folders == NULL)
    return status;
  Run self = {.cancellable = oz_signals_cancel_on_stop(), .work = list_agreement};
  g_autoptr(GError) error = NULL;
  if (!oz_cli_cohort_open(&self.opened, folders[0], self.cancellable, &error))
    status = oz_cli_fail(error);
  else
    status = as_json ? print_agreement_as_json(&self) : print_agreement_as_table(&self);
  oz_cli_cohort_clear(&self.opened);
  return status;
}

const OzCliCommand oz_cli_agreement = {
    "agreement", N_("RESULTS"), N_("Print how well a cohort’s annotators agree"), 1, run_agreement};

/* consensus */

static gboolean save_consensus(Run *self, GError **error) {
  g_autoptr(OzMask) mask =
      oz_consensus_new(self->ratings, self->image, self->method, self->cancellable, error);
  OzWorklist *changed =
      mask != NULL
          ? oz_correction_store(self->opened.worklist, self->cohort_case->id,
                                self->review_case->scan_id, OZ_RESULTS_CONSENSUS, mask, error)
          : NULL;
  if (changed == NULL)
    return FALSE;
  oz_worklist_unref(self->opened.worklist);
  self->opened.worklist = changed;
  return TRUE;
}

static OzExit run_consensus(const OzCliCommand *command, char **arguments) {
  g_autofree char *method = NULL;
  const GOptionEntry options[] = {
      {"method", 0, 0, G_OPTION_ARG_FILENAME, &method,
       N_("How to join the masks; by default, staple"), "majority|staple"},
      G_OPTION_ENTRY_NULL,
  };
  OzExit status;
  g_auto(GStrv) folders = oz_cli_parse(command, options, arguments, &status);
  if (folders == NULL)
    return status;
  const gboolean by_majority = g_strcmp0(method, "majority") == 0;
  if (method != NULL && !by_majority && !g_str_equal(method, "staple"))
    return oz_cli_misuse(command, _("The method is majority or staple"));
  Run self = {.cancellable = oz_signals_cancel_on_stop(),
              .work = save_consensus,
              .makes_consensus = TRUE,
              .method = by_majority ? OZ_CONSENSUS_MAJORITY : OZ_CONSENSUS_STAPLE};
  g_autoptr(GError) error = NULL;
  if (!oz_cli_cohort_open(&self.opened, folders[0], self.cancellable, &error)) {
    status = oz_cli_fail(error);
  } else {
    status = work_on_all(&self);
    oz_cli_print(
        ngettext("Made a consensus for %u case.", "Made a consensus for %u cases.", self.n_done),
        self.n_done);
  }
  oz_cli_cohort_clear(&self.opened);
  return status;
}

const OzCliCommand oz_cli_consensus = {"consensus", N_("RESULTS"),
                                       N_("Join annotators’ masks, for a lead to approve"), 1,
                                       run_consensus};
