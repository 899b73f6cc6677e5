#include "engine/dicom/oz-plane-traits.h"

#include <math.h>

enum {
  B_VALUE,
  GRADIENT, /* three values */
  INVERSION_TIME = GRADIENT + 3,
  FLIP_ANGLE,
  REPETITION_TIME,
  ECHO_NUMBER,
  CARDIAC_PHASE,
  RESPIRATORY_PHASE,
  TUBE_VOLTAGE,
  KERNEL,
  DIMENSIONS, /* all that remain */
};

#define MOST_DIMENSIONS 16

/* Shared groups are the same for all of a file's frames, and so tell none apart. */
static OzDataset group_or_file(OzDataset file, OzDataset groups, OzDicomTag group) {
  OzDataset item = oz_dataset_item(groups, group);
  return item.size > 0 ? item : file;
}

/* The first of these attributes that is not 0, as makers fill in one and leave another at that. */
static double first_number(OzDataset dataset, const OzDicomTag *tags, size_t count) {
  double value = 0;
  for (size_t i = 0; value == 0 && i < count; i++)
    value = oz_dataset_number(dataset, tags[i], 0);
  return value;
}

static double read_b_value(OzDataset diffusion) {
  static const OzDicomTag tags[] = {OZ_TAG_B_VALUE, OZ_TAG_SIEMENS_B_VALUE, OZ_TAG_PHILIPS_B_VALUE,
                                    OZ_TAG_UIH_B_VALUE, OZ_TAG_GE_B_VALUE};
  /* GE can add a billion. */
  double value = fmod(first_number(diffusion, tags, G_N_ELEMENTS(tags)), 1e9);
  /* Siemens also names it in the sequence, "*ep_b1000t", which outlasts anonymising. */
  const char *named = strstr(oz_dataset_text(diffusion, OZ_TAG_SEQUENCE_NAME), "_b");
  if (value == 0 && named != NULL)
    return (double)g_ascii_strtoull(named + 2, NULL, 10);
  return round(value);
}

static void read_gradient(OzDataset diffusion, double *values) {
  static const OzDicomTag vectors[] = {OZ_TAG_GRADIENT_DIRECTION, OZ_TAG_SIEMENS_GRADIENT,
                                       OZ_TAG_UIH_GRADIENT};
  static const OzDicomTag components[3][2] = {{OZ_TAG_GE_GRADIENT_X, OZ_TAG_PHILIPS_GRADIENT_X},
                                              {OZ_TAG_GE_GRADIENT_Y, OZ_TAG_PHILIPS_GRADIENT_Y},
                                              {OZ_TAG_GE_GRADIENT_Z, OZ_TAG_PHILIPS_GRADIENT_Z}};
  OzDataset gradient = group_or_file(diffusion, diffusion, OZ_TAG_GRADIENT);
  gboolean found = FALSE;
  for (size_t i = 0; !found && i < G_N_ELEMENTS(vectors); i++)
    found = oz_dataset_numbers(gradient, vectors[i], values, 3) == 3;
  for (int axis = 0; axis < 3; axis++)
    values[axis] =
        round(100 * (found ? values[axis] : first_number(diffusion, components[axis], 2)));
}

static gboolean is_of_place(OzDataset dimension) {
  double halves[2] = {0};
  oz_dataset_numbers(dimension, OZ_TAG_DIMENSION_POINTER, halves, 2);
  guint32 tag = (guint32)halves[0] << 16 | (guint32)halves[1];
  return tag == OZ_TAG_STACK_ID || tag == OZ_TAG_STACK_POSITION || tag == OZ_TAG_POSITION ||
         tag == OZ_TAG_PLANE_POSITION;
}

