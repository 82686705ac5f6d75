#include "exporter/http/web_config.h"

#include <algorithm>
#include <filesystem>

#include "config/yaml.h"
#include "exporter/http/tls_config.h"

namespace exporter::http {
namespace {

using config::Value;
using namespace std::chrono_literals;

config::Parsed<std::string> read_file(const std::string& path) {
  constexpr std::size_t kMaxMebibytes = 1;
  std::error_code ignored;  // reading says why
  if (std::filesystem::is_other(path, ignored)) {
    return tl::unexpected{path + ": not a regular file, so it could not be read again"};
  }
  return config::read_text_file(path, kMaxMebibytes);
}

std::unique_ptr<BasicAuth> read_users(const Value& section) {
  PasswordHashes users;
  for (const auto& [user, hash] : section.entries()) {
    if (user.find(':') != std::string::npos) hash.refuse("a user's name cannot hold a colon");
    if (const auto valid = check_password_hash(hash.text()); !valid) hash.refuse(valid.error());
    users.emplace(user, hash.text());
  }
  return users.empty() ? nullptr : std::make_unique<BasicAuth>(std::move(users));
}

std::unique_ptr<RateLimit> read_rate_limit(const Value& section) {
  config::Duration interval{};
  int burst = 0;
  section.read({
      {"interval", [&](const Value& value) { interval = value.duration(0s, 24h); }},
      {"burst", [&](const Value& value) { burst = static_cast<int>(value.integer(0, 100'000)); }},
  });
  if (interval == 0s && burst == 0) return nullptr;
  if (interval == 0s || burst == 0) section.refuse("needs both an interval and a burst above 0");
  return std::make_unique<RateLimit>(interval, burst);
}

void read_headers(const Value& section, std::map<std::string, std::string>& headers) {
  const auto free_text = [&](const char* name) {
    return config::Key{name, [&headers, name](const Value& value) {
                         headers[name] = value.text();
                         if (std::ranges::any_of(headers[name], [](unsigned char c) { return c < ' '; })) {
                           value.refuse("expected one line");
                         }
                       }};
  };
  section.read({
      free_text("Content-Security-Policy"),
      free_text("Strict-Transport-Security"),
      free_text("X-XSS-Protection"),
      {"X-Frame-Options",
       [&](const Value& value) {
         headers["X-Frame-Options"] = value.choice({"deny", "sameorigin"}) == 0 ? "deny" : "sameorigin";
       }},
      {"X-Content-Type-Options",
       [](const Value& value) { std::ignore = value.choice({"nosniff"}); }},  // always
  });
}

void read_http(const Value& section, WebConfig& web) {
  section.read({
      {"http2",
       [](const Value& value) { std::ignore = value.flag(); }},  // only an offer: HTTP/1.1 serves all
      {"headers", [&](const Value& value) { read_headers(value, web.headers); }},
  });
}

}  // namespace

std::optional<Response> WebConfig::turn_away(const Request& request) const {
  if (request.path == "/healthz" || request.path == "/readyz") return std::nullopt;
  // Passwords come first, so that strangers cannot use up the scrapers' allowance.
  using enum BasicAuth::Verdict;
  const auto verdict = auth ? auth->check(request.header("Authorization")) : kAccepted;
  if (verdict == kRefused) {
    Response response = Response::text(401, "A user and password are needed.\n");
    response.headers.emplace_back("WWW-Authenticate", "Basic realm=\"rdma-exporter\"");
    return response;
  }
  if (verdict == kBusy || (rate_limit && !rate_limit->admit(RateLimit::Clock::now()))) {
    return Response::text(429, "Too many requests.\n");
  }
  return std::nullopt;
}

WebConfigReading::WebConfigReading(std::string file) : path{std::move(file)} {
  const auto web = std::make_shared<WebConfig>();
  result = web;
  if (path.empty()) return;

  const auto remember = [&](const std::string& name) { return files[name] = read_file(name); };
  const FileReader read_beside = [&](const std::string& name) {
    return remember(std::filesystem::path{path}.parent_path() / name);
  };
  const auto read_document = [&](const Value& document) {
    document.read({
        {"tls_server_config", [&](const Value& value) { web->tls = read_tls_config(value, read_beside); }},
        {"basic_auth_users", [&](const Value& value) { web->auth = read_users(value); }},
        {"http_server_config", [&](const Value& value) { read_http(value, *web); }},
        {"rate_limit", [&](const Value& value) { web->rate_limit = read_rate_limit(value); }},
    });
  };
  const auto read = remember(path).and_then(
      [&](const std::string& text) { return config::read_yaml(path, text, read_document); });
  if (!read) result = tl::unexpected{read.error()};
}

// By content: a file's time can miss a second change within one tick.
bool WebConfigReading::is_outdated() const {
  return std::ranges::any_of(files, [](const auto& file) { return read_file(file.first) != file.second; });
}

}  // namespace exporter::http
