/* C-FIND of studies and series, in the Study Root model. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/dicom/oz-series-index.h"
#include "engine/os/oz-string.h"
#include "engine/pacs/oz-pacs-private.h"

#define MOST_SERIES 10000
#define LONGEST_KEY 64

/* Studies and series */

static const size_t study_texts[] = {
    offsetof(OzPacsStudy, uid),         offsetof(OzPacsStudy, patient_name),
    offsetof(OzPacsStudy, date),        offsetof(OzPacsStudy, birth_date),
    offsetof(OzPacsStudy, patient_id),  offsetof(OzPacsStudy, issuer),
    offsetof(OzPacsStudy, accession),   offsetof(OzPacsStudy, time),
    offsetof(OzPacsStudy, description), offsetof(OzPacsStudy, modalities)};

static char *copy_text(OzDataset dataset, OzDicomTag tag) {
  return g_strdup(oz_dataset_text(dataset, tag));
}

static char *or_empty(char *text) {
  return text != NULL ? text : g_strdup("");
}

OzPacsStudy *oz_pacs_study_read(OzDataset dataset) {
  g_auto(GStrv) modalities =
      g_strsplit(oz_dataset_text(dataset, OZ_TAG_MODALITIES_IN_STUDY), "\\", -1);
  OzPacsStudy *study = g_new(OzPacsStudy, 1);
  *study = (OzPacsStudy){
      .uid = copy_text(dataset, OZ_TAG_STUDY_UID),
      .patient_name = or_empty(oz_dicom_format_name(oz_dataset_text(dataset, OZ_TAG_PATIENT_NAME))),
      .date = or_empty(oz_dicom_format_date(oz_dataset_text(dataset, OZ_TAG_STUDY_DATE))),
      .birth_date =
          or_empty(oz_dicom_format_date(oz_dataset_text(dataset, OZ_TAG_PATIENT_BIRTH_DATE))),
      .patient_id = copy_text(dataset, OZ_TAG_PATIENT_ID),
      .issuer = copy_text(dataset, OZ_TAG_ISSUER_OF_PATIENT_ID),
      .accession = copy_text(dataset, OZ_TAG_ACCESSION_NUMBER),
      .time = copy_text(dataset, OZ_TAG_STUDY_TIME),
      .description = copy_text(dataset, OZ_TAG_STUDY_DESCRIPTION),
      .modalities = g_strjoinv(", ", modalities),
      .n_files = MAX(oz_dataset_int(dataset, OZ_TAG_INSTANCES_IN_STUDY, 0), 0),
  };
  return study;
}

OzPacsStudy *oz_pacs_study_of_image(const OzImage *image) {
  return image->dicom != NULL ? oz_pacs_study_read(oz_dataset_view(image->dicom->attributes))
                              : NULL;
}

OzPacsStudy *oz_pacs_study_copy(const OzPacsStudy *study) {
  OzPacsStudy *copy = g_memdup2(study, sizeof *study);
  for (size_t i = 0; i < G_N_ELEMENTS(study_texts); i++)
    G_STRUCT_MEMBER(char *, copy, study_texts[i]) =
        g_strdup(G_STRUCT_MEMBER(char *, study, study_texts[i]));
  return copy;
}

void oz_pacs_study_free(OzPacsStudy *study) {
  for (size_t i = 0; i < G_N_ELEMENTS(study_texts); i++)
    g_free(G_STRUCT_MEMBER(char *, study, study_texts[i]));
  g_free(study);
}

static OzPacsSeries *series_read(OzDataset dataset) {
  OzPacsSeries *series = g_new(OzPacsSeries, 1);
  *series = (OzPacsSeries){
      copy_text(dataset, OZ_TAG_SERIES_UID), copy_text(dataset, OZ_TAG_SERIES_NUMBER),
      copy_text(dataset, OZ_TAG_MODALITY), copy_text(dataset, OZ_TAG_SERIES_DESCRIPTION),
      MAX(oz_dataset_int(dataset, OZ_TAG_INSTANCES_IN_SERIES, 0), 0)};
  return series;
}

