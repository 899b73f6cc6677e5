/* Saving a mask that comes from a folder of results, whether or not its cohort is open. */
#pragma once

#include "engine/cohort/oz-worklist.h"
#include "engine/edit/oz-saving.h"

/* The folder of results that has this file as a case's mask or correction, or NULL. Sets `*id`,
 * unless that is NULL, to the case's. */
char *oz_correction_find_results(const char *path, char **id);

/* The place of the correction or consensus that this file is, or NULL for any other file. */
char *oz_correction_find_place(const char *path);

/* This user's correction's path if saving this mask should go there, else NULL. A model's mask in
 * any folder of results stays as it is, and so does another annotator's. Makes the folders. */
char *oz_correction_choose_path(const OzCase *open_case, const OzMaskLayer *layer);

/* As oz_case_suggest_mask_path(), but never in a folder of scans, where other programs would take
 * the mask for one. In a cohort it is among the results, whose folder for it this makes. */
char *oz_correction_suggest_mask_path(const OzCase *open_case);

/* As oz_saving_write(), but a correction or consensus also goes into its case's history. */
gboolean oz_correction_write(OzSaving *saving, GError **error);

/* Saves a mask that is in no window in a place, and logs that. Returns the changed worklist. */
OzWorklist *oz_correction_store(const OzWorklist *worklist, const char *id, OzDigest scan_id,
                                const char *place, const OzMask *mask, GError **error);

/* The change that says who has just saved the file of a place, which it borrows. It marks the case
 * as corrected if the file `is_edited` and the review allows. */
OzWorklistChange oz_correction_describe_save(const OzWorklist *worklist, const char *id,
                                             OzDigest scan_id, const char *place,
                                             gboolean is_edited);

/* After a mask was saved outside its cohort. If it went to a case's correction, marks that case and
 * updates cases.csv. */
gboolean oz_correction_note_saved(const OzMaskLayer *layer, GError **error);
