#include "exporter/http/server.h"

#include <civetweb.h>
#include <fmt/format.h>
#include <strings.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <span>

#include "collectors/core/unique_fd.h"

extern "C" int mg_socket_of(const mg_connection* connection);

namespace exporter::http {
namespace {

using Clock = std::chrono::steady_clock;
using Activity = Doorman::Activity;

constexpr std::size_t kThreads = 32;
constexpr std::size_t kSmallPiece = 32 << 10;  // joined to its neighbours, to save packets

std::string civetweb_ports(const std::vector<ListenAddress>& addresses, bool tls) {
  const bool has_ipv6{collectors::UniqueFd{::socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0)}};
  std::vector<std::string> ports;
  ports.reserve(addresses.size());
  for (const auto& [host, port] : addresses) {
    const std::string every_address = has_ipv6 ? "+" : "";
    ports.push_back(fmt::format("{}{}{}", host.empty() ? every_address : host + ':', port, tls ? "s" : ""));
  }
  return fmt::format("{}", fmt::join(ports, ","));
}

std::vector<std::string> query_values(const char* query, const char* name) {
  std::string text = query != nullptr ? query : "";
  std::array<mg_header, MG_MAX_HEADERS> fields{};
  const int count = mg_split_form_urlencoded(text.data(), fields.data(), fields.size());
  std::vector<std::string> values;
  for (const mg_header& field : std::span{fields}.first(std::max(count, 0))) {
    if (std::strcmp(field.name, name) == 0) values.emplace_back(field.value != nullptr ? field.value : "");
  }
  return values;
}

std::string head_of(const mg_connection* connection, const Response& response, bool keep_alive) {
  std::size_t size = 0;
  for (const auto& piece : response.body) size += piece->size();
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Length: {}\r\nConnection: {}\r\nX-Content-Type-Options: nosniff\r\n",
      response.status, mg_get_response_code_text(connection, response.status), size,
      keep_alive ? "keep-alive" : "close");
  for (const auto& [name, value] : response.headers) head += fmt::format("{}: {}\r\n", name, value);
  return head + "\r\n";
}

struct Visit {
  std::uint64_t number = 0;
  std::weak_ptr<const WebConfig> admitted_under;
};

// The calling thread's connection.
Visit& visit() {
  thread_local Visit current;
  return current;
}

bool wants_keep_alive(const mg_connection* connection) {
  const char* wish = mg_get_header(connection, "Connection");
  if (wish != nullptr) return ::strcasecmp(wish, "keep-alive") == 0;
  return std::strcmp(mg_get_request_info(connection)->http_version, "1.1") == 0;
}

}  // namespace

Server::Server(Handler handler, LiveWebConfig& web_config)
    : handler_{std::move(handler)}, web_config_{web_config}, doorman_{kThreads} {
  mg_init_library(0);
}

Server::~Server() {
  if (context_ != nullptr) mg_stop(context_);
  if (tls_) mg_exit_library();
  mg_exit_library();
}

void Server::prepare_tls() {
  const auto settings = [this] {
    const auto web = web_config_.current();
    return std::shared_ptr<const TlsSettings>{web, &*web->tls};
  };
  tls_.emplace(settings, [this](int socket) { arrive(socket); }, doorman_);
  mg_init_library(MG_FEATURES_TLS);
}

