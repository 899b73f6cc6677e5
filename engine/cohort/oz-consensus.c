#include "engine/cohort/oz-consensus.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"

#define MOST_ITERATIONS 10000
#define SETTLED 1e-7 /* the largest change of a sensitivity or specificity in one iteration */

gboolean oz_ratings_check_count(const OzRatings *self, GError **error) {
  if (self->masks->len < 2)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Fewer than two annotators have labelled it"));
  return self->masks->len <= OZ_MOST_ANNOTATORS ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED, _("More than %d annotators have labelled it"),
                 OZ_MOST_ANNOTATORS);
}

guint oz_ratings_get_frame(const OzRatings *self, int frame,
                           const guint16 *labels[OZ_MOST_ANNOTATORS]) {
  guint count = 0;
  for (guint i = 0; i < self->masks->len; i++) {
    const OzMask *mask = self->masks->pdata[i];
    labels[i] =
        mask->n_frames == 1 || !oz_mask_frame_is_empty(mask, frame) ? mask->labels[frame] : NULL;
    count += labels[i] != NULL;
  }
  return count;
}

/* Votes. Voxels with the same votes get the same label, and there are few kinds of them, so all the
 * work is done on those kinds. */

typedef struct {
  guint16 labels[OZ_MOST_ANNOTATORS];
  double n_voxels;
  double probability; /* of `result` */
  guint16 result;
} Votes;

typedef struct {
  const guint16 *labels[OZ_MOST_ANNOTATORS];
  guint n_annotators;
  size_t n_voxels;
  GHashTable *kinds; /* Votes */
} Frame;

static guint hash_votes(gconstpointer data) {
  guint hash = 0;
  for (int i = 0; i < OZ_MOST_ANNOTATORS; i++)
    hash = hash * 31 + ((const Votes *)data)->labels[i];
  return hash;
}

static gboolean votes_equal(gconstpointer a, gconstpointer b) {
  return memcmp(((const Votes *)a)->labels, ((const Votes *)b)->labels,
                sizeof((const Votes *)a)->labels) == 0;
}

static Votes *find_votes(const Frame *frame, size_t voxel) {
  Votes wanted = {0};
  for (guint i = 0; i < frame->n_annotators; i++)
    wanted.labels[i] = frame->labels[i][voxel];
  Votes *votes = g_hash_table_lookup(frame->kinds, &wanted);
  if (votes == NULL)
    g_hash_table_add(frame->kinds, votes = g_memdup2(&wanted, sizeof wanted));
  return votes;
}

/* The first voxel after `start` where anyone's label changes. */
static size_t find_end(const Frame *frame, size_t start) {
  size_t end = MIN(frame->n_voxels, start + 4096);
  for (guint i = 0; i < frame->n_annotators; i++) {
    size_t at = start + 1;
    while (at < end && frame->labels[i][at] == frame->labels[i][start])
      at++;
    end = at;
  }
  return end;
}

static guint count_votes(const Votes *votes, guint n_annotators, guint16 label) {
  guint count = 0;
  for (guint i = 0; i < n_annotators; i++)
    count += votes->labels[i] == label;
  return count;
}

/* Majority */

static void decide_by_majority(Votes *votes, guint n_annotators) {
  if (2 * count_votes(votes, n_annotators, 0) >= n_annotators)
    return;
  guint most = 0;
  for (guint i = 0; i < n_annotators; i++) {
    const guint16 label = votes->labels[i];
    const guint count = label != 0 ? count_votes(votes, n_annotators, label) : 0;
    if (count > most || (count == most && label < votes->result)) {
      most = count;
      votes->result = label;
    }
  }
}

/* STAPLE */

typedef struct {
  guint32 marks; /* a bit for each annotator who gives the label */
  double n_voxels, probability;
  Votes *votes; /* NULL for all the voxels that nobody gives it */
} Pattern;

typedef struct {
  double sensitivity, specificity;
} Skill;

/* Returns the largest change. */
static double estimate_skills(const GArray *patterns, guint n_annotators, Skill *skills) {
  double change = 0;
  for (guint i = 0; i < n_annotators; i++) {
    double inside = 0, found = 0, outside = 0, left = 0;
    for (guint n = 0; n < patterns->len; n++) {
      const Pattern *pattern = &g_array_index(patterns, Pattern, n);
      const double in = pattern->n_voxels * pattern->probability;
      const double out = pattern->n_voxels * (1 - pattern->probability);
      inside += in;
      outside += out;
      found += pattern->marks >> i & 1 ? in : 0;
      left += pattern->marks >> i & 1 ? 0 : out;
    }
    const Skill skill = {inside > 0 ? found / inside : 1, outside > 0 ? left / outside : 1};
    change = fmax(change, fmax(fabs(skill.sensitivity - skills[i].sensitivity),
                               fabs(skill.specificity - skills[i].specificity)));
    skills[i] = skill;
  }
  return change;
}

