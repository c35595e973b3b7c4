# The pixels of a HotMask that belong to one contact.
uint32 person_id  # as on the other topics; 0 if the contact belongs to no reported person
uint8 part_id     # HOT's id, 1 to 17: the value of these pixels
string part       # its name, such as "left_hand"
Box box           # around the pixels
float32 area      # square pixels of the input image
