# What one person touches.
uint32 id                     # from 1; the same person on every topic
Box box                       # around the person's visible pixels
float32 score                 # 0 to 1: confidence that the box fits a person
PartContact[] parts           # only the parts in contact
string[] unknown_parts        # cut off or hidden: neither in contact nor known to be free
float32[] part_probability    # 0 to 1 for every part, at index part_id - 1; 0 for unknown parts
ImagePoint[] outline          # a closed polygon around the largest visible piece; may be empty
bool has_position             # false when there is no depth on the person
geometry_msgs/Point position  # metres, in the header's optical frame (REP-103), if has_position
