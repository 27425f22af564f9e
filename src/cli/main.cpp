// The clstream command: its flags and help.
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "cli/self_description.hpp"
#include "cli/verbs/verbs.hpp"
#include "runtime/opencl.hpp"

using namespace clstream::cli;

namespace {

template <class Options>
std::pair<CLI::App*, Options*> add_verb(CLI::App& app, const char* name, const char* purpose, const char* examples,
                                        int (*run)(const Options&)) {
  const auto options = std::make_shared<Options>();
  CLI::App* verb = app.add_subcommand(name, purpose)->footer(std::string("Examples:\n") + examples);
  verb->callback([=] {
    if (const int exit_code = run(*options); exit_code != 0) throw CLI::RuntimeError(exit_code);
  });
  return {verb, options.get()};
}

void add_type(CLI::App& verb, clstream_type& type, const std::string& prefix = "") {
  const auto take = [&type](const std::string& text) {
    const auto parsed = parse_type(text);
    require(parsed.has_value(), "--type \"{}\": {}", text, how_to_write_a_type);
    type = static_cast<clstream_type>(CLSTREAM_FLOAT + parsed->index());
  };
  verb.add_option_function<std::string>("--type", take, prefix + "float, double, complex-float or complex-double")
      ->default_str("double");
}

void add_batch_options(CLI::App& verb, BatchOptions& options) {
  verb.add_option("shapes", options.shapes, "MxNxK; the default is nine common ones")->default_str("");
  add_type(verb, options.type);
  verb.add_option("--count", options.count, "Products in a batch")->check(CLI::Range(1, 10'000'000));
}

void add_diagnostics(CLI::App& app) {
  const auto [info_verb, info_options] =
      add_verb(app, "info", "List the devices, our choices for them, and the settings",
               "  clstream info\n  CLSTREAM_DEVICE=cpu clstream info --json", info);
  info_verb->add_flag("--json", info_options->json, "Print JSON and not text");
  const auto [check_verb, check_options] =
      add_verb(app, "check", "Run the self-tests, and compare a spread of every op's work with the host",
               "  clstream check\n  CLSTREAM_DEVICE=1 clstream check --report report.json", check);
  CLI::Option* report = check_verb->add_option("--report", check_options->report,
                                               "Also time each family and op, and write it all to this JSON file");
  check_verb->add_option("--seconds", check_options->report_seconds, "Spent timing, apart from compiles")
      ->check(CLI::Range(0.001, 3600.0))
      ->needs(report);
  const auto [cache_verb, cache_options] =
      add_verb(app, "cache", "Show where the kernel cache is and how large, or clear it",
               "  clstream cache\n  clstream cache --clear", cache);
  cache_verb->add_flag("--clear", cache_options->clear, "Remove the entries, and nothing else in the folder");
}

void add_compile(CLI::App& app) {
  const auto [verb, options] = add_verb(app, "compile", "Build a file of kernels, or fill the cache with batch kernels",
                                        "  clstream compile forces.cl -D CUTOFF=4.5 -I include\n"
                                        "  clstream compile forces.cl --target gfx90a --compiler clang-19\n"
                                        "  clstream compile --shapes 23x23x23 5x13x13",
                                        compile);
  CLI::Option* file = verb->add_option("file", options->file, "OpenCL C source");
  verb->add_option("-D", options->defines, "NAME or NAME=value")->allow_extra_args(false)->default_str("")->needs(file);
  verb->add_option("-I", options->include_folders, "A folder of includes")
      ->allow_extra_args(false)
      ->default_str("")
      ->needs(file);
  const std::vector<std::string> targets{"nvptx",  "amdgpu", "spir",    "gfx906", "gfx90a",
                                         "gfx942", "gfx950", "gfx1100", "pvc"};
  CLI::Option* target = verb->add_option("--target", options->target, "Build with no device; gfx and pvc give figures")
                            ->transform(CLI::IsMember(targets, CLI::ignore_case))
                            ->needs(file);
  verb->add_option("--compiler", options->compiler, "The program to use in place of clang or ocloc")->needs(target);
  const auto take_shapes = [chosen = options](const std::vector<std::string>& shapes) {
    chosen->shapes_wanted = true;
    std::ranges::copy_if(shapes, std::back_inserter(chosen->shapes),
                         [](const std::string& shape) { return !shape.empty(); });
  };
  verb->add_option_function<std::vector<std::string>>("--shapes", take_shapes, "MxNxK; the default is nine common ones")
      ->expected(0, -1);
  add_type(*verb, options->type, "Of --shapes: ");
}

void add_op_flag(CLI::App& verb, const Flag& flag, Request& request) {
  if (flag.takes == Takes::nothing) {
    const auto take = [&] { request.switches.insert(flag.name); };
    verb.add_flag_callback(flag.name, take, flag.help);
  } else if (flag.takes == Takes::word || flag.takes == Takes::words) {
    const auto take = [&](const std::vector<std::string>& words) { request.values[flag.name] = words; };
    CLI::Option* option = verb.add_option_function<std::vector<std::string>>(flag.name, take, flag.help);
    option->allow_extra_args(flag.takes == Takes::words);
    if (!flag.choices.empty()) option->transform(CLI::IsMember(flag.choices, CLI::ignore_case))->delimiter(',');
  } else {
    const auto take = [&](int number) { request.numbers[flag.name] = number; };
    const int least = flag.takes == Takes::number ? 1 : 0;
    CLI::Option* option =
        verb.add_option_function<int>(flag.name, take, flag.help)->check(CLI::Range(least, flag.most));
    if (flag.takes == Takes::number_or_nothing) option->expected(0, 1)->default_str("0");
  }
}

void add_bench(CLI::App& app) {
  const auto [verb, options] = add_verb(app, "bench", "Check and then time batches, copies and launches",
                                        "  clstream bench\n"
                                        "  clstream bench 23x23x23 5x13x13 --order product --json\n"
                                        "  clstream bench --sizes 5,13 --sizes 1-32\n"
                                        "  clstream bench --gemm 2048 64x64x1000000 --against-blas\n"
                                        "  clstream bench --grid 128 --skew\n"
                                        "  clstream bench --ranks 16\n"
                                        "  clstream bench --against /opt/dbcsr/lib/libdbcsr.so",
                                        bench);
  add_batch_options(*verb, *options);
  for (const Op* op : ops()) {
    for (const Flag& flag : op->flags) add_op_flag(*verb, flag, *options);
  }
  CLI::Option* against = verb->add_option("--against", options->against,
                                          "Another shared library with DBCSR's entry points, to compare with");
  verb->add_option("--ranks", options->ranks, "Compare with so many processes that share the device")
      ->check(CLI::Range(1, 256))
      ->default_str("")
      ->excludes(against);
  verb->add_option("--seconds", options->seconds, "Spent timing each row")->check(CLI::Range(0.001, 3600.0));
  verb->add_flag("--json", options->json, "Print JSON and not a table");
}

// The command's words are what the parser leaves over, so that it changes none of them.
void add_run(CLI::App& app) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App* verb = app.add_subcommand("run", "Run a prebuilt program with some of its calls on the device");
  verb->footer(
      "The command follows the options, after an optional --.\n\nExamples:\n"
      "  clstream run cp2k.psmp water.inp\n"
      "  mpiexec -n 16 clstream run --estimate cp2k.psmp water.inp\n"
      "  mpiexec -n 16 clstream run --require-device --verify --report job.json cp2k.psmp water.inp");
  verb->add_option("--offload", options->parts,
                   "Force all parts, or these, of: " + part_names() + "; the default is those that gain")
      ->allow_extra_args(false)
      ->default_str("");
  CLI::Option* estimate = verb->add_flag("--estimate", options->is_estimate,
                                         "Offload nothing, and say what a GPU could gain; needs no device");
  const auto take_interval = [options](const std::string& text) {
    options->verify_every = parse_number(trimmed(text)).value_or(0);
    require(options->verify_every > 0, "--verify=\"{}\": expected a whole number from 1 on", text);
  };
  verb->add_flag("--verify{100}")
      ->description("Compare the first call of each size, and then every Nth, with the program's own code")
      ->each(take_interval)
      ->excludes(estimate);
  verb->add_flag("--require-device", options->requires_device, "Fail at once if there is no usable GPU")
      ->excludes(estimate);
  verb->add_option("--report", options->report, "Write what was offloaded, and the times, to this JSON file");
  verb->prefix_command()->preparse_callback([&app](size_t) { app.prefix_command(); });
  verb->callback([options, &app] {
    options->command = app.remaining(true);
    throw CLI::RuntimeError(run(*options));
  });
}

