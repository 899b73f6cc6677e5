/* Opening images and loading masks. A file is read first and only then put in place, so that a bad
 * one leaves the open case as it is. */
#include "oz-window-private.h"

#include <glib/gi18n.h>

#define DEMO_MODEL "abdomen-ct"

void oz_request_clear(OzRequest *request) {
  g_free(request->image);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    g_free(request->layers[role]);
  g_free(request->model);
}

/* Images */

typedef struct {
  OzRequest request;
  OzCase *open_case;
  OzContrast contrast;
  int slice;
} Opening;

static void opening_clear(gpointer data) {
  Opening *opening = data;
  oz_request_clear(&opening->request);
  g_clear_pointer(&opening->open_case, oz_case_free);
}

static void opening_unref(gpointer data) {
  g_rc_box_release_full(data, opening_clear);
}

static void open_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Opening *opening = data;
  const char *path = opening->request.image;
  opening->open_case = path != NULL ? oz_case_open(path, NULL, cancellable, error)
                                    : oz_case_open_demo(cancellable, error);
  if (opening->open_case == NULL)
    return;
  const OzImage *image = opening->open_case->image;
  const OzLayer *truth = oz_case_get_layer(opening->open_case, OZ_ROLE_TRUTH);
  OzAxes axes = oz_grid_patient_axes(&image->grid);
  opening->contrast = oz_contrast_for_image(image);
  opening->slice =
      truth != NULL ? oz_survey_richest_slice(truth->on_image->labels[0], &axes) : axes.size[2] / 2;
}

static void install_case_step(OzWindow *self, gpointer data) {
  Opening *opening = data;
  const OzRequest *request = &opening->request;
  oz_window_set_case(self, g_steal_pointer(&opening->open_case), opening->contrast);
  if (request->image == NULL)
    oz_state_set_slice(self->state, OZ_PLANE_AXIAL, opening->slice);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    if (request->layers[role] != NULL)
      oz_window_load_layer(self, role, request->layers[role]);
  if (request->model != NULL || request->image == NULL)
    oz_window_segment_with(self, request->model != NULL ? request->model : DEMO_MODEL);
}

static void opened_cb(gpointer owner, gpointer data, const GError *error) {
  if (error != NULL)
    oz_window_show_error(owner, _("Could Not Open the Scan"), error->message);
  else
    oz_window_guard_unsaved(owner,
                            (OzStep){install_case_step, g_rc_box_acquire(data), opening_unref});
  oz_window_update(owner);
}

void oz_window_open(OzWindow *self, const OzRequest *request) {
  static const OzJobKind kind = {open_worker, opened_cb, opening_unref};
  Opening *opening = g_rc_box_new0(Opening);
  opening->request.image = g_strdup(request->image);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    opening->request.layers[role] = g_strdup(request->layers[role]);
  opening->request.model = g_strdup(request->model);
  oz_job_start(&self->opening, &kind, self, opening);
  oz_window_update(self);
}

/* Masks and truths */

typedef struct {
  OzImage *image;
  char *path;
  OzRole role;
  int frame;
  OzLayer *layer;
} Loading;

static void loading_free(gpointer data) {
  Loading *loading = data;
  oz_image_unref(loading->image);
  g_free(loading->path);
  g_clear_pointer(&loading->layer, oz_layer_unref);
  g_free(loading);
}

static void load_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Loading *loading = data;
  loading->layer = oz_layer_load(loading->image, loading->path, loading->role, loading->frame,
                                 cancellable, error);
}

static void loaded_cb(gpointer owner, gpointer data, const GError *error) {
  Loading *loading = data;
  gboolean is_truth = loading->role == OZ_ROLE_TRUTH;
  if (error != NULL)
    oz_window_show_error(
        owner, is_truth ? _("Could Not Load the Ground Truth") : _("Could Not Load the Mask"),
        error->message);
  else
    oz_window_set_layer(owner, loading->role, loading->layer);
  oz_window_update(owner);
}

