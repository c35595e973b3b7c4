import sys

from contact_perception.cli import main

sys.exit(main())
