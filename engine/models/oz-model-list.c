/* Where models are found. */
#include "config.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/os/oz-program.h"
#include "engine/os/oz-string.h"

static void add_folder(GPtrArray *paths, const char *folder) {
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;)
    if (g_str_has_suffix(name, OZ_MODEL_SUFFIX))
      g_ptr_array_add(found, g_build_filename(folder, name, NULL));
  g_ptr_array_sort(found, oz_order_strings);
  g_ptr_array_extend_and_steal(paths, found);
}

static GPtrArray *list_files(void) {
  g_autofree char *bundled = oz_program_folder("data/models", OZ_MODEL_DIR);
  g_autofree char *own = g_build_filename(g_get_user_data_dir(), "organza", "models", NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  add_folder(paths, bundled);
  add_folder(paths, own);
  return paths;
}

/* The first file with this id. */
static const char *find_file(const GPtrArray *paths, const char *id) {
  g_autofree char *ending = g_strconcat("/", id, OZ_MODEL_SUFFIX, NULL);
  for (guint i = 0; i < paths->len; i++)
    if (g_str_has_suffix(paths->pdata[i], ending))
      return paths->pdata[i];
  return NULL;
}

static OzModel *load_either(const char *name, GError **error) {
  if (strchr(name, '/') != NULL || g_str_has_suffix(name, OZ_MODEL_SUFFIX))
    return oz_model_load_file(name, error);
  g_autoptr(GPtrArray) paths = list_files();
  const char *path = find_file(paths, name);
  if (path != NULL || g_file_test(name, G_FILE_TEST_EXISTS))
    return oz_model_load_file(path != NULL ? path : name, error);
  g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                      _("No such model; “organza-cli models” lists them"));
  oz_error_name_file(error, name);
  return NULL;
}

static OzModel *load_kind(const char *name, gboolean promptable, GError **error) {
  g_autoptr(OzModel) model = load_either(name, error);
  if (model == NULL || model->is_promptable == promptable)
    return g_steal_pointer(&model);
  oz_fail(error, OZ_ERROR_MISMATCH, "%s",
          promptable ? _("This model takes no prompts")
                     : _("This model needs prompts; “organza-cli prompt” runs it"));
  oz_error_name_file(error, name);
  return NULL;
}

OzModel *oz_model_load(const char *name, GError **error) {
  return load_kind(name, FALSE, error);
}

OzModel *oz_model_load_promptable(const char *name, GError **error) {
  return load_kind(name != NULL ? name : "click", TRUE, error);
}

static GPtrArray *list_kind(gboolean promptable, GPtrArray *problems) {
  g_autoptr(GPtrArray) paths = list_files();
  GPtrArray *models = g_ptr_array_new_with_free_func((GDestroyNotify)oz_model_unref);
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    g_autoptr(GError) error = NULL;
    g_autoptr(OzModel) model = oz_model_describe_file(path, &error);
    const char *first = model != NULL ? find_file(paths, model->card.id) : NULL;
    if (first != NULL && first != path) {
      oz_fail(&error, OZ_ERROR_AMBIGUOUS, _("A bundled model has this name; rename the file"));
      oz_error_name_file(&error, path);
    }
    if (model == NULL || error != NULL)
      g_ptr_array_add(problems, g_strdup(error->message));
    else if (model->is_promptable == promptable)
      g_ptr_array_add(models, g_steal_pointer(&model));
  }
  return models;
}

GPtrArray *oz_model_list(GPtrArray *problems) {
  return list_kind(FALSE, problems);
}

GPtrArray *oz_model_list_promptable(void) {
  g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
  return list_kind(TRUE, problems);
}
