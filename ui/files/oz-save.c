/* Saving masks. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

#include "engine/cohort/oz-correction.h"
#include "engine/io/oz-format.h"
#include "engine/io/oz-io.h"
#include "ui/files/oz-reviews.h"

static const char *get_own_path(OzFeatureHost *host, const OzMaskLayer *layer) {
  return oz_document_get_own_path(oz_feature_host_get_document(host), layer);
}

gboolean oz_save_has_place(OzFeatureHost *host, const OzMaskLayer *layer) {
  return get_own_path(host, layer) != NULL ||
         oz_case_get_correction_path(oz_feature_host_get_case(host), layer) != NULL;
}

void oz_save_attach_layer(gpointer object, OzMaskLayer *layer) {
  g_object_set_data_full(object, "layer", oz_mask_layer_ref(layer),
                         (GDestroyNotify)oz_mask_layer_unref);
}

static void save_worker(gpointer saving, GCancellable *cancellable, GError **error) {
  oz_correction_write(saving, error);
}

static void save_failed(OzFeatureHost *host, const GError *error) {
  oz_review_save_give_up(host);
  oz_feature_host_show_error(host, _("Could Not Save the Mask"), error->message);
  oz_feature_host_update(host);
}

/* Returns FALSE when the same was said of the last save, and the file holds the whole mask. */
static gboolean tell_of_limits(OzFeatureHost *host, OzSaving *saving) {
  g_ptr_array_add(saving->warnings, NULL);
  g_autofree char *text = g_strjoinv("\n", (char **)saving->warnings->pdata);
  g_autofree char *limits = g_strconcat(saving->path, "\n", text, NULL);
  if (!saving->is_incomplete &&
      g_strcmp0(limits, g_object_get_data(G_OBJECT(host), "told-limits")) == 0)
    return FALSE;
  g_object_set_data_full(G_OBJECT(host), "told-limits", g_steal_pointer(&limits), g_free);
  /* A window that was waiting to close stays, so that the user can read why. */
  oz_unsaved_drop_pending(host);
  oz_feature_host_show_error(host, _("Saved With Limits"), text);
  return TRUE;
}

static void saved_cb(gpointer owner, gpointer data, const GError *error) {
  OzFeatureHost *host = owner;
  OzSaving *saving = data;
  if (error != NULL) {
    save_failed(host, error);
    return;
  }
  oz_document_finish_saving(oz_feature_host_get_document(host), saving);
  if (saving->replaced_truth != NULL)
    oz_state_layers_changed(oz_feature_host_get_state(host));
  if (!saving->is_incomplete)
    oz_feature_host_mask_saved(host, saving->layer);
  g_autofree char *name = g_filename_display_basename(saving->path);
  g_autofree char *text = g_strdup_printf(_("Saved “%s”"), name);
  if (saving->warnings->len == 0 || !tell_of_limits(host, saving))
    oz_feature_host_show_toast(host, text);
  oz_feature_host_update(host);
  if (!oz_review_save_follow_mask(host, saving->path))
    oz_unsaved_resume_pending(host);
}

static void start_saving(OzFeatureHost *host, OzMaskLayer *layer, const char *path) {
  static const OzJobKind kind = {save_worker, saved_cb, (GDestroyNotify)oz_saving_free};
  g_autoptr(GError) error = NULL;
  oz_toolbox_release(oz_state_get_toolbox(oz_feature_host_get_state(host)));
  OzSaving *saving =
      oz_document_start_saving(oz_feature_host_get_document(host), layer, path, &error);
  if (saving == NULL) {
    save_failed(host, error);
    return;
  }
  oz_unsaved_withdraw_question(host);
  oz_job_start(&oz_feature_host_get_jobs(host)->saving, &kind, host, saving);
  oz_feature_host_update(host);
}

static void choose_path(OzFeatureHost *host, OzMaskLayer *layer, const char *suggestion);

static void replace_answered_cb(OzFeatureHost *host, const char *response, GObject *question) {
  OzMaskLayer *layer = g_object_get_data(question, "layer");
  if (g_str_equal(response, "replace"))
    start_saving(host, layer, g_object_get_data(question, "path"));
  else if (g_str_equal(response, "elsewhere"))
    choose_path(host, layer, NULL);
  else
    oz_review_save_give_up(host);
}

static char *describe_risk(OzOverwriteRisk risk, const char *name) {
  switch (risk) {
  case OZ_OVERWRITE_RISK_TRUTH:
    return g_strdup_printf(
        _("“%s” is this case’s ground truth. Saving the mask there destroys it."), name);
  case OZ_OVERWRITE_RISK_OTHER_MASK:
    return g_strdup_printf(
        _("“%s” holds another of this case’s masks. Saving this one there destroys that."), name);
  case OZ_OVERWRITE_RISK_CHANGED:
    return g_strdup_printf(_("“%s” has changed on disk since it was opened or saved here. Saving "
                             "the mask there destroys those changes."),
                           name);
  case OZ_OVERWRITE_RISK_MORE:
    if (oz_format_kind_for_output(name) == OZ_FORMAT_DICOM)
      return g_strdup_printf(_("“%s” is a DICOM object that may hold more than this mask. Saving "
                               "there replaces it with a new SEG."),
                             name);
    return g_strdup_printf(_("“%s” is on another grid than the scan, or holds more than this "
                             "mask. Saving there replaces all of it."),
                           name);
  default:
    return g_strdup_printf(_("“%s” already exists. Saving the mask there destroys its contents."),
                           name);
  }
}

