#include "io/oz-frames.h"

#include <glib/gi18n-lib.h>

#include "io/oz-question.h"

gboolean oz_frames_choose(int n_frames, const char *answers, const char *cause, int *frame,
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

gboolean oz_frames_match(OzMask *mask, int n_frames, const char *answers, GError **error) {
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
  if (!oz_frames_choose(most, answers, cause, &frame, error))
    return FALSE;

  guint16 **labels = g_new0(guint16 *, n_frames);
  labels[is_single ? frame : 0] = g_steal_pointer(&mask->labels[is_single ? 0 : frame]);
  for (int other = 0; other < mask->n_frames; other++)
    g_free(mask->labels[other]);
  g_free(mask->labels);
  mask->labels = labels;
  mask->n_frames = n_frames;
  return TRUE;
}
