# A point in pixels of the input image. (0, 0) is the top left corner of the top left pixel.
float32 x  # to the right
float32 y  # downwards
