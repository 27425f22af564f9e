// An entry is a file named by its key: a checksum of key and contents, in hex, then the contents.
#include "runtime/cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "runtime/settings.hpp"

namespace clstream {
namespace {

namespace fs = std::filesystem;

constexpr size_t digest_length = 32;

std::string digest(std::initializer_list<std::string_view> parts) {
  std::string joined;
  for (const std::string_view part : parts) joined += fmt::format("{}:{}", part.size(), part);
  const XXH128_hash_t hash = XXH3_128bits(joined.data(), joined.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// The folder may be one where the user keeps other things, so our files have an ending of their own.
constexpr std::string_view entry_ending = ".clstream";

fs::path path_of(const std::string& key) { return settings().cache_dir / (key + std::string(entry_ending)); }

// Entries are code, so only those that nobody else can have written are run.
bool is_private_file(const fs::path& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

std::string cache_key(const Hardware& hardware, std::initializer_list<std::string_view> parts) {
  return digest({CLSTREAM_VERSION_TEXT, hardware.platform, hardware.driver, hardware.name, hardware.extensions,
                 std::to_string(hardware.vector_bytes), digest(parts)});
}

std::optional<std::string> cache_load(const std::string& key) {
  const fs::path& folder = settings().cache_dir;
  if (folder.empty() || !is_private_file(path_of(key))) return std::nullopt;
  std::ostringstream file;
  file << std::ifstream(path_of(key), std::ios::binary).rdbuf();
  const std::string entry = file.str();
  if (entry.size() < digest_length) return std::nullopt;
  std::string contents = entry.substr(digest_length);
  return entry.starts_with(digest({key, contents})) ? std::optional(std::move(contents)) : std::nullopt;
}

void cache_store(const std::string& key, std::string_view contents) {
  const fs::path& folder = settings().cache_dir;
  if (folder.empty()) return;
  std::error_code ignored;
  if (fs::create_directories(folder, ignored)) fs::permissions(folder, fs::perms::owner_all, ignored);
  // Ranks share the folder, so an entry appears whole, by rename, and nobody waits for a lock.
  std::string draft = path_of(key).string() + ".XXXXXX";
  const int file = mkstemp(draft.data());
  if (file < 0) return;
  const std::string entry = digest({key, contents}).append(contents);
  const bool written = write(file, entry.data(), entry.size()) == std::ssize(entry);
  if (close(file) == 0 && written) fs::rename(draft, path_of(key), ignored);
  fs::remove(draft, ignored);
}

std::vector<fs::path> cache_entries() {
  std::vector<fs::path> entries;
  std::error_code absent;
  for (const auto& file : fs::directory_iterator(settings().cache_dir, absent)) {
    if (file.path().filename().string().find(entry_ending) == digest_length) entries.push_back(file.path());
  }
  return entries;
}

}  // namespace clstream
