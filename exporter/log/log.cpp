#include "exporter/log/log.h"

#include <poll.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <mutex>

#include "exporter/text/escape.h"

namespace exporter {
namespace {

// Drops lines while nobody reads them: a full pipe must not stop scrapes or the exit.
class ImpatientStderr final : public spdlog::sinks::base_sink<std::mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    constexpr int kPatienceMs = 250;
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    for (std::string_view rest{line.data(), line.size()}; !rest.empty();) {
      pollfd output{STDERR_FILENO, POLLOUT, 0};
      is_blocked_ = ::poll(&output, 1, is_blocked_ ? 0 : kPatienceMs) == 0;
      const ssize_t written =
          is_blocked_ ? 0 : ::write(STDERR_FILENO, rest.data(), std::min<std::size_t>(rest.size(), PIPE_BUF));
      if (written <= 0) return;
      rest.remove_prefix(written);
    }
  }
  void flush_() override {}

  bool is_blocked_ = false;
};

}  // namespace

Log::Log(Level threshold, Format format)
    : threshold_{threshold},
      format_{format},
      logger_{std::make_shared<spdlog::logger>("", std::make_shared<ImpatientStderr>())} {
  logger_->set_pattern(
      format == Format::kJson ? R"({"time":"%Y-%m-%dT%T.%eZ",%v})" : "time=%Y-%m-%dT%T.%eZ %v",
      spdlog::pattern_time_type::utc);
}

void Log::write(Level level, std::string_view message, std::initializer_list<Field> fields) const {
  if (level < threshold_) return;
  constexpr std::array kNames{"debug", "info", "warn", "error"};
  const bool json = format_ == Format::kJson;
  const char* name = kNames.at(static_cast<std::size_t>(level));

  std::string line = json ? fmt::format(R"("level":"{}")", name) : fmt::format("level={}", name);
  const auto append = [&](const Field& field) {
    if (field.value.empty()) return;
    line += json ? fmt::format(R"(,"{}":)", field.key) : fmt::format(" {}=", field.key);
    append_quoted(line, field.value);
  };
  append({"msg", message});
  for (const Field& field : fields) append(field);
  logger_->log(spdlog::level::info, spdlog::string_view_t{line});
}

}  // namespace exporter
