#include "engine/review/oz-review-file-private.h"

#include <glib/gi18n-lib.h>

#include "engine/os/oz-path.h"
#include "engine/pacs/oz-pacs-cache.h"

#define LANES 4
#define ODD_FACTOR G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)

const char *const oz_review_part_kinds[] = {"scan", "fused", "mask", "truth", NULL};

void oz_review_part_unload(OzReviewPart *part) {
  g_clear_error(&part->problem);
  g_clear_pointer(&part->image, oz_image_unref);
  g_clear_pointer(&part->findings, oz_findings_unref);
  g_clear_pointer(&part->fusion, oz_fusion_free);
  g_clear_pointer(&part->layer, oz_mask_layer_unref);
  g_clear_pointer(&part->pairing, oz_pairing_free);
  g_clear_pointer(&part->saving, oz_saving_free);
  part->is_loaded = part->is_changed = FALSE;
}

static void part_free(gpointer data) {
  OzReviewPart *part = data;
  oz_review_part_unload(part);
  json_object_unref(part->entry);
  g_free(part->path);
  g_free(part);
}

OzReviewFile *oz_review_file_new_empty(const char *path) {
  OzReviewFile *self = g_new0(OzReviewFile, 1);
  self->path = g_canonicalize_filename(path, NULL);
  self->parts = g_ptr_array_new_with_free_func(part_free);
  return self;
}

OzReviewPart *oz_review_file_add_part(OzReviewFile *self, OzReviewPartKind kind, gboolean is_prior,
                                      const char *path, JsonObject *entry) {
  OzReviewPart *part = g_new(OzReviewPart, 1);
  *part =
      (OzReviewPart){.kind = kind, .is_prior = is_prior, .path = g_strdup(path), .entry = entry};
  g_ptr_array_add(self->parts, part);
  return part;
}

void oz_review_file_free(OzReviewFile *self) {
  g_ptr_array_unref(self->parts);
  g_clear_pointer(&self->view, json_object_unref);
  g_clear_pointer(&self->cohort, oz_parent_cohort_free);
  g_free(self->cohort_folder);
  g_free(self->path);
  g_free(self);
}

OzReviewPart *oz_review_file_get_scan(const OzReviewFile *self, gboolean is_prior) {
  for (guint i = 0; i < self->parts->len; i++) {
    OzReviewPart *part = self->parts->pdata[i];
    if (part->kind == OZ_REVIEW_PART_SCAN && part->is_prior == is_prior && !part->is_left_out)
      return part;
  }
  return NULL;
}

gboolean oz_review_file_keep_studies(const OzReviewFile *self, GError **error) {
  for (guint i = 0; i < self->parts->len; i++) {
    const OzReviewPart *part = self->parts->pdata[i];
    if (part->path != NULL && g_file_test(part->path, G_FILE_TEST_EXISTS) &&
        !oz_pacs_cache_keep(part->path, self->path, error))
      return FALSE;
  }
  return TRUE;
}

/* Checksums */

/* Several sums side by side keep up with the memory, which a single one would not. */
static OzDigest digest_image(const OzImage *image) {
  const char *bytes = image->voxels.data;
  const size_t size =
      oz_grid_count(&image->grid) * image->n_frames * oz_scalar_size(image->voxels.type);
  guint64 sums[LANES] = {0}, words[LANES];
  size_t done = 0;
  for (; size - done >= sizeof words; done += sizeof words) {
    memcpy(words, bytes + done, sizeof words);
    for (int lane = 0; lane < LANES; lane++)
      sums[lane] = ((sums[lane] << 29 | sums[lane] >> 35) ^ words[lane]) * ODD_FACTOR;
  }
  OzDigest digest = oz_digest_add_number(0, oz_findings_identify_scan(image));
  for (int lane = 0; lane < LANES; lane++)
    digest = oz_digest_add_number(digest, sums[lane]);
  for (; done < size; done++)
    digest = oz_digest_add_number(digest, (guchar)bytes[done]);
  const double scale[] = {image->voxels.slope, image->voxels.intercept};
  memcpy(words, scale, sizeof scale);
  return oz_digest_add_number(oz_digest_add_number(digest, words[0]), words[1]);
}

char *oz_review_part_take_checksum(const OzReviewPart *part, GCancellable *cancellable) {
  OzFileChecksum checksum = {0};
  if (part->image != NULL)
    checksum.content = digest_image(part->image);
  else if (!oz_file_checksum_update(&checksum, (const char *[]){part->path}, 1, cancellable, NULL))
    return NULL;
  return g_strdup_printf(OZ_DIGEST_FORMAT, checksum.content);
}

/* Names */

char *oz_review_file_get_stem(const char *path) {
  g_autoptr(GRegex) suffix =
      g_regex_new("(\\.seg)?\\.[[:alpha:]]+(\\.gz)?$", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  return g_regex_replace_literal(suffix, path, -1, 0, "", 0, NULL);
}

/* Such a review comes of saving a mask and nothing more. Were it kept, each sitting at that mask
 * would leave another. */
static gboolean holds_only_mask(const char *path, const OzCase *open_case, const char *mask) {
  g_autoptr(OzReviewFile) review = oz_review_file_read(path, NULL);
  for (guint i = 0; review != NULL && i < review->parts->len; i++) {
    const OzReviewPart *part = review->parts->pdata[i];
    const OzMaskLayer *truth = oz_case_get_layer(open_case, OZ_ROLE_TRUTH);
    const char *own = part->kind == OZ_REVIEW_PART_SCAN                     ? open_case->path
                      : part->kind == OZ_REVIEW_PART_MASK                   ? mask
                      : part->kind == OZ_REVIEW_PART_TRUTH && truth != NULL ? truth->path
                                                                            : NULL;
    if (own == NULL || part->path == NULL || part->is_prior ||
        !oz_path_is_same_file(own, part->path) || json_object_has_member(part->entry, "findings"))
      return FALSE;
  }
  return review != NULL;
}

char *oz_review_file_suggest_path(const OzCase *open_case, const char *neighbour) {
  /* Translators: the name of a file. */
  g_autofree char *stem = neighbour == NULL || oz_path_is_in_cache(neighbour)
                              ? g_build_filename(g_get_home_dir(), _("review"), NULL)
                              : oz_review_file_get_stem(neighbour);
  char *path = g_strconcat(stem, OZ_REVIEW_SUFFIX, NULL);
  for (int number = 2;
       g_file_test(path, G_FILE_TEST_EXISTS) && !holds_only_mask(path, open_case, neighbour);
       number++) {
    g_free(path);
    path = g_strdup_printf("%s_%d" OZ_REVIEW_SUFFIX, stem, number);
  }
  return path;
}
