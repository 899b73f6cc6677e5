#include "engine/io/oz-label-converter.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-question.h"

#define ROUNDING_ERROR 0.01
#define FEWEST_SCAN_LEVELS 33

struct _OzLabelConverter {
  guint64 counts[G_MAXUINT16 + 1];
  guint64 runs;    /* of one label but 0, in the order of storage */
  guint64 specks;  /* runs of one voxel that directly follow another label */
  guint16 current; /* the last voxel's label */
  float odd;       /* the first value that is no label, or 0 */
  float negative;  /* the only whole number below 0 so far, or 0 */
  float highest;
  gboolean out_of_range;

  float threshold; /* NaN unless one was given */
  gboolean rounds, takes_scans, drops_negative;
};

gboolean oz_label_converter_is_answered(const char *answers) {
  return oz_answers_have(answers, "threshold") || oz_answers_have(answers, "round") ||
         oz_answers_have(answers, "as-labels") ||
         oz_answers_have(answers, "negative-as-background");
}

OzLabelConverter *oz_label_converter_new(const char *answers) {
  OzLabelConverter *converter = g_new0(OzLabelConverter, 1);
  converter->threshold = (float)oz_answers_get_number(answers, "threshold");
  converter->rounds = oz_answers_have(answers, "round");
  converter->takes_scans = oz_answers_have(answers, "as-labels");
  converter->drops_negative = oz_answers_have(answers, "negative-as-background");
  return converter;
}

void oz_label_converter_free(OzLabelConverter *converter) {
  g_free(converter);
}

/* How many of the `count` elements, of `size` bytes each, equal the first without a break. */
static size_t run_length(const guint8 *bytes, size_t size, size_t count) {
  const size_t long_step = 1024, short_step = 16, end = (count - 1) * size;
  size_t same = 0;
  /* Background comes in runs of many slices, where libc's vector code is quickest. */
  while (same + long_step <= end && bytes[same] == bytes[same + size] &&
         memcmp(bytes + same, bytes + same + size, long_step) == 0)
    same += long_step;
  while (same + short_step <= end && memcmp(bytes + same, bytes + same + size, short_step) == 0)
    same += short_step;
  while (same < end && bytes[same] == bytes[same + size])
    same++;
  return same / size + 1;
}

/* Programs that squeeze labels into scaled integers miss each by up to half a step. */
static double tolerance_for(const OzVoxels *voxels) {
  gboolean is_float = voxels->type == OZ_FLOAT32 || voxels->type == OZ_FLOAT64;
  double step = is_float ? 0 : fabs(voxels->slope);
  return ROUNDING_ERROR + (step < 1 ? step / 2 : 0);
}

static void add_run(OzLabelConverter *converter, guint16 label, size_t length, guint16 *labels) {
  if (label != 0) {
    for (size_t i = 0; i < length; i++)
      labels[i] = label;
    converter->counts[label] += length;
    converter->runs += label != converter->current;
    converter->specks += label != converter->current && converter->current != 0 && length == 1;
  }
  converter->current = label;
}

static gboolean may_be_probabilities(const OzLabelConverter *converter) {
  return !converter->out_of_range && converter->highest <= 1 + ROUNDING_ERROR;
}

gboolean oz_label_converter_convert(OzLabelConverter *converter, const OzVoxels *voxels,
                                    size_t count, guint16 *labels) {
  const size_t size = oz_scalar_size(voxels->type);
  const double tolerance = converter->rounds ? 0.5 : tolerance_for(voxels);
  for (size_t first = 0, length; first < count; first += length) {
    float value = 0;
    oz_voxels_read(voxels, (ptrdiff_t)first, 1, 1, &value);
    if (!isnan(converter->threshold))
      value = (float)(value >= converter->threshold);
    else if (isnan(value))
      value = 0; /* as SPM marks what lies outside a mask */
    if (value <= -1 && value == rintf(value) && converter->odd == 0 &&
        (converter->negative == 0 || converter->negative == value || converter->drops_negative)) {
      converter->negative = value;
      value = 0;
    }
    const float whole = rintf(value);
    converter->highest = MAX(converter->highest, value);
    converter->out_of_range |= !(whole >= 0 && whole <= G_MAXUINT16);
    if (converter->odd == 0 && (converter->out_of_range || fabsf(value - whole) > tolerance))
      converter->odd = value;
    if (converter->odd != 0 && !may_be_probabilities(converter))
      return FALSE;
    length = run_length((const guint8 *)voxels->data + first * size, size, count - first);
    add_run(converter, (guint16)whole, length, labels + first);
  }
  return TRUE;
}

static gboolean offer_threshold(GError **error) {
  oz_question_add_blank(error, "threshold", _("VALUE"),
                        _("Make one structure of the voxels from a value up"));
  return FALSE;
}

static gboolean ask_about_values(const OzLabelConverter *converter, GError **error) {
  if (may_be_probabilities(converter) && converter->negative == 0) {
    oz_ask(error, OZ_QUESTION_NOT_LABELS,
           _("This is not a label map: its values lie between 0 and 1, like those of a "
             "probability map"));
    oz_question_add_choice(error, "threshold", "0.5",
                           _("Make one structure of the voxels from one half up"));
    return FALSE;
  }
  oz_ask(error, OZ_QUESTION_NOT_LABELS,
         _("This is not a label map: it holds the value %g, and labels are whole numbers from 0 to "
           "65535. It may be a scan, or a mask that was interpolated"),
         converter->odd);
  if (!converter->out_of_range)
    oz_question_add_choice(error, "round", NULL, _("Round each value to the nearest label"));
  return offer_threshold(error);
}

gboolean oz_label_converter_check(const OzLabelConverter *converter, gboolean is_declared,
                                  GError **error) {
  if (converter->odd != 0)
    return ask_about_values(converter, error);
  if (converter->negative != 0 && !converter->drops_negative) {
    oz_ask(error, OZ_QUESTION_NOT_LABELS,
           _("This is not a label map as it stands: it holds the value %g, and labels are whole "
             "numbers from 0 to 65535. That value may mark what lies outside the scan"),
           converter->negative);
    oz_question_add_choice(error, "negative-as-background", NULL,
                           _("Take negative values as background"));
    return offer_threshold(error);
  }
  int levels = 0;
  for (int label = 1; label <= G_MAXUINT16; label++)
    levels += converter->counts[label] > 0;
  if (is_declared || converter->takes_scans || levels < FEWEST_SCAN_LEVELS ||
      converter->specks <= converter->runs / 2)
    return TRUE;
  oz_ask(error, OZ_QUESTION_NOT_LABELS,
         _("This is not a label map: like a scan, it has many values (%d) that change from voxel "
           "to voxel"),
         levels);
  oz_question_add_choice(error, "as-labels", NULL, _("Take each value as a label"));
  return offer_threshold(error);
}

const guint64 *oz_label_converter_get_counts(const OzLabelConverter *converter) {
  return converter->counts;
}

void oz_label_converter_list_unnamed(const guint64 *counts, OzMask *mask) {
  for (int label = 1; label <= G_MAXUINT16; label++)
    if (counts[label] > 0 && oz_mask_find_structure(mask, label) == NULL)
      oz_mask_set_structure(mask, oz_structure_new(label));
}