static void series_free(gpointer data) {
  OzPacsSeries *series = data;
  g_free(series->uid);
  g_free(series->number);
  g_free(series->modality);
  g_free(series->description);
  g_free(series);
}

gboolean oz_pacs_series_is_mask(const OzPacsSeries *series) {
  return g_str_equal(series->modality, "SEG") || g_str_equal(series->modality, "RTSTRUCT");
}

gboolean oz_pacs_series_is_scan(const OzPacsSeries *series) {
  static const char *const others[] = {"SR",  "DOC", "KO",     "PR",       "REG", "RWV",
                                       "ECG", "FID", "RTPLAN", "RTRECORD", NULL};
  return !oz_pacs_series_is_mask(series) && !g_strv_contains(others, series->modality);
}

/* Asking */

typedef struct {
  gboolean is_series;
  GPtrArray *found;
  GHashTable *uids;
  guint n_matches, most;
} Finding;

/* An empty UID, a wildcard or a list would retrieve more than the one that the user chose. */
static gboolean names_one(const char *uid) {
  return *uid != '\0' && strpbrk(uid, "*?\\") == NULL;
}

static gboolean match_cb(const OzPacsReply *reply, OzDataset match, gpointer data) {
  Finding *finding = data;
  const char *uid =
      oz_dataset_text(match, finding->is_series ? OZ_TAG_SERIES_UID : OZ_TAG_STUDY_UID);
  if (++finding->n_matches > finding->most)
    return FALSE;
  if (!names_one(uid) || !g_hash_table_add(finding->uids, g_strdup(uid)))
    return TRUE;
  if (finding->is_series)
    g_ptr_array_add(finding->found, series_read(match));
  else
    g_ptr_array_add(finding->found, oz_pacs_study_read(match));
  return TRUE;
}

static GPtrArray *find(const OzPacsServer *server, GByteArray *keys, gboolean is_series,
                       gboolean *is_cut, GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) found =
      g_ptr_array_new_with_free_func(is_series ? series_free : (GDestroyNotify)oz_pacs_study_free);
  g_autoptr(GHashTable) uids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Finding finding = {is_series, found, uids, 0, is_series ? MOST_SERIES : OZ_PACS_MOST_STUDIES};
  oz_dataset_put(keys, OZ_TAG_QUERY_LEVEL, is_series ? "SERIES" : "STUDY");
  OzPacsCall call = {server, OZ_PACS_FIND, keys, .listen = match_cb, .data = &finding};
  g_autoptr(GError) failure = NULL;
  oz_pacs_call(&call, cancellable, &failure);
  /* Servers have limits of their own, at which they end with one status or another. */
  const gboolean met_limit = call.last.event == OZ_PACS_FINISHED && found->len > 0 && !is_series;
  if (failure != NULL && !met_limit) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  *is_cut = failure != NULL || finding.n_matches > finding.most;
  return g_steal_pointer(&found);
}

/* What the user typed */

/* The first or the last day of "2024", "2024-03" or "2024-03-31", with or without the hyphens. */
static gboolean append_day(GString *range, const char *text, gboolean is_last) {
  if (*text == '\0')
    return TRUE;
  if (g_ascii_strcasecmp(text, "today") == 0) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *today = g_date_time_format(now, "%Y%m%d");
    g_string_append(range, today);
    return TRUE;
  }
  g_autoptr(GRegex) form =
      g_regex_new("^([0-9]{4})(?:-?([0-9]{2})(?:-?([0-9]{2}))?)?\\z", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(form, text, 0, &match))
    return FALSE;
  int parts[3] = {0, is_last ? 12 : 1, 1};
  const int count = g_match_info_get_match_count(match) - 1;
  for (int i = 0; i < count; i++) {
    g_autofree char *digits = g_match_info_fetch(match, i + 1);
    parts[i] = (int)g_ascii_strtoll(digits, NULL, 10);
  }
  if (!g_date_valid_dmy(parts[2], parts[1], parts[0]))
    return FALSE;
  if (is_last && count < 3)
    parts[2] = g_date_get_days_in_month(parts[1], parts[0]);
  g_string_append_printf(range, "%04d%02d%02d", parts[0], parts[1], parts[2]);
  return TRUE;
}