void add_tune(CLI::App& app) {
  const auto [verb, options] = add_verb(app, "tune", "Search for launch parameters that beat the built-in rule",
                                        "  clstream tune 23x23x23 9x22x32 --budget 120 --output site.json\n"
                                        "  CLSTREAM_TUNING=site.json cp2k.psmp ...",
                                        tune);
  add_batch_options(*verb, *options);
  verb->add_option("-o,--output", options->output,
                   "The file to merge into; else CLSTREAM_TUNING, or clstream-tuning.json");
  verb->add_option("--budget", options->budget, "Seconds, for all shapes together")->check(CLI::Range(0.001, 1e6));
  verb->add_option("--order", options->order, "The order of C to tune for")
      ->transform(CLI::IsMember(orders, CLI::ignore_case));
  verb->add_flag("--b-untransposed", options->b_untransposed, "Tune for B stored k x n, and not as DBCSR stores it");
}

// For the build, which installs what they print.
void add_hidden_verbs(CLI::App& app) {
  app.add_subcommand("manual-page")->group("")->callback([&] { fmt::print("{}", manual_page(app)); });
  app.add_subcommand("bash-completion")->group("")->callback([&] { fmt::print("{}", bash_completion(app)); });
}

// The flags of an op that is not built are unknown to the parser.
std::string failure_message(const CLI::App* app, const CLI::Error& error) {
  const bool may_lack_op = app->got_subcommand("bench") && dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
  const std::string hint = fmt::format("This build has only these ops: {}\n", fmt::join(op_names(), ", "));
  return CLI::FailureMessage::simple(app, error) + (may_lack_op ? hint : "");
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Tools for the clstream runtime. CLSTREAM_DEVICE chooses the device.", "clstream");
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", clstream_version());
  app.require_subcommand(1);
  app.failure_message(failure_message);
  add_run(app);
  add_diagnostics(app);
  add_compile(app);
  add_bench(app);
  add_tune(app);
  add_hidden_verbs(app);
  CLI11_PARSE(app, argc, argv);
  return 0;
} catch (...) {
  fmt::print(stderr, "clstream: {}\n", current_failure().what());
  return 1;
}
