/* C-GET and C-MOVE of one series. Files are written as they arrive, without being decoded. */
#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcostrmf.h>
#include <glib/gstdio.h>

#include <algorithm>
#include <cerrno>
#include <list>
#include <set>

#include "engine/pacs/helper/oz-association.h"

extern "C" {
#include "engine/os/oz-file-stamp.h"
#include "engine/os/oz-permissions.h"
}

namespace {

const size_t most_senders = 16;
const size_t most_waiting_bytes = 4 << 20;

struct ModalityClass {
  const char *modality, *sop_class;
};

/* An association has 128 contexts, which is too few for every class in every syntax. */
const ModalityClass likely_classes[] = {
    {"CT", OZ_STORAGE "2"},     {"CT", OZ_STORAGE "2.1"},       {"CT", OZ_STORAGE "2.2"},
    {"MR", OZ_STORAGE "4"},     {"MR", OZ_STORAGE "4.1"},       {"MR", OZ_STORAGE "4.4"},
    {"PT", OZ_STORAGE "128"},   {"PT", OZ_STORAGE "130"},       {"PT", OZ_STORAGE "128.1"},
    {"NM", OZ_STORAGE "20"},    {"US", OZ_STORAGE "6.1"},       {"US", OZ_STORAGE "3.1"},
    {"US", OZ_STORAGE "6.2"},   {"XA", OZ_STORAGE "12.1"},      {"XA", OZ_STORAGE "13.1.1"},
    {"RF", OZ_STORAGE "12.2"},  {"CR", OZ_STORAGE "1"},         {"DX", OZ_STORAGE "1.1"},
    {"MG", OZ_STORAGE "1.2"},   {"MG", OZ_STORAGE "13.1.3"},    {"SEG", OZ_STORAGE "66.4"},
    {"SEG", OZ_STORAGE "66.7"}, {"RTDOSE", OZ_STORAGE "481.2"}, {"RTSTRUCT", OZ_STORAGE "481.3"},
};

/* Each compressed syntax has a context of its own, so that the server sends a file as it holds it,
 * and never has a reason to compress one. */
void propose_storage(OzAssociation &server, const char *modality) {
  std::vector<const char *> likely;
  for (const ModalityClass &row : likely_classes)
    if (g_str_equal(row.modality, modality))
      likely.push_back(row.sop_class);
  if (!likely.empty() || g_str_equal(modality, "OT"))
    likely.push_back(UID_SecondaryCaptureImageStorage);
  std::set<std::string> proposed;
  const auto propose_plain = [&](const char *sop_class) {
    if (proposed.insert(sop_class).second)
      server.propose(sop_class, oz_plain_syntaxes(), ASC_SC_ROLE_SCP);
  };
  for (const char *sop_class : likely) {
    propose_plain(sop_class);
    for (const char *syntax : oz_compressed_syntaxes())
      server.propose(sop_class, {syntax}, ASC_SC_ROLE_SCP);
  }
  propose_plain(UID_RawDataStorage);
  for (int i = 0; i < numberOfDcmLongSCUStorageSOPClassUIDs; i++)
    propose_plain(dcmLongSCUStorageSOPClassUIDs[i]);
}

[[noreturn]] void fail_to_write() {
  throw OzPacsFailure{OZ_PACS_FILE_ERROR, errno != 0 ? errno : EIO, ""};
}

/* A file on its way in. A slice waits in memory until finish(), and a larger file goes to the disk
 * in parts. */
class Draft : public DcmConsumer {
public:
  Draft(const std::string &path, std::vector<char> &waiting, OzAssociation &peer,
        T_ASC_PresentationContextID context, const T_DIMSE_C_StoreRQ &command)
      : path(path), waiting(waiting), peer(peer), context(context), command(command) {
    waiting.clear();
  }

  OFBool good() const override {
    return OFTrue;
  }
  OFCondition status() const override {
    return EC_Normal;
  }
  OFBool isFlushed() const override {
    return OFTrue;
  }
  offile_off_t avail() const override {
    return G_MAXINT32;
  }
  void flush() override {}

  offile_off_t write(const void *data, offile_off_t size) override {
    const char *bytes = static_cast<const char *>(data);
    waiting.insert(waiting.end(), bytes, bytes + size);
    if (waiting.size() >= most_waiting_bytes)
      write_waiting();
    return size;
  }

