/* What the window asks before it imports a model. Each adds its responses to a question that has
 * only "cancel" so far. */
#pragma once

#include "ui/core/oz-dialogs.h"

/* The response "choose" takes the data set that the second function returns. */
void oz_import_question_offer_datasets(OzAlert *question, const GPtrArray *names);
const char *oz_import_question_get_dataset(OzAlert *question);

/* The response "scans" asks for their folder, and "order" takes the letters that the second
 * function returns. */
void oz_import_question_offer_orientations(OzAlert *question);
char *oz_import_question_dup_orientation(OzAlert *question);
