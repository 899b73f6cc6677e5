#include "engine/volume/oz-caveats.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-json.h"
#include "engine/volume/oz-box.h"
#include "engine/volume/oz-gaps.h"

/* Bounds what a damaged file can cost. */
#define MOST_LIMITS 1024
#define LONGEST_SIDE (1 << 24)
/* In voxels, as a header's rounding. */
#define ROUNDING 0.25

/* In the order of OzCaveat's bits. */
static const struct {
  const char *key, *sentence;
} caveats[] = {
    {"box", N_("The model was limited to a box, and labelled nothing outside it.")},
    {"field_of_view", N_("The anatomy is wider than the model’s field of view, which cuts it.")},
    {"missing_slices", N_("The model ran on a scan with missing slices, whose gap is blank.")},
    {"resampled_slices", N_("The model ran on a scan that was resampled, as slices were missing, "
                            "unevenly spaced or out of line.")},
    {"forced", N_("The run was forced: the image is not of the kind that the model expects, so the "
                  "result is unlikely to be right.")},
    {"assumed_orientation", N_("The model ran with an assumed orientation, so left and right may "
                               "be swapped.")},
    {"doubtful_orientation", N_("The model ran on a scan whose header contradicts itself about the "
                                "orientation, so left and right may be swapped.")},
    {"dropped_pieces",
     N_("Large pieces were left out of the model’s result, because they lie apart "
        "from their organ or are too small to be all of it.")},
    {"unenhanced", N_("The organ shows no contrast agent, without which the model cannot tell "
                      "lesions from vessels and noise.")},
    {"thick_slices", N_("The slices are more than 10 mm apart, which is too far for the model to "
                        "find and measure lesions.")},
};

static const char *const limit_keys[OZ_N_LIMIT_KINDS] = {"scan", "box", "gap"};

void oz_caveats_clear(OzCaveats *self) {
  g_clear_pointer(&self->limits, g_array_unref);
}

void oz_caveats_add_limit(OzCaveats *self, OzLimitKind kind, const OzGrid *grid) {
  for (guint i = 0; i < oz_caveats_count_limits(self); i++) {
    const OzLimit *known = oz_caveats_get_limit(self, i);
    if (known->kind == kind && oz_grid_equal(&known->grid, grid))
      return;
  }
  if (self->limits == NULL)
    self->limits = g_array_new(FALSE, FALSE, sizeof(OzLimit));
  g_array_append_vals(self->limits, &(OzLimit){kind, *grid}, 1);
}

/* `blank` has a flag for each of the grid's slices along `axis`. */
static void add_gaps(OzCaveats *self, const OzGrid *grid, int axis, const gboolean *blank) {
  OzBox box = oz_box_of_grid(grid);
  for (int slice = 0; slice < grid->size[axis]; slice++) {
    if (!blank[slice])
      continue;
    box.first[axis] = slice;
    while (slice + 1 < grid->size[axis] && blank[slice + 1])
      slice++;
    box.last[axis] = slice;
    const OzGrid gap = oz_box_to_grid(&box, grid);
    oz_caveats_add_limit(self, OZ_LIMIT_GAP, &gap);
  }
}

void oz_caveats_add_scan(OzCaveats *self, const OzImage *image) {
  oz_caveats_add_limit(self, OZ_LIMIT_SCAN, &image->grid);
  if (image->dicom != NULL)
    add_gaps(self, &image->grid, 2, image->dicom->blank);
  /* A copy of such a series in another format has only its voxels to tell. */
  g_autofree OzGaps *gaps =
      image->voxels.data != NULL ? oz_gaps_find(&image->grid, &image->voxels) : NULL;
  if (gaps != NULL)
    add_gaps(self, &image->grid, gaps->axis, gaps->blank);
}

void oz_caveats_add_all(OzCaveats *self, const OzCaveats *other) {
  self->kinds |= other->kinds;
  for (guint i = 0; i < oz_caveats_count_limits(other); i++) {
    const OzLimit *limit = oz_caveats_get_limit(other, i);
    oz_caveats_add_limit(self, limit->kind, &limit->grid);
  }
}

static gboolean has_scan(const OzCaveats *self, const OzGrid *grid) {
  for (guint i = 0; i < oz_caveats_count_limits(self); i++) {
    const OzLimit *limit = oz_caveats_get_limit(self, i);
    if (limit->kind == OZ_LIMIT_SCAN &&
        memcmp(limit->grid.size, grid->size, sizeof grid->size) == 0 &&
        oz_grid_drift(&limit->grid, grid) <= ROUNDING)
      return TRUE;
  }
  return FALSE;
}

void oz_caveats_move(OzCaveats *self, const OzGrid *from, const OzGrid *to) {
  if (!has_scan(self, from))
    return;
  const OzGrid old = *from; /* which can be one of the limits */
  for (guint i = 0; i < self->limits->len; i++) {
    OzGrid *grid = &oz_caveats_get_limit(self, i)->grid;
    double map[3][4];
    oz_grid_map(grid, &old, map);
    for (int row = 0; row < 3; row++) {
      const double *ours = to->affine[row];
      for (int column = 0; column < 4; column++)
        grid->affine[row][column] = ours[0] * map[0][column] + ours[1] * map[1][column] +
                                    ours[2] * map[2][column] + (column == 3 ? ours[3] : 0);
    }
  }
}

