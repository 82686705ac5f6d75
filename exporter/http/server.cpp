#include "exporter/http/server.h"

#include <civetweb.h>
#include <fmt/format.h>
#include <strings.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <span>

#include "collectors/core/unique_fd.h"

namespace exporter::http {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kThreads = 32;
constexpr std::size_t kSmallPiece = 32 << 10;  // joined to its neighbours, to save packets

std::string civetweb_ports(const std::vector<ListenAddress>& addresses, bool tls) {
  const bool has_ipv6 = mg_check_feature(MG_FEATURES_IPV6) != 0 &&
                        collectors::UniqueFd{::socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::vector<std::string> ports;
  ports.reserve(addresses.size());
  for (const auto& [host, port] : addresses) {
    ports.push_back(fmt::format("{}{}{}",
                                !host.empty() ? host + ':'
                                : has_ipv6    ? "+"
                                              : "",
                                port, tls ? "s" : ""));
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

// The web configuration under which the calling thread's connection began.
std::weak_ptr<const WebConfig>& admitted_under() {
  thread_local std::weak_ptr<const WebConfig> web;
  return web;
}

bool wants_keep_alive(const mg_connection* connection) {
  const char* wish = mg_get_header(connection, "Connection");
  if (wish != nullptr) return ::strcasecmp(wish, "keep-alive") == 0;
  return std::strcmp(mg_get_request_info(connection)->http_version, "1.1") == 0;
}

// `pending` is the head.
bool send(mg_connection* connection, const Response& response, std::string pending, bool with_body) {
  // CivetWeb's timeout bounds one write, not a response.
  const auto deadline = Clock::now() + response.time_to_send;
  const auto write = [&](const std::string& bytes) {
    return Clock::now() < deadline &&
           mg_write(connection, bytes.data(), bytes.size()) == static_cast<int>(bytes.size());
  };
  if (!with_body) return write(pending);
  for (const auto& piece : response.body) {
    const bool is_small = piece->size() < kSmallPiece;
    if (is_small) pending += *piece;
    if ((!is_small || pending.size() >= 4 * kSmallPiece) && !write(std::exchange(pending, {}))) return false;
    if (!is_small && !write(*piece)) return false;
  }
  return write(pending);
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

collectors::Result<void> Server::prepare_tls() {
  if (!web_config_.current()->tls) return {};
  const auto settings = [this] {
    const auto web = web_config_.current();
    return std::shared_ptr<const TlsSettings>{web, &*web->tls};
  };
  tls_.emplace(settings, [this] { doorman_.arrive(); });
  // Debian 12's CivetWeb fails here, and would then start and crash.
  if ((mg_init_library(MG_FEATURES_TLS) & MG_FEATURES_TLS) != 0) return {};
  return collectors::not_present("this build's CivetWeb has no TLS");
}

collectors::Result<std::vector<ListenAddress>> Server::listen(std::vector<ListenAddress> addresses) {
  if (const auto prepared = prepare_tls(); !prepared) return tl::unexpected{prepared.error()};
  mg_callbacks callbacks{};
  callbacks.external_ssl_ctx = [](void** context, void* self) {
    const std::optional<Tls>& tls = static_cast<Server*>(self)->tls_;
    *context = tls ? tls->context() : nullptr;
    return 1;
  };
  callbacks.begin_request = [](mg_connection* connection) { return of(connection).answer(connection); };
  callbacks.init_connection = [](const mg_connection* connection, void**) {
    of(connection).doorman_.arrive();
    admitted_under() = of(connection).web_config_.current();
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

Response Server::respond(const Request& request, std::string_view method, bool has_body) const {
  if (method != "GET" && method != "HEAD") {
    Response response = Response::text(405, "Only GET and HEAD are served.\n");
    response.headers.emplace_back("Allow", "GET, HEAD");
    return response;
  }
  return has_body ? Response::text(413, "A request has no body.\n") : handler_(request);
}

int Server::answer(mg_connection* connection) {
  const mg_request_info& info = *mg_get_request_info(connection);
  doorman_.begin_work(info.remote_port);
  const std::string_view method = info.request_method;
  const Request request{
      .path = info.local_uri,
      .peer = info.remote_addr,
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
  doorman_.end_work();
  // A kept connection would outlive the revocation of its client's certificate.
  const bool keep_alive = response.status < 400 && wants_keep_alive(connection) && !doorman_.is_crowded() &&
                          admitted_under().lock() == web;
  if (!keep_alive) mg_disable_connection_keep_alive(connection);
  if (!send(connection, response, head_of(connection, response, keep_alive), method != "HEAD")) {
    mg_disable_connection_keep_alive(connection);
  } else if (method == "GET") {
    response.on_delivered();
  }
  return response.status;
}

}  // namespace exporter::http
