/* NRRD, MetaImage and NIfTI pairs, with headers written out by hand. */
#include "tests/engine/io/oz-fixture.h"

#include <glib/gstdio.h>

#define NRRD "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\n"
#define NRRD_PLACE                                                                                 \
  "space: left-posterior-superior\nspace directions: (0,1.5,0) (2.5,0,0) (0,0,-3.5)\n"             \
  "space origin: (10.25,20,30)\n"
#define META "ObjectType = Image\nNDims = 3\nDimSize = 2 2 2\nElementType = MET_UCHAR\n"
#define META_PLACE                                                                                 \
  "TransformMatrix = 0 1 0 1 0 0 0 0 -1\nOffset = 10.25 20 30\nElementSpacing = 1.5 2.5 3.5\n"
#define VOXELS "ABCDEFGH"

static const double expected_affine[3][4] = {
    {0, -2.5, 0, -10.25}, {-1.5, 0, 0, -20}, {0, 0, -3.5, 30}};

static char *write_text(const char *name, const char *text) {
  return oz_fixture_write_bytes(name, text, strlen(text));
}

static void assert_opens(const char *path, const char *answers) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzImage) image =
      oz_io_open_image(path, &(OzIoOptions){.answers = answers}, NULL, &error);
  g_assert_no_error(error);
  g_assert_true(image->oriented);
  oz_fixture_assert_warning(image->warnings, NULL);
  g_assert_cmpuint(oz_grid_count(&image->grid) * image->n_frames, ==, 8);
  for (int i = 0; i < 8; i++)
    g_assert_cmpfloat(oz_fixture_value(image, i), ==, VOXELS[i]);
  for (int i = 0; i < 12; i++)
    g_assert_cmpfloat_with_epsilon(image->grid.affine[i / 4][i % 4], expected_affine[i / 4][i % 4],
                                   1e-9);
}

static void test_layouts(void) {
  const char *const headers[] = {
      NRRD NRRD_PLACE "encoding: raw\n# note: this\ncontent: that\n\n" VOXELS,
      NRRD NRRD_PLACE "encoding: hex\n\n41 4243\n4445464748\n",
      NRRD NRRD_PLACE "encoding: text\n\n65 66,67\r\n68\t69 70 71 72\n",
      NRRD NRRD_PLACE "encoding: raw\nline skip: 2\nbyte skip: 3\n\none\ntwo\nxyz" VOXELS,
      NRRD NRRD_PLACE "encoding: raw\nbyte skip: -1\ndata file: padded.raw\n",
      NRRD NRRD_PLACE "encoding: raw\r\ndatafile: .\\a b.raw\r\n",
      NRRD NRRD_PLACE "encoding: raw\ndata file: part%02d.raw 1 2 1\n",
      NRRD NRRD_PLACE "encoding: raw\ndata file: LIST\npart01.raw\npart02.raw\n",
      NRRD "encoding: raw\nspace: RAS\nspace units: \"microns\" \"m\" \"cm\"\n"
           "space directions: (0,-0.0015,0) (-2500,0,0) (0,0,-0.35)\n"
           "space origin: (-10250,-0.02,3)\n\n" VOXELS,
      "NRRD0004\ntype: uchar\ndimension: 4\nsizes: 1 2 2 2\nencoding: raw\nspace: LPS\n"
      "space directions: none (0,1.5,0) (2.5,0,0) (0,0,-3.5)\nspace origin: "
      "(10.25,20,30)\n\n" VOXELS,
      META META_PLACE "ElementDataFile = LOCAL\n" VOXELS,
      "\xef\xbb\xbf" META META_PLACE "ElementDataFile=a b.raw\r\n",
      META META_PLACE "BinaryData = False\nElementDataFile = LOCAL\n65 66 67 68\n69 70 71 72",
      META META_PLACE "HeaderSize = -1\nElementDataFile = padded.raw",
      META META_PLACE "HeaderSize = 3\nElementDataFile = padded.raw\n",
      META META_PLACE "ElementDataFile = part%02d.raw 1 2 1\n",
      META META_PLACE "ElementDataFile = LIST 2D\npart01.raw\r\npart02.raw",
      META "Orientation = 0 1 0 1 0 0 0 0 -1\nPosition = 10.25 20 30\nElementSize = 1.5 2.5 3.5\n"
           "ElementDataFile = LOCAL\n" VOXELS,
  };
  g_free(write_text("a b.raw", VOXELS));
  g_free(write_text("padded.raw", "xyz" VOXELS));
  g_free(write_text("part01.raw", "ABCD"));
  g_free(write_text("part02.raw", "EFGH"));
  for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
    g_test_message("header %zu", i);
    g_autofree char *path = write_text("肝臓 1.HEADER", headers[i]);
    assert_opens(path, NULL);
  }
}

