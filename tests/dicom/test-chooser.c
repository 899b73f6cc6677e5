/* The series chooser, by keyboard. */
#include "dicom/oz-dicom.h"
#include "dicom/oz-series-chooser.h"
#include "oz-application.h"
#include "support/oz-test.h"
#include "ui/oz-user.h"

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

static void choose(const char *keys, const char *expected) {
  OzDicomSeries series[] = {
      {"1", "CT", "Topogram", "2024-03-31", 1, 1, {512, 512, 1}, 1, TRUE, "1", "", "", ""},
      {"2",
       "CT",
       "<b>Liver</b> & spleen",
       "2024-03-31",
       1,
       1,
       {512, 512, 80},
       1,
       FALSE,
       "2",
       "",
       "",
       ""},
      {"3a", "MR", "", "2024-04-02", 1, 2, {256, 208, 10}, 30, FALSE, "3a", "", "", ""},
  };
  g_autoptr(GPtrArray) choices = g_ptr_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(series); i++)
    g_ptr_array_add(choices, &series[i]);
  g_autoptr(GString) answers = g_string_new(NULL);
  oz_series_chooser_present(NULL, choices, chosen_cb, answers);
  GtkWindow *chooser = find_chooser();
  OZ_WAIT_UNTIL(oz_user_sees(chooser, "<b>Liver</b> & spleen"));
  g_assert_true(oz_user_sees(chooser, "Series 3a · 256 × 208, 10 slices, 30 frames"));
  oz_user_focus(chooser);
  oz_user_do("key %s", keys);
  OZ_WAIT_UNTIL(find_chooser() == NULL);
  g_assert_cmpstr(answers->str, ==, expected);
}

static void test_keys(void) {
  choose("Return", "[2]");
  choose("Down Return", "[3a]");
  choose("Down Down Return", "[1]");
  choose("Escape", "[none]");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_autoptr(GtkApplication) application = oz_application_new();
  g_assert_true(g_application_register(G_APPLICATION(application), NULL, NULL));
  g_test_add_func("/chooser/keys", test_keys);
  return g_test_run();
}
