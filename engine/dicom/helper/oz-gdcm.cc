#include "engine/dicom/helper/oz-gdcm.h"

#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmRLECodec.h>
#include <gdcmReader.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmSequenceOfItems.h>
#include <gdcmTrace.h>

#include <fstream>
#include <memory>
#include <sstream>

#include "engine/dicom/oz-tags.h"

struct _OzGdcmFile {
  std::string path;
  gdcm::SmartPointer<gdcm::File> contents;
  gdcm::TransferSyntax syntax;
  goffset position = -1;
  std::string_view bytes{}; /* where it is read from memory */
  OzSyntax newer_syntax = OZ_SYNTAX_UNKNOWN;
  bool whole = false;
  std::string item_value{};
};

namespace {

const gdcm::Tag pixel_data(0x7fe0, 0x0010), float_data(0x7fe0, 0x0008), double_data(0x7fe0, 0x0009);

/* GDCM does not know these. Its OpenJPEG decodes the high-throughput kind of JPEG 2000 too. */
const struct {
  std::string_view uid;
  OzSyntax syntax;
} newer_syntaxes[] = {
    {"1.2.840.10008.1.2.8.1", OZ_SYNTAX_DEFLATED_FRAMES},
    {"1.2.840.10008.1.2.1.98", OZ_SYNTAX_PLAIN_FRAMES},
    {"1.2.840.10008.1.2.4.201", OZ_SYNTAX_JPEG_2000},
    {"1.2.840.10008.1.2.4.202", OZ_SYNTAX_JPEG_2000},
    {"1.2.840.10008.1.2.4.203", OZ_SYNTAX_JPEG_2000},
};
/* A header reads the same under this one, which is no longer than any of them when padded. */
const std::string_view stand_in = "1.2.840.10008.1.2.4.70";

/* Reads bytes where they lie, which std::stringbuf would copy. */
class MemoryBuffer : public std::streambuf {
public:
  explicit MemoryBuffer(std::string_view bytes) {
    char *start = const_cast<char *>(bytes.data());
    setg(start, start, start + bytes.size());
  }

protected:
  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode) override {
    const off_type size = egptr() - eback();
    offset += from == std::ios::beg ? 0 : from == std::ios::cur ? gptr() - eback() : size;
    if (offset < 0)
      return pos_type(off_type(-1));
    setg(eback(), eback() + std::min(offset, size), egptr());
    return std::min(offset, size);
  }

  pos_type seekpos(pos_type position, std::ios::openmode mode) override {
    return seekoff(position, std::ios::beg, mode);
  }
};

std::unique_ptr<std::streambuf> open_buffer(const char *path, std::string_view bytes) {
  if (!bytes.empty())
    return std::make_unique<MemoryBuffer>(bytes);
  auto buffer = std::make_unique<std::filebuf>();
  buffer->open(path, std::ios::in | std::ios::binary);
  return buffer;
}

std::string named_syntax(const gdcm::FileMetaInformation &meta) {
  const gdcm::ByteValue *value = meta.GetDataElement(gdcm::Tag(0x0002, 0x0010)).GetByteValue();
  return value != nullptr ? std::string(value->GetPointer(), value->GetLength()) : "";
}

/* Makers have compressions of their own, under UIDs of any form. */
bool is_unknown_syntax(const std::string &uid, bool is_read) {
  const bool is_uid =
      uid.size() > 2 && uid[1] == '.' && strspn(uid.c_str(), "0123456789. ") == strlen(uid.c_str());
  return (uid.rfind("1.2.840.10008.1.2.", 0) == 0 || (!is_read && is_uid)) &&
         gdcm::TransferSyntax::GetTSType(uid.c_str()) == gdcm::TransferSyntax::TS_END;
}

