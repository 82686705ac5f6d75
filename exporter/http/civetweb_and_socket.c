// CivetWeb, and the one call that it lacks.

#include <civetweb.c>

int mg_socket_of(const struct mg_connection* connection) { return connection->client.sock; }
