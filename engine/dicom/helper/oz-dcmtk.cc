#include "engine/dicom/helper/oz-dcmtk.h"

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcostrmb.h>

#include <vector>

extern "C" {
#include "engine/dicom/helper/oz-charset.h"
#include "engine/os/oz-helper-child.h"
}

namespace {

const size_t part_bytes = 1 << 20;

bool fill_sequence(DcmItem &item, const DcmTag &tag, OzDataset items) {
  if (!item.tagExists(tag) && item.insertEmptyElement(tag).bad())
    return false;
  for (OzDataset content; oz_dataset_next(&items, &content);) {
    const signed long append = -2;
    DcmItem *child = nullptr;
    if (item.findOrCreateSequenceItem(tag, child, append).bad() || !oz_dcmtk_fill(*child, content))
      return false;
  }
  return true;
}

bool send_part(const void *data, guint32 size) {
  return oz_helper_child_send(&size, sizeof size) && oz_helper_child_send(data, size);
}

} // namespace

void oz_dcmtk_init(void) {
  OFLog::configure(OFLogger::OFF_LOG_LEVEL);
}

bool oz_dcmtk_fill(DcmItem &item, OzDataset dataset) {
  guint32 number;
  for (OzDataset content; oz_dataset_next_element(&dataset, &number, &content);) {
    const DcmTag tag(number >> 16, number & 0xffff, DcmVR(oz_tag_vr(number)));
    const auto *bytes = reinterpret_cast<const Uint8 *>(content.data);
    bool is_filled;
    if (tag.getEVR() == EVR_SQ)
      is_filled = fill_sequence(item, tag, content);
    else if (tag.getEVR() == EVR_OB)
      is_filled = item.putAndInsertUint8Array(tag, bytes, content.size).good();
    else
      is_filled = item.putAndInsertString(tag, content.data).good();
    if (!is_filled)
      return false;
  }
  return true;
}

std::string oz_dcmtk_text(DcmItem &item, guint32 tag) {
  OFString raw, character_set;
  item.findAndGetOFStringArray(DcmTagKey(tag >> 16, tag & 0xffff), raw);
  item.findAndGetOFStringArray(DcmTagKey(0x0008, 0x0005), character_set);
  g_autofree char *text = oz_charset_to_utf8(character_set.c_str(), raw.c_str());
  for (char *at = text; *at != '\0'; at++)
    if (g_ascii_iscntrl(*at))
      *at = ' ';
  return g_strstrip(text);
}

gboolean oz_dcmtk_encode(const char *dataset, size_t size, gboolean is_implicit) {
  DcmFileFormat file;
  if (!oz_dcmtk_fill(*file.getDataset(), {dataset, size}))
    return FALSE;
  std::vector<char> buffer(part_bytes);
  DcmOutputBufferStream stream(buffer.data(), part_bytes);
  OFCondition condition;
  file.transferInit();
  do {
    condition =
        file.write(stream, is_implicit ? EXS_LittleEndianImplicit : EXS_LittleEndianExplicit,
                   EET_UndefinedLength, nullptr, EGL_withoutGL);
    void *part;
    offile_off_t length;
    stream.flushBuffer(part, length);
    if (length > 0 && !send_part(part, length))
      return FALSE;
  } while (condition == EC_StreamNotifyClient);
  file.transferEnd();
  return condition.good() && send_part(nullptr, 0);
}
