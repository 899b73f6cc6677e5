/* Asks which scans a model with several input channels is to take. It offers the open scans, the
 * series and files that lie with them, and any other file. */
#pragma once

#include "engine/segment/oz-channel-source.h"
#include "ui/core/oz-feature-host.h"

typedef struct _OzChannelQuestion OzChannelQuestion;

/* `sources` has an OzChannelSource for each channel, and the open scan is among them. */
typedef void (*OzChannelsChosenFunc)(gpointer data, GPtrArray *sources);

/* It belongs to the host. `chosen` is not called after Cancel. */
OzChannelQuestion *oz_channel_question_attach(OzFeatureHost *host, OzChannelsChosenFunc chosen,
                                              gpointer data);

/* Needs an open case. */
void oz_channel_question_ask(OzChannelQuestion *self, OzModel *model);
