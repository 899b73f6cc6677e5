/* Saved reviews and the playlist in the window. A window has at most one of each. */
#pragma once

#include "engine/review/oz-playlist.h"
#include "engine/review/oz-review-file.h"
#include "ui/core/oz-services.h"
#include "ui/core/oz-state-scans.h"

/* oz-view-place.c */

/* Where the user is in both scans, and how they are shown, as a review or a bookmark stores it.
 * Applying passes over whatever is absent, invalid or no longer in the case. */
JsonObject *oz_view_place_take(OzState *state);
void oz_view_place_apply(OzState *state, JsonObject *view);

/* oz-review-save.c */

void oz_review_save_attach(OzFeatureHost *host);

/* That of the review on view, or NULL. */
const char *oz_review_save_get_path(OzFeatureHost *host);
/* Whether a prior or a fused image was aligned by hand since the review was saved. */
gboolean oz_review_save_would_lose_nudge(OzFeatureHost *host);
/* The same for the pairing of a scan's mask with its truth. */
gboolean oz_review_save_would_lose_pairing(OzFeatureHost *host, OzScanRole role);
/* Calls `install`, which puts the review's cases on view, and then saves to that review. */
void oz_review_save_adopt(OzFeatureHost *host, OzReviewFile *review,
                          void (*install)(OzFeatureHost *host, OzReviewFile *review));

/* What Ctrl+S does: saves the mask on view if it needs that, and then the review with the other
 * masks on view. `then`, which can be NULL, runs once all is written. */
void oz_review_save_all(OzFeatureHost *host, OzPendingFunc then);
gboolean oz_review_save_all_is_enabled(OzFeatureHost *host);
/* Writes no mask, for the user may have let some go. */
void oz_review_save_alone(OzFeatureHost *host);

/* For whoever saves a mask. The first returns whether it has taken over from there, and will resume
 * the waiting action. The second also drops that action. */
gboolean oz_review_save_follow_mask(OzFeatureHost *host, const char *mask_path);
void oz_review_save_give_up(OzFeatureHost *host);

/* oz-review-open.c */

void oz_review_open_attach(OzFeatureHost *host);
/* Returns at once. `opened`, which can be NULL, runs once the review is on view. */
void oz_review_open(OzFeatureHost *host, const char *path, OzPendingFunc opened);
/* Stops any review that is on its way. */
void oz_review_open_cancel(OzFeatureHost *host);
/* Loads it in the background, in place of any other that was. `path` can be NULL. */
void oz_review_open_read_ahead(OzFeatureHost *host, const char *path);
/* Whether that has finished. */
gboolean oz_review_open_is_read_ahead(OzFeatureHost *host);

/* oz-meeting.c, which steps through a playlist */

void oz_meeting_attach(OzFeatureHost *host);
void oz_meeting_open(OzFeatureHost *host, const char *path);
void oz_meeting_close(OzFeatureHost *host);
/* NULL for none. Whoever changes it calls the second function, which also writes it. */
OzPlaylist *oz_meeting_get_playlist(OzFeatureHost *host);
void oz_meeting_changed(OzFeatureHost *host);
void oz_meeting_go_to(OzFeatureHost *host, guint place);
/* Whether the review on view is that of the bookmark last gone to. */
gboolean oz_meeting_is_at_bookmark(OzFeatureHost *host);
/* Such as "2 of 5" and the bookmark's caption, or NULL. */
char *oz_meeting_describe(OzFeatureHost *host);

/* oz-playlist-dialog.c */

/* Needs a playlist. */
void oz_playlist_dialog_present(OzFeatureHost *host);
void oz_playlist_dialog_dismiss(OzFeatureHost *host);
