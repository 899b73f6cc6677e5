#include "engine/pacs/helper/oz-association.h"

#include <dcmtk/dcmnet/dcmtrans.h>
#include <dcmtk/dcmtls/tlslayer.h>
#include <openssl/ssl.h>

namespace {

const int last_context = 255;

/* DCMTK keeps its sockets to itself, and shows them only here. */
template <class Layer> class NotingLayer : public Layer {
public:
  template <class... Arguments>
  explicit NotingLayer(int &last_socket, Arguments... arguments)
      : Layer(arguments...), last_socket(last_socket) {}

  DcmTransportConnection *createConnection(DcmNativeSocketType socket, OFBool is_secure) override {
    last_socket = socket;
    oz_socket_send_at_once(socket);
    return Layer::createConnection(socket, is_secure);
  }

private:
  int &last_socket;
};

int verify_cb(X509_STORE_CTX *store, void *distrust) {
  if (X509_verify_cert(store) == 1)
    return 1;
  *static_cast<std::string *>(distrust) =
      X509_verify_cert_error_string(X509_STORE_CTX_get_error(store));
  return 0;
}

void check_credentials(bool is_usable, const char *path) {
  if (!is_usable)
    throw OzPacsFailure{OZ_PACS_BAD_CREDENTIALS, 0, path};
}

/* DCMTK 3.6.8 adds an argument to each of these two. */
OFCondition set_certificate(DcmTLSTransportLayer &tls, const char *path) {
#if PACKAGE_VERSION_NUMBER >= 368
  return tls.setCertificateFile(path, DCF_Filetype_PEM, tls.getTLSProfile());
#else
  return tls.setCertificateFile(path, DCF_Filetype_PEM);
#endif
}

OFCondition create_parameters(T_ASC_Parameters **parameters) {
#if PACKAGE_VERSION_NUMBER >= 368
  return ASC_createAssociationParameters(parameters, ASC_MAXIMUMPDUSIZE,
                                         dcmConnectionTimeout.get());
#else
  return ASC_createAssociationParameters(parameters, ASC_MAXIMUMPDUSIZE);
#endif
}

void set_credentials(DcmTLSTransportLayer &tls, const OzPacsRequest &request) {
  SSL_CTX *context = tls.getNativeHandle();
  if (*request.trusted != '\0')
    check_credentials(tls.addTrustedCertificateFile(request.trusted, DCF_Filetype_PEM).good(),
                      request.trusted);
  else
    SSL_CTX_set_default_verify_paths(context);
  if (*request.certificate == '\0')
    return;
  /* Without a password, OpenSSL would ask for one on the terminal. */
  tls.setPrivateKeyPasswd("");
  check_credentials(set_certificate(tls, request.certificate).good(), request.certificate);
  check_credentials(tls.setPrivateKeyFile(request.key, DCF_Filetype_PEM).good() &&
                        tls.checkPrivateKeyMatchesCertificate(),
                    request.key);
}

/* DCMTK checks who signed a certificate, but not whose it is. */
bool expect_host(X509_VERIFY_PARAM *verification, const char *host) {
  return g_hostname_is_ip_address(host) ? X509_VERIFY_PARAM_set1_ip_asc(verification, host)
                                        : X509_VERIFY_PARAM_set1_host(verification, host, 0);
}

void secure(DcmTLSTransportLayer &tls, const OzPacsRequest &request, const char *peer,
            std::string &distrust) {
  if (!tls || tls.setTLSProfile(TSP_Profile_BCP195_ND).bad() || tls.activateCipherSuites().bad() ||
      !expect_host(SSL_CTX_get0_param(tls.getNativeHandle()), peer))
    throw OzPacsFailure{OZ_PACS_NO_HANDSHAKE, 0, "OpenSSL"};
  set_credentials(tls, request);
  tls.setCertificateVerification(DCV_requireCertificate);
  /* The user can then trust the server's own certificate, without its authority's. */
  tls.addVerificationFlags(X509_V_FLAG_PARTIAL_CHAIN);
  SSL_CTX_set_cert_verify_callback(tls.getNativeHandle(), verify_cb, &distrust);
}

void progress_cb(void *association, unsigned long) {
  static_cast<OzAssociation *>(association)->note_activity();
}

/* A lossy syntax is taken only where the sender offers no other. */
const char *choose_syntax(const T_ASC_PresentationContext &context) {
  for (const auto *known : {&oz_plain_syntaxes(), &oz_compressed_syntaxes()})
    for (const char *syntax : *known)
      for (int i = 0; i < context.transferSyntaxCount; i++)
        if (g_str_equal(syntax, context.proposedTransferSyntaxes[i]))
          return syntax;
  return nullptr;
}

} // namespace

