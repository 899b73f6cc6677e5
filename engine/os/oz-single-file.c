/* Leads the libraries in the single file to their own modules and data, which lie in its prefix.
 *
 * Libraries take such places from environment variables. But a browser or FFmpeg that Organza
 * starts would inherit those, and load modules that were built for other libraries. So the
 * environment stays as the user gave it, and this file replaces the functions by which libraries
 * ask. Only the programs in the single file link it. */
#include "config.h"

#include <dlfcn.h>
#include <libintl.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/os/oz-program.h"

#define SYSTEM_DATA "/usr/local/share:/usr/share"
#define SYSTEM_TRANSLATIONS "/usr/share/locale"
#define DCONF_SERVICE "/usr/share/dbus-1/services/ca.desrt.dconf.service"

static const struct {
  const char *variable;
  const char *place; /* below the prefix, or NULL to hide the variable */
} places[] = {
    {"DCMDICTPATH", "share/dcmtk/dicom.dic"},
    {"FONTCONFIG_FILE", "share/fonts.conf"},
    {"GDK_PIXBUF_MODULE_FILE", "lib/pixbuf-loaders.cache"},
    {"GIO_EXTRA_MODULES", NULL},
    {"GIO_LAUNCH_DESKTOP", "lib/gio-launch-desktop"},
    {"GIO_MODULE_DIR", "lib/gio-modules"},
    {"GTK_EXE_PREFIX", "."},
    {"GTK_PATH", NULL},
    {"XKB_CONFIG_ROOT", "share/xkb"},
};

static char *find_place(const char *place) {
  return oz_program_folder(place, place);
}

static char *look_up(const char *variable) {
  const size_t length = strlen(variable);
  for (char **entry = environ; entry != NULL && *entry != NULL; entry++)
    if (strncmp(*entry, variable, length) == 0 && (*entry)[length] == '=')
      return *entry + length + 1;
  return NULL;
}

/* The desktop's own folders stay in the list, for its browser and its theme of icons. */
static char *list_data_folders(void) {
  static char *folders;
  if (g_once_init_enter(&folders)) {
    g_autofree char *own = find_place("share");
    const char *given = look_up("XDG_DATA_DIRS");
    g_once_init_leave(
        &folders, g_strjoin(":", own, given != NULL && *given != '\0' ? given : SYSTEM_DATA, NULL));
  }
  return folders;
}

char *getenv(const char *name) {
  static char *paths[G_N_ELEMENTS(places)];
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    if (strcmp(name, places[i].variable) != 0)
      continue;
    if (places[i].place != NULL && g_once_init_enter(&paths[i]))
      g_once_init_leave(&paths[i], find_place(places[i].place));
    return paths[i];
  }
  if (strcmp(name, "XDG_DATA_DIRS") == 0)
    return list_data_folders();
  char *value = look_up(name);
  /* Without its service, dconf would forget every setting. */
  if (value == NULL && strcmp(name, "GSETTINGS_BACKEND") == 0 && access(DCONF_SERVICE, F_OK) != 0)
    return "keyfile";
  return value;
}

/* No program of ours runs with raised privileges. */
char *secure_getenv(const char *name) {
  return getenv(name);
}

/* GLib, GTK and libadwaita have no variable for their translations. */
char *bindtextdomain(const char *domainname, const char *dirname) {
  __typeof__(bindtextdomain) *system_bind = dlsym(RTLD_NEXT, "bindtextdomain");
  g_autofree char *own =
      g_strcmp0(dirname, SYSTEM_TRANSLATIONS) == 0 ? find_place(OZ_LOCALE_DIR) : NULL;
  return system_bind(domainname, own != NULL ? own : dirname);
}

/* A bare system has no locale but C.UTF-8, in which gettext heeds neither LANG nor, from glibc 2.39
 * on, LANGUAGE. lib/locale has that locale again under the name of each of our languages. */
static void choose_locale(__typeof__(setlocale) *set) {
  if (set(LC_ALL, "") == NULL)
    set(LC_ALL, "C.UTF-8");
  if (!g_str_has_prefix(set(LC_MESSAGES, NULL), "C.") || look_up("LOCPATH") != NULL)
    return;
  g_autofree char *locales = find_place("lib/locale");
  setenv("LOCPATH", locales, TRUE);
  if (set(LC_MESSAGES, "") == NULL || g_str_has_prefix(set(LC_MESSAGES, NULL), "C."))
    set(LC_MESSAGES, "en");
  unsetenv("LOCPATH");
}

/* The user's locale is chosen once, by main() before there is any thread. GTK asks for it again. */
char *setlocale(int category, const char *locale) {
  static gboolean is_chosen;
  __typeof__(setlocale) *set = dlsym(RTLD_NEXT, "setlocale");
  if (category != LC_ALL || g_strcmp0(locale, "") != 0)
    return set(category, locale);
  if (!is_chosen)
    choose_locale(set);
  is_chosen = TRUE;
  return set(LC_ALL, NULL);
}
