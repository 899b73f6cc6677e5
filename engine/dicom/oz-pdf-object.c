#include "engine/dicom/oz-pdf-object.h"

#include "engine/dicom/oz-object.h"

static const OzObjectKind kind = {OZ_STORAGE "104.1",          "DOC",
                                  "Segmentation report",       903,
                                  .date = OZ_TAG_CONTENT_DATE, OZ_TAG_CONTENT_TIME};

gboolean oz_pdf_object_write(const OzImage *image, GBytes *pdf, const char *path,
                             GPtrArray *warnings, GCancellable *cancellable, GError **error) {
  if (!oz_object_check_source(image, error))
    return FALSE;
  g_autoptr(OzObject) object = oz_object_new(image, &kind);
  g_autoptr(GPtrArray) series = oz_object_list_source_series(object);
  for (guint i = 0; i < series->len; i++)
    oz_object_add_source_files(object, OZ_TAG_SOURCE_INSTANCES, series->pdata[i]);
  oz_object_put(object, OZ_TAG_ACQUISITION_DATE_TIME, "");
  oz_object_put(object, OZ_TAG_CONVERSION_TYPE, "WSD");
  oz_object_put(object, OZ_TAG_BURNED_IN, "YES");
  oz_object_put(object, OZ_TAG_DOCUMENT_TITLE, kind.description);
  oz_object_add_concept(object, OZ_TAG_CONCEPT_NAME,
                        (OzConcept){"126000", "DCM", "Imaging Measurement Report"});
  oz_object_put(object, OZ_TAG_DOCUMENT_TYPE, "application/pdf");
  oz_object_put_number(object, OZ_TAG_DOCUMENT_LENGTH, (double)g_bytes_get_size(pdf));
  oz_object_put_bytes(object, OZ_TAG_DOCUMENT, g_bytes_get_data(pdf, NULL), g_bytes_get_size(pdf));
  return oz_object_save(object, path, warnings, cancellable, error);
}