static void test_big_endian(void) {
  const char *const files[] = {
      "NRRD0004\ntype: short\ndimension: 1\nsizes: 1\nendian: big\nencoding: raw\n\n\x01\x02",
      "NDims = 1\nDimSize = 1\nElementType = MET_SHORT\nElementByteOrderMSB = True\n"
      "ElementDataFile = LOCAL\n\x01\x02"};
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    g_autofree char *path = write_text("a", files[i]);
    g_autoptr(OzImage) image = oz_io_load_image(path, NULL, NULL);
    g_assert_cmpfloat(image->max, ==, 0x0102);
  }
}

static void test_no_orientation(void) {
  const char *const files[] = {
      NRRD "encoding: raw\nspacings: 1.5 2.5 3.5\n\n" VOXELS,
      NRRD
      "encoding: raw\nspace: scanner-xyz\nspace directions: (1,0,0) (0,2.5,0) (0,0,1)\n\n" VOXELS,
      META "ElementSpacing = 1.5 2.5 3.5\nElementDataFile = LOCAL\n" VOXELS};
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    g_autofree char *path = write_text("a", files[i]);
    g_autoptr(OzImage) image = oz_io_load_image(path, NULL, NULL);
    g_assert_false(image->oriented);
    g_assert_cmpfloat(oz_grid_spacing(&image->grid, 1), ==, 2.5);
    oz_fixture_assert_warning(image->warnings, "no orientation");
  }
}

static void test_frames_first(void) {
  g_autofree char *path = write_text(
      "a.seq.nrrd", "NRRD0004\ntype: uchar\ndimension: 4\nsizes: 2 2 2 1\nencoding: raw\n"
                    "kinds: list domain domain domain\n\nAEBFCGDH");
  g_autoptr(OzImage) image = oz_io_load_image(path, NULL, NULL);
  g_assert_cmpint(image->n_frames, ==, 2);
  g_assert_cmpmem(image->voxels.data, 8, VOXELS, 8);
}

static void test_refusals(void) {
  const char *const cases[][2] = {
      {NRRD "encoding: raw\n\nABC", "truncated"},
      {NRRD "encoding: raw\n", "truncated"},
      {NRRD "encoding: text\n\n1 2 3 4 5 6 7      ", "truncated"},
      {NRRD "encoding: text\n\n1 2 3 4 5 6 7 256", "no value of a voxel"},
      {NRRD "encoding: gzip\n\n" VOXELS, "decompressed"},
      {NRRD "encoding: bzip2\n\n" VOXELS, "decompressed"},
      {NRRD "encoding: zip\n\n" VOXELS, "corrupt"},
      {NRRD "encoding: raw\ndata file: gone.raw\n", "gone.raw: No such file"},
      {NRRD "encoding: raw\ndata file: %s%n 1 2 1\n", "No such file"},
      {NRRD "encoding: raw\ndata file: a%d.raw 1 999999999 1\n", "too many"},
      {NRRD "encoding: raw\nkinds: 2-vector domain domain\n\n" VOXELS, "vector"},
      {NRRD "encoding: raw\nspace: LPS\nspace directions: (1,0,0) (1,0,0) (0,0,1)\n\n" VOXELS,
       "one plane"},
      {"NRRD0004\ntype: double\ndimension: 3\nsizes: 99999 99999 99999\nendian: little\n"
       "encoding: gzip\n\nx",
       "too large"},
      {META "DimSize = 1024 1024 2000\nElementDataFile = LOCAL\nx", "too short"},
      {META "DimSize = 1e300 2 2\nElementDataFile = LOCAL\nx", "too large"},
      {META "DimSize = 2 2\nElementDataFile = LOCAL\n" VOXELS, "DimSize"},
      {META "ElementSpacing = 0,5 0,5 2\nElementDataFile = LOCAL\n" VOXELS, "comma"},
      {META "ElementNumberOfChannels = 3\nElementDataFile = LOCAL\n" VOXELS, "truncated"},
      {META "HeaderSize = -1\nElementDataFile = LOCAL\nABC", "truncated"},
      {META, "ElementDataFile"},
      {"ObjectType = Tube\nElementDataFile = LOCAL\n", "no image"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = write_text("bad", cases[i][0]);
    oz_fixture_assert_refused(path, cases[i][1]);
  }
  g_autofree char *filler = g_strnfill(5000, '9');
  g_autofree char *text =
      g_strconcat(NRRD "encoding: raw\nspacings: ", filler, "\n\n" VOXELS, NULL);
  g_autofree char *path = write_text("long.nrrd", text);
  oz_fixture_assert_refused(path, "too long");
}

static void test_unrelated_data(void) {
  g_autofree char *folder = oz_test_scratch_file("inbox"),
                  *link = oz_test_scratch_file("inbox/a.raw");
  g_assert_cmpint(g_mkdir(folder, 0700), ==, 0);
  g_autofree char *outside = write_text("outside.raw", VOXELS);
  g_free(write_text("inbox/letter.pdf", VOXELS));
  g_free(write_text("inbox/.hidden.raw", VOXELS));
  g_assert_cmpint(symlink(outside, link), ==, 0);
  const char *const names[] = {outside,      "../outside.raw", "a.raw",
                               "letter.pdf", ".hidden.raw",    "LIST\n../outside.raw"};
  const char *const starts[] = {NRRD NRRD_PLACE "encoding: raw\ndata file: ",
                                META META_PLACE "ElementDataFile = "};
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(names); i++) {
    g_autofree char *text = g_strconcat(starts[i % 2], names[i / 2], "\n", NULL);
    g_autofree char *path = write_text("inbox/a.header", text);
    oz_fixture_assert_refused(path, "unrelated file");
    assert_opens(path, "trust-data-path");
  }
}

