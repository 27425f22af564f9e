// The disk cache under abuse: the result is always right, and nothing waits.
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <functional>

#include "child.hpp"
#include "programs/cache.hpp"
#include "support.hpp"

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap sets these names
extern "C" ssize_t __real_write(int file, const void* data, size_t bytes);

// The library's writes come here. With WRITE_FAULT set they stop halfway.
extern "C" ssize_t __wrap_write(int file, const void* data, size_t bytes) {
  const char* fault = std::getenv("WRITE_FAULT");
  const ssize_t written = __real_write(file, data, fault != nullptr ? bytes / 2 : bytes);
  if (fault != nullptr && std::strcmp(fault, "kill") == 0) raise(SIGKILL);
  return written;
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

constexpr uintmax_t mebibyte = 1 << 20;

std::string hex_key(int number) {
  const std::string digits = std::to_string(number);
  return std::string(32 - digits.size(), 'a') + digits;
}

void set_age(const fs::path& file, std::chrono::minutes age) {
  last_write_time(file, fs::file_time_type::clock::now() - age);
}

class Cache {
public:
  [[nodiscard]] fs::path folder() const { return root_.path() / "not yet" / "there"; }
  [[nodiscard]] std::vector<fs::path> files() const { return root_.files(); }

  [[nodiscard]] Environment environment(const Environment& more = {}) const {
    return joined({"CLSTREAM_VERBOSE=2", "CLSTREAM_CACHE_DIR=" + folder().string() + '/'}, more);
  }
  void run(const std::string& test_case) const { run_passing_child(test_case, environment()); }
  // Requires a right result, and tells whether the kernel had to be compiled for it.
  [[nodiscard]] bool compiles(const Environment& more = {}) const {
    return occurrences(run_passing_child("one tiny kernel", environment(more)), ": built ") > 0;
  }
  // The file is sparse, so its size costs nothing.
  [[nodiscard]] fs::path plant(const std::string& name, uintmax_t bytes, std::chrono::minutes age) const {
    create_directories(folder());
    fs::path file = folder() / name;
    write_file(file, "");
    resize_file(file, bytes);
    set_age(file, age);
    return file;
  }

private:
  TemporaryFolder root_;
};

using Damage = std::function<void(const fs::path&)>;

// The cache is warm before and after.
void check_recovers(const Cache& cache, const std::string& what, const Damage& damage) {
  INFO(what);
  for (const fs::path& file : cache.files()) damage(file);
  CHECK(cache.compiles());
  CHECK_FALSE(cache.compiles());
}

void flip_last_bit(const fs::path& file) {
  std::string entry = read_file(file);
  entry.back() ^= 1;
  write_file(file, entry);
}

void replace_by_fifo(const fs::path& file) {
  remove(file);
  REQUIRE(mkfifo(file.c_str(), 0600) == 0);
}

// The program and then its signatures.
std::vector<fs::path> largest_first(std::vector<fs::path> files) {
  std::ranges::sort(files, std::greater(), [](const fs::path& file) { return file_size(file); });
  REQUIRE(files.size() >= 2);
  return files;
}

}  // namespace

CHILD_CASE("one tiny kernel") {
  const char* chosen = std::getenv("ANSWER");
  const int answer = chosen != nullptr ? std::stoi(chosen) : 42;
  const std::string source = "kernel void get(global int* x) { *x = " + std::to_string(answer) + "; }";
  const OnDevice result(std::vector{0});
  clstream::Program::from_source(source).kernel("get")({1, 1}, result.get());
  CHECK(result.read()[0] == answer);
}

CHILD_CASE("storing nonsense under every key") {
  for (const fs::path& entry : clstream::core::cache_entries()) clstream::core::cache_store(entry.stem(), "nonsense");
}

CHILD_CASE("storing an entry") { clstream::core::cache_store(hex_key(0), "contents"); }

CHILD_CASE("loading that entry") { CHECK((clstream::core::cache_load(hex_key(0)) == "contents")); }

