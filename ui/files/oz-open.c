/* Opening scans, and the commands that choose files. A file is read first and only then put in
 * place, so that a bad one leaves the open case as it is. */

#include <glib/gi18n.h>

#include "engine/dicom/oz-dicom.h"
#include "engine/io/oz-format.h"
#include "engine/segment/oz-model-install.h"
#include "ui/files/oz-files.h"
#include "ui/files/oz-reviews.h"

#define DEMO_MODEL "abdomen-ct"

/* Images */

/* What becomes of a file that turns out to be no scan, while a case is open. */
typedef enum {
  AS_SCAN,          /* it is opened all the same */
  UNLESS_ONLY_MASK, /* masks and label tables join the case */
  UNLESS_LABELLED,  /* and so does any volume that says it holds labels */
} Intent;

typedef struct {
  OzOpenRequest request;
  Intent intent;
  char *answers;
  OzContent content;
  gboolean is_cohort;
  OzCase *open_case; /* stays NULL for a file that joins the open case */
  OzContrast contrast;
  int slice;
} Opening;

static void opening_clear(gpointer data) {
  Opening *opening = data;
  oz_open_request_clear(&opening->request);
  g_free(opening->answers);
  g_clear_pointer(&opening->open_case, oz_case_free);
}

static void opening_unref(gpointer data) {
  g_rc_box_release_full(data, opening_clear);
}

static void open_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Opening *opening = data;
  const char *path = opening->request.image;
  opening->content = path != NULL ? oz_io_identify(path) : OZ_CONTENT_VOLUME;
  if (opening->intent != AS_SCAN && opening->content != OZ_CONTENT_VOLUME &&
      (opening->content != OZ_CONTENT_NAMED_VOLUME || opening->intent == UNLESS_LABELLED))
    return;
  opening->is_cohort =
      path != NULL && g_file_test(path, G_FILE_TEST_IS_DIR) && !oz_dicom_recognise(path);
  if (opening->is_cohort)
    return;
  const OzIoOptions options = {.answers = opening->answers, .progress = oz_job_get_own_progress()};
  opening->open_case = path != NULL ? oz_case_open(path, &options, cancellable, error)
                                    : oz_case_open_demo(cancellable, error);
  if (opening->open_case == NULL)
    return;
  const OzImage *image = opening->open_case->image;
  const OzMaskLayer *truth = oz_case_get_layer(opening->open_case, OZ_ROLE_TRUTH);
  OzAxes axes = oz_grid_patient_axes(&image->grid);
  opening->contrast = oz_contrast_for_image(image);
  opening->slice = truth != NULL ? oz_label_stats_richest_slice(truth->on_image->labels[0], &axes)
                                 : axes.size[2] / 2;
}

static void install_case_step(OzFeatureHost *host, gpointer data) {
  Opening *opening = data;
  const OzOpenRequest *request = &opening->request;
  oz_feature_host_set_case(host, g_steal_pointer(&opening->open_case), opening->contrast);
  if (request->image == NULL)
    oz_state_set_slice(oz_feature_host_get_state(host), OZ_PLANE_AXIAL, opening->slice);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    if (request->layers[role] != NULL)
      oz_load_layer(host, role, request->layers[role]);
  /* Without its scan, a mask is shown on itself, for the names and colours. */
  if (opening->content == OZ_CONTENT_MASKS && request->layers[OZ_ROLE_MASK] == NULL)
    oz_load_layer(host, OZ_ROLE_MASK, request->image);
  if (request->model != NULL || request->image == NULL)
    oz_feature_host_segment_with(host, request->model != NULL ? request->model : DEMO_MODEL);
}

static void start_opening(OzFeatureHost *host, const OzOpenRequest *request, Intent intent,
                          const char *answers);

static void open_answered_cb(OzFeatureHost *host, const char *answers, gpointer data) {
  start_opening(host, &((Opening *)data)->request, AS_SCAN, answers);
}

static void opened_cb(gpointer host, gpointer data, const GError *error) {
  Opening *opening = data;
  if (error != NULL)
    oz_file_question_present(host, error, _("Could Not Open the Scan"), opening->answers,
                             open_answered_cb, g_rc_box_acquire(data), opening_unref);
  else if (opening->is_cohort)
    oz_feature_host_open_cohort(host, opening->request.image);
  else if (opening->open_case != NULL)
    oz_feature_host_guard_unsaved(
        host, (OzPendingAction){install_case_step, g_rc_box_acquire(data), opening_unref});
  else
    oz_load_layer(host, OZ_ROLE_MASK, opening->request.image);
  oz_feature_host_update(host);
}

/* Returns FALSE for any other file. */
static gboolean open_review_or_playlist(OzFeatureHost *host, const OzOpenRequest *request) {
  const gboolean is_review = oz_review_format_has_suffix(request->image, OZ_REVIEW_SUFFIX);
  if (!is_review && !oz_review_format_has_suffix(request->image, OZ_PLAYLIST_SUFFIX))
    return FALSE;
  if (g_file_test(request->image, G_FILE_TEST_IS_DIR))
    return FALSE;
  if (request->layers[OZ_ROLE_MASK] != NULL || request->layers[OZ_ROLE_TRUTH] != NULL ||
      request->model != NULL)
    oz_feature_host_show_error(host, _("Could Not Open the Review"),
                               _("A review brings its own masks, so it takes no --mask, --truth or "
                                 "--model."));
  else if (is_review)
    oz_review_open(host, request->image, NULL);
  else
    oz_meeting_open(host, request->image);
  return TRUE;
}

