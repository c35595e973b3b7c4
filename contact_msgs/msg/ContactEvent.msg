# A tracked person's part began or ended a contact.
uint8 BEGIN=0
uint8 END=1

uint8 OBSERVED=0     # seen to happen; every BEGIN has this reason
uint8 OUT_OF_VIEW=1  # the part can no longer be seen
uint8 PERSON_LEFT=2  # the person can no longer be found
uint8 INTERRUPTED=3  # the node stopped, the camera fell silent, or time jumped back

std_msgs/Header header                # of the image that decided it, or else of the last image
uint8 type                            # BEGIN or END
uint8 reason                          # one of the four above
uint32 person_id                      # as on the other topics
PartContact contact                   # for an END, as it was last seen
builtin_interfaces/Duration duration  # since the BEGIN, in image time; zero for a BEGIN
