#include <tessera/core/error.hpp>
#include <tessera/lattice/ensemble.hpp>
#include <tessera/lattice/ensemble_file.hpp>
#include <tessera/lattice/files/files.hpp>
#include <tessera/lattice/observables.hpp>

#include <filesystem>

namespace tessera::lattice {
namespace {

void check(const EnsembleOptions& options, int dimensions) {
  check_options(options.chain, dimensions);
  if (const auto most = Chain::most_updates - options.chain.thermalize; options.updates < 0 || options.updates > most)
    throw InputError("updates is {}; it must be from 0 to {}", options.updates, most);
  const auto check_interval = [](const char* name, double value) {
    if (!(value >= 0)) throw InputError("{} is {}; it must be positive, or 0 for never", name, value);
  };
  check_interval("checkpoint-seconds", options.checkpoint_seconds);
  check_interval("checkpoint-every", static_cast<double>(options.checkpoint_every));
  check_interval("save-every", static_cast<double>(options.save_every));
  if (options.output.empty() && (options.resume || options.save_every > 0 || options.checkpoint_every > 0))
    throw InputError("--resume, --save-every and --checkpoint-every need an --output file");
}

/// The file of a measured update under `save_every`.
std::filesystem::path saved_path(const EnsembleOptions& options, std::int64_t measured) {
  std::filesystem::path path = std::filesystem::absolute(options.output);
  if (path.extension() == ".h5" || path.extension() == ".hdf5") path.replace_extension();
  return path += fmt::format(".{:06}.h5", measured);
}

void check_files_for_new_chain(const EnsembleOptions& options) {
  if (std::error_code missing; std::filesystem::equivalent(options.start_file, options.output, missing))
    throw InputError("--start and --output are both {}; choose another --output", options.output);
  // With --resume they can be from a run of this chain that was killed before its first checkpoint.
  if (options.save_every == 0 || options.resume) return;
  for (const auto& entry : std::filesystem::directory_iterator(saved_path(options, 0).parent_path())) {
    const std::string suffix = entry.path().stem().extension();
    const std::int64_t number = suffix.empty() ? 0 : std::strtoll(&suffix[1], nullptr, 10);
    const bool replaced = options.overwrite && number <= options.updates && number % options.save_every == 0;
    if (entry.path() == saved_path(options, number) && !replaced)
      throw InputError("{} exists, and would be taken for a part of this chain; move it, or choose another --output",
                       entry.path().string());
  }
}

/// Between updates, what any rank asks for is done by all.
enum Request : int { carry_on, checkpoint, stop };

class Run {
 public:
  Run(const Lattice& lattice, const EnsembleOptions& options)
      : options_(options),
        communicator_(lattice.communicator()),
        chain_(lattice, options.chain),
        history_(chain_.observables().size()) {
    if (!options.output.empty()) output_.emplace(communicator_, options.output, /*overwrite=*/true);
    const bool exists = output_ && output_->exists();
    if (exists && options.resume) {
      history_ = restore_chain(options.output, chain_, options.start_file);
      checkpointed_ = done();
    } else if (exists && !options.overwrite) {
      throw InputError("{} exists; continue it with --resume, replace it with --overwrite, or choose another --output",
                       options.output);
    } else {
      communicator_.on_root([&] { check_files_for_new_chain(options); });
      if (options.start_file.empty()) return;
      load_into(chain_.configuration(), options.start_file);
      chain_.mark_start();
    }
  }

  EnsembleSummary complete(const EnsembleObserver& observer) {
    const std::int64_t first = done(), total = options_.chain.thermalize + options_.updates;
    since_checkpoint_.reset();
    if (first < total) save_if_due();
    while (done() < total) {
      const bool stopped = observer && !observer(done(), total);
      const int request = communicator_.all_reduce<int>(stopped ? stop : routine_request(), MPI_MAX);
      if (request == stop) break;
      if (request == checkpoint) write_checkpoint();
      update();
    }
    write_checkpoint();
    return {done() >= total,
            first,
            done(),
            done() >= total ? estimates() : decltype(estimates()){},
            checksum(chain_.configuration()),
            options_.chain.algorithm == Algorithm::hmc ? chain_.trajectory().steps : 0};
  }

