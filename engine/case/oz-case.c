#include "engine/case/oz-case.h"

#include <glib/gi18n-lib.h>

#include "engine/os/oz-path.h"
#include "engine/phantom/oz-phantom.h"

#define MASK_SUFFIX ".nii.gz"

/* Letters after the last dot, and ".gz" after those. The end of "scan_1.5" is no suffix. */
#define SUFFIX_PATTERN "\\.[[:alpha:]]+(\\.gz)?$"

OzCase *oz_case_new(OzImage *image, const char *path) {
  OzCase *self = g_new0(OzCase, 1);
  self->image = oz_image_ref(image);
  self->findings = oz_findings_new();
  self->path = g_strdup(path);
  self->layers = g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_layer_unref);
  return self;
}

OzCase *oz_case_open(const char *path, const OzIoOptions *options, GCancellable *cancellable,
                     GError **error) {
  g_autoptr(OzImage) image = oz_io_open_image(path, options, cancellable, error);
  if (image == NULL)
    return NULL;
  OzCase *self = oz_case_new(image, path);
  self->answers = g_strdup(options != NULL ? options->answers : NULL);
  return self;
}

OzCase *oz_case_open_demo(GCancellable *cancellable, GError **error) {
  g_autoptr(OzImage) image = NULL;
  g_autoptr(OzMask) truth = NULL;
  if (!oz_phantom_generate(&image, &truth, cancellable, error))
    return NULL;
  g_autoptr(OzMaskLayer) layer = oz_mask_layer_new(image, truth, OZ_ROLE_TRUTH, error);
  if (layer == NULL)
    return NULL;
  OzCase *self = oz_case_new(image, NULL);
  oz_case_add_layer(self, layer);
  return self;
}

void oz_case_free(OzCase *self) {
  oz_findings_unref(self->findings);
  g_clear_pointer(&self->saved_findings, oz_findings_unref);
  oz_case_set_comparison(self, NULL);
  g_ptr_array_unref(self->layers);
  oz_image_unref(self->image);
  g_free(self->path);
  g_free(self->answers);
  g_clear_pointer(&self->corrections, oz_case_corrections_free);
  g_clear_pointer(&self->fusion, oz_fusion_free);
  g_free(self);
}

OzMaskLayer *oz_case_get_layer(const OzCase *self, OzRole role) {
  return self->current[role];
}

GPtrArray *oz_case_list_masks(const OzCase *self) {
  GPtrArray *masks = g_ptr_array_new();
  for (guint i = 0; self != NULL && i < self->layers->len; i++)
    if (((OzMaskLayer *)self->layers->pdata[i])->role == OZ_ROLE_MASK)
      g_ptr_array_add(masks, self->layers->pdata[i]);
  return masks;
}

GPtrArray *oz_case_list_further_masks(const OzCase *self) {
  GPtrArray *masks = oz_case_list_masks(self);
  for (guint i = masks->len; i-- > 0;)
    if (!((OzMaskLayer *)masks->pdata[i])->stays_on_view ||
        masks->pdata[i] == self->current[OZ_ROLE_MASK])
      g_ptr_array_remove_index(masks, i);
  return masks;
}

void oz_case_add_layer(OzCase *self, OzMaskLayer *layer) {
  g_assert(layer->image == self->image);
  g_ptr_array_add(self->layers, oz_mask_layer_ref(layer));
  oz_case_select_layer(self, layer);
}

void oz_case_select_layer(OzCase *self, OzMaskLayer *layer) {
  if (layer != self->current[layer->role])
    oz_case_set_comparison(self, NULL);
  self->current[layer->role] = layer;
}

void oz_case_remove_layer(OzCase *self, OzMaskLayer *layer) {
  OzRole role = layer->role;
  if (layer == self->current[role]) {
    oz_case_set_comparison(self, NULL);
    self->current[role] = NULL;
    for (guint i = 0; i < self->layers->len; i++) {
      OzMaskLayer *other = self->layers->pdata[i];
      if (other != layer && other->role == role)
        self->current[role] = other;
    }
  }
  g_ptr_array_remove(self->layers, layer);
}

