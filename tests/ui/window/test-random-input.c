/* Sends the real window random keys, clicks and drags; a crash or a warning fails it. It needs an X
 * server of its own, and xdotool. ORGANZA_INPUTS says how many to send, and ORGANZA_SEED which.
 *
 * The seed fixes the choices. What they hit also depends on what workers have finished by then, so
 * each is printed, as an xdotool command.
 *
 * Everything happens in the scratch folder. File choosers, About and any window that is not known
 * here get no input, and links are not followed. */
#include <glib/gstdio.h>

#include "tests/support/oz-cases.h"
#include "tests/support/oz-scanner.h"
#include "tests/support/oz-test-window.h"
#include "tests/support/oz-x11.h"
#include "ui/edit/oz-edit.h"

#define USUAL_INPUTS 250
#define INPUTS_PER_WINDOW 400

static GRand *dice;
static int n_sent;
static GOutputStream *to_xdotool;
static GDataInputStream *from_xdotool;
static char *series;

static int roll(int count) {
  return g_rand_int_range(dice, 0, count);
}

#define PICK(array) ((array)[roll(G_N_ELEMENTS(array))])

/* Sending */

static void replied_cb(GObject *stream, GAsyncResult *result, gpointer has_replied) {
  g_autofree char *line = g_data_input_stream_read_line_finish(from_xdotool, result, NULL, NULL);
  g_assert_nonnull(line);
  *(gboolean *)has_replied = TRUE;
}

/* The window runs while xdotool does, which then gives the screen's size as its reply. */
G_GNUC_PRINTF(2, 3) static void send_input(int n_inputs, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *command = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  n_sent += n_inputs;
  g_test_message("%d: %s", n_sent, command);
  gboolean has_replied = FALSE;
  g_assert_true(
      g_output_stream_printf(to_xdotool, NULL, NULL, NULL, "%s\ngetdisplaygeometry\n", command));
  g_data_input_stream_read_line_async(from_xdotool, G_PRIORITY_DEFAULT, NULL, replied_cb,
                                      &has_replied);
  OZ_WAIT_UNTIL(has_replied);
  gdk_display_sync(gdk_display_get_default());
  for (int i = 0; i < 4 && g_main_context_iteration(NULL, FALSE); i++)
    continue;
}

/* Keys */

/* The first of GTK's accelerators, as xdotool spells it. */
static char *spell_key(const char *accelerators) {
  g_autofree char *first = g_strndup(accelerators, strcspn(accelerators, " "));
  GString *keys = g_string_new(first);
  g_string_replace(keys, "<", "", 0);
  g_string_replace(keys, ">", "+", 0);
  return g_string_free(keys, FALSE);
}

static char *choose_command_key(void) {
  const OzAddedCommand *added;
  do
    added = window->commands->pdata[roll((int)window->commands->len)];
  while (added->command->keys == NULL);
  return spell_key(added->command->keys);
}

static char *choose_key(gboolean in_dialog) {
  static const char *const anywhere[] = {
      "Return",    "Return",      "Escape",      "Tab",    "Tab",    "shift+Tab", "space",
      "BackSpace", "Delete",      "Up",          "Down",   "Left",   "Right",     "Home",
      "End",       "Page_Down",   "ctrl+a",      "ctrl+z", "ctrl+s", "ctrl+v",    "F10",
      "Menu",      "0",           "7",           "minus",  "period", "e",         "less",
      "ampersand", "bracketleft", "bracketright"};
  const int kind = roll(10);
  if (kind == 0)
    return g_strdup_printf("alt+%c", 'a' + roll(26));
  if (in_dialog || kind < 4)
    return g_strdup(PICK(anywhere));
  if (kind < 6)
    return spell_key(((const OzTool *)window->tools->pdata[roll((int)window->tools->len)])->key);
  return choose_command_key();
}

static void press_key(gboolean in_dialog) {
  g_autofree char *key = choose_key(in_dialog);
  const int kind = roll(200), count = 2 + roll(6);
  if (kind == 0)
    send_input(1, "keydown %s sleep 1 keyup %s", key, key);
  else if (kind < 16)
    send_input(count, "key --repeat %d --repeat-delay 20 %s", count, key);
  else
    send_input(1, "key %s", key);
}

/* The pointer */

static gboolean refuse_link_cb(void) {
  return TRUE;
}

