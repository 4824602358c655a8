"""Record a release's interface and stored files, for the tests that later versions keep to them.

usage: PYTHONPATH=$PWD/scripts python -m record_release tests/released/VERSION

Run it once for each release, with that release and the dev extra installed. The folder must be
new: what an earlier release stored is never made again.
"""

import sys
from pathlib import Path

from record_release import files, interface

if len(sys.argv) != 2 or (out := Path(sys.argv[1])).exists():
    sys.exit(__doc__)
out.mkdir(parents=True)
interface.write(out / "interface.json")
files.write(out)
