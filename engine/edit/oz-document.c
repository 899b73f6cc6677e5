#include "engine/edit/oz-document.h"

struct _OzDocument {
  OzCase *open_case;
  OzJournal *journal; /* or NULL */
  OzEditor *editor;
  OzPairingChoices *pairing_choices;
};

OzDocument *oz_document_new(OzCase *open_case, OzJournalFile *file) {
  OzDocument *self = g_new(OzDocument, 1);
  self->open_case = open_case;
  self->journal = file != NULL ? oz_journal_new(open_case, file) : NULL;
  self->editor = oz_editor_new(open_case, self->journal);
  self->pairing_choices = oz_pairing_choices_new(open_case);
  return self;
}

OzCase *oz_document_free_to_case(OzDocument *self) {
  OzCase *open_case = self->open_case;
  oz_pairing_choices_free(self->pairing_choices);
  oz_editor_free(self->editor);
  g_clear_pointer(&self->journal, oz_journal_free);
  g_free(self);
  return open_case;
}

void oz_document_free(OzDocument *self) {
  oz_case_free(oz_document_free_to_case(self));
}

OzCase *oz_document_get_case(const OzDocument *self) {
  return self->open_case;
}

OzEditor *oz_document_get_editor(const OzDocument *self) {
  return self->editor;
}

OzPairingChoices *oz_document_get_pairing_choices(const OzDocument *self) {
  return self->pairing_choices;
}

/* Layers */

void oz_document_sync(OzDocument *self) {
  oz_pairing_choices_forget_closed(self->pairing_choices);
  oz_editor_sync(self->editor);
}

void oz_document_add_layer(OzDocument *self, OzMaskLayer *layer) {
  oz_case_add_layer(self->open_case, layer);
  oz_document_sync(self);
}

void oz_document_select_layer(OzDocument *self, OzMaskLayer *layer) {
  oz_case_select_layer(self->open_case, layer);
  oz_document_sync(self);
}

void oz_document_remove_layer(OzDocument *self, OzMaskLayer *layer) {
  oz_case_remove_layer(self->open_case, layer);
  oz_document_sync(self);
}

void oz_document_set_prior(OzDocument *self, OzDocument *prior, const OzAlignment *alignment) {
  if (self->journal == NULL || prior->journal == NULL)
    return;
  oz_journal_set_prior(self->journal, prior->journal, alignment);
  oz_document_sync(self);
}

/* Saving */

const char *oz_document_get_own_path(const OzDocument *self, const OzMaskLayer *layer) {
  const gboolean is_usable =
      layer->path != NULL && oz_saving_takes_format(self->open_case, layer->path) &&
      oz_saving_find_risk(self->open_case, layer, layer->path) != OZ_OVERWRITE_RISK_IMAGE;
  return is_usable ? layer->path : NULL;
}

OzSaving *oz_document_start_saving(OzDocument *self, OzMaskLayer *layer, const char *path,
                                   GError **error) {
  return oz_saving_new(self->open_case, layer, path, error);
}

void oz_document_finish_saving(OzDocument *self, OzSaving *saving) {
  oz_saving_finish(saving, self->open_case);
  /* Its name would now stand for other voxels than those on view. */
  if (oz_saving_find_risk(self->open_case, saving->layer, saving->path) ==
      OZ_OVERWRITE_RISK_TRUTH) {
    saving->replaced_truth = oz_mask_layer_ref(oz_case_get_layer(self->open_case, OZ_ROLE_TRUTH));
    oz_case_remove_layer(self->open_case, saving->replaced_truth);
  }
  oz_document_sync(self);
}

GPtrArray *oz_document_list_unsaved(const OzDocument *self) {
  GPtrArray *unsaved = g_ptr_array_new();
  for (guint i = 0; i < self->open_case->layers->len; i++)
    if (oz_case_holds_work(self->open_case, self->open_case->layers->pdata[i]))
      g_ptr_array_add(unsaved, self->open_case->layers->pdata[i]);
  return unsaved;
}

void oz_document_discard(OzDocument *self) {
  if (self->journal != NULL)
    oz_journal_remove(self->journal);
}
