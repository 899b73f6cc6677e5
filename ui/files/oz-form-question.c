/* Asking which of a header's qform and sform is right. The scan then opens again by that one. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

#include "ui/cohort/oz-cohort-view.h"

static OzCase *get_case(OzWindow *window) {
  return oz_state_get_case(oz_window_get_state(window));
}

static void response_cb(OzWindow *window, const char *response, GObject *question) {
  const OzCase *open_case = get_case(window);
  if (g_str_equal(response, "cancel") || open_case == NULL ||
      open_case->image != g_object_get_data(question, "image") ||
      oz_cohort_view_answer_for_scan(window, response))
    return;
  OzRequest request = {.image = open_case->path, .model = g_object_get_data(question, "model")};
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const OzMaskLayer *layer = oz_case_get_layer(open_case, role);
    request.layers[role] = layer != NULL ? layer->path : NULL;
  }
  oz_window_open_answered(window, &request, response);
}

void oz_form_question_present(OzWindow *window, const char *model) {
  OzImage *image = get_case(window)->image;
  const gboolean shows_qform = image->source.form == OZ_FORM_QFORM;
  AdwMessageDialog *question = oz_window_new_question(
      window, _("Which Side Is Left?"),
      _("The file’s header gives two orientations, a qform and an sform, and they disagree. By the "
        "wrong one, left and right can be swapped, and a model fails.\n\n"
        "Check the anatomy. The picture is right as shown if it has the patient’s right, with the "
        "liver, on the left, the front at the top, and higher slices towards the head."));
  adw_message_dialog_add_response(question, shows_qform ? "use-sform" : "use-qform",
                                  shows_qform ? _("The _Other Way (sform)")
                                              : _("The _Other Way (qform)"));
  adw_message_dialog_add_response(question, shows_qform ? "use-qform" : "use-sform",
                                  shows_qform ? _("As _Shown (qform)") : _("As _Shown (sform)"));
  adw_message_dialog_set_default_response(question, "cancel");
  g_object_set_data_full(G_OBJECT(question), "image", oz_image_ref(image),
                         (GDestroyNotify)oz_image_unref);
  g_object_set_data_full(G_OBJECT(question), "model", g_strdup(model), g_free);
  g_signal_connect_swapped(question, "response", G_CALLBACK(response_cb), window);
  gtk_window_present(GTK_WINDOW(question));
}

static void choose_cb(gpointer window) {
  oz_form_question_present(window, NULL);
}

static gboolean can_choose_cb(gpointer window) {
  return get_case(window)->image->source.form != OZ_FORM_EITHER;
}

void oz_form_question_attach(OzWindow *window) {
  static const OzCommand command = {"choose-sides", N_("Choose _Left and Right…"),
                                    .menu = OZ_MENU_VIEW, .run = choose_cb, can_choose_cb};
  oz_window_add_commands(window, _("Files"), &command, 1, window);
}
