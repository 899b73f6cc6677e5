/* What the kinds of model share on their way to a file. */
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "engine/base/oz-error.h"
#include "engine/models/import/oz-conversion-private.h"
#include "engine/models/import/oz-network-import.h"
#include "engine/models/import/oz-plans-import.h"
#include "engine/models/oz-model-contents.h"

#define FINAL "checkpoint_final.pth"
/* Of the progress; the rest is writing and checking. */
#define READING_SHARE 0.6

/* Choosing checkpoints */

static const char *get_file_name(const char *checkpoint) {
  return strchr(checkpoint, '/') + 1;
}

/* Some publish only the best, and a training that has not ended has no final one. */
static const char *choose_file_name(OzConversion *self, const OzTrainedFolder *folder) {
  const char *name = get_file_name(folder->checkpoints->pdata[0]);
  for (guint i = 0; i < folder->checkpoints->len; i++) {
    const char *other = get_file_name(folder->checkpoints->pdata[i]);
    if (g_str_equal(other, FINAL))
      return FINAL;
    if (g_str_equal(other, "checkpoint_best.pth"))
      name = other;
  }
  g_autofree char *shown = g_filename_display_name(name);
  g_ptr_array_add(self->import->warnings,
                  g_strdup_printf(_("“%s” is made from %s, and not from a final checkpoint."),
                                  self->model->id, shown));
  return name;
}

/* Not copies that were put aside, such as fold_0_old. */
static void add_numbered_folds(const OzTrainedFolder *folder, const char *file, GPtrArray *names) {
  for (guint i = 0; i < folder->checkpoints->len; i++) {
    const char *name = folder->checkpoints->pdata[i], *fold = name + strlen("fold_");
    if (*fold != '/' && fold[strspn(fold, G_CSET_DIGITS)] == '/' &&
        g_str_equal(get_file_name(name), file))
      g_ptr_array_add(names, g_strdup(name));
  }
}

static gboolean choose_checkpoints(const OzTrainedFolder *folder, const char *folds,
                                   const char *file, GPtrArray *names, GError **error) {
  if (folds == NULL)
    add_numbered_folds(folder, file, names);
  g_auto(GStrv) wanted = g_strsplit(folds != NULL ? folds : names->len == 0 ? "all" : "", ",", -1);
  for (char **fold = wanted; *fold != NULL; fold++) {
    g_autofree char *name = g_strdup_printf("fold_%s/%s", g_strstrip(*fold), file);
    if (!g_ptr_array_find_with_equal_func(folder->checkpoints, name, g_str_equal, NULL)) {
      g_autofree char *shown = g_filename_display_name(folds != NULL ? name : file);
      g_autofree char *place = g_filename_display_name(folder->place);
      return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The checkpoint “%s%s” is missing"), place,
                     shown);
    }
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_add(names, g_steal_pointer(&name));
  }
  return (names->len > 0 && names->len <= OZ_MAX_FOLDS) ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A model can have 1 to %d folds"), OZ_MAX_FOLDS);
}

/* A trained folder */

gboolean oz_conversion_open_model(OzConversion *self, const OzTrainedFolder *folder,
                                  const char *folds, const char *checkpoint, OzTrainedModel *model,
                                  GError **error) {
  OzNnunetResults *results = self->import->results;
  *model = (OzTrainedModel){.folder = folder, .names = g_ptr_array_new_with_free_func(g_free)};
  return (model->plans = oz_nnunet_results_read_json(results, folder, "plans.json", error)) !=
             NULL &&
         (model->dataset = oz_nnunet_results_read_json(results, folder, "dataset.json", error)) !=
             NULL &&
         choose_checkpoints(folder, folds,
                            checkpoint != NULL ? checkpoint : choose_file_name(self, folder),
                            model->names, error) &&
         (model->first = oz_nnunet_results_open_checkpoint(results, folder, model->names->pdata[0],
                                                           self->cancellable, error)) != NULL &&
         (model->settings =
              oz_plans_import_settings(model->plans, model->first->configuration, error)) != NULL;
}

void oz_trained_model_clear(OzTrainedModel *model) {
  g_clear_pointer(&model->plans, json_object_unref);
  g_clear_pointer(&model->dataset, json_object_unref);
  g_clear_pointer(&model->settings, json_object_unref);
  g_clear_pointer(&model->names, g_ptr_array_unref);
  g_clear_pointer(&model->first, oz_checkpoint_free);
}

