/* The XML label table of Caret and Connectome Workbench, which TotalSegmentator writes too. */
#pragma once

#include "engine/volume/oz-structure.h"

/* OzStructure for each entry but the background's. */
GPtrArray *oz_caret_table_parse(const char *text, size_t length, GError **error);