  /* Returns the size of the file. */
  guint64 finish() {
    write_waiting();
    /* DCMTK does not look at whether the last bytes reached the disk. */
    const offile_off_t size = file->tell();
    file.reset();
    if (oz_file_stamp_take(path.c_str()).size != size)
      fail_to_write();
    return size;
  }

private:
  void write_waiting() {
    errno = 0;
    if (file == nullptr) {
      DcmOutputFileStream *opened = nullptr;
      if (DIMSE_createFilestream(path.c_str(), &command, peer.association, context, OFTrue, &opened)
              .bad())
        fail_to_write();
      file.reset(opened);
      oz_permissions_make_private(path.c_str());
    }
    const auto size = static_cast<offile_off_t>(waiting.size());
    if (file->write(waiting.data(), size) != size)
      fail_to_write();
    waiting.clear();
  }

  const std::string &path;
  std::vector<char> &waiting;
  OzAssociation &peer;
  const T_ASC_PresentationContextID context;
  const T_DIMSE_C_StoreRQ &command;
  std::unique_ptr<DcmOutputFileStream> file;
};

struct DraftStream : DcmOutputStream {
  explicit DraftStream(Draft &draft) : DcmOutputStream(&draft) {}
};

class Receiver {
public:
  Receiver(const OzPacsRequest &request, OzDataset series, OzPacsReply &reply)
      : request(request), series(series), reply(reply),
        draft(std::string(request.folder) + "/draft") {}

  /* During a C-GET the sender is the server that we called. It is answered at once, and fetches the
   * next file while we write and check this one. A file that then fails us fails the series. */
  void store(OzAssociation &peer, T_ASC_PresentationContextID context,
             const T_DIMSE_C_StoreRQ &command) {
    Draft file(draft, waiting, peer, context, command);
    DraftStream stream(file);
    sender = &peer;
    T_ASC_PresentationContextID data_context;
    peer.check(DIMSE_receiveDataSetInFile(peer.association, DIMSE_NONBLOCKING, request.timeout,
                                          &data_context, &stream, progress_cb, this));
    if (!reply.is_move)
      respond(peer, context, command, STATUS_Success);
    n_bytes += file.finish();
    const int status = keep_draft();
    if (reply.is_move)
      respond(peer, context, command, status);
    oz_pacs_helper_reply(reply);
  }

  /* For a response to C-GET or C-MOVE. Returns whether it was the last. */
  template <class Response> bool count(OzAssociation &server, const Response &response) {
    if (response.DataSetType != DIMSE_DATASET_NULL)
      server.receive_dataset();
    const bool is_last = !DICOM_PENDING_STATUS(response.DimseStatus);
    const guint total =
        response.NumberOfRemainingSubOperations + response.NumberOfCompletedSubOperations +
        response.NumberOfFailedSubOperations + response.NumberOfWarningSubOperations;
    reply.n_announced = std::max(reply.n_announced, total);
    reply.n_failed = std::max<guint>(reply.n_failed, response.NumberOfFailedSubOperations);
    reply.code = is_last ? response.DimseStatus : 0;
    return is_last;
  }

private:
  static void progress_cb(void *data, unsigned long bytes) {
    auto *self = static_cast<Receiver *>(data);
    self->sender->note_activity();
    if (self->n_bytes + bytes > self->request.most_bytes)
      throw OzPacsFailure{OZ_PACS_TOO_LARGE, 0, ""};
  }

  static void respond(OzAssociation &peer, T_ASC_PresentationContextID context,
                      const T_DIMSE_C_StoreRQ &command, int status) {
    T_DIMSE_Message message = {};
    message.CommandField = DIMSE_C_STORE_RSP;
    T_DIMSE_C_StoreRSP &response = message.msg.CStoreRSP;
    response.MessageIDBeingRespondedTo = command.MessageID;
    response.DataSetType = DIMSE_DATASET_NULL;
    response.DimseStatus = status;
    response.opts = O_STORE_AFFECTEDSOPCLASSUID | O_STORE_AFFECTEDSOPINSTANCEUID;
    memcpy(response.AffectedSOPClassUID, command.AffectedSOPClassUID, sizeof(DIC_UI));
    memcpy(response.AffectedSOPInstanceUID, command.AffectedSOPInstanceUID, sizeof(DIC_UI));
    peer.send(context, message, nullptr);
  }

