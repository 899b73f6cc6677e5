/* Which names of files tell who the patient is. */
#include "engine/cohort/oz-patient.h"
#include "tests/support/oz-test.h"

static GPtrArray *only(const char *name, const char *id) {
  GPtrArray *patients = g_ptr_array_new_with_free_func((GDestroyNotify)oz_patient_unref);
  g_ptr_array_add(patients, oz_patient_new(name, id));
  return patients;
}

static void check(const char *name, const char *id, const char *texts, gboolean names) {
  g_autoptr(GPtrArray) patients = only(name, id);
  g_auto(GStrv) each = g_strsplit(texts, "|", -1);
  for (char **text = each; *text != NULL; text++)
    if ((oz_patients_find_named(patients, *text) != NULL) != names)
      g_test_fail_printf("“%s” was classed wrongly for %s, %s", *text, name, id);
}

static void test_spellings(void) {
  const char *const named[][3] = {
      {"Doe^Jane^Q^Dr.", "P-123",
       "Doe_Jane|jane doe|DOE^JANE|Doe, Jane|JaneDoe|doejane|jdoe|DoeJ|2024_doe_ct|Doe2024|P-123|"
       "p123|study_P_123_ct"},
      {"Müller^Jürgen", "",
       "Mueller|MULLER|müller|Mu\u0308ller|juergen|ctmueller|M\xfcller_Jurgen"},
      {"MUELLER^HANS", "", "Müller|muller_h"},
      {"O'Brien^Seán", "", "OBrien|obrien|o_brien|sean"},
      {"MCDONALD-LEE^AL", "", "McDonald|lee_1"},
      {"van der Weiß^Zoë", "", "weiss|VanDerWeiss|zoe"},
      {"Wałęsa^Søren", "", "walesa|soren|soeren"},
      {"Li^Na", "", "li_na|LiNa|nali"},
      {"Wang^XiaoDong=王^小东", "", "王小东|CT王小东腹部|wangxiaodong|XIAODONG"},
      {"Иванов^Пётр", "", "ИВАНОВ|иванов_пётр"},
      {"", "0004711", "4711|ct_0004711|pat4711"},
      {"", "MRN-0012345", "12345_ct"},
      {"", "7", "007"},
  };
  const char *const unnamed[][3] = {
      {"Doe^Jane^Q^Dr.", "P-123", "p1|p1234|dog_3|janet|q_7|dr_1|case_001|study-3fa9c01b77de"},
      {"Anonymous^Patient", "anonymous", "patient01|anonymous_3"},
      {"Li^Na", "1", "liver_1|lung"},
      {"", "", "a|0|_"},
      {"^^^", "-", "a|-"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
    check(named[i][0], named[i][1], named[i][2], TRUE);
  for (size_t i = 0; i < G_N_ELEMENTS(unnamed); i++)
    check(unnamed[i][0], unnamed[i][1], unnamed[i][2], FALSE);
}

static void test_hiding(void) {
  g_autoptr(GPtrArray) patients = only("Long^May", "P-123");
  const char *const messages[][2] = {
      {"/data/Long, May/P-123.dcm: The file may be too long",
       "/data/…, …/…: The file may be too long"},
      {"The truth “May Long gt.nii” belongs to no case.", "The truth “…” belongs to no case."},
      {"Several files could be its truth: long_gt.nii, b.nii",
       "Several files could be its truth: …, b.nii"},
      {"Which?\n3  CT  The liver of Mrs May Long\n4  CT", "Which?\n3  CT  …\n4  CT"},
      {"", ""},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(messages); i++) {
    g_autofree char *hidden = oz_patients_hide_in_message(patients, messages[i][0]);
    g_assert_cmpstr(hidden, ==, messages[i][1]);
  }
  g_autofree char *name = oz_patients_remove_from_name(patients, "Long_May_left_kidney");
  g_assert_cmpstr(name, ==, "left_kidney");
  g_assert_null(oz_patients_remove_from_name(patients, "P_123"));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/patient/spellings", test_spellings);
  g_test_add_func("/patient/hiding", test_hiding);
  return g_test_run();
}
