/* An open file, whose frames are read one at a time, so that a large multi-frame file never has to
 * fit in the helper's memory. */
#pragma once

#include "engine/dicom/helper/oz-gdcm.h"
#include "engine/os/oz-file.h"

typedef struct {
  char *path;
  OzFile *file;
  char *bytes; /* the whole file, where it is read from memory instead */
  goffset size;
  OzGdcmFile *gdcm;
  char syntax_uid[OZ_SYNTAX_UID_SIZE];
  GArray *fragments; /* of compressed pixels, once a frame has been asked for */
} OzFrameReader;

/* After OZ_DICOM_SYSTEM_ERROR, errno says why. Close `frames` whatever the result. */
OzDicomStatus oz_frame_reader_open(OzFrameReader *frames, const char *path);
/* The same for a file in memory. Takes `bytes`. */
OzDicomStatus oz_frame_reader_open_bytes(OzFrameReader *frames, const char *path, char *bytes,
                                         size_t size);
void oz_frame_reader_close(OzFrameReader *frames);

gboolean oz_frame_reader_has_pixels(const OzFrameReader *frames);

/* Leaves a frame's stored values in `pixels`, in the type of oz_pixel_format_scalar(). */
OzDicomStatus oz_frame_reader_read(OzFrameReader *frames, const OzPixelFormat *format, int frame,
                                   GByteArray *pixels);
