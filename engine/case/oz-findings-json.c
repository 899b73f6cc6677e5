/* The stored form of findings. */
#include "engine/case/oz-findings.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"

#define FARTHEST_MM 1e9
#define THICKEST_SLAB_MM 1000
#define HIGHEST_NUMBER 1000000000

static const char *const kinds[] = {"ruler", "caliper", "angle", "ellipse", "arrow", "text", NULL};
static const char *const slabs[] = {"none", "maximum", "minimum", "mean", NULL};
static const char *const decisions[] = {"undecided", "accepted", "rejected", NULL};

/* Writing */

static void set_text(JsonObject *object, const char *name, const char *text) {
  if (text != NULL)
    json_object_set_string_member(object, name, text);
}

static JsonArray *add_array(JsonObject *object, const char *name) {
  JsonArray *array = json_array_new();
  json_object_set_array_member(object, name, array);
  return array;
}

static JsonObject *add_element(JsonArray *array) {
  JsonObject *object = json_object_new();
  json_array_add_object_element(array, object);
  return object;
}

static void set_points(JsonObject *object, const char *name, const OzVec3 *points, int count) {
  JsonArray *array = add_array(object, name);
  for (int i = 0; i < 3 * count; i++)
    json_array_add_double_element(array, oz_vec3_get(points[i / 3], i % 3));
}

static void set_axes(JsonObject *object, const OzPlaneAxes *axes) {
  set_points(object, "right", &axes->right, 1);
  set_points(object, "down", &axes->down, 1);
}

static void set_place(JsonObject *object, const char *name, const OzLesionPlace *place) {
  JsonObject *member = json_object_new();
  json_object_set_int_member(member, "scan", place->scan);
  json_object_set_int_member(member, "frame", place->frame);
  set_points(member, "point", &place->point, 1);
  json_object_set_object_member(object, name, member);
}

static void write_measurement(JsonObject *object, const OzMeasurement *measurement) {
  set_text(object, "kind", kinds[measurement->kind]);
  json_object_set_int_member(object, "number", measurement->number);
  set_text(object, "name", measurement->name);
  json_object_set_int_member(object, "frame", measurement->frame);
  set_axes(object, &measurement->axes);
  set_points(object, "points", measurement->points, oz_measurement_count_points(measurement->kind));
}

static void write_note(JsonObject *object, const OzLesionNote *note) {
  set_place(object, "lesion", &note->place);
  set_text(object, "name", note->name);
  set_text(object, "organ", note->organ);
  set_text(object, "decision", decisions[note->decision]);
  json_object_set_boolean_member(object, "node", note->is_node);
  json_object_set_boolean_member(object, "target", note->is_target);
}

static void write_match(JsonObject *object, const OzLesionMatch *match) {
  set_place(object, "lesion", &match->lesion);
  set_place(object, "partner", &match->partner);
  json_object_set_boolean_member(object, "matched", match->has_partner);
}

static void write_key_image(JsonObject *object, const OzKeyImage *image) {
  set_text(object, "name", image->name);
  json_object_set_int_member(object, "frame", image->frame);
  set_axes(object, &image->axes);
  set_points(object, "centre", &image->centre, 1);
  json_object_set_double_member(object, "side_mm", image->side_mm);
  json_object_set_double_member(object, "width", image->contrast.width);
  json_object_set_double_member(object, "level", image->contrast.level);
  set_text(object, "slab", slabs[image->slab.mode]);
  json_object_set_double_member(object, "slab_mm", image->slab.mm);
  json_object_set_boolean_member(object, "masks", image->shows_masks);
  json_object_set_boolean_member(object, "fusion", image->shows_fusion);
}

