#include "engine/dicom/oz-study.h"

#include "engine/dicom/oz-series-index.h"
#include "engine/os/oz-string.h"

/* A folder with more folders in it is an archive, and no study. */
#define MOST_NEIGHBOURS 200
#define MOST_MEMBERS 100

typedef struct {
  OzDecoderPool *decoders;
  OzDataset scan; /* the open scan's attributes */
  GCancellable *cancellable;
  GPtrArray *indices; /* OzSeriesIndex, into which `middles` point */
  GPtrArray *members;
  GPtrArray *middles; /* the OzDicomPlane of each member */
} Search;

static void member_free(gpointer data) {
  OzStudyMember *member = data;
  oz_dicom_series_free(member->series);
  g_free(member->path);
  g_free(member->answers);
  g_clear_pointer(&member->slice, oz_image_unref);
  g_free(member->series_uid);
  g_free(member->instance_uid);
  g_free(member);
}

static gboolean agree(OzDataset a, OzDataset b, OzDicomTag tag) {
  return g_str_equal(oz_dataset_text(a, tag), oz_dataset_text(b, tag));
}

static gboolean has_patient(const Search *search, OzDataset dataset) {
  return agree(search->scan, dataset, OZ_TAG_PATIENT_ID) &&
         agree(search->scan, dataset, OZ_TAG_PATIENT_NAME);
}

static gboolean has_study(const Search *search, OzDataset dataset) {
  return has_patient(search, dataset) && *oz_dataset_text(dataset, OZ_TAG_STUDY_UID) != '\0' &&
         agree(search->scan, dataset, OZ_TAG_STUDY_UID);
}

/* As in a copy of its folder. */
static gboolean is_listed(const Search *search, const OzDicomPlane *plane) {
  for (guint i = 0; i < search->middles->len; i++) {
    const OzDicomPlane *listed = search->middles->pdata[i];
    if (*oz_dicom_file_instance(plane->file) != '\0' && listed->frame == plane->frame &&
        agree(listed->file->dataset, plane->file->dataset, OZ_TAG_SERIES_UID) &&
        g_str_equal(oz_dicom_file_instance(listed->file), oz_dicom_file_instance(plane->file)))
      return TRUE;
  }
  return FALSE;
}

static gboolean add_members(Search *search, const char *path, GError **error) {
  OzSeriesIndex *series_index =
      oz_series_index_read(search->decoders, path, OZ_ANY_DEPTH, search->cancellable, error);
  if (series_index == NULL)
    return FALSE;
  g_ptr_array_add(search->indices, series_index);
  g_autoptr(GPtrArray) list = oz_series_index_list(series_index);
  for (guint i = 0; i < list->len && search->members->len < MOST_MEMBERS; i++) {
    const OzStack *stack = series_index->stacks->pdata[i];
    const OzDicomPlane *middle = oz_stack_plane(stack, stack->places->len / 2);
    if (!oz_series_index_is_scan(stack) || !has_patient(search, middle->file->dataset) ||
        is_listed(search, middle))
      continue;
    OzStudyMember *member = g_new0(OzStudyMember, 1);
    member->series = g_steal_pointer(&list->pdata[i]);
    member->path = g_strdup(path);
    member->answers = oz_answers_add(NULL, "series", member->series->id);
    member->series_uid = g_strdup(oz_dicom_plane_text(middle, OZ_TAG_SERIES_UID));
    member->instance_uid = g_strdup(oz_dicom_file_instance(middle->file));
    member->frame_in_file = middle->frame;
    g_ptr_array_add(search->members, member);
    g_ptr_array_add(search->middles, (gpointer)middle);
  }
  return TRUE;
}

/* The other folders in the folder above `own`. */
static GPtrArray *list_neighbours(const char *own) {
  GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *parent = g_path_get_dirname(own);
  g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
  for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    if (!g_str_equal(folder, own) && g_file_test(folder, G_FILE_TEST_IS_DIR))
      g_ptr_array_add(folders, g_steal_pointer(&folder));
    if (folders->len > MOST_NEIGHBOURS) {
      g_ptr_array_set_size(folders, 0);
      break;
    }
  }
  return folders;
}

/* One file says whether a folder is worth reading. What cannot be read is left out. */
static void add_neighbours(Search *search, const char *path) {
  g_autofree char *whole = g_canonicalize_filename(path, NULL);
  g_autofree char *own =
      g_file_test(whole, G_FILE_TEST_IS_DIR) ? g_strdup(whole) : g_path_get_dirname(whole);
  g_autoptr(GPtrArray) folders = list_neighbours(own);
  for (guint i = 0; i < folders->len; i++) {
    g_autoptr(GPtrArray) first = g_ptr_array_new_with_free_func(g_free);
    oz_dicom_find_files(folders->pdata[i], 0, 1, first, search->cancellable, NULL);
    g_autoptr(GPtrArray) files =
        first->len > 0 ? oz_dicom_read_file(search->decoders, first->pdata[0], NULL) : NULL;
    if (files != NULL && has_study(search, ((OzDicomFile *)files->pdata[0])->dataset))
      add_members(search, folders->pdata[i], NULL);
  }
}

