# Every parameter of contact_node, at its default. Use: params_file:=your_copy.yaml
/**:
  ros__parameters:
    image_topic: camera/image_raw  # sensor_msgs/Image or CompressedImage
    model: onboard  # or decodino, pihot, or decodino,pihot
    weights: ""  # a folder from `contact-train export`; empty for the shipped weights
    device: auto  # auto, cpu, cuda or cuda:N
    backend: auto  # auto, openvino or torch
    body: ""  # anny, smpl or smplx; empty for the weights' own
    body_file: ""  # your SMPL or SMPL-X model file
    autostart: true  # false waits for a lifecycle manager
