# What produces the results, and the tables that explain them. Latched.
uint32 FORMAT_VERSION=1

uint32 format_version        # of this package's messages: FORMAT_VERSION when it was published
string model                 # such as "onboard"
string weights               # the checkpoint folder's name
string weights_sha256        # hex; changes with anything in the checkpoint
string device                # "cpu", "cuda" or "cuda:N"
string backend               # engine and precision, such as "openvino int8"
string body                  # the mesh, such as "anny" or "smpl"; empty if the model has none
uint32 vertex_count
uint8[] vertex_part          # HOT's part id of each vertex
string[] part_names          # part id N is at index N - 1
string[] object_names        # what VertexContact.object indexes
float32 person_threshold     # 0 to 1: the least score of a reported person
float32 contact_threshold    # 0 to 1: the least probability of a reported contact
