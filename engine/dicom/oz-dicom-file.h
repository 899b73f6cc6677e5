/* Finding DICOM files, and reading their headers. */
#pragma once

#include "engine/dicom/oz-dataset.h"
#include "engine/dicom/oz-decoder-pool.h"

typedef struct {
  char *path;
  GBytes *header;    /* NULL when it could not be read... */
  GError *problem;   /* ...for this reason */
  OzDataset dataset; /* of `header` */
} OzDicomFile;

#define OZ_ANY_DEPTH 32

/* Whether it is a folder or a ZIP file, which is read as one. */
gboolean oz_dicom_is_folder(const char *path);

/* Adds the path of every file in `folder`, and `depth` levels below it, that starts as DICOM does,
 * in order of name. Stops once there are `most`. A ZIP file is searched at every depth. */
gboolean oz_dicom_find_files(const char *folder, int depth, guint most, GPtrArray *paths,
                             GCancellable *cancellable, GError **error);

/* An OzDicomFile for each path, also for the damaged ones. */
GPtrArray *oz_dicom_read_files(OzDecoderPool *decoders, const GPtrArray *paths, double progress,
                               GError **error);

/* An array of that one file, whose damage is an error. */
GPtrArray *oz_dicom_read_file(OzDecoderPool *decoders, const char *path, GError **error);

/* The SOP class and instance. Anonymisers can leave them only in the file's meta information. */
const char *oz_dicom_file_class(const OzDicomFile *file);
const char *oz_dicom_file_instance(const OzDicomFile *file);

gboolean oz_dicom_file_is_seg(const OzDicomFile *file);
gboolean oz_dicom_file_is_rtstruct(const OzDicomFile *file);

/* For messages: its path below the folder `opened`, or else its name. */
char *oz_dicom_file_name(const OzDicomFile *file, const char *opened);
