#include "engine/models/oz-prompt-encoding.h"

#include "engine/base/oz-json.h"

OzPromptEncoding *oz_prompt_encoding_from_json(JsonObject *json, int n_channels, GError **error) {
  g_autofree OzPromptEncoding *self = g_new0(OzPromptEncoding, 1);
  const int last = n_channels - 1;
  if (!oz_json_int(json, "mask_channel", 1, last, &self->mask_channel, error) ||
      !oz_json_ints(json, "click_channels", 0, last, self->click_channels, 2, 2, error) ||
      !oz_json_ints(json, "scribble_channels", 0, last, self->scribble_channels, 2, 2, error) ||
      !oz_json_int(json, "box_channel", 0, last, &self->box_channel, error) ||
      !oz_json_int(json, "lasso_channel", 0, last, &self->lasso_channel, error) ||
      !oz_json_boolean(json, "takes_start", &self->takes_start, error) ||
      !oz_json_int(json, "click_radius", 1, OZ_MAX_CLICK_RADIUS, &self->click_radius, error) ||
      !oz_json_ints(json, "scribble_thickness", 1, OZ_MAX_SCRIBBLE_THICKNESS,
                    self->scribble_thickness, 3, 3, error) ||
      !oz_json_double(json, "decay", 0, 1, &self->decay, error))
    return NULL;
  return g_steal_pointer(&self);
}
