#include "engine/edit/oz-recovery.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/io/oz-io.h"

OzJournalContents *oz_recovery_read(OzJournalFile *file, GError **error) {
  g_autoptr(GBytes) bytes = oz_journal_file_read(file, error);
  return bytes != NULL ? oz_journal_contents_parse(bytes, error) : NULL;
}

static gboolean is_beside(const OzJournalContents *record, const OzJournalFile *file) {
  g_autofree char *name = oz_journal_file_get_name(file);
  return g_strcmp0(record->beside, name) == 0;
}

OzJournalContents *oz_recovery_read_first(GPtrArray *files, OzJournalContents **prior,
                                          GError **error) {
  OzJournalContents *first = oz_recovery_read(files->pdata[0], error);
  for (guint i = 1; first != NULL && i < files->len; i++) {
    g_autoptr(OzJournalContents) other =
        is_beside(first, files->pdata[i]) ? oz_recovery_read(files->pdata[i], NULL) : NULL;
    if (other == NULL || !is_beside(other, files->pdata[0]) || other->has_prior == first->has_prior)
      continue;
    g_ptr_array_insert(files, first->has_prior ? 1 : 0, g_ptr_array_steal_index(files, i));
    *prior = first->has_prior ? g_steal_pointer(&other) : g_steal_pointer(&first);
    return first != NULL ? first : g_steal_pointer(&other);
  }
  return first;
}

/* The demo's truth comes from the journal like any other. */
static OzCase *open_image(const OzJournalContents *record, const char *path,
                          GCancellable *cancellable, GError **error) {
  OzCase *open_case = path != NULL ? oz_case_open(path, &(OzIoOptions){.answers = record->answers},
                                                  cancellable, error)
                                   : oz_case_open_demo(cancellable, error);
  while (open_case != NULL && open_case->layers->len > 0)
    oz_case_remove_layer(open_case, open_case->layers->pdata[0]);
  return open_case;
}

/* NULL when nothing has changed. A file that has been moved can well have another date. */
static const char *describe_image_change(const OzJournalContents *record, const OzCase *open_case,
                                         gboolean has_moved) {
  const OzImageSignature now = oz_image_signature_take(open_case->image, open_case->path);
  if (now.sample != record->signature.sample)
    return _("The scan is not the one on which the masks were drawn: its voxels have changed. "
             "Check that they still fit.");
  if (!has_moved && !oz_file_stamp_equal(now.stamp, record->signature.stamp))
    return _("The scan’s file has been written since the masks were drawn. Check that they still "
             "fit.");
  return NULL;
}

static void restore_file_state(OzMaskLayer *layer, const OzRecordedMask *recorded,
                               GPtrArray *notes) {
  oz_mask_layer_mark_edited(layer);
  oz_mask_layer_mark_saved(layer, recorded->path);
  const gboolean has_changed = !oz_file_stamp_equal(layer->stamp, recorded->stamp);
  layer->stamp = recorded->stamp;
  layer->is_partial = recorded->partial;
  if (layer->role == OZ_ROLE_MASK && (recorded->unsaved || has_changed))
    oz_mask_layer_mark_unsaved(layer);
  if (!has_changed)
    return;
  g_autofree char *name = g_filename_display_basename(recorded->path);
  char *note = g_strdup_printf(
      _("“%s” has changed or gone since. What you see is what was open before, not that file."),
      name);
  g_ptr_array_add(layer->warnings,
                  g_strdup(_("Its file has changed or gone since. What you see is what was open "
                             "before, not that file.")));
  g_ptr_array_add(notes, note);
}

static OzMaskLayer *restore_layer(OzImage *image, const OzRecordedMask *recorded, GError **error) {
  g_autoptr(OzMask) mask = oz_recorded_mask_expand(recorded, error);
  if (mask == NULL)
    return NULL;
  if (oz_grid_equal(&mask->grid, &image->grid))
    mask->source = image->source;
  OzMaskLayer *layer = oz_mask_layer_new(image, mask, recorded->role, error);
  if (layer != NULL)
    g_array_append_vals(layer->locked, recorded->locked->data, recorded->locked->len);
  return layer;
}

static gboolean lies_beside_image(const OzMaskLayer *layer) {
  gboolean has_labels = FALSE;
  for (int frame = 0; frame < layer->mask->n_frames; frame++) {
    if (!oz_mask_frame_is_empty(layer->on_image, frame))
      return FALSE;
    has_labels |= !oz_mask_frame_is_empty(layer->mask, frame);
  }
  return has_labels;
}

