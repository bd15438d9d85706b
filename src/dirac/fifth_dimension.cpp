#include <tessera/core/error.hpp>
#include <tessera/dirac/fifth_dimension.hpp>

#include <Eigen/LU>

namespace tessera::dirac::detail {

std::vector<double> fifth_dimension_weights(const DomainWallOptions& options) {
  using Eigen::MatrixXd;
  const int slices = options.slices;
  // These act on the chirality P+, and their transposes on P-.
  const MatrixXd one = MatrixXd::Identity(slices, slices);
  MatrixXd shift = MatrixXd::Zero(slices, slices);
  for (int s = 0; s < slices; ++s) shift(s, (s + slices - 1) % slices) = s == 0 ? -options.mass : 1;
  const MatrixXd b = options.b5 * one + options.c5 * shift, t = (4 - options.m5) * b + one - shift;

  const auto inverse = [&](const MatrixXd& matrix, const char* name) -> MatrixXd {
    const Eigen::PartialPivLU<MatrixXd> lu(matrix);
    if (!(lu.rcond() > 1e-10) || (lu.matrixLU().diagonal().array() == 0).any())
      throw InputError("with mass {}, ls {}, m5 {}, b5 {} and c5 {}, {} is singular along the fifth dimension",
                       options.mass, slices, options.m5, options.b5, options.c5, name);
    return lu.inverse();
  };
  const MatrixXd b_inverse = inverse(b, "b5 + c5 S"), t_inverse = inverse(t, "the site term");

  std::vector<double> weights;
  for (const MatrixXd& w : {MatrixXd(t * b_inverse), MatrixXd(b * t_inverse), b, b_inverse, t_inverse})
    for (const MatrixXd& plus : {w, MatrixXd(w.transpose())})
      for (int column = 0; column < slices; ++column)
        for (int row = 0; row < slices; ++row) weights.insert(weights.end(), {plus(row, column), plus(column, row)});
  return weights;
}

}  // namespace tessera::dirac::detail
