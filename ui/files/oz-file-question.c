/* The engine's questions as dialogs. Each choice is a response named like its answer. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

#include "ui/files/oz-series-chooser.h"

#define AS_SCAN "as-scan"

static const char *const headings[] = {
    [OZ_QUESTION_DATA_FILE] = N_("Read Another File?"),
    [OZ_QUESTION_NOT_LABELS] = N_("This Is Not a Mask"),
    [OZ_QUESTION_LAYER] = N_("Which Structures?"),
    [OZ_QUESTION_FRAME] = N_("Which Frame?"),
    [OZ_QUESTION_RESET_HEADER] = N_("Use the Scan’s Geometry?"),
    [OZ_QUESTION_UNRELATED] = N_("Does It Belong to This Scan?"),
    [OZ_QUESTION_NO_OVERLAP] = N_("It Lies Outside the Scan"),
    [OZ_QUESTION_ONE_HOT] = N_("Structures or Frames?"),
};

/* Later ones come nearer to the text. */
static const struct {
  const char *name, *label;
} buttons[] = {
    {"trust-data-path", N_("_Read That File")},
    {"round", N_("_Round to Labels")},
    {"as-labels", N_("Use as _Labels")},
    {"threshold", N_("_Threshold")},
    {"negative-as-background", N_("Take as _Background")},
    {"as-frames", N_("Read as F_rames")},
    {"one-hot", N_("Read as _Structures")},
    {"trust-position", N_("_Place by Its Header")},
    {"assume-geometry", N_("Use the Scan’s _Geometry")},
    {"layer", N_("_Load")},
    {"frame", N_("_Load")},
};

typedef struct {
  OzFeatureHost *host;
  char *answers;
  OzAnsweredFunc answered;
  gpointer data;
  GDestroyNotify free_data;
  const char *valued; /* the answer whose value `field` holds, or NULL */
  GtkWidget *field;
} Asking;

static void asking_free(gpointer data) {
  Asking *asking = data;
  asking->free_data(asking->data);
  g_free(asking->answers);
  g_free(asking);
}

static void series_chosen_cb(const char *id, gpointer data) {
  Asking *asking = data;
  if (id != NULL) {
    g_autofree char *answers = oz_answers_add(asking->answers, "series", id);
    asking->answered(asking->host, answers, asking->data);
  }
  asking_free(asking);
}

static double read_field(const Asking *asking) {
  if (ADW_IS_COMBO_ROW(asking->field))
    return adw_combo_row_get_selected(ADW_COMBO_ROW(asking->field)) + 1.0;
  gtk_spin_button_update(GTK_SPIN_BUTTON(asking->field));
  /* The window counts frames from 1. */
  return gtk_spin_button_get_value(GTK_SPIN_BUTTON(asking->field)) -
         g_str_equal(asking->valued, "frame");
}

static void response_cb(Asking *asking, const char *response) {
  if (g_str_equal(response, "cancel"))
    return;
  g_autofree char *answers = NULL;
  if (g_strcmp0(response, asking->valued) == 0)
    answers = oz_answers_add_number(asking->answers, response, read_field(asking));
  else if (!g_str_equal(response, AS_SCAN))
    answers = oz_answers_add(asking->answers, response, NULL);
  asking->answered(asking->host, answers, asking->data);
}

static GtkWidget *new_number_field(double lowest, double highest, double step, double value) {
  GtkWidget *field = gtk_spin_button_new_with_range(lowest, highest, step);
  gtk_spin_button_set_value(GTK_SPIN_BUTTON(field), value);
  return field;
}

static GtkWidget *new_layer_row(Asking *asking, const GPtrArray *choices) {
  g_autoptr(GtkStringList) labels = gtk_string_list_new(NULL);
  /* A choice lists its structures, which can be named after files. */
  const gboolean is_hidden = oz_state_get_hide_identity(oz_feature_host_get_state(asking->host));
  for (guint i = 0; i < choices->len; i++) {
    g_autofree char *number = g_strdup_printf(_("Layer %u"), i + 1);
    gtk_string_list_append(labels,
                           is_hidden ? number : ((const OzChoice *)choices->pdata[i])->label);
  }
  asking->field = g_object_new(ADW_TYPE_COMBO_ROW, "use-markup", FALSE, "title", _("_Layer"),
                               "use-underline", TRUE, "use-subtitle", TRUE, NULL);
  adw_combo_row_set_model(ADW_COMBO_ROW(asking->field), G_LIST_MODEL(labels));
  GtkWidget *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class(list, "boxed-list");
  gtk_list_box_append(GTK_LIST_BOX(list), asking->field);
  return list;
}

