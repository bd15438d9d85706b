// A plain implementation of the lattice formulas, on whole fields that every rank holds.
#pragma once

#include <tessera/lattice/action.hpp>
#include <tessera/lattice/observables.hpp>

#include <complex>
#include <vector>

namespace tessera::test {

using Number = std::complex<double>;

struct Matrix {
  int rows, columns;
  std::vector<Number> entries = std::vector<Number>(static_cast<std::size_t>(rows) * columns);

  Number& operator()(int row, int column) { return entries[row * columns + column]; }
  Number operator()(int row, int column) const { return entries[row * columns + column]; }
};

Matrix identity(int size);
Matrix operator+(Matrix a, const Matrix& b);
Matrix operator*(Number factor, Matrix a);
Matrix operator*(const Matrix& a, const Matrix& b);
Matrix dagger(const Matrix& a);
Number trace(const Matrix& a);
double norm2(const Matrix& a);

/// Sites are numbered x fastest.
struct Sites {
  std::vector<int> extents;

  int dimensions() const { return static_cast<int>(extents.size()); }
  int count() const { return stride(dimensions()); }
  int stride(int mu) const { return mu == 0 ? 1 : stride(mu - 1) * extents[mu - 1]; }
  int coordinate(int site, int mu) const { return site / stride(mu) % extents[mu]; }
  int parity(int site) const;
  int step(int site, int mu, int distance = 1) const;
};

/// The numbers of a field, site by site on the whole lattice. A half field has zeros at the other parity.
template <class Real>
std::vector<double> gather(const lattice::Field<Real>& field, lattice::Parity parity = lattice::Parity::both);
/// This rank's part of them, as `upload` wants it.
std::vector<double> own_part(const lattice::Lattice& lattice, const std::vector<double>& whole,
                             lattice::Parity parity = lattice::Parity::both);

struct HostConfiguration {
  Sites sites;
  int colours;
  std::vector<std::vector<Matrix>> u;  ///< [site][direction]
  std::vector<std::vector<Matrix>> h;  ///< [site][doublet], as columns

  explicit HostConfiguration(const lattice::Configuration& configuration);
  void copy_to(lattice::Configuration& configuration) const;

  double plaquette() const;
  double link_trace() const;
  Number polyakov_loop() const;
  lattice::DoubletObservables doublet(int i) const;
  double s12() const;
  double action(const lattice::Couplings& couplings) const;
  /// The sum over sites and doublets of h . dS/dh.
  double virial(const lattice::Couplings& couplings) const;
  void gauge_transform(const std::vector<Matrix>& g);
};

/// Haar links, and doublets of random directions and lengths.
lattice::Configuration random_configuration(const lattice::Lattice& lattice, lattice::Group group, int doublets = 0,
                                            std::uint64_t seed = 1);
/// A group element for each site.
std::vector<Matrix> random_transformation(const lattice::Lattice& lattice, lattice::Group group);

}  // namespace tessera::test
