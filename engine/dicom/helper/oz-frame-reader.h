/* An open file, whose frames are read one at a time, so that a large multi-frame file never has to
 * fit in the helper's memory. */
#pragma once

#include "engine/dicom/helper/oz-gdcm.h"
#include "engine/os/oz-file.h"

typedef struct {
  char *path;
  OzFile *file;
  goffset size;
  OzGdcmFile *gdcm;
  GArray *fragments; /* of compressed pixels, once a frame has been asked for */
} OzFrameReader;

/* After OZ_DICOM_SYSTEM_ERROR, errno says why. Close `frames` whatever the result. */
OzDicomStatus oz_frame_reader_open(OzFrameReader *frames, const char *path);
void oz_frame_reader_close(OzFrameReader *frames);

gboolean oz_frame_reader_has_pixels(const OzFrameReader *frames);

/* Leaves a frame's stored values in `pixels`, in the type of oz_pixel_format_scalar(). */
OzDicomStatus oz_frame_reader_read(OzFrameReader *frames, const OzPixelFormat *format, int frame,
                                   GByteArray *pixels);
