#include "tests/support/oz-controls.h"

#include "tests/support/oz-user.h"

#define MOST_TABS 1000

void oz_controls_init(void) {
  g_setenv("GTK_A11Y", "test", TRUE);
}

/* Its first text, or NULL. */
static const char *find_text(GtkWidget *widget) {
  const char *text = GTK_IS_LABEL(widget) ? gtk_label_get_text(GTK_LABEL(widget)) : "";
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    if (*text == '\0' && !GTK_IS_POPOVER(child) && find_text(child) != NULL)
      text = find_text(child);
  return *text != '\0' ? text : NULL;
}

/* A box of settings is no list. */
static gboolean is_list(GtkWidget *widget) {
  return GTK_IS_LIST_VIEW(widget) || GTK_IS_COLUMN_VIEW(widget) ||
         (GTK_IS_LIST_BOX(widget) && !ADW_IS_PREFERENCES_ROW(gtk_widget_get_first_child(widget)));
}

/* Of our own widgets, those that take the focus are controls. */
static gboolean is_control(GtkWidget *widget) {
  return GTK_IS_ACTIONABLE(widget)
             ? !GTK_IS_LIST_BOX_ROW(widget) || GTK_IS_EDITABLE(widget) || ADW_IS_COMBO_ROW(widget)
             : GTK_IS_MENU_BUTTON(widget) || GTK_IS_DROP_DOWN(widget) || GTK_IS_RANGE(widget) ||
                   GTK_IS_EDITABLE(widget) || GTK_IS_TEXT_VIEW(widget) ||
                   g_pattern_match_simple("GtkColor*Button", G_OBJECT_TYPE_NAME(widget)) ||
                   GTK_IS_EXPANDER(widget) ||
                   (g_str_has_prefix(G_OBJECT_TYPE_NAME(widget), "Oz") &&
                    gtk_widget_get_focusable(widget));
}

/* The text in a field, a menu or a list is its value, and does not say what it is for. */
static gboolean is_named(GtkWidget *widget) {
  GtkAccessible *accessible = GTK_ACCESSIBLE(widget);
  if (ADW_IS_PREFERENCES_ROW(widget))
    return *adw_preferences_row_get_title(ADW_PREFERENCES_ROW(widget)) != '\0';
  return gtk_test_accessible_has_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL) ||
         gtk_test_accessible_has_relation(accessible, GTK_ACCESSIBLE_RELATION_LABELLED_BY) ||
         (!GTK_IS_DROP_DOWN(widget) && !GTK_IS_RANGE(widget) && !GTK_IS_EDITABLE(widget) &&
          !is_list(widget) && find_text(widget) != NULL);
}

static void complain(GtkWidget *widget, const char *fault) {
  g_autoptr(GString) place = g_string_new(NULL);
  for (GtkWidget *each = widget; each != NULL; each = gtk_widget_get_parent(each)) {
    const char *id = gtk_buildable_get_buildable_id(GTK_BUILDABLE(each));
    g_string_append_printf(place, " < %s",
                           id != NULL && *id != '_' ? id : G_OBJECT_TYPE_NAME(each));
  }
  g_printerr("“%s”%s %s\n", find_text(widget) != NULL ? find_text(widget) : "", place->str, fault);
  g_test_fail();
}

/* The parts of a control are GTK's to name, as are scroll bars and the window's own buttons. */
static void list_controls(GtkWidget *widget, GPtrArray *controls) {
  if (!gtk_widget_get_mapped(widget) || GTK_IS_SCROLLBAR(widget) || GTK_IS_WINDOW_CONTROLS(widget))
    return;
  const gboolean is_part = is_list(widget) && GTK_IS_COLUMN_VIEW(gtk_widget_get_parent(widget));
  if (is_control(widget) || (is_list(widget) && !is_part))
    g_ptr_array_add(controls, g_object_ref(widget));
  if (!is_control(widget))
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
         child = gtk_widget_get_next_sibling(child))
      list_controls(child, controls);
}

/* Adds each widget that the focus stops in, until it comes round. */
static void walk(GtkRoot *root, GtkDirectionType direction, GHashTable *reached) {
  g_autoptr(GHashTable) stops = g_hash_table_new(NULL, NULL);
  for (int i = 0, n_repeats = 0; i < MOST_TABS && n_repeats < 3; i++) {
    g_signal_emit_by_name(root, "move-focus", direction);
    GtkWidget *focus = gtk_root_get_focus(root);
    n_repeats = g_hash_table_add(stops, focus) ? 0 : n_repeats + 1;
    for (; focus != NULL; focus = gtk_widget_get_parent(focus))
      g_hash_table_add(reached, focus);
  }
}

/* Tab stops at one of a group of radio buttons, and the arrows lead to the others. */
static gboolean is_reached(GtkWidget *widget, GHashTable *reached) {
  const gboolean is_radio =
      GTK_IS_CHECK_BUTTON(widget) &&
      g_str_equal(gtk_widget_get_css_name(gtk_widget_get_first_child(widget)), "radio");
  return g_hash_table_contains(reached, is_radio ? gtk_widget_get_parent(widget) : widget);
}

static int check(GtkWidget *top);

static int check_popover(GtkMenuButton *button) {
  g_object_set_data(G_OBJECT(button), "checked", button);
  gtk_widget_grab_focus(GTK_WIDGET(button));
  gtk_menu_button_popup(button);
  GtkWidget *popover = GTK_WIDGET(gtk_menu_button_get_popover(button));
  const int count = check(popover);
  oz_user_do("key Escape");
  OZ_WAIT_UNTIL(!gtk_widget_get_mapped(popover));
  /* Only then does GTK take the focus out of it. */
  oz_user_wait_for_paint(button);
  return count;
}

static int check(GtkWidget *top) {
  g_autoptr(GPtrArray) controls = g_ptr_array_new_with_free_func(g_object_unref);
  oz_user_wait_for_paint(top);
  for (GtkWidget *child = gtk_widget_get_first_child(top); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    list_controls(child, controls);
  /* A list is entered at the row that was left, so some rows are only reached backwards. */
  g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
  walk(gtk_widget_get_root(top), GTK_DIR_TAB_FORWARD, reached);
  walk(gtk_widget_get_root(top), GTK_DIR_TAB_BACKWARD, reached);
  for (guint i = 0; i < controls->len; i++) {
    GtkWidget *control = controls->pdata[i];
    if (!is_named(control))
      complain(control, "has no accessible name");
    if (gtk_widget_is_sensitive(control) && gtk_widget_get_mapped(control) && !is_list(control) &&
        !is_reached(control, reached))
      complain(control, "is not reached by Tab");
  }

  int count = (int)controls->len;
  for (guint i = 0; i < controls->len; i++) {
    GtkWidget *control = controls->pdata[i];
    if (GTK_IS_MENU_BUTTON(control) && gtk_widget_is_sensitive(control) &&
        gtk_widget_get_mapped(control) && g_object_get_data(G_OBJECT(control), "checked") == NULL)
      count += check_popover(GTK_MENU_BUTTON(control));
  }
  return count;
}

int oz_controls_check(gpointer window) {
  oz_user_focus(window);
  return check(window);
}