JsonObject *oz_findings_to_json(const OzFindings *self) {
  JsonObject *object = json_object_new();
  JsonArray *array = add_array(object, "measurements");
  for (guint i = 0; i < self->measurements->len; i++)
    write_measurement(add_element(array), &g_array_index(self->measurements, OzMeasurement, i));
  array = add_array(object, "lesions");
  for (guint i = 0; i < self->lesion_notes->len; i++)
    write_note(add_element(array), &g_array_index(self->lesion_notes, OzLesionNote, i));
  array = add_array(object, "matches");
  for (guint i = 0; i < self->matches->len; i++)
    write_match(add_element(array), &g_array_index(self->matches, OzLesionMatch, i));
  array = add_array(object, "key_images");
  for (guint i = 0; i < self->key_images->len; i++)
    write_key_image(add_element(array), &g_array_index(self->key_images, OzKeyImage, i));
  array = add_array(object, "lesion_structures");
  for (guint i = 0; i < self->lesion_structures->len; i++)
    set_text(add_element(array), "name", self->lesion_structures->pdata[i]);
  json_object_set_int_member(object, "diastole", self->diastole);
  json_object_set_int_member(object, "systole", self->systole);
  json_object_set_double_member(object, "height_cm", self->height_cm);
  json_object_set_double_member(object, "weight_kg", self->weight_kg);
  set_text(object, "comment", self->comment);
  set_text(object, "reader", self->reader);
  return object;
}

/* Reading */

static gboolean read_text(JsonObject *object, const char *name, char **text) {
  const char *stored = oz_json_string(object, name, NULL);
  oz_findings_set_text(text, stored);
  return stored != NULL || !json_object_has_member(object, name);
}

/* Its place among the choices, or -1. */
static int read_choice(JsonObject *object, const char *name, const char *const *choices) {
  for (int i = 0; choices[i] != NULL; i++)
    if (g_strcmp0(oz_json_string(object, name, NULL), choices[i]) == 0)
      return i;
  return -1;
}

static gboolean read_points(JsonObject *object, const char *name, OzVec3 *points, int count) {
  double numbers[4][3];
  if (oz_json_numbers(object, name, (double *)numbers, 3 * count, NULL) != 3 * count)
    return FALSE;
  for (int i = 0; i < count; i++) {
    points[i] = (OzVec3){numbers[i][0], numbers[i][1], numbers[i][2]};
    if (oz_vec3_length(points[i]) > FARTHEST_MM)
      return FALSE;
  }
  return TRUE;
}

static gboolean read_axes(JsonObject *object, OzPlaneAxes *axes) {
  return read_points(object, "right", &axes->right, 1) &&
         read_points(object, "down", &axes->down, 1) &&
         fabs(oz_vec3_length(axes->right) - 1) < 0.01 &&
         fabs(oz_vec3_length(axes->down) - 1) < 0.01 &&
         oz_vec3_length(oz_vec3_cross(axes->right, axes->down)) > 1e-3;
}

/* How many frames a prior has is known only once it is open. */
static gboolean read_scan(JsonObject *object, int n_frames, guint32 *scan, int *frame) {
  double number;
  if (!oz_json_double(object, "scan", 0, G_MAXUINT32, &number, NULL))
    return FALSE;
  *scan = (guint32)number;
  return oz_json_int(object, "frame", 0, *scan == OZ_OWN_SCAN ? n_frames - 1 : G_MAXINT - 1, frame,
                     NULL);
}

static gboolean read_place(JsonObject *object, const char *name, int n_frames,
                           OzLesionPlace *place) {
  JsonObject *member = oz_json_object(object, name, NULL);
  return member != NULL && read_scan(member, n_frames, &place->scan, &place->frame) &&
         read_points(member, "point", &place->point, 1);
}

static gboolean read_measurement(JsonObject *object, int n_frames, gpointer element) {
  OzMeasurement *measurement = element;
  const int kind = read_choice(object, "kind", kinds);
  measurement->kind = MAX(kind, 0);
  return kind >= 0 &&
         oz_json_int(object, "number", 1, HIGHEST_NUMBER, &measurement->number, NULL) &&
         read_text(object, "name", &measurement->name) &&
         oz_json_int(object, "frame", 0, n_frames - 1, &measurement->frame, NULL) &&
         read_axes(object, &measurement->axes) &&
         read_points(object, "points", measurement->points, oz_measurement_count_points(kind));
}

static gboolean read_note(JsonObject *object, int n_frames, gpointer element) {
  OzLesionNote *note = element;
  const int decision = read_choice(object, "decision", decisions);
  note->decision = MAX(decision, 0);
  return decision >= 0 && read_place(object, "lesion", n_frames, &note->place) &&
         read_text(object, "name", &note->name) && read_text(object, "organ", &note->organ) &&
         oz_json_boolean(object, "node", &note->is_node, NULL) &&
         oz_json_boolean(object, "target", &note->is_target, NULL);
}

