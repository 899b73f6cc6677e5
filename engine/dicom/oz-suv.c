#include "engine/dicom/oz-suv.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"

#define SECONDS_PER_DAY 86400.0
#define MOST_KILOGRAMS 700
/* Less is a dose that was written in megabecquerels or millicuries. */
#define LEAST_BECQUERELS 1e4
/* A tracer with a shorter half-life is scanned within a day of its injection. */
#define SHORT_HALF_LIFE_S (4 * 3600)
/* A dynamic scan starts a little before the injection. */
#define MOST_HEAD_START_S 3600
#define MOST_HALF_LIVES 10

/* Times */

/* In seconds. Each is NaN where the file does not say. */
typedef struct {
  double day, time;
} Moment;

static int read_digits(const char *text, int count) {
  int number = 0;
  for (int i = 0; i < count; i++)
    number = 10 * number + (text[i] - '0');
  return number;
}

static double parse_day(const char *text) {
  if (strspn(text, "0123456789") < 8)
    return NAN;
  const int year = read_digits(text, 4), month = read_digits(text + 4, 2);
  const int day = read_digits(text + 6, 2);
  if (!g_date_valid_dmy(day, month, year))
    return NAN;
  GDate date;
  g_date_clear(&date, 1);
  g_date_set_dmy(&date, day, month, year);
  return SECONDS_PER_DAY * g_date_get_julian(&date);
}

/* "HHMMSS.FFF", which can end after the minutes. Old files have colons. */
static double parse_time(const char *text) {
  g_autoptr(GString) plain = g_string_new(text);
  g_string_replace(plain, ":", "", 0);
  if (strspn(plain->str, "0123456789") < 4)
    return NAN;
  const int hours = read_digits(plain->str, 2), minutes = read_digits(plain->str + 2, 2);
  const double seconds = g_ascii_isdigit(plain->str[4]) ? g_ascii_strtod(plain->str + 4, NULL) : 0;
  return hours < 24 && minutes < 60 && seconds < 61 ? 3600.0 * hours + 60 * minutes + seconds : NAN;
}

static Moment read_moment(OzDataset dataset, OzDicomTag date, OzDicomTag time) {
  return (Moment){parse_day(oz_dataset_text(dataset, date)),
                  parse_time(oz_dataset_text(dataset, time))};
}

static Moment read_date_time(OzDataset dataset, OzDicomTag tag) {
  const char *text = oz_dataset_text(dataset, tag);
  return (Moment){parse_day(text), strlen(text) > 8 ? parse_time(text + 8) : NAN};
}

/* Without both days, the two are taken to lie within half a day of each other. */
static double seconds_between(Moment from, Moment to) {
  if (isnan(from.day) || isnan(to.day))
    return remainder(to.time - from.time, SECONDS_PER_DAY);
  return (to.day - from.day) + (to.time - from.time);
}

static Moment read_acquisition(OzDataset dataset) {
  return read_moment(dataset, OZ_TAG_ACQUISITION_DATE, OZ_TAG_ACQUISITION_TIME);
}

/* Keeping */

static gboolean differ(const OzDicomPlane *a, const OzDicomPlane *b, OzDicomTag tag) {
  return !g_str_equal(oz_dicom_plane_text(a, tag), oz_dicom_plane_text(b, tag));
}

static const OzDicomPlane *find_earliest(const OzDicomPlane *const *planes, guint count) {
  const OzDicomPlane *earliest = NULL;
  for (guint i = 0; i < count; i++)
    if (planes[i] != NULL &&
        (earliest == NULL || seconds_between(read_acquisition(earliest->file->dataset),
                                             read_acquisition(planes[i]->file->dataset)) < 0))
      earliest = planes[i];
  return earliest;
}

