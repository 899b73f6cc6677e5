/* A file's attributes in the form of oz-dataset.h. */
#pragma once

#include "engine/dicom/helper/oz-gdcm.h"

gboolean oz_header_pack(const OzGdcmFile *file, GByteArray *buffer);
