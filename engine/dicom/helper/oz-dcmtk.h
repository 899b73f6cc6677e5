/* Our data sets as DCMTK's, and back. This header is C++, for the DCMTK helper alone. */
#pragma once

#include <glib.h>

#include <string>

extern "C" {
#include "engine/dicom/oz-dataset.h"
#include "engine/dicom/oz-dcmtk-protocol.h"
}

class DcmItem;

/* The attributes can come in any order. One that comes again replaces its value, or adds to its
 * sequence. One of VR OB holds bytes, and no text. */
bool oz_dcmtk_fill(DcmItem &item, OzDataset dataset);

/* As UTF-8 without padding or control characters; empty when it is absent. */
std::string oz_dcmtk_text(DcmItem &item, guint32 tag);
