#include "engine/measure/oz-measure.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/labels/oz-cut-off.h"
#include "engine/measure/oz-value-sums.h"
#include "engine/render/oz-contrast.h"
#include "engine/volume/oz-union.h"

typedef struct {
  double volume_ml;
  gboolean is_cut_off;
  OzValueSums values;
} Sums;

static void sums_join(Sums *sums, const Sums *other) {
  sums->volume_ml += other->volume_ml;
  sums->is_cut_off |= other->is_cut_off;
  oz_value_sums_join(&sums->values, &other->values);
}

static OzValueSums sum_values(float *values, int length, float padding) {
  int count = 0;
  double sum = 0, squares = 0;
  for (int i = 0; i < length; i++) {
    if (isfinite(values[i]) && values[i] != padding) {
      sum += values[i];
      values[count++] = values[i];
    }
  }
  double mean = sum / MAX(count, 1);
  for (int i = 0; i < count; i++)
    squares += (values[i] - mean) * (values[i] - mean);
  return (OzValueSums){count, mean, squares};
}

static void sum_intensities(OzValueSums *sums, const OzRegion *region, const OzImage *image,
                            int frame) {
  const OzVoxels voxels = oz_image_frame(image, frame);
  g_autofree float *values = g_new0(float, image->grid.size[0]);
  for (guint i = 0; i < region->runs->len; i++) {
    const OzRowRun *run = oz_region_run(region, i);
    oz_voxels_read(&voxels, (ptrdiff_t)oz_row_run_start(run, &image->grid), 1, run->length, values);
    OzValueSums of_run = sum_values(values, run->length, (float)image->padding);
    oz_value_sums_join(sums, &of_run);
  }
}

/* For a region on another grid. Each of its voxels takes the value of the image's nearest. */
static void sample_intensities(OzValueSums *sums, const OzRegion *region, const OzImage *image,
                               int frame) {
  const OzVoxels voxels = oz_image_frame(image, frame);
  double map[3][4];
  oz_grid_map(&region->grid, &image->grid, map);
  for (guint i = 0; i < region->runs->len; i++) {
    const OzRowRun *run = oz_region_run(region, i);
    for (int x = run->x; x < run->x + run->length; x++) {
      int voxel[3];
      for (int axis = 0; axis < 3; axis++) {
        const double *row = map[axis];
        const double place = row[0] * x + row[1] * run->y + row[2] * run->z + row[3];
        voxel[axis] = (int)CLAMP(floor(place + 0.5), -1, image->grid.size[axis]);
      }
      float value = NAN;
      if (oz_grid_contains(&image->grid, voxel))
        oz_voxels_read(&voxels, (ptrdiff_t)oz_grid_index(&image->grid, voxel), 1, 1, &value);
      oz_value_sums_add(sums, value != (float)image->padding ? value : NAN);
    }
  }
}

static void measurement_clear(gpointer data) {
  OzStructureFigures *measurement = data;
  g_free(measurement->name);
  g_clear_pointer(&measurement->lesions, g_array_unref);
}

/* Takes `name`. */
static OzStructureFigures *add_row(GArray *rows, char *name, guint32 color, const Sums *sums) {
  OzStructureFigures row = {
      .name = name,
      .color = color,
      .volume_ml = sums->volume_ml,
      .is_cut_off = sums->is_cut_off,
      .mean = oz_value_sums_get_mean(&sums->values),
      .deviation = oz_value_sums_get_deviation(&sums->values),
  };
  g_array_append_val(rows, row);
  return &g_array_index(rows, OzStructureFigures, rows->len - 1);
}

/* Adds the union that ends with `label`, unless it would only repeat one part. */
static void add_union(GArray *rows, const GArray *unions, guint16 label, const Sums *by_label) {
  for (guint i = 0; i < unions->len; i++) {
    const OzUnion *whole = &g_array_index(unions, OzUnion, i);
    const guint16 *parts = (const guint16 *)whole->labels->data;
    if (parts[whole->labels->len - 1] != label)
      continue;
    Sums sums = {0};
    int n_present = 0;
    for (guint part = 0; part < whole->labels->len; part++) {
      sums_join(&sums, &by_label[parts[part]]);
      n_present += by_label[parts[part]].volume_ml > 0;
    }
    if (n_present > 1)
      add_row(rows, g_strdup(_(whole->organ->whole)), whole->organ->color, &sums);
  }
}

static gboolean is_node(const OzStructure *structure) {
  return structure->name != NULL &&
         g_regex_match_simple("lymph(?!oma)|(?<![a-z])(lns?|gtvn)(?![a-z])", structure->name,
                              G_REGEX_CASELESS, 0);
}

