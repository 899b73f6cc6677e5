/* Saving a mask that comes from a folder of results, whether or not its cohort is open. */
#pragma once

#include "engine/case/oz-case.h"

/* The folder of results that has this file as a case's mask or correction, or NULL. Sets `*id`,
 * unless that is NULL, to the case's. */
char *oz_correction_find_results(const char *path, char **id);

/* The correction's path if saving this mask should go there, else NULL. A model's mask in any
 * folder of results stays as it is. */
char *oz_correction_choose_path(const OzCase *open_case, const OzMaskLayer *layer);

/* After a mask was saved outside its cohort. If it went to a case's correction, marks that case and
 * updates cases.csv. */
gboolean oz_correction_note_saved(const OzMaskLayer *layer, GError **error);
