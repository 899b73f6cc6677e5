/* Spares the network the patches of a CT that hold only air. The first of them is run, and stands
 * in for the others only if the network clearly takes all of it for background. */
#pragma once

#include "engine/nn/oz-backend.h"
#include "engine/segment/patches/oz-patch-input.h"

typedef enum { OZ_AIR_UNTRIED, OZ_AIR_IS_BACKGROUND, OZ_AIR_MUST_RUN } OzAirVerdict;

typedef struct {
  const OzFrameJob *job;
  OzAirVerdict verdict;
  float *features; /* [fold][feature]: their mean in that first patch */
} OzAirPatches;

OzAirPatches oz_air_patches_start(const OzFrameJob *job);
void oz_air_patches_clear(OzAirPatches *self);

/* Whether the patch at `start` holds only air. It is FALSE for all once they must be run. */
gboolean oz_air_patches_include(const OzAirPatches *self, const OzPatchInput *source,
                                const int start[3]);

/* Takes each output for the first such patch. The verdict holds after the last of them. */
void oz_air_patches_judge(OzAirPatches *self, int fold, OzPatchOutput output);

/* The same two for a back end that holds the scan. `peaks` has a patch's greatest input in each
 * channel, and the patch to judge is the one just blended, whose mean features the back end keeps.
 */
gboolean oz_air_patches_include_peaks(const OzAirPatches *self, const float *peaks);
gboolean oz_air_patches_judge_on_device(OzAirPatches *self, int fold, const OzBackend *backend,
                                        OzPatchRunner *runner, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzAirPatches, oz_air_patches_clear)
