/* Loading masks and truths onto the open case. */
#include "ui/files/oz-files.h"

#include <glib/gi18n.h>

#include "engine/io/oz-format.h"

typedef struct {
  OzImage *image;
  char *path, *answers;
  OzRole role;
  GPtrArray *layers;
} Loading;

static void loading_clear(gpointer data) {
  Loading *loading = data;
  oz_image_unref(loading->image);
  g_free(loading->path);
  g_free(loading->answers);
  g_clear_pointer(&loading->layers, g_ptr_array_unref);
}

static void loading_unref(gpointer data) {
  g_rc_box_release_full(data, loading_clear);
}

static void load_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Loading *loading = data;
  const OzIoOptions options = {.answers = loading->answers, .progress = oz_job_get_own_progress()};
  loading->layers = oz_mask_layers_load(loading->image, loading->path, loading->role, &options,
                                        cancellable, error);
}

static void start_loading(OzFeatureHost *host, OzRole role, const char *path, const char *answers);

static void load_answered_cb(OzFeatureHost *host, const char *answers, gpointer data) {
  const Loading *loading = data;
  if (answers != NULL)
    start_loading(host, loading->role, loading->path, answers);
  else
    oz_feature_host_open(host, &(OzOpenRequest){.image = loading->path});
}

static void loaded_cb(gpointer owner, gpointer data, const GError *error) {
  OzFeatureHost *host = owner;
  Loading *loading = data;
  if (error != NULL) {
    oz_file_question_present(host, error,
                             loading->role == OZ_ROLE_TRUTH ? _("Could Not Load the Ground Truth")
                                                            : _("Could Not Load the Mask"),
                             loading->answers, load_answered_cb, g_rc_box_acquire(data),
                             loading_unref);
  } else {
    for (guint i = 0; i < loading->layers->len; i++)
      oz_feature_host_set_layer(host, loading->role, loading->layers->pdata[i]);
    if (g_ptr_array_find(loading->layers, oz_feature_host_get_layer(host, loading->role), NULL))
      oz_state_select_layer(oz_feature_host_get_state(host), loading->layers->pdata[0]);
  }
  oz_feature_host_update(host);
}

static void start_loading(OzFeatureHost *host, OzRole role, const char *path, const char *answers) {
  static const OzJobKind kind = {load_worker, loaded_cb, loading_unref};
  Loading *loading = g_rc_box_new(Loading);
  *loading = (Loading){
      .image = oz_image_ref(oz_feature_host_get_case(host)->image),
      .path = g_strdup(path),
      .answers = g_strdup(answers),
      .role = role,
  };
  oz_feature_host_start_file_job(host, &oz_feature_host_get_jobs(host)->loading[role],
                                 _("Loading…"), &kind, host, loading);
}

void oz_load_layer(OzFeatureHost *host, OzRole role, const char *path) {
  if (!oz_format_is_label_table(path))
    start_loading(host, role, path, NULL);
  else if (oz_feature_host_get_layer(host, role) != NULL)
    oz_table_import_start(host, role, path);
  else
    oz_feature_host_show_toast(host, _("This is a label table. Load or start a mask first."));
}
