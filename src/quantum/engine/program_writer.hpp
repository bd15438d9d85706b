#pragma once

#include <tessera/kernels/quantum/engine/program.hpp>
#include <tessera/quantum/matrix.hpp>
#include <tessera/quantum/options.hpp>
#include <tessera/quantum/qubits.hpp>

#include <cstring>
#include <utility>
#include <vector>

namespace tessera::quantum::engine {

struct Program {
  PassShape shape;
  std::vector<std::byte> bytes;
};

template <class Real>
Complex<Real> rounded(Amplitude value) {
  return {static_cast<Real>(value.real()), static_cast<Real>(value.imag())};
}

/// (x, y) <- (x + z y, x + ratio z y)
struct MixGiven {
  Amplitude z;
  double ratio;

  template <class Real>
  Mix<Real> rounded(bool terms_follow) const {
    const auto [a, b, c] =
        terms_follow ? Mix<double>{z.real(), z.imag(), ratio} : Mix<double>::of<Real>({z.real(), z.imag()}, ratio);
    return {static_cast<Real>(a), static_cast<Real>(b), static_cast<Real>(c)};
  }
};

/// Writes the instructions of a pass and their records, rounded to the precision of the state.
class ProgramWriter {
 public:
  explicit ProgramWriter(Precision precision) : single_(precision == Precision::fp32) {}

  /// An instruction and its records lie on one page, with room after them for the next instruction.
  void put(const Instruction& instruction) {
    constexpr std::size_t most_besides_terms = 384, most_terms = 5 * max_qubits;
    static_assert(most_besides_terms + most_terms * sizeof(Record<Term<double>>) <= page_bytes);
    const std::size_t left = page_bytes - bytes_.size() % page_bytes;
    if (on_gpu && left < most_besides_terms + instruction.count() * sizeof(Record<Term<double>>)) {
      const std::size_t next_page = bytes_.size() + left;
      put_record(Instruction::make(Operation::next_page, 0, 0, next_page / page_bytes));
      bytes_.resize(next_page);
    }
    put_record(instruction);
  }
  void put(const Condition& condition) { put_record(condition); }
  void put(const TileMap<std::uint32_t>& map) { put_record(map); }
  void put(Amplitude factor) {
    put_rounded([&]<class Real>(Real) { return rounded<Real>(factor); });
  }
  void put_term(std::uint64_t bits, Amplitude factor) {
    put_rounded([&]<class Real>(Real) { return Term<Real>{bits, rounded<Real>(factor)}; });
  }
  void put_shears(Amplitude up, Amplitude down, Amplitude last) {
    put_rounded(
        [&]<class Real>(Real) { return Shears<Real>{rounded<Real>(up), rounded<Real>(down), rounded<Real>(last)}; });
  }
  void put(const MixGiven& mix) {
    put_rounded([&]<class Real>(Real) { return mix.rounded<Real>(false); });
  }
  void put(const MixGiven& low, const MixGiven& high, bool terms_follow) {
    put_rounded([&]<class Real>(Real) {
      return MixPair<Real>{low.rounded<Real>(terms_follow), high.rounded<Real>(terms_follow)};
    });
  }

  std::vector<std::byte> finish() {
    put(Instruction::make(Operation::end));
    return std::exchange(bytes_, {});
  }

 private:
  template <class T>
  void put_record(const T& value) {
    bytes_.resize(bytes_.size() + sizeof(Record<T>));
    std::memcpy(bytes_.data() + bytes_.size() - sizeof(Record<T>), &value, sizeof value);
  }
  template <class Make>
  void put_rounded(const Make& make) {
    single_ ? put_record(make(0.0F)) : put_record(make(0.0));
  }

  bool single_;
  std::vector<std::byte> bytes_;
};

}  // namespace tessera::quantum::engine
