#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "config/text_file.h"
#include "exporter/http/listen_address.h"
#include "exporter/log/log.h"

namespace exporter {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitBadInput = 2;

enum class Command { kServe, kOnce, kDoctor, kCheckConfig };

struct Flags {
  Command command = Command::kServe;
  std::string config_file;
  std::string web_config_file;
  std::vector<http::ListenAddress> listen_addresses;
  Log::Level log_level = Log::Level::kInfo;
  Log::Format log_format = Log::Format::kLogfmt;
  config::Settings defaults;
  std::vector<std::function<void(config::Settings&)>>
      overrides;  // what the flags say, which wins over the file

  // Reads the configuration file anew.
  [[nodiscard]] config::Parsed<config::Settings> load_settings() const;
};

// Where there is nothing to run, as after --help or a mistake, prints the answer and gives the exit status.
[[nodiscard]] tl::expected<Flags, int> parse_flags(int argc, const char* const* argv);

}  // namespace exporter
