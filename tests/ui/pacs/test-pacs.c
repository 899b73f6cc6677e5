/* From setting up a server to sending results, in the real window and against Orthanc. */
#include "engine/pacs/oz-pacs-cache.h"
#include "tests/support/oz-controls.h"
#include "tests/support/oz-orthanc.h"
#include "tests/support/oz-test-window.h"
#include "ui/core/oz-state-scans.h"

static const OzOrthancSeries series[] = {
    {"Doe^<b>Jane", "P-1", "19700101", "20240331", "A77", "CT", "Portal & late", "2.25.11", 3, 8},
    {"Doe^<b>Jane", "P-1", "19700101", "20230228", "A12", "CT", "Earlier", "2.25.12", 1, 8}};

static GtkWidget *find_window(const char *title) {
  GListModel *windows = gtk_window_get_toplevels();
  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWindow) other = g_list_model_get_item(windows, i);
    if (gtk_widget_get_mapped(GTK_WIDGET(other)) &&
        g_strcmp0(gtk_window_get_title(other), title) == 0)
      return GTK_WIDGET(other);
  }
  return NULL;
}

static GtkWidget *wait_for_window(const char *title) {
  OZ_WAIT_UNTIL(find_window(title) != NULL);
  oz_user_wait_for_paint(find_window(title));
  return find_window(title);
}

static void activate(const char *command) {
  g_action_group_activate_action(G_ACTION_GROUP(window), command, NULL);
}

static void enter(GtkWidget *dialog, const char *id, const char *text) {
  gtk_editable_set_text(GTK_EDITABLE(oz_user_find(dialog, id)), text);
}

static void press(GtkWidget *dialog, const char *id) {
  OZ_WAIT_UNTIL(oz_user_find(dialog, id) != NULL &&
                gtk_widget_is_sensitive(oz_user_find(dialog, id)));
  oz_user_press(oz_user_find(dialog, id));
}

static void set_up_server(GtkWidget *browser, const OzPacsServer *server) {
  g_assert_true(oz_user_sees(browser, "No Server Is Set Up"));
  press(browser, "add_button");
  GtkWidget *servers = wait_for_window("PACS Servers");
  g_autofree char *port = g_strdup_printf("%d", server->port);
  oz_controls_check(servers);
  enter(servers, "host_row", server->host);
  enter(servers, "port_row", port);
  enter(servers, "called_row", "WRONG");
  press(servers, "test_button");
  OZ_WAIT_UNTIL(oz_user_sees(servers, "*its AE title is not WRONG"));
  enter(servers, "called_row", server->called);
  press(servers, "test_button");
  OZ_WAIT_UNTIL(oz_user_sees(servers, "The server answers."));
  press(servers, "save_button");
  OZ_WAIT_UNTIL(oz_user_find(browser, "name_entry") != NULL);
}

static void open_newest(GtkWidget *browser) {
  enter(browser, "name_entry", "doe");
  press(browser, "search_button");
  OZ_WAIT_UNTIL(oz_user_sees(browser, "Doe, <b>Jane") && oz_user_sees(browser, "Portal & late"));
  oz_controls_check(browser);
  oz_state_set_hide_identity(state, TRUE);
  OZ_WAIT_UNTIL(oz_user_sees(browser, "Identity Hidden"));
  g_assert_false(oz_user_sees(browser, "*Jane*") || oz_user_sees(browser, "P-1"));
  oz_state_set_hide_identity(state, FALSE);
  press(browser, "open_button");
  OZ_WAIT_UNTIL(oz_state_get_case(state) != NULL);
  g_assert_cmpstr(oz_state_get_case(state)->image->date, ==, "2024-03-31");
}

static void send_results(void) {
  OzMask *mask = oz_mask_new_for_image(oz_state_get_case(state)->image);
  oz_mask_ensure_frame(mask, 0, NULL)[100] = 1;
  oz_mask_set_structure(mask, oz_structure_new(1));
  oz_test_window_set_mask(mask, OZ_ROLE_MASK, "mask.nii.gz");
  activate("send-to-pacs");
  GtkWidget *sender = wait_for_window("Send to a PACS");
  g_assert_true(oz_user_sees(sender, "Doe, <b>Jane*P-1*1970-01-01"));
  g_assert_true(oz_user_sees(sender, "ARCHIVE at 127.0.0.1:*, not encrypted"));
  oz_controls_check(sender);

  /* What is shown follows a change of the server. */
  press(sender, "servers_button");
  GtkWidget *servers = wait_for_window("PACS Servers");
  enter(servers, "host_row", "localhost");
  press(servers, "save_button");
  OZ_WAIT_UNTIL(oz_user_sees(sender, "ARCHIVE at localhost:*"));
  press(sender, "send_button");
  OZ_WAIT_UNTIL(sees("Sent to*"));
}

static void assert_stored(const OzPacsServer *server, const char *expected) {
  g_autoptr(OzPacsStudy) study = oz_pacs_study_of_image(oz_state_get_case(state)->image);
  g_autoptr(GPtrArray) stored = oz_pacs_find_series(server, study, NULL, NULL);
  g_autoptr(GString) modalities = g_string_new(NULL);
  for (guint i = 0; i < stored->len; i++)
    g_string_append_printf(modalities, "%s ", ((OzPacsSeries *)stored->pdata[i])->modality);
  g_assert_cmpstr(modalities->str, ==, expected);
}

static void test_whole_job(void) {
  g_autoptr(OzOrthanc) orthanc = oz_orthanc_new();
  if (orthanc == NULL)
    return;
  oz_orthanc_start(orthanc, "", 0, 0);
  for (size_t i = 0; i < G_N_ELEMENTS(series); i++)
    oz_orthanc_add_series(orthanc, &series[i]);
  oz_test_window_start();
  activate("open-pacs");
  GtkWidget *browser = wait_for_window("Open From a PACS");
  set_up_server(browser, orthanc->server);
  open_newest(browser);

  OZ_WAIT_UNTIL(sees("1 Prior"));
  activate("find-priors");
  OZ_WAIT_UNTIL(oz_user_sees(browser, "The patient has 1 other study."));
  press(browser, "prior_button");
  OZ_WAIT_UNTIL(oz_state_has_prior(state));
  g_assert_cmpstr(oz_state_get_case(oz_state_get_other(state))->image->date, ==, "2023-02-28");
  OzPacsCacheUsage usage;
  g_assert_true(oz_pacs_cache_trim(0, &usage, NULL));
  g_assert_cmpuint(usage.n_studies, ==, 2);

  send_results();
  assert_stored(orthanc->server, "CT SEG SR DOC ");

  g_subprocess_force_exit(orthanc->process);
  g_subprocess_wait(orthanc->process, NULL, NULL);
  activate("open-pacs");
  press(browser, "search_button");
  OZ_WAIT_UNTIL(oz_user_sees(browser, "*cannot be reached*"));
  oz_test_window_destroy();
}

int main(int argc, char **argv) {
  oz_controls_init();
  oz_test_init(&argc, &argv);
  g_test_add_func("/pacs/whole-job", test_whole_job);
  return oz_test_window_run_tests();
}
