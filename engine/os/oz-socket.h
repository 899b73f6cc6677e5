/* What the PACS helper needs of TCP and DCMTK does not offer. Addresses are IPv4 in dotted form, as
 * DCMTK knows no other. A call that fails sets errno. */
#pragma once

#include <glib.h>

#define OZ_ADDRESS_SIZE 16

/* Returns NULL, or else why the host has no address. */
const char *oz_socket_resolve(const char *host, char address[OZ_ADDRESS_SIZE]);

/* A DICOM message leaves in several small writes. Unless the sender sends them at once, or the
 * receiver acknowledges them at once, each message waits 40 ms. The second lasts only until the
 * next write. */
void oz_socket_send_at_once(int socket);
void oz_socket_acknowledge_at_once(int socket);

/* Listens only on the address from which `connected` reaches its peer. Returns a socket, or -1. */
int oz_socket_listen_beside(int connected, int port);

/* Returns a socket, or -1. */
int oz_socket_accept(int listener, char peer[OZ_ADDRESS_SIZE]);
void oz_socket_close(int socket);

/* Whether any of them has something to read, or has ended, within that time. */
gboolean oz_socket_wait(const int *sockets, guint count, int milliseconds);
