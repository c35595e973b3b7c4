"""Body meshes and their parts."""