collectors::Result<std::vector<ListenAddress>> Server::listen(std::vector<ListenAddress> addresses) {
  if (web_config_.current()->tls) prepare_tls();
  mg_callbacks callbacks{};
  callbacks.external_ssl_ctx = [](void** context, void* self) {
    const std::optional<Tls>& tls = static_cast<Server*>(self)->tls_;
    *context = tls ? tls->context() : nullptr;
    return 1;
  };
  callbacks.begin_request = [](mg_connection* connection) { return of(connection).answer(connection); };
  callbacks.init_connection = [](const mg_connection* connection, void**) {
    of(connection).arrive(mg_socket_of(connection));
    of(connection).doorman_.set(Activity::kReceiving);
    return 0;
  };
  callbacks.connection_close = [](const mg_connection* connection) { of(connection).doorman_.leave(); };
  callbacks.log_message = [](const mg_connection* connection, const char* message) {
    Server& server = of(connection);
    const std::scoped_lock lock{server.complaint_mutex_};
    if (server.first_complaint_.empty()) server.first_complaint_ = message;
    return 1;  // what a client does wrong is not worth a log line
  };

  const std::string ports = civetweb_ports(addresses, tls_.has_value());
  const std::string threads = std::to_string(kThreads);
  // clang-format off
  auto options = std::to_array<const char*>({
      "listening_ports", ports.c_str(),
      "num_threads", threads.c_str(),
      "connection_queue", "1",  // the rest wait in the kernel
      "listen_backlog", "1024",
      "max_request_size", "8192",
      "request_timeout_ms", "5000",
      "enable_keep_alive", "yes",
      "keep_alive_timeout_ms", "130000",  // past the longest usual scrape interval
      "enable_auth_domain_check", "no",  // or a request for a whole URL gets no answer
      "tcp_nodelay", "1",
      nullptr});
  // clang-format on
  context_ = mg_start(&callbacks, this, options.data());
  if (context_ == nullptr) return collectors::failed(first_complaint_);

  std::vector<mg_server_port> bound(addresses.size());
  mg_get_server_ports(context_, static_cast<int>(bound.size()), bound.data());
  for (std::size_t i = 0; i < bound.size(); ++i)
    addresses[i].port = static_cast<std::uint16_t>(bound[i].port);
  return addresses;
}

Server& Server::of(const mg_connection* connection) {
  return *static_cast<Server*>(mg_get_user_data(mg_get_context(connection)));
}

// CivetWeb tells of a connection only after its handshake, so TLS calls this first.
void Server::arrive(int socket) {
  if (doorman_.arrive(socket)) visit() = {++connections_, web_config_.current()};
}

Response Server::respond(const Request& request, std::string_view method, bool has_body) const {
  if (method != "GET" && method != "HEAD") {
    Response response = Response::text(405, "Only GET and HEAD are served.\n");
    response.headers.emplace_back("Allow", "GET, HEAD");
    return response;
  }
  return has_body ? Response::text(413, "A request has no body.\n") : handler_(request);
}

bool Server::send(mg_connection* connection, const Response& response, std::string head, bool with_body) {
  // CivetWeb's timeout bounds a pause, not a response.
  const auto deadline = Clock::now() + response.time_to_send;
  const auto write = [&](const std::string& bytes) {
    if (Clock::now() >= deadline) return false;
    doorman_.set(Activity::kSending);
    const int written = mg_write(connection, bytes.data(), bytes.size());
    doorman_.set(Activity::kWorking);
    return written == static_cast<int>(bytes.size());
  };
  std::string pending = std::move(head);
  if (!with_body) return write(pending);
  for (const auto& piece : response.body) {
    const bool is_small = piece->size() < kSmallPiece;
    if (is_small) pending += *piece;
    if ((!is_small || pending.size() >= 4 * kSmallPiece) && !write(std::exchange(pending, {}))) return false;
    if (!is_small && !write(*piece)) return false;
  }
  return write(pending);
}

int Server::answer(mg_connection* connection) {
  const mg_request_info& info = *mg_get_request_info(connection);
  doorman_.set(Activity::kWorking);
  const std::string_view method = info.request_method;
  const Request request{
      .path = info.local_uri,
      .peer = info.remote_addr,
      .connection = visit().number,
      .header =
          [&](const char* name) {
            const char* value = mg_get_header(connection, name);
            return std::string_view{value != nullptr ? value : ""};
          },
      .values = [&](const char* name) { return query_values(info.query_string, name); },
  };
  const bool has_body = info.content_length > 0 || !request.header("Transfer-Encoding").empty();
  const auto web = web_config_.current();
  std::optional<Response> refusal = web->turn_away(request);
  Response response = refusal ? *std::move(refusal) : respond(request, method, has_body);
  response.headers.insert(response.headers.end(), web->headers.begin(), web->headers.end());
  // A kept connection would outlive the revocation of its client's certificate.
  const bool keep_alive = response.status < 400 && wants_keep_alive(connection) && !doorman_.is_crowded() &&
                          visit().admitted_under.lock() == web;
  // A write succeeds even to a client that has timed out.
  const bool is_awaited = method == "GET" && !has_hung_up(mg_socket_of(connection));
  const bool is_sent =
      send(connection, response, head_of(connection, response, keep_alive), method != "HEAD");
  if (is_sent && is_awaited) response.on_delivered();
  if (!is_sent || !keep_alive) mg_disable_connection_keep_alive(connection);
  doorman_.set(Activity::kReceiving);
  return response.status;
}

}  // namespace exporter::http
