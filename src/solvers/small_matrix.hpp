// The coefficients of a few vectors, on the host.
#pragma once

#include <complex>
#include <vector>

namespace tessera::solvers {

using Number = std::complex<double>;

class SmallMatrix {
 public:
  /// Zeros.
  explicit SmallMatrix(int rows = 0, int columns = 0) : rows_(rows), columns_(columns), entries_(rows * columns) {}
  static SmallMatrix identity(int size);

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  Number& operator()(int row, int column) { return entries_[row * columns_ + column]; }
  const Number& operator()(int row, int column) const { return entries_[row * columns_ + column]; }

  SmallMatrix part(int first_row, int first_column, int rows, int columns) const;
  Number trace() const;
  SmallMatrix adjoint() const;
  SmallMatrix operator-() const;
  friend SmallMatrix operator*(const SmallMatrix& a, const SmallMatrix& b);
  /// The rows of a, and then those of b.
  friend SmallMatrix stacked(const SmallMatrix& a, const SmallMatrix& b);

 private:
  int rows_, columns_;
  std::vector<Number> entries_;
};

/// upper^-1 b, for an upper triangular matrix.
SmallMatrix back_substitute(const SmallMatrix& upper, SmallMatrix b);

/// V = Q R, from the inner products V^dagger V alone. A vector is dependent if the earlier ones explain all but
/// `cutoff` of its squared norm. Q holds what is left of it, and is orthonormal otherwise; R can always be inverted.
class GramFactors {
 public:
  GramFactors(const SmallMatrix& gram, double cutoff);

  const SmallMatrix& r() const { return r_; }
  SmallMatrix r_inverse() const { return back_substitute(r_, SmallMatrix::identity(r_.rows())); }
  /// Solves V^dagger V x = b, with zeros in x for the dependent vectors.
  SmallMatrix solve(const SmallMatrix& b) const;

 private:
  SmallMatrix r_;
  std::vector<bool> dependent_;
};

}  // namespace tessera::solvers
