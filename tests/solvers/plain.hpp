// The simplest vectors and operators that the solvers take, in memory that the host can read too.
#pragma once

#include <tessera/solvers/krylov.hpp>
#include <tessera/solvers/small_matrix.hpp>

#include <random>

namespace tessera::test {

using solvers::Number, solvers::SmallMatrix;

struct PlainEntry {
  int place, member;
};

/// Only the first lane is in use.
struct PlainEntries {
  int places, members;

  TESSERA_INLINE std::uint32_t count() const { return places * members; }
  TESSERA_INLINE int period() const { return members; }
  TESSERA_INLINE PlainEntry operator()(int i) const { return {i / members, i % members}; }
  TESSERA_INLINE PlainEntry sibling(const PlainEntry& at, int member) const { return {at.place, member}; }
  TESSERA_INLINE Doubles without_spare_lanes(Doubles value) const {
    Doubles first{};
    set_lane(first, 0, lane(value, 0));
    return first;
  }
};

template <class T, int N>
struct PlainView {
  using Real = T;
  Real* data;  // [member][place][N]
  int places;

  TESSERA_INLINE Vec<Lanes<Real>, N> load(const PlainEntry& at) const {
    Vec<Lanes<Real>, N> values;
    for (int k = 0; k < N; ++k) values[k] = broadcast(data[(at.member * places + at.place) * N + k]);
    return values;
  }
  TESSERA_INLINE void store(const PlainEntry& at, const Vec<Lanes<Real>, N>& values) const {
    for (int k = 0; k < N; ++k) data[(at.member * places + at.place) * N + k] = lane(values[k], 0);
  }
};

/// An entry has 3 numbers, each of `Parts` reals.
template <class Real, int Parts>
class PlainBase {
 public:
  static constexpr int parts = Parts;

  /// A member for each column.
  explicit PlainBase(const SmallMatrix& columns)
      : entries_{columns.rows() / 3, columns.columns()}, data_("tessera::test::plain", entries_.count() * 3 * Parts) {
    assign(columns);
  }

  Execution space() const { return {}; }
  Communicator communicator() const { return {}; }
  int batch() const { return entries_.members; }
  const PlainEntries& entries() const { return entries_; }
  PlainView<Real, 3 * Parts> view() const { return {data_.data(), entries_.places}; }
  void set_zero() { assign(SmallMatrix(size(), batch())); }

  int size() const { return 3 * entries_.places; }
  void assign(const SmallMatrix& columns) {
    space().fence();
    for (int m = 0, i = 0; m < batch(); ++m) {
      for (int row = 0; row < size(); ++row) {
        data_(i++) = columns(row, m).real();
        if (Parts == 2) data_(i++) = columns(row, m).imag();
      }
    }
  }
  SmallMatrix columns() const {
    space().fence();
    SmallMatrix result(size(), batch());
    for (int m = 0, i = 0; m < batch(); ++m)
      for (int row = 0; row < size(); ++row, i += Parts) result(row, m) = {data_(i), Parts == 2 ? data_(i + 1) : 0};
    return result;
  }

 private:
  PlainEntries entries_;
  Kokkos::View<Real*, PinnedMemory> data_;
};

template <class Real>
struct PlainReal : PlainBase<Real, 1> {
  using PlainBase<Real, 1>::PlainBase;

  template <class Other>
  PlainReal<Other> zeros_like(const std::string& /*label*/) const {
    return PlainReal<Other>(SmallMatrix(this->size(), this->batch()));
  }
};

template <class Real>
struct PlainComplex : PlainBase<Real, 2> {
  using PlainBase<Real, 2>::PlainBase;
  static constexpr bool is_complex = true;

  template <class Other>
  PlainComplex<Other> zeros_like(const std::string& /*label*/) const {
    return PlainComplex<Other>(SmallMatrix(this->size(), this->batch()));
  }
};

/// A dense matrix, applied on the host and rounded to the precision of V.
template <solvers::Vector V>
class DenseOperator : public solvers::Operator<V> {
 public:
  explicit DenseOperator(const SmallMatrix& matrix) : matrix_(matrix), adjoint_(matrix.adjoint()) {}

  void apply(const solvers::Destination<V>& to, const V& in, solvers::Dagger dagger) override {
    const V y((dagger == solvers::Dagger::yes ? adjoint_ : matrix_) * in.columns());
    solvers::deliver(to, y);
    y.space().fence();
  }

 private:
  SmallMatrix matrix_, adjoint_;
};

/// Real or complex, like the numbers of V, with parts from -1 to 1.
template <class V>
SmallMatrix random_matrix(int rows, int columns, std::mt19937& random) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  SmallMatrix matrix(rows, columns);
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) matrix(i, j) = {uniform(random), V::parts == 2 ? uniform(random) : 0};
  return matrix;
}

/// The largest |a - b| / |b| of a column; where b is zero, infinity unless a is too.
inline double column_distance(const SmallMatrix& a, const SmallMatrix& b) {
  double worst = 0;
  for (int j = 0; j < b.columns(); ++j) {
    double difference = 0, size = 0;
    for (int i = 0; i < b.rows(); ++i) {
      difference += std::norm(a(i, j) - b(i, j));
      size += std::norm(b(i, j));
    }
    if (difference != 0 && !(difference / size <= worst * worst)) worst = std::sqrt(difference / size);
    if (std::isnan(worst)) break;
  }
  return worst;
}

}  // namespace tessera::test