// No driver runs here, since none could compile under such a limit.
CHILD_CASE("storing more than the limit on file sizes") {
  const rlimit limit{10'000, 10'000};
  REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
  clstream::core::cache_store(hex_key(0), std::string(20'000, 'x'));
  CHECK_FALSE(clstream::core::cache_load(hex_key(0)).has_value());
  const rlimit nothing{0, 10'000};
  REQUIRE(setrlimit(RLIMIT_FSIZE, &nothing) == 0);
  clstream::core::cache_store(hex_key(0), "");
  REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

TEST_CASE("eight processes share a cold folder, which is private to their user") {
  const Cache cache;
  // This fills the driver's own cache, whose races are not ours.
  CHECK(cache.compiles());
  const size_t file_count = cache.files().size();
  remove_all(cache.folder().parent_path());
  const mode_t usual_mask = umask(0);
  in_threads(8, [&](int) { cache.run("one tiny kernel"); });
  umask(usual_mask);
  CHECK_FALSE(cache.compiles());
  CHECK(cache.files().size() == file_count);
  CHECK(status(cache.folder()).permissions() == fs::perms::owner_all);
  for (const fs::path& file : cache.files())
    CHECK(status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("a writer that is killed halfway leaves only a draft, which goes once it is old") {
  const Cache cache;
  CHECK(run_child("one tiny kernel", cache.environment({"WRITE_FAULT=kill"})).exit_code == 128 + SIGKILL);
  REQUIRE(cache.files().size() == 1);
  const fs::path draft = cache.files()[0];
  CHECK(draft.extension() != ".clstream");
  CHECK(cache.compiles());
  CHECK_FALSE(cache.compiles());
  CHECK(exists(draft));
  for (const fs::path& file : cache.files()) set_age(file, 2h);
  cache.run("storing an entry");
  CHECK_FALSE(exists(draft));
}

TEST_CASE("a damaged or cut entry is compiled again and replaced") {
  const Cache cache;
  CHECK(cache.compiles());
  check_recovers(cache, "a bit", flip_last_bit);
  check_recovers(cache, "half", [](const fs::path& file) { resize_file(file, file_size(file) / 2); });
  check_recovers(cache, "empty", [](const fs::path& file) { resize_file(file, 0); });
}

TEST_CASE("another kernel's entry under this one's name is not run") {
  const Cache cache;
  const Cache other;
  CHECK(cache.compiles());
  CHECK(other.compiles({"ANSWER=13"}));
  write_file(largest_first(cache.files())[0], read_file(largest_first(other.files())[0]));
  CHECK(cache.compiles());
}

TEST_CASE("a stale entry, which is whole but of no use to the driver or to us, is replaced") {
  const Cache cache;
  CHECK(cache.compiles());
  cache.run("storing nonsense under every key");
  CHECK(cache.compiles());
  CHECK_FALSE(cache.compiles());
}

TEST_CASE("an entry that someone else can have written is not run") {
  const Cache cache;
  const TemporaryFolder elsewhere;
  CHECK(cache.compiles());
  for (const fs::perms others : {fs::perms::group_write, fs::perms::others_write}) {
    check_recovers(cache, "writable", [&](const fs::path& file) { permissions(file, others, fs::perm_options::add); });
  }
  check_recovers(cache, "a link", [&](const fs::path& file) {
    rename(file, elsewhere.path() / file.filename());
    create_symlink(elsewhere.path() / file.filename(), file);
  });
  if (geteuid() == 0)
    check_recovers(cache, "another owner", [](const fs::path& file) { REQUIRE(chown(file.c_str(), 1, 1) == 0); });
}

TEST_CASE("a FIFO, a huge file or a folder in an entry's place holds nothing up") {
  const Cache cache;
  CHECK(cache.compiles());
  check_recovers(cache, "huge", [](const fs::path& file) { resize_file(file, mebibyte * mebibyte); });
  check_recovers(cache, "a FIFO", replace_by_fifo);
  for (const fs::path& file : cache.files()) {
    remove(file);
    create_directory(file);
  }
  CHECK(cache.compiles());
  CHECK(cache.files().empty());
}

TEST_CASE("a full disk, or a limit on file sizes, leaves nothing half written") {
  const Cache cache;
  CHECK(cache.compiles({"WRITE_FAULT=full"}));
  CHECK(cache.files().empty());
  cache.run("storing more than the limit on file sizes");
}

TEST_CASE("a read-only folder is still read") {
  const Cache cache;
  CHECK(cache.compiles());
  permissions(cache.folder(), fs::perms::owner_write, fs::perm_options::remove);
  CHECK_FALSE(cache.compiles());
  CHECK(cache.compiles({"ANSWER=13"}));
  permissions(cache.folder(), fs::perms::owner_all);
}

TEST_CASE("kernels run with a folder that cannot be written or made, and with no home") {
  const Cache cache;
  // Not even root can write in /proc.
  for (const std::string folder : {"/proc/self", "/proc/self/no/such", "/dev/null"})
    CHECK(cache.compiles({"CLSTREAM_CACHE_DIR=" + folder}));
  const TemporaryFolder drivers_own;
  const Environment homeless{
      "CLSTREAM_CACHE_DIR=", "HOME=", "XDG_CACHE_HOME=", "POCL_CACHE_DIR=" + drivers_own.path().string()};
  CHECK(cache.compiles(homeless));
  CHECK(cache.compiles(homeless));
}

TEST_CASE("past 512 MiB the least recently used entries go") {
  const Cache cache;
  cache.run("storing an entry");
  for (const fs::path& file : cache.files()) set_age(file, 100h);
  const fs::path used = cache.folder() / (hex_key(0) + ".clstream");
  cache.run("loading that entry");
  std::vector<fs::path> planted;
  for (int i = 1; i <= 12; ++i) planted.push_back(cache.plant(hex_key(i) + ".clstream", 50 * mebibyte, i * 2h));
  CHECK(cache.compiles());
  CHECK(exists(used));
  for (size_t i = 0; i < planted.size(); ++i) CHECK(exists(planted[i]) == (i < 10));
  CHECK_FALSE(cache.compiles());
}

TEST_CASE("the folder is trimmed only now and then, and only of this user's entries") {
  const Cache cache;
  cache.run("storing an entry");
  const std::string name = hex_key(1) + ".clstream";
  const fs::path ours = cache.plant(name, 600 * mebibyte, 0h);
  std::vector<fs::path> others;
  for (const std::string& other : {hex_key(1), name + ".bak", name + "-backup", std::string(32, 'z') + ".clstream"})
    others.push_back(cache.plant(other, 600 * mebibyte, 0h));
  if (geteuid() == 0) {
    others.push_back(cache.plant(hex_key(2) + ".clstream", 600 * mebibyte, 0h));
    REQUIRE(chown(others.back().c_str(), 1, 1) == 0);
  }
  cache.run("storing an entry");
  CHECK(exists(ours));
  for (const fs::path& file : cache.files()) set_age(file, 2h);
  cache.run("storing an entry");
  CHECK_FALSE(exists(ours));
  for (const fs::path& file : others) CHECK(exists(file));
}