const std::vector<const char *> &oz_plain_syntaxes() {
  static const std::vector<const char *> syntaxes = {UID_LittleEndianExplicitTransferSyntax,
                                                     UID_LittleEndianImplicitTransferSyntax,
                                                     UID_BigEndianExplicitTransferSyntax};
  return syntaxes;
}

/* The lossless ones come first. */
const std::vector<const char *> &oz_compressed_syntaxes() {
  static const std::vector<const char *> syntaxes = {
      UID_JPEGProcess14SV1TransferSyntax, UID_JPEGProcess14TransferSyntax,
      UID_JPEGLSLosslessTransferSyntax,   UID_JPEG2000LosslessOnlyTransferSyntax,
      UID_RLELosslessTransferSyntax,      UID_DeflatedExplicitVRLittleEndianTransferSyntax,
      UID_JPEG2000TransferSyntax,         UID_JPEGLSLossyTransferSyntax,
      UID_JPEGProcess2_4TransferSyntax,   UID_JPEGProcess1TransferSyntax};
  return syntaxes;
}

OzNetwork::OzNetwork(const OzPacsRequest &request, int accepted) {
  const T_ASC_NetworkRole role = accepted >= 0 ? NET_ACCEPTOR : NET_REQUESTOR;
  if (request.uses_tls) {
    auto tls =
        std::make_unique<NotingLayer<DcmTLSTransportLayer>>(last_socket, role, nullptr, OFTrue);
    const bool is_other = accepted >= 0 && *request.move_host != '\0';
    secure(*tls, request, is_other ? request.move_host : request.host, distrust);
    layer = std::move(tls);
  } else {
    layer = std::make_unique<NotingLayer<DcmTransportLayer>>(last_socket);
  }
  dcmDisableGethostbyaddr.set(OFTrue);
  dcmConnectionTimeout.set(request.timeout);
  dcmSocketSendTimeout.set(request.timeout);
  dcmSocketReceiveTimeout.set(request.timeout);
  dcmExternalSocketHandle.set(accepted);
  const OFCondition condition =
      ASC_initializeNetwork(role, request.move_port, request.timeout, &network);
  if (condition.bad())
    throw OzPacsFailure{OZ_PACS_UNREACHABLE, 0, condition.text()};
  ASC_setTransportLayer(network, layer.get(), 0);
}

OzNetwork::~OzNetwork() {
  ASC_dropNetwork(&network);
}

OzAssociation::~OzAssociation() {
  /* An orderly abort would wait for a peer that may be the very trouble. */
  if (association != nullptr)
    ASC_destroyAssociation(&association);
  else if (parameters != nullptr)
    ASC_destroyAssociationParameters(&parameters);
}

int OzAssociation::propose(const char *sop_class, std::vector<const char *> syntaxes,
                           T_ASC_SC_ROLE role) {
  if (parameters == nullptr)
    check(create_parameters(&parameters));
  if (next_context > last_context)
    return 0;
  check(ASC_addPresentationContext(parameters, next_context, sop_class, syntaxes.data(),
                                   static_cast<int>(syntaxes.size()), role));
  next_context += 2;
  return next_context - 2;
}

void OzAssociation::connect(OzNetwork &network) {
  if (const char *cause = oz_socket_resolve(request.host, address))
    throw OzPacsFailure{OZ_PACS_UNKNOWN_HOST, 0, cause};
  const std::string place = std::string(address) + ":" + std::to_string(request.port);
  ASC_setAPTitles(parameters, request.calling, request.called, nullptr);
  ASC_setPresentationAddresses(parameters, "localhost", place.c_str());
  ASC_setTransportLayerType(parameters, request.uses_tls);
  note_activity();
  const OFCondition condition = ASC_requestAssociation(
      network.network, parameters, &association, nullptr, nullptr, DUL_NOBLOCK, request.timeout);
  socket = network.last_socket;
  if (condition == DUL_ASSOCIATIONREJECTED) {
    T_ASC_RejectParameters rejection;
    ASC_getRejectParameters(parameters, &rejection);
    throw OzPacsFailure{OZ_PACS_REJECTED, rejection.reason, ""};
  }
  if (!network.distrust.empty())
    throw OzPacsFailure{OZ_PACS_UNTRUSTED, 0, network.distrust};
  try {
    check(condition);
  } catch (OzPacsFailure &failure) {
    if (failure.event == OZ_PACS_DROPPED)
      failure.event = socket < 0 ? OZ_PACS_UNREACHABLE : OZ_PACS_NO_HANDSHAKE;
    throw;
  }
  is_open = true;
}

