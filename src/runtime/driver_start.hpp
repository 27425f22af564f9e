// What drivers are given as they start: settings, cores and a folder. The host's process is afterwards as it was
// before.
#pragma once

#include <filesystem>
#include <functional>

namespace clstream::core {

// Calls `work`, in which drivers may start. Throws if the address space has no room for one.
void start_drivers(const std::function<void()>& work);

// PoCL unpacks each binary into its cache folder, and aborts if a file is missing there at a launch: because the folder
// was full, or another rank was replacing the file. So each process gives it a folder of its own, which PoCL makes when
// it starts. Empty if no place will do, and then PoCL chooses one.
const std::filesystem::path& unpack_folder();
// After a start. If PoCL has made the folder, the exit removes it. So are those that killed processes have left.
void adopt_unpack_folder();
// Throws if the folder is in use, and could not take that much more.
void require_room_to_unpack(size_t bytes);

}  // namespace clstream::core
