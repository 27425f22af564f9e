#include "cli/measure/bench_case.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>
#include <set>

namespace clstream::cli {
namespace {

constexpr int max_kernel_dim = 80;  // DBCSR's
constexpr size_t copy_count = 16 << 20;
constexpr size_t copy_bytes = copy_count * sizeof(double);

libsmm_acc_data_t dbcsr_type(int type) { return static_cast<libsmm_acc_data_t>(2 * type - 1); }

struct Operands {
  Workload workload;
  std::shared_ptr<std::byte> a, b, c;

  Operands(const Backend& backend, const Description& description)
      : workload(description),
        a(backend.upload(workload.a)),
        b(backend.upload(workload.b)),
        c(backend.upload(workload.c)) {}
};

BenchCase batch_case(const Backend& backend, const std::shared_ptr<Operands>& operands, bool b_transposed,
                     const std::function<void()>& queue) {
  const auto is_right = [=, &backend] {
    backend.write(operands->c.get(), operands->workload.c);
    queue();
    return operands->workload.is_solved_by(backend.download(operands->c.get(), operands->workload.c.size()),
                                           b_transposed);
  };
  return {queue, is_right, operands->workload.flops(), operands->workload.bytes(), true};
}

void transpose_b(const Backend& backend, const Operands& operands) {
  std::map<std::pair<int, int>, std::set<int>> blocks;
  for (const clstream_task& task : operands.workload.tasks) blocks[{task.k, task.n}].insert(task.b);
  for (const auto& [shape, offsets] : blocks) {
    const auto list = backend.upload(std::vector(offsets.begin(), offsets.end()));
    backend.libsmm_acc_transpose(list.get(), 0, static_cast<int>(offsets.size()), operands.b.get(),
                                 dbcsr_type(operands.workload.type), shape.first, shape.second, max_kernel_dim,
                                 backend.stream);
    backend.sync();
  }
}

BenchCase stack_case(const Backend& backend, const Description& description) {
  const auto operands = std::make_shared<Operands>(backend, description);
  transpose_b(backend, *operands);
  const auto host_stack = std::make_shared<std::vector<int>>();
  std::vector<int> offsets;
  clstream_task largest{};
  for (const clstream_task& t : operands->workload.tasks) {
    host_stack->insert(host_stack->end(), {t.m, t.n, t.k, t.a + 1, t.b + 1, t.c + 1, 1});
    offsets.insert(offsets.end(), {t.a + 1, t.b + 1, t.c + 1});
    largest = {std::max(largest.m, t.m), std::max(largest.n, t.n), std::max(largest.k, t.k), 0, 0, 0};
  }
  const int count = static_cast<int>(operands->workload.tasks.size());
  const int one_shape = description.operation == "mixed-stack" ? 0 : 1;
  return batch_case(backend, operands, false, [=, &backend, stack = backend.upload(offsets)] {
    backend.libsmm_acc_process(host_stack->data(), stack.get(), count, dbcsr_type(operands->workload.type),
                               operands->a.get(), operands->b.get(), operands->c.get(), largest.m, largest.n, largest.k,
                               max_kernel_dim, one_shape, backend.stream, backend.stream);
  });
}

BenchCase dbm_case(const Backend& backend, const Description& description) {
  const auto operands = std::make_shared<Operands>(backend, description);
  return batch_case(backend, operands, true, [=, &backend, tasks = backend.upload(operands->workload.tasks)] {
    const auto doubles = [](const auto& memory) { return reinterpret_cast<double*>(memory.get()); };
    const auto& host_tasks = operands->workload.tasks;
    backend.dbm_multiply_gpu_launch_kernel(backend.stream, 1.0, static_cast<int>(host_tasks.size()), host_tasks.data(),
                                           tasks.get(), doubles(operands->a), doubles(operands->b),
                                           doubles(operands->c));
  });
}

std::vector<double> counting(size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 0.0);
  return values;
}

BenchCase transpose_case(const Backend& backend, const Description& description) {
  const int side = std::stoi(description.sizes);
  const int count = description.count;
  std::vector<int> offsets(count);
  for (int i = 0; i < count; ++i) offsets[i] = i * side * side;
  const size_t elements = size_t{1} * count * side * side;
  const auto data = backend.upload(counting(elements));
  const auto queue = [=, &backend, list = backend.upload(offsets)] {
    backend.libsmm_acc_transpose(list.get(), 0, count, data.get(), dbcsr_type_real_8, side, side, max_kernel_dim,
                                 backend.stream);
  };
  const auto is_right = [=, &backend] {
    auto values = counting(elements);
    backend.write(data.get(), values);
    queue();
    for (size_t i = 0; i < elements; ++i) {
      const size_t within = i % (side * side);
      const size_t source = i - within + within % side * side + within / side;
      values[i] = static_cast<double>(source);
    }
    return backend.download(data.get(), elements) == values;
  };
  return {queue, is_right, 0, 2.0 * static_cast<double>(elements * sizeof(double))};
}

std::shared_ptr<void> host_memory(const Backend& backend, bool pinned) {
  if (!pinned) return {std::malloc(copy_bytes), std::free};
  void* memory = nullptr;
  backend.c_dbcsr_acc_host_mem_allocate(&memory, copy_bytes, backend.stream);
  return {memory,
          [&backend](void* pointer) { backend.c_dbcsr_acc_host_mem_deallocate.function(pointer, backend.stream); }};
}

BenchCase copy_case(const Backend& backend, const std::string& operation) {
  const auto source = backend.upload(counting(copy_count));
  const auto target = std::static_pointer_cast<double>(backend.allocate(copy_bytes));
  const auto host = host_memory(backend, operation != "upload-pageable");
  const auto queue = [=, &backend] {
    if (operation == "fill")
      return backend.c_dbcsr_acc_memset_zero(target.get(), size_t{0}, copy_bytes, backend.stream);
    if (operation == "copy")
      return backend.c_dbcsr_acc_memcpy_d2d(source.get(), target.get(), copy_bytes, backend.stream);
    if (operation == "download")
      return backend.c_dbcsr_acc_memcpy_d2h(source.get(), host.get(), copy_bytes, backend.stream);
    backend.c_dbcsr_acc_memcpy_h2d(host.get(), target.get(), copy_bytes, backend.stream);
  };
  const auto is_right = [=, &backend] {
    const std::vector other(copy_count, -1.0);
    const auto expected = operation == "fill" ? std::vector<double>(copy_count) : counting(copy_count);
    std::memcpy(host.get(), operation == "download" ? other.data() : expected.data(), copy_bytes);
    backend.write(target.get(), other);
    queue();
    const auto on_device = backend.download(target.get(), copy_count);
    const double* found = operation == "download" ? static_cast<const double*>(host.get()) : on_device.data();
    return std::equal(expected.begin(), expected.end(), found);
  };
  return {queue, is_right, 0, copy_bytes};
}

BenchCase waited_for(const Backend& backend, BenchCase bench_case) {
  bench_case.queue = [&backend, queue = bench_case.queue] { queue(), backend.sync(); };
  return bench_case;
}

BenchCase allocation_case(const Backend& backend) {
  constexpr size_t bytes = 16 << 20;
  const auto is_right = [&backend] {
    const std::vector values(bytes, std::byte{7});
    return backend.download(backend.upload(values).get(), bytes) == values;
  };
  return {[&backend] { backend.allocate(bytes).reset(); }, is_right};
}

}  // namespace

BenchCase dbcsr_case(const Backend& backend, const Description& description) {
  const std::string& operation = description.operation;
  if (operation == "dbm") return dbm_case(backend, description);
  if (operation == "launch-and-wait") return waited_for(backend, stack_case(backend, description));
  if (description.order != "-") return stack_case(backend, description);
  if (operation == "transpose") return transpose_case(backend, description);
  return operation == "allocate" ? allocation_case(backend) : copy_case(backend, operation);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

}  // namespace clstream::cli
