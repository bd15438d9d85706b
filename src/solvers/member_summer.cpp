#include <tessera/core/error.hpp>
#include <tessera/core/sum_launcher.hpp>
#include <tessera/solvers/member_summer.hpp>

namespace tessera::solvers {
namespace {

int most_teams(const Execution& space) { return on_gpu ? 4096 : space.concurrency(); }

}  // namespace

MemberSummer::MemberSummer(const Execution& space, const Communicator& communicator, int batch)
    : space_(space),
      communicator_(communicator),
      batch_(batch),
      team_totals_(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, "tessera::solvers::team_totals"),
                   most_sums * batch * most_teams(space)),
      arrivals_(Kokkos::view_alloc(space, "tessera::solvers::arrivals")),
      staged_("tessera::solvers::staged_sums", most_sums),
      on_host_("tessera::solvers::sums") {}

int MemberSummer::teams(const Chunks& chunks, int threads_a_processor) const {
  const int processors = tessera::detail::processor_count(space_);
  if (!on_gpu) return processors;
  if (chunks.period > most_teams(space_))
    throw InputError("the members of a vector repeat after {} chunks; the limit is {}", chunks.period,
                     most_teams(space_));
  const int resident = std::min(processors * (threads_a_processor / chunks.team_size), most_teams(space_));
  const std::uint32_t whole_periods = std::max(1, resident / chunks.period) * chunks.period;
  return static_cast<int>(std::clamp(chunks.count, 1U, whole_periods));
}

SumTarget MemberSummer::target(PerMember* results, Part part) const {
  PerMember* const local = communicator_.size() > 1 && results != nullptr ? staged_.data() : results;
  return {team_totals_.data(), arrivals_.data(), local, batch_, part == Part::last};
}

void MemberSummer::collect(PerMember* results, int rows) {
  if (communicator_.size() == 1 || results == nullptr) return;
  space_.fence("tessera::solvers::await_sums");
  communicator_.all_reduce(std::span(staged_.data()->values, rows * max_batch), MPI_SUM);
  Kokkos::deep_copy(space_, Kokkos::View<PerMember*, Memory>(results, rows),
                    Kokkos::subview(staged_, std::pair(0, rows)));
}

}  // namespace tessera::solvers
