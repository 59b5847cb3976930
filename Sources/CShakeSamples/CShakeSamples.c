#include "CShakeSamples.h"