void oz_suv_keep_attributes(GByteArray *attributes, const OzDicomPlane *const *planes,
                            guint count) {
  static const OzDicomTag of_earliest[] = {
      OZ_TAG_SERIES_DATE,      OZ_TAG_SERIES_TIME,          OZ_TAG_ACQUISITION_DATE,
      OZ_TAG_ACQUISITION_TIME, OZ_TAG_FRAME_REFERENCE_TIME, OZ_TAG_FRAME_DURATION,
      OZ_TAG_MANUFACTURER,     OZ_TAG_GE_SCAN_DATE_TIME,    OZ_TAG_CORRECTIONS};
  /* One factor cannot serve slices that differ in these, and so they are then left out. */
  static const OzDicomTag of_all[] = {OZ_TAG_PATIENT_WEIGHT,     OZ_TAG_PET_UNITS,
                                      OZ_TAG_SUV_TYPE,           OZ_TAG_DECAY_CORRECTION,
                                      OZ_TAG_PHILIPS_SUV_FACTOR, OZ_TAG_PHILIPS_ACTIVITY_FACTOR};
  static const OzDicomTag of_tracer[] = {OZ_TAG_INJECTION_TIME, OZ_TAG_INJECTION_DATE_TIME,
                                         OZ_TAG_INJECTED_DOSE, OZ_TAG_HALF_LIFE};
  const OzDicomPlane *earliest = find_earliest(planes, count);
  for (size_t i = 0; i < G_N_ELEMENTS(of_earliest); i++)
    oz_dataset_put(attributes, of_earliest[i], oz_dicom_plane_text(earliest, of_earliest[i]));
  for (size_t i = 0; i < G_N_ELEMENTS(of_all); i++) {
    gboolean is_same = TRUE;
    for (guint j = 0; j < count; j++)
      is_same &= planes[j] == NULL || !differ(planes[j], earliest, of_all[i]);
    if (is_same)
      oz_dataset_put(attributes, of_all[i], oz_dicom_plane_text(earliest, of_all[i]));
  }
  const OzDataset tracer = oz_dataset_item(earliest->file->dataset, OZ_TAG_TRACERS);
  for (size_t i = 0; i < G_N_ELEMENTS(of_tracer); i++)
    oz_dataset_put(attributes, of_tracer[i], oz_dataset_text(tracer, of_tracer[i]));
}

/* The factor. Each function returns 0 with its error. */

#define REFUSE(...) oz_fail(error, OZ_ERROR_UNSUPPORTED, __VA_ARGS__)

/* Private attributes mean other things to other makers. */
static gboolean is_made_by(OzDataset dataset, const char *maker) {
  return g_ascii_strncasecmp(oz_dataset_text(dataset, OZ_TAG_MANUFACTURER), maker, strlen(maker)) ==
         0;
}

/* The moment to which the values are corrected. That is the series' time, unless a later
 * reconstruction has put its own there. */
static Moment find_start(OzDataset dataset, double half_life) {
  const Moment series = read_moment(dataset, OZ_TAG_SERIES_DATE, OZ_TAG_SERIES_TIME);
  Moment start = read_acquisition(dataset);
  if (isnan(start.time) || seconds_between(series, start) > -1)
    return series;
  const Moment scan = read_date_time(dataset, OZ_TAG_GE_SCAN_DATE_TIME);
  if (is_made_by(dataset, "GE") && !isnan(scan.time))
    return scan;
  /* A frame's reference time counts from the start: for GE to when the frame begins, and for the
   * others to when the activity has its mean over the frame. */
  const double reference = oz_dataset_number(dataset, OZ_TAG_FRAME_REFERENCE_TIME, 0) / 1000;
  const double rate = G_LN2 / half_life;
  const double decay = rate * oz_dataset_number(dataset, OZ_TAG_FRAME_DURATION, 0) / 1000;
  if (is_made_by(dataset, "GE"))
    start.time -= reference;
  else if (reference > 0 && decay > 0)
    start.time += log(decay / -expm1(-decay)) / rate - reference;
  return start;
}

