"""The executable `contact_node`. It imports the node late, so that a signal can cut that short."""

from typing import NoReturn

from contact_perception.ros.running import run_node


def main() -> NoReturn:
    run_node("contact_perception.ros.node:ContactNode")


if __name__ == "__main__":
    main()
