/* Telling users what a file is that Organza does not read, and what to do with it. */
#include "engine/io/oz-io-private.h"

#include <glib/gi18n-lib.h>

#include "engine/io/oz-format.h"
#include "engine/io/oz-reader.h"

/* How many of a folder's entries are looked at for the sake of a message. */
#define MOST_ENTRIES 200

#define TIFF_MESSAGE                                                                               \
  N_("This is a TIFF file, which does not place its voxels in a patient; convert it to NIfTI or "  \
     "NRRD")

/* What users bring that we know but do not read. */
static const struct {
  const char *signature, *message;
} foreign_formats[] = {
    {"\x89PNG", N_("This is a PNG picture, not a volume")},
    {"\xff\xd8\xff", N_("This is a JPEG picture, not a volume")},
    {"PK\x03\x04", N_("This is a ZIP archive; unpack it and open what is inside")},
    {"II*", TIFF_MESSAGE},
    {"II+", TIFF_MESSAGE},
    {"\x89HDF", N_("This is an HDF5 file, such as MINC 2 or MATLAB’s; convert it to NIfTI")},
    {"CDF\x01", N_("This is a MINC 1 or NetCDF file; convert it to NIfTI")},
    {"MATLAB", N_("This is a MATLAB file; convert it to NIfTI")},
    {"\x93NUMPY", N_("This is a NumPy array, which has no geometry; save it as NIfTI")},
    {"# vtk DataFile", N_("This is a VTK file; convert it to NIfTI or NRRD")},
    {"7z\xbc\xaf", N_("This is a 7-Zip archive; unpack it and open what is inside")},
    {"Rar!", N_("This is a RAR archive; unpack it and open what is inside")},
    {"\x1f\x8b", N_("This file was compressed twice; unpack it once with gunzip")},
    {"NRRD0", N_("This is a NRRD file inside gzip; unpack it with gunzip")},
    {"ObjectType", N_("This is a MetaImage file inside gzip; unpack it with gunzip")},
    {"version https://git-lfs", N_("This is a Git LFS pointer; fetch the file it stands for")},
};

static gboolean name_matches(const char *path, const char *pattern) {
  return g_regex_match_simple(pattern, path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

void oz_foreign_formats_explain(const char *path, GError **error) {
  char start[OZ_UNPACKED_SIGNATURE_BYTES + 1] = {0};
  g_autoptr(OzReader) reader = oz_reader_open(path, 0, OZ_COMPRESSION_MAYBE_GZIP, NULL, error);
  if (reader == NULL || oz_reader_read_up_to(reader, start, sizeof start - 1, error) < 0)
    return;
  const OzFormat *by_name = oz_format_for_name(path, OZ_SUFFIX_READ);
  const char *message = _("This is not a NIfTI, NRRD, MetaImage or DICOM file, or its header is "
                          "corrupt");
  if (name_matches(path, "\\.(z?raw|img)(\\.gz)?$"))
    message = _("This file holds voxels without a header; open the .mhd, .nhdr or .hdr file that "
                "belongs to it");
  else if (memcmp(start, "MM\0*", 4) == 0 || memcmp(start, "MM\0+", 4) == 0)
    message = _(TIFF_MESSAGE);
  else if (name_matches(path, "\\.(tar|tar\\.gz|tgz)$"))
    message = _("This is a tar archive; unpack it and open what is inside");
  else if (by_name != NULL && by_name->unrecognised_message != NULL)
    message = _(by_name->unrecognised_message);
  else if (oz_format_is_label_table(path))
    message = _("This is not a volume; by its name, it is a label table");
  for (size_t i = 0; i < G_N_ELEMENTS(foreign_formats); i++)
    if (g_str_has_prefix(start, foreign_formats[i].signature))
      message = _(foreign_formats[i].message);
  oz_fail(error, OZ_ERROR_UNSUPPORTED, "%s", message);
}

static gboolean is_gzipped_dicom(const char *path) {
  const size_t preamble = 128;
  g_autoptr(GBytes) plain = oz_read_start(path, 2, OZ_COMPRESSION_NONE, NULL);
  if (plain == NULL || !g_str_equal(g_bytes_get_data(plain, NULL), "\x1f\x8b"))
    return FALSE;
  g_autoptr(GBytes) start = oz_read_start(path, preamble + 4, OZ_COMPRESSION_MAYBE_GZIP, NULL);
  return start != NULL && g_bytes_get_size(start) > preamble &&
         g_str_equal((const char *)g_bytes_get_data(start, NULL) + preamble, "DICM");
}

static gboolean has_gzipped_dicom(const char *path, int *entries_left) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  if (folder == NULL)
    return is_gzipped_dicom(path);
  for (const char *name; --*entries_left > 0 && (name = g_dir_read_name(folder)) != NULL;) {
    g_autofree char *entry = g_build_filename(path, name, NULL);
    if (has_gzipped_dicom(entry, entries_left))
      return TRUE;
  }
  return FALSE;
}

gboolean oz_foreign_formats_check_gzipped_dicom(const char *path, GError **error) {
  int entries_left = MOST_ENTRIES;
  return !has_gzipped_dicom(path, &entries_left) ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("This is DICOM inside gzip; unpack the files with gunzip, and open them again"));
}