  /* Returns the status for the sender. */
  int keep_draft() {
    DcmFileFormat file;
    file.loadFileUntilTag(draft.c_str(), EXS_Unknown, EGL_noChange, DCM_MaxReadLength,
                          ERM_autoDetect, DCM_StudyID);
    DcmDataset &dataset = *file.getDataset();
    const std::string instance = oz_dcmtk_text(dataset, OZ_TAG_INSTANCE_UID);
    bool is_wanted = !instance.empty();
    for (const OzDicomTag tag : {OZ_TAG_STUDY_UID, OZ_TAG_SERIES_UID})
      is_wanted = is_wanted && oz_dcmtk_text(dataset, tag) == oz_dataset_text(series, tag);
    if (!is_wanted) {
      g_unlink(draft.c_str());
      reply.n_foreign++;
      return STATUS_STORE_Error_CannotUnderstand;
    }
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_MD5, instance.c_str(), -1);
    if (g_rename(draft.c_str(), (std::string(request.folder) + "/" + name + ".dcm").c_str()) != 0)
      fail_to_write();
    instances.insert(instance);
    reply.n_done = instances.size();
    return STATUS_Success;
  }

  const OzPacsRequest &request;
  const OzDataset series;
  OzPacsReply &reply;
  const std::string draft;
  std::vector<char> waiting; /* kept from file to file, since new pages are slow */
  std::set<std::string> instances;
  guint64 n_bytes = 0;
  OzAssociation *sender = nullptr;
};

/* The port to which a C-MOVE sends. It closes with this object. */
class Listener {
public:
  Listener(const OzAssociation &server, OzPacsReply &reply)
      : request(server.request), reply(reply), allowed{server.address} {
    char address[OZ_ADDRESS_SIZE];
    if (*request.move_host != '\0' && oz_socket_resolve(request.move_host, address) == nullptr)
      allowed.insert(address);
    if (request.uses_tls && *request.certificate == '\0')
      throw OzPacsFailure{OZ_PACS_NO_LISTENER, 0, ""};
    if ((socket = oz_socket_listen_beside(server.socket, request.move_port)) < 0)
      throw OzPacsFailure{OZ_PACS_NO_LISTENER, errno, ""};
  }
  Listener(const Listener &) = delete;
  ~Listener() {
    oz_socket_close(socket);
  }

  /* Serves the senders until the server has something to say. */
  void serve_until_response(OzAssociation &server, Receiver &receiver) {
    for (gint64 deadline = from_now(); !ASC_dataWaiting(server.association, 0);) {
      if (serve(receiver))
        deadline = from_now();
      std::vector<int> sockets = {server.socket, socket};
      for (const OzAssociation &sender : senders)
        sockets.push_back(sender.socket);
      const gint64 left = (deadline - g_get_monotonic_time()) / 1000;
      if (left <= 0)
        throw OzPacsFailure{OZ_PACS_TIMED_OUT, 0, ""};
      if (!has_pending_data())
        oz_socket_wait(sockets.data(), sockets.size(), static_cast<int>(left));
    }
  }

  /* A server can answer before it has released them, and would take a dropped link for a failure.
   */
  void see_off(Receiver &receiver) {
    while (!senders.empty() && oz_socket_wait(&senders.front().socket, 1, 1000) && serve(receiver))
      continue;
  }

private:
  gint64 from_now() const {
    return g_get_monotonic_time() + static_cast<gint64>(request.timeout) * G_USEC_PER_SEC;
  }

  /* TLS can hold bytes that the socket no longer shows. */
  bool has_pending_data() const {
    return std::any_of(senders.begin(), senders.end(), [](const OzAssociation &sender) {
      return ASC_dataWaiting(sender.association, 0);
    });
  }

  /* Returns whether a sender has done anything. */
  bool serve(Receiver &receiver) {
    bool is_active = accept();
    senders.remove_if([&](OzAssociation &sender) {
      if (!ASC_dataWaiting(sender.association, 0))
        return false;
      is_active = true;
      return !answer(sender, receiver);
    });
    return is_active;
  }

  bool accept() {
    char peer[OZ_ADDRESS_SIZE];
    const int accepted = oz_socket_accept(socket, peer);
    if (accepted < 0)
      return false;
    if (allowed.count(peer) == 0 || senders.size() == most_senders) {
      oz_socket_close(accepted);
    } else {
      if (network == nullptr)
        network = std::make_unique<OzNetwork>(request, accepted);
      if (senders.emplace_back(request).accept(*network, accepted))
        return true;
      senders.pop_back();
    }
    reply.n_strangers++;
    return false;
  }

