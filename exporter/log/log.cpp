#include "exporter/log/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>

#include "exporter/text/escape.h"

namespace exporter {

Log::Log(Level threshold, Format format)
    : threshold_{threshold},
      format_{format},
      logger_{std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>())} {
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
