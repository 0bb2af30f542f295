#pragma once

#include "toofast_cuda.h"
