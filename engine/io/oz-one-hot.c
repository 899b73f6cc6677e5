/* A mask with a binary channel for each structure, which a file stores as it would frames. */
#include "engine/io/oz-io-private.h"

#include <glib/gi18n-lib.h>

#include "engine/io/oz-nifti.h"
#include "engine/labels/oz-split-overlaps.h"

#define MOST_CHANNELS 4096
/* Of the voxels that no other channel marks. A thresholded softmax leaves a few to none. */
#define LEAST_BACKGROUND_SHARE 0.9
#define NO_BACKGROUND (-1)

typedef struct {
  gboolean overlap; /* some voxel is in two channels */
  int n_drawn;
  int background; /* its channel */
} Channels;

static gboolean is_binary(const guint64 *counts) {
  int levels = 0;
  for (int label = 1; label <= G_MAXUINT16; label++)
    levels += counts[label] > 0;
  return levels <= 1;
}

/* `depths` says for each voxel whether it is in no channel, in one or in more. */
static gboolean fills_the_rest(const guint16 *channel, const guint8 *depths, size_t count) {
  size_t own = 0, unmarked = 0, shared = 0;
  for (size_t i = 0; i < count; i++) {
    own += channel[i] != 0;
    unmarked += depths[i] == 0;
    shared += (channel[i] != 0) & (depths[i] > 1);
  }
  return shared == 0 && own > 0 && (double)own >= LEAST_BACKGROUND_SHARE * (double)(own + unmarked);
}

static int count_corners(const guint16 *channel, const int size[3]) {
  int corners = 0;
  for (int corner = 0; corner < 8; corner++) {
    size_t index = 0;
    for (int axis = 2; axis >= 0; axis--)
      index = index * size[axis] + (corner >> axis & 1 ? size[axis] - 1 : 0);
    corners += channel[index] != 0;
  }
  return corners;
}

static gboolean examine_channels(const OzMask *mask, Channels *channels, GError **error) {
  const size_t count = oz_grid_count(&mask->grid);
  g_autofree guint8 *depths = oz_try_alloc(count, 1, error);
  if (depths == NULL)
    return FALSE;
  for (int frame = 0; frame < mask->n_frames; frame++) {
    const guint16 *channel = mask->labels[frame];
    guint8 drawn = 0, overlap = 0;
    for (size_t i = 0; i < count; i++) {
      const guint8 is_set = channel[i] != 0;
      drawn |= is_set;
      overlap |= is_set & (depths[i] > 0);
      depths[i] += is_set & (depths[i] < 2);
    }
    channels->n_drawn += drawn;
    channels->overlap |= overlap;
  }
  /* Where every voxel is in a channel, each fills the rest; the corners then tell which is air. */
  const int last = mask->n_frames - 1;
  const gboolean ends_in_air = count_corners(mask->labels[0], mask->grid.size) == 0 &&
                               count_corners(mask->labels[last], mask->grid.size) > 4;
  const int candidate = ends_in_air ? last : 0;
  channels->background =
      fills_the_rest(mask->labels[candidate], depths, count) ? candidate : NO_BACKGROUND;
  return TRUE;
}

/* The frames of a cine overlap one another, and none is the inverse of the others. */
static gboolean look_like_structures(const Channels *channels, const OzVolumeHeader *header,
                                     const OzImage *image) {
  if (channels->background != NO_BACKGROUND)
    return TRUE;
  if (image != NULL && image->n_frames == header->n_frames)
    return FALSE;
  return header->has_channels || (!channels->overlap && channels->n_drawn > 1);
}

void oz_one_hot_offer(GError **error) {
  oz_question_add_choice(error, "one-hot", NULL, _("Read each channel as a structure"));
}

static gboolean split(GPtrArray *masks, OzMask *stored, int background, GError **error) {
  if (stored->n_frames > MOST_CHANNELS)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("It has more than %d channels"), MOST_CHANNELS);
  for (int channel = 0, label = 1; channel < stored->n_frames; channel++) {
    g_autoptr(OzMask) part = oz_mask_new(&stored->grid, 1);
    part->source = stored->source;
    part->oriented = stored->oriented;
    part->labels[0] = g_steal_pointer(&stored->labels[channel]);
    if (channel != background &&
        !oz_split_overlaps_add(masks, part, oz_structure_new(label++), error))
      return FALSE;
  }
  GPtrArray *warnings = ((OzMask *)masks->pdata[0])->warnings;
  g_ptr_array_extend(warnings, stored->warnings, (GCopyFunc)(GCallback)g_strdup, NULL);
  if (background == NO_BACKGROUND)
    g_ptr_array_add(
        warnings, g_strdup(_("None of its channels is the background, so the first is label 1.")));
  else if (background > 0)
    g_ptr_array_add(warnings,
                    g_strdup(_("Its last channel is the background, so the first is label 1.")));
  return TRUE;
}

gboolean oz_one_hot_read(GPtrArray *masks, OzMask *stored, const guint64 *counts,
                         const OzVolumeHeader *header, const OzImage *image, const char *answers,
                         GError **error) {
  if (stored->n_frames == 1 || oz_answers_have(answers, "as-frames") || !is_binary(counts))
    return TRUE;
  const gboolean is_answered = oz_answers_have(answers, "one-hot");
  /* What we saved ourselves has frames. */
  if (!is_answered && (oz_answers_have(answers, "frame") || oz_nifti_has_structures(header)))
    return TRUE;
  Channels channels = {0};
  if (!examine_channels(stored, &channels, error))
    return FALSE;
  const gboolean is_likely = look_like_structures(&channels, header, image);
  /* One answer serves all the files of a command, among which a cine's mask stays what it is. */
  const gboolean fits_scan = image != NULL && image->n_frames == stored->n_frames;
  if (is_answered && (is_likely || !fits_scan || !channels.overlap))
    return split(masks, stored, channels.background, error);
  if (!is_likely)
    return TRUE;
  oz_ask(error, OZ_QUESTION_ONE_HOT,
         _("It holds %d binary volumes that look like one-hot channels, one for each structure, "
           "rather than frames in time"),
         stored->n_frames);
  oz_one_hot_offer(error);
  oz_question_add_choice(error, "as-frames", NULL, _("Read them as the frames of one structure"));
  return FALSE;
}