/* Adds what can be clicked. While a popover is open, that is mostly what it holds. */
static void list_targets(GtkWidget *widget, GPtrArray *targets, int weight) {
  if (!gtk_widget_get_mapped(widget) || !gtk_widget_is_sensitive(widget))
    return;
  if ((GTK_IS_LABEL(widget) || GTK_IS_LINK_BUTTON(widget)) &&
      g_signal_handler_find(widget, G_SIGNAL_MATCH_FUNC, 0, 0, NULL, refuse_link_cb, NULL) == 0)
    g_signal_connect(widget, "activate-link", G_CALLBACK(refuse_link_cb), NULL);
  const gboolean is_control = GTK_IS_ACTIONABLE(widget) || GTK_IS_RANGE(widget) ||
                              GTK_IS_TEXT(widget) || GTK_IS_INSCRIPTION(widget) ||
                              GTK_IS_LABEL(widget);
  const gboolean is_canvas = OZ_IS_SLICE_VIEW(widget) || GTK_IS_DRAWING_AREA(widget) ||
                             g_str_equal(gtk_widget_get_css_name(widget), "sliceview") ||
                             g_str_equal(gtk_widget_get_css_name(widget), "boxplot");
  for (int i = 0; i < weight * (is_canvas ? 12 : is_control || GTK_IS_NATIVE(widget)); i++)
    g_ptr_array_add(targets, widget);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    list_targets(child, targets, GTK_IS_POPOVER(child) ? 40 : weight);
}

/* A point in the widget, on the screen. */
static void choose_point(GtkWidget *widget, int point[2]) {
  Display *display = oz_x11_get_display();
  double x = g_rand_double(dice) * gtk_widget_get_width(widget);
  double y = g_rand_double(dice) * gtk_widget_get_height(widget);
  const graphene_point_t at = oz_user_find_on_surface(widget, x, y);
  XTranslateCoordinates(display, oz_x11_get_window(widget), DefaultRootWindow(display), (int)at.x,
                        (int)at.y, &point[0], &point[1], &(Window){0});
  point[0] = MAX(point[0], 0);
  point[1] = MAX(point[1], 0);
}

static void use_pointer(GtkWidget *target, gboolean in_dialog) {
  static const int buttons[] = {1, 1, 1, 1, 1, 1, 1, 2, 3, 3, 4, 5};
  static const char *const modifiers[] = {"ctrl", "shift"};
  int from[2], to[2];
  choose_point(target, from);
  choose_point(target, to);
  const int kind = roll(20), button = PICK(buttons);
  const char *modifier = PICK(modifiers);
  g_autofree char *move = g_strdup_printf("mousemove %d %d", from[0], from[1]);
  /* Without a window manager, a drag on a title could take the window off the screen. */
  if (gtk_widget_get_ancestor(target, GTK_TYPE_WINDOW_HANDLE) != NULL) {
    send_input(1, "%s click --delay 0 1", move);
  } else if (kind < 11) {
    send_input(1, "%s click --delay 0 %d", move, button);
  } else if (kind < 13) {
    send_input(2, "%s click --repeat 2 --delay 10 %d", move, button);
  } else if (kind < 14) {
    send_input(1, "%s keydown %s click --delay 0 %d keyup %s", move, modifier, button, modifier);
  } else {
    send_input(1, "%s mousedown %d mousemove %d %d", move, button, to[0], from[1]);
    if (kind < 16 && window != NULL)
      press_key(in_dialog);
    send_input(0, "mousemove %d %d mouseup %d", to[0], to[1], button);
  }
}

/* Windows */

static gboolean takes_input(GtkWindow *toplevel) {
  static const char *const known[] = {"AdwMessageDialog",      "AdwAlertDialog",
                                      "GtkShortcutsWindow",    "AdwShortcutsDialog",
                                      "GtkColorChooserDialog", NULL};
  /* An AdwDialog is the child of a plain window. */
  return g_strv_contains(known, G_OBJECT_TYPE_NAME(toplevel)) ||
         g_strv_contains(known, G_OBJECT_TYPE_NAME(gtk_window_get_child(toplevel))) ||
         g_str_has_prefix(G_OBJECT_TYPE_NAME(toplevel), "Oz");
}

static gboolean refuse_event_cb(void) {
  return GDK_EVENT_STOP;
}

/* Before the rest of a burst of keys can reach it. */
static gboolean shown_cb(GSignalInvocationHint *hint, guint count, const GValue *values,
                         gpointer data) {
  GtkWidget *widget = g_value_get_object(&values[0]);
  /* GTK 4.18 destroys its own dialogs a second time when they are closed outside the main loop. */
  if (g_pattern_match_simple("Gtk*Dialog", G_OBJECT_TYPE_NAME(widget)))
    gtk_window_set_hide_on_close(GTK_WINDOW(widget), TRUE);
  if (GTK_IS_WINDOW(widget) && !takes_input(GTK_WINDOW(widget))) {
    GtkEventController *events = gtk_event_controller_legacy_new();
    gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
    g_signal_connect(events, "event", G_CALLBACK(refuse_event_cb), NULL);
    gtk_widget_add_controller(widget, events);
    /* Nor is it drawn: GTK 4.8's chooser can warn of buttons that it has not laid out yet. */
    gtk_widget_set_opacity(gtk_window_get_child(GTK_WINDOW(widget)), 0);
  }
  return TRUE;
}