bool OzAssociation::accept(OzNetwork &network, int accepted) {
  socket = accepted;
  dcmExternalSocketHandle.set(accepted);
  if (ASC_receiveAssociation(network.network, &association, ASC_MAXIMUMPDUSIZE, nullptr, nullptr,
                             request.uses_tls, DUL_NOBLOCK, request.timeout)
          .bad())
    return false;
  T_ASC_Parameters *offer = association->params;
  if (!g_str_equal(g_strstrip(offer->DULparams.calledAPTitle), request.calling)) {
    const T_ASC_RejectParameters rejection = {ASC_RESULT_REJECTEDPERMANENT, ASC_SOURCE_SERVICEUSER,
                                              ASC_REASON_SU_CALLEDAETITLENOTRECOGNIZED};
    ASC_rejectAssociation(association, &rejection);
    return false;
  }
  for (int i = 0; i < ASC_countPresentationContexts(offer); i++) {
    T_ASC_PresentationContext context;
    ASC_getPresentationContext(offer, i, &context);
    if (const char *syntax = choose_syntax(context))
      ASC_acceptPresentationContext(offer, context.presentationContextID, syntax,
                                    context.proposedRole);
    else
      ASC_refusePresentationContext(offer, context.presentationContextID,
                                    ASC_P_TRANSFERSYNTAXESNOTSUPPORTED);
  }
  note_activity();
  return is_open = ASC_acknowledgeAssociation(association).good();
}

void OzAssociation::release() {
  if (is_open)
    ASC_releaseAssociation(association);
  is_open = false;
}

bool OzAssociation::is_accepted(int context) const {
  T_ASC_PresentationContext found;
  return context != 0 &&
         ASC_findAcceptedPresentationContext(association->params, context, &found).good();
}

void OzAssociation::check(const OFCondition &condition) {
  if (condition.good()) {
    note_activity();
    return;
  }
  /* DCMTK reports a time-out within a message as a closed connection. */
  const bool was_silent = last_activity != 0 && g_get_monotonic_time() - last_activity >
                                                    0.95 * request.timeout * G_USEC_PER_SEC;
  const bool timed_out =
      was_silent || condition == DIMSE_NODATAAVAILABLE || condition == DUL_READTIMEOUT;
  throw OzPacsFailure{timed_out ? OZ_PACS_TIMED_OUT : OZ_PACS_DROPPED, 0, condition.text()};
}

void OzAssociation::send(int context, T_DIMSE_Message &message, DcmDataset *dataset) {
  note_activity();
  check(DIMSE_sendMessageUsingMemoryData(association, context, &message, nullptr, dataset,
                                         progress_cb, this));
  oz_socket_acknowledge_at_once(socket);
}

bool OzAssociation::receive(T_ASC_PresentationContextID &context, T_DIMSE_Message &message,
                            std::string &comment) {
  const guint32 error_comment = 0x00000902;
  DcmDataset *detail = nullptr;
  note_activity();
  const OFCondition condition = DIMSE_receiveCommand(association, DIMSE_NONBLOCKING,
                                                     request.timeout, &context, &message, &detail);
  const std::unique_ptr<DcmDataset> owner(detail);
  if (condition == DUL_PEERREQUESTEDRELEASE) {
    ASC_acknowledgeRelease(association);
    return is_open = false;
  }
  check(condition);
  comment = detail != nullptr ? oz_dcmtk_text(*detail, error_comment) : "";
  return true;
}

std::unique_ptr<DcmDataset> OzAssociation::receive_dataset() {
  T_ASC_PresentationContextID context;
  DcmDataset *dataset = nullptr;
  check(DIMSE_receiveDataSetInMemory(association, DIMSE_NONBLOCKING, request.timeout, &context,
                                     &dataset, progress_cb, this));
  return std::unique_ptr<DcmDataset>(dataset);
}
