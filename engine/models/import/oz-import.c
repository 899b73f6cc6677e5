/* Which models a folder of results holds. */
#include "engine/models/import/oz-import.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/models/import/oz-conversion-private.h"
#include "engine/models/import/oz-known-tasks.h"
#include "engine/models/import/oz-plans-import.h"

#define LONGEST_ID 120
#define TASKS_DATASET "TotalSegmentator"

/* A trained folder, with what its plans say. */
typedef struct {
  const OzTrainedFolder *folder;
  char *dataset;
  gboolean needs_orientation, is_cascade, is_used;
} Found;

static void found_clear(gpointer found) {
  g_free(((Found *)found)->dataset);
}

/* The folder's name is the trainer, the plans and the configuration. */
static const char *get_configuration(const OzTrainedFolder *folder) {
  const char *separator = g_strrstr(folder->name, "__");
  return separator != NULL ? separator + 2 : NULL;
}

static gboolean is_cascade(JsonObject *plans, const char *configuration) {
  g_autoptr(GError) error = NULL;
  g_autoptr(JsonObject) settings = oz_plans_import_settings(plans, configuration, &error);
  return settings == NULL && g_error_matches(error, OZ_ERROR, OZ_ERROR_UNSUPPORTED);
}

/* Plans that cannot be read are reported when the model is written. */
static GArray *read_folders(OzNnunetResults *results) {
  const GPtrArray *folders = oz_nnunet_results_get_folders(results);
  GArray *all = g_array_new(FALSE, FALSE, sizeof(Found));
  g_array_set_clear_func(all, found_clear);
  for (guint i = 0; i < folders->len; i++) {
    const OzTrainedFolder *folder = folders->pdata[i];
    g_autoptr(JsonObject) plans = oz_nnunet_results_read_json(results, folder, "plans.json", NULL);
    const char *stated = plans != NULL ? oz_json_string(plans, "dataset_name", NULL) : NULL;
    /* The folder may have been moved out of its data set's. */
    const char *dataset = g_str_has_prefix(folder->dataset, "Dataset") ? folder->dataset
                          : stated != NULL                             ? stated
                                                                       : folder->name;
    const Found found = {folder, g_strdup(dataset),
                         plans != NULL && oz_plans_import_needs_orientation(plans),
                         plans != NULL && is_cascade(plans, get_configuration(folder)), FALSE};
    g_array_append_val(all, found);
  }
  return all;
}

static void importable_free(gpointer data) {
  OzImportable *model = data;
  g_free(model->id);
  g_free(model->dataset);
  g_ptr_array_unref(model->folders);
  g_free(model);
}

static gboolean has_id(gconstpointer model, gconstpointer id) {
  return g_str_equal(((const OzImportable *)model)->id, id);
}

/* The wording comes from a stranger's file, and the id becomes a file's name. */
static OzImportable *add_model(OzImport *self, const char *wording, const char *dataset) {
  g_autofree char *plain = g_str_to_ascii(wording, "C");
  g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.", '_');
  const char *start = plain + strspn(plain, "_-.");
  g_autofree char *stem = g_strndup(*start != '\0' ? start : "model", LONGEST_ID);
  char *id = g_strdup(stem);
  for (int n = 2; g_ptr_array_find_with_equal_func(self->models, id, has_id, NULL); n++) {
    g_free(id);
    id = g_strdup_printf("%s-%d", stem, n);
  }
  OzImportable *model = g_new(OzImportable, 1);
  *model = (OzImportable){.id = id, .dataset = g_strdup(dataset), .folders = g_ptr_array_new()};
  g_ptr_array_add(self->models, model);
  return model;
}

/* TotalSegmentator */

/* A folder that was moved out of its data set's can have any name. */
static Found *find_part(GArray *all, const OzKnownTask *task, guint part) {
  for (guint i = 0; i < all->len; i++) {
    Found *found = &g_array_index(all, Found, i);
    if (g_str_equal(found->dataset, task->parts[part].dataset) &&
        (all->len == 1 || g_str_equal(found->folder->name, task->trainer))) {
      found->is_used = TRUE;
      return found;
    }
  }
  return NULL;
}

static void add_locator(GArray *all, OzImportable *model) {
  for (size_t i = 0; i < G_N_ELEMENTS(model->task->locators) && model->locator == NULL; i++) {
    const OzKnownTask *task = oz_known_tasks_find(model->task->locators[i]);
    const Found *found = task != NULL ? find_part(all, task, 0) : NULL;
    if (found != NULL) {
      model->locator = task;
      model->locator_folder = found->folder;
    }
  }
}

