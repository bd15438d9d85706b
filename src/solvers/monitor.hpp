#pragma once

#include <tessera/solvers/convergence.hpp>

namespace tessera::solvers {

enum class Verdict {
  iterate,
  update,  ///< The true residuals are due.
  reached,
  out_of_iterations,
  breakdown,   ///< The iterated residuals are not finite, or do not move at all.
  stagnation,  ///< They have not fallen for a long time.
  rounding     ///< They fall, but the true ones do not.
};

/// What to expect of a method in a precision.
struct Pace {
  double fall;   ///< Of |r|^2, from one true residual to the next.
  int patience;  ///< The iterations that |r| may take to halve, beyond all that came before.
  bool is_last;  ///< Nothing would do better, so it is given up later.
};
Pace pace_of(const SolverOptions& stage, bool is_last);

/// Follows the squared residuals of a batch, on the host. It says when to look at the iterated ones, when to recompute
/// the true ones, and when to give up.
class Monitor {
 public:
  /// `source` holds |b|^2, and `residual` the true |b - A x|^2 at the start.
  Monitor(const Stopping& stopping, int batch, int longest_run, const PerMember& source, const PerMember& residual);
  template <Vector V>
  Monitor(const Stopping& stopping, const V& model, const PerMember& source, const PerMember& residual)
      : Monitor(stopping, model.batch(), longest_run(model.communicator(), model.entries().count()), source, residual) {
  }

  bool reached() const { return worst_residual() <= stopping_.tolerance; }
  /// The true residual, relative to the source.
  double worst_residual() const;

  /// Returns `iterate`, unless all iterations have been used.
  Verdict begin(const Pace& pace, int iterations);
  /// Given the norms that the true residuals have for the method, returns the goals at which its members may stop.
  PerMember aim(const PerMember& iterated);
  /// Looking makes the host wait for the device, so it is put off until something is likely to be due.
  int next_look() const;
  Verdict look(const PerMember& iterated, int iterations);
  /// Whether the last look found residuals below those of the last `aim`.
  bool has_gained() const;
  /// Takes the true residuals after a look that ended with `verdict`. Returns `iterate` if the method may go on.
  Verdict record(Verdict verdict, const PerMember& residual);

  /// Throws the Error that explains a verdict.
  [[noreturn]] void fail(Verdict verdict, const SolverOptions& stage) const;

 private:
  struct Member {
    double source, residual;               // true norms; the rest are iterated ones
    double first = 0;                      // at `begin`
    double start = 0, peak = 0, last = 0;  // since `aim`
    double target = 0, best = 0;
    int best_at = 0;
  };

  /// The most iterations between two looks.
  static int longest_run(const Communicator& communicator, std::uint32_t entries);
  double allowed(const Member& member) const { return stopping_.tolerance * stopping_.tolerance * member.source; }
  bool has_fallen(const Member& member) const;
  void report_progress() const;

  Stopping stopping_;
  std::vector<Member> members_;
  Pace pace_{};
  int longest_run_, begun_at_ = 0, iterations_ = 0, stalls_ = 0;
};

}  // namespace tessera::solvers
