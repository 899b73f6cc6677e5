/* Opening a second scan. It is read first and only then put in place, so that a bad file leaves
 * what is open as it is. */
#include <glib/gi18n.h>

#include "engine/dicom/oz-study.h"
#include "ui/scans/oz-scans-private.h"

typedef struct {
  OzScans *scans;
  OzSecondScan second;
  char *path, *answers;
  OzAlignment *alignment; /* or NULL */
  OzImage *fixed;         /* the scan that it is opened for */

  OzImage *image;
  OzContrast contrast, fixed_contrast; /* the first ones, for a prior */
  OzFusion *fusion;
} Opening;

static void opening_clear(gpointer data) {
  Opening *opening = data;
  g_free(opening->path);
  g_free(opening->answers);
  g_free(opening->alignment);
  oz_image_unref(opening->fixed);
  g_clear_pointer(&opening->image, oz_image_unref);
  g_clear_pointer(&opening->fusion, oz_fusion_free);
}

static void opening_unref(gpointer data) {
  g_rc_box_release_full(data, opening_clear);
}

static void open_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Opening *opening = data;
  const OzIoOptions options = {.answers = opening->answers, .progress = oz_job_get_own_progress()};
  opening->image = oz_io_open_image(opening->path, &options, cancellable, error);
  /* Beside another scan, a mirrored one would pass for true. */
  if (opening->image == NULL || !oz_io_check_forms(opening->image, error))
    return;
  if (opening->second == OZ_SECOND_FUSED) {
    opening->fusion = oz_fusion_new(opening->image, opening->path, opening->answers);
  } else {
    opening->contrast = oz_contrast_for_image(opening->image);
    opening->fixed_contrast = oz_contrast_for_image(opening->fixed);
  }
}

/* Putting it in place */

/* Two CT scans are compared in one window, which the user has already chosen. */
static OzContrast choose_contrast(const Opening *opening, OzState *current) {
  const OzContrast usual = oz_contrast_for_preset(OZ_PRESET_SOFT_TISSUE);
  const OzContrast first = opening->fixed_contrast;
  const gboolean are_ct = opening->contrast.width == usual.width && first.width == usual.width &&
                          opening->contrast.level == usual.level && first.level == usual.level;
  return are_ct ? oz_state_get_contrast(current) : opening->contrast;
}

static void install_prior_step(OzFeatureHost *host, gpointer data) {
  const Opening *opening = data;
  OzState *state = opening->scans->state;
  g_autofree char *folder = oz_journal_get_folder();
  OzCase *prior = oz_case_new(opening->image, opening->path);
  prior->answers = g_strdup(opening->answers);
  oz_state_set_prior(state, oz_document_new(prior, oz_journal_file_new(folder)), opening->contrast,
                     opening->alignment);
  oz_state_set_contrast(oz_state_get_other(state), choose_contrast(opening, state));
  if (opening->alignment != NULL)
    return;
  /* Two large slices side by side, which is how a follow-up is read. */
  const OzPaneLayout layout = oz_state_get_display(state)->layout;
  if (layout == OZ_PANE_LAYOUT_FOUR || layout == OZ_PANE_LAYOUT_3D)
    g_object_set(oz_state_get_display(state), "layout", oz_view_acquired_plane(opening->fixed),
                 NULL);
  oz_scans_align_new(opening->scans, OZ_SECOND_PRIOR);
}

static void install_fusion(Opening *opening) {
  OzScans *self = opening->scans;
  if (oz_state_get_case(self->state)->image != opening->fixed) {
    oz_feature_host_show_toast(self->host, _("Nothing was fused, as you turned to the other scan"));
    return;
  }
  if (opening->alignment != NULL)
    opening->fusion->alignment = *opening->alignment;
  if (opening->image->n_frames == opening->fixed->n_frames)
    opening->fusion->frame = oz_state_get_frame(self->state);
  oz_registering_clear(oz_scans_get_registering(self, OZ_SECOND_FUSED));
  oz_state_set_fusion(self->state, g_steal_pointer(&opening->fusion));
  if (opening->alignment == NULL)
    oz_scans_align_new(self, OZ_SECOND_FUSED);
  oz_feature_host_update(self->host);
}

static void install(Opening *opening) {
  if (opening->second == OZ_SECOND_FUSED)
    install_fusion(opening);
  else
    oz_scans_close_prior(
        opening->scans,
        (OzPendingAction){install_prior_step, g_rc_box_acquire(opening), opening_unref});
}

/* Another patient */

static char *describe_patient(const OzImage *image) {
  const char *name = image->patient_name != NULL ? image->patient_name : _("no name");
  return image->patient_id != NULL ? g_strdup_printf("%s (%s)", name, image->patient_id)
                                   : g_strdup(name);
}

static void ask_about_patient(Opening *opening) {
  OzScans *self = opening->scans;
  g_autofree char *own = describe_patient(opening->fixed);
  g_autofree char *other = describe_patient(opening->image);
  g_autoptr(GString) body =
      g_string_new(_("The two scans differ in the patient’s ID, name or date of birth."));
  if (!oz_state_get_hide_identity(self->state))
    g_string_append_printf(body, _("\n\nOn view: %s\nTo open: %s"), own, other);
  OzAlert *question =
      oz_feature_host_new_question(self->host, _("Open Another Patient’s Scan?"), body->str);
  oz_alert_add_response(question, "open", _("_Open Anyway"));
  oz_alert_mark_destructive(question, "open");
  oz_alert_set_default_response(question, "cancel");
  g_object_set_data_full(G_OBJECT(question), "opening", g_rc_box_acquire(opening), opening_unref);
  g_signal_connect_swapped(question, "response::open", G_CALLBACK(install), opening);
  oz_alert_present(question);
}

/* The job */

static void answered_cb(OzFeatureHost *host, const char *answers, gpointer data) {
  const Opening *opening = data;
  if (oz_feature_host_get_case(host) != NULL)
    oz_scans_open(opening->scans, opening->second,
                  &(OzSecondScanRequest){opening->path, answers, opening->alignment});
}

static void opened_cb(gpointer owner, gpointer data, const GError *error) {
  OzScans *self = owner;
  Opening *opening = data;
  if (error != NULL)
    oz_feature_host_ask_about_file(self->host, error, _("Could Not Open the Scan"),
                                   opening->answers, answered_cb, g_rc_box_acquire(data),
                                   opening_unref);
  else if (opening->alignment == NULL &&
           oz_study_are_other_patients(opening->fixed, opening->image))
    ask_about_patient(opening);
  else
    install(opening);
  oz_feature_host_update(self->host);
}

void oz_scans_open(OzScans *self, OzSecondScan second, const OzSecondScanRequest *request) {
  static const OzJobKind kind = {open_worker, opened_cb, opening_unref};
  OzState *fixed =
      second == OZ_SECOND_PRIOR ? oz_state_get_scan(self->state, OZ_SCAN_CURRENT) : self->state;
  Opening *opening = g_rc_box_new(Opening);
  *opening = (Opening){self,
                       second,
                       g_strdup(request->path),
                       g_strdup(request->answers),
                       g_memdup2(request->alignment, sizeof(OzAlignment)),
                       .fixed = oz_image_ref(oz_state_get_case(fixed)->image)};
  oz_job_start(&self->opening[second], &kind, self, opening);
  oz_feature_host_update(self->host);
}
