/* Structures in header extensions: our own JSON, which docs/development/stored-formats.md defines,
 * and Caret's XML. An extension is its size, a multiple of 16, and a code, 32 bits each, and then
 * its content. */
#include "engine/io/oz-nifti-private.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/io/oz-caret-table.h"
#include "engine/io/oz-mask-metadata.h"

#define JSON_MARK "\"" OZ_MASK_METADATA_MEMBER "\""
#define XML_MARK "<LabelTable"
#define PREFIX_BYTES 8

/* Sets *text to the first extension that holds `mark`, if one does. The code is no guide: like
 * ours, TotalSegmentator's is 0. */
static gboolean find_extension(const OzVolumeHeader *header, const char *mark, char **text,
                               GError **error) {
  gsize total = 0;
  const char *extensions =
      header->extensions != NULL ? g_bytes_get_data(header->extensions, &total) : NULL;
  for (size_t start = 0; start + PREFIX_BYTES <= total;) {
    guint32 size;
    memcpy(&size, extensions + start, sizeof size);
    size = header->layout.swapped ? GUINT32_SWAP_LE_BE(size) : size;
    if (size == 0)
      break; /* padding up to the voxels */
    if (size < PREFIX_BYTES || size > total - start)
      return oz_fail(error, OZ_ERROR_CORRUPT, _("A header extension has an impossible size"));
    const char *content = extensions + start + PREFIX_BYTES;
    if (g_strstr_len(content, size - PREFIX_BYTES, mark) != NULL) {
      *text = g_strndup(content, size - PREFIX_BYTES);
      break;
    }
    start += size;
  }
  return TRUE;
}

static gboolean read_extensions(OzMask *mask, const guint64 *counts, const OzVolumeHeader *header,
                                GError **error) {
  g_autofree char *text = NULL;
  if (!find_extension(header, JSON_MARK, &text, error))
    return FALSE;
  if (text != NULL)
    return oz_mask_metadata_read(mask, counts, text, error);
  if (!find_extension(header, XML_MARK, &text, error))
    return FALSE;
  if (text == NULL)
    return TRUE;
  g_autoptr(GPtrArray) structures = oz_caret_table_parse(text, strlen(text), error);
  for (guint i = 0; structures != NULL && i < structures->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(structures->pdata[i]));
  return structures != NULL;
}

gboolean oz_nifti_has_structures(const OzVolumeHeader *header) {
  g_autofree char *json = NULL, *xml = NULL;
  return find_extension(header, JSON_MARK, &json, NULL) &&
         find_extension(header, XML_MARK, &xml, NULL) && (json != NULL || xml != NULL);
}

void oz_nifti_read_structures(OzMask *mask, const guint64 *counts, const OzVolumeHeader *header) {
  g_autoptr(GError) error = NULL;
  if (!read_extensions(mask, counts, header, &error))
    g_ptr_array_add(mask->warnings,
                    g_strdup_printf(_("The labels were read without their names and colours. %s."),
                                    error->message));
}

GBytes *oz_nifti_structures_encode(const OzMask *mask, const guint64 *counts) {
  g_autofree char *text = oz_mask_metadata_write(mask, counts);
  size_t size = (PREFIX_BYTES + strlen(text) + 16) / 16 * 16;
  const gint32 prefix[] = {(gint32)size, NIFTI_ECODE_IGNORE};
  char *extension = g_malloc0(size);
  memcpy(extension, prefix, PREFIX_BYTES);
  g_strlcpy(extension + PREFIX_BYTES, text, size - PREFIX_BYTES);
  return g_bytes_new_take(extension, size);
}
