# colcon does not look inside a package, so name the one that lives inside this one.
build:
  base-paths: [., contact_msgs]
test:
  base-paths: [., contact_msgs]
