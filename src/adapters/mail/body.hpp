#pragma once

#include "gmime.hpp"
#include "letter.hpp"

namespace superagent::mail {

// Fills in the text, the attachments and the invitation. `root` may be null.
void read_body(GMimeObject* root, Letter& letter);

}  // namespace superagent::mail
