import sys

from contact_training.cli import main

sys.exit(main())
