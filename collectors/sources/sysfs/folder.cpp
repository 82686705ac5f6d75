#include "collectors/sources/sysfs/folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "collectors/core/text.h"

namespace collectors::sysfs {
namespace {

// sysfs does not stamp a folder when a file joins it, so even an unchanged one is listed again.
constexpr std::chrono::minutes kListingLife{5};
constexpr std::chrono::seconds kPauseWhileMissing{10};  // most drivers lack some folders

// These say nothing about the driver, so they do not put off the next attempt.
bool is_our_own_shortage(int error) { return error == EMFILE || error == ENFILE || error == ENOMEM; }

}  // namespace

bool Folder::refresh(TimePoint now) {
  const std::optional<Stamp> stamp = take_stamp(now);
  if (stamp == stamp_ && now < trusted_until_) return false;

  auto listed = stamp ? list(path_) : std::vector<Entry>{};
  if (!listed && listed.error().is(std::errc::no_such_file_or_directory)) listed.emplace();
  kept_.reset();  // another folder may have taken its place
  if (!listed) return false;
  const bool changed = *listed != entries_;
  // A folder may be listed while it is being filled: trust only two listings that agree.
  trusted_until_ = changed || stamp != stamp_ ? kNever : now + kListingLife;
  stamp_ = stamp;
  if (!changed) return false;

  std::vector<File> files(listed->size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto before = find((*listed)[i].name);
    if (before && entries_[*before] == (*listed)[i]) files[i] = std::move(files_[*before]);
  }
  entries_ = std::move(*listed);
  files_ = std::move(files);
  return true;
}

std::optional<Folder::Stamp> Folder::take_stamp(TimePoint now) {
  if (now < missing_until_) return std::nullopt;
  struct stat status{};
  if ((kept_ ? ::fstat(kept_->get(), &status) : ::stat(path_.c_str(), &status)) != 0) {
    const bool was_missing_before = !stamp_ && now < trusted_until_;
    if (was_missing_before) missing_until_ = now + kPauseWhileMissing;
    return std::nullopt;
  }
  if (!kept_) kept_ = budget_.keep([&] { return UniqueFd{::open(path_.c_str(), O_PATH | O_CLOEXEC)}; });
  return Stamp{static_cast<std::int64_t>(status.st_ino), status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

std::optional<std::size_t> Folder::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(entries_, name, std::less<>{}, &Entry::name);
  if (found == entries_.end() || found->name != name) return std::nullopt;
  return found - entries_.begin();
}

std::optional<std::string_view> Folder::text(std::string_view name, TimePoint now) {
  const auto entry = find(name);
  return entry ? read(*entry, now) : std::nullopt;
}

std::optional<std::uint64_t> Folder::number(std::size_t entry, TimePoint now) {
  const auto text = read(entry, now);
  return text ? parse_number<std::uint64_t>(*text) : std::nullopt;
}

void Folder::retry_refused() {
  for (File& file : files_) file.backoff.retry_now();
}

std::optional<std::string_view> Folder::read(std::size_t entry, TimePoint now) {
  File& file = files_[entry];
  if (!file.backoff.due(now)) return std::nullopt;
  const ssize_t size =
      file.kept ? ::pread(file.kept->get(), buffer_.data(), buffer_.size(), 0) : open_and_read(entry);
  if (size < 0) {
    if (!is_our_own_shortage(errno)) file.backoff.refused(now);
    file.kept.reset();
    return std::nullopt;
  }
  file.backoff.succeeded();
  return trimmed({buffer_.data(), static_cast<std::size_t>(size)});
}

ssize_t Folder::open_and_read(std::size_t entry) {
  UniqueFd file{::open((path_ + '/' + entries_[entry].name).c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) return -1;
  const ssize_t size = ::read(file.get(), buffer_.data(), buffer_.size());
  const auto if_it_can_be_read_again = [&] {
    return ::lseek(file.get(), 0, SEEK_CUR) >= 0 ? std::move(file) : UniqueFd{};
  };
  if (size >= 0) files_[entry].kept = budget_.keep(if_it_can_be_read_again);
  return size;
}

}  // namespace collectors::sysfs