static gboolean read_match(JsonObject *object, int n_frames, gpointer element) {
  OzLesionMatch *match = element;
  return read_place(object, "lesion", n_frames, &match->lesion) &&
         read_place(object, "partner", n_frames, &match->partner) &&
         oz_json_boolean(object, "matched", &match->has_partner, NULL);
}

static gboolean read_key_image(JsonObject *object, int n_frames, gpointer element) {
  OzKeyImage *image = element;
  const int slab = read_choice(object, "slab", slabs);
  image->slab.mode = MAX(slab, 0);
  return slab >= 0 &&
         oz_json_double(object, "slab_mm", 0, THICKEST_SLAB_MM, &image->slab.mm, NULL) &&
         read_text(object, "name", &image->name) &&
         oz_json_int(object, "frame", 0, n_frames - 1, &image->frame, NULL) &&
         read_axes(object, &image->axes) && read_points(object, "centre", &image->centre, 1) &&
         oz_json_double(object, "side_mm", 1e-9, FARTHEST_MM, &image->side_mm, NULL) &&
         oz_json_double(object, "width", G_MINDOUBLE, G_MAXDOUBLE, &image->contrast.width, NULL) &&
         oz_json_double(object, "level", -G_MAXDOUBLE, G_MAXDOUBLE, &image->contrast.level, NULL) &&
         oz_json_boolean(object, "masks", &image->shows_masks, NULL) &&
         oz_json_flag(object, "fusion", &image->shows_fusion, NULL);
}

static gboolean read_list(JsonObject *object, const char *name, int n_frames, GArray *list,
                          gboolean (*read_element)(JsonObject *, int, gpointer), GError **error) {
  JsonArray *array = oz_json_objects(object, name, NULL);
  gboolean valid = array != NULL && json_array_get_length(array) <= OZ_MOST_FINDINGS;
  if (valid)
    g_array_set_size(list, json_array_get_length(array));
  for (guint i = 0; valid && i < list->len; i++)
    valid = read_element(json_array_get_object_element(array, i), n_frames,
                         list->data + (size_t)i * g_array_get_element_size(list));
  return valid || oz_fail(error, OZ_ERROR_CORRUPT, _("The entry “%s” is missing or invalid"), name);
}

static gboolean read_structures(JsonObject *object, GPtrArray *names, GError **error) {
  JsonArray *array = oz_json_objects(object, "lesion_structures", error);
  for (guint i = 0; array != NULL && i < json_array_get_length(array); i++) {
    const char *name = oz_json_string(json_array_get_object_element(array, i), "name", error);
    if (name == NULL)
      return FALSE;
    g_ptr_array_add(names, g_strdup(name));
  }
  return array != NULL;
}

OzFindings *oz_findings_from_json(JsonObject *object, int n_frames, GError **error) {
  g_autoptr(OzFindings) self = oz_findings_new();
  if (!read_list(object, "measurements", n_frames, self->measurements, read_measurement, error) ||
      !read_list(object, "lesions", n_frames, self->lesion_notes, read_note, error) ||
      !read_list(object, "matches", n_frames, self->matches, read_match, error) ||
      !read_list(object, "key_images", n_frames, self->key_images, read_key_image, error) ||
      !read_structures(object, self->lesion_structures, error) ||
      !oz_json_int(object, "diastole", -1, n_frames - 1, &self->diastole, error) ||
      !oz_json_int(object, "systole", -1, n_frames - 1, &self->systole, error) ||
      !oz_json_double(object, "height_cm", 0, OZ_TALLEST_CM, &self->height_cm, error) ||
      !oz_json_double(object, "weight_kg", 0, OZ_HEAVIEST_KG, &self->weight_kg, error))
    return NULL;
  oz_findings_set_text(&self->comment, oz_json_string(object, "comment", NULL));
  oz_findings_set_text(&self->reader, oz_json_string(object, "reader", NULL));
  return g_steal_pointer(&self);
}