  /* Returns whether the association goes on. If it breaks, the server can try again, and its last
   * response says whether it did. */
  static bool answer(OzAssociation &sender, Receiver &receiver) try {
    T_ASC_PresentationContextID context;
    T_DIMSE_Message message = {};
    std::string comment;
    if (!sender.receive(context, message, comment))
      return false;
    if (message.CommandField == DIMSE_C_ECHO_RQ)
      return DIMSE_sendEchoResponse(sender.association, context, &message.msg.CEchoRQ,
                                    STATUS_Success, nullptr)
          .good();
    if (message.CommandField == DIMSE_C_STORE_RQ)
      receiver.store(sender, context, message.msg.CStoreRQ);
    return message.CommandField == DIMSE_C_STORE_RQ;
  } catch (const OzPacsFailure &failure) {
    if (failure.event != OZ_PACS_DROPPED)
      throw;
    return false;
  }

  const OzPacsRequest &request;
  OzPacsReply &reply;
  std::set<std::string> allowed;
  int socket = -1;
  std::unique_ptr<OzNetwork> network;
  std::list<OzAssociation> senders;
};

T_DIMSE_Message make_request(const OzPacsRequest &request, bool is_move) {
  T_DIMSE_Message message = {};
  if (is_move) {
    message.CommandField = DIMSE_C_MOVE_RQ;
    message.msg.CMoveRQ = {1, UID_MOVEStudyRootQueryRetrieveInformationModel, DIMSE_PRIORITY_MEDIUM,
                           DIMSE_DATASET_PRESENT, ""};
    g_strlcpy(message.msg.CMoveRQ.MoveDestination, request.calling, sizeof(DIC_AE));
  } else {
    message.CommandField = DIMSE_C_GET_RQ;
    message.msg.CGetRQ = {1, UID_GETStudyRootQueryRetrieveInformationModel, DIMSE_PRIORITY_MEDIUM,
                          DIMSE_DATASET_PRESENT};
  }
  return message;
}

} // namespace

std::string oz_pacs_helper_retrieve(OzAssociation &server, OzNetwork &network, OzDataset series,
                                    OzPacsReply &reply) {
  const OzPacsRequest &request = server.request;
  int get = 0, move = 0;
  if (request.may_move)
    move = server.propose(UID_MOVEStudyRootQueryRetrieveInformationModel, oz_plain_syntaxes());
  if (request.may_get) {
    get = server.propose(UID_GETStudyRootQueryRetrieveInformationModel, oz_plain_syntaxes());
    propose_storage(server, oz_dataset_text(series, OZ_TAG_MODALITY));
  }
  server.connect(network);
  if (!server.is_accepted(get) && !server.is_accepted(move))
    throw OzPacsFailure{OZ_PACS_NOT_OFFERED, 0, ""};
  reply.is_move = !server.is_accepted(get);

  Receiver receiver(request, series, reply);
  const auto listener = reply.is_move ? std::make_unique<Listener>(server, reply) : nullptr;
  DcmDataset keys;
  keys.putAndInsertString(DCM_QueryRetrieveLevel, "SERIES");
  keys.putAndInsertString(DCM_StudyInstanceUID, oz_dataset_text(series, OZ_TAG_STUDY_UID));
  keys.putAndInsertString(DCM_SeriesInstanceUID, oz_dataset_text(series, OZ_TAG_SERIES_UID));
  T_DIMSE_Message message = make_request(request, reply.is_move);
  server.send(reply.is_move ? move : get, message, &keys);

  std::string comment;
  for (bool is_over = false; !is_over;) {
    if (listener != nullptr)
      listener->serve_until_response(server, receiver);
    T_ASC_PresentationContextID context;
    message = {};
    const bool is_open = server.receive(context, message, comment);
    if (is_open && message.CommandField == DIMSE_C_STORE_RQ)
      receiver.store(server, context, message.msg.CStoreRQ);
    else if (is_open && message.CommandField == DIMSE_C_GET_RSP)
      is_over = receiver.count(server, message.msg.CGetRSP);
    else if (is_open && message.CommandField == DIMSE_C_MOVE_RSP)
      is_over = receiver.count(server, message.msg.CMoveRSP);
    else
      throw OzPacsFailure{OZ_PACS_DROPPED, 0, ""};
  }
  if (listener != nullptr)
    listener->see_off(receiver);
  return comment;
}
