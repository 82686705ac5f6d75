#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "collectors/core/result.h"
#include "exporter/http/doorman.h"
#include "exporter/http/listen_address.h"
#include "exporter/http/live_web_config.h"
#include "exporter/http/message.h"

struct mg_connection;
struct mg_context;

namespace exporter::http {

// HTTP or HTTPS on CivetWeb, for GET and HEAD.
class Server {
 public:
  Server(Handler handler, LiveWebConfig& web_config);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // Returns the addresses with their real ports, for those that asked for port 0.
  [[nodiscard]] collectors::Result<std::vector<ListenAddress>> listen(std::vector<ListenAddress> addresses);

 private:
  [[nodiscard]] static Server& of(const mg_connection* connection);
  void prepare_tls();
  void arrive(int socket);
  [[nodiscard]] Response respond(const Request& request, std::string_view method, bool has_body) const;
  [[nodiscard]] bool send(mg_connection* connection, const Response& response, std::string head,
                          bool with_body);
  int answer(mg_connection* connection);

  Handler handler_;
  LiveWebConfig& web_config_;
  Doorman doorman_;
  std::optional<Tls> tls_;
  std::atomic<std::uint64_t> connections_ = 0;
  std::mutex complaint_mutex_;
  std::string first_complaint_;  // CivetWeb's, which tells why it could not start
  mg_context* context_ = nullptr;
};

}  // namespace exporter::http
