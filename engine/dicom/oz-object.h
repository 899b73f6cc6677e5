/* A new DICOM object about a scan, which DCMTK writes in its helper process. Attributes can be put
 * in any order, and one that is put again takes the later value.
 *
 *   g_autoptr(OzObject) object = oz_object_new(image, &kind);
 *   oz_object_begin_item(object, OZ_TAG_ROIS);
 *   oz_object_put_text(object, OZ_TAG_ROI_NAME, name);
 *   oz_object_end_item(object);
 *   oz_object_save(object, path, warnings, cancellable, error);
 */
#pragma once

#include <gio/gio.h>

#include "engine/dicom/oz-dataset.h"
#include "engine/volume/oz-image.h"

typedef struct _OzObject OzObject;

typedef struct {
  const char *class_uid, *modality, *description;
  int series_number;
  gboolean is_implicit;  /* in its value representations */
  OzDicomTag date, time; /* under which it says when it was made */
} OzObjectKind;

/* Whether an object can refer to this image, which may be NULL. */
gboolean oz_object_check_source(const OzImage *image, GError **error);

/* Whether this file is a DICOM object that Organza made, and so no slice of a scan. */
gboolean oz_object_recognise(const char *path);

/* It starts as the only instance of a new series, in the image's study and with its patient. */
OzObject *oz_object_new(const OzImage *image, const OzObjectKind *kind);
void oz_object_free(OzObject *self);

/* A value, or several, as DICOM spells them. */
void oz_object_put(OzObject *self, OzDicomTag tag, const char *value);
/* Anybody's words, as one value that is no longer than the attribute allows. */
void oz_object_put_text(OzObject *self, OzDicomTag tag, const char *text);
void oz_object_put_numbers(OzObject *self, OzDicomTag tag, const double *values, size_t count);
void oz_object_put_number(OzObject *self, OzDicomTag tag, double value);
void oz_object_put_bytes(OzObject *self, OzDicomTag tag, const void *data, size_t size);

/* The image's UIDs. Where an anonymiser has removed one, a new one stands in, with a warning. */
void oz_object_put_study(OzObject *self, OzDicomTag tag);
void oz_object_put_frame_of_reference(OzObject *self, OzDicomTag tag);
void oz_object_put_source_series(OzObject *self, OzDicomTag tag, const OzSourceSlice *slice);

/* Adds an item to a sequence. Until it ends, all that is put goes into it. */
void oz_object_begin_item(OzObject *self, OzDicomTag sequence);
void oz_object_end_item(OzObject *self);
void oz_object_put_empty_sequence(OzObject *self, OzDicomTag sequence);

typedef struct {
  const char *value, *scheme, *meaning;
} OzConcept;

/* Each adds one item. The second refers to the slice's file, and with `names_frame` to its frame in
 * that. */
void oz_object_add_concept(OzObject *self, OzDicomTag sequence, OzConcept concept);
void oz_object_add_source(OzObject *self, OzDicomTag sequence, const OzSourceSlice *slice,
                          gboolean names_frame);
/* Adds an item for each of the image's files in the series of `slice`. */
void oz_object_add_source_files(OzObject *self, OzDicomTag sequence, const OzSourceSlice *slice);

/* The first OzSourceSlice of each series that went into the image. */
GPtrArray *oz_object_list_source_series(const OzObject *self);

/* Whole or not at all. `warnings` can be NULL. The error does not name the file. */
gboolean oz_object_save(const OzObject *self, const char *path, GPtrArray *warnings,
                        GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzObject, oz_object_free)
