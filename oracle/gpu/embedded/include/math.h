#include "../standard.h"
