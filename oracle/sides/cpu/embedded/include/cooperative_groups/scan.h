/* A stand-in for the toolkit's header. */
#pragma once

#include "reduce.h"