void oz_window_load_layer(OzWindow *self, OzRole role, const char *path) {
  static const OzJobKind kind = {load_worker, loaded_cb, loading_free};
  Loading *loading = g_new(Loading, 1);
  *loading = (Loading){oz_image_ref(oz_window_get_case(self)->image), g_strdup(path), role,
                       oz_state_get_frame(self->state), NULL};
  oz_job_start(&self->loading[role], &kind, self, loading);
  oz_window_update(self);
}

/* Drag and drop */

static gboolean drop_cb(OzWindow *self, const GValue *value, double x, double y,
                        GtkEventController *target) {
  const GSList *files = g_value_get_boxed(value);
  if (files == NULL || files->next != NULL) {
    oz_window_show_toast(self, _("Drop one file at a time"));
    return FALSE;
  }
  const char *path = oz_window_local_path(self, files->data);
  if (path == NULL)
    return FALSE;
  GtkWidget *place = gtk_event_controller_get_widget(target);
  if (place == self->mask_row || place == self->truth_row)
    oz_window_load_layer(self, place == self->mask_row ? OZ_ROLE_MASK : OZ_ROLE_TRUTH, path);
  else
    oz_window_open(self, &(OzRequest){.image = (char *)path});
  return TRUE;
}

static void init_drops(OzWindow *self) {
  GtkWidget *places[] = {GTK_WIDGET(self->toasts), self->mask_row, self->truth_row};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(drop_cb), self);
    gtk_widget_add_controller(places[i], GTK_EVENT_CONTROLLER(target));
  }
}

/* Commands */

static void image_chosen_cb(gpointer self, const char *path, GtkFileChooser *chooser) {
  if (path != NULL)
    oz_window_open(self, &(OzRequest){.image = (char *)path});
}

static void mask_chosen_cb(gpointer self, const char *path, GtkFileChooser *chooser) {
  if (path != NULL)
    oz_window_load_layer(self, OZ_ROLE_MASK, path);
}

static void truth_chosen_cb(gpointer self, const char *path, GtkFileChooser *chooser) {
  if (path != NULL)
    oz_window_load_layer(self, OZ_ROLE_TRUTH, path);
}

static void choose_file(OzWindow *self, const char *title, OzChosenFunc chosen) {
  GtkFileChooser *chooser =
      oz_window_new_chooser(self, title, GTK_FILE_CHOOSER_ACTION_OPEN, NULL, chosen, self);
  oz_chooser_add_filter(chooser, _("NIfTI Files"), "nii nii.gz");
  oz_chooser_add_filter(chooser, _("All Files"), NULL);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void open_cb(gpointer self) {
  choose_file(self, _("Open a Scan"), image_chosen_cb);
}

static void demo_cb(gpointer self) {
  oz_window_open(self, &(OzRequest){0});
}

static void load_mask_cb(gpointer self) {
  choose_file(self, _("Load a Mask"), mask_chosen_cb);
}

static void load_truth_cb(gpointer self) {
  choose_file(self, _("Load a Ground Truth"), truth_chosen_cb);
}

void oz_window_init_opening(OzWindow *self) {
  static const OzCommand commands[] = {
      {"open", N_("_Open a Scan…"), "<Control>o", OZ_MENU_OPEN, .run = open_cb,
       .needs_no_case = TRUE},
      {"demo", N_("Open the _Demo"), NULL, OZ_MENU_OPEN, .run = demo_cb, .needs_no_case = TRUE},
      {"load-mask", N_("Load a _Mask…"), "<Control>m", OZ_MENU_MASK, .run = load_mask_cb},
      {"load-truth", N_("Load a Ground _Truth…"), "<Control>t", OZ_MENU_TRUTH,
       .run = load_truth_cb},
  };
  oz_window_add_commands(self, _("Files"), commands, G_N_ELEMENTS(commands), self);
  init_drops(self);
}
