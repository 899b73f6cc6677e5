/* Telling users what a file is that Organza does not read, and what to do with it. */
#include "engine/io/oz-io-private.h"

#include <glib/gi18n-lib.h>

#include "engine/io/oz-format.h"
#include "engine/io/oz-reader.h"
#include "engine/os/oz-zip.h"

/* Enough for the marks of GIPL and tar. */
#define START_BYTES 264

#define TIFF_MESSAGE                                                                               \
  N_("This is a TIFF file, which does not place its voxels in a patient; convert it to NIfTI or "  \
     "NRRD")

#define MINC_MESSAGE N_("This is a MINC 1 or NetCDF file; convert it to NIfTI")
#define SURFACE_MESSAGE N_("This is a FreeSurfer surface, not a volume")

/* What users bring that we know but do not read. */
static const struct {
  const char *signature, *message;
} foreign_formats[] = {
    {"\x89PNG", N_("This is a PNG picture, not a volume")},
    {"\xff\xd8\xff", N_("This is a JPEG picture, not a volume")},
    {"GIF8", N_("This is a GIF picture, not a volume")},
    {"%PDF", N_("This is a PDF document, not a volume")},
    {"\xff\xff\xfe", SURFACE_MESSAGE},
    {"\xff\xff\xff", SURFACE_MESSAGE},
    {"MATRIX7", N_("This is an ECAT file; convert it to NIfTI")},
    {"!INTERFILE", N_("This is an Interfile header; convert it to NIfTI")},
    {"BZh", N_("This file is compressed with bzip2; unpack it and open what is inside")},
    {"\xfd"
     "7zXZ",
     N_("This file is compressed with xz; unpack it and open what is inside")},
    {"\x28\xb5\x2f\xfd",
     N_("This file is compressed with Zstandard; unpack it and open what is inside")},
    {"II*", TIFF_MESSAGE},
    {"II+", TIFF_MESSAGE},
    {"\x89HDF", N_("This is an HDF5 file, such as MINC 2 or MATLAB’s; convert it to NIfTI")},
    {"CDF\x01", MINC_MESSAGE},
    {"CDF\x02", MINC_MESSAGE},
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

/* Those that have no mark at their start. */
static const struct {
  const char *pattern, *message;
} foreign_names[] = {
    {"\\.(z?raw|img)(\\.gz)?$", N_("This file holds voxels without a header; open the .mhd, .nhdr "
                                   "or .hdr file that belongs to it")},
    {"\\.(annot|curv|thickness)$", N_("This holds values on a FreeSurfer surface, not a volume")},
    {"\\.(head|brik)(\\.gz)?$", N_("This is an AFNI file; convert it to NIfTI")},
    {"\\.(par|rec)$", N_("This is a Philips PAR/REC file; convert it to NIfTI")},
    {"\\.vt[ipu]$", N_("This is a VTK file; convert it to NIfTI or NRRD")},
    {"\\.(stl|obj|ply|gii)$", N_("This is a surface, not a volume")},
    {"\\.bmp$", N_("This is a BMP picture, not a volume")},
};

static const char *name_by_content(const char *start) {
  if (memcmp(start, "MM\0*", 4) == 0 || memcmp(start, "MM\0+", 4) == 0)
    return TIFF_MESSAGE;
  if (memcmp(start + 252, "\xef\xff\xe9\xb0", 4) == 0 ||
      memcmp(start + 252, "\x2a\xe3\x89\xb8", 4) == 0)
    return N_("This is a GIPL file; convert it to NIfTI or NRRD");
  if (memcmp(start + 257, "ustar", 5) == 0)
    return N_("This is a tar archive; unpack it and open what is inside");
  for (size_t i = 0; i < G_N_ELEMENTS(foreign_formats); i++)
    if (g_str_has_prefix(start, foreign_formats[i].signature))
      return foreign_formats[i].message;
  return NULL;
}

static const char *name_by_suffix(const char *path) {
  for (size_t i = 0; i < G_N_ELEMENTS(foreign_names); i++)
    if (name_matches(path, foreign_names[i].pattern))
      return foreign_names[i].message;
  const OzFormat *format = oz_format_for_name(path, OZ_SUFFIX_READ);
  if (format == NULL)
    return N_("This is not a NIfTI, NRRD, MetaImage or DICOM file");
  if (format->unrecognised_message != NULL)
    return format->unrecognised_message;
  if (format->kind == OZ_FORMAT_LABEL_TABLE)
    return N_("This is not a volume; by its name, it is a label table");
  return N_("This is not a NIfTI, NRRD, MetaImage or DICOM file, or its header is corrupt");
}

void oz_foreign_formats_explain(const char *path, GError **error) {
  char start[START_BYTES + 1] = {0};
  g_autoptr(OzReader) reader = oz_reader_open(path, 0, OZ_COMPRESSION_MAYBE_GZIP, NULL, error);
  if (reader == NULL || oz_reader_read_up_to(reader, start, START_BYTES, error) < 0)
    return;
  if (oz_zip_is_zip(path)) {
    oz_io_explain_zip(path, error);
    return;
  }
  /* Bare voxels can start with any bytes. */
  const char *message =
      name_matches(path, foreign_names[0].pattern) ? NULL : name_by_content(start);
  oz_fail(error, OZ_ERROR_UNSUPPORTED, "%s", _(message != NULL ? message : name_by_suffix(path)));
}
