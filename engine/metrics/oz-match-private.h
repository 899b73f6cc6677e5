/* What finding a pairing and proposing one share: the labels, as far as names tell of them. */
#pragma once

#include "engine/metrics/oz-compare-private.h"

/* Dice below which two labels are unrelated, from which they are probably one structure, and from
 * which they look like one. */
#define OZ_UNRELATED 0.1
#define OZ_RELATED 0.25
#define OZ_ALIKE 0.5

typedef struct {
  const OzTerm *term; /* or NULL */
  char *identity;     /* equal for names of equal meaning; NULL for no name, or "Segment 3" */
  gboolean by_name;   /* paired so */
  int slot;           /* equal for the labels of both sides that are paired; 0 without a partner */
  double dice;        /* the best with any partner */
} OzCandidate;

typedef struct {
  OzPairing *pairing;
  OzCandidate *sides[OZ_N_ROLES]; /* OZ_N_LABELS each */
} OzMatch;

/* Starts the pairing's mapping afresh, with the pairs that names give. */
OzMatch oz_match_by_name(OzPairing *pairing);
void oz_match_clear(OzMatch *self);

/* At most one of the two can have a partner already. */
void oz_match_pair(OzMatch *self, guint16 from, guint16 to);

/* Gives the mask's remaining labels no partner. */
void oz_match_finish(OzMatch *self);

gboolean oz_match_is_paired(const OzMatch *self, const OzOverlap *overlap);

/* Whether both labels have names, and different ones. */
gboolean oz_match_names_differ(const OzMatch *self, const guint16 labels[OZ_N_ROLES]);

/* Whether the names leave it open that these are one structure. */
gboolean oz_match_may_pair(const OzMatch *self, const guint16 labels[OZ_N_ROLES]);

/* Of two labels; 0 where either is the background. */
double oz_match_dice(const OzPairing *pairing, const OzOverlap *overlap);

static inline const OzOverlap *oz_match_overlap(const OzMatch *self, guint i) {
  return &g_array_index(self->pairing->overlaps, OzOverlap, i);
}

static inline OzCandidate *oz_match_candidate(const OzMatch *self, const OzOverlap *overlap,
                                              OzRole role) {
  return &self->sides[role][overlap->labels[role]];
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzMatch, oz_match_clear)
