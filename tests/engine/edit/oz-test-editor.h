/* A small case with an editor, and a user who does anything at random. */
#pragma once

#include "engine/edit/oz-document.h"

typedef struct {
  char *folder; /* holds the scan, saved masks, and journals in "journals" */
  OzDocument *document;
  OzCase *open_case; /* these two are the document's */
  OzEditor *editor;
  GRand *random;
  guint16 hidden; /* a label, or 0 */
  int n_steps;    /* and undos and redos, as the listener has heard of them */
  int n_journal_failures;
} OzTestEditor;

/* Writes "scan.nii" into the folder unless it is there: anisotropic, with smooth intensities. */
OzTestEditor *oz_test_editor_new(const char *folder, int n_frames, guint32 seed, gboolean journal);
/* Takes the case and the file, which can be NULL. */
OzTestEditor *oz_test_editor_new_for_case(const char *folder, OzCase *open_case,
                                          OzJournalFile *file);
/* Leaves the journal, as a crash does. */
void oz_test_editor_free(OzTestEditor *self);

char *oz_test_editor_get_path(const OzTestEditor *self, const char *name);
OzMaskLayer *oz_test_editor_get_mask(const OzTestEditor *self);

/* Random hollow boxes of three structures and a tumor in its liver, in the first frame, as a
 * model's result unless that is NULL. `on_own_grid` makes it a mirrored one that reaches beyond the
 * image. */
OzMaskLayer *oz_test_editor_new_layer(OzTestEditor *self, OzRole role, const char *model,
                                      gboolean on_own_grid);

/* Adds such a mask. */
OzMaskLayer *oz_test_editor_add_mask(OzTestEditor *self, const char *model);

/* A stroke of several moves over everything, which must change something. */
void oz_test_editor_stroke(OzTestEditor *self, guint16 label);

/* A disc, by hand, in the first frame. */
void oz_test_editor_dab(OzTestEditor *self, guint16 label, int axis, const double centre[3],
                        double diameter);

/* Any one tool, operation or change of structures or masks; it can be refused or change nothing. */
void oz_test_editor_do_anything(OzTestEditor *self);

/* Computes its label edit, and applies that. */
gboolean oz_test_editor_operate(OzTestEditor *self, OzOperation *operation, GError **error);

gboolean oz_test_editor_save(OzTestEditor *self, OzMaskLayer *layer, const char *name,
                             GError **error);

/* Texts that are equal for equal labels and structures, and for equal cases. */
char *oz_test_editor_digest_mask(const OzMask *mask);
char *oz_test_editor_digest_case(const OzCase *open_case);

/* Compares every layer's extents with what counting its voxels gives. */
void oz_test_editor_assert_counts(const OzCase *open_case);

/* The case in the folder's only orphaned journal, or NULL when there is none. `notes` can be NULL;
 * `file`, unless NULL, gets the journal. */
OzCase *oz_test_editor_recover(const char *folder, GPtrArray *notes, OzJournalFile **file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzTestEditor, oz_test_editor_free)
