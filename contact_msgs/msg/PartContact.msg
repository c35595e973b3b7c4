# One body part touching one thing. Left and right are the person's own.
uint8 part_id                 # HOT's id, 1 to 17: the value of this part's pixels in HotMask
string part                   # its name, such as "left_hand"
string object                 # one of ModelInfo.object_names; the ground is "supporting"
float32 probability           # 0 to 1: that of the part's likeliest vertex
ImagePoint point              # the centre of the contact in the image
bool has_position             # false when there is no depth at the contact
geometry_msgs/Point position  # metres, in the header's optical frame (REP-103), if has_position
