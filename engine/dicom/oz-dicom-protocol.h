/* Between the programs and their DICOM helpers, which are always of one build.
 *
 * A helper answers each request with a reply and that reply's content, and exits when its parent
 * has gone. */
#pragma once

#include <glib.h>

#include "engine/os/oz-path.h"
#include "engine/volume/oz-scalar.h"

/* How a file stores its frames, of one sample a pixel. */
typedef struct {
  int columns, rows, n_frames;
  int bits_allocated, bits_stored, high_bit;
  gboolean is_signed, is_float;
} OzPixelFormat;

typedef struct {
  enum {
    OZ_ASK_HEADER, /* the content is a data set, which has PIXEL_DATA if the file does */
    OZ_ASK_VOXELS, /* a frame is the content, or else goes to `offset` in the shared memory, and the
                    * content is its OzPixelRange */
    OZ_ASK_RUNS,   /* the content is a frame's OzPixelRun, but for those of zero */
  } kind;
  char path[OZ_PATH_SIZE];
  /* A packed file is unpacked by the parent, and that many bytes of it follow the request. The
   * helper keeps them for further requests, which say that they are `held`. */
  size_t unpacked_size;
  gboolean is_held;
  OzPixelFormat format;
  int frame;
  size_t offset;
  gboolean as_content;
  gboolean rescale; /* to floats; else voxels keep the type of oz_pixel_format_scalar() */
  gboolean use_lut; /* with `rescale`: the values first go through the file's modality LUT */
  double slope, intercept;
} OzDicomRequest;

typedef enum {
  OZ_DICOM_DONE,
  OZ_DICOM_DAMAGED,
  OZ_DICOM_CUT_SHORT,
  OZ_DICOM_UNKNOWN_SYNTAX, /* the content is its UID */
  OZ_DICOM_SYSTEM_ERROR,
} OzDicomStatus;

typedef struct {
  OzDicomStatus status;
  int system_error; /* an errno */
  size_t size;      /* of the content */
} OzDicomReply;

/* Of the values as they were written. It holds only for whole numbers. */
typedef struct {
  double low, high;
} OzPixelRange;

/* Equal pixels in a row. */
typedef struct {
  guint16 x, y, length, value;
} OzPixelRun;

static inline OzScalar oz_pixel_format_scalar(const OzPixelFormat *format) {
  if (format->is_float)
    return format->bits_allocated == 32 ? OZ_FLOAT32 : OZ_FLOAT64;
  if (format->bits_allocated <= 8)
    return format->is_signed ? OZ_INT8 : OZ_UINT8;
  if (format->bits_allocated == 16)
    return format->is_signed ? OZ_INT16 : OZ_UINT16;
  return format->is_signed ? OZ_INT32 : OZ_UINT32;
}

/* The helper's whole life. Returns its exit status. */
int oz_dicom_helper_main(void);

/* Ends the helper with a reply that says so, unless the file asked for an absurd amount. */
void oz_dicom_helper_out_of_memory(size_t size);