/* Sets `syntax` to the UID that the file names. */
OzDicomStatus read_header(const char *path, std::istream &stream, std::string &syntax,
                          OzGdcmFile **file) {
  gdcm::Reader reader;
  reader.SetStream(stream);
  bool read = reader.ReadUpToTag(pixel_data, {pixel_data});
  syntax = named_syntax(reader.GetFile().GetHeader());
  if (is_unknown_syntax(syntax, read))
    return OZ_DICOM_UNKNOWN_SYNTAX;
  if (!read)
    return stream.eof() ? OZ_DICOM_CUT_SHORT : OZ_DICOM_DAMAGED;
  *file = new OzGdcmFile{path, &reader.GetFile(),
                         reader.GetFile().GetHeader().GetDataSetTransferSyntax(), stream.tellg()};
  return OZ_DICOM_DONE;
}

/* `syntax` is the UID with its padding. */
OzDicomStatus read_with_stand_in(const char *path, std::string_view bytes, std::string syntax,
                                 OzGdcmFile **file) {
  std::ostringstream whole;
  whole << open_buffer(path, bytes).get();
  std::string copy = whole.str(), padded(stand_in);
  padded.resize(syntax.size());
  MemoryBuffer buffer(copy.replace(copy.find(syntax), syntax.size(), padded));
  std::istream stream(&buffer);
  return read_header(path, stream, syntax, file);
}

/* The creator of the makers' private attributes among oz-tags.h, or NULL for any other tag. */
const char *creator_of(guint32 tag) {
  switch (tag >> 16) {
  case 0x0019:
    return tag >= OZ_TAG_GE_GRADIENT_X ? "GEMS_ACQU_01" : "SIEMENS MR HEADER";
  case 0x0043:
    return "GEMS_PARM_01";
  case 0x0065:
    return "Image Private Header";
  case 0x2001:
    return "Philips Imaging DD 001";
  case 0x2005:
    return "Philips MR Imaging DD 001";
  default:
    return nullptr;
  }
}

/* An element's tag as oz-tags.h has it, or 0. A private block can lie anywhere in its group, and is
 * known by its creator; where an anonymiser has removed that, by its usual place. */
guint32 table_tag(const gdcm::DataSet &dataset, const gdcm::Tag &tag) {
  guint32 number = tag.GetElementTag(), usual = (number & 0xffff00ff) | 0x1000;
  const char *creator = tag.GetElement() >= 0x1000 ? creator_of(usual) : nullptr;
  if (creator == nullptr)
    return number;
  if (oz_tag_vr(usual) == nullptr)
    return 0;
  const gdcm::ByteValue *name = dataset.GetDataElement(tag.GetPrivateCreator()).GetByteValue();
  if (name == nullptr)
    return number;
  bool is_named = name->GetLength() >= strlen(creator) &&
                  g_ascii_strncasecmp(name->GetPointer(), creator, strlen(creator)) == 0;
  return is_named ? usual : 0;
}

void walk_dataset(const gdcm::DataSet &dataset, OzGdcmElementHandler *handler);

void walk_sequence(const gdcm::DataElement &element, OzGdcmElementHandler *handler) {
  gdcm::SmartPointer<gdcm::SequenceOfItems> items = element.GetValueAsSQ();
  guint sequence = handler->begin(handler, element.GetTag().GetElementTag());
  for (size_t i = 1; items != nullptr && i <= items->GetNumberOfItems(); i++) {
    guint item = handler->begin(handler, 0);
    walk_dataset(items->GetItem(i).GetNestedDataSet(), handler);
    handler->end(handler, item);
  }
  handler->end(handler, sequence);
}

void walk_dataset(const gdcm::DataSet &dataset, OzGdcmElementHandler *handler) {
  for (const gdcm::DataElement &element : dataset.GetDES()) {
    guint32 tag = table_tag(dataset, element.GetTag());
    const char *vr = oz_tag_vr(tag);
    if (vr == nullptr || element.IsEmpty())
      continue;
    if (strcmp(vr, "SQ") == 0)
      walk_sequence(element, handler);
    else if (const gdcm::ByteValue *value = element.GetByteValue())
      handler->value(handler, tag, value->GetPointer(), value->GetLength());
  }
}

