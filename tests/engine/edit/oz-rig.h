/* A small case with an editor, and a user who does anything at random. */
#pragma once

#include "engine/edit/oz-editor.h"

typedef struct {
  char *folder; /* holds the scan, saved masks, and journals in "journals" */
  OzCase *open_case;
  OzEditor *editor;
  GRand *random;
  guint16 hidden; /* a label, or 0 */
  int n_steps;    /* and undos and redos, as the listener has heard of them */
  int n_journal_failures;
} OzRig;

/* Writes "scan.nii" into the folder unless it is there: anisotropic, with smooth intensities. */
OzRig *oz_rig_new(const char *folder, int n_frames, guint32 seed, gboolean journal);
/* Takes the case and the file, which can be NULL. */
OzRig *oz_rig_new_for_case(const char *folder, OzCase *open_case, OzJournalFile *file);
/* Leaves the journal, as a crash does. */
void oz_rig_free(OzRig *self);

char *oz_rig_get_path(const OzRig *self, const char *name);
OzMaskLayer *oz_rig_get_mask(const OzRig *self);

/* Random hollow boxes of three structures and a tumor in its liver, in the first frame, as a
 * model's result unless that is NULL. `on_own_grid` makes it a mirrored one that reaches beyond the
 * image. */
OzMaskLayer *oz_rig_new_layer(OzRig *self, OzRole role, const char *model, gboolean on_own_grid);

/* Adds such a mask. */
OzMaskLayer *oz_rig_add_mask(OzRig *self, const char *model);

/* A stroke of several moves over everything, which must change something. */
void oz_rig_stroke(OzRig *self, guint16 label);

/* A disc, by hand, in the first frame. */
void oz_rig_dab(OzRig *self, guint16 label, int axis, const double centre[3], double diameter);

/* Any one tool, operation or change of structures or masks; it can be refused or change nothing. */
void oz_rig_do_anything(OzRig *self);

/* Plans and applies it. */
gboolean oz_rig_operate(OzRig *self, OzOperation *operation, GError **error);

gboolean oz_rig_save(OzRig *self, OzMaskLayer *layer, const char *name, GError **error);

/* Texts that are equal for equal labels and structures, and for equal cases. */
char *oz_rig_digest_mask(const OzMask *mask);
char *oz_rig_digest_case(const OzCase *open_case);

/* Compares every layer's extents with what counting its voxels gives. */
void oz_rig_assert_counts(const OzCase *open_case);

/* The case in the folder's only orphaned journal, or NULL when there is none. `notes` can be NULL;
 * `file`, unless NULL, gets the journal. */
OzCase *oz_rig_recover(const char *folder, GPtrArray *notes, OzJournalFile **file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzRig, oz_rig_free)
