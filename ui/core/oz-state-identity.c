/* The switch that hides identity, and what names and messages become while it is on. */
#include "ui/core/oz-state-private.h"

#include "engine/base/oz-redact.h"

gboolean oz_state_get_hide_identity(OzState *self) {
  return self->hide_identity;
}

void oz_state_set_hide_identity(OzState *self, gboolean hide_identity) {
  if (hide_identity == self->hide_identity)
    return;
  self->hide_identity = hide_identity;
  oz_state_set_hide_identity(self->other, hide_identity);
  oz_state_tell(self, OZ_STATE_HIDE_IDENTITY);
}

char *oz_state_name_structure(OzState *self, const OzStructure *structure) {
  if (self->hide_identity && structure->is_file_name)
    return oz_structure_display_name(&(OzStructure){.number = structure->number});
  return oz_structure_display_name(structure);
}

static void add_secrets(GStrvBuilder *secrets, const OzImage *image) {
  if (image->patient_id != NULL)
    g_strv_builder_add(secrets, image->patient_id);
  if (image->date != NULL)
    g_strv_builder_add(secrets, image->date);
  if (image->patient_name != NULL) {
    g_auto(GStrv) words = g_strsplit_set(image->patient_name, " ,", -1);
    /* An initial would take the word "a" out of every sentence. */
    for (char **word = words; *word != NULL; word++)
      if (strlen(*word) > 1)
        g_strv_builder_add(secrets, *word);
  }
}

static GStrv list_secrets(OzState *self) {
  g_autoptr(GStrvBuilder) secrets = g_strv_builder_new();
  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++) {
    const OzCase *open_case = oz_state_get_case(oz_state_get_scan(self, role));
    if (open_case != NULL)
      add_secrets(secrets, open_case->image);
    if (open_case != NULL && open_case->fusion != NULL)
      add_secrets(secrets, open_case->fusion->image);
  }
  return g_strv_builder_end(secrets);
}

char *oz_state_redact(OzState *self, const char *text) {
  if (!self->hide_identity)
    return g_utf8_make_valid(text, -1);
  g_auto(GStrv) secrets = list_secrets(self);
  g_autofree const char **shown = g_new0(const char *, self->table->len + 1);
  for (guint i = 0; i < self->table->len; i++)
    shown[i] = g_array_index(self->table, OzStructureTableRow, i).name;
  return oz_redact(text, (const char *const *)secrets, shown);
}
