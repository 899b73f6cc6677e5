/* Asking which of a header's qform and sform is right. The scan then opens again by that one. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

static OzCase *get_case(OzFeatureHost *host) {
  return oz_state_get_case(oz_feature_host_get_state(host));
}

static void response_cb(OzFeatureHost *host, const char *response, GObject *question) {
  const OzCase *open_case = get_case(host);
  if (g_str_equal(response, "cancel") || open_case == NULL ||
      open_case->image != g_object_get_data(question, "image") ||
      oz_feature_host_answer_for_scan(host, response))
    return;
  OzOpenRequest request = {.image = open_case->path, .model = g_object_get_data(question, "model")};
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const OzMaskLayer *layer = oz_case_get_layer(open_case, role);
    request.layers[role] = layer != NULL ? layer->path : NULL;
  }
  oz_feature_host_open_answered(host, &request, response);
}

void oz_form_question_present(OzFeatureHost *host, const char *model) {
  OzImage *image = get_case(host)->image;
  const gboolean shows_qform = image->source.form == OZ_FORM_QFORM;
  OzAlert *question = oz_feature_host_new_question(
      host, _("Which Side Is Left?"),
      _("The file’s header gives two orientations, a qform and an sform, and they disagree. By the "
        "wrong one, left and right can be swapped, and a model fails.\n\n"
        "Check the anatomy. The picture is right as shown if it has the patient’s right, with the "
        "liver, on the left, the front at the top, and higher slices towards the head."));
  oz_alert_add_response(question, shows_qform ? "use-sform" : "use-qform",
                        shows_qform ? _("The _Other Way (sform)") : _("The _Other Way (qform)"));
  oz_alert_add_response(question, shows_qform ? "use-qform" : "use-sform",
                        shows_qform ? _("As _Shown (qform)") : _("As _Shown (sform)"));
  oz_alert_set_default_response(question, "cancel");
  g_object_set_data_full(G_OBJECT(question), "image", oz_image_ref(image),
                         (GDestroyNotify)oz_image_unref);
  g_object_set_data_full(G_OBJECT(question), "model", g_strdup(model), g_free);
  g_signal_connect_swapped(question, "response", G_CALLBACK(response_cb), host);
  oz_alert_present(question);
}

static void choose_cb(gpointer host) {
  oz_form_question_present(host, NULL);
}

static gboolean can_choose_cb(gpointer host) {
  return get_case(host)->image->source.form != OZ_FORM_EITHER;
}

void oz_form_question_attach(OzFeatureHost *host) {
  static const OzCommand command = {"choose-sides", N_("Choose _Left and Right…"),
                                    .menu = OZ_MENU_VIEW, .run = choose_cb, can_choose_cb};
  oz_feature_host_add_commands(host, _("Files"), &command, 1, host);
}
