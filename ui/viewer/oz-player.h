/* Plays a cine's frames in a loop, or else the slices to and fro, while its property "playing" is
 * set. In a presentation, a cine also moves on by a slice after each loop. */
#pragma once

#include "ui/core/oz-state.h"

#define OZ_TYPE_PLAYER (oz_player_get_type())
G_DECLARE_FINAL_TYPE(OzPlayer, oz_player, OZ, PLAYER, GObject)

OzPlayer *oz_player_new(OzState *state);
gboolean oz_player_get_playing(OzPlayer *self);
void oz_player_set_playing(OzPlayer *self, gboolean playing);
