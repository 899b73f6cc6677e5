#include "engine/case/oz-findings.h"

static void measurement_clear(gpointer data) {
  g_free(((OzMeasurement *)data)->name);
}

static void lesion_note_clear(gpointer data) {
  g_free(((OzLesionNote *)data)->name);
  g_free(((OzLesionNote *)data)->organ);
}

static void key_image_clear(gpointer data) {
  g_free(((OzKeyImage *)data)->name);
}

static GArray *list_new(guint element_size, GDestroyNotify clear) {
  GArray *list = g_array_new(FALSE, TRUE, element_size);
  g_array_set_clear_func(list, clear);
  return list;
}

OzFindings *oz_findings_new(void) {
  OzFindings *self = g_atomic_rc_box_new0(OzFindings);
  self->measurements = list_new(sizeof(OzMeasurement), measurement_clear);
  self->lesion_notes = list_new(sizeof(OzLesionNote), lesion_note_clear);
  self->matches = list_new(sizeof(OzLesionMatch), NULL);
  self->key_images = list_new(sizeof(OzKeyImage), key_image_clear);
  self->lesion_structures = g_ptr_array_new_with_free_func(g_free);
  self->diastole = self->systole = -1;
  return self;
}

OzFindings *oz_findings_copy(const OzFindings *self) {
  OzFindings *copy = oz_findings_new();
  for (guint i = 0; i < self->measurements->len; i++) {
    OzMeasurement measurement = g_array_index(self->measurements, OzMeasurement, i);
    measurement.name = g_strdup(measurement.name);
    g_array_append_val(copy->measurements, measurement);
  }
  for (guint i = 0; i < self->lesion_notes->len; i++) {
    OzLesionNote note = g_array_index(self->lesion_notes, OzLesionNote, i);
    note.name = g_strdup(note.name);
    note.organ = g_strdup(note.organ);
    g_array_append_val(copy->lesion_notes, note);
  }
  for (guint i = 0; i < self->key_images->len; i++) {
    OzKeyImage image = g_array_index(self->key_images, OzKeyImage, i);
    image.name = g_strdup(image.name);
    g_array_append_val(copy->key_images, image);
  }
  g_array_append_vals(copy->matches, self->matches->data, self->matches->len);
  for (guint i = 0; i < self->lesion_structures->len; i++)
    g_ptr_array_add(copy->lesion_structures, g_strdup(self->lesion_structures->pdata[i]));
  copy->diastole = self->diastole;
  copy->systole = self->systole;
  copy->height_cm = self->height_cm;
  copy->weight_kg = self->weight_kg;
  copy->comment = g_strdup(self->comment);
  copy->reader = g_strdup(self->reader);
  return copy;
}

OzFindings *oz_findings_ref(const OzFindings *self) {
  return g_atomic_rc_box_acquire((OzFindings *)self);
}

static void findings_clear(gpointer data) {
  OzFindings *self = data;
  g_array_unref(self->measurements);
  g_array_unref(self->lesion_notes);
  g_array_unref(self->matches);
  g_array_unref(self->key_images);
  g_ptr_array_unref(self->lesion_structures);
  g_free(self->comment);
  g_free(self->reader);
}

void oz_findings_unref(OzFindings *self) {
  g_atomic_rc_box_release_full(self, findings_clear);
}

gboolean oz_findings_is_empty(const OzFindings *self) {
  return self->measurements->len == 0 && self->lesion_notes->len == 0 && self->matches->len == 0 &&
         self->key_images->len == 0 && self->lesion_structures->len == 0 && self->diastole < 0 &&
         self->systole < 0 && self->height_cm == 0 && self->weight_kg == 0 &&
         self->comment == NULL && self->reader == NULL;
}

int oz_findings_find_measurement(const OzFindings *self, int number) {
  for (guint i = 0; i < self->measurements->len; i++)
    if (g_array_index(self->measurements, OzMeasurement, i).number == number)
      return (int)i;
  return -1;
}

int oz_findings_suggest_number(const OzFindings *self) {
  int highest = 0;
  for (guint i = 0; i < self->measurements->len; i++)
    highest = MAX(highest, g_array_index(self->measurements, OzMeasurement, i).number);
  return highest + 1;
}

void oz_findings_set_text(char **text, const char *typed) {
  g_autofree char *valid = g_strstrip(g_utf8_make_valid(typed != NULL ? typed : "", -1));
  g_free(*text);
  *text = *valid != '\0' ? g_steal_pointer(&valid) : NULL;
}

guint32 oz_findings_identify_scan(const OzImage *image) {
  guint32 hash = 0;
  for (int row = 0; row < 3; row++) {
    hash = 31 * hash + (guint32)image->grid.size[row];
    for (int column = 0; column < 4; column++)
      hash = 31 * hash + (guint32)llround(100 * image->grid.affine[row][column]);
  }
  return hash != OZ_OWN_SCAN ? hash : 1;
}

int oz_measurement_count_points(OzMeasurementKind kind) {
  static const int counts[OZ_N_MEASUREMENT_KINDS] = {2, 4, 3, 4, 2, 1};
  return counts[kind];
}
