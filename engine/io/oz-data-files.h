/* The files that a NRRD or MetaImage header names for its voxels. A header from elsewhere must not
 * pull an unrelated file into a result that is then passed on, so a doubtful name is a question. */
#pragma once

#include "engine/io/oz-volume-header.h"

/* `value` is one name; a pattern with its first, last and step, as in "slice%03d.raw 1 40 1"; or
 * "LIST", which makes each line of `rest` a name. */
gboolean oz_data_files_add(OzDataLayout *layout, const char *header_path, const char *value,
                           const char *rest, GError **error);

/* Asks OZ_QUESTION_DATA_FILE unless all are plainly the header's own, or `answers` trust them. */
gboolean oz_data_files_check(const OzDataLayout *layout, const char *header_path,
                             const char *answers, GError **error);
