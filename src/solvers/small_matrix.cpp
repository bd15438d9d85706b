#include <tessera/solvers/small_matrix.hpp>

namespace tessera::solvers {
namespace {

template <class Entry>
SmallMatrix tabulated(int rows, int columns, const Entry& entry) {
  SmallMatrix matrix(rows, columns);
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) matrix(i, j) = entry(i, j);
  return matrix;
}

}  // namespace

SmallMatrix SmallMatrix::identity(int size) {
  return tabulated(size, size, [](int i, int j) { return i == j ? 1.0 : 0.0; });
}

SmallMatrix SmallMatrix::part(int first_row, int first_column, int rows, int columns) const {
  return tabulated(rows, columns, [&](int i, int j) { return (*this)(first_row + i, first_column + j); });
}

Number SmallMatrix::trace() const {
  Number sum;
  for (int i = 0; i < rows_; ++i) sum += (*this)(i, i);
  return sum;
}

SmallMatrix SmallMatrix::adjoint() const {
  return tabulated(columns_, rows_, [&](int i, int j) { return std::conj((*this)(j, i)); });
}

SmallMatrix SmallMatrix::operator-() const {
  return tabulated(rows_, columns_, [&](int i, int j) { return -(*this)(i, j); });
}

SmallMatrix operator*(const SmallMatrix& a, const SmallMatrix& b) {
  return tabulated(a.rows(), b.columns(), [&](int i, int j) {
    Number sum;
    for (int k = 0; k < a.columns(); ++k) sum += a(i, k) * b(k, j);
    return sum;
  });
}

SmallMatrix stacked(const SmallMatrix& a, const SmallMatrix& b) {
  return tabulated(a.rows() + b.rows(), a.columns(),
                   [&](int i, int j) { return i < a.rows() ? a(i, j) : b(i - a.rows(), j); });
}

SmallMatrix back_substitute(const SmallMatrix& upper, SmallMatrix b) {
  for (int j = 0; j < b.columns(); ++j) {
    for (int i = b.rows() - 1; i >= 0; --i) {
      for (int k = i + 1; k < b.rows(); ++k) b(i, j) -= upper(i, k) * b(k, j);
      b(i, j) /= upper(i, i);
    }
  }
  return b;
}

// Cholesky's method, which passes over the dependent vectors. A negative or non-finite norm gives NaN.
GramFactors::GramFactors(const SmallMatrix& gram, double cutoff)
    : r_(gram.rows(), gram.rows()), dependent_(gram.rows()) {
  for (int j = 0; j < gram.rows(); ++j) {
    const double norm2 = gram(j, j).real();
    double unexplained = norm2;
    for (int i = 0; i < j; ++i) {
      if (dependent_[i]) continue;
      Number overlap = gram(i, j);
      for (int k = 0; k < i; ++k) overlap -= std::conj(r_(k, i)) * r_(k, j);
      r_(i, j) = overlap / r_(i, i).real();
      unexplained -= std::norm(r_(i, j));
    }
    dependent_[j] = norm2 >= 0 && unexplained <= cutoff * norm2;
    r_(j, j) = norm2 == 0 ? 1 : std::sqrt(dependent_[j] ? norm2 : unexplained);
  }
}

SmallMatrix GramFactors::solve(const SmallMatrix& b) const {
  const SmallMatrix inverse = r_inverse();
  const SmallMatrix basis =
      tabulated(r_.rows(), r_.rows(), [&](int i, int j) { return dependent_[j] ? Number() : inverse(i, j); });
  return basis * (basis.adjoint() * b);
}

}  // namespace tessera::solvers