gboolean oz_conversion_add_network(OzConversion *self, OzTrainedModel *model, int classes,
                                   const char *prefix, JsonObject *out, GError **error) {
  if (!oz_network_import_describe(model->settings, classes, (int)model->names->len, out, error))
    return FALSE;
  g_free(self->trainer);
  self->trainer = g_strdup(model->first->trainer);
  self->n_checkpoints = MAX(self->n_checkpoints, model->names->len);
  for (guint fold = 0; fold < model->names->len; fold++) {
    const char *name = model->names->pdata[fold];
    g_autoptr(OzCheckpoint) checkpoint =
        fold == 0 ? g_steal_pointer(&model->first)
                  : oz_nnunet_results_open_checkpoint(self->import->results, model->folder, name,
                                                      self->cancellable, error);
    if (checkpoint == NULL)
      return FALSE;
    g_autofree char *own_prefix = g_strdup_printf("%sfold%u.", prefix, fold);
    if (!oz_network_import_weights(model->settings, checkpoint, own_prefix, self->writer,
                                   self->cancellable, error)) {
      oz_nnunet_results_name_file(model->folder, name, error);
      return FALSE;
    }
    oz_progress_report(self->options->progress,
                       READING_SHARE * ++self->checkpoints_done / self->n_checkpoints);
  }
  return TRUE;
}

/* The file */

void oz_conversion_set_card(OzConversion *self, const char *name, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  json_object_set_string_member(self->card, name, valid);
}

static gboolean describe(OzConversion *self, GError **error) {
  const OzImportOptions *options = self->options;
  gboolean described;
  if (self->model->task != NULL)
    described = oz_conversion_describe_task(self, error);
  else if (oz_conversion_is_interactive(self->import->results, self->model->folders->pdata[0]))
    described = oz_conversion_describe_interactive(self, error);
  else
    described = oz_conversion_describe_nnunet(self, error);
  if (!described)
    return FALSE;
  if (options->title != NULL)
    oz_conversion_set_card(self, "title", "%s", options->title);
  if (options->terms != NULL)
    oz_conversion_set_card(self, "terms", "%s", options->terms);
  if (options->in_half_precision)
    oz_conversion_set_card(self, "differences", "%s Its weights are rounded to half precision.",
                           json_object_get_string_member(self->card, "differences"));
  oz_conversion_set_card(self, "accuracy", "Not measured by Organza; see its source.");
  json_object_set_int_member(self->card, "parameters",
                             (gint64)MIN(oz_model_writer_count_parameters(self->writer), G_MAXINT));
  return TRUE;
}

static gboolean check(const OzConversion *self, const char *target, GError **error) {
  g_autoptr(GError) failure = NULL;
  if (oz_model_check_file(target, &failure))
    return TRUE;
  g_remove(target);
  if (g_error_matches(failure, OZ_ERROR, OZ_ERROR_CORRUPT))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   /* Translators: the second %s is a sentence. */
                   _("Its plans and weights do not make a network that Organza can run. The "
                     "trainer “%s” may build one of its own. %s"),
                   self->trainer, failure->message);
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

gboolean oz_import_write(OzImport *self, const OzImportable *model, const OzImportOptions *options,
                         const char *target, GCancellable *cancellable, GError **error) {
  g_autoptr(JsonObject) description = json_object_new();
  OzConversion conversion = {.import = self,
                             .model = model,
                             .options = options,
                             .cancellable = cancellable,
                             .writer = oz_model_writer_new(options->in_half_precision),
                             .description = description,
                             .card = json_object_new(),
                             .version = 2};
  json_object_set_object_member(description, "card", conversion.card);
  const gboolean described = describe(&conversion, error);
  const gboolean saved = described && oz_model_writer_save(conversion.writer, conversion.version,
                                                           description, target, cancellable, error);
  oz_model_writer_free(conversion.writer);
  const gboolean checked = saved && check(&conversion, target, error);
  g_free(conversion.trainer);
  g_autofree char *folder = g_path_get_dirname(target);
  if (!checked)
    oz_error_name_file(error, described && !saved ? folder : self->path);
  return checked;
}
