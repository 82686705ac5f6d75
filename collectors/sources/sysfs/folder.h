#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/backoff.h"
#include "collectors/sources/sysfs/descriptor_budget.h"
#include "collectors/sources/sysfs/files.h"

namespace collectors::sysfs {

// A folder of one-line files that every poll reads. It keeps its listing and its descriptors, and remembers
// which files the driver refuses. For one thread at a time.
class Folder {
 public:
  Folder(std::string path, DescriptorBudget budget) : path_{std::move(path)}, budget_{std::move(budget)} {}

  // Call before each round of reads. True if entries() changed. A missing folder is an empty one.
  bool refresh(TimePoint now);
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;

  // Empty if the file is missing or refused. The text lasts until the next read.
  [[nodiscard]] std::optional<std::string_view> text(std::string_view name, TimePoint now);
  // Empty too if the file holds no number, as with "N/A (no PMA)".
  [[nodiscard]] std::optional<std::uint64_t> number(std::size_t entry, TimePoint now);

  // For when the cause of the refusals may be gone, as when a cable was plugged in.
  void retry_refused();

 private:
  struct File {
    std::shared_ptr<const UniqueFd> kept;
    Backoff backoff;
  };
  using Stamp = std::array<std::int64_t, 3>;  // the folder's inode and time of change

  [[nodiscard]] std::optional<Stamp> take_stamp(TimePoint now);
  [[nodiscard]] std::optional<std::string_view> read(std::size_t entry, TimePoint now);
  [[nodiscard]] ssize_t open_and_read(std::size_t entry);

  std::string path_;
  DescriptorBudget budget_;
  std::vector<Entry> entries_;
  std::vector<File> files_;  // parallel to entries_
  std::shared_ptr<const UniqueFd>
      kept_;  // the folder itself: walking its path costs more than reading a file
  TimePoint missing_until_ = kNever;
  std::optional<Stamp> stamp_;
  TimePoint trusted_until_ = kNever;
  std::array<char, 128> buffer_{};
};

}  // namespace collectors::sysfs
