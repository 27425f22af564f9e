// An entry is a file named by its key: a checksum of key and contents, in hex, then the contents.
// Its modification time tells when it was last used. Ranks share the folder, and nobody takes a lock.
#include "programs/cache.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "base/files.hpp"
#include "base/settings.hpp"

namespace clstream::core {
namespace {

namespace fs = std::filesystem;

constexpr off_t max_cache_bytes = 512 << 20;
constexpr off_t max_entry_bytes = 64 << 20;
constexpr off_t disk_block_bytes = 4096;  // what even the smallest entry takes

// These are coarse because on a network file system each look at a file, and each change to one, is a request.
constexpr time_t seconds_between_trims = 60;
constexpr time_t seconds_between_marks_of_use = 3600;
constexpr time_t seconds_until_draft_is_abandoned = 3600;

// The folder may be one where the user keeps other things, so our files have an ending of their own.
constexpr size_t digest_length = 32;
constexpr std::string_view entry_ending = ".clstream";
constexpr std::string_view draft_ending = ".XXXXXX";

fs::path path_of(const std::string& key) { return settings().cache_dir / (key + std::string(entry_ending)); }

bool is_users_file(const struct stat& status) { return S_ISREG(status.st_mode) && status.st_uid == geteuid(); }

// A time far ahead, from a node with a wrong clock, counts as old too.
bool is_older_than(const struct stat& status, time_t seconds) {
  const time_t now = std::time(nullptr);
  return status.st_mtime < now - seconds || status.st_mtime > now + seconds;
}

// It is the open file that is checked, so no other can take its place. The flags keep a FIFO from blocking.
std::string read_entry(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (!file.is_open()) return {};
  struct stat status {};
  if (fstat(file.get(), &status) != 0 || status.st_size > max_entry_bytes) return {};
  // Entries are code, so only those that nobody else can have written are run.
  if (!is_users_file(status) || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return {};
  std::string entry(status.st_size, '\0');
  if (read(file.get(), entry.data(), entry.size()) != status.st_size) return {};
  if (is_older_than(status, seconds_between_marks_of_use)) futimens(file.get(), nullptr);
  return entry;
}

void make_private_folder(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_relative_path()) return;
  make_private_folder(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

// The entry appears whole, by rename, or not at all.
void write_entry(const std::string& key, std::string_view contents) {
  const std::string entry = digest({key, contents}).append(contents);
  // A write past `ulimit -f` would end the process by a signal.
  if (entry.size() > max_entry_bytes || entry.size() > limit_of(RLIMIT_FSIZE)) return;
  const fs::path path = path_of(key);
  std::string draft = path.string().append(draft_ending);
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return;
  const bool written = write(file, entry.data(), entry.size()) == std::ssize(entry);
  if (close(file) != 0 || !written || std::rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());
}

struct CacheFile {
  fs::path path;
  bool is_draft = false;
  struct stat status {};
};

std::vector<CacheFile> cache_files() {
  std::vector<CacheFile> files;
  for_each_file_in(settings().cache_dir, [&](const fs::path& path) {
    const std::string name = path.filename();
    if (name.find_first_not_of("0123456789abcdef") != digest_length) return;
    const std::string ending = name.substr(digest_length);
    CacheFile file{path, ending.starts_with(std::string(entry_ending) + '.') &&
                             ending.size() == entry_ending.size() + draft_ending.size()};
    if (!file.is_draft && ending != entry_ending) return;
    if (lstat(path.c_str(), &file.status) == 0 && is_users_file(file.status)) files.push_back(std::move(file));
  });
  return files;
}

// An empty entry records the latest trim, so that of thousands of ranks about one lists the folder.
bool take_turn_to_trim() {
  const std::string key = digest({"trimmed", std::to_string(geteuid())});
  struct stat status {};
  if (lstat(path_of(key).c_str(), &status) == 0 && !is_older_than(status, seconds_between_trims)) return false;
  write_entry(key, "");  // on a full disk this fails, and the trim is needed all the more
  return true;
}

void trim_cache() {
  std::vector<CacheFile> files = cache_files();
  std::ranges::sort(files, std::greater(), [](const CacheFile& file) { return file.status.st_mtime; });
  off_t bytes = 0;
  for (const auto& [path, is_draft, status] : files) {
    const bool useless =
        status.st_size > max_entry_bytes || (is_draft && is_older_than(status, seconds_until_draft_is_abandoned));
    if (!useless) bytes += std::max(status.st_size, disk_block_bytes);
    if (useless || bytes > max_cache_bytes) unlink(path.c_str());
  }
}

}  // namespace

std::string digest(std::initializer_list<std::string_view> parts) {
  std::string joined;
  for (const std::string_view part : parts) joined += fmt::format("{}:{}", part.size(), part);
  const XXH128_hash_t hash = XXH3_128bits(joined.data(), joined.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// With the user in the key, those who share a folder do not replace each other's entries.
std::string cache_key(const Hardware& hardware, std::initializer_list<std::string_view> parts) {
  return digest({CLSTREAM_VERSION_TEXT, std::to_string(geteuid()), hardware.platform, hardware.driver, hardware.name,
                 hardware.extensions, std::to_string(hardware.vector_bytes), digest(parts)});
}

bool cache_takes_entries() {
  if (settings().cache_dir.empty()) return false;
  make_private_folder(settings().cache_dir);
  return access(settings().cache_dir.c_str(), W_OK) == 0;
}

std::optional<std::string> cache_load(const std::string& key) {
  if (settings().cache_dir.empty()) return std::nullopt;
  const std::string entry = read_entry(path_of(key));
  if (entry.size() < digest_length) return std::nullopt;
  std::string contents = entry.substr(digest_length);
  return entry.starts_with(digest({key, contents})) ? std::optional(std::move(contents)) : std::nullopt;
}

void cache_store(const std::string& key, std::string_view contents) {
  if (!cache_takes_entries()) return;
  write_entry(key, contents);
  if (take_turn_to_trim()) trim_cache();
}

std::vector<fs::path> cache_entries() {
  std::vector<fs::path> entries;
  for (const CacheFile& file : cache_files()) entries.push_back(file.path);
  return entries;
}

}  // namespace clstream::core
