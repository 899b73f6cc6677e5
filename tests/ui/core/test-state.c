/* What the state tells and in which order, and the jobs that follow it. Needs an X server. */
#include "tests/support/oz-test-window.h"
#include "tests/support/oz-test.h"
#include "ui/core/oz-live-result.h"

static GString *heard;

static void hear(const char *name) {
  g_string_append_printf(heard, "%s ", name);
}

static void notify_cb(GObject *object, GParamSpec *spec) {
  hear(spec->name);
}

static void start_listening(void) {
  heard = g_string_new("");
  g_signal_connect(state, "notify", G_CALLBACK(notify_cb), NULL);
  oz_state_connect(state, "layers-changed", G_CALLBACK(hear), "layers");
}

static void assert_heard(const char *names) {
  g_assert_cmpstr(g_strchomp(heard->str), ==, names);
  g_string_truncate(heard, 0);
}

static void quit(void) {
  oz_test_window_close();
  g_string_free(g_steal_pointer(&heard), TRUE);
}

static void test_only_what_changed(void) {
  oz_test_window_start_with_mask();
  start_listening();
  oz_state_set_pointer(state, (int[]){1, 2, 3});
  oz_state_set_pointer(state, (int[]){1, 2, 3});
  assert_heard("pointer");
  oz_state_select(state, OZ_ROLE_MASK, CYST);
  assert_heard("selection");
  oz_state_set_alone(state, TRUE);
  assert_heard("palette alone");
  oz_state_select_row(state, NULL);
  assert_heard("palette selection alone");
  g_object_set(state, "hide-identity", TRUE, NULL);
  assert_heard("table hide-identity");
  quit();
}

static void point_cb(void) {
  oz_state_set_pointer(state, (int[]){1, 2, 3});
}

/* The first listener changes the state while the second has not yet heard of the case. */
static void test_case_comes_first(void) {
  oz_test_window_start_with_mask();
  const gulong first = g_signal_connect(state, "notify::case", point_cb, NULL);
  start_listening();
  oz_test_window_set_scan(oz_test_cyst_image(2), "next.nii");
  g_signal_handler_disconnect(state, first);
  g_assert_true(g_str_has_prefix(heard->str, "case layers table palette comparison selection "));
  g_assert_null(strstr(heard->str, "presenting"));
  quit();
}

/* A live result that reads the mask. */

static int n_prepared;

static gpointer prepare_cb(gpointer owner, OzMaskLayer *layers[OZ_N_ROLES]) {
  layers[OZ_ROLE_MASK] = oz_state_get_layer(state, OZ_ROLE_MASK);
  return g_strdup_printf("task-%d", ++n_prepared);
}

static void read_worker(gpointer task, OzSnapshot *const snapshots[OZ_N_ROLES],
                        GCancellable *cancellable, GError **error) {
  g_assert_nonnull(oz_snapshot_get_mask(snapshots[OZ_ROLE_MASK], error));
  g_assert_null(snapshots[OZ_ROLE_TRUTH]);
}

static void done_cb(gpointer owner, gpointer task, const GError *error) {
  g_assert_no_error(error);
  hear(task);
}

static void test_only_the_latest_result(void) {
  static const OzLiveResultKind kind = {prepare_cb, read_worker, done_cb, g_free, NULL};
  oz_test_window_start_with_mask();
  heard = g_string_new("");
  OzLiveResult *live = oz_live_result_new(&kind, NULL);
  oz_live_result_refresh(live);
  for (int step = 0; step < 3; step++)
    oz_live_result_refresh_after(live, 1);
  OZ_WAIT_UNTIL(!oz_live_result_is_busy(live));
  assert_heard("task-2");
  oz_live_result_free(live);
  quit();
}

/* A job that reports half of its work, and then waits to be cancelled. */

static void halfway_worker(gpointer data, GCancellable *cancellable, GError **error) {
  oz_progress_report(oz_job_get_own_progress(), 0.5);
  GPollFD cancelled;
  g_assert_true(g_cancellable_make_pollfd(cancellable, &cancelled));
  while (!g_cancellable_is_cancelled(cancellable))
    g_poll(&cancelled, 1, -1);
  g_cancellable_release_fd(cancellable);
}

static void show_cb(gpointer watcher) {
  OzJob **slot = watcher;
  if (*slot == NULL)
    hear("ended");
  else if (oz_job_get_fraction(*slot) == 0.5 && heard->len == 0)
    hear("half");
}

static void test_watched_job(void) {
  static const OzJobKind kind = {halfway_worker, done_cb, g_free};
  oz_test_window_start();
  heard = g_string_new("");
  OzJob *job = NULL;
  oz_job_start(&job, &kind, NULL, g_strdup("done"));
  oz_job_watch(job, 1, show_cb, &job);
  OZ_WAIT_UNTIL(heard->len > 0);
  oz_job_cancel(&job);
  assert_heard("half ended");
  quit();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/state/only-what-changed", test_only_what_changed);
  g_test_add_func("/state/case-comes-first", test_case_comes_first);
  g_test_add_func("/live-result/only-the-latest", test_only_the_latest_result);
  g_test_add_func("/job/watched", test_watched_job);
  return oz_test_window_run_tests();
}
