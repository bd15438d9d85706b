// The arithmetic of a stage. A `Block` holds the amplitudes, and loops over them in the way that suits its device.
#pragma once

#include <tessera/kernels/quantum/engine/program.hpp>

namespace tessera::quantum {

template <class T, class V>
TESSERA_INLINE void mix(const Mix<T>& by, Complex<V>& x, Complex<V>& y) {
  const Complex<V> t{fused(-by.tangent, y.im, y.re), fused(by.tangent, y.re, y.im)};
  y = {fused(by.to_second, t.re, x.re), fused(by.to_second, t.im, x.im)};
  x = {fused(by.to_first, t.re, x.re), fused(by.to_first, t.im, x.im)};
}

template <class Real, class V>
TESSERA_INLINE void shear(const Shears<Real>& by, Complex<V>& x, Complex<V>& y) {
  x = plus_times(x, by.up, y);
  y = plus_times(y, by.down, x);
}

/// Multiplies the amplitudes by the matrix whose entries `matrix` is at.
template <class Real, class V, class... Amplitudes>
TESSERA_INLINE void multiply(const ProgramReader& matrix, Amplitudes&... amplitudes) {
  constexpr int size = sizeof...(amplitudes);
  const Complex<V> x[size] = {amplitudes...};
  const auto row = [&](int i) {
    Complex<V> sum = times(matrix.peek<Complex<Real>>(size * i), x[0]);
    TESSERA_UNROLL
    for (int j = 1; j < size; ++j) sum = plus_times(sum, matrix.peek<Complex<Real>>(size * i + j), x[j]);
    return sum;
  };
  int i = 0;
  ((amplitudes = row(i++)), ...);
}

/// Runs instructions until one is for the driver, and returns that. Each instruction fetches the next before it starts
/// on its arithmetic, which hides the wait.
template <class Real, class Block>
TESSERA_INLINE Operation interpret(ProgramReader& program, Block& block) {
  using V = Wide<Real>;
  using X = Complex<V>;
  using Factor = Complex<Real>;

  const auto times_terms = [&](X product, int count) {
    for (; count > 0; --count) {
      const auto term = program.next<Term<Real>>();
      const X with_term = times(term.factor, product);
      const auto counts = block.has_all(term.bits);
      product = {counts ? with_term.re : product.re, counts ? with_term.im : product.im};
    }
    return product;
  };
  const auto widened = [](const Factor& factor) { return X{factor.re - V{}, factor.im - V{}}; };

  auto next = program.next<Instruction>();
  while (true) {
    const Instruction now = next;
    const auto fetch = [&] { next = program.next<Instruction>(); };
    if (now.operation() == Operation::mix) {
      const ProgramReader choices = program.skip<MixPair<Real>>(2);
      const std::uint64_t chooser = choices.peek<Instruction>(-1).chooser;
      MixPair<V> by;
      if (now.count() == 0) {
        by = block.choose(choices, chooser);
      } else {
        const X factor = times_terms(widened({1, 0}), now.count());
        const auto with_terms = [&](const Mix<V>& open) {
          const auto [re, im, ratio] = open;
          return Mix<V>::template of<Real>(times(factor, X{re, im}), ratio);
        };
        by = block.choose(choices, chooser);
        by = {with_terms(by.low), with_terms(by.high)};
      }
      fetch();
      block.template for_quartets<true>(now.first(), now.second(), [&](X& x0, X& x1, X& x2, X& x3) {
        mix(by.low, x0, x1);
        mix(by.high, x2, x3);
      });
    } else if (now.operation() == Operation::entangle) {
      const ProgramReader planes = program.skip<Mix<Real>>(4), last = program.skip<Factor>(1);
      fetch();
      block.for_quartets_in_turn(
          now.first(), now.second(),
          [&] { return [by = planes.peek<Mix<Real>>(0)](X& x0, X&, X&, X& x3) { mix(by, x0, x3); }; },
          [&] { return [by = planes.peek<Mix<Real>>(1)](X&, X& x1, X& x2, X&) { mix(by, x1, x2); }; },
          [&] { return [by = planes.peek<Mix<Real>>(2)](X&, X& x1, X&, X& x3) { mix(by, x3, x1); }; },
          [&] { return [by = planes.peek<Mix<Real>>(3)](X&, X&, X& x2, X& x3) { mix(by, x3, x2); }; },
          [&] { return [by = last.peek<Factor>(0)](X&, X&, X&, X& x3) { x3 = times(by, x3); }; });
    } else if (now.operation() <= Operation::shear_even) {
      const auto by = program.next<Shears<Real>>();
      fetch();
      if (now.operation() == Operation::shear_odd) {
        block.for_quartets(now.first(), now.second(), [&](X&, X& x1, X& x2, X& x3) {
          shear(by, x1, x2);
          x3 = times(by.last, x3);
        });
      } else {
        block.for_quartets(now.first(), now.second(), [&](X& x0, X&, X&, X& x3) {
          shear(by, x0, x3);
          x3 = times(by.last, x3);
        });
      }
    } else if (now.operation() == Operation::scale_pair) {
      const auto factor = program.next<Factor>();
      fetch();
      block.for_corners(now.first(), now.second(), [&](X& x) { x = times(factor, x); });
    } else if (now.operation() <= Operation::scale_all) {
      const X factor = times_terms(widened(program.next<Factor>()), now.count());
      fetch();
      if (now.operation() == Operation::scale_slot) {
        block.for_pairs(now.first(), [&](X&, X& y) { y = times(factor, y); });
      } else {
        block.for_all([&](X& x) { x = times(factor, x); });
      }
    } else if (now.operation() <= Operation::pair_where) {
      const auto where = block.where(program.next<Condition>());
      const ProgramReader entries = program.skip<Factor>(now.count());
      if (now.operation() == Operation::scale_where) {
        const auto factor = entries.peek<Factor>(0);
        block.for_all([&](X& x) { x = times(factor, x); }, where);
      } else if (now.operation() == Operation::flip_where) {
        const auto first = entries.peek<Factor>(0), second = entries.peek<Factor>(1);
        block.for_pairs(
            now.first(),
            [&](X& x, X& y) {
              const X old_x = x;
              x = times(first, y);
              y = times(second, old_x);
            },
            where);
      } else if (now.operation() == Operation::single_where) {
        block.for_pairs(now.first(), [&](X& x, X& y) { multiply<Real, V>(entries, x, y); }, where);
      } else {
        block.for_quartets(
            on_gpu ? 0 : now.first(), on_gpu ? 1 : now.second(),
            [&](X& x0, X& x1, X& x2, X& x3) { multiply<Real, V>(entries, x0, x1, x2, x3); }, where);
      }
      fetch();  // last, since these need all the registers
    } else if (now.operation() == Operation::swap_slots) {
      fetch();
      block.for_quartets(now.first(), now.second(), [&](X&, X& x1, X& x2, X&) {
        // A plain swap would make the compiler copy the whole block in every instruction.
        const auto copy = [](const X& x) { return X{fused(Real{1}, x.re, V{}), fused(Real{1}, x.im, V{})}; };
        const X old = copy(x1);
        x1 = copy(x2);
        x2 = copy(old);
      });
    } else if (!on_gpu && now.operation() == Operation::swap_lane) {
      fetch();
      if constexpr (!on_gpu) block.swap_lane(now.first(), now.second());
    } else {
      return now.operation();
    }
  }
}

}  // namespace tessera::quantum
