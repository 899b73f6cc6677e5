/* The words by which data sets tell scans, truths and masks apart. */
#include "engine/cohort/oz-cohort-private.h"
#include "engine/io/oz-format.h"

#define CHANNEL_LENGTH 5 /* "_0000" */
#define SEPARATOR "[-_. ]"

typedef struct {
  const char *words;
  OzFileKind kind;
  gboolean is_firm, is_modality;
} Meaning;

static const Meaning meanings[] = {
    {"ground" SEPARATOR "?truth|truth|gt", OZ_FILE_TRUTH, TRUE, FALSE},
    {"prediction|pred", OZ_FILE_MASK, TRUE, FALSE},
    {"segmentation|seg|label|annotation", OZ_FILE_TRUTH, FALSE, FALSE},
    {"mask", OZ_FILE_MASK, FALSE, FALSE},
    {"imaging|image|img|volume|scan|dicom", OZ_FILE_SCAN, FALSE, FALSE},
    {"ct|mri|mr", OZ_FILE_SCAN, FALSE, TRUE},
};

typedef enum { AT_END, NUMBERED, AT_START, AS_FOLDER, AS_SUBSET, N_FORMS } Form;

/* What stands before and after the word. The first group is the rest of the name. */
static const char *const forms[N_FORMS][2] = {
    [AT_END] = {"^(?|()|(.+?)" SEPARATOR "+)", "s?$"},
    [NUMBERED] = {"^(.+)_", "_\\d{1,2}$"}, /* the window's second mask of a scan */
    [AT_START] = {"^", "s?(?:" SEPARATOR "+|(?=\\d))(.+)$"},
    [AS_FOLDER] = {"^", "s?(?|" SEPARATOR "?(tr|ts|val?|train|test)|())$"},
    [AS_SUBSET] = {"^(train|training|val|validation|test|testing)" SEPARATOR "?", "s?$"},
};

typedef struct {
  GRegex *words[N_FORMS][G_N_ELEMENTS(meanings)];
  GRegex *single_drawing, *annotator, *team;
} Patterns;

static gpointer compile_patterns(gpointer unused) {
  static Patterns patterns;
  for (Form form = 0; form < N_FORMS; form++) {
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++) {
      g_autofree char *pattern =
          g_strdup_printf("%s(?:%s)%s", forms[form][0], meanings[i].words, forms[form][1]);
      patterns.words[form][i] = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    }
  }
  /* KiTS keeps each annotator's drawing of each lesion beside the truth. */
  patterns.single_drawing =
      g_regex_new("_instance-\\d+_annotation-\\d+\\.", G_REGEX_CASELESS, 0, NULL);
  /* A word after "reader" or "expert" is as likely to be "study" as a name. */
  patterns.annotator =
      g_regex_new("^(?:(?:labels?|masks?|segs?|segmentations?)" SEPARATOR ")?"
                  "(?:(?:annotator|rater|reader|observer|expert)(?:" SEPARATOR "?\\d+|" SEPARATOR
                  "?[a-rt-z])|(?:annotator|rater)" SEPARATOR ".+)$",
                  G_REGEX_CASELESS, 0, NULL);
  patterns.team = g_regex_new("^(?:annotators|raters)$", G_REGEX_CASELESS, 0, NULL);
  return &patterns;
}

static const Patterns *get_patterns(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, compile_patterns, NULL);
}

static char *first_group(const GRegex *regex, const char *text) {
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static OzNamingConvention read_name(const char *name, Form first, Form last) {
  for (Form form = first; form <= last; form++) {
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++) {
      const Meaning *meaning = &meanings[i];
      if ((meaning->is_modality && form != AT_END) ||
          (form == NUMBERED && !g_str_equal(meaning->words, "mask")))
        continue;
      char *rest = first_group(get_patterns()->words[form][i], name);
      if (rest != NULL)
        return (OzNamingConvention){
            TRUE, meaning->kind, meaning->is_firm, meaning->is_modality, form == AS_SUBSET, rest};
    }
  }
  return (OzNamingConvention){.rest = g_strdup(name)};
}

OzNamingConvention oz_naming_convention_of_file(const char *stem) {
  return read_name(stem, AT_END, AT_START);
}

OzNamingConvention oz_naming_convention_of_folder(const char *name) {
  g_autofree char *lower = g_ascii_strdown(name, -1);
  return read_name(lower, AS_FOLDER, AS_SUBSET);
}

gboolean oz_naming_convention_is_annotator(const char *name) {
  return g_regex_match(get_patterns()->annotator, name, 0, NULL);
}

gboolean oz_naming_convention_is_team(const char *name) {
  return g_regex_match(get_patterns()->team, name, 0, NULL);
}

char *oz_naming_convention_without_channel(const char *key) {
  const size_t length = strlen(key);
  if (length <= CHANNEL_LENGTH)
    return NULL;
  const char *channel = key + length - CHANNEL_LENGTH;
  return *channel == '_' && strspn(channel + 1, "0123456789") == CHANNEL_LENGTH - 1
             ? g_strndup(key, channel - key)
             : NULL;
}

char *oz_naming_convention_volume_stem(const char *name) {
  if (g_regex_match(get_patterns()->single_drawing, name, 0, NULL))
    return NULL;
  return oz_format_get_stem_in_folder(name);
}
