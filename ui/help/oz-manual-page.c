#include "ui/help/oz-manual-page.h"

#include <md4c.h>
#include <string.h>

/* Stands for docs/ while a relative link is resolved, so that a link that leaves it shows. */
#define ROOT "/manual/"

typedef struct {
  OzManualPage *page;
  OzManualBlock *block; /* takes the text; NULL between blocks */
  GArray *lists;        /* for each open list, its next item's number, or -1 for bullets */
  char *marker;         /* for the next block */
  GHashTable *anchors;  /* how often each has been given */
  const char *link_end;
  int row, column;
} Parser;

static void free_block(gpointer data) {
  OzManualBlock *block = data;
  g_string_free(block->text, TRUE);
  g_string_free(block->markup, TRUE);
  g_free(block->target);
  g_free(block->marker);
  g_free(block);
}

static OzManualBlock *start_block(Parser *parser, OzManualBlockKind kind) {
  OzManualBlock *block = g_new0(OzManualBlock, 1);
  block->kind = kind;
  block->text = g_string_new(NULL);
  block->markup = g_string_new(NULL);
  block->level = (int)parser->lists->len;
  block->marker = g_steal_pointer(&parser->marker);
  g_ptr_array_add(parser->page->blocks, block);
  return parser->block = block;
}

/* A paragraph starts with its first text, because md4c announces none in a tight list. */
static OzManualBlock *ensure_block(Parser *parser) {
  return parser->block != NULL ? parser->block : start_block(parser, OZ_MANUAL_PARAGRAPH);
}

/* The same as on GitHub, so that one link serves both. */
static char *make_anchor(Parser *parser, const char *heading) {
  g_autoptr(GString) anchor = g_string_new(NULL);
  for (const char *at = heading; *at != '\0'; at = g_utf8_next_char(at)) {
    const gunichar letter = g_utf8_get_char(at);
    if (g_unichar_isalnum(letter) || letter == '_')
      g_string_append_unichar(anchor, g_unichar_tolower(letter));
    else if (letter == ' ' || letter == '-')
      g_string_append_c(anchor, '-');
  }
  const int earlier = GPOINTER_TO_INT(g_hash_table_lookup(parser->anchors, anchor->str));
  g_hash_table_insert(parser->anchors, g_strdup(anchor->str), GINT_TO_POINTER(earlier + 1));
  return earlier > 0 ? g_strdup_printf("%s-%d", anchor->str, earlier) : g_strdup(anchor->str);
}

/* A place or a web address; NULL for a file outside the manual, which is not installed with it. */
static char *resolve(const Parser *parser, const MD_ATTRIBUTE *attribute) {
  g_autofree char *link = g_strndup(attribute->text, attribute->size);
  if (g_uri_peek_scheme(link) != NULL)
    return g_steal_pointer(&link);
  if (link[0] == '#')
    return g_strconcat(parser->page->name, link, NULL);
  g_autofree char *page = g_strconcat(ROOT, parser->page->name, NULL);
  g_autofree char *folder = g_path_get_dirname(page);
  g_autofree char *path = g_canonicalize_filename(link, folder);
  return g_str_has_prefix(path, ROOT) ? g_strdup(path + strlen(ROOT)) : NULL;
}

static void start_list(Parser *parser, int first_number) {
  g_array_append_val(parser->lists, first_number);
}

static void start_item(Parser *parser) {
  int *number = &g_array_index(parser->lists, int, parser->lists->len - 1);
  g_free(parser->marker);
  parser->marker = *number < 0 ? g_strdup("•") : g_strdup_printf("%d.", (*number)++);
}

static int enter_block_cb(MD_BLOCKTYPE type, void *detail, void *data) {
  Parser *parser = data;
  parser->block = NULL;
  switch (type) {
  case MD_BLOCK_H:
    start_block(parser, OZ_MANUAL_HEADING)->level = (int)((MD_BLOCK_H_DETAIL *)detail)->level;
    break;
  case MD_BLOCK_CODE:
    start_block(parser, OZ_MANUAL_CODE);
    break;
  case MD_BLOCK_UL:
    start_list(parser, -1);
    break;
  case MD_BLOCK_OL:
    start_list(parser, (int)((MD_BLOCK_OL_DETAIL *)detail)->start);
    break;
  case MD_BLOCK_LI:
    start_item(parser);
    break;
  case MD_BLOCK_TABLE:
    parser->row = -1;
    break;
  case MD_BLOCK_TR:
    parser->row++;
    parser->column = 0;
    break;
  case MD_BLOCK_TH:
  case MD_BLOCK_TD:
    start_block(parser, OZ_MANUAL_CELL)->row = parser->row;
    parser->block->column = parser->column++;
    break;
  default:
    break;
  }
  return 0;
}

