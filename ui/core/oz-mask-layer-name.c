#include "ui/core/oz-mask-layer-name.h"

#include <glib/gi18n.h>

#include "engine/cohort/oz-correction.h"

/* Where the last `count` parts of a path start. */
static const char *find_tail(const char *path, int count) {
  for (const char *at = path + strlen(path) - 1; at >= path; at--)
    if (*at == G_DIR_SEPARATOR && at[1] != '\0' && --count == 0)
      return at + 1;
  return path;
}

static gboolean is_corrected(const OzMaskLayer *layer) {
  return layer->mask->origin == OZ_ORIGIN_CORRECTED;
}

static gboolean is_from_model(const OzMaskLayer *layer) {
  return layer->mask->origin == OZ_ORIGIN_MODEL && layer->mask->model != NULL;
}

static gboolean have_same_origin(const OzMaskLayer *a, const OzMaskLayer *b) {
  return is_corrected(a) == is_corrected(b) && is_from_model(a) == is_from_model(b) &&
         (!is_from_model(a) || g_str_equal(a->mask->model, b->mask->model));
}

/* With as many of its folders as tell it from the other files of that origin. */
static char *name_file(const GPtrArray *layers, const OzMaskLayer *layer) {
  int count = 1;
  for (guint i = 0; i < layers->len; i++) {
    const OzMaskLayer *other = layers->pdata[i];
    if (other->role != layer->role || other->path == NULL ||
        g_str_equal(other->path, layer->path) || !have_same_origin(layer, other))
      continue;
    while (find_tail(layer->path, count) != layer->path &&
           g_str_equal(find_tail(layer->path, count), find_tail(other->path, count)))
      count++;
  }
  return g_filename_display_name(find_tail(layer->path, count));
}

static gboolean is_one_of_several(const GPtrArray *layers, const OzMaskLayer *layer) {
  for (guint i = 0; i < layers->len; i++)
    if (layers->pdata[i] != layer && ((const OzMaskLayer *)layers->pdata[i])->role == layer->role)
      return TRUE;
  return FALSE;
}

/* Among a team's masks, whose it is matters most. NULL for any other mask. */
static char *name_by_place(const OzMaskLayer *layer) {
  const char *team = G_DIR_SEPARATOR_S OZ_RESULTS_ANNOTATORS G_DIR_SEPARATOR_S;
  const char *consensus = G_DIR_SEPARATOR_S OZ_RESULTS_CONSENSUS G_DIR_SEPARATOR_S;
  g_autofree char *place =
      strstr(layer->path, team) != NULL || strstr(layer->path, consensus) != NULL
          ? oz_correction_find_place(layer->path)
          : NULL;
  if (g_strcmp0(place, OZ_RESULTS_CONSENSUS) == 0)
    return g_strdup(_("Consensus"));
  g_autofree char *annotator = place != NULL && g_str_has_prefix(place, team + 1)
                                   ? g_uri_unescape_string(place + strlen(team + 1), NULL)
                                   : NULL;
  g_autofree char *valid = annotator != NULL ? g_utf8_make_valid(annotator, -1) : NULL;
  /* Translators: %s is the annotator whose mask it is. */
  return valid != NULL ? g_strdup_printf(_("By %s"), valid) : NULL;
}

/* The origin comes first, where a narrow list does not cut it off. */
static char *name_by_file(const GPtrArray *layers, const OzMaskLayer *layer) {
  char *own = name_by_place(layer);
  if (own != NULL)
    return own;
  g_autofree char *file = name_file(layers, layer);
  if (is_one_of_several(layers, layer) && is_corrected(layer))
    /* Translators: %s is a mask's file. */
    return g_strdup_printf(_("Corrected: %s"), file);
  if (is_one_of_several(layers, layer) && is_from_model(layer))
    /* Translators: a model, and the file of the mask that it made. */
    return g_strdup_printf(_("From %s: %s"), layer->mask->model, file);
  return g_steal_pointer(&file);
}

static char *name_by_origin(const OzMaskLayer *layer) {
  const OzMask *mask = layer->mask;
  if (layer->path != NULL && (mask->model == NULL || layer->role == OZ_ROLE_TRUTH))
    return g_strdup(is_corrected(layer) ? _("From a file, corrected") : _("From a file"));
  if (mask->origin == OZ_ORIGIN_SYNTHETIC)
    return g_strdup(_("Generated with the image"));
  if (layer->role == OZ_ROLE_TRUTH)
    /* Translators: %s is a model. */
    return mask->model != NULL ? g_strdup_printf(_("A copy of the mask from %s"), mask->model)
                               : g_strdup(_("A copy of a mask"));
  if (mask->model == NULL)
    return g_strdup(_("New mask"));
  /* Translators: %s is a model. */
  return g_strdup_printf(is_corrected(layer) ? _("From %s, corrected") : _("From %s"), mask->model);
}

char *oz_mask_layer_name(OzState *state, const OzMaskLayer *layer) {
  g_autofree char *name = layer->path != NULL && !oz_state_get_hide_identity(state)
                              ? name_by_file(oz_state_get_case(state)->layers, layer)
                              : name_by_origin(layer);
  if (layer->path == NULL || layer->place_in_file == 0)
    return g_steal_pointer(&name);
  /* Translators: a file, and one of the several masks in it. */
  return g_strdup_printf(_("%s, layer %d"), name, layer->place_in_file);
}
