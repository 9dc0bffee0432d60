#include "sun light.h"

const vec3 WATER = SUN * vec3(0.1, 0.3, 0.5);
