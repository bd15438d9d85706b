// Configurations in files. All ranks must make the same calls, and each moves only its own part, in small pieces.
#pragma once

#include <tessera/io/output.hpp>
#include <tessera/lattice/configuration.hpp>
#include <tessera/lattice/files/options.hpp>

namespace tessera::lattice {

/// Reads a file of any format, which it recognises from the content. Throws InputError, naming the cause, if the file
/// is truncated, fails its checksum or its plaquette, or has links that are not in the group.
Configuration load_configuration(const Execution& space, const Communicator& communicator, const std::string& path,
                                 const LoadOptions& options = {});
/// The same into existing fields, whose lattice and group the file must have. If it has no doublets, they are kept.
void load_into(Configuration& configuration, const std::string& path);
/// Reads only the header, and checks it against the size of the file.
FileInfo inspect_file(const Communicator& communicator, const std::string& path, const LoadOptions& options = {});

/// Formats other than HDF5 hold only the links.
void save_configuration(const Configuration& configuration, io::Output& output, const SaveOptions& options = {});
/// The part of that which fills an empty file, for those who add more to it inside `io::Output::write`.
void write_configuration(const Configuration& configuration, const std::string& path, const SaveOptions& options = {});

}  // namespace tessera::lattice
