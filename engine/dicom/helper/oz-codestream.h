/* One compressed frame. */
#pragma once

#include "engine/dicom/helper/oz-gdcm.h"

#define OZ_CODESTREAM_MARK 8

/* Whether these OZ_CODESTREAM_MARK bytes start a codestream of the JPEG family. */
gboolean oz_codestream_opens(const guint8 *bytes);

/* Leaves the frame in `pixels`, in the type of oz_pixel_format_scalar(). */
OzDicomStatus oz_codestream_decode(const OzGdcmFile *file, const GByteArray *stream,
                                   const OzPixelFormat *format, GByteArray *pixels);
