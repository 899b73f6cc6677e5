/* An association with a server, through DCMTK. This header is C++, for the DCMTK helper alone. Its
 * functions throw an OzPacsFailure. */
#pragma once

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmnet/dimse.h>

#include <memory>
#include <vector>

#include "engine/dicom/helper/oz-dcmtk.h"

extern "C" {
#include "engine/os/oz-socket.h"
#include "engine/pacs/oz-pacs-protocol.h"
}

struct OzPacsFailure {
  OzPacsEvent event;
  int code;
  std::string cause;
};

/* Plain TCP or verified TLS, for the connections that we make or for those that we accept. */
class OzNetwork {
public:
  /* One that accepts is given its first socket, so that DCMTK opens no port of its own. */
  explicit OzNetwork(const OzPacsRequest &request, int accepted = -1);
  OzNetwork(const OzNetwork &) = delete;
  ~OzNetwork();

  T_ASC_Network *network = nullptr;
  int last_socket = -1;
  std::string distrust; /* why a certificate was refused */

private:
  std::unique_ptr<DcmTransportLayer> layer;
};

class OzAssociation {
public:
  explicit OzAssociation(const OzPacsRequest &request) : request(request) {}
  OzAssociation(const OzAssociation &) = delete;
  /* Drops the connection. */
  ~OzAssociation();

  /* Returns the context's id, or 0 when there is room for no more. */
  int propose(const char *sop_class, std::vector<const char *> syntaxes,
              T_ASC_SC_ROLE role = ASC_SC_ROLE_DEFAULT);
  void connect(OzNetwork &network);
  /* Takes the socket. Returns false for a caller that is refused. */
  bool accept(OzNetwork &network, int accepted);
  void release();
  bool is_accepted(int context) const;

  /* Throws unless the condition is good, and tells a time-out from a link that has dropped. */
  void check(const OFCondition &condition);
  void note_activity() {
    last_activity = g_get_monotonic_time();
  }

  void send(int context, T_DIMSE_Message &message, DcmDataset *dataset);
  /* Sets `comment` to the peer's words on an error. Returns false if the peer has released it. */
  bool receive(T_ASC_PresentationContextID &context, T_DIMSE_Message &message,
               std::string &comment);
  std::unique_ptr<DcmDataset> receive_dataset();

  const OzPacsRequest &request;
  T_ASC_Association *association = nullptr;
  int socket = -1;
  char address[OZ_ADDRESS_SIZE] = "";

private:
  T_ASC_Parameters *parameters = nullptr;
  int next_context = 1;
  bool is_open = false;
  gint64 last_activity = 0;
};

const std::vector<const char *> &oz_plain_syntaxes();
const std::vector<const char *> &oz_compressed_syntaxes();

/* Tells the parent. */
bool oz_pacs_helper_reply(OzPacsReply reply, const void *content = nullptr, size_t size = 0);

/* Fills in the counts and the status of `reply`, and returns the server's comment. */
std::string oz_pacs_helper_retrieve(OzAssociation &server, OzNetwork &network, OzDataset series,
                                    OzPacsReply &reply);
