/* The manual: its pages as they are in docs/, how Markdown is read, and the window that shows it.
 */
#include <string.h>

#include "tests/support/oz-test-window.h"
#include "ui/help/oz-manual-view.h"
#include "ui/help/oz-manual-window.h"
#include "ui/help/oz-manual.h"

static OzManual *load(void) {
  g_autoptr(GError) error = NULL;
  OzManual *manual = oz_manual_load(NULL, &error);
  g_assert_no_error(error);
  return manual;
}

static void test_markdown(void) {
  g_autoptr(OzManualPage) page = oz_manual_page_parse(
      "guide/a.md", "# The `heart's` axes, 2\n"
                    "A <b> & **c**,\n[d](../reference/e.md#f), [g](#h), [i](../../README.md).\n\n"
                    "3. One\n   - [Two](https://example.org/?a&b)\n4. Three\n\n"
                    "![A scan](images/j.png)\n\n"
                    "| K | L |\n| --- | --- |\n| m \\| n | |\n\n"
                    "```sh\no < p\n```\n"
                    "## The heart's axes 2\n");
  static const struct {
    const char *markup;
    OzManualBlockKind kind;
    int level, row, column;
    const char *target, *marker;
  } expected[] = {
      {"The <tt>heart&apos;s</tt> axes, 2", OZ_MANUAL_HEADING, 1, .target = "the-hearts-axes-2"},
      {"A &lt;b&gt; &amp; <b>c</b>, <a href=\"reference/e.md#f\">d</a>, "
       "<a href=\"guide/a.md#h\">g</a>, i.",
       OZ_MANUAL_PARAGRAPH, .target = "reference/e.md#f"},
      {"One", OZ_MANUAL_PARAGRAPH, 1, .marker = "3."},
      {"<a href=\"https://example.org/?a&amp;b\">Two</a>", OZ_MANUAL_PARAGRAPH, 2,
       .target = "https://example.org/?a&b", .marker = "•"},
      {"Three", OZ_MANUAL_PARAGRAPH, 1, .marker = "4."},
      {"A scan", OZ_MANUAL_PICTURE, .target = "guide/images/j.png"},
      {"K", OZ_MANUAL_CELL, .column = 0},
      {"L", OZ_MANUAL_CELL, .column = 1},
      {"m | n", OZ_MANUAL_CELL, .row = 1},
      {"", OZ_MANUAL_CELL, .row = 1, .column = 1},
      {"o &lt; p", OZ_MANUAL_CODE, .level = 0},
      {"The heart&apos;s axes 2", OZ_MANUAL_HEADING, 2, .target = "the-hearts-axes-2-1"},
  };
  g_assert_cmpuint(page->blocks->len, ==, G_N_ELEMENTS(expected));
  for (guint i = 0; i < page->blocks->len; i++) {
    const OzManualBlock *block = page->blocks->pdata[i];
    g_assert_cmpstr(block->markup->str, ==, expected[i].markup);
    g_assert_cmpint(block->kind, ==, expected[i].kind);
    g_assert_cmpstr(block->target, ==, expected[i].target);
    g_assert_cmpstr(block->marker, ==, expected[i].marker);
    g_assert_cmpint(block->level, ==, expected[i].level);
    g_assert_cmpint(block->row, ==, expected[i].row);
    g_assert_cmpint(block->column, ==, expected[i].column);
  }
}

static void test_missing(void) {
  g_autoptr(GError) error = NULL;
  g_assert_null(oz_manual_load("/nonexistent/manual", &error));
  g_assert_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT);
  g_assert_nonnull(strstr(error->message, "/nonexistent/manual"));
}

static GtkWidget *find_manual_window(void) {
  GListModel *windows = gtk_window_get_toplevels();
  GtkWidget *found = NULL;
  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWidget) each = g_list_model_get_item(windows, i);
    if (OZ_IS_MANUAL_WINDOW(each)) {
      g_assert_null(found);
      found = each;
    }
  }
  return found;
}

static GtkWidget *press_f1(void) {
  oz_user_do("key F1");
  OZ_WAIT_UNTIL(oz_user_sees(find_manual_window(), "Getting started"));
  GtkWidget *help = find_manual_window();
  oz_user_wait_for_paint(help);
  oz_user_focus(help);
  return help;
}

static gboolean shows_page(GtkWidget *help, const char *title) {
  return oz_user_sees(oz_user_find(help, "window_title"), title);
}

/* Whether the label is within the part of the page that is on screen. */
static gboolean is_in_view(GtkWidget *view, const char *text) {
  GtkWidget *label = oz_user_find_text(view, text);
  graphene_rect_t bounds;
  return label != NULL && gtk_widget_get_height(label) > 0 &&
         gtk_widget_compute_bounds(label, view, &bounds) && bounds.origin.y >= -1 &&
         bounds.origin.y + bounds.size.height <= (float)gtk_widget_get_height(view) + 1;
}

