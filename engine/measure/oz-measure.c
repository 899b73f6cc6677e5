#include "engine/measure/oz-measure.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/labels/oz-cut-off.h"
#include "engine/volume/oz-union.h"

/* Sums that can be joined without losing the deviation to rounding. */
typedef struct {
  double volume_ml;
  gboolean is_cut_off;
  double count, mean, squares; /* `squares` sums the squared distances from the mean */
} Sums;

static void sums_join(Sums *sums, const Sums *other) {
  sums->volume_ml += other->volume_ml;
  sums->is_cut_off |= other->is_cut_off;
  if (other->count == 0)
    return;
  double count = sums->count + other->count, gap = other->mean - sums->mean;
  sums->squares += other->squares + gap * gap * sums->count * other->count / count;
  sums->mean += gap * other->count / count;
  sums->count = count;
}

static Sums sum_values(float *values, int length, float padding) {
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
  return (Sums){.count = count, .mean = mean, .squares = squares};
}

static void sum_intensities(Sums *sums, const OzRegion *region, const OzImage *image, int frame) {
  const OzVoxels voxels = oz_image_frame(image, frame);
  g_autofree float *values = g_new0(float, image->grid.size[0]);
  for (guint i = 0; i < region->runs->len; i++) {
    const OzRowRun *run = oz_region_run(region, i);
    oz_voxels_read(&voxels, (ptrdiff_t)oz_row_run_start(run, &image->grid), 1, run->length, values);
    Sums of_run = sum_values(values, run->length, (float)image->padding);
    sums_join(sums, &of_run);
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
      .mean = sums->count > 0 ? sums->mean : NAN,
      .deviation = sums->count > 1 ? sqrt(sums->squares / (sums->count - 1)) : NAN,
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

static gboolean lists_lesions(const OzMeasureInput *input, const OzStructure *structure) {
  for (guint i = 0; input->as_lesions != NULL && i < input->as_lesions->len; i++)
    if (g_array_index(input->as_lesions, guint16, i) == structure->number)
      return TRUE;
  return oz_structure_is_lesion(structure);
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
    sum_intensities(&by_label[region->label], region, input->image, input->frame);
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
      if (lists_lesions(input, structure))
        row->lesions = oz_lesions_measure(region, mask, input->frame, &input->image->grid);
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
  return g_strcmp0(image->modality, "CT") == 0 ? _("HU") : NULL;
}
