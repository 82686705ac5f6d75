#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace exporter::http {

// A GET or a HEAD. Its views last until the handler returns.
struct Request {
  std::string_view path;
  std::string_view peer;                                             // the client's address
  std::uint64_t connection;                                          // no two have the same number
  std::function<std::string_view(const char* name)> header;          // empty if missing
  std::function<std::vector<std::string>(const char* name)> values;  // of a query parameter
};

struct Response {
  int status = 200;
  std::vector<std::pair<std::string_view, std::string_view>> headers{};  // of lasting text
  std::vector<std::shared_ptr<const std::string>> body{};
  std::chrono::milliseconds time_to_send = std::chrono::seconds{10};
  std::function<void()> on_delivered = [] {};  // all was sent, to a client that was still there

  [[nodiscard]] static Response text(int status, std::string text) {
    return {status,
            {{"Content-Type", "text/plain; charset=utf-8"}},
            {std::make_shared<std::string>(std::move(text))}};
  }
};

using Handler = std::function<Response(const Request&)>;

}  // namespace exporter::http