static int leave_block_cb(MD_BLOCKTYPE type, void *detail, void *data) {
  Parser *parser = data;
  OzManualBlock *block = g_steal_pointer(&parser->block);
  if (type == MD_BLOCK_UL || type == MD_BLOCK_OL) {
    g_array_set_size(parser->lists, parser->lists->len - 1);
  } else if (type == MD_BLOCK_H && block != NULL) {
    g_free(block->target);
    block->target = make_anchor(parser, block->text->str);
  } else if (type == MD_BLOCK_CODE && block != NULL && block->markup->len > 0) {
    g_string_truncate(block->markup, block->markup->len - 1); /* the last line's end */
  }
  return 0;
}

static void start_link(Parser *parser, const MD_SPAN_A_DETAIL *detail) {
  OzManualBlock *block = ensure_block(parser);
  g_autofree char *place = resolve(parser, &detail->href);
  parser->link_end = place != NULL ? "</a>" : "";
  if (place == NULL)
    return;
  g_autofree char *tag = g_markup_printf_escaped("<a href=\"%s\">", place);
  g_string_append(block->markup, tag);
  if (block->target == NULL)
    block->target = g_steal_pointer(&place);
}

static const char *get_tag(MD_SPANTYPE type) {
  if (type == MD_SPAN_CODE)
    return "tt";
  return type == MD_SPAN_STRONG ? "b" : "i";
}

/* A picture is a block of its own, and must stand alone in its paragraph. */
static int enter_span_cb(MD_SPANTYPE type, void *detail, void *data) {
  Parser *parser = data;
  if (type == MD_SPAN_IMG)
    start_block(parser, OZ_MANUAL_PICTURE)->target =
        resolve(parser, &((MD_SPAN_IMG_DETAIL *)detail)->src);
  else if (type == MD_SPAN_A)
    start_link(parser, detail);
  else
    g_string_append_printf(ensure_block(parser)->markup, "<%s>", get_tag(type));
  return 0;
}

static int leave_span_cb(MD_SPANTYPE type, void *detail, void *data) {
  Parser *parser = data;
  if (type == MD_SPAN_IMG)
    parser->block = NULL;
  else if (type == MD_SPAN_A)
    g_string_append(ensure_block(parser)->markup, parser->link_end);
  else
    g_string_append_printf(ensure_block(parser)->markup, "</%s>", get_tag(type));
  return 0;
}

static int text_cb(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *data) {
  OzManualBlock *block = ensure_block(data);
  g_autofree char *plain = type == MD_TEXT_SOFTBR ? g_strdup(" ") : g_strndup(text, size);
  g_autofree char *escaped = g_markup_escape_text(plain, -1);
  g_string_append(block->text, plain);
  g_string_append(block->markup, escaped);
  return 0;
}

OzManualPage *oz_manual_page_parse(const char *name, const char *markdown) {
  static const MD_PARSER callbacks = {
      .flags = MD_FLAG_TABLES | MD_FLAG_NOHTML,
      .enter_block = enter_block_cb,
      .leave_block = leave_block_cb,
      .enter_span = enter_span_cb,
      .leave_span = leave_span_cb,
      .text = text_cb,
  };
  OzManualPage *self = g_new0(OzManualPage, 1);
  self->name = g_strdup(name);
  self->blocks = g_ptr_array_new_with_free_func(free_block);

  g_autofree char *valid = g_utf8_make_valid(markdown, -1);
  g_autoptr(GArray) lists = g_array_new(FALSE, FALSE, sizeof(int));
  g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Parser parser = {.page = self, .lists = lists, .anchors = anchors};
  md_parse(valid, (MD_SIZE)strlen(valid), &callbacks, &parser);
  g_free(parser.marker);
  return self;
}

void oz_manual_page_free(OzManualPage *self) {
  g_ptr_array_unref(self->blocks);
  g_free(self->name);
  g_free(self);
}

const char *oz_manual_page_get_title(const OzManualPage *self) {
  for (guint i = 0; i < self->blocks->len; i++) {
    const OzManualBlock *block = self->blocks->pdata[i];
    if (block->kind == OZ_MANUAL_HEADING)
      return block->text->str;
  }
  return self->name;
}