std::unique_ptr<gdcm::ImageCodec> make_codec(OzSyntax syntax, size_t frame_size) {
  if (syntax == OZ_SYNTAX_JPEG_2000) {
    auto codec = std::make_unique<gdcm::JPEG2000Codec>();
    codec->SetNumberOfThreadsForDecompression(0); // the helpers already fill the cores
    return codec;
  }
  if (syntax == OZ_SYNTAX_RLE) {
    auto codec = std::make_unique<gdcm::RLECodec>();
    codec->SetBufferLength(frame_size);
    return codec;
  }
  if (syntax == OZ_SYNTAX_JPEG_LS)
    return std::make_unique<gdcm::JPEGLSCodec>();
  return std::make_unique<gdcm::JPEGCodec>();
}

} // namespace

OzDicomStatus oz_gdcm_open(const char *path, const char *bytes, size_t size,
                           char syntax_uid[OZ_SYNTAX_UID_SIZE], OzGdcmFile **file) try {
  gdcm::Trace::WarningOff();
  gdcm::Trace::ErrorOff();
  const std::unique_ptr<std::streambuf> buffer = open_buffer(path, {bytes, size});
  std::istream stream(buffer.get());
  std::string syntax;
  OzDicomStatus status = read_header(path, stream, syntax, file);
  g_strlcpy(syntax_uid, syntax.c_str(), OZ_SYNTAX_UID_SIZE);
  g_strchomp(syntax_uid);
  for (const auto &newer : newer_syntaxes) {
    if (status != OZ_DICOM_UNKNOWN_SYNTAX || newer.uid != syntax_uid ||
        syntax.size() < stand_in.size())
      continue;
    if ((status = read_with_stand_in(path, {bytes, size}, syntax, file)) == OZ_DICOM_DONE)
      (*file)->newer_syntax = newer.syntax;
  }
  if (status == OZ_DICOM_DONE)
    (*file)->bytes = {bytes, size};
  return status;
} catch (...) {
  return OZ_DICOM_DAMAGED;
}

void oz_gdcm_free(OzGdcmFile *file) {
  delete file;
}

OzSyntax oz_gdcm_syntax(const OzGdcmFile *file) {
  if (file->newer_syntax != OZ_SYNTAX_UNKNOWN)
    return file->newer_syntax;
  switch (file->syntax) {
  case gdcm::TransferSyntax::ImplicitVRLittleEndian:
  case gdcm::TransferSyntax::ExplicitVRLittleEndian:
    return OZ_SYNTAX_LITTLE_ENDIAN;
  case gdcm::TransferSyntax::ImplicitVRBigEndianPrivateGE:
  case gdcm::TransferSyntax::ExplicitVRBigEndian:
    return OZ_SYNTAX_BIG_ENDIAN;
  case gdcm::TransferSyntax::DeflatedExplicitVRLittleEndian:
    return OZ_SYNTAX_DEFLATED;
  case gdcm::TransferSyntax::RLELossless:
    return OZ_SYNTAX_RLE;
  case gdcm::TransferSyntax::JPEGBaselineProcess1:
  case gdcm::TransferSyntax::JPEGExtendedProcess2_4:
  case gdcm::TransferSyntax::JPEGLosslessProcess14:
  case gdcm::TransferSyntax::JPEGLosslessProcess14_1:
    return OZ_SYNTAX_JPEG;
  case gdcm::TransferSyntax::JPEGLSLossless:
  case gdcm::TransferSyntax::JPEGLSNearLossless:
    return OZ_SYNTAX_JPEG_LS;
  case gdcm::TransferSyntax::JPEG2000Lossless:
  case gdcm::TransferSyntax::JPEG2000:
    return OZ_SYNTAX_JPEG_2000;
  default:
    return OZ_SYNTAX_UNKNOWN;
  }
}

