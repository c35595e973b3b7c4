# An upright rectangle in pixels of the input image. (0, 0) is the top left corner of the
# top left pixel; x grows to the right and y downwards.
float32 x       # left edge
float32 y       # top edge
float32 width
float32 height
