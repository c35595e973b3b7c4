"""Pictures, videos, cameras and ROS image buffers, as frames."""
