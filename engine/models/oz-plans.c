#include "engine/models/oz-plans.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"

#define MAX_PATCH_SIDE 4096

static gboolean fail_invalid(const char *name, GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("“%s” is invalid in its plans"), name);
}

/* The place of a member's text among `choices`, which ends in NULL; or -1. */
static int read_choice(JsonObject *json, const char *name, const char *const *choices,
                       GError **error) {
  const char *text = oz_json_string(json, name, NULL);
  for (int i = 0; choices[i] != NULL; i++)
    if (g_strcmp0(text, choices[i]) == 0)
      return i;
  fail_invalid(name, error);
  return -1;
}

static gboolean read_axes(JsonObject *json, OzPlans *plans, GError **error) {
  const char *text = oz_json_string(json, "axes", NULL), *letters = "LRPASI";
  guint seen = 0;
  for (int axis = 0; axis < 3 && text != NULL && strlen(text) == 3; axis++) {
    const char *letter = strchr(letters, text[axis]);
    if (letter == NULL)
      break;
    plans->patient_axis[axis] = (int)(letter - letters) / 2;
    plans->reversed[axis] = (int)(letter - letters) % 2;
    seen |= 1u << plans->patient_axis[axis];
  }
  return seen == 7 || fail_invalid("axes", error);
}

static gboolean read_spacing(JsonObject *json, OzPlans *plans, GError **error) {
  gboolean valid = oz_json_numbers(json, "spacing_mm", plans->spacing, 3, NULL) == 3;
  for (int axis = 0; valid && axis < 3; axis++)
    valid =
        plans->spacing[axis] == 0 || (plans->spacing[axis] >= 0.01 && plans->spacing[axis] <= 1000);
  return valid || fail_invalid("spacing_mm", error);
}

static void read_text(JsonObject *json, const char *name, char *text, size_t size) {
  const char *found = oz_json_string(json, name, NULL), *end;
  g_strlcpy(text, found != NULL ? found : "", size);
  /* The cut may have split a character. */
  g_utf8_validate(text, -1, &end);
  text[end - text] = '\0';
}

static gboolean read_channel(JsonObject *json, OzChannelPlan *channel, GError **error) {
  read_text(json, "name", channel->name, sizeof channel->name);
  read_text(json, "modality", channel->modality, sizeof channel->modality);
  const char *const names[] = {"none", "fixed", "z-score", "masked z-score", "range", NULL};
  const int choice = read_choice(json, "normalisation", names, error);
  channel->normalisation = choice;
  if (choice != OZ_NORMALISE_FIXED)
    return choice >= 0;
  if (oz_json_numbers(json, "window", channel->window, 2, NULL) != 2 ||
      channel->window[0] > channel->window[1])
    return fail_invalid("window", error);
  return oz_json_double(json, "mean", -1e30, 1e30, &channel->mean, error) &&
         oz_json_double(json, "deviation", 0, 1e30, &channel->deviation, error);
}

/* Plans for one channel have no list, and hold its members themselves. */
static gboolean read_channels(JsonObject *json, OzPlans *plans, GError **error) {
  plans->n_channels = 1;
  if (!json_object_has_member(json, "channels"))
    return read_channel(json, plans->channels, error);
  JsonArray *list = oz_json_objects(json, "channels", error);
  if (list == NULL)
    return FALSE;
  plans->n_channels = (int)json_array_get_length(list);
  if (plans->n_channels < 1 || plans->n_channels > OZ_MAX_CHANNELS)
    return fail_invalid("channels", error);
  for (int i = 0; i < plans->n_channels; i++)
    if (!read_channel(json_array_get_object_element(list, i), &plans->channels[i], error))
      return FALSE;
  return TRUE;
}

static gboolean read_interpolation(JsonObject *parent, const char *name, int highest,
                                   OzInterpolation *how, GError **error) {
  const char *const names[] = {"when found", "always", "never", NULL};
  JsonObject *json = oz_json_object(parent, name, error);
  const int choice = json != NULL ? read_choice(json, "thick_slices", names, error) : -1;
  how->thick_slices = choice;
  return choice >= 0 && oz_json_int(json, "order", 0, highest, &how->order, error) &&
         oz_json_int(json, "thick_order", 0, highest, &how->thick_order, error) &&
         ((how->order != 2 && how->thick_order != 2) || fail_invalid(name, error));
}

OzPlans *oz_plans_from_json(JsonObject *json, GError **error) {
  g_autofree OzPlans *plans = g_new0(OzPlans, 1);
  int mirrors[3];
  if (!oz_json_ints(json, "patch", 1, MAX_PATCH_SIDE, plans->patch, 3, 3, error) ||
      !oz_json_ints(json, "mirrors", 0, 1, mirrors, 3, 3, error) ||
      !oz_json_double(json, "step", 0.1, 1, &plans->step, error) ||
      !read_axes(json, plans, error) || !read_spacing(json, plans, error) ||
      !read_channels(json, plans, error) ||
      !read_interpolation(json, "image", 3, &plans->image, error) ||
      !read_interpolation(json, "scores", 1, &plans->scores, error))
    return NULL;
  plans->mirror_axes = mirrors[0] | mirrors[1] << 1 | mirrors[2] << 2;
  if (json_object_has_member(json, "regions") &&
      (plans->n_regions = oz_json_ints(json, "regions", 1, G_MAXUINT16, plans->region_labels, 1,
                                       OZ_MAX_REGIONS, error)) == 0)
    return NULL;
  return g_steal_pointer(&plans);
}