/* The part of the dose that is left at the start of the scan. */
static double find_part_left(OzDataset dataset, GError **error) {
  const double half_life = oz_dataset_number(dataset, OZ_TAG_HALF_LIFE, 0);
  if (half_life <= 0)
    return REFUSE(_("The files do not give the tracer’s half-life"));
  Moment injection = read_date_time(dataset, OZ_TAG_INJECTION_DATE_TIME);
  if (isnan(injection.time))
    injection.time = parse_time(oz_dataset_text(dataset, OZ_TAG_INJECTION_TIME));
  if (isnan(injection.time))
    return REFUSE(_("The files do not give the time of the injection"));
  const Moment start = find_start(dataset, half_life);
  if (isnan(start.time))
    return REFUSE(_("The files do not give the time of the scan"));

  double elapsed = seconds_between(injection, start);
  /* Anonymisers shift some dates and not others, so days count only where they must. */
  if (half_life < SHORT_HALF_LIFE_S)
    elapsed =
        fmod(start.time - injection.time + MOST_HEAD_START_S + SECONDS_PER_DAY, SECONDS_PER_DAY) -
        MOST_HEAD_START_S;
  else if (isnan(injection.day) || isnan(start.day))
    return REFUSE(_("The tracer lasts for days, and the files do not give the day of the injection "
                    "or of the scan"));
  if (elapsed < -fmin(MOST_HEAD_START_S, half_life / 4) || elapsed > MOST_HALF_LIVES * half_life)
    return REFUSE(_("The times of the injection and of the scan do not fit together"));
  return exp2(-elapsed / half_life);
}

/* From becquerels per millilitre. */
static double find_activity_factor(OzDataset dataset, GError **error) {
  const double kilograms = oz_dataset_number(dataset, OZ_TAG_PATIENT_WEIGHT, 0);
  const double dose = oz_dataset_number(dataset, OZ_TAG_INJECTED_DOSE, 0);
  if (kilograms <= 0)
    return REFUSE(_("The files do not give the patient’s weight"));
  if (kilograms > MOST_KILOGRAMS)
    return REFUSE(_("The patient’s weight is given as %g kg"), kilograms);
  if (dose <= 0)
    return REFUSE(_("The files do not give the injected dose"));
  if (dose < LEAST_BECQUERELS)
    return REFUSE(_("The injected dose is given as %g Bq"), dose);
  if (oz_dataset_has_value(dataset, OZ_TAG_DECAY_CORRECTION, "ADMIN"))
    return 1000 * kilograms / dose;
  if (!oz_dataset_has_value(dataset, OZ_TAG_DECAY_CORRECTION, "START"))
    return REFUSE(_("The values are not corrected for decay"));
  const double left = find_part_left(dataset, error);
  return left > 0 ? 1000 * kilograms / (dose * left) : 0;
}

static double find_count_factor(OzDataset dataset, GError **error) {
  const double to_suv = oz_dataset_number(dataset, OZ_TAG_PHILIPS_SUV_FACTOR, 0);
  const double to_activity = oz_dataset_number(dataset, OZ_TAG_PHILIPS_ACTIVITY_FACTOR, 0);
  if (!is_made_by(dataset, "Philips") || (to_suv <= 0 && to_activity <= 0))
    return REFUSE(_("The values are counts, and not an activity"));
  return to_suv > 0 ? to_suv : to_activity * find_activity_factor(dataset, error);
}

gboolean oz_suv_is_pet(const OzImage *image) {
  return g_strcmp0(image->modality, "PT") == 0;
}

double oz_suv_find_factor(const OzImage *image, GError **error) {
  if (image->dicom == NULL)
    return REFUSE(_("Only DICOM gives the dose and the patient’s weight"));
  if (!oz_suv_is_pet(image))
    return REFUSE(_("This is no PET scan"));
  const OzDataset dataset = oz_dataset_view(image->dicom->attributes);
  const char *units = oz_dataset_text(dataset, OZ_TAG_PET_UNITS);
  const char *type = oz_dataset_text(dataset, OZ_TAG_SUV_TYPE);
  if (*oz_dataset_text(dataset, OZ_TAG_CORRECTIONS) != '\0' &&
      !oz_dataset_has_value(dataset, OZ_TAG_CORRECTIONS, "ATTN"))
    return REFUSE(_("The values are not corrected for attenuation"));
  if (g_str_equal(units, "BQML"))
    return find_activity_factor(dataset, error);
  if (g_str_equal(units, "CNTS"))
    return find_count_factor(dataset, error);
  if (*units == '\0')
    return REFUSE(_("The files do not give one unit for their values"));
  if (!g_str_equal(units, "GML"))
    return REFUSE(_("The values are in the unit %s, and not in Bq/ml"), units);
  if (*type != '\0' && !g_str_equal(type, "BW"))
    return REFUSE(_("The values are an SUV of the type %s, and not by body weight"), type);
  return 1;
}
