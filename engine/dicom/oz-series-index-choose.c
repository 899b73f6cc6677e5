/* Choosing the series that is meant, or asking which. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-warnings.h"
#include "engine/dicom/oz-series-index.h"

/* In slices, for those known only by their description. */
#define LONGEST_SCOUT 40

/* Describing */

/* How much a stack looks like what one opens a folder for. All below the best are set aside. */
typedef enum { COLOR, SCOUT, SCREENSHOT, SLICE, SCAN } Standing;

static gboolean is_scout(const OzStack *stack) {
  OzDataset dataset = stack->first->file->dataset;
  return oz_dataset_has_value(dataset, OZ_TAG_IMAGE_TYPE, "LOCALIZER") ||
         (stack->places->len <= LONGEST_SCOUT &&
          g_regex_match_simple("locali[sz]er|scout|topogram|survey|surview|3.?plane",
                               oz_dataset_text(dataset, OZ_TAG_SERIES_DESCRIPTION),
                               G_REGEX_CASELESS, 0));
}

static Standing standing_of(const OzStack *stack) {
  const OzDicomPlane *first = stack->first;
  OzDataset dataset = first->file->dataset;
  gboolean is_capture = g_str_equal(oz_dicom_file_class(first->file), OZ_STORAGE "7");
  if (oz_dataset_int(dataset, OZ_TAG_SAMPLES, 1) > 1)
    return COLOR;
  if (is_scout(stack) || oz_dataset_has_value(dataset, OZ_TAG_MODALITY, "RTDOSE"))
    return SCOUT;
  if (is_capture && (!first->placed || stack->places->len == 1))
    return SCREENSHOT;
  return stack->places->len * stack->n_frames == 1 ? SLICE : SCAN;
}

gboolean oz_series_index_is_scan(const OzStack *stack) {
  return standing_of(stack) == SCAN;
}

void oz_dicom_series_free(OzDicomSeries *series) {
  if (series == NULL)
    return;
  g_free(series->id);
  g_free(series->modality);
  g_free(series->description);
  g_free(series->date);
  g_free(series->number);
  g_free(series->study_description);
  g_free(series->patient_name);
  g_free(series->patient_id);
  g_free(series);
}

static OzDicomSeries *describe(const OzStack *stack) {
  const OzDicomPlane *first = stack->first;
  const char *name = oz_dicom_plane_text(first, OZ_TAG_SERIES_DESCRIPTION);
  if (*name == '\0')
    name = oz_dicom_plane_text(first, OZ_TAG_PROTOCOL_NAME);
  char *date = oz_dicom_format_date(oz_dicom_plane_text(first, OZ_TAG_STUDY_DATE));
  char *patient = oz_dicom_format_name(oz_dicom_plane_text(first, OZ_TAG_PATIENT_NAME));
  OzDicomSeries *series = g_new(OzDicomSeries, 1);
  *series = (OzDicomSeries){
      .id = g_strdup_printf("%d", oz_dataset_int(first->file->dataset, OZ_TAG_SERIES_NUMBER, 0)),
      .modality = g_strdup(oz_dicom_plane_text(first, OZ_TAG_MODALITY)),
      .description = stack->variant != NULL && *stack->variant != '\0'
                         ? g_strchug(g_strdup_printf("%s (%s)", name, stack->variant))
                         : g_strdup(name),
      .date = date != NULL ? date : g_strdup(""),
      .size = {first->format.columns, first->format.rows, (int)stack->places->len},
      .n_frames = stack->n_frames,
      .study_description = g_strdup(oz_dicom_plane_text(first, OZ_TAG_STUDY_DESCRIPTION)),
      .patient_name = patient != NULL ? patient : g_strdup(""),
      .patient_id = g_strdup(oz_dicom_plane_text(first, OZ_TAG_PATIENT_ID)),
  };
  series->number = g_strdup(series->id);
  return series;
}

/* "3a" to "3z", then "3aa". */
static void add_letters(char **name, int rank) {
  g_autoptr(GString) letters = g_string_new(NULL);
  for (; rank > 0; rank = (rank - 1) / 26)
    g_string_prepend_c(letters, (char)('a' + (rank - 1) % 26));
  g_autofree char *number = *name;
  *name = g_strconcat(number, letters->str, NULL);
}

/* Counts an id, and returns how often it has been. */
static int tally(GHashTable *counts, const char *id, int more) {
  int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, id)) + more;
  g_hash_table_insert(counts, g_strdup(id), GINT_TO_POINTER(count));
  return count;
}

/* The ids of the whole list, or the numbers within each study. A real scan keeps its bare number
 * where only scouts share it. */
