/* Tessera's Dirac operators and solvers, for callers in C. docs/c-interface.md has the conventions.
 *
 * All ranks of a lattice make the same calls, from one thread. Handles may be destroyed in any order, and null ones
 * too. A structure of zeros asks for the defaults, as does a null pointer to one. */
#ifndef TESSERA_H
#define TESSERA_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming) */

typedef enum tessera_status {
  TESSERA_SUCCESS = 0,
  TESSERA_FAILURE = 1,     /* Such as a solve that does not converge. */
  TESSERA_BAD_ARGUMENT = 2 /* Or too little memory for what was asked. */
} tessera_status;

/* The cause of the last status other than success on this thread. The text lasts until the next such status. */
const char* tessera_message(void);

/* Lattices */

typedef struct tessera_lattice tessera_lattice;

typedef struct tessera_ranks {
  const void* communicator; /* Points to an MPI_Comm. Null: MPI_COMM_WORLD, or this process alone without MPI. */
  int grid[4];              /* Ranks along x, y, z and t. Zeros let Tessera choose. */
  const int* position;      /* This rank's four coordinates in the grid. Null: ranks count with x fastest. */
} tessera_ranks;

/* Starts Kokkos unless it runs already, and then stops it when the program exits. Never starts MPI. */
tessera_status tessera_lattice_create(tessera_lattice** lattice, const int extents[4], const tessera_ranks* ranks);
/* This rank's sites. */
tessera_status tessera_lattice_block(const tessera_lattice* lattice, int origin[4], int extents[4]);
void tessera_lattice_destroy(tessera_lattice* lattice);

/* The caller's memory, on the host or the device: an array with a record for each site of the block */

enum { TESSERA_DOUBLE = 0, TESSERA_FLOAT = 1 };
enum { TESSERA_LEXICOGRAPHIC = 0, TESSERA_EVEN_THEN_ODD = 1 };

typedef struct tessera_layout {
  int real;           /* TESSERA_DOUBLE or TESSERA_FLOAT */
  int order;          /* Of the sites: TESSERA_LEXICOGRAPHIC or TESSERA_EVEN_THEN_ODD */
  size_t site_stride; /* Bytes from one record to the next. 0: a record has nothing but the parts. */
  /* The byte at which each part starts: four links, or one spinor for each slice. Null: they follow each other. */
  const size_t* offsets;
  int milc_phases; /* Not 0: links and staggered vectors are as MILC has them with its phases on. */
} tessera_layout;

/* SU(3) links. They are a copy, and never change. */

typedef struct tessera_links tessera_links;

tessera_status tessera_links_create(tessera_links** links, const tessera_lattice* lattice, const void* data,
                                    const tessera_layout* layout);
tessera_status tessera_links_store(const tessera_links* links, void* data, const tessera_layout* layout);
/* The mean of Re tr U_p / 3, to check a layout with. */
tessera_status tessera_links_plaquette(const tessera_links* links, double* plaquette);
void tessera_links_destroy(tessera_links* links);

/* Dirac operators */

typedef struct tessera_operator tessera_operator;

enum {
  TESSERA_WILSON = 0,
  TESSERA_CLOVER = 1,
  TESSERA_TWISTED = 2,
  TESSERA_STAGGERED = 3,
  TESSERA_ASQTAD = 4,
  TESSERA_HISQ = 5,
  TESSERA_SHAMIR = 6,
  TESSERA_MOBIUS = 7
};
enum { TESSERA_ANTIPERIODIC = 0, TESSERA_PERIODIC = 1 };

/* Parameters that the kind does not have must be 0. The others count as they are, but for the tadpole. */
typedef struct tessera_action {
  int kind;
  int time_boundary;
  double mass;
  double csw;          /* clover, twisted */
  double twisted_mass; /* twisted */
  double naik_epsilon; /* hisq */
  double tadpole;      /* asqtad; 0 stands for 1 */
  int ls;              /* shamir, mobius */
  double m5;           /* shamir, mobius */
  double b5, c5;       /* mobius */
} tessera_action;

tessera_status tessera_operator_create(tessera_operator** dirac, const tessera_links* links,
                                       const tessera_action* action);
void tessera_operator_destroy(tessera_operator* dirac);

/* Batches of 1 to 12 fermion fields, for any operator of the same lattice, spins and slices. They start as zeros. */

typedef struct tessera_vector tessera_vector;

tessera_status tessera_vector_create(tessera_vector** vector, const tessera_operator* dirac, int members);
tessera_status tessera_vector_load(tessera_vector* vector, int member, const void* data, const tessera_layout* layout);
tessera_status tessera_vector_store(const tessera_vector* vector, int member, void* data, const tessera_layout* layout);
void tessera_vector_destroy(tessera_vector* vector);

/* out = D in, or with `dagger` not 0 its adjoint. The vectors must be different ones. */
tessera_status tessera_apply(const tessera_operator* dirac, tessera_vector* out, const tessera_vector* in, int dagger);

/* Solves */

enum {
  TESSERA_AUTOMATIC = 0,
  TESSERA_CG = 1,
  TESSERA_CGNE = 2,
  TESSERA_CGNR = 3,
  TESSERA_BICGSTAB = 4,
  TESSERA_BICGSTAB_L = 5,
  TESSERA_GCR = 6,
  TESSERA_BLOCK_CG = 7
};
enum { TESSERA_MIXED = 0, TESSERA_FP64 = 1, TESSERA_FP32 = 2, TESSERA_HALF = 3 };

typedef struct tessera_solve_options {
  double tolerance;   /* For |b - D x| / |b| of each member. 0 stands for 1e-10. */
  int max_iterations; /* 0 stands for 100000. */
  int method;
  int precision; /* Of the iteration. The solution is in double precision either way. */
} tessera_solve_options;

typedef struct tessera_solve_report {
  int iterations;
  double true_residual; /* The largest of the batch. */
} tessera_solve_report;

/* Overwrites x with the solution of D x = b. The operator keeps the work space for the next solve of the same kind.
 * `report` may be null. */
tessera_status tessera_solve(tessera_operator* dirac, tessera_vector* x, const tessera_vector* b,
                             const tessera_solve_options* options, tessera_solve_report* report);

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
