#define STB_DS_IMPLEMENTATION
#include "util/base/array.h"
