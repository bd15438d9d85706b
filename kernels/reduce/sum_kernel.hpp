// N sums over a range in one launch: each thread sums its terms, each team folds its threads, and the team that
// finishes last writes the results. A method says how to add and where a team's totals go.
#pragma once

#include <tessera/kernels/math/vec.hpp>
#include <tessera/kernels/reduce/exact_sum.hpp>
#include <tessera/kernels/reduce/expansion.hpp>
#include <tessera/kernels/reduce/team.hpp>

#include <cstdint>

namespace tessera::detail {

/// Floating-point additions in an order that the launch shape fixes.
template <int N>
struct RoundedMethod {
  template <class T>
  using Partial = T;
  struct Shared {};

  double* team_totals;  // [sum][team]
  double* results;

  TESSERA_INLINE static void start(const Team& /*team*/, Shared& /*shared*/) {}
  template <class T>
  TESSERA_INLINE static void add(Shared& /*shared*/, int /*sum*/, T& partial, T term) {
    partial += term;
  }
  template <class T>
  TESSERA_INLINE static void join(Shared& /*shared*/, int /*sum*/, double& into, const T& from) {
    for (int index = 0; index < lanes_in<T>; ++index) into += lane_of(from, index);
  }
  TESSERA_INLINE void keep(const Team& team, Shared& /*shared*/, int sum, double total) const {
    team_totals[sum * team.league_size() + team.league_rank()] = total;
  }
  TESSERA_INLINE void publish(const Team& /*team*/, Shared& /*shared*/) const {}
  TESSERA_INLINE void finish(const Team& team) const {
    fold_rows(
        team, team_totals, N, team.league_size(), [](int /*sum*/, double& into, double from) { into += from; },
        [&](int sum, double total) { results[sum] = total; });
  }
};

/// Expansions in registers that spill to an ExactSum of the team, which is added to that of the launch.
template <int N>
struct ExactMethod {
  template <class T>
  using Partial = Expansion<T>;
  using Shared = ExactSum[N];

  ExactSum* totals;  // zero before and after a launch
  ExactSum* results;

  TESSERA_INLINE static void start(const Team& team, Shared& shared) {
    for_each_word(team, [&](int sum, int word) { shared[sum].words[word] = 0; });
    team.team_barrier();
  }
  template <class T>
  TESSERA_INLINE static void add(Shared& shared, int sum, Expansion<T>& partial, T term) {
    partial.add(term, [&](double excess) { shared[sum].template add<TeamAccess>(excess); });
  }
  template <class T>
  TESSERA_INLINE static void join(Shared& shared, int sum, Expansion<double>& into, const Expansion<T>& from) {
    TESSERA_NO_UNROLL
    for (int part = 0; part < 2 * lanes_in<T>; ++part) {
      add(shared, sum, into, lane_of(part % 2 == 0 ? from.high : from.low, part / 2));
    }
  }
  TESSERA_INLINE void keep(const Team& /*team*/, Shared& shared, int sum, const Expansion<double>& total) const {
    shared[sum].template add<TeamAccess>(total.high);
    shared[sum].template add<TeamAccess>(total.low);
  }
  TESSERA_INLINE void publish(const Team& team, Shared& shared) const {
    team.team_barrier();
    for_each_word(team, [&](int sum, int word) { totals[sum].add_word<Atomic>(word, shared[sum].words[word]); });
  }
  TESSERA_INLINE void finish(const Team& team) const {
    for_each_word(team, [&](int sum, int word) {
      results[sum].words[word] = totals[sum].words[word];
      totals[sum].words[word] = 0;
    });
  }

 private:
  template <class Body>
  TESSERA_INLINE static void for_each_word(const Team& team, const Body& body) {
    constexpr int words = ExactSum::word_count;
    share_out(team, N * words, [&](int i) { body(i / words, i % words); });
  }
};

template <int N, class Method, class Term>
struct SumKernel {
  using TeamPartial = Method::template Partial<double>;
  struct Scratch {
    TeamPartial warp_totals[N * max_warps];  // [sum][warp]
    Method::Shared shared;
  };

  Term term;
  Method method;
  std::int64_t count;
  int* arrivals;

  TESSERA_INLINE void operator()(const Team& team) const {
    auto& scratch = *static_cast<Scratch*>(team.team_shmem().get_shmem(sizeof(Scratch)));
    Method::start(team, scratch.shared);
    fold_team(team, scratch, sum_own_terms(team, scratch.shared));
    method.publish(team, scratch.shared);
    if (arrives_last(team, arrivals)) method.finish(team);
  }

 private:
  /// On a GPU the threads stride together, so that stencils find their neighbours in cache. A core takes one chunk.
  TESSERA_INLINE auto sum_own_terms(const Team& team, Method::Shared& shared) const {
    using Value = decltype(term(count));
    static_assert(std::remove_cvref_t<Value>::size == N, "a term must have one component for each sum");
    using Component = std::remove_cvref_t<decltype(term(count)[0])>;
    using Real = std::conditional_t<std::is_floating_point_v<Component>, double, Doubles>;

    std::int64_t first = team.league_rank() * team.team_size() + team.team_rank(), end = count;
    const int stride = on_gpu ? team.league_size() * team.team_size() : 1;
    if constexpr (!on_gpu) {
      const std::int64_t chunk = (count + team.league_size() - 1) / team.league_size();
      first *= chunk;
      end = Kokkos::min(first + chunk, count);
    }
    Vec<typename Method::template Partial<Real>, N> partials{};
    TESSERA_NO_UNROLL
    for (std::int64_t i = first; i < end; i += stride) {
      const Value value = term(i);
      TESSERA_UNROLL
      for (int sum = 0; sum < N; ++sum) Method::template add<Real>(shared, sum, partials[sum], value[sum]);
    }
    return partials;
  }

  template <class Partial>
  TESSERA_INLINE void fold_team(const Team& team, Scratch& scratch, const Vec<Partial, N>& partials) const {
    const auto join = [&](int sum, TeamPartial& into, const auto& from) {
      Method::join(scratch.shared, sum, into, from);
    };
    const int warps = team.team_size() / warp_size;
    TESSERA_UNROLL
    for (int sum = 0; sum < N; ++sum) {
      TeamPartial total{};
      if constexpr (std::is_same_v<Partial, TeamPartial>) {
        total = partials[sum];
      } else {
        join(sum, total, partials[sum]);
      }
      fold_warp(team, total, [&](TeamPartial& into, const TeamPartial& from) { join(sum, into, from); });
      if (team.team_rank() % warp_size == 0) scratch.warp_totals[sum * warps + team.team_rank() / warp_size] = total;
    }
    team.team_barrier();
    fold_rows(team, scratch.warp_totals, N, warps, join,
              [&](int sum, const TeamPartial& total) { method.keep(team, scratch.shared, sum, total); });
  }
};

}  // namespace tessera::detail
