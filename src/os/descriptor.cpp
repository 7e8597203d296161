#include "superagent/os/descriptor.hpp"

#include <unistd.h>

namespace superagent::os {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

}  // namespace superagent::os
