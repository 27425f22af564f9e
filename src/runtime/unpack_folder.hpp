// PoCL unpacks each binary into its cache folder, and aborts if a file is missing there at a launch: because the folder
// was full, or another rank was replacing the file. So each process gives it a folder of its own.
#pragma once

#include <filesystem>

namespace clstream::core {

// PoCL makes it when it starts. Empty if no place will do, and then PoCL chooses one.
const std::filesystem::path& unpack_folder();

// After a start. If PoCL has made the folder, the exit removes it. So are those that killed processes have left.
void adopt_unpack_folder();

// Throws if the folder is in use, and could not take that much more.
void require_room_to_unpack(size_t bytes);

}  // namespace clstream::core
