#pragma once

#include <tessera/quantum/engine/node.hpp>

namespace tessera::quantum::engine {

/// log2 |z|, to within 0.05. It is 512 or more for infinity and NaN, and under -511 for 0.
inline double log_size(Amplitude z) {
  return 0.5 * (static_cast<double>(std::bit_cast<std::int64_t>(std::abs(std::norm(z)))) * 0x1p-52 - 1023);
}

/// The diagonal matrix that turns the stored amplitudes into the true ones: a factor, a ratio for each wire that is 1,
/// and tables by the values of two wires. Diagonal gates only change it, and other gates leave their scales in it.
class Scales {
 public:
  explicit Scales(int wires);

  Amplitude factor() const { return factor_; }
  Amplitude ratio(int wire) const { return wires_[wire].ratio; }
  /// The wires that share a table with this one.
  QubitSet partners(int wire) const { return wires_[wire].partners; }
  /// Those whose tables are not just phases.
  QubitSet uneven_partners(int wire) const { return wires_[wire].uneven; }

  void multiply(Amplitude factor) { factor_ *= factor; }
  void set_factor(Amplitude factor) { factor_ = factor; }
  void set_ratio(int wire, Amplitude ratio);
  /// by[value of first][value of second]
  void multiply(int first, int second, const Matrix2& by, bool uneven);
  /// Moves what it can of a table into the factor and the ratios. The caller must apply the rest, which it returns, to
  /// the amplitudes in which both wires are 1.
  Amplitude take(int first, int second);

  /// Bounds on log2 of the size of the matrix's entries.
  double lowest() const { return log_size(factor_) + range_.low; }
  double highest() const { return log_size(factor_) + range_.high; }
  /// The largest |log2| of a ratio.
  double widest_ratio() const;

 private:
  struct Range {
    double low = 0, high = 0;
  };
  struct Wire {
    Amplitude ratio = 1;
    Range range;
    QubitSet partners = 0, uneven = 0;
  };
  struct Table {
    Matrix2 entries;  ///< By the higher wire, and then the lower.
    Range range;
  };

  Table& table(int first, int second);
  void replace(Range& part, Range by);

  Amplitude factor_ = 1;
  Range range_;
  std::vector<Wire> wires_;
  std::vector<Table> tables_;
};

}  // namespace tessera::quantum::engine
