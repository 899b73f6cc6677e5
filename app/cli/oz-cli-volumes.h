/* The volumes of a mask's structures, frame by frame. */
#pragma once

#include "app/cli/oz-cli-json.h"
#include "engine/volume/oz-mask.h"

void oz_cli_print_volumes(const OzMask *mask);

/* The members "structures" and "unions". */
void oz_cli_print_volumes_json(OzCliJson *json, const OzMask *mask);