/* The newest that is on screen. */
static GtkWindow *find_top_window(void) {
  GListModel *toplevels = gtk_window_get_toplevels();
  for (guint i = g_list_model_get_n_items(toplevels); i > 0; i--) {
    g_autoptr(GtkWindow) each = g_list_model_get_item(toplevels, i - 1);
    if (gtk_widget_get_mapped(GTK_WIDGET(each)) && !GTK_IS_FILE_CHOOSER(each))
      return each;
  }
  return NULL;
}

static const char *choose_path(OzFileChooserMode mode) {
  static const char *const files[] = {"scan.nii", "cine.nii",   "mask.nii",    "truth.nii",
                                      "beat.nii", "labels.csv", "damaged.nii", "in/labels/a.nii"};
  static const char *const folders[] = {"in", "in/labels", "out"};
  static const char *const targets[] = {"out/a",          "out/a.nii.gz", "out/a.dcm", "mask.nii",
                                        "out/a.seg.nrrd", "out/a.stl",    "scan.nii",  "truth.nii"};
  if (mode == OZ_CHOOSE_TARGET)
    return oz_cases_path(PICK(targets));
  if (roll(8) == 0)
    return series;
  return oz_cases_path(mode == OZ_CHOOSE_FILE ? PICK(files) : PICK(folders));
}

static void answer_chooser(void) {
  OzFileChooser *chooser = oz_feature_host_get_dialogs(OZ_FEATURE_HOST(window))->chooser;
  const char *path = roll(5) > 0 ? choose_path(oz_file_chooser_get_mode(chooser)) : NULL;
  g_autoptr(GFile) file = path != NULL ? g_file_new_for_path(path) : NULL;
  g_test_message("The chooser answers %s", path != NULL ? path : "nothing");
  g_signal_emit_by_name(chooser, "chosen", file);
}

static void take_step(void) {
  GtkWindow *top = find_top_window();
  if (oz_feature_host_get_dialogs(OZ_FEATURE_HOST(window))->chooser != NULL) {
    answer_chooser();
  } else if (top == NULL) {
    g_main_context_iteration(NULL, TRUE);
  } else if (!takes_input(top) || (top != GTK_WINDOW(window) && roll(25) == 0)) {
    gtk_window_close(top);
    send_input(0, "keyup shift");
  } else {
    /* There is no window manager to do these. */
    if (!gtk_window_is_active(top))
      gdk_toplevel_focus(GDK_TOPLEVEL(gtk_native_get_surface(GTK_NATIVE(top))), GDK_CURRENT_TIME);
    XMoveWindow(oz_x11_get_display(), oz_x11_get_window(top), 0, 0);
    gdk_display_sync(gdk_display_get_default());
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    list_targets(GTK_WIDGET(top), targets, 1);
    if (roll(2) == 0 || targets->len == 0)
      press_key(top != GTK_WINDOW(window));
    else
      use_pointer(targets->pdata[roll((int)targets->len)], top != GTK_WINDOW(window));
  }
}

/* Cases */

static void write_toy(const char *scan, const char *mask, int n_frames, int shift) {
  g_autoptr(OzImage) image = oz_test_cyst_image(n_frames);
  g_autoptr(OzMask) labels = oz_test_cyst_mask(n_frames, shift);
  g_assert_true(oz_io_save_image(image, oz_cases_path(scan), NULL, NULL));
  g_assert_true(oz_io_save_mask(labels, oz_cases_path(mask), NULL, NULL));
}

static void write_files(void) {
  const char *const folders[] = {"in/images", "in/labels", "in/predictions"};
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
    g_assert_cmpint(g_mkdir_with_parents(oz_cases_path(folders[i]), 0700), ==, 0);
  write_toy("scan.nii", "mask.nii", 1, 0);
  write_toy("scan.nii", "truth.nii", 1, 2);
  write_toy("cine.nii", "beat.nii", 3, 0);
  write_toy("in/images/a.nii", "in/labels/a.nii", 1, 0);
  write_toy("in/images/a.nii", "in/predictions/a.nii", 1, 3);
  write_toy("in/images/b.nii", "in/labels/b.nii", 1, 1);
  write_toy("in/images/b.nii", "in/predictions/b.nii", 1, 2);
  write_toy("in/images/c.nii", "in/labels/c.nii", 1, 4);
  oz_cases_write_text("labels.csv", "id,name\n1,Liver\n2,Cyst\n");
  oz_cases_write_text("damaged.nii", "Not a scan");
  oz_cases_write_text("out/a.stl", "");
}

