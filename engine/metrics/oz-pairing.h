/* Which structures of a mask and a truth are the same, with the evidence for it. All of this works
 * on counts, so it is quick whatever the size of the masks. docs/reference/metrics.md has the
 * rules. */
#pragma once

#include "engine/metrics/oz-mapping.h"
#include "engine/metrics/oz-numbering.h"
#include "engine/volume/oz-mask.h"

/* How many voxels have one label in the mask and another in the truth. */
typedef struct {
  guint16 labels[OZ_N_ROLES];
  size_t count;
} OzOverlap;

typedef struct {
  GArray *overlaps;           /* OzOverlap, by the mask's label and then the truth's */
  size_t *counts[OZ_N_ROLES]; /* of each label's voxels */
  GPtrArray *own[OZ_N_ROLES]; /* OzStructure by rising number, for each label listed or drawn */
  const OzNumbering *numberings[OZ_N_ROLES]; /* that name the labels instead, or NULL */
  GPtrArray *structures[OZ_N_ROLES];         /* the numbering's, or else its own */
  GArray *mapping;                           /* mentions each of the mask's structures */
} OzPairing;

/* `overlaps` holds every pair that occurs but that of the backgrounds. The mapping starts empty. */
OzPairing *oz_pairing_new(const GPtrArray *mask_structures, const GPtrArray *truth_structures,
                          GArray *overlaps);
OzPairing *oz_pairing_copy(const OzPairing *self);
void oz_pairing_free(OzPairing *self);

/* NULL goes back to the file's own names. Fails, and changes nothing, when a label is drawn that
 * the numbering lacks. Set or find the mapping afterwards. */
gboolean oz_pairing_set_numbering(OzPairing *self, OzRole role, const OzNumbering *numbering,
                                  GError **error);

void oz_pairing_set_mapping(OzPairing *self, const GArray *mapping);

/* Pairs by name where it can, and else by number, and adds its doubts to `warnings`. FALSE when
 * other numbers would fit far better. */
gboolean oz_pairing_find(OzPairing *self, GPtrArray *warnings);

/* Pairs by name where it can, and else by overlap. */
void oz_pairing_propose(OzPairing *self);

/* When only one side has names, gives the other the numbering that agrees with the overlaps, if
 * one does, and proposes again. */
void oz_pairing_recognise(OzPairing *self);

/* The mapping for a mask that now lists `structures`, one of which may have been added, deleted,
 * renamed or renumbered. NULL when more has changed. Sets `*numbering` to the mask's while the
 * structures are as they were. */
GArray *oz_pairing_carry_over(const OzPairing *self, const GPtrArray *structures,
                              const OzNumbering **numbering);

/* The mapping as text, without the pairs that go without saying. */
char *oz_pairing_to_string(const OzPairing *self);

/* NULL when there is none of that number. */
const OzStructure *oz_pairing_find_structure(const OzPairing *self, OzRole role, guint16 label);

/* For each label of the mask, the Dice of the structure that the mapping makes it part of, with
 * the frames pooled. Free with g_free(). */
double *oz_pairing_measure(const OzPairing *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPairing, oz_pairing_free)
