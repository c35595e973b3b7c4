# One person's contact on the body mesh. Both arrays have ModelInfo.vertex_count entries.
uint8 NO_OBJECT=255

uint32 id              # from 1; the same person on every topic
Box box                # around the person's visible pixels
float32 score          # 0 to 1: confidence that the box fits a person
float32[] probability  # 0 to 1 that the vertex is in contact; 0 on parts that are out of view
uint8[] object         # index into ModelInfo.object_names; NO_OBJECT where not in contact