static void estimate_truth(GArray *patterns, guint n_annotators, const Skill *skills,
                           double prior) {
  for (guint n = 0; n < patterns->len; n++) {
    Pattern *pattern = &g_array_index(patterns, Pattern, n);
    double inside = prior, outside = 1 - prior;
    for (guint i = 0; i < n_annotators; i++) {
      inside *= pattern->marks >> i & 1 ? skills[i].sensitivity : 1 - skills[i].sensitivity;
      outside *= pattern->marks >> i & 1 ? 1 - skills[i].specificity : skills[i].specificity;
    }
    if (inside + outside > 0)
      pattern->probability = inside / (inside + outside);
  }
}

/* `kinds` holds the Votes in which anyone gives the label. */
static void decide_by_staple(const Frame *frame, guint16 label, const GPtrArray *kinds) {
  g_autoptr(GArray) patterns = g_array_new(FALSE, FALSE, sizeof(Pattern));
  Pattern rest = {.n_voxels = (double)frame->n_voxels};
  double prior = 0;
  for (guint n = 0; n < kinds->len; n++) {
    Votes *votes = kinds->pdata[n];
    Pattern pattern = {0, votes->n_voxels,
                       (double)count_votes(votes, frame->n_annotators, label) / frame->n_annotators,
                       votes};
    for (guint i = 0; i < frame->n_annotators; i++)
      pattern.marks |= (guint32)(votes->labels[i] == label) << i;
    prior += pattern.n_voxels * pattern.probability / (double)frame->n_voxels;
    rest.n_voxels -= pattern.n_voxels;
    g_array_append_val(patterns, pattern);
  }
  g_array_append_val(patterns, rest);
  Skill skills[OZ_MOST_ANNOTATORS] = {0};
  for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    const double change = estimate_skills(patterns, frame->n_annotators, skills);
    estimate_truth(patterns, frame->n_annotators, skills, prior);
    if (change < SETTLED)
      break;
  }
  for (guint n = 0; n < kinds->len; n++) {
    const Pattern *pattern = &g_array_index(patterns, Pattern, n);
    if (pattern->probability > fmax(0.5, pattern->votes->probability)) {
      pattern->votes->probability = pattern->probability;
      pattern->votes->result = label;
    }
  }
}

static void decide_all_by_staple(const Frame *frame, const GList *kinds,
                                 const GPtrArray *structures) {
  g_autoptr(GHashTable) by_label =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  for (const GList *each = kinds; each != NULL; each = each->next) {
    for (guint i = 0; i < frame->n_annotators; i++) {
      gpointer label = GUINT_TO_POINTER(((const Votes *)each->data)->labels[i]);
      GPtrArray *own = g_hash_table_lookup(by_label, label);
      if (own == NULL)
        g_hash_table_insert(by_label, label, own = g_ptr_array_new());
      if (own->len == 0 || own->pdata[own->len - 1] != each->data)
        g_ptr_array_add(own, each->data);
    }
  }
  for (guint i = 0; i < structures->len; i++) {
    const guint16 label = ((const OzStructure *)structures->pdata[i])->number;
    const GPtrArray *own = g_hash_table_lookup(by_label, GUINT_TO_POINTER(label));
    if (own != NULL)
      decide_by_staple(frame, label, own);
  }
}

/* The mask */

static void fill_frame(const Frame *frame, OzConsensusMethod method, const GPtrArray *structures,
                       guint16 *result) {
  for (size_t start = 0, end; start < frame->n_voxels; start = end) {
    end = find_end(frame, start);
    find_votes(frame, start)->n_voxels += (double)(end - start);
  }
  g_autoptr(GList) kinds = g_hash_table_get_keys(frame->kinds);
  if (method == OZ_CONSENSUS_STAPLE)
    decide_all_by_staple(frame, kinds, structures);
  else
    for (const GList *each = kinds; each != NULL; each = each->next)
      decide_by_majority(each->data, frame->n_annotators);
  for (size_t start = 0, end; start < frame->n_voxels; start = end) {
    end = find_end(frame, start);
    const guint16 label = find_votes(frame, start)->result;
    for (size_t i = start; label != 0 && i < end; i++)
      result[i] = label;
  }
}

OzMask *oz_consensus_new(const OzRatings *ratings, const OzImage *image, OzConsensusMethod method,
                         GCancellable *cancellable, GError **error) {
  if (!oz_ratings_check_count(ratings, error))
    return NULL;
  const GPtrArray *structures = ((const OzMask *)ratings->masks->pdata[0])->structures;
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  mask->origin = OZ_ORIGIN_CORRECTED;
  for (guint i = 0; i < structures->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(structures->pdata[i]));
  for (guint i = 0; i < ratings->masks->len; i++)
    oz_mask_add_caveats(mask, &((const OzMask *)ratings->masks->pdata[i])->caveats);
  for (int index = 0; index < mask->n_frames; index++) {
    const guint16 *labels[OZ_MOST_ANNOTATORS];
    if (oz_ratings_get_frame(ratings, index, labels) == 0)
      continue;
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(hash_votes, votes_equal, g_free, NULL);
    Frame frame = {.n_voxels = oz_grid_count(&mask->grid), .kinds = kinds};
    for (guint i = 0; i < ratings->masks->len; i++)
      if (labels[i] != NULL)
        frame.labels[frame.n_annotators++] = labels[i];
    guint16 *result = oz_mask_ensure_frame(mask, index, error);
    if (result == NULL || g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    fill_frame(&frame, method, structures, result);
  }
  return g_steal_pointer(&mask);
}
