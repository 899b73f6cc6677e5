#include "dicom/helper/oz-gdcm.h"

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

#include "dicom/oz-tags.h"

struct _OzGdcmFile {
  std::string path;
  gdcm::SmartPointer<gdcm::File> contents;
  gdcm::TransferSyntax syntax;
  goffset position = -1;
  bool whole = false;
};

namespace {

const gdcm::Tag pixel_data(0x7fe0, 0x0010), float_data(0x7fe0, 0x0008), double_data(0x7fe0, 0x0009);

bool names_unknown_syntax(const gdcm::FileMetaInformation &meta) {
  const gdcm::ByteValue *value = meta.GetDataElement(gdcm::Tag(0x0002, 0x0010)).GetByteValue();
  if (value == nullptr)
    return false;
  std::string uid(value->GetPointer(), value->GetLength());
  return uid.rfind("1.2.840.10008.1.2.", 0) == 0 &&
         gdcm::TransferSyntax::GetTSType(uid.c_str()) == gdcm::TransferSyntax::TS_END;
}

void visit(const gdcm::DataSet &dataset, OzGdcmVisitor *visitor);

void visit_sequence(const gdcm::DataElement &element, OzGdcmVisitor *visitor) {
  gdcm::SmartPointer<gdcm::SequenceOfItems> items = element.GetValueAsSQ();
  guint sequence = visitor->begin(visitor, element.GetTag().GetElementTag());
  for (size_t i = 1; items != nullptr && i <= items->GetNumberOfItems(); i++) {
    guint item = visitor->begin(visitor, 0);
    visit(items->GetItem(i).GetNestedDataSet(), visitor);
    visitor->end(visitor, item);
  }
  visitor->end(visitor, sequence);
}

void visit(const gdcm::DataSet &dataset, OzGdcmVisitor *visitor) {
  for (const gdcm::DataElement &element : dataset.GetDES()) {
    guint32 tag = element.GetTag().GetElementTag();
    const char *vr = oz_tag_vr(tag);
    if (vr == nullptr || element.IsEmpty())
      continue;
    if (strcmp(vr, "SQ") == 0)
      visit_sequence(element, visitor);
    else if (const gdcm::ByteValue *value = element.GetByteValue())
      visitor->value(visitor, tag, value->GetPointer(), value->GetLength());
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

OzDicomStatus oz_gdcm_open(const char *path, OzGdcmFile **file) try {
  gdcm::Trace::WarningOff();
  gdcm::Trace::ErrorOff();
  std::ifstream stream(path, std::ios::binary);
  gdcm::Reader reader;
  reader.SetStream(stream);
  bool read = reader.ReadUpToTag(pixel_data, {pixel_data});
  if (names_unknown_syntax(reader.GetFile().GetHeader()))
    return OZ_DICOM_UNKNOWN_SYNTAX;
  if (!read)
    return stream.eof() ? OZ_DICOM_CUT_SHORT : OZ_DICOM_DAMAGED;
  *file = new OzGdcmFile{path, &reader.GetFile(),
                         reader.GetFile().GetHeader().GetDataSetTransferSyntax(), stream.tellg()};
  return OZ_DICOM_DONE;
} catch (...) {
  return OZ_DICOM_DAMAGED;
}

void oz_gdcm_free(OzGdcmFile *file) {
  delete file;
}

OzSyntax oz_gdcm_syntax(const OzGdcmFile *file) {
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
    gdcm::Reader reader;
    reader.SetFileName(file->path.c_str());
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

gboolean oz_gdcm_visit(const OzGdcmFile *file, OzGdcmVisitor *visitor) try {
  visit(file->contents->GetHeader(), visitor);
  visit(file->contents->GetDataSet(), visitor);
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