static void start_opening(OzFeatureHost *host, const OzOpenRequest *request, Intent intent,
                          const char *answers) {
  static const OzJobKind kind = {open_worker, opened_cb, opening_unref};
  if (open_review_or_playlist(host, request))
    return;
  Opening *opening = g_rc_box_new0(Opening);
  opening->request.image = g_strdup(request->image);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    opening->request.layers[role] = g_strdup(request->layers[role]);
  opening->request.model = g_strdup(request->model);
  opening->intent = oz_feature_host_get_case(host) != NULL ? intent : AS_SCAN;
  opening->answers = g_strdup(answers);
  oz_feature_host_start_file_job(host, &oz_feature_host_get_jobs(host)->opening, _("Opening…"),
                                 &kind, host, opening);
}

void oz_open_scan(OzFeatureHost *host, const OzOpenRequest *request, const char *answers) {
  start_opening(host, request, AS_SCAN, answers);
}

/* Drag and drop */

/* Any one slice opens its whole series. */
static gboolean are_slices(const GSList *files) {
  const char *path = g_file_peek_path(files->data);
  return path != NULL && !g_file_test(path, G_FILE_TEST_IS_DIR) && oz_dicom_recognise(path) &&
         !oz_dicom_is_mask(path);
}

gboolean oz_open_dropped(OzFeatureHost *host, const GSList *files, OzRole role) {
  if (files == NULL || (files->next != NULL && !are_slices(files))) {
    oz_feature_host_show_toast(host, _("Drop one file or folder at a time"));
    return FALSE;
  }
  const char *path = oz_feature_host_local_path(host, files->data);
  if (path == NULL)
    return FALSE;
  if (oz_model_install_recognise(path) != OZ_MODEL_FILE_KIND_OTHER)
    oz_feature_host_add_model(host, path);
  else if (role != OZ_N_ROLES)
    oz_load_layer(host, role, path);
  else
    start_opening(host, &(OzOpenRequest){.image = (char *)path}, UNLESS_LABELLED, NULL);
  return TRUE;
}

/* Commands */

static void image_chosen_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  if (path != NULL && oz_model_install_recognise(path) != OZ_MODEL_FILE_KIND_OTHER)
    oz_feature_host_add_model(host, path);
  else if (path != NULL)
    start_opening(host, &(OzOpenRequest){.image = (char *)path}, UNLESS_ONLY_MASK, NULL);
}

static void mask_chosen_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    oz_load_layer(host, OZ_ROLE_MASK, path);
}

static void truth_chosen_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    oz_load_layer(host, OZ_ROLE_TRUTH, path);
}

/* DICOM files often have no suffix, so all files are shown first. */
static void choose_file(OzFeatureHost *host, const char *title, OzChosenFunc chosen) {
  OzFileChooser *chooser =
      oz_feature_host_new_chooser(host, title, OZ_CHOOSE_FILE, NULL, chosen, host);
  oz_file_chooser_add_filter(chooser, _("All Files"), NULL);
  g_autofree char *suffixes =
      oz_formats_list_suffixes(OZ_FORMAT_VOLUME | OZ_FORMAT_DICOM, OZ_SUFFIX_READ);
  oz_file_chooser_add_filter(chooser, _("Scans and Masks"), suffixes);
  if (chosen == image_chosen_cb)
    oz_file_chooser_add_filter(chooser, _("Reviews and Playlists"), "organza organza-playlist");
  oz_file_chooser_present(chooser);
}

static void choose_folder(OzFeatureHost *host, const char *title, OzChosenFunc chosen) {
  oz_file_chooser_present(
      oz_feature_host_new_chooser(host, title, OZ_CHOOSE_FOLDER, NULL, chosen, host));
}

static void open_cb(gpointer host) {
  choose_file(host, _("Open a Scan"), image_chosen_cb);
}

static void open_folder_cb(gpointer host) {
  choose_folder(host, _("Open a DICOM Folder"), image_chosen_cb);
}

static void demo_cb(gpointer host) {
  oz_feature_host_open(host, &(OzOpenRequest){0});
}

static void load_mask_cb(gpointer host) {
  choose_file(host, _("Load a Mask"), mask_chosen_cb);
}

static void load_truth_cb(gpointer host) {
  choose_file(host, _("Load a Ground Truth"), truth_chosen_cb);
}

static void load_mask_folder_cb(gpointer host) {
  choose_folder(host, _("Load a Folder of Masks"), mask_chosen_cb);
}

static void load_truth_folder_cb(gpointer host) {
  choose_folder(host, _("Load a Folder of Masks as the Ground Truth"), truth_chosen_cb);
}

void oz_open_add_commands(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"open", N_("_Open a Scan…"), "<Control>o", OZ_MENU_OPEN, .run = open_cb,
       .needs_no_case = TRUE},
      {"open-folder", N_("Open a DICOM _Folder…"), "<Control><Shift>o", OZ_MENU_OPEN,
       .run = open_folder_cb, .needs_no_case = TRUE},
      {"demo", N_("Open the _Demo"), NULL, OZ_MENU_OPEN, .run = demo_cb, .needs_no_case = TRUE},
      {"load-mask", N_("Load a _Mask…"), "<Control>m", OZ_MENU_MASK, .run = load_mask_cb},
      {"load-truth", N_("Load a Ground _Truth…"), "<Control>t", OZ_MENU_TRUTH,
       .run = load_truth_cb},
      {"load-mask-folder", N_("Load a _Folder of Masks…"), NULL, OZ_MENU_MASK,
       .run = load_mask_folder_cb},
      {"load-truth-folder", N_("Load a _Folder of Masks…"), NULL, OZ_MENU_TRUTH,
       .run = load_truth_folder_cb},
  };
  oz_feature_host_add_commands(host, _("Files"), commands, G_N_ELEMENTS(commands), host);
}
