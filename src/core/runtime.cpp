#include <tessera/core/error.hpp>
#include <tessera/core/execution.hpp>
#include <tessera/core/runtime.hpp>

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>

namespace tessera {
namespace {

bool any_set(std::initializer_list<const char*> variables) {
  return std::ranges::any_of(variables, [](const char* name) { return std::getenv(name) != nullptr; });
}

constexpr double unlimited = 1e18;

/// What follows `key`, and any colon, in a file of the operating system.
std::optional<std::string> system_fact(const std::string& path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);)
    if (line.starts_with(key)) return line.substr(std::min(line.size(), line.find_first_not_of(": \t", key.size())));
  return std::nullopt;
}

/// The least of `limit(folder)` over this process's control group and those above it, such as a batch job's.
double job_limit(const std::function<double(const std::string&)>& limit) {
  std::filesystem::path folder = "/sys/fs/cgroup";
  double least = limit(folder);
  for (const auto& name : std::filesystem::path(system_fact("/proc/self/cgroup", "0::").value_or("")).relative_path())
    least = std::min(least, limit(folder /= name));
  return least;
}

[[maybe_unused]] double memory_left_in_group(const std::string& folder) {
  double most = 0;
  if (!(std::ifstream(folder + "/memory.max") >> most)) return unlimited;
  return most - std::stod(system_fact(folder + "/memory.stat", "anon ").value_or("0"));
}

double cores_in_group(const std::string& folder) {
  double quota = 0, period = 0;
  return std::ifstream(folder + "/cpu.max") >> quota >> period ? std::ceil(quota / period) : unlimited;
}

/// Calls `work` with the communicator of the ranks on this node, unless there is only one rank at all.
void with_node(const Communicator& world, const std::function<void(const Communicator&)>& work) {
  if (world.size() == 1) return;
  MPI_Comm handle = MPI_COMM_NULL;
  MPI_Comm_split_type(world.handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &handle);
  work(Communicator(handle));
  MPI_Comm_free(&handle);
}

/// This rank's share of the cores that it may run on; empty if the node has more ranks than cores.
std::vector<int> own_cores(const Communicator& world) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  int sharers = 1, position = 0;
  struct Mask {
    cpu_set_t cores;  // nvcc 13 crashes on a vector of this unnamed type itself
  };
  with_node(world, [&](const Communicator& node) {
    std::vector<Mask> masks(node.size());
    MPI_Allgather(&allowed, sizeof allowed, MPI_BYTE, masks.data(), sizeof allowed, MPI_BYTE, node.handle());
    const auto same = [&](const Mask& mask) { return CPU_EQUAL(&mask.cores, &allowed); };
    sharers = static_cast<int>(std::ranges::count_if(masks, same));
    position = static_cast<int>(std::count_if(masks.begin(), masks.begin() + node.rank(), same));
  });
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  const auto share = static_cast<int>(cores.size()) / sharers;
  return {cores.begin() + position * share, cores.begin() + (position + 1) * share};
}

// OpenMP reads OMP_PROC_BIND before main() starts, so a default has to be applied by hand.
void pin_threads([[maybe_unused]] const std::vector<int>& cores) {
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel num_threads(cores.size())
  {
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(cores[omp_get_thread_num()], &mask);
    sched_setaffinity(0, sizeof mask, &mask);
  }
#endif
}

}  // namespace

// Open MPI takes 0.3 s to start without a launcher, and one rank has no use for it.
Runtime::Runtime()
    : uses_mpi_(any_set({"OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE"})) {
  if (uses_mpi_) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    world_ = Communicator(MPI_COMM_WORLD);
  }
  const std::vector<int> cores = own_cores(world_);
  const bool user_placed = any_set({"OMP_NUM_THREADS", "KOKKOS_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES"});

  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);  // they are about the binding that is chosen here
  // Under a quota, other jobs share the cores, so threads stay free to move.
  const double threads = std::min<double>(cores.size(), job_limit(cores_in_group));
  if (!user_placed) settings.set_num_threads(std::max(1, static_cast<int>(threads)));
  Kokkos::initialize(settings);
  if (!user_placed && !on_gpu && threads > 1 && threads == cores.size()) pin_threads(cores);
}

Runtime::~Runtime() {
  Kokkos::finalize();
  if (uses_mpi_) MPI_Finalize();
}

std::string backend_name() { return on_gpu ? "CUDA" : Execution::name(); }

std::string device_name() {
#ifdef KOKKOS_ENABLE_CUDA
  return Execution().cuda_device_prop().name;
#else
  return system_fact("/proc/cpuinfo", "model name").value_or("CPU");
#endif
}

std::size_t free_memory() {
#ifdef KOKKOS_ENABLE_CUDA
  std::size_t free = 0, total = 0;
  cudaMemGetInfo(&free, &total);
  return free;
#else
  const auto kibibytes = system_fact("/proc/meminfo", "MemAvailable");
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  const double addresses_left = static_cast<double>(addresses.rlim_cur) -
                                std::stod(system_fact("/proc/self/status", "VmSize").value_or("0")) * 1024;
  return static_cast<std::size_t>(std::clamp(std::min(job_limit(memory_left_in_group), addresses_left), 0.0,
                                             kibibytes ? std::stod(*kibibytes) * 1024 : unlimited));
#endif
}

std::size_t memory_share(const Communicator& world) {
  int sharers = 1;
  with_node(world,
            [&](const Communicator& node) { sharers = (node.size() - 1) / std::max(1, Kokkos::num_devices()) + 1; });
  return free_memory() / sharers;
}

void require_memory(std::size_t bytes, const std::string& what) {
  constexpr std::size_t worth_asking = std::size_t{1} << 26;
  if (bytes < worth_asking) return;
  if (const std::size_t free = free_memory(); bytes > free)
    throw InputError("{} needs {:.3g} GB on one rank, but {:.3g} GB are free; use a smaller problem or more nodes",
                     what, static_cast<double>(bytes) / 1e9, static_cast<double>(free) / 1e9);
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = 1 << 21;
  if (!on_gpu && std::align(huge_page, huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace tessera
