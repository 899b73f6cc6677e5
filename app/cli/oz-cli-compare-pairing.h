/* The options that say which structure meets which, for each command that scores a mask:
 *
 *   g_auto(OzCliPairing) pairing = {0};
 *   g_auto(GStrv) paths = oz_cli_parse(command, oz_cli_pairing_options(&pairing, own), …);
 *   if ((status = oz_cli_pairing_read(&pairing, command)) != OZ_EXIT_SUCCESS)
 *     return status;
 *   g_autoptr(OzComparison) comparison = oz_cli_pairing_compare(&pairing, mask, truth, …);
 */
#pragma once

#include "app/cli/oz-cli.h"
#include "engine/metrics/oz-compare.h"

typedef struct {
  GArray *entries; /* GOptionEntry */
  GStrv maps;
  char *numberings[OZ_N_ROLES];
  gboolean keep_numbers, leave_out_unlabelled, leave_out_unknown;
  OzCompareOptions options;
} OzCliPairing;

void oz_cli_pairing_clear(OzCliPairing *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzCliPairing, oz_cli_pairing_clear)

/* A command's `own` options followed by these. The list belongs to `self`. */
const GOptionEntry *oz_cli_pairing_options(OzCliPairing *self, const GOptionEntry *own);

/* Checks what was parsed, and reports wrong usage. */
OzExit oz_cli_pairing_read(OzCliPairing *self, const OzCliCommand *command);

/* Prints the warnings; or, before returning NULL, the cause and any proposal. */
OzComparison *oz_cli_pairing_compare(const OzCliPairing *self, OzMask *mask, OzMask *truth,
                                     const char *mask_path, const char *truth_path,
                                     GCancellable *cancellable);

/* Prints its pairs, and the options that accept or overrule it. */
void oz_cli_tell_proposal(const OzPairing *proposal, const OzCompareOptions *given);
