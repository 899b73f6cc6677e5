/* Naming a file's masks by a label table. */
#include "engine/io/oz-label-table.h"

#include <glib/gi18n-lib.h>

#include "engine/io/oz-io-private.h"

/* In a folder, SEG, RTSTRUCT or .seg.nrrd the names say what a structure is, and the numbers only
 * count them. In a plain volume it is the names that can be out of date. */
gboolean oz_label_table_name_masks(const char *table_path, const char *path, OzMask **masks,
                                   guint n_masks, GError **error) {
  g_autoptr(GPtrArray) table = oz_label_table_load(table_path, error);
  if (table == NULL)
    return FALSE;
  gboolean differs = FALSE;
  for (guint i = 0; i < n_masks; i++)
    differs |= oz_label_table_numbers_otherwise(table, masks[i]);
  g_autoptr(GPtrArray) zipped = oz_io_list_zipped_volumes(path);
  const gboolean by_name = (differs || g_file_test(path, G_FILE_TEST_IS_DIR) || zipped->len > 1) &&
                           oz_io_identify(path) == OZ_CONTENT_MASKS;
  /* Further layers count from 1 again, so the table's numbers are not theirs. */
  guint named = by_name ? 0 : oz_label_table_apply(table, masks[0]);
  for (guint i = 0; by_name && i < n_masks; i++)
    named += oz_label_table_renumber(table, masks[i]);
  if (named == 0)
    g_ptr_array_add(masks[0]->warnings, g_strdup(_("The label table names none of its labels.")));
  else if (differs)
    g_ptr_array_add(masks[0]->warnings,
                    g_strdup(by_name ? _("Its structures were given the label table’s numbers.")
                                     : _("The label table numbers its structures otherwise than "
                                         "the file, whose names it has replaced.")));
  return TRUE;
}

void oz_label_table_name_ignore(const char *path, OzMask *mask) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autofree char *folder = g_path_get_dirname(absolute), *name = g_path_get_basename(folder);
  if (!g_str_has_prefix(name, "labels") && !g_str_equal(name, "gt_segmentations"))
    return;
  g_autofree char *table_path = g_canonicalize_filename("../dataset.json", folder);
  g_autoptr(GPtrArray) table = oz_label_table_load(table_path, NULL);
  for (guint i = 0; table != NULL && i < table->len; i++) {
    const OzStructure *listed = table->pdata[i];
    const OzStructure *own = oz_mask_find_structure(mask, listed->number);
    if (oz_structure_is_ignore(listed) && own != NULL && own->name == NULL)
      oz_mask_set_structure(mask, oz_structure_copy(listed));
  }
}
