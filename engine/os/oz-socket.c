#include "engine/os/oz-socket.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#define BACKLOG 16

const char *oz_socket_resolve(const char *host, char address[OZ_ADDRESS_SIZE]) {
  struct addrinfo *found;
  const int status = getaddrinfo(
      host, NULL, &(struct addrinfo){.ai_family = AF_INET, .ai_socktype = SOCK_STREAM}, &found);
  if (status != 0)
    return gai_strerror(status);
  inet_ntop(AF_INET, &((struct sockaddr_in *)found->ai_addr)->sin_addr, address, OZ_ADDRESS_SIZE);
  freeaddrinfo(found);
  return NULL;
}

static void turn_on(int socket, int level, int option) {
  setsockopt(socket, level, option, &(int){1}, sizeof(int));
}

void oz_socket_send_at_once(int socket) {
  turn_on(socket, IPPROTO_TCP, TCP_NODELAY);
}

void oz_socket_acknowledge_at_once(int socket) {
  turn_on(socket, IPPROTO_TCP, TCP_QUICKACK);
}

int oz_socket_listen_beside(int connected, int port) {
  struct sockaddr_in own = {0};
  if (getsockname(connected, (struct sockaddr *)&own, &(socklen_t){sizeof own}) != 0)
    return -1;
  own.sin_port = htons(port);
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (listener < 0)
    return -1;
  /* The last transfer's connections linger on the port for a minute. */
  turn_on(listener, SOL_SOCKET, SO_REUSEADDR);
  if (bind(listener, (struct sockaddr *)&own, sizeof own) == 0 && listen(listener, BACKLOG) == 0)
    return listener;
  const int number = errno;
  close(listener);
  errno = number;
  return -1;
}

int oz_socket_accept(int listener, char peer[OZ_ADDRESS_SIZE]) {
  struct sockaddr_in address = {0};
  const int socket =
      accept4(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}, SOCK_CLOEXEC);
  inet_ntop(AF_INET, &address.sin_addr, peer, OZ_ADDRESS_SIZE);
  return socket;
}

void oz_socket_close(int socket) {
  close(socket);
}

gboolean oz_socket_wait(const int *sockets, guint count, int milliseconds) {
  g_autofree struct pollfd *polled = g_new(struct pollfd, count);
  for (guint i = 0; i < count; i++)
    polled[i] = (struct pollfd){.fd = sockets[i], .events = POLLIN};
  return TEMP_FAILURE_RETRY(poll(polled, count, milliseconds)) > 0;
}
