/* Correcting masks in the window. The tools only forward the pointer to engine/edit. */
#pragma once

#include "ui/core/oz-feature-host.h"

void oz_edit_attach(OzFeatureHost *host);

/* The OzPrompt whose answer is the preview, in their order. */
const GPtrArray *oz_edit_get_prompts(OzFeatureHost *host);