static void start_window(int turn) {
  const char *const requests[][3] = {
      {oz_cases_path("scan.nii"), oz_cases_path("mask.nii"), oz_cases_path("truth.nii")},
      {oz_cases_path("in")},
      {oz_cases_path("cine.nii"), oz_cases_path("beat.nii")},
      {series},
  };
  const char *const *paths = requests[turn % G_N_ELEMENTS(requests)];
  OzOpenRequest request = {.image = (char *)paths[0],
                           .layers = {(char *)paths[1], (char *)paths[2]}};
  g_test_message("A window opens %s", request.image);
  write_files();
  oz_test_window_start();
  oz_feature_host_open(OZ_FEATURE_HOST(window), &request);
  oz_feature_host_offer_recovery(OZ_FEATURE_HOST(window));
  OZ_WAIT_UNTIL(oz_feature_host_get_jobs(OZ_FEATURE_HOST(window))->opening == NULL);
}

/* As a user would. Where a question keeps it open, it ends as in a crash and leaves its journal. */
static void close_window(void) {
  for (int i = 0; i < 6 && window != NULL; i++) {
    GtkWindow *top = find_top_window();
    oz_feature_host_close_chooser(OZ_FEATURE_HOST(window));
    if (oz_user_sees(top, "Save the Mask?") && roll(3) == 0)
      oz_user_answer("Save the Mask?", "Discard");
    else if (top != NULL)
      gtk_window_close(top);
    send_input(0, "keyup shift");
  }
  if (window != NULL)
    gtk_window_destroy(GTK_WINDOW(window));
  OZ_WAIT_UNTIL(window == NULL);
}

static int read_number(const char *variable, int usual) {
  const char *text = g_getenv(variable);
  return text != NULL ? (int)g_ascii_strtoll(text, NULL, 10) : usual;
}

/* Random keys could spell a host and test it. With settings that cannot be read, the PACS's
 * commands only say so. */
static void keep_off_the_network(void) {
  g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "organza", NULL);
  g_autofree char *path = g_build_filename(folder, "pacs.ini", NULL);
  g_mkdir_with_parents(folder, 0700);
  g_assert_true(g_file_set_contents(path, "unreadable", -1, NULL));
}

static void test_random_input(void) {
  keep_off_the_network();
  const int n_inputs = read_number("ORGANZA_INPUTS", USUAL_INPUTS);
  dice = g_rand_new_with_seed(read_number("ORGANZA_SEED", 1));
  series = oz_scanner_series((double[]){0, 2, 4, 6, 8, 14, 20}, 7);
  g_assert_cmpint(g_chdir(g_get_home_dir()), ==, 0);
  g_autoptr(GSubprocess) xdotool = g_subprocess_new(
      G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "xdotool", "-", NULL);
  g_assert_nonnull(xdotool);
  to_xdotool = g_subprocess_get_stdin_pipe(xdotool);
  from_xdotool = g_data_input_stream_new(g_subprocess_get_stdout_pipe(xdotool));
  g_type_class_unref(g_type_class_ref(GTK_TYPE_WINDOW));
  g_signal_add_emission_hook(g_signal_lookup("show", GTK_TYPE_WIDGET), 0, shown_cb, NULL, NULL);

  for (int turn = 0; n_sent < n_inputs; turn++) {
    const int last = n_sent + MIN(INPUTS_PER_WINDOW, n_inputs / 4 + 1);
    start_window(turn);
    g_assert_true(adw_get_enable_animations(GTK_WIDGET(window)));
    while (window != NULL && n_sent < last)
      take_step();
    close_window();
  }
  g_output_stream_close(to_xdotool, NULL, NULL);
  g_assert_true(g_subprocess_wait_check(xdotool, NULL, NULL));
  g_object_unref(from_xdotool);
  g_rand_free(dice);
  g_free(series);
}

/* GTK 4.8 warns of its own count when a popover opens or closes under a pressed button, and of its
 * own cursor when text is selected while that blinks. It mends both by itself. */
static GLogWriterOutput log_cb(GLogLevelFlags level, const GLogField *fields, gsize n_fields,
                               gpointer data) {
  for (gsize i = 0; i < n_fields && (level & G_LOG_LEVEL_WARNING); i++)
    if (g_str_equal(fields[i].key, "MESSAGE") &&
        (g_str_has_prefix(fields[i].value, "Broken accounting of active state") ||
         g_str_has_prefix(fields[i].value, "GtkText - unexpected blinking selection")))
      return G_LOG_WRITER_HANDLED;
  return g_log_writer_default(level, fields, n_fields, data);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_log_set_writer_func(log_cb, NULL, NULL);
  g_test_add_func("/random-input/no-crash", test_random_input);
  return oz_test_window_run_tests();
}
