#include "engine/segment/oz-channel-source.h"

#include <glib/gi18n-lib.h>

#include "engine/io/oz-format.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-channel-fit.h"

#define NUMBER_LENGTH 4

OzChannelSource *oz_channel_source_new(OzImage *image, const char *path, const char *answers) {
  OzChannelSource *self = g_atomic_rc_box_new0(OzChannelSource);
  self->image = image != NULL ? oz_image_ref(image) : NULL;
  self->path = g_strdup(path);
  self->answers = g_strdup(answers);
  self->modality = image != NULL ? g_strdup(image->modality) : NULL;
  if (image != NULL && image->series_description != NULL)
    self->name = g_strdup(image->series_description);
  else
    self->name = g_filename_display_basename(path != NULL ? path : "");
  return self;
}

OzChannelSource *oz_channel_source_ref(OzChannelSource *self) {
  return g_atomic_rc_box_acquire(self);
}

static void source_clear(gpointer data) {
  OzChannelSource *self = data;
  g_clear_pointer(&self->image, oz_image_unref);
  g_free(self->path);
  g_free(self->answers);
  g_free(self->name);
  g_free(self->modality);
}

void oz_channel_source_unref(gpointer self) {
  g_atomic_rc_box_release_full(self, source_clear);
}

char *oz_channel_source_find_numbered(const char *path, int channel) {
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *stem = oz_format_get_stem_in_folder(name);
  const char *number = stem != NULL ? strrchr(stem, '_') : NULL;
  if (number == NULL || strlen(++number) != NUMBER_LENGTH ||
      strspn(number, G_CSET_DIGITS) != NUMBER_LENGTH || !g_str_has_suffix(path, name))
    return NULL;
  const int before = (int)(strlen(path) - strlen(name) + (number - stem));
  return g_strdup_printf("%.*s%04d%s", before, path, channel, path + before + NUMBER_LENGTH);
}

/* Suggesting */

typedef gboolean (*Clue)(const OzChannelSource *source, const OzChannelPlan *plan, int channel);

static gboolean has_number(const OzChannelSource *source, const OzChannelPlan *plan, int channel) {
  g_autofree char *numbered =
      source->path != NULL ? oz_channel_source_find_numbered(source->path, channel) : NULL;
  return numbered != NULL && g_str_equal(numbered, source->path);
}

/* As a whole word, since T1 is not T1ce. */
static gboolean has_name(const OzChannelSource *source, const OzChannelPlan *plan, int channel) {
  g_auto(GStrv) words = g_str_tokenize_and_fold(source->name, NULL, NULL);
  g_autofree char *wanted = g_utf8_casefold(plan->name, -1);
  return g_strv_contains((const char *const *)words, wanted);
}

static gboolean has_modality(const OzChannelSource *source, const OzChannelPlan *plan,
                             int channel) {
  return *plan->modality != '\0' && !g_str_equal(plan->modality, "MR") &&
         g_strcmp0(source->modality, plan->modality) == 0;
}

void oz_channel_sources_suggest(const GPtrArray *sources, const OzModel *model, int *choices) {
  const Clue clues[] = {has_number, has_modality, has_name};
  for (int channel = 0; channel < model->plans->n_channels; channel++) {
    choices[channel] = -1;
    for (size_t n = 0; n < G_N_ELEMENTS(clues) && choices[channel] < 0; n++) {
      /* The open scans come first, and win over those that only lie with them. */
      int n_found = 0;
      for (guint i = 0; i < sources->len; i++) {
        const OzChannelSource *source = sources->pdata[i];
        const gboolean is_outranked =
            n_found > 0 && source->image == NULL &&
            ((OzChannelSource *)sources->pdata[choices[channel]])->image != NULL;
        if (!is_outranked && clues[n](source, &model->plans->channels[channel], channel) &&
            n_found++ == 0)
          choices[channel] = (int)i;
      }
      if (n_found > 1)
        choices[channel] = -1;
    }
  }
}

/* Opening */

static OzImage *read_source(const OzChannelSource *source, GCancellable *cancellable,
                            GError **error) {
  if (source->image != NULL)
    return oz_image_ref(source->image);
  return oz_io_open_image(source->path, &(OzIoOptions){.answers = source->answers}, cancellable,
                          error);
}

GPtrArray *oz_channel_sources_open(const GPtrArray *sources, const OzModel *model,
                                   const OzImage *reference, GPtrArray *warnings,
                                   GCancellable *cancellable, GError **error) {
  if (!oz_channel_check_count(model, (int)sources->len, error))
    return NULL;
  g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func((GDestroyNotify)oz_image_unref);
  for (guint i = 0; i < sources->len; i++) {
    const OzChannelSource *source = sources->pdata[i];
    g_autoptr(OzImage) image = read_source(source, cancellable, error);
    if (image == NULL)
      return NULL;
    OzImage *fitted =
        oz_channel_fit(model, (int)i, image, reference != NULL ? reference : image,
                       source->is_moved ? &source->transform : NULL, warnings, cancellable, error);
    if (fitted == NULL) {
      if (source->path != NULL)
        oz_error_name_file(error, source->path);
      return NULL;
    }
    g_ptr_array_add(images, fitted);
    reference = reference != NULL ? reference : fitted;
  }
  return g_steal_pointer(&images);
}

GPtrArray *oz_channel_sources_open_numbered(OzImage *first, const char *path, const OzModel *model,
                                            GPtrArray *warnings, GCancellable *cancellable,
                                            GError **error) {
  g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(oz_channel_source_unref);
  g_ptr_array_add(sources, oz_channel_source_new(first, path, NULL));
  const gboolean is_numbered = has_number(sources->pdata[0], NULL, 0);
  for (int i = 1; is_numbered && i < oz_model_count_channels(model); i++) {
    g_autofree char *next = oz_channel_source_find_numbered(path, i);
    g_ptr_array_add(sources, oz_channel_source_new(NULL, next, NULL));
  }
  return oz_channel_sources_open(sources, model, NULL, warnings, cancellable, error);
}
