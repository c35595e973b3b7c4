# Which part of whom touches what. Published for every processed frame, also with nobody in it.
std_msgs/Header header    # the input image's
uint32 image_width        # pixels
uint32 image_height       # pixels
SemanticContact[] people