static void test_pairs(void) {
  const char *const names[][2] = {{"a.hdr", "a.img"}, {"B.HDR", "B.IMG"}, {"c.hdr", "c.IMG"}};
  OzFixture fixture = oz_fixture_new(2, 1, 1);
  fixture.magic = "ni1";
  fixture.datatype = UINT8;
  fixture.vox_offset = 0.5; /* rounds to none */
  g_autoptr(GByteArray) bytes = oz_fixture_encode(&fixture);
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *header = oz_fixture_write_bytes(names[i][0], bytes->data, 348);
    oz_fixture_assert_refused(header, "no .img file");
    g_autofree char *data = write_text(names[i][1], "\x1f\x8b"); /* not gzip */
    g_autoptr(OzImage) by_header = oz_io_load_image(header, NULL, NULL),
                       by_data = oz_io_load_image(data, NULL, NULL);
    g_assert_cmpfloat(by_header->min, ==, 0x1f);
    g_assert_cmpfloat(by_data->max, ==, 0x8b);
    g_assert_true(oz_io_is_part_of(data, header) && oz_io_is_part_of(header, data));
  }
}

/* Before Slicer 4.11, each segment had a layer, in which it was 1. */
static void test_old_segments(void) {
  const char file[] =
      "NRRD0004\ntype: uchar\ndimension: 4\nsizes: 3 3 1 1\nencoding: raw\n"
      "kinds: list domain domain domain\nSegment0_Name:=Liver\nSegment1_Name:=a: b\n"
      "Segment1_Color:=1 0 0.2\nSegment2_Name:=Spleen\n\n\1\0\0\1\1\0\0\0\1";
  g_autofree char *path = oz_fixture_write_bytes("a.seg.nrrd", file, sizeof file - 1);
  g_autoptr(GPtrArray) masks = oz_io_open_masks(path, NULL, NULL, NULL, NULL);
  g_assert_cmpuint(masks->len, ==, 2);
  const OzMask *first = masks->pdata[0], *second = masks->pdata[1];
  g_assert_cmpmem(first->labels[0], 6, ((guint16[]){1, 1, 3}), 6);
  g_assert_cmpmem(second->labels[0], 6, ((guint16[]){0, 2, 0}), 6);
  g_assert_cmpstr(oz_mask_find_structure(first, 3)->key, ==, "spleen");
  g_assert_cmpstr(oz_mask_find_structure(second, 2)->name, ==, "a: b");
  g_assert_cmphex(oz_mask_find_structure(second, 2)->color, ==, 0xff0033);
}

static void test_own_segments(void) {
  OzFixture fixture = oz_fixture_new(3, 1, 1);
  g_autoptr(OzMask) mask = oz_fixture_load_mask(&fixture);
  OzStructure *named = mask->structures->pdata[1];
  named->name = g_strdup("a\\n \"肝\":= b");
  named->key = g_strdup("own_key");
  mask->origin = OZ_ORIGIN_MODEL;
  mask->model = g_strdup("m");
  g_autofree char *path = oz_test_scratch_file("a.SEG.NRRD");
  g_assert_true(oz_io_save_mask(mask, path, NULL, NULL));
  g_autoptr(OzMask) saved = oz_io_load_mask(path, NULL, NULL);
  g_assert_null(oz_mask_find_structure(saved, 1)->name);
  g_assert_cmpstr(oz_mask_find_structure(saved, 2)->name, ==, named->name);
  g_assert_cmpstr(oz_mask_find_structure(saved, 2)->key, ==, named->key);
  g_assert_cmphex(oz_mask_find_structure(saved, 2)->color, ==, named->color);
  g_assert_cmpint(saved->origin, ==, OZ_ORIGIN_MODEL);
  g_assert_cmpstr(saved->model, ==, "m");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/text-headers/layouts", test_layouts);
  g_test_add_func("/text-headers/big-endian", test_big_endian);
  g_test_add_func("/text-headers/no-orientation", test_no_orientation);
  g_test_add_func("/text-headers/frames-first", test_frames_first);
  g_test_add_func("/text-headers/refusals", test_refusals);
  g_test_add_func("/text-headers/unrelated-data", test_unrelated_data);
  g_test_add_func("/text-headers/pairs", test_pairs);
  g_test_add_func("/text-headers/old-segments", test_old_segments);
  g_test_add_func("/text-headers/own-segments", test_own_segments);
  return g_test_run();
}