/* An enhanced file indexes its frames along dimensions of its own choice. */
static void read_dimensions(OzDataset file, OzDataset groups, double *values, size_t capacity) {
  double indices[MOST_DIMENSIONS];
  size_t count = oz_dataset_numbers(oz_dataset_item(groups, OZ_TAG_FRAME_CONTENT),
                                    OZ_TAG_DIMENSION_VALUES, indices, MOST_DIMENSIONS);
  OzDataset items = oz_dataset_items(file, OZ_TAG_DIMENSIONS), item;
  for (size_t i = 0, kept = 0; i < count && kept < capacity && oz_dataset_next(&items, &item); i++)
    if (!is_of_place(item))
      values[kept++] = indices[i];
}

static void read_mr(OzDataset file, OzDataset groups, double *values) {
  OzDataset diffusion = group_or_file(file, groups, OZ_TAG_MR_DIFFUSION);
  OzDataset timing = group_or_file(file, groups, OZ_TAG_MR_TIMING);
  values[B_VALUE] = read_b_value(diffusion);
  read_gradient(diffusion, values + GRADIENT);
  values[INVERSION_TIME] =
      oz_dataset_number(oz_dataset_item(groups, OZ_TAG_MR_MODIFIER), OZ_TAG_INVERSION_TIMES,
                        oz_dataset_number(file, OZ_TAG_INVERSION_TIME, 0));
  values[FLIP_ANGLE] = oz_dataset_number(timing, OZ_TAG_FLIP_ANGLE, 0);
  values[REPETITION_TIME] = oz_dataset_number(timing, OZ_TAG_REPETITION_TIME, 0);
  values[ECHO_NUMBER] = oz_dataset_number(file, OZ_TAG_ECHO_NUMBER, 0);
  values[CARDIAC_PHASE] = oz_dataset_number(file, OZ_TAG_PHILIPS_PHASE, 0);
}

static void read_ct(OzDataset file, double *values) {
  values[TUBE_VOLTAGE] = oz_dataset_number(file, OZ_TAG_KVP, 0);
  /* As many bits as a float holds. */
  values[KERNEL] = g_str_hash(oz_dataset_text(file, OZ_TAG_KERNEL)) & 0xffffff;
}

/* For a series that was split into a file for each frame. */
static void read_nm(OzDataset file, double *values) {
  static const OzDicomTag vectors[] = {OZ_TAG_ENERGY_WINDOW_VECTOR, OZ_TAG_DETECTOR_VECTOR,
                                       OZ_TAG_PHASE_VECTOR, OZ_TAG_TIME_SLOT_VECTOR};
  G_STATIC_ASSERT(DIMENSIONS + G_N_ELEMENTS(vectors) <= OZ_N_PLANE_TRAITS);
  for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
    values[DIMENSIONS + i] = oz_dataset_number(file, vectors[i], 0);
}

OzPlaneTraits oz_plane_traits_read(OzDataset file, OzDataset groups) {
  double values[OZ_N_PLANE_TRAITS] = {0};
  if (oz_dataset_has_value(file, OZ_TAG_MODALITY, "CT"))
    read_ct(file, values);
  else if (oz_dataset_has_value(file, OZ_TAG_MODALITY, "NM"))
    read_nm(file, values);
  else
    read_mr(file, groups, values);
  values[RESPIRATORY_PHASE] =
      oz_dataset_number(group_or_file(file, groups, OZ_TAG_RESPIRATORY_SYNCHRONIZATION),
                        OZ_TAG_RESPIRATORY_PERCENTAGE, 0);
  read_dimensions(file, groups, values + DIMENSIONS, OZ_N_PLANE_TRAITS - DIMENSIONS);
  OzPlaneTraits traits;
  for (int i = 0; i < OZ_N_PLANE_TRAITS; i++)
    traits.values[i] = (float)CLAMP(values[i], -1e30, 1e30);
  return traits;
}

int oz_plane_traits_compare(const OzPlaneTraits *a, const OzPlaneTraits *b) {
  for (int i = 0; i < OZ_N_PLANE_TRAITS; i++)
    if (a->values[i] != b->values[i])
      return a->values[i] > b->values[i] ? 1 : -1;
  return 0;
}