void oz_case_set_comparison(OzCase *self, OzComparison *comparison) {
  g_clear_pointer(&self->comparison, oz_comparison_free);
  self->comparison = comparison;
}

gboolean oz_case_holds_work(const OzCase *self, const OzMaskLayer *layer) {
  return layer->role == OZ_ROLE_MASK && layer->unsaved &&
         (self->path != NULL || oz_mask_layer_is_edited(layer));
}

gboolean oz_case_has_unsaved_findings(const OzCase *self) {
  return self->saved_findings != NULL ? self->findings != self->saved_findings
                                      : !oz_findings_is_empty(self->findings);
}

void oz_case_mark_findings_saved(OzCase *self, const OzFindings *findings) {
  g_autoptr(OzFindings) former G_GNUC_UNUSED = self->saved_findings;
  self->saved_findings = oz_findings_ref(findings);
}

gboolean oz_case_is_unsaved(const OzCase *self) {
  for (guint i = 0; i < self->layers->len; i++)
    if (oz_case_holds_work(self, self->layers->pdata[i]))
      return TRUE;
  return FALSE;
}

static void add_warnings(GStrvBuilder *all, const char *subject, const GPtrArray *warnings) {
  for (guint i = 0; i < warnings->len; i++) {
    /* Translators: what a warning is about, such as "Image", and the warning. */
    g_autofree char *line = g_strdup_printf(_("%s: %s"), subject, (char *)warnings->pdata[i]);
    g_strv_builder_add(all, line);
  }
}

GStrv oz_case_list_warnings(const OzCase *self) {
  g_autoptr(GStrvBuilder) all = g_strv_builder_new();
  add_warnings(all, _("Image"), self->image->warnings);
  if (self->fusion != NULL)
    add_warnings(all, _("Fused image"), self->fusion->image->warnings);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    if (self->current[role] != NULL)
      add_warnings(all, role == OZ_ROLE_TRUTH ? _("Ground truth") : _("Mask"),
                   self->current[role]->warnings);
  if (self->comparison != NULL)
    add_warnings(all, _("Comparison"), self->comparison->warnings);
  return g_strv_builder_end(all);
}

/* Works on bytes, since a file's name need not be UTF-8. */
static char *without_suffix(const char *path) {
  g_autoptr(GRegex) suffix = g_regex_new(SUFFIX_PATTERN, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  return g_regex_replace_literal(suffix, path, -1, 0, "", 0, NULL);
}

char *oz_case_suggest_mask_path(const OzCase *self) {
  g_autofree char *stem = self->path != NULL
                              ? without_suffix(self->path)
                              : g_build_filename(g_get_home_dir(), "synthetic_abdomen", NULL);
  if (oz_path_is_in_cache(stem)) {
    g_autofree char *name = g_path_get_basename(stem);
    g_free(stem);
    stem = g_build_filename(g_get_home_dir(), name, NULL);
  }
  char *path = g_strconcat(stem, "_mask" MASK_SUFFIX, NULL);
  for (int number = 2; g_file_test(path, G_FILE_TEST_EXISTS); number++) {
    g_free(path);
    path = g_strdup_printf("%s_mask_%d" MASK_SUFFIX, stem, number);
  }
  return path;
}

char *oz_case_complete_mask_path(const char *typed) {
  g_autofree char *stem = without_suffix(typed);
  const char *suffix = typed + strlen(stem);
  /* Typing over the name that GTK's chooser selects leaves only ".gz" behind. */
  gboolean incomplete = *suffix == '\0' || g_str_equal(suffix, ".gz");
  return g_strconcat(stem, incomplete ? MASK_SUFFIX : suffix, NULL);
}