static const OzTerm *find_organ(const GArray *unions, const OzStructure *structure) {
  const OzTerm *term = oz_structure_term(structure);
  if (term != NULL && term->organ != NULL)
    return oz_term_find(term->organ);
  for (guint i = 0; i < unions->len; i++) {
    const OzUnion *whole = &g_array_index(unions, OzUnion, i);
    for (guint part = 0; part < whole->labels->len; part++)
      if (g_array_index(whole->labels, guint16, part) == structure->number)
        return whole->organ;
  }
  return NULL;
}

static GArray *measure_lesions(const OzMeasureInput *input, const OzRegion *region) {
  const gboolean is_on_image = oz_grid_equal(&region->grid, &input->image->grid);
  GArray *lesions = oz_lesions_measure(region, input->mask, input->frame, &input->image->grid);
  for (guint i = 0; i < lesions->len; i++) {
    OzLesion *lesion = &g_array_index(lesions, OzLesion, i);
    OzValueSums sums = {0};
    if (is_on_image)
      sum_intensities(&sums, lesion->region, input->image, input->frame);
    else
      sample_intensities(&sums, lesion->region, input->image, input->frame);
    lesion->mean = oz_value_sums_get_mean(&sums);
  }
  return lesions;
}

static gboolean lists_lesions(const OzMeasureInput *input, const OzStructure *structure) {
  for (guint i = 0; input->as_lesions != NULL && i < input->as_lesions->len; i++)
    if (g_array_index(input->as_lesions, guint16, i) == structure->number)
      return TRUE;
  return oz_structure_is_lesion(structure) || is_node(structure);
}

GArray *oz_measure(const OzMeasureInput *input, GCancellable *cancellable, GError **error) {
  const OzMask *mask = input->mask, *on_image = input->on_image;
  g_autoptr(GPtrArray) own =
      oz_regions_find(mask->labels[input->frame], &mask->grid, cancellable, error);
  if (own == NULL)
    return NULL;
  g_autoptr(GPtrArray) shown =
      on_image == mask
          ? g_ptr_array_ref(own)
          : oz_regions_find(on_image->labels[input->frame], &on_image->grid, cancellable, error);
  if (shown == NULL)
    return NULL;

  g_autofree Sums *by_label = g_new0(Sums, G_MAXUINT16 + 1);
  g_autofree const OzRegion **regions = g_new0(const OzRegion *, G_MAXUINT16 + 1);
  for (guint i = 0; i < own->len; i++) {
    const OzRegion *region = own->pdata[i];
    regions[region->label] = region;
    by_label[region->label].volume_ml = oz_region_volume_ml(region);
    by_label[region->label].is_cut_off =
        oz_cut_off_test(mask, input->frame, region->label, &region->box);
  }
  for (guint i = 0; i < shown->len; i++) {
    const OzRegion *region = shown->pdata[i];
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    sum_intensities(&by_label[region->label].values, region, input->image, input->frame);
  }

  g_autoptr(GArray) unions = oz_unions_find(input->structures);
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(OzStructureFigures));
  g_array_set_clear_func(rows, measurement_clear);
  for (guint i = 0; i < input->structures->len; i++) {
    const OzStructure *structure = input->structures->pdata[i];
    const OzRegion *region = regions[structure->number];
    if (region != NULL) {
      OzStructureFigures *row = add_row(rows, oz_structure_display_name(structure),
                                        structure->color, &by_label[region->label]);
      row->label = region->label;
      if (lists_lesions(input, structure)) {
        row->lesions = measure_lesions(input, region);
        row->term = oz_structure_term(structure);
        row->organ = find_organ(unions, structure);
        row->is_node = is_node(structure);
      }
    }
    add_union(rows, unions, structure->number, by_label);
  }
  return rows;
}

static char *format_number(double value, int decimals) {
  if (isnan(value))
    return g_strdup("–");
  gboolean shows_sign = value * pow(10, decimals) <= -0.5;
  return g_strdup_printf("%s%.*f", shows_sign ? "−" : "", decimals, fabs(value));
}

char *oz_measure_format_ml(double volume_ml) {
  return format_number(volume_ml, volume_ml >= 10 ? 1 : volume_ml >= 0.1 ? 2 : 3);
}

char *oz_measure_format_intensity(double value, const OzImage *image) {
  double range = image->max - image->min;
  return format_number(value, range > 0 ? (int)CLAMP(3 - floor(log10(range)), 1, 9) : 1);
}

const char *oz_measure_intensity_unit(const OzImage *image) {
  /* Translators: Hounsfield units. */
  return oz_contrast_is_in_hounsfield_units(image) ? _("HU") : NULL;
}
