# Contact in the image. Published for every processed frame, also with nobody in it.
std_msgs/Header header  # the input image's
sensor_msgs/Image mask  # mono8, at the input image's size: 0 for no contact, or HOT's part id
HotRegion[] regions