static void make_unique(const GPtrArray *list, gboolean within_study) {
  g_autoptr(GHashTable) scans = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) lettered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (int pass = 0; pass < 2; pass++) {
    for (guint i = 0; i < list->len; i++) {
      OzDicomSeries *series = list->pdata[i];
      char **name = within_study ? &series->number : &series->id;
      g_autofree char *key = g_strdup_printf("%d %s", within_study ? series->study : 0, *name);
      if (pass == 0) {
        tally(scans, key, !series->set_aside);
        tally(all, key, 1);
      } else if (tally(series->set_aside ? all : scans, key, 0) > 1) {
        add_letters(name, tally(lettered, key, 1));
      }
    }
  }
}

static gboolean differ(const OzStack *a, const OzStack *b, OzDicomTag tag) {
  return !g_str_equal(oz_dicom_plane_text(a->first, tag), oz_dicom_plane_text(b->first, tag));
}

GPtrArray *oz_series_index_list(const OzSeriesIndex *series_index) {
  const GPtrArray *stacks = series_index->stacks;
  GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)oz_dicom_series_free);
  Standing best = COLOR;
  int patient = 0, study = 0;
  for (guint i = 0; i < stacks->len; i++)
    best = MAX(best, standing_of(stacks->pdata[i]));
  for (guint i = 0; i < stacks->len; i++) {
    const OzStack *stack = stacks->pdata[i];
    OzDicomSeries *series = describe(stack);
    const OzDicomSeries *before = i > 0 ? list->pdata[i - 1] : NULL;
    /* Anonymisers blank IDs and UIDs, or give all the same. */
    gboolean new_patient = before == NULL || !g_str_equal(series->patient_id, before->patient_id) ||
                           !g_str_equal(series->patient_name, before->patient_name);
    gboolean new_study = new_patient || !g_str_equal(series->date, before->date) ||
                         differ(stack, stacks->pdata[i - 1], OZ_TAG_STUDY_UID);
    series->patient = patient += new_patient;
    series->study = study += new_study;
    series->set_aside = standing_of(stack) < best;
    g_ptr_array_add(list, series);
  }
  make_unique(list, FALSE);
  make_unique(list, TRUE);
  return list;
}

char *oz_dicom_series_size(const OzDicomSeries *series) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, ngettext("%d × %d, %d slice", "%d × %d, %d slices", series->size[2]),
                  series->size[0], series->size[1], series->size[2]);
  if (series->n_frames > 1)
    g_string_append_printf(text, ngettext(", %d frame", ", %d frames", series->n_frames),
                           series->n_frames);
  return g_string_free(text, FALSE);
}

static void ask_which(GPtrArray *list, const char *cause, GError **error) {
  const OzDicomSeries *last = list->pdata[list->len - 1];
  g_autoptr(GString) message = g_string_new(cause);
  int width = 0;
  for (guint i = 0; i < list->len; i++)
    width = MAX(width, (int)strlen(((OzDicomSeries *)list->pdata[i])->id));
  for (guint i = 0; i < list->len; i++) {
    const OzDicomSeries *series = list->pdata[i];
    g_autofree char *size = oz_dicom_series_size(series);
    g_string_append_printf(message, "\n%*s  %s  %s  %s", width, series->id, series->modality, size,
                           series->description);
    if (last->patient > 1)
      g_string_append_printf(message, _("  [patient %d]"), series->patient);
    if (last->study > 1 && *series->study_description != '\0')
      g_string_append_printf(message, _("  [study %d: %s]"), series->study,
                             series->study_description);
    else if (last->study > 1)
      g_string_append_printf(message, _("  [study %d]"), series->study);
    if (series->set_aside)
      g_string_append(message, _("  [set aside]"));
  }
  oz_ask(error, OZ_QUESTION_SERIES, "%s", message->str);
  oz_question_add_blank(error, "series", _("NUMBER"), _("Open one of them"));
  oz_question_set_series(error, list);
}

/* Choosing */

static gboolean holds(const OzStack *stack, const OzDicomFile *file, const char *series_uid) {
  for (guint i = 0; i < stack->planes->len; i++) {
    const OzDicomPlane *plane = stack->planes->pdata[i];
    if (plane->file == file ||
        g_strcmp0(oz_dicom_plane_text(plane, OZ_TAG_SERIES_UID), series_uid) == 0)
      return TRUE;
  }
  return FALSE;
}

static const OzDicomFile *named_file(const OzSeriesIndex *series_index) {
  const OzDicomFile *first = series_index->files->len > 0 ? series_index->files->pdata[0] : NULL;
  return first != NULL && g_str_equal(first->path, series_index->path) ? first : NULL;
}

static void explain_no_image(const OzSeriesIndex *series_index, GError **error) {
  const OzDicomFile *named = named_file(series_index);
  for (guint i = 0; i < (named != NULL ? 1 : series_index->files->len); i++) {
    const OzDicomFile *file = series_index->files->pdata[i];
    g_autofree char *name = oz_dicom_file_name(file, series_index->path);
    if (file->problem != NULL)
      g_propagate_error(error, g_error_copy(file->problem));
    else if (oz_dicom_file_is_seg(file) || oz_dicom_file_is_rtstruct(file))
      oz_fail(error, OZ_ERROR_UNSUPPORTED,
              _("This is a DICOM %s, not a scan; open its scan, and load it as a mask"),
              oz_dicom_file_is_seg(file) ? "SEG" : "RTSTRUCT");
    else
      continue;
    if (named == NULL)
      g_prefix_error(error, "%s: ", name);
    return;
  }
  oz_fail(error, OZ_ERROR_UNSUPPORTED,
          named != NULL ? _("This DICOM file holds no image")
                        : _("This folder holds no DICOM images"));
}

