/* What one label number stands for. */
#pragma once

#include <json-glib/json-glib.h>

#include "engine/volume/oz-term.h"

typedef struct {
  guint16 number;        /* never 0, the background */
  char *key;             /* stable and untranslated, such as "left_kidney"; NULL when unknown */
  char *name;            /* as stored, UTF-8; NULL when the file gave none */
  guint32 color;         /* 0xRRGGBB */
  gboolean is_file_name; /* its name is a file's and no term of ours, and so may identify someone */
} OzStructure;

/* Nameless, with a colour that follows from the number. */
OzStructure *oz_structure_new(guint16 number);
OzStructure *oz_structure_new_for_term(guint16 number, const OzTerm *term);
OzStructure *oz_structure_copy(const OzStructure *structure);
void oz_structure_free(OzStructure *structure);

/* By rising number, for an array of pointers to structures. */
int oz_order_structures(const void *a, const void *b);

/* Sets the name, which can be NULL, and the key to that of the term that it names, or to NULL. */
void oz_structure_set_name(OzStructure *structure, const char *name);

/* Plain text for the user: the name, translated if it is one of ours, or "Label 7". */
char *oz_structure_display_name(const OzStructure *structure);

/* The same in no language but the file's, for JSON and CSV, which scripts read. */
char *oz_structure_plain_name(const OzStructure *structure);

/* What its key, or else its name, stands for. NULL when we do not know. */
const OzTerm *oz_structure_term(const OzStructure *structure);

/* Also under a name that is no term of ours, such as "Lung nodule". */
gboolean oz_structure_is_lesion(const OzStructure *structure);

/* Whether it is nnU-Net's label "ignore", which marks the voxels that nobody has annotated. */
gboolean oz_structure_is_ignore(const OzStructure *structure);

/* {"number": 6, "key": "liver", "name": "Liver", "color": "#d9675f"}, as masks and models store it.
 * Only the number is required. */
OzStructure *oz_structure_from_json(JsonObject *object, GError **error);
JsonObject *oz_structure_to_json(const OzStructure *structure);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzStructure, oz_structure_free)
