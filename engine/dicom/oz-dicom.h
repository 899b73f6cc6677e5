/* DICOM: series as images, SEG and RTSTRUCT as masks, and masks as SEG. These block, so the window
 * calls them from a worker. An error can be a question (oz-question.h). Errors do not name `path`;
 * they do name a file inside a folder. No message or warning holds a patient's identity. */
#pragma once

#include <gio/gio.h>

#include "engine/base/oz-progress.h"
#include "engine/base/oz-question.h"
#include "engine/volume/oz-mask.h"

/* A set of slices that opens as one image. Text is UTF-8, never NULL, and can be empty. */
typedef struct {
  char *id; /* for the "series" answer: the series number, with a letter where that is not unique */
  char *modality, *description;
  char *date;         /* of the study, as an image's */
  int patient, study; /* counted from 1 within the list */
  int size[3], n_frames;
  gboolean set_aside; /* a scout, screenshot or stray: opened only when asked for */
  char *number;       /* as `id`, but unique only within its study */
  char *study_description;
  char *patient_name, *patient_id; /* as an image's; these and the date identify a person */
} OzDicomSeries;

void oz_dicom_series_free(OzDicomSeries *series);

/* "512 × 512, 40 slices", translated. */
char *oz_dicom_series_size(const OzDicomSeries *series);

/* All zero is a valid start. */
typedef struct {
  /* "series" is an OzDicomSeries' id or a Series Instance UID. "trust-position" takes a mask from
   * another frame of reference. "threshold" is the least fraction that is inside a SEG. */
  const char *answers;
  const GPtrArray *files; /* the paths within the folder that count, or NULL for all */

  const OzImage *image; /* the scan that a mask is meant for */
  const OzGrid *grid;   /* without one, the grid to draw an RTSTRUCT's contours on */

  OzProgress progress;
} OzDicomOptions;

/* Whether a file starts as DICOM does, or a folder has such a file at any depth. Files without the
 * "DICM" mark are known by their first bytes alone, so ask the other formats first. */
gboolean oz_dicom_recognise(const char *path);

/* Whether it is a ZIP file with such a file, which the functions below then take as a folder. */
gboolean oz_dicom_recognise_zip(const char *path);

/* Whether this file is a SEG or an RTSTRUCT, or a ZIP file with no other DICOM than one of them. */
gboolean oz_dicom_is_mask(const char *path);

/* `path` is a folder, a DICOMDIR or any one file of a series. */
OzImage *oz_dicom_load_image(const char *path, const OzDicomOptions *options,
                             GCancellable *cancellable, GError **error);

/* A SEG or RTSTRUCT, or a folder with one. Returns one OzMask, and further ones for the structures
 * that overlap; the first carries the warnings. All have one grid, which need not be the image's.
 * They have the image's frames when the file says which it belongs to, else one. */
GPtrArray *oz_dicom_load_masks(const char *path, const OzDicomOptions *options,
                               GCancellable *cancellable, GError **error);

/* Whether a SEG can refer to this image, which may be NULL. */
gboolean oz_dicom_check_seg_source(const OzImage *image, GError **error);

/* Whether a SEG on this image would give all of the mask back. It has only the source's slices. */
gboolean oz_dicom_seg_holds_mask(const OzMask *mask, const OzImage *image);

/* Writes one binary SEG, whole or not at all. The masks have the image's grid and frames. Sentences
 * on what the file could not hold are added to `warnings`, unless that is NULL. */
gboolean oz_dicom_save_seg(const OzMask *const *masks, int n_masks, const OzImage *image,
                           const char *path, GPtrArray *warnings, GCancellable *cancellable,
                           GError **error);
