# Prints `points` points in a cube.
BEGIN { for (i = 0; i < points; i++) print random(100000), random(100000), random(100000) }
