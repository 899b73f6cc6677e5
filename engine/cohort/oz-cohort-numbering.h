/* The numbers and colours that a cohort gives its structures, so that a label means the same in
 * every case. They start from its protocol, its dataset.json, and then its model; a structure that
 * is met later keeps its number where that is free. The truths have their own, since they pair with
 * the masks by name. What has been added is kept in the folder of results, under its lock. */
#pragma once

#include "engine/cohort/oz-worklist.h"

/* Reads the dataset.json, and the names in the folders of one file for each structure. */
void oz_cohort_start_numbering(OzCohort *cohort, const OzCohortSettings *settings);

/* The masks' OzStructure that have names, by rising number: the protocol's, once one is stored. */
GPtrArray *oz_cohort_list_structures(const OzCohortCase *cohort_case, const OzWorklist *worklist);

/* A copy of the stored protocol, or else one of those structures that requires none. */
OzProtocol *oz_cohort_get_protocol(const OzCohortCase *cohort_case, const OzWorklist *worklist);

/* Names the labels that have no names as the cohort's dataset.json does, so that they keep their
 * meaning when a protocol gives other numbers. The mask must not be shared yet. */
void oz_cohort_name_bare_labels(const OzCohortCase *cohort_case, OzRole role, OzMask *mask);

/* Whether masks take the protocol's numbers as they open. A pairing that was made by hand goes by
 * the numbers in their files. */
gboolean oz_cohort_applies_protocol(const OzWorklist *worklist);

/* Adds what is new among a mask's structures. Returns a sentence on those that contradict the
 * numbering, or NULL. */
char *oz_cohort_check_numbering(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                OzRole role, const OzMask *mask);

/* The same for a NIfTI or .seg.nrrd file, from its header alone. `path` can be NULL.
 * `is_models` says that it is as the cohort's model wrote it, which a header cannot show. */
char *oz_cohort_check_file_numbering(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                     OzRole role, const char *path, gboolean is_models);

/* Whether it is a folder of one file for each structure, where the numbers only count the files. */
gboolean oz_cohort_case_file_is_folder(const OzCohortCaseFile *file);

/* For a mask that was read from such a folder, and is not shared yet. */
void oz_cohort_renumber(const OzCohortCase *cohort_case, const OzWorklist *worklist, OzRole role,
                        OzMask *mask);

/* A number that neither the cohort nor `mask`, which can be NULL, has used. 0 when there is none.
 */
guint16 oz_cohort_suggest_number(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                 const OzMask *mask);

/* Gives `structure` the number and colour that its name has in the cohort, which it joins if it is
 * new. It is about to replace the label `own` of `mask`, or with 0 to be added. The number can then
 * be that of a structure of `mask`, which is the same one. */
gboolean oz_cohort_number_structure(const OzCohortCase *cohort_case, const OzWorklist *worklist,
                                    const OzMask *mask, guint16 own, OzStructure *structure,
                                    GError **error);