goffset oz_gdcm_position(const OzGdcmFile *file) {
  return file->position;
}

gboolean oz_gdcm_has_float_pixels(const OzGdcmFile *file) {
  const gdcm::DataSet &dataset = file->contents->GetDataSet();
  return dataset.FindDataElement(float_data) || dataset.FindDataElement(double_data);
}

const void *oz_gdcm_load_pixels(OzGdcmFile *file, size_t *size) try {
  if (!file->whole) {
    const std::unique_ptr<std::streambuf> buffer = open_buffer(file->path.c_str(), file->bytes);
    std::istream stream(buffer.get());
    gdcm::Reader reader;
    reader.SetStream(stream);
    if (!reader.Read())
      return nullptr;
    file->contents = &reader.GetFile();
    file->whole = true;
  }
  for (const gdcm::Tag &tag : {pixel_data, float_data, double_data}) {
    if (const auto *value = file->contents->GetDataSet().GetDataElement(tag).GetByteValue()) {
      *size = value->GetLength();
      return value->GetPointer();
    }
  }
  return nullptr;
} catch (...) {
  return nullptr;
}

const void *oz_gdcm_item_value(OzGdcmFile *file, guint32 sequence, guint32 tag, size_t *size) try {
  gdcm::SmartPointer<gdcm::SequenceOfItems> items =
      file->contents->GetDataSet().GetDataElement(gdcm::Tag(sequence)).GetValueAsSQ();
  if (items == nullptr || items->GetNumberOfItems() == 0)
    return nullptr;
  const gdcm::ByteValue *value = items->GetItem(1).GetDataElement(gdcm::Tag(tag)).GetByteValue();
  if (value == nullptr)
    return nullptr;
  file->item_value.assign(value->GetPointer(), value->GetLength());
  *size = file->item_value.size();
  return file->item_value.data();
} catch (...) {
  return nullptr;
}

gboolean oz_gdcm_for_each_element(const OzGdcmFile *file, OzGdcmElementHandler *handler) try {
  walk_dataset(file->contents->GetHeader(), handler);
  walk_dataset(file->contents->GetDataSet(), handler);
  return TRUE;
} catch (...) {
  return FALSE;
}

gboolean oz_gdcm_decode(const OzGdcmFile *file, const void *stream, size_t size,
                        const OzPixelFormat *format, void *pixels) try {
  gdcm::Fragment fragment;
  fragment.SetByteValue(static_cast<const char *>(stream), static_cast<uint32_t>(size));
  auto *fragments = new gdcm::SequenceOfFragments;
  gdcm::DataElement element(pixel_data);
  element.SetValue(*fragments); // which now owns them
  fragments->AddFragment(fragment);

  const unsigned dimensions[3] = {unsigned(format->columns), unsigned(format->rows), 1};
  size_t frame_size = size_t(format->columns) * format->rows * format->bits_allocated / 8;
  std::unique_ptr<gdcm::ImageCodec> codec = make_codec(oz_gdcm_syntax(file), frame_size);
  codec->SetNumberOfDimensions(2);
  codec->SetDimensions(dimensions);
  codec->SetPhotometricInterpretation(gdcm::PhotometricInterpretation::MONOCHROME2);
  codec->SetPixelFormat(gdcm::PixelFormat(1, format->bits_allocated, format->bits_stored,
                                          format->high_bit, format->is_signed));
  gdcm::DataElement decoded;
  const gdcm::ByteValue *value = codec->Decode(element, decoded) ? decoded.GetByteValue() : nullptr;
  if (value == nullptr || value->GetLength() < frame_size || value->GetLength() > frame_size + 1)
    return FALSE;
  memcpy(pixels, value->GetPointer(), frame_size);
  return TRUE;
} catch (...) {
  return FALSE;
}