/* A damaged file can be one of its slices, even the first or last. */
static void warn_of_damage(const OzSeriesIndex *series_index, const OzStack *stack,
                           GPtrArray *warnings) {
  g_autofree char *folder = g_path_get_dirname(stack->first->file->path);
  g_auto(OzWarningList) damaged = {0};
  for (guint i = 0; i < series_index->files->len; i++) {
    const OzDicomFile *file = series_index->files->pdata[i];
    g_autofree char *its_folder = g_path_get_dirname(file->path);
    g_autofree char *name = oz_dicom_file_name(file, series_index->path);
    if (file->problem != NULL && g_str_equal(its_folder, folder))
      oz_warning_list_add(&damaged, _("“%s”"), name);
  }
  if (damaged.count > 0)
    oz_warn(warnings,
            ngettext("%d damaged or unreadable DICOM file was set aside, and may be a missing "
                     "slice: %s",
                     "%d damaged or unreadable DICOM files were set aside, and may be missing "
                     "slices: %s",
                     damaged.count),
            damaged.count, oz_warning_list_text(&damaged));
}

static void warn_of_others(const OzSeriesIndex *series_index, const OzStack *chosen,
                           gboolean unasked, GPtrArray *warnings) {
  guint others = 0;
  for (guint i = 0; i < series_index->stacks->len; i++) {
    const OzStack *stack = series_index->stacks->pdata[i];
    gboolean is_sibling = stack->places->len == 1 && !differ(stack, chosen, OZ_TAG_SERIES_UID);
    if (stack != chosen && (unasked || is_sibling))
      others += stack->planes->len;
  }
  if (others > 0)
    oz_warn(warnings,
            ngettext("%u scout or stray image was set aside",
                     "%u scout or stray images were set aside", others),
            others);
}

/* Whoever opens one file sees no list, and would take a part of its series for the whole. */
static void warn_of_parts(const GPtrArray *stacks, const OzStack *chosen, GPtrArray *warnings) {
  guint others = 0;
  for (guint i = 0; i < stacks->len; i++) {
    const OzStack *stack = stacks->pdata[i];
    const gboolean is_part = differ(stack, chosen, OZ_TAG_SERIES_UID)
                                 ? chosen->planes->len == 1 && stack->planes->len == 1 &&
                                       !differ(stack, chosen, OZ_TAG_SERIES_NUMBER)
                                 : stack->places->len > 1;
    if (stack != chosen && is_part)
      others += stack->planes->len;
  }
  if (others > 0)
    oz_warn(warnings,
            ngettext("This is a part of its series: %u more image differs in geometry, contrast or "
                     "UIDs. Open the folder to see the parts",
                     "This is a part of its series: %u more images differ in geometry, contrast or "
                     "UIDs. Open the folder to see the parts",
                     others),
            others);
}

const OzStack *oz_series_index_choose(const OzSeriesIndex *series_index,
                                      const OzDicomOptions *options, GPtrArray *warnings,
                                      GError **error) {
  g_autoptr(GPtrArray) list = oz_series_index_list(series_index);
  g_autofree char *wanted = oz_answers_get(options->answers, "series");
  const OzDicomFile *named = wanted == NULL ? named_file(series_index) : NULL;
  gboolean unasked = wanted == NULL && named == NULL;
  /* Among the stacks that fit, a real scan goes before those set aside. */
  const OzStack *found[2] = {0};
  int counts[2] = {0};
  for (guint i = 0; i < list->len; i++) {
    const OzDicomSeries *series = list->pdata[i];
    const OzStack *stack = series_index->stacks->pdata[i];
    if (unasked || g_strcmp0(series->id, wanted) == 0 || holds(stack, named, wanted)) {
      found[series->set_aside] = stack;
      counts[series->set_aside]++;
    }
  }
  int rank = counts[0] == 0;
  if (counts[rank] == 1) {
    warn_of_damage(series_index, found[rank], warnings);
    warn_of_others(series_index, found[rank], unasked, warnings);
    if (named != NULL)
      warn_of_parts(series_index->stacks, found[rank], warnings);
    return found[rank];
  }
  if (list->len == 0 || (named != NULL && counts[rank] == 0)) {
    explain_no_image(series_index, error);
    return NULL;
  }
  g_autofree char *cause =
      counts[rank] == 0 ? g_strdup_printf(_("There is no DICOM series “%s” among these:"), wanted)
                        : g_strdup(_("There are several DICOM series:"));
  ask_which(list, cause, error);
  return NULL;
}
