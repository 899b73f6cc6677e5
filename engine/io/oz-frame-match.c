#include "engine/io/oz-frame-match.h"

#include <glib/gi18n-lib.h>

#include "engine/io/oz-io-private.h"

gboolean oz_frame_match_choose(int n_frames, const char *answers, const char *cause, int *frame,
                               GError **error) {
  const double answer = oz_answers_get_number(answers, "frame");
  if (answer >= 0 && answer < n_frames) {
    *frame = (int)answer;
    return TRUE;
  }
  g_autofree char *label = g_strdup_printf(_("Take one frame, from 0 to %d"), n_frames - 1);
  oz_ask(error, OZ_QUESTION_FRAME, "%s", cause);
  oz_question_add_blank(error, "frame", "N", label);
  oz_question_set_count(error, n_frames);
  return FALSE;
}

/* Keeps only frame `from`, as frame `to` of `n_frames`. */
static void move_frame(OzMask *mask, int from, int to, int n_frames) {
  guint16 **labels = g_new0(guint16 *, n_frames);
  labels[to] = g_steal_pointer(&mask->labels[from]);
  for (int other = 0; mask->owner == NULL && other < mask->n_frames; other++)
    g_free(mask->labels[other]);
  g_free(mask->labels);
  mask->labels = labels;
  mask->n_frames = n_frames;
}

gboolean oz_frame_match(OzMask *mask, int n_frames, const char *answers, GError **error) {
  if (mask->n_frames == n_frames)
    return TRUE;
  if (mask->n_frames > 1 && n_frames > 1)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("It has %d frames, but the other volume has %d"),
                   mask->n_frames, n_frames);
  const gboolean is_single = mask->n_frames == 1;
  const int most = MAX(mask->n_frames, n_frames);
  g_autofree char *cause = g_strdup_printf(
      is_single ? _("It has a single frame, and does not say which of the %d it belongs to")
                : _("It has %d frames, and one is needed"),
      most);
  int frame;
  if (!oz_frame_match_choose(most, answers, cause, &frame, error)) {
    /* Channels of structures that overlap look like the frames of one. */
    if (!is_single && mask->structures->len == 1 && mask->frame_of_reference == NULL &&
        !oz_answers_have(answers, "as-frames") && !oz_answers_have(answers, "one-hot"))
      oz_one_hot_offer(error);
    return FALSE;
  }
  move_frame(mask, is_single ? 0 : frame, is_single ? frame : 0, n_frames);
  return TRUE;
}

/* -1 unless exactly one has labels. */
static int only_drawn_frame(const OzMask *mask) {
  int found = -1, count = 0;
  for (int frame = 0; frame < mask->n_frames && count < 2; frame++) {
    if (!oz_mask_frame_is_empty(mask, frame)) {
      found = frame;
      count++;
    }
  }
  return count == 1 ? found : -1;
}

void oz_frame_match_pair_drawn(OzMask *mask, const OzMask *other) {
  if (mask->n_frames == other->n_frames)
    return;
  const int from = only_drawn_frame(mask), to = only_drawn_frame(other);
  if (from < 0 || to < 0)
    return;
  move_frame(mask, from, to, other->n_frames);
  g_ptr_array_add(mask->warnings, g_strdup(_("The two files differ in their number of frames. Each "
                                             "draws on only one, so those were paired.")));
}
