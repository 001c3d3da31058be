#pragma once

// HDF5 files, through the HDF5 library. A member's name is its path, without the first slash.

#include "io/member.h"

namespace argand::io {

Members hdf5_members(const std::string& path, const LoadOptions& options);
/// The member at a path, which may go through links that the list does not. None unless the file is HDF5 and has it.
std::optional<Member> hdf5_member(const std::string& path, const std::string& key, const LoadOptions& options);
void write_hdf5(OutputFile& file, const Arrays& arrays, const SaveOptions& options);
/// The same in MATLAB's conventions, with room for its header.
void write_hdf5_for_matlab(OutputFile& file, const Arrays& arrays, const SaveOptions& options);

}  // namespace argand::io
