/* An open file, whose frames are read one at a time, so that a large multi-frame file never has to
 * fit in the helper's memory. */
#pragma once

#include "dicom/helper/oz-gdcm.h"

typedef struct {
  char *path;
  int descriptor;
  goffset size;
  OzGdcmFile *gdcm;
  GArray *fragments; /* of compressed pixels, once a frame has been asked for */
} OzFrames;

/* After OZ_DICOM_SYSTEM_ERROR, errno says why. Close `frames` whatever the result. */
OzDicomStatus oz_frames_open(OzFrames *frames, const char *path);
void oz_frames_close(OzFrames *frames);

gboolean oz_frames_has_pixels(const OzFrames *frames);

/* Leaves a frame's stored values in `pixels`, in the type of oz_pixel_format_scalar(). */
OzDicomStatus oz_frames_read(OzFrames *frames, const OzPixelFormat *format, int frame,
                             GByteArray *pixels);
