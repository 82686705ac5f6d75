#pragma once

#include <initializer_list>
#include <memory>
#include <string_view>

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace exporter {

// Structured lines on standard error.
class Log {
 public:
  enum class Level { kDebug, kInfo, kWarn, kError, kOff };
  enum class Format { kLogfmt, kJson };
  struct Field {
    std::string_view key;
    std::string_view value;  // an empty one is left out
  };

  Log(Level threshold, Format format);
  void write(Level level, std::string_view message, std::initializer_list<Field> fields = {}) const;

 private:
  Level threshold_;
  Format format_;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace exporter
