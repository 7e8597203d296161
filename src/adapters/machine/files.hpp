#pragma once

#include "enclosure.hpp"

namespace superagent::machine {

// Has the hand carry out `request` inside the sandbox.
void call_file_tool(Enclosure& enclosure, const FileRequest& request, Done<FileReply> done);

}  // namespace superagent::machine
