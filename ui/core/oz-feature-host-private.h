/* What the host's files share. */
#pragma once

#include "ui/core/oz-feature-host.h"

typedef struct {
  OzFileChooser *chooser;
  OzChosenFunc chosen;
  gpointer chosen_data;
  GPtrArray *questions;   /* the open dialogs that ask about the case */
  GPtrArray *held_errors; /* dialogs that wait for the end of a presentation */
} OzHostDialogs;

OzHostDialogs *oz_feature_host_get_dialogs(OzFeatureHost *self);
