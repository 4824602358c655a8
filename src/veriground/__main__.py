import sys

from veriground.cli.main import main

sys.exit(main())