static void add_task(OzImport *self, GArray *all, const OzKnownTask *task) {
  g_autoptr(GPtrArray) folders = g_ptr_array_new();
  g_autoptr(GString) missing = g_string_new(NULL);
  guint last = 0;
  for (guint part = 0; task->parts[part].dataset != NULL; part++) {
    const Found *found = find_part(all, task, part);
    if (found == NULL) {
      g_string_append_printf(missing, "%s%s", missing->len > 0 ? ", " : "",
                             task->parts[part].dataset);
      continue;
    }
    g_ptr_array_add(folders, (gpointer)found->folder);
    last = part;
  }
  if (folders->len == 0 || (task->is_only_locator && self->models->len > 0))
    return;
  const gboolean is_whole = missing->len == 0;
  if (!is_whole)
    g_ptr_array_add(self->warnings,
                    /* Translators: a name such as "total", and a list of folders. */
                    g_strdup_printf(_("TotalSegmentator’s “%s” also needs %s. Import the folder "
                                      "that holds all of its parts."),
                                    task->id, missing->str));
  if (!is_whole && all->len > 1)
    return;
  g_autofree char *id = g_strjoin("_", task->id, is_whole ? NULL : task->parts[last].name, NULL);
  OzImportable *model = add_model(self, id, TASKS_DATASET);
  g_ptr_array_extend(model->folders, folders, NULL, NULL);
  model->task = task;
  model->first_part = is_whole ? 0 : last;
  add_locator(all, model);
}

/* Other models */

static void add_own_model(OzImport *self, GArray *all, const Found *found) {
  const char *variant = get_configuration(found->folder);
  for (const Found *other = (Found *)all->data; other < (Found *)all->data + all->len; other++)
    if (other != found && g_str_equal(other->dataset, found->dataset) &&
        g_strcmp0(get_configuration(other->folder), get_configuration(found->folder)) == 0)
      variant = found->folder->name;
  const gboolean is_interactive = oz_conversion_is_interactive(self->results, found->folder);
  g_autofree char *id =
      is_interactive ? g_strdup("nnInteractive") : g_strjoin("-", found->dataset, variant, NULL);
  OzImportable *model = add_model(self, id, found->dataset);
  g_ptr_array_add(model->folders, (gpointer)found->folder);
  model->needs_orientation = found->needs_orientation && !is_interactive;
}

static void add_others(OzImport *self, GArray *all) {
  const gboolean has_tasks = self->models->len > 0 || self->warnings->len > 0;
  g_autoptr(GString) left_out = g_string_new(NULL);
  for (guint i = 0; i < all->len; i++) {
    const Found *found = &g_array_index(all, Found, i);
    if (found->is_cascade && all->len > 1)
      g_ptr_array_add(self->warnings,
                      g_strdup_printf(_("“%s” is left out, since cascades are not supported."),
                                      found->folder->name));
    else if (!has_tasks)
      add_own_model(self, all, found);
    else if (!found->is_used)
      g_string_append_printf(left_out, "%s%s", left_out->len > 0 ? ", " : "", found->dataset);
  }
  if (left_out->len > 0)
    g_ptr_array_add(self->warnings,
                    /* Translators: %s is a list of folders. */
                    g_strdup_printf(_("Left out, since they belong to no task that Organza knows: "
                                      "%s. Imported from its own folder, each runs as nnU-Net "
                                      "runs it."),
                                    left_out->str));
}

static gboolean find_models(OzImport *self, GError **error) {
  if ((self->results = oz_nnunet_results_open(self->path, error)) == NULL)
    return FALSE;
  g_autoptr(GArray) all = read_folders(self->results);
  for (const OzKnownTask *task = oz_known_tasks; task->id != NULL; task++)
    add_task(self, all, task);
  add_others(self, all);
  return self->models->len > 0 ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED, "%s", (char *)self->warnings->pdata[0]);
}

OzImport *oz_import_open(const char *path, GError **error) {
  g_autoptr(OzImport) self = g_new(OzImport, 1);
  *self = (OzImport){.path = g_strdup(path),
                     .models = g_ptr_array_new_with_free_func(importable_free),
                     .warnings = g_ptr_array_new_with_free_func(g_free)};
  if (find_models(self, error))
    return g_steal_pointer(&self);
  oz_error_name_file(error, path);
  return NULL;
}

void oz_import_free(OzImport *self) {
  g_free(self->path);
  g_ptr_array_unref(self->models);
  g_ptr_array_unref(self->warnings);
  g_clear_pointer(&self->results, oz_nnunet_results_free);
  g_free(self);
}

GPtrArray *oz_import_list_datasets(const OzImport *self) {
  GPtrArray *names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  for (guint i = 0; i < self->models->len; i++) {
    char *name = ((OzImportable *)self->models->pdata[i])->dataset;
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_add(names, name);
  }
  return names;
}

gboolean oz_import_check_orientation(const char *letters) {
  return strlen(letters) == 3 && strpbrk(letters, "LR") != NULL && strpbrk(letters, "PA") != NULL &&
         strpbrk(letters, "SI") != NULL;
}
