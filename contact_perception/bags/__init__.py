"""ROS bags through `rosbags`, with no ROS installed."""
