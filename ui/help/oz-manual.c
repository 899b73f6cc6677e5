#include "config.h"

#include "ui/help/oz-manual.h"

#include <string.h>

#include "engine/os/oz-program.h"

#define CONTENTS "README.md"

typedef struct {
  OzManualEntry entry;
  GString *text; /* with its heading, in folded case */
} Section;

struct _OzManual {
  char *folder;
  GHashTable *pages; /* OzManualPage by name */
  GArray *contents;  /* OzManualEntry */
  GArray *sections;  /* Section */
};

static void clear_section(gpointer data) {
  g_string_free(((Section *)data)->text, TRUE);
}

static const OzManualPage *read_page(OzManual *self, const char *name, GError **error) {
  g_autofree char *path = g_build_filename(self->folder, name, NULL);
  g_autofree char *markdown = NULL;
  if (!g_file_get_contents(path, &markdown, NULL, error))
    return NULL;
  OzManualPage *page = oz_manual_page_parse(name, markdown);
  g_hash_table_insert(self->pages, page->name, page);
  return page;
}

static void add_sections(OzManual *self, const OzManualPage *page) {
  GString *text = NULL;
  for (guint i = 0; i < page->blocks->len; i++) {
    const OzManualBlock *block = page->blocks->pdata[i];
    if (block->kind == OZ_MANUAL_HEADING) {
      text = g_string_new(NULL);
      const Section section = {
          {oz_manual_page_get_title(page), block->text->str, page->name, block->target}, text};
      g_array_append_val(self->sections, section);
    }
    if (text != NULL) {
      g_autofree char *folded = g_utf8_casefold(block->text->str, -1);
      g_string_append_c(g_string_append(text, folded), ' ');
    }
  }
}

/* A page is listed by the first link of a list's item. */
static gboolean lists_new_page(const OzManual *self, const OzManualBlock *block) {
  return block->marker != NULL && block->target != NULL && g_str_has_suffix(block->target, ".md") &&
         !g_hash_table_contains(self->pages, block->target);
}

OzManual *oz_manual_load(const char *folder, GError **error) {
  g_autoptr(OzManual) self = g_new0(OzManual, 1);
  self->folder = folder != NULL ? g_strdup(folder) : oz_program_folder("manual", OZ_MANUAL_DIR);
  self->pages =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)oz_manual_page_free);
  self->contents = g_array_new(FALSE, FALSE, sizeof(OzManualEntry));
  self->sections = g_array_new(FALSE, FALSE, sizeof(Section));
  g_array_set_clear_func(self->sections, clear_section);

  const OzManualPage *contents = read_page(self, CONTENTS, error);
  if (contents == NULL)
    return NULL;
  const char *part = "";
  for (guint i = 0; i < contents->blocks->len; i++) {
    const OzManualBlock *block = contents->blocks->pdata[i];
    if (block->kind == OZ_MANUAL_HEADING)
      part = block->text->str;
    if (!lists_new_page(self, block))
      continue;
    const OzManualPage *page = read_page(self, block->target, error);
    if (page == NULL)
      return NULL;
    const OzManualEntry entry = {part, oz_manual_page_get_title(page), page->name, NULL};
    g_array_append_val(self->contents, entry);
    add_sections(self, page);
  }
  return g_steal_pointer(&self);
}

void oz_manual_free(OzManual *self) {
  g_array_unref(self->sections);
  g_array_unref(self->contents);
  g_hash_table_unref(self->pages);
  g_free(self->folder);
  g_free(self);
}

const char *oz_manual_get_folder(const OzManual *self) {
  return self->folder;
}

const OzManualPage *oz_manual_get_page(const OzManual *self, const char *place) {
  g_autofree char *name = g_strndup(place, strcspn(place, "#"));
  return g_hash_table_lookup(self->pages, name);
}

static gboolean has_all(const char *text, char **words) {
  for (char **word = words; *word != NULL; word++)
    if (strstr(text, *word) == NULL)
      return FALSE;
  return TRUE;
}

GArray *oz_manual_list(const OzManual *self, const char *search) {
  g_autofree char *folded = g_strstrip(g_utf8_casefold(search, -1));
  if (*folded == '\0')
    return g_array_copy(self->contents);

  g_auto(GStrv) words = g_strsplit(folded, " ", -1);
  GArray *found = g_array_new(FALSE, FALSE, sizeof(OzManualEntry));
  guint n_by_heading = 0;
  for (guint i = 0; i < self->sections->len; i++) {
    const Section *section = &g_array_index(self->sections, Section, i);
    if (!has_all(section->text->str, words))
      continue;
    g_autofree char *heading = g_utf8_casefold(section->entry.title, -1);
    const guint position = has_all(heading, words) ? n_by_heading++ : found->len;
    g_array_insert_vals(found, position, &section->entry, 1);
  }
  return found;
}
