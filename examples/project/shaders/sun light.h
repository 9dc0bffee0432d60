const vec3 SUN = vec3(1, 0.9, 0.8);
