#include "CShakeWebFiles.h"