static void click_link(GtkWidget *view, const char *words) {
  g_autofree char *pattern = g_strconcat("*", words, "*", NULL);
  GtkLabel *label = GTK_LABEL(oz_user_find_text(view, pattern));
  const char *text = gtk_label_get_text(label);
  PangoRectangle letter;
  int x, y;
  pango_layout_index_to_pos(gtk_label_get_layout(label), (int)(strstr(text, words) - text) + 1,
                            &letter);
  gtk_label_get_layout_offsets(label, &x, &y);
  oz_user_point_at(GTK_WIDGET(label), x + PANGO_PIXELS(letter.x + letter.width / 2),
                   y + PANGO_PIXELS(letter.y + letter.height / 2));
  oz_user_do("click 1");
}

static void test_reading(void) {
  oz_test_window_start();
  GtkWidget *help = press_f1();
  GtkWidget *view = oz_user_find(help, "view");
  g_assert_true(shows_page(help, "Getting started"));
  GtkWidget *picture = oz_user_find_type(view, "GtkPicture");
  OZ_WAIT_UNTIL(gtk_widget_get_height(picture) > 200);

  oz_user_do("key Down");
  OZ_WAIT_UNTIL(oz_manual_view_get_offset(OZ_MANUAL_VIEW(view)) > 0);

  oz_user_click(oz_user_find_text(oz_user_find(help, "page_list"), "Correct a mask"));
  OZ_WAIT_UNTIL(shows_page(help, "Correct a mask"));

  oz_manual_window_go_to(OZ_MANUAL_WINDOW(help), "guide/getting-started.md#where-to-go-next");
  OZ_WAIT_UNTIL(is_in_view(view, "Where to go next"));
  oz_user_wait_for_paint(help);
  const double offset = oz_manual_view_get_offset(OZ_MANUAL_VIEW(view));
  g_assert_cmpfloat(offset, >, 500);
  click_link(view, "Review a case");
  OZ_WAIT_UNTIL(shows_page(help, "Review a case") && is_in_view(view, "Review a case"));
  oz_user_do("key alt+Left");
  OZ_WAIT_UNTIL(shows_page(help, "Getting started") &&
                oz_manual_view_get_offset(OZ_MANUAL_VIEW(view)) == offset);

  oz_user_do("key ctrl+f type 'ONE-HOT masks'");
  OZ_WAIT_UNTIL(oz_user_sees(oz_user_find(help, "page_list"), "One-hot masks"));
  oz_user_do("key Return");
  OZ_WAIT_UNTIL(shows_page(help, "Files") && is_in_view(view, "One-hot masks"));

  oz_user_do("key Escape");
  OZ_WAIT_UNTIL(find_manual_window() == NULL);
  oz_test_window_close();
}

static void test_one_for_its_owner(void) {
  oz_test_window_start();
  GtkWidget *help = press_f1();
  g_assert_true(GTK_WIDGET(oz_manual_window_present(GTK_WINDOW(window), NULL)) == help);
  oz_test_window_close();
  OZ_WAIT_UNTIL(find_manual_window() == NULL);
}

static int count_pictures(GtkWidget *widget) {
  int count = GTK_IS_PICTURE(widget);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    count += count_pictures(child);
  return count;
}

static void assert_links_lead_somewhere(const OzManual *manual, const OzManualBlock *block) {
  g_auto(GStrv) parts = g_regex_split_simple("<a href=\"(?!https:)([^\"]*)", block->markup->str,
                                             G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT);
  for (guint i = 1; i < g_strv_length(parts); i += 2) {
    const OzManualPage *page = oz_manual_get_page(manual, parts[i]);
    const char *mark = strchr(parts[i], '#');
    gboolean is_found = page != NULL && mark == NULL;
    for (guint n = 0; page != NULL && !is_found && n < page->blocks->len; n++)
      is_found = g_strcmp0(((OzManualBlock *)page->blocks->pdata[n])->target, mark + 1) == 0;
    if (!is_found)
      g_test_fail_printf("The link to %s leads nowhere", parts[i]);
  }
}

/* Faulty markup is a warning, which ends the test. */
static void test_every_page(void) {
  oz_test_window_start();
  GtkWidget *help = press_f1();
  g_autoptr(OzManual) manual = load();
  g_autoptr(GArray) entries = oz_manual_list(manual, "");
  g_assert_cmpuint(entries->len, >, 25);
  for (guint i = 0; i < entries->len; i++) {
    const OzManualEntry *entry = &g_array_index(entries, OzManualEntry, i);
    const OzManualPage *page = oz_manual_get_page(manual, entry->page);
    int n_pictures = 0;
    for (guint n = 0; n < page->blocks->len; n++) {
      const OzManualBlock *block = page->blocks->pdata[n];
      n_pictures += block->kind == OZ_MANUAL_PICTURE;
      assert_links_lead_somewhere(manual, block);
    }
    oz_manual_window_go_to(OZ_MANUAL_WINDOW(help), entry->page);
    g_assert_true(shows_page(help, entry->title));
    g_assert_true(oz_user_sees(oz_user_find(help, "page_list"), entry->title));
    g_assert_cmpint(count_pictures(help), ==, n_pictures);
  }
  oz_test_window_close();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/manual/markdown", test_markdown);
  g_test_add_func("/manual/missing", test_missing);
  g_test_add_func("/manual/reading", test_reading);
  g_test_add_func("/manual/one-for-its-owner", test_one_for_its_owner);
  g_test_add_func("/manual/every-page", test_every_page);
  return oz_test_window_run_tests();
}
