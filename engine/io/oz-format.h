/* The file formats. One table, in oz-format.c, says how each is named, recognised, read and
 * written. Opening, saving, the search of folders, the file choosers and the Export dialog all
 * follow it, so a new format needs only its own file and a row there. */
#pragma once

#include "engine/io/oz-volume-header.h"

/* These are flags, so that a caller can ask about several. */
typedef enum {
  OZ_FORMAT_NONE = 0,
  OZ_FORMAT_VOLUME = 1 << 0, /* voxels on any grid */
  OZ_FORMAT_DICOM = 1 << 1,  /* read by engine/dicom, and written as a SEG */
  OZ_FORMAT_SURFACE = 1 << 2,
  OZ_FORMAT_LABEL_TABLE = 1 << 3,
  OZ_FORMAT_ANY = (1 << 4) - 1,
} OzFormatKind;

typedef enum {
  OZ_SUFFIX_READ = 1 << 0,      /* a chooser of files to open shows it */
  OZ_SUFFIX_IN_FOLDER = 1 << 1, /* it counts in a folder of masks or of cases, also before ".gz" */
  OZ_SUFFIX_FOR_IMAGE = 1 << 2, /* it is suggested for an image */
  OZ_SUFFIX_FOR_MASK = 1 << 3,  /* it is suggested for a mask, or what is made of one */
  OZ_SUFFIX_WRITTEN = OZ_SUFFIX_FOR_IMAGE | OZ_SUFFIX_FOR_MASK,
} OzSuffixUse;

typedef struct {
  const char *text; /* in lower case, with its dot */
  OzSuffixUse uses;
  const char *mime_type; /* NULL where the desktop does not offer Organza for it */
} OzSuffix;

/* What a writer is given. It leaves the folder as it was if it fails. */
typedef struct {
  const char *path;
  const OzImage *image;   /* with masks, the one whose grid they have, or NULL */
  const GPtrArray *masks; /* OzMask on one grid; several only where the format holds layers */
  int frame;              /* of the masks, where the format holds one */
  guint16 label;          /* the only one that the masks were left with, or 0 */
  GPtrArray *warnings;    /* is given sentences on what the file could not hold; can be NULL */
  GCancellable *cancellable;
} OzOutput;

/* An entry of the Export dialog. Both are untranslated, and NULL where there is none. */
typedef struct {
  const char *title, *description;
} OzExportEntry;

#define OZ_MOST_SUFFIXES 4
#define OZ_SIGNATURE_BYTES 1024
#define OZ_UNPACKED_SIGNATURE_BYTES 31

/* A function is NULL where the format is not read or written so. No error names the file. */
typedef struct {
  const char *name;
  OzFormatKind kind;
  gboolean may_be_gzipped;                 /* as a whole */
  OzSuffix suffixes[OZ_MOST_SUFFIXES + 1]; /* the preferred one first, and an empty one last */

  /* `start` is a file's first OZ_SIGNATURE_BYTES, padded and ended with zeros. Where it
   * may be gzipped, it is the first OZ_UNPACKED_SIGNATURE_BYTES after unpacking. */
  gboolean (*recognise)(const char *start);
  OzVolumeHeader *(*read_header)(const char *path, GError **error);
  const char *unrecognised_message; /* for a file that has only its suffix; can be NULL */

  gboolean (*write_image)(const OzOutput *output, GError **error);
  gboolean (*write_masks)(const OzOutput *output, GError **error);
  void (*print_table)(const GPtrArray *structures, GString *text);
  /* Whether masks can be written for this image, which can be NULL. */
  gboolean (*check_image)(const OzImage *image, GError **error);
  gboolean holds_layers;    /* several masks, whose structures can overlap */
  gboolean holds_one_frame; /* of a mask */
  gboolean holds_forms;     /* both a qform and an sform, even where they disagree */

  OzExportEntry mask_export, image_export;
} OzFormat;

/* The table. */
const OzFormat *oz_formats_get(size_t *count);

/* The format that has the suffix of `path`, in any case, for one of these uses; or NULL. */
const OzFormat *oz_format_for_name(const char *path, OzSuffixUse uses);

/* The kind of file that would be written under this name. */
OzFormatKind oz_format_kind_for_output(const char *path);

/* Whether only a mask, or what is made of one, is written under this name. */
gboolean oz_format_is_only_for_masks(const char *path);

/* Where the suffix of a file to write starts, in bytes. */
size_t oz_format_find_output_suffix(const char *path);

/* By its name, of a file to read. */
gboolean oz_format_is_label_table(const char *path);

/* The volume format that a file starts like, or NULL. An error is only one of reading. */
const OzFormat *oz_format_recognise(const char *path, GError **error);

/* Such as "liver" for "liver.nii.gz". NULL for a file that does not count in a folder. */
char *oz_format_get_stem_in_folder(const char *name);

/* The first for one of these uses, or NULL. */
const char *oz_format_get_suffix(const OzFormat *self, OzSuffixUse uses);

/* For a file chooser, such as "nii.gz nii": the suffixes of one format, or of all of some kinds. */
char *oz_format_list_suffixes(const OzFormat *self, OzSuffixUse uses);
char *oz_formats_list_suffixes(OzFormatKind kinds, OzSuffixUse uses);

/* For a message, such as ".nii.gz, .nii or .nrrd". Translated. */
char *oz_formats_describe_suffixes(OzFormatKind kinds, OzSuffixUse uses);