/* For the choice that takes a value. */
static GtkWidget *new_field_row(Asking *asking, const GError *question, const OzChoice *choice) {
  asking->valued = choice->name;
  if (question->code == OZ_QUESTION_LAYER)
    return new_layer_row(asking, oz_question_get_choices(question));
  const char *title;
  if (question->code == OZ_QUESTION_FRAME) {
    title = _("_Frame");
    asking->field =
        new_number_field(1, oz_question_get_count(question), 1,
                         oz_state_get_frame(oz_feature_host_get_state(asking->host)) + 1);
  } else {
    title = _("Threshold _value");
    asking->field = choice->is_blank
                        ? new_number_field(-1e6, 1e6, 0.1, 1)
                        : new_number_field(0.01, 1, 0.01, g_ascii_strtod(choice->value, NULL));
  }
  GtkWidget *row = g_object_new(GTK_TYPE_BOX, "spacing", 12, "halign", GTK_ALIGN_CENTER, NULL);
  gtk_box_append(GTK_BOX(row), g_object_new(GTK_TYPE_LABEL, "label", title, "use-underline", TRUE,
                                            "mnemonic-widget", asking->field, NULL));
  gtk_box_append(GTK_BOX(row), asking->field);
  return row;
}

static void add_ways(OzAlert *dialog, Asking *asking, const GError *question) {
  const GPtrArray *choices = oz_question_get_choices(question);
  if (question->code == OZ_QUESTION_NOT_LABELS)
    oz_alert_add_response(dialog, AS_SCAN, _("Open as a _Scan"));
  for (size_t b = 0; b < G_N_ELEMENTS(buttons); b++) {
    for (guint i = 0; i < choices->len; i++) {
      const OzChoice *choice = choices->pdata[i];
      if (!g_str_equal(choice->name, buttons[b].name) ||
          oz_alert_has_response(dialog, choice->name))
        continue;
      oz_alert_add_response(dialog, choice->name, _(buttons[b].label));
      if (choice->value != NULL)
        oz_alert_set_extra_child(dialog, new_field_row(asking, question, choice));
    }
  }
  /* Return takes a choice only where it cannot put a stranger's mask on the scan. */
  const gboolean is_choice = question->code == OZ_QUESTION_FRAME ||
                             question->code == OZ_QUESTION_LAYER ||
                             question->code == OZ_QUESTION_ONE_HOT;
  const char *first = ((const OzChoice *)choices->pdata[0])->name;
  oz_alert_set_default_response(dialog, is_choice ? first : "cancel");
  if (is_choice || question->code == OZ_QUESTION_RESET_HEADER)
    oz_alert_mark_suggested(dialog, first);
}

void oz_file_question_present(OzFeatureHost *host, const GError *error, const char *failure,
                              const char *answers, OzAnsweredFunc answered, gpointer data,
                              GDestroyNotify free_data) {
  if (error->domain != OZ_QUESTION || error->code == OZ_QUESTION_NEEDS_IMAGE ||
      oz_state_get_presenting(oz_feature_host_get_state(host))) {
    oz_feature_host_show_error(host, failure, error->message);
    free_data(data);
    return;
  }
  Asking *asking = g_new(Asking, 1);
  *asking = (Asking){host, g_strdup(answers), answered, data, free_data, NULL, NULL};
  if (error->code == OZ_QUESTION_SERIES) {
    oz_series_chooser_present(GTK_WINDOW(host), oz_question_get_series(error),
                              oz_state_get_hide_identity(oz_feature_host_get_state(host)),
                              series_chosen_cb, asking);
    return;
  }
  g_autofree char *cause = g_utf8_make_valid(error->message, -1);
  g_autofree char *body = g_strconcat(cause, ".", NULL);
  OzAlert *dialog = oz_feature_host_new_question(host, _(headings[error->code]), body);
  add_ways(dialog, asking, error);
  g_object_set_data_full(G_OBJECT(dialog), "asking", asking, asking_free);
  g_signal_connect_swapped(dialog, "response", G_CALLBACK(response_cb), asking);
  oz_alert_present(dialog);
}