/* Its alignment holds only for the same voxels. */
static void restore_fusion(OzCase *open_case, const OzRecordedFusion *recorded, GPtrArray *notes,
                           GCancellable *cancellable) {
  g_autoptr(OzImage) image = oz_io_open_image(
      recorded->path, &(OzIoOptions){.answers = recorded->answers}, cancellable, NULL);
  const OzImageSignature now =
      image != NULL ? oz_image_signature_take(image, recorded->path) : (OzImageSignature){0};
  if (image == NULL || now.sample != recorded->signature.sample ||
      !oz_file_stamp_equal(now.stamp, recorded->signature.stamp)) {
    g_ptr_array_add(notes, g_strdup(_("The fused image has changed or gone, and was left out.")));
    return;
  }
  open_case->fusion = oz_fusion_new(image, recorded->path, recorded->answers);
  open_case->fusion->alignment = recorded->alignment;
}

OzCase *oz_recovery_open(const OzJournalContents *record, const char *path, GPtrArray *notes,
                         GCancellable *cancellable, GError **error) {
  g_autoptr(OzCase) open_case =
      open_image(record, path != NULL ? path : record->path, cancellable, error);
  if (open_case == NULL)
    return NULL;
  if (open_case->image->n_frames != record->n_frames) {
    oz_fail(error, OZ_ERROR_MISMATCH, _("The scan no longer has the same number of frames"));
    return NULL;
  }
  const char *image_change = describe_image_change(record, open_case, path != NULL);
  if (image_change != NULL)
    g_ptr_array_add(notes, g_strdup(image_change));

  for (guint i = 0; i < record->masks->len; i++) {
    g_autoptr(OzMaskLayer) layer = restore_layer(open_case->image, record->masks->pdata[i], error);
    if (layer == NULL)
      return NULL;
    if (image_change != NULL && lies_beside_image(layer)) {
      oz_fail(error, OZ_ERROR_MISMATCH,
              _("The scan has changed, and the masks no longer lie on it"));
      return NULL;
    }
    restore_file_state(layer, record->masks->pdata[i], notes);
    if (image_change != NULL && layer->role == OZ_ROLE_MASK)
      g_ptr_array_add(layer->warnings, g_strdup(image_change));
    oz_case_add_layer(open_case, layer);
  }
  for (guint i = 0; i < record->masks->len; i++)
    if (((const OzRecordedMask *)record->masks->pdata[i])->current)
      oz_case_select_layer(open_case, open_case->layers->pdata[i]);
  oz_findings_unref(open_case->findings);
  open_case->findings = oz_findings_ref(record->findings);
  if (record->findings_are_saved)
    oz_case_mark_findings_saved(open_case, record->findings);
  if (record->fusion.path != NULL)
    restore_fusion(open_case, &record->fusion, notes, cancellable);
  return g_steal_pointer(&open_case);
}

static char *find_free_name(const char *folder, const char *what, const char *suffix) {
  for (int number = 1;; number++) {
    g_autofree char *name = g_strdup_printf("recovered_%s_%d%s", what, number, suffix);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
  }
}

static gboolean export_findings(const OzFindings *findings, const char *folder, GError **error) {
  g_autoptr(JsonNode) node = json_node_new(JSON_NODE_OBJECT);
  json_node_take_object(node, oz_findings_to_json(findings));
  g_autofree char *text = json_to_string(node, TRUE);
  g_autofree char *path = find_free_name(folder, "findings", ".json");
  return g_file_set_contents(path, text, -1, error);
}

gboolean oz_recovery_export(const OzJournalContents *record, const char *folder, GError **error) {
  for (guint i = 0; i < record->masks->len; i++) {
    const OzRecordedMask *recorded = record->masks->pdata[i];
    if (!recorded->unsaved)
      continue;
    g_autoptr(OzMask) mask = oz_recorded_mask_expand(recorded, error);
    g_autofree char *path = find_free_name(folder, "mask", ".nii.gz");
    if (mask == NULL || !oz_io_save_mask(mask, path, NULL, error))
      return FALSE;
  }
  return oz_findings_is_empty(record->findings) || export_findings(record->findings, folder, error);
}
