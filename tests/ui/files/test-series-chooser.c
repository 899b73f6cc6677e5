/* The series chooser, by keyboard. */
#include "engine/dicom/oz-dicom.h"
#include "tests/support/oz-controls.h"
#include "tests/support/oz-test-window.h"
#include "ui/files/oz-series-chooser.h"

static void chosen_cb(const char *id, gpointer answers) {
  g_string_append_printf(answers, "[%s]", id != NULL ? id : "none");
}

static GtkWindow *find_chooser(void) {
  g_autoptr(GList) windows = gtk_window_list_toplevels();
  for (GList *each = windows; each != NULL; each = each->next)
    if (OZ_IS_SERIES_CHOOSER(each->data))
      return each->data;
  return NULL;
}

static GtkWindow *present(gboolean hide_identity, GString *answers) {
  const OzDicomSeries topogram = {"1",
                                  "CT",
                                  "Topogram",
                                  "2024-03-31",
                                  1,
                                  1,
                                  .size = {512, 512, 1},
                                  .n_frames = 1,
                                  .set_aside = TRUE,
                                  .number = "1",
                                  .study_description = "Staging",
                                  .patient_name = "Doe & Co, <Jane>",
                                  .patient_id = "P-123"};
  OzDicomSeries series[] = {topogram, topogram, topogram};
  series[1].id = "2a";
  series[2].id = "2b";
  series[1].number = series[2].number = "2";
  series[1].set_aside = series[2].set_aside = FALSE;
  series[1].description = "<b>Liver</b> & spleen";
  series[2].patient = series[2].study = 2;
  series[2].patient_name = series[2].study_description = "";
  series[2].patient_id = "P-456";
  series[2].date = "2024-04-02";
  series[2].size[2] = 10;
  series[2].n_frames = 30;
  g_autoptr(GPtrArray) choices = g_ptr_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(series); i++)
    g_ptr_array_add(choices, &series[i]);
  oz_series_chooser_present(NULL, choices, hide_identity, chosen_cb, answers);
  return find_chooser();
}

static void choose(const char *keys, const char *expected) {
  g_autoptr(GString) answers = g_string_new(NULL);
  GtkWindow *chooser = present(FALSE, answers);
  OZ_WAIT_UNTIL(oz_user_sees(chooser, "<b>Liver</b> & spleen"));
  g_assert_true(oz_user_sees(chooser, "Series 2 · 512 × 512, 10 slices, 30 frames"));
  oz_user_focus(chooser);
  oz_user_do("key %s", keys);
  OZ_WAIT_UNTIL(find_chooser() == NULL);
  g_assert_cmpstr(answers->str, ==, expected);
}

static void test_keys(void) {
  choose("Return", "[2a]");
  choose("Down Return", "[2b]");
  choose("Down Down Return", "[1]");
  choose("Escape", "[none]");
}

static void test_identity(void) {
  static const char *const headings[2][5] = {
      {"Doe & Co, <Jane> · ID P-123", "Study 1 · 2024-03-31 · Staging", "ID P-456",
       "Study 2 · 2024-04-02", "Doe & Co, <Jane> · ID P-123 · Study 1 · 2024-03-31 · Staging"},
      {"Patient 1", "Study 1", "Patient 2", "Study 2", "Patient 1 · Study 1"},
  };
  for (int hidden = FALSE; hidden <= TRUE; hidden++) {
    g_autoptr(GString) answers = g_string_new(NULL);
    GtkWindow *chooser = present(hidden, answers);
    for (size_t i = 0; i < G_N_ELEMENTS(headings[0]); i++) {
      OZ_WAIT_UNTIL(oz_user_sees(chooser, headings[hidden][i]));
      g_assert_false(hidden && oz_user_sees(chooser, headings[FALSE][i]));
    }
    oz_controls_check(chooser);
    gtk_window_destroy(chooser);
  }
}

int main(int argc, char **argv) {
  oz_controls_init();
  oz_test_init(&argc, &argv);
  g_test_add_func("/series-chooser/keys", test_keys);
  g_test_add_func("/series-chooser/identity", test_identity);
  return oz_test_window_run_tests();
}
