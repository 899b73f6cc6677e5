/* A cohort's protocol: the structures that its cases are labelled with, and which of them every
 * case must have. */
#pragma once

#include "engine/labels/oz-label-set.h"
#include "engine/volume/oz-mask.h"

/* Well away from the small numbers, which a later mask's labels without names may need. */
#define OZ_PROTOCOL_FAR_SPARE 32768

typedef struct {
  GPtrArray *structures; /* OzStructure by rising number */
  OzLabelSet required;
  GPtrArray *former_names; /* OzStructure, each with the number of the one that it is now */
  guint16 first_spare;     /* for a structure whose own number is taken; 0 for after the highest */
} OzProtocol;

/* Takes `structures`, and sorts them. */
OzProtocol *oz_protocol_new(GPtrArray *structures);
OzProtocol *oz_protocol_copy(const OzProtocol *self);
void oz_protocol_free(OzProtocol *self);

/* Says that masks which have `former` mean the structure with this number. */
void oz_protocol_add_former_name(OzProtocol *self, guint16 number, const OzStructure *former);

/* Fails for a structure without a name, and for a name or number that is there twice. */
gboolean oz_protocol_validate(const OzProtocol *self, GError **error);

/* As JSON. */
char *oz_protocol_to_text(const OzProtocol *self);
OzProtocol *oz_protocol_parse(const char *text, GError **error);

/* The same for "Kidney_R" and "right kidney", but not for "Tumor 1" and "Tumor 2". NULL for a name
 * that says nothing. */
char *oz_protocol_identify(const OzStructure *structure);

/* Whether one number can stand for both, as for "tumor" and "liver tumor". */
gboolean oz_protocol_names_agree(const OzStructure *a, const OzStructure *b);

/* Its entry for a mask's structure: by name or former name, or by number where the names allow.
 * Else NULL. */
const OzStructure *oz_protocol_find(const OzProtocol *self, const OzStructure *structure);

/* These change a mask, which must not be shared yet. */

/* Gives its structures the protocol's numbers, names and colours. Those that the protocol lacks
 * join that, under their own numbers where those are free. */
void oz_protocol_absorb(OzProtocol *self, OzMask *mask);

/* Adds the structures that an absorbed mask lacks. */
void oz_protocol_give_structures(const OzProtocol *self, OzMask *mask);

/* Does both, and leaves the protocol as it is. */
void oz_protocol_apply(const OzProtocol *self, OzMask *mask);

/* Gives each voxel the label that `map`, which has one for every number, says. */
void oz_protocol_relabel(OzMask *mask, const guint16 *map);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzProtocol, oz_protocol_free)