OzCaveat oz_caveats_of_image(const OzImage *image) {
  g_auto(OzCaveats) scan = {0};
  oz_caveats_add_scan(&scan, image);
  OzCaveat kinds = image->oriented ? 0 : OZ_CAVEAT_ASSUMED_ORIENTATION;
  if (image->source.form != OZ_FORM_EITHER)
    kinds = OZ_CAVEAT_DOUBTFUL_ORIENTATION;
  if (scan.limits->len > 1)
    kinds |= OZ_CAVEAT_MISSING_SLICES;
  else if (image->dicom != NULL && image->dicom->resampled)
    kinds |= OZ_CAVEAT_RESAMPLED_SLICES;
  return kinds;
}

/* Words */

const char *oz_caveat_describe(OzCaveat caveat) {
  return _(caveats[g_bit_nth_lsf(caveat, -1)].sentence);
}

GPtrArray *oz_caveats_list_keys(OzCaveat kinds) {
  GPtrArray *keys = g_ptr_array_new();
  for (size_t bit = 0; bit < G_N_ELEMENTS(caveats); bit++)
    if (kinds & 1U << bit)
      g_ptr_array_add(keys, (gpointer)caveats[bit].key);
  return keys;
}

char *oz_caveats_join_keys(OzCaveat kinds) {
  g_autoptr(GPtrArray) keys = oz_caveats_list_keys(kinds);
  g_ptr_array_add(keys, NULL);
  return g_strjoinv(" ", (char **)keys->pdata);
}

OzCaveat oz_caveats_parse_keys(const char *text) {
  g_auto(GStrv) keys = g_strsplit(text, " ", 0);
  OzCaveat kinds = 0;
  for (size_t bit = 0; bit < G_N_ELEMENTS(caveats); bit++)
    if (g_strv_contains((const char *const *)keys, caveats[bit].key))
      kinds |= 1U << bit;
  return kinds;
}

/* JSON */

static JsonObject *write_limit(const OzLimit *limit) {
  JsonObject *object = json_object_new();
  JsonArray *size = json_array_new(), *affine = json_array_new();
  for (int row = 0; row < 3; row++) {
    json_array_add_int_element(size, limit->grid.size[row]);
    /* Noise would be written with an exponent, which json-glib 1.6 spoils. */
    for (int column = 0; column < 4; column++) {
      const double value = limit->grid.affine[row][column];
      json_array_add_double_element(affine, ABS(value) < 1e-12 ? 0 : value);
    }
  }
  json_object_set_string_member(object, "kind", limit_keys[limit->kind]);
  json_object_set_array_member(object, "size", size);
  json_object_set_array_member(object, "affine", affine);
  return object;
}

void oz_caveats_write(const OzCaveats *self, JsonObject *object) {
  g_autoptr(GPtrArray) keys = oz_caveats_list_keys(self->kinds);
  JsonArray *kinds = json_array_new(), *limits = json_array_new();
  for (guint i = 0; i < keys->len; i++)
    json_array_add_string_element(kinds, keys->pdata[i]);
  for (guint i = 0; i < oz_caveats_count_limits(self); i++)
    json_array_add_object_element(limits, write_limit(oz_caveats_get_limit(self, i)));
  json_object_set_array_member(object, "caveats", kinds);
  json_object_set_array_member(object, "limits", limits);
}

static OzCaveat read_kinds(JsonNode *node) {
  JsonArray *keys = node != NULL && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
  OzCaveat kinds = 0;
  for (guint i = 0; keys != NULL && i < json_array_get_length(keys); i++) {
    JsonNode *key = json_array_get_element(keys, i);
    if (json_node_get_value_type(key) == G_TYPE_STRING)
      kinds |= oz_caveats_parse_keys(json_node_get_string(key));
  }
  return kinds;
}

static void read_limit(OzCaveats *self, JsonObject *object) {
  OzGrid grid;
  double affine[12];
  if (oz_json_ints(object, "size", 1, LONGEST_SIDE, grid.size, 3, 3, NULL) == 0 ||
      oz_json_numbers(object, "affine", affine, 12, NULL) != 12)
    return;
  memcpy(grid.affine, affine, sizeof grid.affine);
  for (OzLimitKind kind = 0; kind < OZ_N_LIMIT_KINDS; kind++)
    if (g_strcmp0(oz_json_string(object, "kind", NULL), limit_keys[kind]) == 0 &&
        oz_grid_is_usable(&grid))
      oz_caveats_add_limit(self, kind, &grid);
}

OzCaveats oz_caveats_read(JsonObject *object) {
  OzCaveats self = {.kinds = read_kinds(json_object_get_member(object, "caveats"))};
  JsonArray *limits = oz_json_objects(object, "limits", NULL);
  for (guint i = 0; limits != NULL && i < MIN(json_array_get_length(limits), MOST_LIMITS); i++)
    read_limit(&self, json_array_get_object_element(limits, i));
  return self;
}
