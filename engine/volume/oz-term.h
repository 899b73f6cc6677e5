/* The anatomy that we know by name, however a file spells it. */
#pragma once

#include <glib.h>

typedef enum { OZ_LATERALITY_NONE, OZ_LATERALITY_LEFT, OZ_LATERALITY_RIGHT } OzLaterality;

/* A concept of SNOMED CT. As in DICOM, a paired organ's side is a modifier beside it. */
typedef struct {
  const char *value, *meaning;
} OzCode;

typedef struct {
  const char *key;  /* stable, such as "left_kidney" */
  const char *name; /* English; _() translates it */
  guint32 color;    /* 0xRRGGBB */
  OzLaterality laterality;
  OzCode code;
  const char *broader;  /* key of the term that includes it, as "tumor" does "liver_tumor" */
  gboolean is_lesion;   /* counted one by one, and part of the organ that it lies in */
  const char *organ;    /* key of that organ, where the term says */
  const char *whole;    /* English name of an organ together with its lesions */
  const char *synonyms; /* separated by commas */
} OzTerm;

extern const OzTerm oz_terms[];
extern const size_t oz_n_terms;

/* By key, name or synonym, whatever the case, punctuation and word order. The number of a lesion,
 * as in "Tumor 2", does not matter either. NULL when unknown, and for NULL. */
const OzTerm *oz_term_find(const char *wording);

/* What to store for a name that the user typed: the English one where it is a term's in their
 * language, so that it means the same to every reader of the file, and otherwise `typed`. */
const char *oz_term_untranslate(const char *typed);

/* The broadest term with this SNOMED CT code and side, or NULL. */
const OzTerm *oz_term_find_code(const char *value, OzLaterality laterality);

/* A form of a name that is equal for equal words: "Kidney_R" gives "kidney right ". NULL for one
 * like "Segment 3", which says no more than a label's number does. */
char *oz_term_normalise(const char *wording);

/* Whether one of the words is a lesion's, as in "Lung nodule". FALSE for NULL. */
gboolean oz_term_mentions_lesion(const char *wording);