static void ask_to_replace(OzFeatureHost *host, OzMaskLayer *layer, const char *path,
                           OzOverwriteRisk risk) {
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *body = describe_risk(risk, name);
  OzAlert *question = oz_feature_host_new_question(
      host,
      risk == OZ_OVERWRITE_RISK_TRUTH ? _("Replace the Ground Truth?") : _("Replace the File?"),
      body);
  oz_alert_add_response(question, "elsewhere", _("Save _As…"));
  oz_alert_add_response(question, "replace", _("_Replace"));
  oz_alert_mark_destructive(question, "replace");
  g_object_set_data_full(G_OBJECT(question), "path", g_strdup(path), g_free);
  oz_save_attach_layer(question, layer);
  g_signal_connect_swapped(question, "response", G_CALLBACK(replace_answered_cb), host);
  oz_alert_present(question);
}

/* `agreed` is the worst that the user has accepted already. */
static void save_to(OzFeatureHost *host, OzMaskLayer *layer, const char *path,
                    OzOverwriteRisk agreed) {
  const OzOverwriteRisk risk = oz_saving_find_risk(oz_feature_host_get_case(host), layer, path);
  if (risk > agreed && risk != OZ_OVERWRITE_RISK_IMAGE)
    ask_to_replace(host, layer, path, risk);
  else
    start_saving(host, layer, path);
}

/* The chooser has asked about the name as typed, but not about a completed one. */
static void save_to_chosen(OzFeatureHost *host, OzMaskLayer *layer, const char *typed) {
  g_autofree char *path = oz_case_complete_mask_path(typed);
  save_to(host, layer, path,
          g_str_equal(path, typed) ? OZ_OVERWRITE_RISK_FILE : OZ_OVERWRITE_RISK_NONE);
}

void oz_save_mask_as(OzFeatureHost *host, const char *path) {
  save_to_chosen(host, oz_feature_host_get_layer(host, OZ_ROLE_MASK), path);
}

static void path_chosen_cb(gpointer host, const char *path, OzFileChooser *chooser) {
  if (path != NULL)
    save_to_chosen(host, g_object_get_data(G_OBJECT(chooser), "layer"), path);
  else
    oz_review_save_give_up(host);
}

/* Without a `suggestion`, it offers a name that no file has. */
static void choose_path(OzFeatureHost *host, OzMaskLayer *layer, const char *suggestion) {
  g_autofree char *unused =
      suggestion == NULL ? oz_correction_suggest_mask_path(oz_feature_host_get_case(host)) : NULL;
  OzFileChooser *chooser =
      oz_feature_host_new_chooser(host, _("Save the Mask"), OZ_CHOOSE_TARGET,
                                  suggestion != NULL ? suggestion : unused, path_chosen_cb, host);
  const gboolean takes_seg = oz_saving_takes_format(oz_feature_host_get_case(host), ".dcm");
  g_autofree char *suffixes = oz_formats_list_suffixes(
      takes_seg ? OZ_FORMAT_VOLUME | OZ_FORMAT_DICOM : OZ_FORMAT_VOLUME, OZ_SUFFIX_FOR_MASK);
  if (takes_seg)
    oz_file_chooser_add_filter(chooser, _("NIfTI, NRRD and DICOM SEG Files"), suffixes);
  else
    oz_file_chooser_add_filter(chooser, _("NIfTI and NRRD Files"), suffixes);
  oz_save_attach_layer(chooser, layer);
  oz_file_chooser_present(chooser);
}

void oz_save_mask(OzFeatureHost *host, OzMaskLayer *layer) {
  g_autofree char *correction = oz_correction_choose_path(oz_feature_host_get_case(host), layer);
  if (correction != NULL)
    save_to(host, layer, correction, OZ_OVERWRITE_RISK_NONE);
  else if (get_own_path(host, layer) != NULL)
    save_to(host, layer, layer->path, OZ_OVERWRITE_RISK_NONE);
  else
    choose_path(host, layer, NULL);
}

/* Commands */

static void save_cb(gpointer host) {
  oz_review_save_all(host, NULL);
}

static gboolean can_save_all_cb(gpointer host) {
  return oz_review_save_all_is_enabled(host);
}

static void save_as_cb(gpointer host) {
  OzMaskLayer *layer = oz_feature_host_get_layer(host, OZ_ROLE_MASK);
  g_autofree char *correction = oz_correction_choose_path(oz_feature_host_get_case(host), layer);
  choose_path(host, layer, correction != NULL ? correction : get_own_path(host, layer));
}

static void close_mask_cb(gpointer host) {
  oz_unsaved_close_mask(host, oz_feature_host_get_layer(host, OZ_ROLE_MASK));
}

static gboolean can_save_cb(gpointer host) {
  return oz_feature_host_get_layer(host, OZ_ROLE_MASK) != NULL &&
         oz_feature_host_get_jobs(host)->saving == NULL;
}

void oz_save_add_commands(OzFeatureHost *host) {
  static const OzCommand commands[] = {
      {"save", N_("_Save the Mask and the Review"), "<Control>s", OZ_MENU_SAVE, .run = save_cb,
       can_save_all_cb, .needs_finished_edits = TRUE},
      {"save-as", N_("Save the Mask _As…"), "<Control><Shift>s", OZ_MENU_SAVE, .run = save_as_cb,
       can_save_cb, .needs_finished_edits = TRUE},
      {"close-mask", N_("_Close the Mask"), NULL, OZ_MENU_MASK, .run = close_mask_cb, can_save_cb},
  };
  oz_feature_host_add_commands(host, _("Files"), commands, G_N_ELEMENTS(commands), host);
}