 private:
  std::int64_t done() const { return chain_.state().updates; }
  std::int64_t measured() const { return done() - options_.chain.thermalize; }

  Request routine_request() const {
    const bool by_count = options_.checkpoint_every > 0 && done() % options_.checkpoint_every == 0;
    const bool by_time = options_.checkpoint_seconds > 0 && since_checkpoint_.seconds() >= options_.checkpoint_seconds;
    return by_count || by_time ? checkpoint : carry_on;
  }

  void update() {
    const std::vector<double> values = chain_.update();
    for (std::size_t i = 0; i < values.size(); ++i) history_[i].push_back(values[i]);
    save_if_due();
  }

  void save_if_due() {
    if (options_.save_every == 0 || measured() <= 0 || measured() % options_.save_every != 0) return;
    try {
      save_configuration();
    } catch (const InputError&) {
      write_checkpoint();  // from which a resumed run tries again
      throw;
    }
  }

  void save_configuration() const {
    const std::string path = saved_path(options_, measured());
    // A run that was killed may have got past this update. Taking the lock also clears away the one that it left.
    const bool saved = holds_state(path, chain_);
    io::Output output(communicator_, path, saved || options_.overwrite);
    if (!saved) save_chain(output, chain_, options_.start_file, {});
  }

  void write_checkpoint() {
    if (!output_ || checkpointed_ == done()) return;
    try {
      save_chain(*output_, chain_, options_.start_file, history_);
    } catch (const Error& error) {
      if (!checkpointed_) throw;
      throw Error("{}. {} still has the checkpoint of update {}; continue with --resume", error.what(), options_.output,
                  *checkpointed_);
    }
    checkpointed_ = done();
    since_checkpoint_.reset();
  }

  std::vector<std::pair<std::string, Estimate>> estimates() const {
    std::vector<std::pair<std::string, Estimate>> result;
    for (std::size_t i = 0; measured() > 0 && i < history_.size(); ++i)
      result.emplace_back(chain_.observables()[i], gamma_method(std::span(history_[i]).last(measured())));
    // The fields are coupled, so one slow bulk observable casts doubt on all. Polyakov loops can be slow on their own.
    const auto bulk_end = std::ranges::find(result, "polyakov_re", [](const auto& entry) { return entry.first; });
    const bool slow = std::any_of(result.begin(), bulk_end, [](const auto& entry) { return !entry.second.reliable; });
    for (auto& [name, estimate] : result) {
      if (name == "acceptance" && measured() >= 20 && estimate.mean < 0.05)
        throw Error(
            "HMC accepted {:.0f}% of its trajectories; start again with more --steps, or with --steps 0 and a "
            "--thermalize long enough to tune them",
            100 * estimate.mean);
      estimate.reliable &= !slow;
    }
    return result;
  }

  const EnsembleOptions& options_;
  Communicator communicator_;
  Chain chain_;
  History history_;
  std::optional<io::Output> output_;
  std::optional<std::int64_t> checkpointed_;  ///< The update that the output holds.
  Kokkos::Timer since_checkpoint_;
};

}  // namespace

std::string to_string(Algorithm algorithm) { return algorithm == Algorithm::hmc ? "hmc" : "heatbath"; }

std::string to_string(Integrator integrator) {
  return std::array{"leapfrog", "omf2", "omf4"}.at(static_cast<int>(integrator));
}

EnsembleSummary run_ensemble(const Lattice& lattice, const EnsembleOptions& options, const EnsembleObserver& observer) {
  check(options, lattice.dimensions());
  return Run(lattice, options).complete(observer);
}

}  // namespace tessera::lattice