static char *date_key(const char *typed, GError **error) {
  if (*typed == '\0')
    return g_strdup("");
  g_auto(GStrv) ends = g_strsplit(typed, "..", 2);
  g_autoptr(GString) range = g_string_new(NULL);
  if (!append_day(range, g_strstrip(ends[0]), FALSE) ||
      !append_day(g_string_append_c(range, '-'), g_strstrip(ends[ends[1] != NULL]), TRUE) ||
      range->len == 1) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED,
            _("Give a date as 2024-03-31, 2024-03 or 2024, or a range as 2023..2024-06"));
    return NULL;
  }
  return g_strdup(range->str);
}

/* "Doe, Jane" and "doe ja" both find Doe^Jane, and "van der" finds van der Berg. */
static char *name_key(const char *typed) {
  if (*typed == '\0' || strpbrk(typed, "*?") != NULL)
    return g_strdup(typed);
  g_auto(GStrv) words = g_strsplit_set(typed, ",^ ", -1);
  GString *key = g_string_new(NULL);
  for (char **word = words; *word != NULL; word++)
    if (**word != '\0')
      g_string_append_printf(key, "%s*", *word);
  return g_string_free(key, FALSE);
}

static char *tidy(const char *typed) {
  return g_strstrip(g_utf8_make_valid(typed != NULL ? typed : "", -1));
}

/* Older servers know Latin-1 and not UTF-8. */
static void put_keys(GByteArray *keys, const OzDicomTag *tags, char **values) {
  g_autofree char *all = g_strjoinv("", values);
  g_autofree char *latin = g_convert(all, -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL);
  if (!g_str_is_ascii(all))
    oz_dataset_put(keys, OZ_TAG_CHARACTER_SET, latin != NULL ? "ISO_IR 100" : "ISO_IR 192");
  for (int i = 0; values[i] != NULL; i++) {
    g_autofree char *value = latin != NULL
                                 ? g_convert(values[i], -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL)
                                 : g_strdup(values[i]);
    oz_dataset_put(keys, tags[i], value);
  }
}

static gboolean check_keys(char **values, GError **error) {
  gboolean has_any = FALSE;
  for (char **value = values; *value != NULL; value++) {
    has_any |= **value != '\0';
    if (g_utf8_strlen(*value, -1) > LONGEST_KEY || strchr(*value, '\\') != NULL)
      return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                     _("What is searched for has at most 64 characters, and no backslash"));
  }
  return has_any || oz_fail(error, OZ_ERROR_UNSUPPORTED,
                            _("Give a name, an ID, an accession number, a date or a modality"));
}

static int compare_newest_first(gconstpointer a, gconstpointer b) {
  const OzPacsStudy *first = *(OzPacsStudy *const *)a, *second = *(OzPacsStudy *const *)b;
  const int order = strcmp(second->date, first->date);
  return order != 0 ? order : strcmp(second->time, first->time);
}

