/* TotalSegmentator's tasks. Its folders do not say how they belong together or how it runs them, so
 * this repeats what its version 2.18 has in its source. */
#pragma once

#include "engine/models/import/oz-import.h"
#include "engine/volume/oz-term.h"

#define OZ_MOST_KNOWN_PARTS 5
#define OZ_TASK_STEP 0.8
#define OZ_TASK_MARGIN_MM 20

typedef struct {
  const char *dataset; /* the name of its folder */
  const char *name;    /* for a part that is imported alone */
  int offset, count;   /* its classes from 1 on are the task's labels after the offset */
} OzKnownPart;

struct _OzKnownTask {
  const char *id, *title, *modality;
  const char *trainer; /* the name of the folder within a data set's */
  double spacing_mm;
  const char *keys;                           /* of its structures by number, between spaces */
  OzKnownPart parts[OZ_MOST_KNOWN_PARTS + 1]; /* with an empty one last */
  /* The tasks that can find chosen structures for it, the preferred one first. */
  const char *locators[2];
  gboolean is_only_locator; /* it is offered only where nothing else is */
};

/* With an empty one last. */
extern const OzKnownTask oz_known_tasks[];

const OzKnownTask *oz_known_tasks_find(const char *id);
