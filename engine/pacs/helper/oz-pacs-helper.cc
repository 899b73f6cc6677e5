/* C-ECHO, C-FIND and C-STORE. */
#include <dcmtk/dcmdata/dcfilefo.h>

#include <map>

#include "engine/pacs/helper/oz-association.h"

extern "C" {
#include "engine/os/oz-helper-child.h"
}

namespace {

bool is_encapsulated(const DcmXfer &syntax) {
#if PACKAGE_VERSION_NUMBER >= 369
  return syntax.usesEncapsulatedFormat();
#else
  return syntax.isEncapsulated();
#endif
}

void connect_for(OzAssociation &server, OzNetwork &network, int context) {
  server.connect(network);
  if (!server.is_accepted(context))
    throw OzPacsFailure{OZ_PACS_NOT_OFFERED, 0, ""};
}

T_DIMSE_Message receive_response(OzAssociation &server, T_DIMSE_Command expected,
                                 std::string &comment) {
  T_ASC_PresentationContextID context;
  T_DIMSE_Message message = {};
  if (!server.receive(context, message, comment) || message.CommandField != expected)
    throw OzPacsFailure{OZ_PACS_DROPPED, 0, ""};
  return message;
}

std::string echo(OzAssociation &server, OzNetwork &network, OzPacsReply &reply) {
  const int context = server.propose(UID_VerificationSOPClass, oz_plain_syntaxes());
  connect_for(server, network, context);
  T_DIMSE_Message message = {};
  message.CommandField = DIMSE_C_ECHO_RQ;
  message.msg.CEchoRQ = {1, UID_VerificationSOPClass, DIMSE_DATASET_NULL};
  server.send(context, message, nullptr);
  std::string comment;
  reply.code = receive_response(server, DIMSE_C_ECHO_RSP, comment).msg.CEchoRSP.DimseStatus;
  return comment;
}

void pass_match(DcmDataset &match, OzDataset query) {
  g_autoptr(GByteArray) buffer = g_byte_array_new();
  guint32 tag;
  for (OzDataset key; oz_dataset_next_element(&query, &tag, &key);)
    oz_dataset_put(buffer, static_cast<OzDicomTag>(tag), oz_dcmtk_text(match, tag).c_str());
  OzPacsReply reply = {};
  reply.event = OZ_PACS_MATCH;
  oz_pacs_helper_reply(reply, buffer->data, buffer->len);
}

std::string find(OzAssociation &server, OzNetwork &network, OzDataset query, OzPacsReply &reply) {
  const int context =
      server.propose(UID_FINDStudyRootQueryRetrieveInformationModel, oz_plain_syntaxes());
  connect_for(server, network, context);
  DcmDataset keys;
  oz_dcmtk_fill(keys, query);
  T_DIMSE_Message message = {};
  message.CommandField = DIMSE_C_FIND_RQ;
  message.msg.CFindRQ = {1, UID_FINDStudyRootQueryRetrieveInformationModel, DIMSE_PRIORITY_MEDIUM,
                         DIMSE_DATASET_PRESENT};
  server.send(context, message, &keys);
  std::string comment;
  do {
    const T_DIMSE_C_FindRSP response =
        receive_response(server, DIMSE_C_FIND_RSP, comment).msg.CFindRSP;
    reply.code = response.DimseStatus;
    if (response.DataSetType == DIMSE_DATASET_NULL)
      continue;
    const std::unique_ptr<DcmDataset> match = server.receive_dataset();
    if (DICOM_PENDING_STATUS(reply.code))
      pass_match(*match, query);
  } while (DICOM_PENDING_STATUS(reply.code));
  return comment;
}

struct Outgoing {
  const char *path;
  int context;
};

/* Long values stay on the disk until they are sent. */
void load(DcmFileFormat &file, const char *path) {
  const OFCondition condition = file.loadFile(path);
  if (condition.bad())
    throw OzPacsFailure{OZ_PACS_FILE_ERROR, 0, std::string(path) + ": " + condition.text()};
}

std::vector<Outgoing> propose_files(OzAssociation &server, OzDataset paths) {
  std::vector<Outgoing> files;
  std::map<std::pair<std::string, E_TransferSyntax>, int> contexts;
  for (OzDataset path; oz_dataset_next(&paths, &path);) {
    DcmFileFormat file;
    load(file, path.data);
    const DcmXfer syntax(file.getDataset()->getOriginalXfer());
    const std::string sop_class = oz_dcmtk_text(*file.getDataset(), OZ_TAG_CLASS_UID);
    int &context = contexts[{sop_class, syntax.getXfer()}];
    std::vector<const char *> syntaxes = {syntax.getXferID()};
    for (const char *other : oz_plain_syntaxes())
      if (!is_encapsulated(syntax) && !g_str_equal(other, syntaxes[0]))
        syntaxes.push_back(other);
    if (context == 0)
      context = server.propose(sop_class.c_str(), syntaxes);
    files.push_back({path.data, context});
  }
  return files;
}

/* Nothing is sent unless the server takes every kind, and nothing more after a refusal. */
std::string store(OzAssociation &server, OzNetwork &network, OzDataset paths, OzPacsReply &reply) {
  const std::vector<Outgoing> files = propose_files(server, paths);
  server.connect(network);
  for (size_t i = 0; i < files.size(); i++)
    if (!server.is_accepted(files[i].context))
      throw OzPacsFailure{OZ_PACS_NOT_OFFERED, static_cast<int>(i), ""};
  for (const Outgoing &outgoing : files) {
    DcmFileFormat file;
    load(file, outgoing.path);
    DcmDataset &dataset = *file.getDataset();
    T_DIMSE_Message message = {};
    message.CommandField = DIMSE_C_STORE_RQ;
    T_DIMSE_C_StoreRQ &request = message.msg.CStoreRQ;
    request.MessageID = server.association->nextMsgID++;
    request.DataSetType = DIMSE_DATASET_PRESENT;
    g_strlcpy(request.AffectedSOPClassUID, oz_dcmtk_text(dataset, OZ_TAG_CLASS_UID).c_str(),
              sizeof request.AffectedSOPClassUID);
    g_strlcpy(request.AffectedSOPInstanceUID, oz_dcmtk_text(dataset, OZ_TAG_INSTANCE_UID).c_str(),
              sizeof request.AffectedSOPInstanceUID);
    server.send(outgoing.context, message, &dataset);
    /* A large file is still leaving when send() returns, which undoes what that has set. */
    if (!oz_socket_wait(&server.socket, 1, server.request.timeout * 1000))
      throw OzPacsFailure{OZ_PACS_TIMED_OUT, 0, ""};
    oz_socket_acknowledge_at_once(server.socket);
    std::string comment;
    const int status =
        receive_response(server, DIMSE_C_STORE_RSP, comment).msg.CStoreRSP.DimseStatus;
    if (status != STATUS_Success && !DICOM_WARNING_STATUS(status)) {
      reply.code = status;
      return comment;
    }
    reply.n_done++;
    oz_pacs_helper_reply(reply);
  }
  return "";
}

std::string serve(const OzPacsRequest &request, OzDataset dataset, OzPacsReply &reply) {
  OzNetwork network(request);
  OzAssociation server(request);
  std::string comment;
  if (request.service == OZ_PACS_ECHO)
    comment = echo(server, network, reply);
  else if (request.service == OZ_PACS_FIND)
    comment = find(server, network, dataset, reply);
  else if (request.service == OZ_PACS_RETRIEVE)
    comment = oz_pacs_helper_retrieve(server, network, dataset, reply);
  else
    comment = store(server, network, dataset, reply);
  server.release();
  return comment;
}

} // namespace

bool oz_pacs_helper_reply(OzPacsReply reply, const void *content, size_t size) {
  reply.size = size;
  return oz_helper_child_send(&reply, sizeof reply) && oz_helper_child_send(content, size);
}

gboolean oz_pacs_helper_run(const char *dataset, size_t size) {
  OzPacsRequest request;
  if (!oz_helper_child_receive(&request, sizeof request))
    return FALSE;
  OFStandard::initializeNetwork();
  OzPacsReply reply = {};
  reply.event = OZ_PACS_PROGRESS;
  std::string text;
  try {
    text = serve(request, {dataset, size}, reply);
    reply.event = OZ_PACS_FINISHED;
  } catch (const OzPacsFailure &failure) {
    reply.event = failure.event;
    reply.code = failure.code;
    text = failure.cause;
  }
  return oz_pacs_helper_reply(reply, text.data(), text.size());
}