GPtrArray *oz_pacs_find_studies(const OzPacsServer *server, const OzPacsQuery *query,
                                gboolean *is_cut, GCancellable *cancellable, GError **error) {
  static const OzDicomTag matched[] = {OZ_TAG_PATIENT_NAME,     OZ_TAG_PATIENT_ID,
                                       OZ_TAG_ACCESSION_NUMBER, OZ_TAG_MODALITIES_IN_STUDY,
                                       OZ_TAG_STUDY_UID,        OZ_TAG_STUDY_DATE};
  static const OzDicomTag returned[] = {OZ_TAG_PATIENT_BIRTH_DATE, OZ_TAG_ISSUER_OF_PATIENT_ID,
                                        OZ_TAG_STUDY_TIME, OZ_TAG_STUDY_DESCRIPTION,
                                        OZ_TAG_INSTANCES_IN_STUDY};
  g_autofree char *name = tidy(query->name), *date = tidy(query->date);
  g_autofree char *modality = tidy(query->modality);
  char *range = date_key(date, error);
  if (range == NULL)
    return NULL;
  char *taken[] = {name_key(name),
                   tidy(query->patient_id),
                   tidy(query->accession),
                   g_ascii_strup(modality, -1),
                   tidy(query->study_uid),
                   range,
                   NULL};
  g_auto(GStrv) values = g_memdup2(taken, sizeof taken);
  if (!check_keys(values, error))
    return NULL;
  g_autoptr(GByteArray) keys = g_byte_array_new();
  put_keys(keys, matched, values);
  for (size_t i = 0; i < G_N_ELEMENTS(returned); i++)
    oz_dataset_put(keys, returned[i], "");
  GPtrArray *studies = find(server, keys, FALSE, is_cut, cancellable, error);
  if (studies != NULL)
    g_ptr_array_sort(studies, compare_newest_first);
  return studies;
}

static gboolean agree(const char *a, const char *b) {
  return *a == '\0' || *b == '\0' || g_str_equal(a, b);
}

GPtrArray *oz_pacs_find_priors(const OzPacsServer *server, const OzPacsStudy *study,
                               gboolean *is_cut, GCancellable *cancellable, GError **error) {
  if (*study->patient_id == '\0') {
    oz_fail(error, OZ_ERROR_UNSUPPORTED,
            _("This study has no patient ID by which to find the patient’s others"));
    return NULL;
  }
  GPtrArray *studies = oz_pacs_find_studies(server, &(OzPacsQuery){.patient_id = study->patient_id},
                                            is_cut, cancellable, error);
  /* Some servers match an ID by its start, or whatever its case. */
  for (guint i = studies != NULL ? studies->len : 0; i-- > 0;) {
    const OzPacsStudy *other = studies->pdata[i];
    if (g_str_equal(other->uid, study->uid) || !g_str_equal(other->patient_id, study->patient_id) ||
        !agree(other->issuer, study->issuer) || !agree(other->birth_date, study->birth_date))
      g_ptr_array_remove_index(studies, i);
  }
  return studies;
}

static int compare_numbers(gconstpointer a, gconstpointer b) {
  return oz_string_compare_natural((*(OzPacsSeries *const *)a)->number,
                                   (*(OzPacsSeries *const *)b)->number);
}

GPtrArray *oz_pacs_find_series(const OzPacsServer *server, const OzPacsStudy *study,
                               GCancellable *cancellable, GError **error) {
  static const OzDicomTag returned[] = {OZ_TAG_SERIES_UID, OZ_TAG_SERIES_NUMBER, OZ_TAG_MODALITY,
                                        OZ_TAG_SERIES_DESCRIPTION, OZ_TAG_INSTANCES_IN_SERIES};
  g_autoptr(GByteArray) keys = g_byte_array_new();
  oz_dataset_put(keys, OZ_TAG_STUDY_UID, study->uid);
  for (size_t i = 0; i < G_N_ELEMENTS(returned); i++)
    oz_dataset_put(keys, returned[i], "");
  gboolean is_cut;
  g_autoptr(GPtrArray) series = find(server, keys, TRUE, &is_cut, cancellable, error);
  if (series == NULL)
    return NULL;
  if (is_cut) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This study has more than %d series"), MOST_SERIES);
    return NULL;
  }
  g_ptr_array_sort(series, compare_numbers);
  return g_steal_pointer(&series);
}
