// clstream run: becomes the command, with our library preloaded.
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <set>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "cli/own_library.hpp"
#include "cli/verbs/run_checks.hpp"
#include "cli/verbs/verbs.hpp"
#include "offload/ledger.hpp"
#include "offload/report.hpp"
#include "preload/orders.hpp"
#include "preload/parts.hpp"
#include "programs/cache.hpp"

namespace clstream::cli {
namespace {

// In the table's order. Empty if the choice is ours.
std::string named_parts(const std::vector<std::string>& lists) {
  std::set<std::string> words;
  for (const std::string& list : lists) {
    const std::vector<std::string_view> pieces = split(list, ",;:+ \t\r\n");
    require(!pieces.empty(), "--offload names no part; there are: {}", part_names());
    for (const std::string_view piece : pieces) {
      const std::string& word = *words.insert(lowercase(piece)).first;
      require(word == "all" || std::ranges::count(parts(), word, &Part::name) > 0,
              "--offload: \"{}\" is neither all nor one of: {}", piece, part_names());
    }
  }
  std::vector<const char*> names;
  for (const Part* part : parts()) {
    if (words.contains("all") || words.contains(part->name)) names.push_back(part->name);
  }
  return fmt::format("{}", fmt::join(names, ","));
}

// Last, so that what the user has chosen keeps its place.
void append_to_variable(const char* name, const std::string& item) {
  const char* const before = std::getenv(name);
  const std::string_view items = before != nullptr ? before : "";
  if (std::ranges::count(split(items, ":"), item) > 0) return;
  setenv(name, (items.empty() ? item : fmt::format("{}:{}", items, item)).c_str(), 1);
}

bool can_be_preloaded(const std::filesystem::path& path) {
  return path.string().find_first_of(" :$") == std::string::npos;
}

// The link stays, since the command's children may outlive it.
bool make_own_link(const std::filesystem::path& link, const std::filesystem::path& target) {
  std::error_code ignored;
  std::filesystem::create_directories(link.parent_path(), ignored);
  std::filesystem::create_directory_symlink(target, link, ignored);
  struct stat status {};
  return lstat(link.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         std::filesystem::read_symlink(link, ignored) == target;
}

// The loader ends an item of LD_PRELOAD at a blank or a colon, and expands a dollar sign.
std::filesystem::path preloadable(const std::filesystem::path& library) {
  if (can_be_preloaded(library)) return library;
  const std::string name = fmt::format("clstream-{}-lib-{:.16}", geteuid(), digest({library.string()}));
  for (const std::filesystem::path& folder : {settings().cache_dir, std::filesystem::path("/tmp")}) {
    if (folder.is_absolute() && can_be_preloaded(folder) && make_own_link(folder / name, library.parent_path()))
      return folder / name / library.filename();
  }
  fail(CLSTREAM_UNSUPPORTED, "the loader cannot preload {}, whose path has a blank, a colon or a dollar sign",
       library.string());
}

std::string name_of_lone_job() { return fmt::format("{}-{}", getpid(), Process::with_id(getpid()).start); }

// Ranks with other orders belong to another job.
std::string name_of_job(const Orders& orders) {
  const std::string identity = identity_of_job();
  if (identity.empty()) return name_of_lone_job();
  return digest({identity, orders.parts, std::to_string(orders.is_estimate ? -1 : orders.verify_every)});
}

Orders orders_from(const RunOptions& options) {
  Orders orders;
  orders.parts = named_parts(options.parts);
  orders.verify_every = options.verify_every;
  orders.is_estimate = options.is_estimate;
  orders.is_launcher = world_size().value_or(1) == 1;
  orders.command = getpid();
  orders.job = name_of_job(orders);
  require(!options.command.empty(), "run: the command is missing");
  require(!options.command[0].starts_with('-'), "run has no option {}", options.command[0]);
  if (options.report) orders.report = writable_report(*options.report);
  return orders;
}

// It stays taken when this process has become the command. A second job of the same launcher has the same ranks.
Membership take_seat(Orders& orders) {
  remove_deserted_ledgers();
  if (Membership membership(orders.job, true); membership.is_shared()) return membership;
  orders.job = name_of_lone_job();
  return {orders.job, true};
}

// Such a command cannot speak at its end.
void speak_in_advance(const std::string& command, const char* obstacle, const Orders& orders, Membership& membership) {
  if (world_rank().value_or(0) == 0) {
    fmt::print(stderr, "clstream: offloaded nothing from {}: no library can be preloaded into {}\n", command, obstacle);
    if (!orders.report.empty()) std::ofstream(orders.report) << Report(membership.ledger(), parts()).json();
  }
  membership.leave();
}

}  // namespace

std::string part_names() {
  std::vector<const char*> names;
  std::ranges::transform(parts(), std::back_inserter(names), &Part::name);
  return names.empty() ? "(this build has no parts)" : fmt::format("{}", fmt::join(names, ", "));
}

int run(const RunOptions& options) {
  Orders orders = orders_from(options);
  const std::filesystem::path library = preloadable(own_library("libclstream-preload.so"));
  if (options.requires_device && !has_usable_gpu()) return 1;
  Membership membership = take_seat(orders);
  if (const char* obstacle = obstacle_to_preloading(options.command[0]))
    speak_in_advance(options.command[0], obstacle, orders, membership);
  orders.pass_on();
  append_to_variable("LD_PRELOAD", library);
  // Or a program with the address sanitizer would refuse any library before that one's.
  append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");

  std::vector<std::string> words = options.command;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(arguments[0], arguments.data());
  const int error = errno;
  membership.leave();
  fmt::print(stderr, "clstream: {} cannot be started: {}\n", words[0], std::strerror(error));
  return error == ENOENT ? 127 : 126;  // as a shell's
}

}  // namespace clstream::cli
