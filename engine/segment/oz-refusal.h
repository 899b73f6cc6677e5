/* Telling the failures of a model's run that an option overrules from the others. */
#pragma once

#include "engine/segment/oz-segmenter.h"

typedef enum {
  OZ_REFUSAL_NONE,
  OZ_REFUSAL_UNSUITED,   /* the option `force` overrules it */
  OZ_REFUSAL_UNORIENTED, /* `assume_orientation` does */
  OZ_N_REFUSALS,
} OzRefusal;

/* `error` is that of a run of `model` on `image` with these options, or NULL. */
OzRefusal oz_refusal_classify(const GError *error, const OzModel *model, const OzImage *image,
                              const OzSegmentOptions *options);

/* Sets the option that lets the model run all the same. */
void oz_refusal_overrule(OzRefusal refusal, OzSegmentOptions *options);
