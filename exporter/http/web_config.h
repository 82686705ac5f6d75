#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "exporter/http/basic_auth.h"
#include "exporter/http/message.h"
#include "exporter/http/rate_limit.h"
#include "exporter/http/tls.h"

namespace exporter::http {

// What --web.config.file asks for, in the format of Prometheus's exporter-toolkit.
struct WebConfig {
  std::optional<TlsSettings> tls;
  std::unique_ptr<BasicAuth> auth;
  std::unique_ptr<RateLimit> rate_limit;
  std::map<std::string, std::string> headers;  // for every response

  // The answer to a request that may not pass.
  [[nodiscard]] std::optional<Response> turn_away(const Request& request) const;
};

// One attempt to read the file and those that it names.
struct WebConfigReading {
  explicit WebConfigReading(std::string path);  // an empty one asks for nothing

  [[nodiscard]] bool is_outdated() const;

  std::string path;
  config::Parsed<std::shared_ptr<const WebConfig>> result;
  std::map<std::string, config::Parsed<std::string>> files;  // as they were read
};

}  // namespace exporter::http