/* A series whose middle slice is damaged stays in the list, without a picture. */
static gboolean read_slice_task(OzDecoder *decoder, guint index, gpointer data, GError **error) {
  const Search *search = data;
  const OzDicomPlane *plane = search->middles->pdata[index];
  OzDicomRequest request = {.kind = OZ_ASK_VOXELS,
                            .format = plane->format,
                            .frame = plane->frame,
                            .as_content = TRUE,
                            .rescale = TRUE,
                            .use_lut = plane->lut_bits > 0,
                            .slope = plane->slope,
                            .intercept = plane->intercept};
  g_autoptr(GError) problem = NULL;
  g_autoptr(GBytes) values = oz_decoder_ask(decoder, plane->file->path, &request, &problem);
  const OzGrid grid = oz_dicom_plane_grid(plane, plane->origin, oz_dicom_plane_normal(plane), 1);
  if (values == NULL || g_bytes_get_size(values) != oz_grid_count(&grid) * sizeof(float))
    return TRUE;
  OzImage *slice = oz_image_new(
      &grid, 1, OZ_FLOAT32, g_memdup2(g_bytes_get_data(values, NULL), g_bytes_get_size(values)));
  slice->modality = g_strdup(oz_dicom_plane_text(plane, OZ_TAG_MODALITY));
  slice->inverted = oz_dataset_has_value(plane->file->dataset, OZ_TAG_PHOTOMETRIC, "MONOCHROME1");
  oz_image_finish(slice);
  ((OzStudyMember *)search->members->pdata[index])->slice = slice;
  return TRUE;
}

static int compare_members(gconstpointer a, gconstpointer b) {
  const OzDicomSeries *first = (*(OzStudyMember *const *)a)->series;
  const OzDicomSeries *second = (*(OzStudyMember *const *)b)->series;
  const int order = strcmp(second->date, first->date);
  return order != 0 ? order : oz_string_compare_natural(first->number, second->number);
}

GPtrArray *oz_study_list(const char *path, const OzImage *scan, GCancellable *cancellable,
                         GError **error) {
  static const OzDicomOptions options = {0};
  g_autoptr(OzDecoderPool) decoders = oz_decoder_pool_new(&options, cancellable, error);
  if (decoders == NULL)
    return NULL;
  g_autoptr(GPtrArray) indices =
      g_ptr_array_new_with_free_func((GDestroyNotify)oz_series_index_free);
  g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(member_free);
  g_autoptr(GPtrArray) middles = g_ptr_array_new();
  Search search = {
      decoders, oz_dataset_view(scan->dicom->attributes), cancellable, indices, members, middles};
  if (!add_members(&search, path, error))
    return NULL;
  add_neighbours(&search, path);
  if (members->len == 1)
    g_ptr_array_set_size(members, 0);
  if (members->len > 0 &&
      !oz_decoder_pool_run(decoders, members->len, read_slice_task, &search, 1, error))
    return NULL;
  g_ptr_array_sort(members, compare_members);
  return g_steal_pointer(&members);
}

gboolean oz_study_member_is(const OzStudyMember *member, const OzImage *image) {
  for (guint i = 0; image->dicom != NULL && i < image->dicom->slices->len; i++) {
    const OzSourceSlice *slice = &g_array_index(image->dicom->slices, OzSourceSlice, i);
    if (*slice->instance_uid != '\0' && g_str_equal(slice->instance_uid, member->instance_uid) &&
        g_str_equal(slice->series_uid, member->series_uid) &&
        MAX(slice->frame_number - 1, 0) == member->frame_in_file)
      return TRUE;
  }
  return FALSE;
}

static gboolean contradict(const char *a, const char *b) {
  if (a == NULL || b == NULL || *a == '\0' || *b == '\0')
    return FALSE;
  g_autofree char *first = g_utf8_casefold(a, -1), *second = g_utf8_casefold(b, -1);
  return !g_str_equal(first, second);
}

static const char *find_birth_date(const OzImage *image) {
  if (image->dicom == NULL)
    return NULL;
  return oz_dataset_text(oz_dataset_view(image->dicom->attributes), OZ_TAG_PATIENT_BIRTH_DATE);
}

gboolean oz_study_are_other_patients(const OzImage *a, const OzImage *b) {
  return contradict(a->patient_id, b->patient_id) || contradict(a->patient_name, b->patient_name) ||
         contradict(find_birth_date(a), find_birth_date(b));
}

/* Some anonymisers give every scan the same frame of reference. */
gboolean oz_study_share_space(const OzImage *a, const OzImage *b) {
  return a->frame_of_reference != NULL &&
         g_strcmp0(a->frame_of_reference, b->frame_of_reference) == 0 &&
         g_strcmp0(a->date, b->date) == 0 && !oz_study_are_other_patients(a, b);
}
