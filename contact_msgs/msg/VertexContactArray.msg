# Contact on the body mesh. Published for every processed frame, also with nobody in it.
std_msgs/Header header  # the input image's
string body             # the mesh that the vertices belong to, such as "anny" or "smpl"
VertexContact[] people
